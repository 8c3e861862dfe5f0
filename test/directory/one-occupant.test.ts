import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { adt, fhir, mllp } from "../integrations/fixtures.js";
import { MINUTE, readings } from "../support/readings.js";
import { type Hospital, type Replica, startHospital } from "../support/service.js";

let hospital: Hospital;
let a: Replica;
let b: Replica;
beforeAll(async () => {
  hospital = await startHospital({ mllp: { port: 0 } });
  [a, b] = [hospital.first, await hospital.addReplica()];
});
afterAll(async () => {
  expect([...a.errors, ...b.errors]).toEqual([]);
  await hospital.stop();
});

const ago = (minutes: number) => hospital.clock() - minutes * MINUTE;
const admit = ({ client }: Replica, encounterId: string, wardId: string, bed: string, at?: number) =>
  client.encounters.admitEncounter({ encounterId, wardId, bed, at: at ? timestampFromMs(at) : undefined });

/** Checks that both replicas show one patient in the bed, and send its readings to that patient. */
async function occupantOf(wardId: string, bed: string) {
  const found = new Set<string>();
  for (const [index, { client }] of [a, b].entries()) {
    const { entries } = await client.encounters.listBoard({ wardIds: [wardId] });
    const shown = entries.filter(({ encounter }) => encounter?.bed === bed);
    expect(shown).toHaveLength(1);
    const encounterId = shown[0]!.encounterId;
    const value = 80 + index;
    await client.scoring.ingest({
      observations: readings({ wardId, bed }, ago(0) + index, { HEART_RATE: value }),
    });
    const { observations } = await client.encounters.listObservations({ encounterId });
    expect(observations.map(({ observation }) => observation?.result.value)).toContain(value);
    found.add(encounterId);
  }
  expect(found.size).toBe(1);
  return [...found][0];
}

test("two admissions to one bed at once leave one occupant, on one replica or two", async () => {
  const beds = Array.from({ length: 12 }, (_, index) => index);
  await Promise.all(
    beds.flatMap((bed) => [
      admit(a, `x${bed}`, "rpc", `${bed}`),
      admit(bed % 2 ? a : b, `y${bed}`, "rpc", `${bed}`, bed % 3 ? undefined : ago(1)),
    ]),
  );
  for (const bed of beds) expect(await occupantOf("rpc", `${bed}`)).toMatch(bed % 3 ? /^[xy]/ : /^x/);
});

test("so do an RPC, an HL7 message and a FHIR Encounter", async () => {
  const sender = await mllp(b);
  const location = { identifier: { value: "mixed" } };
  const period = { start: new Date(ago(2)).toISOString() };
  const physicalType = (code: string) => ({ coding: [{ code }] });
  const answers = await Promise.all([
    admit(a, "by-rpc", "mixed", "1", ago(3)).then(() => "stored"),
    sender.send(adt("A01", ago(1), { visit: "by-hl7", place: "mixed^^1" })),
    fhir(a, "/Encounter", {
      resourceType: "Encounter",
      id: "by-fhir",
      status: "in-progress",
      class: { code: "IMP" },
      subject: { reference: "Patient/p" },
      period,
      location: [
        { location, physicalType: physicalType("wa"), period },
        { location: { identifier: { value: "1" } }, physicalType: physicalType("bd"), period },
      ],
    }).then(({ status }) => status < 300),
  ]);
  expect(answers).toEqual(["stored", "AA", true]);
  expect((await a.engine.readState("by-fhir"))?.record.stays).toMatchObject([{ wardId: "mixed", bed: "1" }]);
  expect(await occupantOf("mixed", "1")).toBe("by-hl7");
});

test("a move that is entered after a later arrival's is told that it has no bed", async () => {
  await admit(a, "later", "late", "1", ago(1));
  const { encounter } = await admit(b, "earlier", "late", "1", ago(5));
  expect(encounter).toMatchObject({ wardId: "late", bed: "" });
  expect(await occupantOf("late", "1")).toBe("later");
});

test("another replica finishes a move that was cut short after its commit", async () => {
  await admit(a, "before", "crash", "1", ago(60));
  await a.client.scoring.ingest({
    observations: readings({ wardId: "crash", bed: "1" }, ago(2), { POTASSIUM: 7 }),
  });
  const { addresses } = a.engine.options.stores;
  const read = addresses.readOccupancies.bind(addresses);
  vi.spyOn(addresses, "readOccupancies")
    .mockImplementationOnce(read)
    .mockRejectedValueOnce(new Error("crash"));
  const command = {
    kind: "admit",
    wardId: "crash",
    bed: "1",
    at: ago(5),
    actor: "test",
    reason: "",
  } as const;
  await expect(a.engine.execute("after", command)).rejects.toThrow("crash");

  await b.engine.parts.bedSettler.run();
  expect(await occupantOf("crash", "1")).toBe("after");
  const states = await b.engine.readStates(["before", "after"]);
  expect(["before", "after"].map((id) => states.get(id)?.record.summary.severity)).toEqual([
    undefined,
    "critical",
  ]);
  expect(await addresses.readOverlappingStays(1)).toEqual([]);
});
