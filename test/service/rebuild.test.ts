import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { scoresAt } from "../../src/encounter/state.js";
import { Simulation } from "../../src/hospital/simulation.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { patientsAt } from "../encounter/arbitrary.js";
import { asJson, STAFF } from "../encounter/fixtures.js";
import { MINUTE } from "../support/readings.js";
import { type Hospital, type Replica, startHospital } from "../support/service.js";

const SENDER = { actor: "test", isClinician: true };
const VALUES = {
  HEART_RATE: [35, 70, 125, 160],
  RESP_RATE: [7, 16, 26],
  SYSTOLIC_BP: [75, 95, 120, 225],
  DIASTOLIC_BP: [40, 80],
  MAP: [50, 85],
  SPO2: [84, 93, 98],
  SUPPLEMENTAL_O2: [0, 1],
  FIO2: [21, 60],
  SPO2_SCALE: [1, 2],
  GCS_EYE: [1, 4],
  GCS_VERBAL: [2, 5],
  GCS_TOTAL: [7, 15],
  SEDATED: [0, 1],
  VENTILATED: [0, 1],
  URINE_OUTPUT: [10, 300],
  PLATELETS: [15, 200],
  PAO2: [55, 110],
  NOREPINEPHRINE: [0, 0.05, 0.3],
  ACVPU: ["A", "V", "U", "asleep"],
  USUAL_ACVPU: ["A", "V"],
  USUAL_GCS: [7, 15],
  O2_FLOW: [0, 2, 12],
  O2_DEVICE: ["air", "nasal cannula", "Venturi"],
  RESP_DISTRESS: ["none", "severe"],
  CAPILLARY_REFILL: [2, 4],
  CREATININE: [60, 100, 400],
  DIALYSIS: [0, 1],
  WEIGHT: [15, 70],
  GLUCOSE: [2, 6],
  SODIUM: [115, 140],
  HAEMOGLOBIN: [60, 120],
};
const UNITS = {
  PAO2: "mmHg",
  NOREPINEPHRINE: "ug/kg/min",
  CREATININE: "umol/L",
  WEIGHT: "kg",
  GLUCOSE: "mmol/L",
  HAEMOGLOBIN: "g/L",
};

const reading = fc
  .record({
    // Half of the readings are of the codes whose trackers remember earlier ones.
    code: fc.oneof(
      fc.constantFrom(...Object.keys(VALUES)),
      fc.constantFrom("CREATININE", "O2_FLOW", "O2_DEVICE", "SEDATED", "ACVPU"),
    ),
    choice: fc.nat(3),
    minutesAgo: fc.constantFrom(0, 1, 5, 12, 20, 70, 200, 300, 1500, 1700, 3000),
  })
  .map(({ code, choice, minutesAgo }) => ({
    code,
    text: String(VALUES[code][choice % VALUES[code].length]),
    unit: UNITS[code],
    minutesAgo,
  }));

/** Requests that may repeat each other's readings, each sent to one of two replicas, and some without waiting. */
const history = fc.array(
  fc.record({
    readings: fc.array(reading, { minLength: 1, maxLength: 12 }),
    replica: fc.nat(1),
    wait: fc.boolean(),
  }),
  { minLength: 2, maxLength: 10 },
);

let hospital: Hospital;
let replicas: Replica[];
let uncached: Replica;
let runs = 0;
beforeAll(async () => {
  hospital = await startHospital();
  replicas = [hospital.first, await hospital.addReplica()];
  uncached = await hospital.addReplica({ redisUrl: undefined });
  await Promise.all([...replicas, uncached].map(({ engine }) => engine.parts.ticker.stop()));
});
afterAll(() => hospital.stop());

const admission = (patient) => ({ ...STAFF, ...patient, kind: "admit", wardId: "north", bed: "" });

async function play(patient, requests) {
  const encounterId = `p${++runs}`;
  await hospital.first.engine.execute(encounterId, admission(patient));
  const batches = requests.map(({ readings }) =>
    readings.map(({ minutesAgo, ...rest }) => ({
      ...rest,
      encounterId,
      observedAt: hospital.clock() - minutesAgo * MINUTE,
    })),
  );
  const sent = [];
  for (const [index, { replica, wait }] of requests.entries()) {
    sent.push(replicas[replica].engine.ingest({ observations: batches[index] }, SENDER));
    if (wait) await Promise.all(sent);
  }
  await Promise.all(sent);
  const [state] = replicas
    .flatMap(({ engine }) => engine.parts.states.lastKnown(encounterId)?.state ?? [])
    .sort((a, b) => b.record.steps - a.record.steps);
  return { encounterId, state, observations: batches.flat() };
}

const scoresOf = (state) => asJson(scoresAt(state, DEFAULT_POLICY, hospital.clock()).all, "ordinal");

describe("Cache-free", () => {
  it("state built step by step equals state rebuilt from PostgreSQL", async () => {
    await fc.assert(
      fc.asyncProperty(patientsAt(hospital.clock()), history, async (patient, requests) => {
        const { encounterId, state } = await play(patient, requests);
        const rebuilt = await uncached.engine.readState(encounterId);
        const comparable = ({ record, alerts, derived }) =>
          asJson({
            record,
            alerts: alerts.toSorted((a, b) => a.ordinal - b.ordinal),
            chart: derived.chart,
            sentUpTo: derived.sentUpTo,
          });
        expect(comparable(rebuilt)).toEqual(comparable(state));
      }),
      { seed: 20_261_231, numRuns: 60 },
    );
  });
});

describe("Order-free", () => {
  it("order, batching, repeats and the choice of replica change no score", async () => {
    await fc.assert(
      fc.asyncProperty(patientsAt(hospital.clock()), history, async (patient, requests) => {
        const { encounterId, observations } = await play(patient, [...requests, requests[0]]);
        const inOrder = new Simulation({ now: hospital.clock() });
        inOrder.execute(encounterId, admission(patient));
        const { accepted } = inOrder.ingest({
          observations: observations.toSorted((a, b) => a.observedAt - b.observedAt),
        });
        const served = await hospital.first.engine.readState(encounterId);
        expect(served.record.observationCount).toBe(accepted);
        expect(scoresOf(served)).toEqual(scoresOf(inOrder.stateOf(encounterId)));
      }),
      { seed: 1_984, numRuns: 60 },
    );
  });
});
