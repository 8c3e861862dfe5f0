import { describe, expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../src/clinical/time.js";
import { settingsOf } from "../../src/encounter/patient-settings.js";
import { Policy } from "../../src/policy/policy.js";
import { bedside, ID, STAFF, START } from "./fixtures.js";

function ward(policy?: Policy) {
  const { hospital, chart } = bedside(START, policy);
  const wait = (durationMs: number) => hospital.advanceTo(hospital.now + durationMs);
  const run = (id: string, command: object) => {
    wait(MINUTE_MS);
    hospital.execute(id, { ...STAFF, ...command } as never);
  };
  const recordOf = (id: string) => hospital.stateOf(id)!.record;
  return {
    hospital,
    chart,
    wait,
    recordOf,
    admit: (id: string, more = {}) =>
      run(id, { kind: "admit", wardId: "a", bed: "", patientId: "p", ...more }),
    update: (id: string, details: object) => run(id, { kind: "update", ...details }),
    discharge: (id: string) => run(id, { kind: "discharge" }),
    primaryOf: (id: string) => settingsOf(recordOf(id), hospital.policy, hospital.now).primary?.name,
  };
}

describe('"not pregnant"', () => {
  test("keeps the maternity score for 42 days, in the next stay too, without inventing a birth", () => {
    const { admit, update, discharge, wait, primaryOf, recordOf } = ward();
    admit(ID, { pregnant: true });
    update(ID, { pregnant: false });
    expect([primaryOf(ID), recordOf(ID).gaveBirthOn]).toEqual(["maternity", undefined]);
    discharge(ID);
    admit("B", { pregnant: false });
    wait(42 * DAY_MS);
    update("B", { pregnant: false });
    expect(primaryOf("B")).toBe("maternity");
    wait(DAY_MS);
    expect(recordOf("B").summary.primary).toBe("news2");
  });

  test("keeps the maternity score when it is first said at the admission to the next stay", () => {
    const { admit, update, discharge, primaryOf } = ward();
    admit(ID, { pregnant: true });
    discharge(ID);
    admit("B", { pregnant: false });
    expect(primaryOf("B")).toBe("maternity");
    update("B", { gaveBirthOn: "" });
    update(ID, { patientName: "Ann Lee" });
    expect(primaryOf("B")).toBe("news2");
  });

  test("ends it at once when staff say that there was no birth", () => {
    const { admit, update, primaryOf } = ward();
    admit(ID, { pregnant: true });
    update(ID, { pregnant: false });
    update(ID, { gaveBirthOn: "" });
    admit("B", { patientId: "q", pregnant: true });
    update("B", { pregnant: false, gaveBirthOn: "" });
    expect([primaryOf(ID), primaryOf("B")]).toEqual(["news2", "news2"]);
  });

  test("is taken in the same way when it comes with readings", () => {
    const { chart, wait, primaryOf, recordOf } = ward();
    chart({ code: "HEART_RATE", value: 80, details: { pregnant: true } });
    wait(MINUTE_MS);
    chart({ code: "HEART_RATE", value: 80, details: { pregnant: false } });
    expect([primaryOf(ID), recordOf(ID).pregnant]).toEqual(["maternity", false]);
  });

  test("keeps a maternity score that the ward assumed, and gives none to a woman who is admitted so", () => {
    const { admit, update, primaryOf } = ward(new Policy(1, { hospital: { assume: { pregnant: true } } }));
    admit(ID);
    update(ID, { pregnant: false });
    admit("B", { patientId: "q", pregnant: false });
    expect([primaryOf(ID), primaryOf("B")]).toEqual(["maternity", "news2"]);
  });
});

describe("a corrected birth date", () => {
  const [WRONG, RIGHT] = ["1920-03-04", "2020-03-04"];

  test("reaches a later stay in place of the directory's, until the feed says something newer", () => {
    const { hospital, admit, update, discharge, wait, recordOf } = ward();
    const feed = (birthDate: string) =>
      hospital.applyMovement({
        kind: "update-patient",
        patientId: "p",
        patientName: "Jon",
        birthDate,
        at: hospital.now,
      });
    feed(WRONG);
    admit(ID);
    update(ID, { birthDate: RIGHT, patientName: "John" });
    discharge(ID);
    wait(30 * DAY_MS);
    admit("B");
    expect(recordOf("B")).toMatchObject({ birthDate: RIGHT, patientName: "John" });
    discharge("B");
    wait(30 * DAY_MS);
    feed("2020-04-03");
    admit("C");
    expect(recordOf("C").birthDate).toBe("2020-04-03");
  });

  test.each([
    ["inherited the wrong one", {}, RIGHT],
    ["was admitted with the wrong one", { birthDate: WRONG }, RIGHT],
    ["was admitted with another", { birthDate: "2019-01-01" }, "2019-01-01"],
  ])("is offered to a next stay that %s", (_, given, expected) => {
    const { admit, update, discharge, recordOf, primaryOf } = ward();
    admit(ID, { birthDate: WRONG });
    discharge(ID);
    admit("B", given);
    update(ID, { birthDate: RIGHT });
    expect([recordOf("B").birthDate, primaryOf("B")]).toEqual([expected, "pews"]);
    update("B", { birthDate: WRONG });
    update(ID, { patientName: "John" });
    expect(recordOf("B").birthDate).toBe(WRONG);
  });

  test("passes between a ward's own stays, and neither to nor from another ward's", () => {
    const { admit, update, discharge, wait, recordOf } = ward();
    const stay = (id: string, wardId: string, wards?: string[]) => {
      wait(30 * DAY_MS);
      admit(id, { wardId, wards });
      const { birthDate, patientNamedBy } = recordOf(id);
      expect(patientNamedBy?.wards).toEqual(wards);
      discharge(id);
      return birthDate;
    };
    stay(ID, "a", ["a"]);
    update(ID, { birthDate: RIGHT, wards: ["a"] });
    expect([stay("B", "a", ["a"]), stay("C", "b", ["b"]), stay("D", "b")]).toEqual([
      RIGHT,
      undefined,
      undefined,
    ]);
  });
});
