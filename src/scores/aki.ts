/** Acute kidney injury is staged as in the KDIGO guideline of 2012. The total is the highest stage. */

import { FROM_28_DAYS } from "../clinical/age.js";
import { type Chart, memoryOf } from "../clinical/chart/chart.js";
import { lowest, type Newest } from "../clinical/chart/newest.js";
import { type Low, peakWithin, type TimedPoints, type Tracker, withPeak } from "../clinical/chart/tracker.js";
import { urineRate } from "../clinical/chart/urine.js";
import { type Reading, showReading, showValue } from "../clinical/reading.js";
import { DAY_MS, dateOf, HOUR_MS } from "../clinical/time.js";
import type { ScoreDefinition } from "./definition.js";
import { ALL_CLEAR, isInTimeToAlert, NO_FLAGS, type ScoredPatient, type Verdict } from "./rule.js";
import {
  addParts,
  isValid,
  missingPart,
  type Part,
  type Score,
  type ScoreResult,
  timedPart,
} from "./score.js";
import { scoreFinding } from "./score-finding.js";

/** A rise of 0.3 mg/dL is printed as 26.5 µmol/L, which is slightly less, and both must count. */
const RISE = { mgPerDl: 26.5 / 88.4, withinMs: 48 * HOUR_MS };
const BASELINE_WINDOW_MS = 7 * DAY_MS;
/** Each pair is a multiple of the baseline, and the stage that begins there. */
const RATIOS = [
  [3, 3],
  [2, 2],
  [1.5, 1],
] as const;
/** A rise that is stage 1, and reaches this many mg/dL, is stage 3. */
const STAGE_3_FROM = 4;

// biome-ignore format: laid out as a table
const URINE_STAGES = [
  { stage: 3, hours: 12, mlPerKgPerHour: 0 },
  { stage: 3, hours: 24, mlPerKgPerHour: 0.3 },
  { stage: 2, hours: 12, mlPerKgPerHour: 0.5 },
  { stage: 1, hours: 6,  mlPerKgPerHour: 0.5 },
] as const;

/** A stage counts for this long with no new reading. These two lengths are ours, and not KDIGO's. */
const CREATININE_COUNTS_MS = 7 * DAY_MS;
const URINE_COUNTS_MS = 12 * HOUR_MS;

const TOLERANCE = 1e-6;

/** The points are the stage, which is kept with its readings so that an alert can cite them. */
interface Staging extends TimedPoints {
  readonly readings: readonly Reading[];
  readonly note?: string | undefined;
  readonly lowerBound?: true | undefined;
}

function isOnDialysis({ charted }: Newest): boolean {
  return lowest(charted.DIALYSIS)?.value === 1;
}

function stageByCreatinine(reading: Reading, lows: readonly Low[]): Staging {
  const { at, value } = reading;
  const baseline = peakWithin(lows, at, BASELINE_WINDOW_MS)?.reading;
  const recent = peakWithin(lows, at, RISE.withinMs)?.reading;
  const byRatio = baseline?.value
    ? RATIOS.find(([ratio]) => value / baseline.value + TOLERANCE >= ratio)?.[1]
    : undefined;
  const hasRisen = recent !== undefined && value - recent.value + TOLERANCE >= RISE.mgPerDl;
  const from = byRatio ? baseline : hasRisen ? recent : undefined;
  if (from === undefined) return { points: 0, at, readings: [reading] };

  const unit = reading.reported?.unit;
  const rise = showValue(
    "CREATININE",
    (value - from.value) * ((reading.reported?.value ?? value) / value),
    unit,
  );
  const ratio = from.value > 0 ? ` (${(value / from.value).toFixed(1)} times)` : "";
  const date = dateOf(from.at);
  return {
    points: value + TOLERANCE >= STAGE_3_FROM ? 3 : (byRatio ?? 1),
    at,
    readings: [from, reading],
    note: `creatinine ${showReading(reading)}, up ${rise}${ratio} from a baseline of ${showReading(from)} on ${date}`,
  };
}

interface CreatinineMemory {
  readonly lows: readonly Low[];
  readonly staging?: Staging;
  /**
   * This is the newest result, if it is staged or none has been lower since one was. A baseline that ages out
   * is no recovery.
   */
  readonly unrecovered?: number | undefined;
}

const creatinineStages: Tracker<CreatinineMemory> = {
  name: "aki creatinine",
  codes: ["CREATININE", "DIALYSIS"],
  empty: { lows: [] },
  step(memory, instant) {
    // Dialysis lowers creatinine, so a result from that time is no baseline.
    if (isOnDialysis(instant)) return { lows: [] };
    const [low, high = low] = instant.charted.CREATININE ?? [];
    if (low?.at !== instant.at || high === undefined) return memory;
    const lows = withPeak(memory.lows, { points: -low.value, at: low.at, reading: low }, BASELINE_WINDOW_MS);
    const staging = stageByCreatinine(high, memory.lows);
    const isUnrecovered = staging.points > 0 || high.value >= (memory.unrecovered ?? Infinity);
    return { lows, staging, unrecovered: isUnrecovered ? high.value : undefined };
  },
};

function stageByUrine({ urine, charted }: Chart): Staging | undefined {
  const entries = charted.URINE_OUTPUT;
  if (entries === undefined) return undefined;
  const weight = lowest(charted.WEIGHT);
  const found = { at: entries[0].at, readings: weight ? [...entries, weight] : entries };
  let isCovered = false;
  for (const { stage, hours, mlPerKgPerHour } of URINE_STAGES) {
    const rate = urineRate(urine, hours);
    if (rate === undefined) continue;
    isCovered = true;
    if (rate === 0) return { ...found, points: stage, note: `no urine for ${hours} h` };
    if (weight && rate / weight.value + TOLERANCE < mlPerKgPerHour)
      return {
        ...found,
        points: stage,
        note: `urine ${(rate / weight.value).toFixed(2)} mL/kg/h for ${hours} h`,
      };
  }
  if (!isCovered) return undefined;
  return weight ? { ...found, points: 0 } : { ...found, points: 0, note: "needs a weight", lowerBound: true };
}

function partOf(name: string, staging: Staging | undefined, now: number, windowMs: number): Part {
  if (staging === undefined) return missingPart(name);
  const { points, readings, at, note, lowerBound } = staging;
  return { ...timedPart(name, points, readings, at, now, windowMs, note), lowerBound };
}

function highestStage(parts: readonly Part[]): number | undefined {
  let highest: number | undefined;
  for (const { points } of parts) if (points !== undefined) highest = Math.max(highest ?? points, points);
  return highest;
}

const UNASSESSED = addParts([missingPart("creatinine"), missingPart("urine")]);
const ON_DIALYSIS = { ...UNASSESSED, parts: [], notApplicable: "not for patients on dialysis" };

function compute(chart: Chart, now: number): ScoreResult {
  if (isOnDialysis(chart)) return ON_DIALYSIS;
  if (!chart.charted.CREATININE && !chart.charted.URINE_OUTPUT) return UNASSESSED;
  const parts = [
    partOf("creatinine", memoryOf(chart, creatinineStages).staging, now, CREATININE_COUNTS_MS),
    partOf("urine", stageByUrine(chart), now, URINE_COUNTS_MS),
  ];
  const valid = parts.filter(isValid);
  return {
    total: highestStage(valid),
    totalWithExpired: highestStage(parts),
    complete: valid.length === parts.length,
    parts,
  };
}

/** Stage 1 by urine alone is common in well patients, and is only shown. */
function alerts({ name, points = 0 }: Part): boolean {
  return points >= (name === "urine" ? 2 : 1);
}

function verdict(score: Score, patient: ScoredPatient): Verdict {
  if (score.notApplicable) return { ...ALL_CLEAR, ended: score.notApplicable };
  // After a gap between entries, even anuria is only stage 1, so that stage does not end an alert.
  if (!score.totalWithExpired && memoryOf(patient.chart, creatinineStages).unrecovered === undefined)
    return ALL_CLEAR;
  const inTime = score.parts.filter(alerts).filter(({ name, readings }) => {
    const newest = (name === "urine" ? readings[0] : readings.at(-1)) as Reading;
    return isInTimeToAlert(newest.code, newest.at, patient);
  });
  const stage = highestStage(inTime);
  if (stage === undefined) return { finding: undefined, lingering: "warning" };
  const message = `AKI stage ${stage}, review fluids and medicines: ${inTime.map(({ note }) => note).join("; ")}`;
  return { finding: scoreFinding("warning", score, message, NO_FLAGS, stage), lingering: "warning" };
}

export const AKI: ScoreDefinition = {
  name: "aki",
  label: "AKI",
  fullName: "KDIGO stage of acute kidney injury",
  since: "0.2.0",
  appliesTo: { fromYears: FROM_28_DAYS },
  inputs: ["CREATININE", "URINE_OUTPUT", "WEIGHT", "DIALYSIS"],
  trackers: [creatinineStages],
  partNames: ["creatinine", "urine"],
  worse: "higher",
  bestTotal: 0,
  compute,
  alert: { verdict, quietOnceAcknowledged: true, returnsQuietly: true, updatesOnlyOnChange: true },
};
