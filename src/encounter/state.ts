import { addSet, type Chart, emptyChart, setsOf, type Tracking } from "../clinical/chart/chart.js";
import type { ByCode } from "../clinical/chart/newest.js";
import type { OnFault } from "../clinical/chart/tracker.js";
import type { Reading } from "../clinical/reading.js";
import type { Policy } from "../policy/policy.js";
import type { Settings } from "../policy/settings.js";
import type { Scores } from "../scores/score.js";
import { scoreChart } from "../scores/scoring.js";
import type { EncounterRecord } from "./encounter-record.js";
import type { Alert } from "./judgement/alerts/alert.js";
import { settingsOf } from "./patient-settings.js";
import { type StoredObservation, toReading } from "./record/archive.js";
import type { SignalWindow } from "./record/samples/window.js";

/**
 * A checkpoint is the chart as it stood at a time. A late reading rebuilds the chart from there, and not
 * from the start of the stay.
 */
export interface Checkpoint {
  readonly at: number;
  readonly chart: Chart;
}

/** Derived state can be recomputed from stored observations and samples, so only caches hold it. */
export interface Derived {
  readonly chart: Chart;
  /** This holds the newest time at which each code was sent. A later observation cannot be a repeat. */
  readonly sentUpTo: ByCode<number>;
  /** A window that is missing is built from stored samples when it is next needed. */
  readonly signalWindows: readonly SignalWindow[];
  /**
   * The oldest comes first. Checkpoints only save work, and an encounter keeps none until its chart has
   * been rebuilt.
   */
  readonly checkpoints: readonly Checkpoint[];
  readonly readingsSinceCheckpoint: number;
}

export interface EncounterState {
  readonly record: EncounterRecord;
  /** Each rule has at most one alert here: the open one, or one that closed recently enough to matter. */
  readonly alerts: readonly Alert[];
  readonly derived: Derived;
}

export function readingsInOrder(observations: readonly StoredObservation[]): Reading[] {
  const readings: Reading[] = [];
  let isInOrder = true;
  for (const observation of observations) {
    const reading = toReading(observation);
    if (reading === undefined) continue;
    isInOrder &&= byTime(readings.at(-1) ?? reading, reading) <= 0;
    readings.push(reading);
  }
  // Nearly all arrive in order, and even then a sort costs more than making the readings.
  return isInOrder ? readings : readings.sort(byTime);
}

function byTime(a: Reading, b: Reading): number {
  return a.at - b.at || a.ordinal - b.ordinal;
}

export interface ChartCallbacks {
  /** This sees the chart as it stood after each set. */
  readonly visit?: (chart: Chart, set: readonly Reading[], at: number) => void;
  /** A bug in scoring does not stop the rebuild. */
  readonly onFault?: OnFault;
}

/** The observations are all later than any that the chart has. */
export function addToChart(
  chart: Chart,
  tracking: Tracking,
  observations: readonly StoredObservation[],
  { visit, onFault = () => {} }: ChartCallbacks = {},
): Chart {
  for (const [at, set] of setsOf(readingsInOrder(observations))) {
    try {
      addSet(chart, tracking, set, at, onFault);
      visit?.(chart, set, at);
    } catch (error) {
      onFault(error);
    }
  }
  return chart;
}

export function advanceSentUpTo(sentUpTo: ByCode<number>, { code, at, origin }: StoredObservation): void {
  if (origin !== "median" && at > (sentUpTo[code] ?? -Infinity)) sentUpTo[code] = at;
}

export function derive(
  observations: readonly StoredObservation[],
  settings: Settings,
  callbacks?: ChartCallbacks,
): Derived {
  const chart = emptyChart(settings.windows);
  const derived = { chart, sentUpTo: {}, signalWindows: [], checkpoints: [], readingsSinceCheckpoint: 0 };
  deriveMore(derived, observations, settings, callbacks);
  return derived;
}

/** The observations are all later than any that it was derived from. */
export function deriveMore(
  { chart, sentUpTo }: Derived,
  observations: readonly StoredObservation[],
  { tracking }: Settings,
  callbacks?: ChartCallbacks,
): void {
  for (const observation of observations) advanceSentUpTo(sentUpTo, observation);
  addToChart(chart, tracking, observations, callbacks);
}

/** Computes the scores outside a decision. A score that throws is shown as failed. */
export function scoresAt({ record, derived }: EncounterState, policy: Policy, now: number): Scores {
  return scoreChart(derived.chart, settingsOf(record, policy, now), record, now);
}
