import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decide } from "../../src/encounter/decide.js";
import { settingsOf } from "../../src/encounter/patient-settings.js";
import { Archive, NotLoaded } from "../../src/encounter/record/archive.js";
import { derive } from "../../src/encounter/state.js";
import { Simulation } from "../../src/hospital/simulation.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { NO_ROTA } from "../../src/rota/rota.js";
import { patientsAt } from "./arbitrary.js";
import { STAFF } from "./fixtures.js";

const NOW = Date.UTC(2026, 0, 1, 12);
const MINUTE = 60_000;
const VALUES = {
  HEART_RATE: [70, 160],
  SYSTOLIC_BP: [75, 120],
  DIASTOLIC_BP: [40, 80],
  GCS_TOTAL: [7, 15],
  URINE_OUTPUT: [5, 50],
  PLATELETS: [15, 200],
  CREATININE: [0.6, 2],
  DIALYSIS: [0, 1],
  SEDATED: [0, 1],
  O2_FLOW: [0, 12],
  O2_DEVICE: ["nasal cannula", "Venturi"],
  CAPILLARY_REFILL: [2, 4],
};
const CODES = Object.keys(VALUES);

const at = (minute) => NOW - (200 - minute) * MINUTE;
const reading = (minute, code, choice) => ({
  encounterId: "p",
  code,
  text: String(VALUES[code][choice]),
  unit: code === "CREATININE" ? "mg/dL" : undefined,
  observedAt: at(minute),
});
/** Every set has the first five codes, and one of the others in turn. */
const set = (minute) =>
  [...CODES.slice(0, 5), CODES[5 + (minute % (CODES.length - 5))]].map((code, index) =>
    reading(minute, code, (minute >> index) & 1),
  );

/** A set a minute for 200 minutes, with readings from earlier minutes arriving in between. */
function stay(lateReadings, patient = {}, beforeEach = (_) => {}) {
  const events = [];
  const simulation = new Simulation({ now: NOW, onEvent: (event) => events.push(event) });
  simulation.execute("p", { ...STAFF, ...patient, kind: "admit", wardId: "north", bed: "1", at: at(-120) });
  for (let minute = 0; minute < 200; minute++) {
    const late = lateReadings
      .filter(({ arrives }) => arrives === minute)
      .map(({ by, code, choice }) => reading(minute - by - 0.5, code, choice));
    for (const observations of late.length > 0 ? [late, set(minute)] : [set(minute)]) {
      beforeEach(simulation.stateOf("p"));
      expect(simulation.ingest({ observations }).rejections).toEqual([]);
    }
  }
  return { simulation, events, state: simulation.stateOf("p") };
}

describe("Cache-free", () => {
  it("checkpoints change no chart, record or event", () => {
    const late = fc.record({
      arrives: fc.integer({ min: 45, max: 199 }),
      by: fc.oneof(fc.nat(10), fc.nat(120)),
      code: fc.constantFrom(...CODES),
      choice: fc.nat(1),
    });
    fc.assert(
      fc.property(
        fc.array(late, { minLength: 3, maxLength: 8 }),
        patientsAt(NOW),
        (lateReadings, patient) => {
          const kept = stay(lateReadings, patient);
          const dropped = stay(
            lateReadings,
            patient,
            (state) => state && Object.assign(state.derived, { checkpoints: [] }),
          );
          expect(kept.state.derived.chart).toEqual(
            derive(kept.simulation.observationsOf("p"), settingsOf(kept.state.record, DEFAULT_POLICY, NOW))
              .chart,
          );
          expect(kept.state.record).toEqual(dropped.state.record);
          expect(JSON.stringify(kept.events)).toBe(JSON.stringify(dropped.events));
        },
      ),
      { seed: 7, numRuns: 15 },
    );
  });
});

describe("a late reading", () => {
  it("needs only the end of a long stay, once the encounter has had one before", () => {
    const { simulation, state } = stay([{ arrives: 100, by: 1, code: "HEART_RATE", choice: 0 }]);
    const [{ observation }] = simulation
      .observationsOf("p")
      .slice(-5)
      .map((stored) => ({ observation: { ...stored, at: at(190.5) } }));
    const command = {
      kind: "observe",
      actor: "test",
      observations: [{ observation, address: { encounterId: "p" } }],
      series: [],
    };
    const env = {
      now: NOW,
      policy: DEFAULT_POLICY,
      upSince: 0,
      rota: NO_ROTA,
      silences: [],
      newAlertId: () => "id",
    };
    const decideWith = (since) =>
      decide(
        "p",
        state,
        command,
        new Archive({ observationsSince: since }, simulation.observationsOf("p")),
        env,
      );
    expect(decideWith(at(110)).outcomes).toEqual(["accepted"]);
    expect(() => decideWith(at(195))).toThrow(NotLoaded);
  });
});
