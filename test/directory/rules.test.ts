import { describe, expect, test } from "vitest";
import { wantsEvent } from "../../src/delivery/event-filter.js";
import { isOnBoard, otherWardOf } from "../../src/encounter/encounter-record.js";
import { Simulation } from "../../src/hospital/simulation.js";
import { readPolicy } from "../../src/policy/check-policy.js";
import { Policy } from "../../src/policy/policy.js";
import { segment } from "../formats/fixtures.js";
import { hl7Time } from "../integrations/fixtures.js";
import { DAY, HOUR, MINUTE } from "../support/readings.js";
import { adt, receive, result, type Who } from "./messages.js";

const ANN = { patient: "P1", visit: "V1", place: "W1^^1" };

function hospital(yaml = "{}") {
  const events: any[] = [];
  const policy = new Policy(1, readPolicy(yaml).value!);
  const simulation = new Simulation({
    now: Date.UTC(2026, 2, 2, 8),
    policy,
    onEvent: (event) => events.push(event),
  });
  const wait = (durationMs: number) => simulation.advanceTo(simulation.now + durationMs);
  const send = (message: (at: number) => string) => {
    wait(1000);
    return receive(simulation, message(simulation.now));
  };
  const record = (id = "V1") => simulation.stateOf(id)!.record;
  return {
    simulation,
    events,
    wait,
    send,
    record,
    adt: (event: string, who: Who, ...rest: string[]) => send((at) => adt(event, at, who, ...rest)),
    result: (who: Who, value?: number) => send((at) => result(at, who, value)),
    place: (id = "V1") => `${record(id).wardId}/${record(id).bed}`,
    stored: (id = "V1") => simulation.observationsOf(id).filter(({ retracted }) => !retracted).length,
    open: (id = "V1") => simulation.stateOf(id)!.alerts.flatMap(({ closed, rule }) => (closed ? [] : rule)),
    /** Takes the pages so far, and gives those that a ward's subscriber would have had. */
    pagesTo(wardId: string) {
      const filter = {
        wardIds: new Set([wardId]),
        encounterIds: undefined,
        criticalOnly: false,
        includeScores: false,
        includeMoves: false,
      };
      return events
        .filter((event) => event.notify && wantsEvent(filter, event))
        .map(({ alert }) => alert.rule);
    },
  };
}

const POTASSIUM = "threshold:POTASSIUM:high";

describe("identifiers", () => {
  test.each([
    ["7^^^ELM^MR~N7^^^NHS^NH", "N7^^^NHS^NH", 1],
    ["7^^^ELM^MR~N7^^^NHS^NH", "N7", 1],
    ["7", "7^^^ELM^MR", 1],
    ["7^^^ELM&1.2.3&ISO", "7^^^&1.2.3&ISO", 1],
    ["7^^^ELM", "7^^^elm", 1],
    ["7^^^ELM", "7^^^OAK", 0],
    ["7^^^ELM&1.2.3&ISO", "7^^^&1.2.4&ISO", 0],
    ["7^^^ELM^MR~N7^^^NHS^NH", "8^^^ELM^MR~N7^^^NHS^NH", 0],
    ["7~999-99-9999", "999-99-9999", 0],
    ["7^^^ELM^MR~POLICY^^^ACME^MB", "8^^^OAK^MR~POLICY^^^ACME^MB", 0],
    ["7~8", "8~9", 0],
  ])("a patient admitted as %s gets %s's result: %i", (admitted, sent, stored) => {
    const ward = hospital();
    ward.adt("A01", { ...ANN, patient: admitted });
    ward.result({ patient: sent }, 4);
    expect([ward.stored(), ward.simulation.held.length]).toEqual([stored, 1 - stored]);
  });

  test("an account that the stay lacks begins no second stay", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.adt("A02", { patient: "P1", place: "W2^^1", pid: { 18: "ACC" } });
    expect([ward.place(), ward.simulation.states().length]).toEqual(["W2/1", 1]);
  });

  test("the policy can say that two authorities are one", () => {
    const ward = hospital("authorities: { LAB: ELM }");
    ward.adt("A01", { ...ANN, patient: "7^^^ELM" });
    ward.result({ patient: "7^^^LAB" });
    expect(ward.open()).toEqual([POTASSIUM]);
  });

  test("one number on two sites hands nothing over, and without its authority pages both wards", () => {
    const ward = hospital();
    ward.adt("A01", { ...ANN, patient: "7^^^ELM" });
    ward.adt("A01", { patient: "7^^^OAK", visit: "V2", place: "W2^^1" });
    expect(ward.result({ patient: "7" })).toEqual([expect.stringContaining("more than one patient")]);
    expect([ward.pagesTo("W1"), ward.pagesTo("W2")]).toEqual([[POTASSIUM], [POTASSIUM]]);
    expect(() => ward.adt("A31", { patient: "7", pid: { 30: "Y" } })).toThrow("more than one patient");
    ward.result({ patient: "7", place: "W1" }, 4);
    ward.adt("A03", { patient: "7^^^ELM", visit: "V1" });
    expect([ward.stored(), ward.stored("V2"), ward.record().nextStay]).toEqual([1, 0, undefined]);
  });
});

describe("merges", () => {
  const REAL = { patient: "REAL", pid: { 5: "Okafor^Ann", 7: "20200101" } };

  test("the stay takes the survivor's number, name and age, and gives them back when the merge is undone", () => {
    const ward = hospital();
    ward.adt("A01", { ...ANN, patient: "TEMP", pid: { 5: "Unknown^Female" } });
    ward.adt("A40", REAL, "MRG|TEMP");
    expect(ward.record()).toMatchObject({
      patientId: "REAL",
      patientName: "Okafor, Ann",
      birthDate: "2020-01-01",
    });
    ward.result({ patient: "REAL~N1", visit: "V1" }, 4);
    ward.adt("A37", { patient: "TEMP" }, "PID|||REAL");
    expect(ward.record()).toMatchObject({
      patientId: "TEMP",
      patientName: "Unknown, Female",
      birthDate: undefined,
    });
    expect([ward.result({ patient: "REAL" }, 4), ward.result({ patient: "N1" }, 4)].flat()).toHaveLength(2);
    expect(ward.open()).toEqual(["technical"]);
  });

  test("the stay takes the survivor's number even if the survivor goes on listing the old one", () => {
    const ward = hospital();
    ward.adt("A01", { ...ANN, patient: "TEMP" });
    ward.adt("A40", { ...REAL, patient: "REAL~TEMP" }, "MRG|TEMP");
    expect(ward.record()).toMatchObject({ patientId: "REAL", birthDate: "2020-01-01" });
  });

  test("someone with another birth date who is later given the old number is not the survivor", () => {
    const ward = hospital();
    ward.adt("A01", { ...ANN, patient: "TEMP" });
    ward.adt("A40", REAL, "MRG|TEMP");
    ward.adt("A01", { patient: "TEMP", visit: "V2", place: "W2^^1", pid: { 7: "19600101" } });
    ward.result({ patient: "REAL" });
    expect([ward.record("V2").patientId, ward.open(), ward.open("V2")]).toEqual(["TEMP", [POTASSIUM], []]);
  });

  test.each(["A45", "A08"])(
    "an old update does not undo the %s that gave a visit to another patient",
    (event) => {
      const ward = hospital();
      ward.adt("A01", ANN);
      const stale = adt("A08", ward.simulation.now, ANN);
      ward.adt(event, { ...ANN, patient: "P2" }, "MRG|P1||||V1");
      ward.send(() => stale);
      expect(ward.record().patientId).toBe("P2");
      ward.adt("A08", ANN);
      expect(ward.record().patientId).toBe("P1");
    },
  );

  test("a chain of merges is followed for a later stay, and undoing the first link leaves the second", () => {
    const ward = hospital();
    ward.adt("A40", { patient: "B" }, "MRG|A");
    ward.adt("A40", { patient: "C" }, "MRG|B");
    ward.adt("A01", { ...ANN, patient: "A" });
    ward.adt("A01", { patient: "B", visit: "V2", place: "W2^^1" });
    expect([ward.record().patientId, ward.record("V2").patientId]).toEqual(["C", "C"]);
    ward.adt("A37", { patient: "A" }, "PID|||B");
    expect([ward.record().patientId, ward.record("V2").patientId]).toEqual(["A", "C"]);
  });

  test("an unanswered alert follows a merge to the next stay, and returns when the merge is undone", () => {
    const ward = hospital();
    ward.adt("A04", { patient: "TEMP", visit: "V1", place: "ED", class: "E" });
    ward.result({ visit: "V1" });
    ward.adt("A03", { visit: "V1" });
    ward.adt("A01", { patient: "REAL", visit: "V2", place: "W2^^1" });
    ward.adt("A40", { patient: "REAL" }, "MRG|TEMP");
    expect([ward.open(), ward.open("V2")]).toEqual([[], [POTASSIUM]]);
    ward.adt("A37", { patient: "REAL" }, "PID|||TEMP");
    expect([ward.open(), ward.stored("V2")]).toEqual([[POTASSIUM], 0]);
  });

  test("two visits that are merged become one stay, in the bed and with the alert", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.adt("A04", { ...ANN, visit: "V2", place: "W1" });
    ward.result({ visit: "V1" });
    ward.adt("A42", { ...ANN, visit: "V2" }, "MRG|||||V1");
    ward.result({ visit: "V1" }, 7.2);
    expect([isOnBoard(ward.record()), ward.place("V2"), ward.open("V2"), ward.stored("V2")]).toEqual([
      false,
      "W1/1",
      [POTASSIUM],
      2,
    ]);
  });
});

describe("classes", () => {
  test.each(["O", "R", "P", "Outpatient", "PREADMIT"])(
    "class %s has no schedule, and only a critical result alerts",
    (kind) => {
      const ward = hospital();
      ward.adt("A04", { ...ANN, place: "CLINIC", class: kind });
      ward.result({ patient: "P1" }, 5.7);
      ward.wait(2 * DAY);
      expect([ward.pagesTo("CLINIC"), isOnBoard(ward.record())]).toEqual([[], false]);
      ward.result({ patient: "P1" });
      expect(ward.pagesTo("CLINIC")).toEqual([POTASSIUM]);
    },
  );

  test.each([
    ["A04", "E"],
    ["A04", "B"],
    ["A04", "U"],
    ["A04", "whatever"],
    ["A01", "O"],
  ])("%s of class %s to a bed is watched, even after an update to class O", (event, kind) => {
    const ward = hospital();
    ward.adt(event, { ...ANN, class: kind });
    ward.adt("A08", { ...ANN, class: "O" });
    ward.adt("A04", { ...ANN, class: "P", place: "W9^^9" });
    ward.wait(2 * HOUR);
    expect([ward.open(), ward.place()]).toEqual([["overdue"], "W1/1"]);
  });

  test.each(["A01", "A02", "A06", "A08"])(
    "%s brings a pre-admitted patient in, and their first set is due from then",
    (event) => {
      const ward = hospital();
      ward.send((at) => adt("A04", at, { ...ANN, class: "P", pv1: { 44: hl7Time(at + 3 * DAY) } }));
      ward.wait(3 * DAY);
      ward.adt(event, ANN);
      ward.wait(30 * MINUTE);
      expect([ward.place(), ward.open()]).toEqual(["W1/1", []]);
      ward.wait(HOUR);
      expect(ward.open()).toEqual(["overdue"]);
    },
  );

  test("a discharged patient's alert stays with their ward, and does not follow to a clinic appointment", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.adt("A04", { patient: "P1", visit: "V2", place: "CLINIC", class: "O" });
    ward.adt("A03", ANN);
    ward.result({ patient: "P1" });
    expect([ward.pagesTo("W1"), ward.pagesTo("CLINIC")]).toEqual([[POTASSIUM], []]);
  });

  test.each([{ patient: "P1" }, { patient: "P1", visit: "V2" }])(
    "a registration with no class and no bed does not take the ward's result for %j",
    (who) => {
      const ward = hospital();
      ward.adt("A01", ANN);
      ward.adt("A04", { patient: "P1", visit: "V2", place: "XRAY", class: "N" });
      ward.result(who);
      expect([ward.open(), ward.open("V2")]).toEqual([[POTASSIUM], []]);
    },
  );

  test("a clinic's sample from before the admission alerts the ward too", () => {
    const ward = hospital();
    const clinic = { patient: "P1", visit: "V2", place: "CLINIC", class: "O" };
    ward.adt("A04", clinic);
    const takenAt = ward.simulation.now;
    ward.adt("A01", ANN);
    ward.send(() => result(takenAt, clinic));
    expect([ward.pagesTo("W1"), ward.pagesTo("CLINIC")]).toEqual([[POTASSIUM], [POTASSIUM]]);
  });

  test.each([
    { patient: "P1", visit: "LAB1" },
    { patient: "P1", visit: "LAB1", place: "CLINIC", class: "O" },
  ])("a new visit's sample from two days before the admission pages the ward, for %j", (who) => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.send((at) => result(at - 2 * DAY, who));
    expect([ward.pagesTo("W1"), ward.simulation.stateOf("LAB1")]).toEqual([[POTASSIUM], undefined]);
  });

  test("a new visit's sample that is too old to alert stays out of the present stay", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.send((at) => result(at - 8 * DAY, { patient: "P1", visit: "LAB1" }));
    expect([ward.stored(), ward.stored("LAB1")]).toEqual([0, 1]);
  });
});

describe("leave", () => {
  test.each(["A22", "A52", "nothing"])("pauses the schedule and keeps the bed, until %s ends it", (event) => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.adt("A21", { patient: "P1" });
    ward.wait(2 * DAY);
    expect([ward.open(), ward.place()]).toEqual([[], "W1/1"]);
    if (event === "nothing") ward.wait(DAY);
    else ward.adt(event, ANN);
    ward.wait(MINUTE);
    expect(ward.open()).toEqual(["overdue"]);
  });

  test("ends when the patient is expected back, and a late copy does not begin it again", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    const { now } = ward.simulation;
    const leave = () => adt("A21", now, ANN, segment("PV2", { 47: hl7Time(now + 5 * DAY) }));
    ward.send(leave);
    expect(ward.record().pausedUntil).toBe(now + 5 * DAY);
    ward.result(ANN);
    expect(ward.open()).toEqual([POTASSIUM]);
    ward.adt("A22", ANN);
    ward.send(leave);
    expect(ward.record().pausedUntil).toBeLessThan(ward.simulation.now);
  });
});

describe("news of a person", () => {
  test.each(["A28", "A31"])(
    "%s gives a name and birth date to the present stay, and to the next",
    (event) => {
      const ward = hospital();
      ward.adt("A01", ANN);
      for (const patient of ["P1", "P2"])
        ward.adt(event, { patient, pid: { 5: "Old^Name^^^^^M~Okafor^Ann^Marie^^^^L", 7: "20200101" } });
      ward.adt("A01", { patient: "P2", visit: "V2", place: "W1^^2" });
      for (const id of ["V1", "V2"])
        expect(ward.record(id)).toMatchObject({
          patientName: "Okafor, Ann Marie",
          summary: { primary: "pews" },
        });
    },
  );

  test("an A08 with an account number and no PV1 updates the person, and admits nobody", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    for (const patient of ["P1", "P2"]) {
      const message = adt("A08", ward.simulation.now, {
        patient,
        pid: { 5: "Okafor^Ann", 18: `of-${patient}` },
      });
      receive(ward.simulation, message.replace(/PV1[^\r]*\r?/, ""));
    }
    expect(ward.record().patientName).toBe("Okafor, Ann");
    expect(["of-P1", "of-P2"].map((id) => ward.simulation.stateOf(id))).toEqual([undefined, undefined]);
  });

  test.each(["A08", "A31"])("a death in %s ends the stay, and a later message can take it back", (event) => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.result(ANN);
    ward.adt(event, { ...ANN, pid: { 30: "Y" } });
    expect([ward.record().died, ward.open()]).toEqual([true, []]);
    ward.adt(event, { ...ANN, pid: { 30: "N" } });
    expect([ward.record().died, ward.open(), ward.place()]).toEqual([undefined, [POTASSIUM], "W1/1"]);
  });

  test("a death from before the admission, or a placeholder, is not believed, and a discharge's is not taken back", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    for (const pid of [{ 29: "20190101", 30: "Y" }, { 29: "19000101" }])
      ward.adt("A31", { patient: "P1", pid });
    expect(ward.record().died).toBeUndefined();
    ward.adt("A03", { ...ANN, pv1: { 36: "20" } });
    ward.adt("A31", { patient: "P1", pid: { 30: "N" } });
    expect(ward.record().died).toBe(true);
  });
});

describe("another ward", () => {
  test.each(["an update", "a result"])(
    "that %s names is shown, and gets the critical alerts alone",
    (how) => {
      const ward = hospital();
      ward.adt("A01", ANN);
      const elsewhere = { ...ANN, place: "W2^^1" };
      if (how === "an update") ward.adt("A08", elsewhere);
      else ward.result(elsewhere, 4);
      expect([ward.place(), otherWardOf(ward.record(), ward.simulation.now)]).toEqual(["W1/1", "W2"]);
      ward.result({ patient: "P1" }, 5.7);
      expect(ward.pagesTo("W2")).toEqual([]);
      ward.result({ patient: "P1" });
      expect([ward.pagesTo("W1").at(-1), ward.pagesTo("W2")]).toEqual([POTASSIUM, [POTASSIUM]]);
      ward.adt("A02", elsewhere);
      expect(ward.record().otherWard).toBeUndefined();
    },
  );

  test("is paged for an unanswered alert, and is forgotten once its source agrees again", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.result(ANN);
    ward.adt("A08", { ...ANN, place: "W2" });
    ward.result(ANN, 4);
    expect([ward.pagesTo("W2"), ward.record().otherWard?.wardId]).toEqual([[POTASSIUM], "W2"]);
    ward.adt("A08", ANN);
    expect(ward.record().otherWard).toBeUndefined();
  });

  test("is not the one on which a sample was taken before the transfer", () => {
    const ward = hospital();
    ward.adt("A01", ANN);
    const takenAt = ward.simulation.now;
    ward.adt("A02", { ...ANN, place: "W2^^1" });
    ward.send(() => result(takenAt, ANN));
    expect([ward.pagesTo("W1"), ward.pagesTo("W2")]).toEqual([[], [POTASSIUM]]);
  });
});

describe("places", () => {
  test("a single site's ids are the same with or without its name", () => {
    const ward = hospital();
    ward.adt("A01", { ...ANN, place: "W1^^1^ELM" });
    for (const place of ["W1^^1", "W1^^1^Elm", "W1^^1^ELM&1.2.3&ISO"]) ward.result({ place }, 4);
    expect([ward.place(), ward.stored()]).toEqual(["W1/1", 3]);
  });

  test("a bed on a site that no movement has named is nobody's, and the ward of that name is paged", () => {
    const ward = hospital();
    ward.adt("A01", { ...ANN, place: "W1^^1^ELM" });
    const admittedAt = ward.simulation.now;
    expect(ward.result({ place: "W1^^1^OAK" })).toEqual([expect.stringContaining("places.sites")]);
    expect([ward.stored(), ward.pagesTo("W1")]).toEqual([0, [POTASSIUM]]);
    ward.send(() => adt("A01", admittedAt, { patient: "P2", visit: "V2", place: "W1^^1^OAK" }));
    expect(ward.pagesTo("OAK/W1")).toEqual([POTASSIUM]);
  });

  test("the policy names sites, wards and beds", () => {
    const ward = hospital(`places:
      sites: { Oak Hospital: OAK }
      wards: { OAK/W1: oak-1, 7WEST: 7 }
      beds: { MONITORS/BED12: { ward: oak-1, bed: 1 } }`);
    ward.adt("A01", { ...ANN, place: "W1^^1^OAK" });
    ward.adt("A01", { patient: "P2", visit: "V2", place: "7WEST^^1^ELM" });
    for (const place of ["W1^^1^Oak Hospital", "^^MONITORS&BED12&3232241659&0&0", "oak-1^^1"])
      ward.result({ place }, 4);
    expect([ward.place(), ward.stored(), ward.place("V2")]).toEqual(["oak-1/1", 3, "7/1"]);
    expect(readPolicy("places: { wards: { A: B, B: C } }").mistakes).toEqual([
      expect.stringContaining('places.wards.A: "B" is itself mapped'),
    ]);
  });
});

describe("a reading whose patient is unclear", () => {
  const UNCLEAR: Record<string, Who> = {
    "an empty bed": { place: "W1^^2" },
    "a patient who is not admitted": { patient: "P2", place: "W1" },
    "another patient's bed": { patient: "P2", place: "W1^^1" },
    "another patient's visit": { patient: "P2", visit: "V1" },
  };

  test.each(Object.entries(UNCLEAR))("for %s is held, and pages once if it is critical", (_, who) => {
    const ward = hospital();
    ward.adt("A01", ANN);
    ward.result(who, 5.7);
    expect([ward.pagesTo("W1"), ward.simulation.states().length]).toEqual([[], 1]);
    const { now } = ward.simulation;
    for (const _ of [1, 2]) ward.send(() => result(now + 1000, who));
    expect([ward.pagesTo("W1"), ward.stored(), ward.simulation.held.length]).toEqual([[POTASSIUM], 0, 3]);
  });

  test("escalates until it is answered, and then leaves the board", () => {
    const ward = hospital();
    const id = "unidentified:W1:2";
    ward.result({ place: "W1^^2" });
    ward.wait(2 * HOUR);
    expect(new Set(ward.pagesTo("W1"))).toEqual(new Set([POTASSIUM]));
    const [alert] = ward.simulation.stateOf(id)!.alerts;
    expect(alert).toMatchObject({ bed: "2", message: expect.stringMatching(/^Unidentified patient/) });
    expect(ward.pagesTo("W1").length).toBeGreaterThan(1);
    ward.simulation.execute(id, { kind: "acknowledge", alerts: [alert!], actor: "nurse", reason: "" });
    expect([isOnBoard(ward.record(id)), ward.record(id).dueAt]).toEqual([false, undefined]);
  });

  test.each(["P2", "P1^^^LAB", "UNKNOWN"])(
    "for %s, with no ward and no stay, pages whoever watches every ward",
    (patient) => {
      const ward = hospital();
      ward.adt("A01", { ...ANN, patient: "P1^^^ELM" });
      ward.result({ patient }, 5.7);
      expect(ward.pagesTo("unassigned")).toEqual([]);
      ward.result({ patient });
      expect([ward.pagesTo("unassigned"), ward.pagesTo("W1"), ward.simulation.held.length]).toEqual([
        [POTASSIUM],
        [],
        2,
      ]);
    },
  );

  test.each([
    ["lasts", 1, Array(60).fill(170), ["threshold:HEART_RATE:high"]],
    ["lasts", 60, Array(60).fill(170), ["threshold:HEART_RATE:high"]],
    ["is a spike", 1, Array(60).fill(80).with(20, 170), []],
    ["comes and goes", 1, Array.from({ length: 60 }, (_, index) => (index % 5 ? 80 : 170)), []],
    ["is a spike", 60, Array(60).fill(80).with(20, 170), []],
  ])(
    "from an empty bed's monitor pages only if it is sustained: it %s, in series of %i",
    (_, size, values, pages) => {
      const ward = hospital();
      for (let first = 0; first < values.length; first += size) {
        const start = ward.simulation.now;
        ward.wait(size * 1000);
        const samples = {
          code: "HEART_RATE",
          start,
          periodMs: 1000,
          values: values.slice(first, first + size),
        };
        ward.simulation.ingest({ observations: [], series: [{ ...samples, wardId: "W1", bed: "2" }] });
      }
      ward.wait(MINUTE);
      expect(ward.pagesTo("W1")).toEqual(pages);
      expect(ward.simulation.held).toHaveLength(values.length / size);
    },
  );

  test("stops alerting if its sender withdraws it", () => {
    const ward = hospital();
    const message = result(ward.simulation.now, { place: "W1^^2" });
    for (const status of ["F", "W"]) ward.send(() => message.replace(/F$/, status));
    expect([ward.pagesTo("W1"), ward.open("unidentified:W1:2")]).toEqual([[POTASSIUM], []]);
  });

  test("passes its alert to the patient once they are known", () => {
    const ward = hospital();
    ward.result({ patient: "P1~N1", place: "W1" });
    ward.adt("A01", { ...ANN, patient: "N1" });
    expect([ward.open(), ward.open("unidentified:W1::P1"), ward.simulation.held]).toEqual([
      [POTASSIUM],
      [],
      [],
    ]);
  });
});
