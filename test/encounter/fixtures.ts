import type { ObservationInput, SeriesInput } from "../../src/clinical/input.js";
import type { AlertEvent, EncounterEvent } from "../../src/encounter/changes.js";
import { scoresAt } from "../../src/encounter/state.js";
import { Simulation } from "../../src/hospital/simulation.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { byName } from "../../src/scores/score.js";

export const START = Date.UTC(2024, 0, 1, 10);
export const ID = "A";
export const STAFF = { actor: "nurse", reason: "test" };
export const SEED = 20240101;

/** One patient in a hospital of their own. */
export function bedside(now = START, policy = DEFAULT_POLICY) {
  const events: EncounterEvent[] = [];
  const hospital = new Simulation({ now, policy, onEvent: (event) => events.push(event) });
  const state = () => hospital.stateOf(ID)!;
  return {
    hospital,
    events,
    state,
    scores: () => byName(scoresAt(state(), hospital.policy, hospital.now)),
    alertEvents: () => events.filter((event): event is AlertEvent => event.type === "alert"),
    chart: (...inputs: ObservationInput[]) =>
      hospital.ingest({ observations: inputs.map((input) => ({ ...input, encounterId: ID })) }),
    monitor: (series: SeriesInput[]) =>
      hospital.ingest({ observations: [], series: series.map((input) => ({ ...input, encounterId: ID })) }),
  };
}

/** As JSON keeps it, less the named keys. */
export function asJson<Value>(value: Value, ...without: string[]): Value {
  const leaveOut = (key: string, item: unknown) => (without.includes(key) ? undefined : item);
  return JSON.parse(JSON.stringify(value, without.length > 0 ? leaveOut : undefined));
}

/** Numbers from 0 to 1, the same for the same seed (Park and Miller's generator). */
export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
