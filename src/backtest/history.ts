/** A backtest plays histories. Each is one encounter's past, taken from a file or from the service's record. */
import type { AlertEvent } from "../encounter/changes.js";
import type { Simulation } from "../hospital/simulation.js";
import type { Policy } from "../policy/policy.js";
import type { Assumptions } from "./assumed-staff.js";

export interface HistoryStep {
  readonly at: number;
  /** The policy revision that the service used for this step, if the record names one. */
  readonly livePolicy?: Policy | undefined;
  /** It leaves out the recorded acknowledgements and reviews that are assumed instead. It may throw a Refusal. */
  play(simulation: Simulation, assumed: Assumptions): void;
}

/** A playback is compared with these alerts, which the service really raised. */
export interface Recorded {
  /** The id of each alert, keyed by its ordinal in the encounter. */
  readonly alertIds: ReadonlyMap<number, string>;
  readonly events: readonly AlertEvent[];
  /**
   * Only events from `from` to `to`, inclusive, can be compared: earlier ones have expired, and later timers
   * have not run.
   */
  readonly from: number;
  readonly to: number;
  /** Some of its monitor samples have expired, so they cannot be played. */
  readonly lacksSamples: boolean;
}

export interface History {
  readonly encounterId: string;
  /** The patient's id, for a history whose steps do not give it. */
  readonly patientId?: string;
  readonly steps: readonly HistoryStep[];
  /** Timers run up to and at this time. */
  readonly endsAt: number;
  /** After this long with no step, the patient is taken to be away until the next step. */
  readonly longestGapMs?: number;
  readonly recorded?: Recorded;
}

/**
 * Chooses the wards and the period to count. An encounter is still played from its start, because alerts
 * depend on earlier readings.
 */
export interface BacktestFilter {
  /** If this is undefined, every ward is counted. */
  readonly wards?: readonly string[] | undefined;
  readonly since?: number | undefined;
  /** The period ends just before this time. */
  readonly until?: number | undefined;
}

export function isInPeriod({ since = -Infinity, until = Infinity }: BacktestFilter, at: number): boolean {
  return at >= since && at < until;
}

export function matchesFilter(
  filter: BacktestFilter,
  { wardId, at }: { wardId: string; at: number },
): boolean {
  return isInPeriod(filter, at) && (filter.wards?.includes(wardId) ?? true);
}
