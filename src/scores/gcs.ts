/** The Glasgow Coma Scale adds eye, verbal and motor. It has no total when a part cannot be tested. */

import { type Chart, memoryOf } from "../clinical/chart/chart.js";
import { highest, lowest, type Newest } from "../clinical/chart/newest.js";
import { peakWithin, type TimedPoints, type Tracker, withPeak } from "../clinical/chart/tracker.js";
import { lengthOf, type WindowSetting, type Windows } from "../clinical/chart/windows.js";
import { isUntested, type Reading } from "../clinical/reading.js";
import { DAY_MS } from "../clinical/time.js";
import { LOINC, type ScoreDefinition } from "./definition.js";
import { EVERYONE } from "./population.js";
import {
  ALL_CLEAR,
  isInTimeToAlert,
  NO_FLAGS,
  type ScoredPatient,
  type Severity,
  type Verdict,
} from "./rule.js";
import { addParts, missingPart, type Part, type Score, type ScoreResult } from "./score.js";
import { scoreFinding } from "./score-finding.js";

export const BEST_GCS = 15;
export const GCS_CODES = ["GCS_EYE", "GCS_VERBAL", "GCS_MOTOR", "GCS_TOTAL"] as const;
const BASELINE_WINDOW_MS = DAY_MS;

const CRITICAL_AT = 8;
const WARNING_AT = 12;
/** A fall of this much from the best total of the last day is a warning. */
const WARNING_FALL = 2;

const PARTS_WINDOW: WindowSetting = {
  name: "gcs_parts",
  purpose: "parts this close together are one assessment",
  usual: "10m",
  shortest: "1s",
  longest: "4h",
};

const PARTS = [
  { name: "eye", code: "GCS_EYE", best: 4 },
  { name: "verbal", code: "GCS_VERBAL", best: 5 },
  { name: "motor", code: "GCS_MOTOR", best: 6 },
] as const;

export interface GcsAssessment {
  readonly at: number;
  readonly parts: readonly Part[];
  /** These readings are close enough in time to belong to the assessment. */
  readonly readings: readonly Reading[];
  /** The total can be no more than this, which takes each missing, expired or untested part at its best. */
  readonly atMost: number;
  /** This is like `atMost`, but takes each expired part at its last value. */
  readonly atMostWithExpired: number;
  /** Every part was looked at, even if one could not be tested. */
  readonly whole: boolean;
  /** Every part has a number, so `atMost` is the total. */
  readonly exact: boolean;
}

function gcsPart(name: string, reading: Reading, expired: boolean): Part {
  const untested = isUntested(reading.code, reading.value);
  return {
    name,
    status: expired ? "expired" : "current",
    points: untested ? undefined : reading.value,
    readings: [reading],
    expiresAt: undefined,
    note: untested ? "not testable" : undefined,
    lowerBound: undefined,
  };
}

function fromParts({ charted }: Newest, partsMs: number, notBefore: number): GcsAssessment | undefined {
  const at = Math.max(
    charted.GCS_EYE?.[0].at ?? -Infinity,
    charted.GCS_VERBAL?.[0].at ?? -Infinity,
    charted.GCS_MOTOR?.[0].at ?? -Infinity,
  );
  if (at === -Infinity) return undefined;
  const found = {
    at,
    parts: [] as Part[],
    readings: [] as Reading[],
    atMost: 0,
    atMostWithExpired: 0,
    whole: true,
    exact: true,
  };
  for (const { name, code, best } of PARTS) {
    const reading = lowest(charted[code]);
    const belongs = reading !== undefined && at - reading.at < partsMs && reading.at >= notBefore;
    const part = reading ? gcsPart(name, reading, !belongs) : missingPart(name);
    found.parts.push(part);
    if (belongs) found.readings.push(reading);
    found.atMost += belongs ? (part.points ?? best) : best;
    found.atMostWithExpired += part.points ?? best;
    found.whole &&= belongs;
    found.exact &&= belongs && part.points !== undefined;
  }
  return found;
}

/** Returns the newest assessment, by parts or as a total. Of two at one instant, it returns the worse. */
export function assessGcs(
  newest: Newest,
  windows: Windows,
  notBefore = -Infinity,
): GcsAssessment | undefined {
  const byParts = fromParts(newest, lengthOf(PARTS_WINDOW, windows), notBefore);
  const total = lowest(newest.charted.GCS_TOTAL);
  if (total === undefined) return byParts;
  if (byParts && byParts.at > total.at) return byParts;
  if (byParts?.at === total.at && byParts.atMost < total.value + (byParts.exact ? 1 : 0)) return byParts;
  const { at, value } = total;
  return {
    at,
    parts: [gcsPart("total", total, false)],
    readings: [total],
    atMost: value,
    atMostWithExpired: value,
    whole: true,
    exact: true,
  };
}

const NEVER_ASSESSED = addParts(PARTS.map(({ name }) => missingPart(name)));

/** The last assessment stands, whatever its age, until it is replaced. */
function scoreGcs(chart: Chart): ScoreResult {
  const assessment = assessGcs(chart, chart.windows);
  if (assessment === undefined) return NEVER_ASSESSED;
  const { parts, exact, atMost, atMostWithExpired } = assessment;
  return {
    total: exact ? atMost : undefined,
    totalWithExpired: parts.every((part) => part.points !== undefined) ? atMostWithExpired : undefined,
    complete: exact,
    parts,
  };
}

export interface GcsConsciousness {
  readonly atMost: number;
  readonly at: number;
  readonly readings: readonly Reading[];
}

export interface GcsMemory {
  /** These are the best totals of the last day, against which a fall is measured. */
  readonly best: readonly TimedPoints[];
  /**
   * This comes from the last assessment that was complete or abnormal, because a partial one with full marks
   * does not show that the patient is alert.
   */
  readonly consciousness?: GcsConsciousness | undefined;
}

export const gcsTracker: Tracker<GcsMemory> = {
  name: "gcs",
  codes: GCS_CODES,
  empty: { best: [] },
  step(memory, instant) {
    const assessment = assessGcs(instant, instant.windows);
    if (assessment === undefined) return memory;
    const { at, atMost, whole, exact, readings } = assessment;
    const altered = atMost < BEST_GCS;
    return {
      best: whole ? withPeak(memory.best, { points: atMost, at }, BASELINE_WINDOW_MS) : memory.best,
      consciousness: altered || exact ? { atMost, at, readings } : memory.consciousness,
    };
  },
};

function severityOf(total: number, best: number, usual: number): Severity | undefined {
  if (total >= usual) return undefined;
  if (total <= CRITICAL_AT) return "critical";
  return total <= WARNING_AT || best - total >= WARNING_FALL ? "warning" : undefined;
}

/** Returns the total that a clinician has recorded as usual for the patient, or else the best there is. */
export function usualGcs({ charted }: Chart): number {
  return highest(charted.USUAL_GCS)?.value ?? BEST_GCS;
}

function verdict(score: Score, patient: ScoredPatient): Verdict {
  const { chart } = patient;
  const assessment = assessGcs(chart, chart.windows);
  if (assessment === undefined) return ALL_CLEAR;
  const { at, atMost, atMostWithExpired, exact, parts } = assessment;
  const usual = usualGcs(chart);
  const history = memoryOf(chart, gcsTracker).best;
  const best = peakWithin(history, at, BASELINE_WINDOW_MS)?.points ?? 0;
  // A lone part after a GCS_TOTAL says nothing of the other two, so the last whole assessment lingers.
  const lastWhole = parts.some((part) => part.status === "missing")
    ? (history.at(-1)?.points ?? Infinity)
    : Infinity;
  const lingering = severityOf(Math.min(atMostWithExpired, lastWhole), best, usual);
  const severity = severityOf(atMost, best, usual);
  if (!severity || !isInTimeToAlert("GCS_TOTAL", at, patient)) return { finding: undefined, lingering };

  const fall = best - atMost >= WARNING_FALL ? `, down from ${best}` : "";
  const action = severity === "critical" ? "check the airway and get help now" : "urgent neurological review";
  const message = `GCS ${exact ? "" : "at most "}${atMost}${fall}: ${action}`;
  return { finding: scoreFinding(severity, score, message, NO_FLAGS, -atMost), lingering };
}

export const GCS: ScoreDefinition = {
  name: "gcs",
  label: "GCS",
  fullName: "Glasgow Coma Scale",
  codings: [{ system: LOINC, code: "9269-2" }],
  appliesTo: EVERYONE,
  inputs: [...GCS_CODES, "USUAL_GCS"],
  windows: [PARTS_WINDOW],
  trackers: [gcsTracker],
  partNames: [...PARTS.map(({ name }) => name), "total"],
  worse: "lower",
  bestTotal: BEST_GCS,
  compute: scoreGcs,
  alert: { verdict, quietOnceAcknowledged: true },
};
