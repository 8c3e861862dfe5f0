/** What the board shows of one patient at one moment. */

import type { Chart } from "../clinical/chart/chart.js";
import { type Points, worst } from "../clinical/chart/newest.js";
import { CODE_NAMES, CODES, type Code } from "../clinical/codes/codes.js";
import type { Reading } from "../clinical/reading.js";
import { type EncounterRecord, otherWardOf } from "../encounter/encounter-record.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import { peakOf } from "../encounter/judgement/course.js";
import { intervalOf } from "../encounter/judgement/schedule.js";
import type { Signal } from "../encounter/monitor-state.js";
import { settingsOf } from "../encounter/patient-settings.js";
import type { EncounterState } from "../encounter/state.js";
import { scoresAt } from "../encounter/state.js";
import type { Policy } from "../policy/policy.js";
import { rank } from "../scores/rule.js";
import type { Scores } from "../scores/score.js";

/** Oxygen is a state, but no saturation can be read without it. */
const OXYGEN_CODES: readonly Code[] = ["SUPPLEMENTAL_O2", "FIO2"];
const VITAL_CODES = CODE_NAMES.filter((code) => CODES[code].kind === "vital" || OXYGEN_CODES.includes(code));

export interface BoardEntry {
  readonly record: EncounterRecord;
  readonly scores: Scores;
  readonly policyRevision: number;
  /** Of the score that `record.course` names: its highest total of the last day, and its total at the set before the newest. */
  readonly peak: number | undefined;
  readonly previous: number | undefined;
  readonly setIntervalMs: number;
  readonly vitals: readonly Reading[];
  /** The open ones, most severe first. */
  readonly alerts: readonly Alert[];

  readonly nobodyReceiving: boolean;
  readonly signals: readonly Signal[];
}

export interface EntryOptions {
  readonly now: number;
  readonly policy: Policy;
  reachesNobody(alert: Alert): boolean;
}

/** Of readings at one instant, the one that scores worst. A failed attempt to measure counts as a reading. */
function newestOf(
  { charted, monitored, unobtainable }: Chart,
  code: Code,
  points: Points = () => 0,
): Reading | undefined {
  const [byHand, median] = [charted[code], monitored[code]];
  let newest = unobtainable[code];
  if (median && median[0].at > (newest?.at ?? -Infinity)) newest = worst(median, points);
  if (byHand && byHand[0].at >= (newest?.at ?? -Infinity)) newest = worst(byHand, points);
  return newest;
}

export function entryOf(state: EncounterState, { now, policy, reachesNobody }: EntryOptions): BoardEntry {
  const { record, derived } = state;
  const settings = settingsOf(record, policy, now);
  const alerts = state.alerts
    .filter(({ closed, silent }) => !closed && !silent)
    .sort((a, b) => rank(b.severity) - rank(a.severity) || a.ordinal - b.ordinal);
  const { course } = record;
  return {
    record,
    scores: scoresAt(state, policy, now),
    policyRevision: policy.revision,
    peak: peakOf(course, now),
    previous: course?.earlier.at(-1)?.points,
    setIntervalMs: intervalOf({ settings }, record.summary.interval),
    vitals: VITAL_CODES.flatMap(
      (code) => newestOf(derived.chart, code, settings.tracking.trendPoints[code]) ?? [],
    ),
    alerts,

    nobodyReceiving: alerts.some(reachesNobody),
    signals: record.signals
      .filter(({ usableAt, endedAt = -Infinity }) => usableAt > endedAt)
      .map((signal) =>
        now - signal.until < settings.signals.recoveryMs ? signal : { ...signal, ready: false },
      ),
  };
}

/** Differs whenever an entry looks different with no commit to say so: by time alone, or as subscribers come and go. */
export function appearanceOf(entry: BoardEntry): string {
  const { record, scores } = entry;
  let scored = "";
  for (const { total, parts } of scores.all) {
    scored += `;${total}`;
    for (const { status, points } of parts) scored += `,${status}${points}`;
  }
  return [
    scored,
    entry.signals.map(({ ready }) => ready),
    (record.pausedUntil ?? -Infinity) > scores.at,
    otherWardOf(record, scores.at),
    entry.peak,

    entry.nobodyReceiving,
    entry.policyRevision,
  ].join(";");
}
