import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../src/clinical/time.js";
import { TICK } from "../../src/encounter/commands.js";
import { decide } from "../../src/encounter/decide.js";
import { Archive } from "../../src/encounter/record/archive.js";
import { MAX_SIGNALS_PER_ENCOUNTER } from "../../src/encounter/record/samples/signal-limit.js";
import { calculate } from "../../src/library/scores.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { NO_ROTA } from "../../src/rota/rota.js";
import { bedside, ID, STAFF, START } from "./fixtures.js";

const pulse = { code: "HEART_RATE", value: 135 };
const admission = { ...STAFF, kind: "admit", wardId: "north", bed: "1", patientId: "p1" } as const;

describe("whose an observation is", () => {
  test("a reading that names another patient is rejected, and the rest is kept", () => {
    const { chart } = bedside();
    const outcome = chart({ ...pulse, patientId: "p1" }, { code: "SPO2", value: 97, patientId: "p2" });
    expect(outcome).toMatchObject({
      accepted: 1,
      rejections: [{ index: 1, field: "patient_id", reason: "conflict" }],
    });
  });

  test("a result that names only a patient finds their encounter, until a day after discharge", () => {
    const { hospital } = bedside();
    const result = (observedAt: number) =>
      hospital.ingest({ observations: [{ ...pulse, patientId: "p1", observedAt }] });
    expect(result(START).rejections).toMatchObject([{ reason: "unmatched" }]);
    hospital.execute(ID, admission);
    expect(hospital.observationsOf(ID)).toHaveLength(1);
    hospital.execute(ID, { ...STAFF, kind: "discharge" });
    hospital.now += 2 * DAY_MS;
    expect(result(START + HOUR_MS).accepted).toBe(1);
    expect(result(START + DAY_MS).rejections).toMatchObject([{ reason: "unmatched" }]);
  });

  test("a result from before a readmission goes to the ward that has the patient now", () => {
    const { hospital } = bedside();
    hospital.execute(ID, admission);
    hospital.now += HOUR_MS;
    hospital.execute(ID, { ...STAFF, kind: "discharge" });
    hospital.execute("second", { ...admission, wardId: "south" });
    hospital.ingest({ observations: [{ code: "POTASSIUM", value: 7, patientId: "p1", observedAt: START }] });
    expect(hospital.stateOf("second")!.alerts).toMatchObject([{ severity: "critical", wardId: "south" }]);
  });

  test("a request that is all rejected creates no encounter", () => {
    const { chart, state } = bedside();
    chart({ code: "HEART_RATE", value: 999 });
    expect(state()).toBeUndefined();
  });
});

describe("who may do what", () => {
  const southOnly = { actor: "device", wards: ["south"], isClinician: false };

  test("a sender of one ward cannot write to, hold for, or act on another", () => {
    const { hospital } = bedside();
    hospital.execute(ID, admission);
    const observations = [
      { encounterId: ID },
      { wardId: "north", bed: "1" },
      { wardId: "north", bed: "2" },
      { patientId: "p1" },
      { encounterId: "new" },
    ];
    const outcome = hospital.ingest(
      { observations: observations.map((address) => ({ ...pulse, ...address })) },
      southOnly,
    );
    expect(outcome.rejections.map(({ reason }) => reason)).toEqual(Array(5).fill("forbidden"));
    expect([hospital.held, hospital.observationsOf(ID), hospital.stateOf("new")]).toEqual([
      [],
      [],
      undefined,
    ]);
    expect(() => hospital.execute(ID, { ...STAFF, wards: ["south"], kind: "discharge" })).toThrow(
      "may not act",
    );
  });

  test("only a clinician sets the SpO2 scale", () => {
    const { hospital } = bedside();
    const outcome = hospital.ingest(
      { observations: [{ encounterId: ID, wardId: "south", code: "SPO2_SCALE", value: 2 }] },
      southOnly,
    );
    expect(outcome.rejections).toMatchObject([{ reason: "forbidden", field: "code" }]);
  });

  test("each act of staff is recorded with who, when and why", () => {
    const { hospital, chart, state } = bedside();
    chart({ code: "POTASSIUM", value: 5.8 });
    hospital.now += MINUTE_MS;
    const { changes } = hospital.execute(ID, { ...STAFF, kind: "acknowledge", alerts: state().alerts });
    expect(changes.actions).toMatchObject([{ at: hospital.now, command: { kind: "acknowledge", ...STAFF } }]);
    expect(state().alerts[0]!.acknowledged).toEqual({ ...STAFF, at: hospital.now });
  });
});

test("adult rules begin on the sixteenth birthday, with no reading to prompt them", () => {
  const { hospital, chart, alertEvents } = bedside(Date.UTC(2024, 0, 1, 23, 45));
  hospital.execute(ID, { ...admission, birthDate: "2008-01-02" });
  chart(pulse);
  hospital.advanceTo(Date.UTC(2024, 0, 2, 0, 1));
  expect(alertEvents().filter(({ notify }) => notify)).toMatchObject([
    { at: Date.UTC(2024, 0, 1, 23, 45), alert: { rule: "pews" } },
    { at: Date.UTC(2024, 0, 2), alert: { rule: "news2" } },
  ]);
});

describe("signals", () => {
  const series = { code: "SPO2", start: START - SECOND_MS, periodMs: SECOND_MS, values: [97] };

  test("after an outage of the service, a signal is given a full period before it is lost", () => {
    const { monitor, state } = bedside();
    monitor([series]);
    const upSince = START + 10 * MINUTE_MS;
    const rulesAt = (now: number) =>
      decide(ID, state(), TICK, new Archive(), {
        now,
        upSince,
        policy: DEFAULT_POLICY,
        rota: NO_ROTA,
        silences: [],
        newAlertId: () => "1",
      }).state!.alerts.map(({ rule }) => rule);
    expect(rulesAt(upSince + MINUTE_MS - 1)).toEqual([]);
    expect(rulesAt(upSince + MINUTE_MS)).toEqual(["signal-lost:SPO2"]);
  });

  test("a series that is held keeps its gaps through JSON", () => {
    const { hospital } = bedside();
    hospital.ingest({
      observations: [],
      series: [{ ...series, wardId: "north", bed: "1", values: [97, Number.NaN, 96] }],
    });
    expect(hospital.held).toMatchObject([{ series: { unusable: [1] } }]);
    expect(JSON.stringify(hospital.held)).not.toContain("null");
  });

  test("an encounter has a limited number of them", () => {
    const outcome = bedside().monitor(
      Array.from({ length: MAX_SIGNALS_PER_ENCOUNTER + 1 }, (_, index) => ({
        ...series,
        source: `m${index}`,
      })),
    );
    expect(outcome).toMatchObject({
      accepted: MAX_SIGNALS_PER_ENCOUNTER,
      rejections: [{ field: "source", inSeries: true }],
    });
  });
});

describe("scores at other moments", () => {
  test("a calculation scores as of the newest observation, and one bad item gives no score", () => {
    const inputs = [
      { ...pulse, observedAt: START - 5 * HOUR_MS },
      { code: "SPO2", value: 93, observedAt: START },
      { code: "ACVPU", text: "V" },
    ];
    expect(calculate(inputs, { now: START + DAY_MS })).toMatchObject({
      scores: { at: START, news2: { total: 5, totalWithExpired: 8 } },
    });
    expect(calculate([...inputs, { code: "SPO2", value: 101 }], { now: START })).toEqual({
      rejections: [expect.objectContaining({ index: 3, reason: "out-of-range" })],
    });
  });
});
