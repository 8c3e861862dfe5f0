/** Runs movements side by side, a read or a commit at a time, in every order that a seed gives. */
import { expect, test } from "vitest";
import { MINUTE_MS } from "../../src/clinical/time.js";
import type { Command } from "../../src/encounter/commands.js";
import { decide } from "../../src/encounter/decide.js";
import { Archive } from "../../src/encounter/record/archive.js";
import type { EncounterState } from "../../src/encounter/state.js";
import { Directory } from "../../src/hospital/directory.js";
import { execute } from "../../src/hospital/execute.js";
import type { Hospital } from "../../src/hospital/hospital.js";
import { MemoryDirectory } from "../../src/hospital/memory-directory.js";
import type { Movement } from "../../src/hospital/movement.js";
import { Places } from "../../src/hospital/places.js";
import { type Procedure, runSync } from "../../src/hospital/procedure.js";
import { applyMovement } from "../../src/hospital/reconcile.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { NO_ROTA } from "../../src/rota/rota.js";
import { SEED, STAFF, START, seeded } from "./fixtures.js";

const RUNS = 200;
const ago = (minutes: number) => START - minutes * MINUTE_MS;

function ward() {
  const states = new Map<string, EncounterState>();
  const directory = new MemoryDirectory();
  const env = {
    now: START,
    policy: DEFAULT_POLICY,
    upSince: START,
    rota: NO_ROTA,
    silences: [],
    newAlertId: () => "",
  };
  const hospital: Hospital = {
    now: () => START,
    decide(id, command) {
      const decision = decide(id, states.get(id), command, Archive.empty(), env);
      directory.setRecord(decision.state!.record, states.get(id)?.record);
      states.set(id, decision.state!);
      return decision;
    },
    readRecord: (id) => states.get(id)?.record,
    readOccupancies: (bed, since) => directory.occupancies(bed, since),
    readEncountersOf: (numbers) => directory.encountersOf(numbers),
    readPatients: () => [],
    writePatient() {},
    readPlaces: () => Places.UNMAPPED,
    claimWard: () => Places.UNMAPPED,
    logHandovers() {},
    fileHeld() {},
  };
  return {
    command: (id: string, fields: object) =>
      execute(hospital, id, { ...STAFF, wardId: "w", ...fields } as Command),
    report: (encounterId: string, fields: object) =>
      applyMovement(hospital, { encounterId, wardId: "w", ...fields } as Movement, STAFF),
    /** Checks that the bed's monitor reaches the patient whom the board shows there. */
    occupants(bed: string) {
      const shown = [...states.values()]
        .filter(({ record }) => record.bed === bed && record.dischargedAt === undefined)
        .map(({ record }) => record.id);
      const place = { wardId: "w", bed };
      const reached = new Directory(directory.occupancies(place, START), []).occupantAt(place, START);
      expect(reached?.encounterId).toBe(shown[0]);
      return shown;
    },
  };
}

function race(random: () => number, procedures: Procedure<unknown>[]) {
  const running = procedures.map((procedure) => ({ procedure, value: undefined as unknown }));
  while (running.length > 0) {
    const index = Math.floor(random() * running.length);
    const { done, value } = running[index]!.procedure.next(running[index]!.value);
    if (done) running.splice(index, 1);
    else running[index]!.value = value;
  }
}

function inManyOrders(name: string, run: (it: ReturnType<typeof ward>, random: () => number) => void) {
  test(name, () => {
    const random = seeded(SEED);
    for (let count = 0; count < RUNS; count++) run(ward(), random);
  });
}

inManyOrders("of the patients put in one bed at once, one with the latest time has it", (it, random) => {
  const times = new Map(["a", "b", "c", "d"].map((id) => [id, ago(Math.floor(random() * 3))]));
  for (const id of ["c", "d"]) runSync(it.command(id, { kind: "admit", bed: id, at: ago(60) }));
  race(random, [
    it.command("a", { kind: "admit", bed: "1", at: times.get("a") }),
    it.report("b", { kind: "admit", bed: "1", at: times.get("b") }),
    it.command("c", { kind: "transfer", bed: "1", at: times.get("c") }),
    it.report("d", { kind: "transfer", bed: "1", at: times.get("d") }),
  ]);
  expect(it.occupants("1").map((id) => times.get(id))).toEqual([Math.max(...times.values())]);
});

inManyOrders("a patient who leaves a bed and takes it again cannot leave it empty", (it, random) => {
  runSync(it.command("a", { kind: "admit", bed: "1" }));
  function* outAndBack() {
    yield* it.command("a", { kind: "transfer", bed: "2" });
    yield* it.command("a", { kind: "transfer", bed: "1" });
  }
  race(random, [outAndBack(), it.command("b", { kind: "admit", bed: "1" })]);
  expect(it.occupants("1")).toHaveLength(1);
});

inManyOrders("a cancelled discharge gives way to the bed's next patient", (it, random) => {
  runSync(it.command("a", { kind: "admit", bed: "1", at: ago(60) }));
  runSync(it.command("a", { kind: "discharge", at: ago(10) }));
  const at = ago(5 * Math.floor(random() * 4));
  race(random, [
    it.command("a", { kind: "undo-discharge" }),
    it.command("b", { kind: "admit", bed: "1", at }),
  ]);
  expect(it.occupants("1")).toEqual(["b"]);
});

inManyOrders("two patients swap beds", (it, random) => {
  runSync(it.report("a", { kind: "admit", bed: "1", at: ago(60) }));
  runSync(it.report("b", { kind: "admit", bed: "2", at: ago(60) }));
  race(random, [
    it.report("a", { kind: "swap", bed: "2", at: ago(5) }),
    it.report("b", { kind: "swap", bed: "1", at: ago(5) }),
  ]);
  expect([it.occupants("1"), it.occupants("2")]).toEqual([["b"], ["a"]]);
});

inManyOrders("one patient's movements end in the bed of the latest", (it, random) => {
  race(random, [
    it.report("a", { kind: "admit", bed: "1", at: ago(30) }),
    it.report("a", { kind: "transfer", bed: "2", at: ago(20) }),
    it.report("a", { kind: "transfer", bed: "3", at: ago(10) }),
  ]);
  expect(["1", "2", "3"].map(it.occupants)).toEqual([[], [], ["a"]]);
});

test("a move with no time takes the bed from an arrival whose sender's clock was ahead", () => {
  const it = ward();
  runSync(it.command("b", { kind: "admit", bed: "1", at: ago(-1) }));
  expect(runSync(it.command("a", { kind: "admit", bed: "1" })).state?.record.bed).toBe("1");
});
