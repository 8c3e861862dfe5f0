/** A signal window holds the last few minutes of one signal, to tell how long it has been beyond a limit. */

import type { Series } from "../../../clinical/codes/check-input.js";
import { type Code, definitionOf } from "../../../clinical/codes/codes.js";
import { asDecimal } from "../../../clinical/codes/units.js";
import { inUsualUnit } from "../../../clinical/reading.js";
import { MINUTE_MS, startOfMinute } from "../../../clinical/time.js";
import { SIDES, type Side } from "../../../policy/rules.js";
import type { Limit, Limits, SignalSettings } from "../../../policy/settings.js";
import { isBeyond } from "../../judgement/rules/limits.js";
import { extend, type Intervals, intervalsSince, lastEndBy, lengthSince } from "./intervals.js";
import { addToHistogram, type Histogram, medianOf } from "./median.js";

/** A level says which limit a sample has passed. */
export const INSIDE = 0;
export const WARNING = 1;
export const CRITICAL = 2;
export const EXTREME = 3;

/** A window depends only on the stored samples and the limits, so any replica can rebuild it. */
export interface SignalWindow {
  readonly code: Code;
  readonly source: string;
  /**
   * This identifies the limits that gave the samples their levels. The window is rebuilt when they change.
   */
  readonly limitsKey: string;
  until: number;
  usable: Intervals;
  /**
   * Each side has the time spent at or beyond each level, from WARNING up to the furthest that was reached.
   */
  readonly beyond: Record<Side, Intervals[]>;
  /** The current minute starts at this time, and `histogram` holds its samples so far. */
  minute: number;
  histogram: Histogram;
}

/** A signal verdict compares the samples up to `at` with the limits of one side. */
export interface SignalVerdict {
  readonly code: Code;
  readonly side: Side;
  readonly at: number;
  readonly value: number;
  /** This is the furthest level that has been passed for long enough to alert. */
  readonly sustained: number;
  /**
   * This is the furthest level reached within the recovery time. It is EXTREME while there are too few
   * samples to show a recovery.
   */
  readonly touched: number;
  /** Newer samples had already been judged. */
  readonly late?: boolean;
}

export interface SampleContext {
  readonly limits: Limits | undefined;
  readonly timing: SignalSettings;
  /** This receives each verdict that differs from the one before it in the series. */
  readonly onVerdict: (verdict: SignalVerdict) => void;
  /** This receives the median and the end of each minute that has enough usable samples. */
  readonly onMedian: (value: number, at: number) => void;
}

export function emptyWindow(
  { code, source }: Pick<Series, "code" | "source">,
  limitsKey: string,
): SignalWindow {
  return {
    code,
    source,
    limitsKey,
    until: 0,
    usable: [],
    beyond: { low: [], high: [] },
    minute: 0,
    histogram: [],
  };
}

/** No test of a limit looks further back than this. */
export function horizonMs({ warningMs, criticalMs, flappingMs, recoveryMs }: SignalSettings): number {
  return Math.max(1.5 * warningMs, 1.5 * criticalMs, flappingMs, recoveryMs, MINUTE_MS);
}

/** Returns a copy that `addSamples` can change, without the intervals that are too old to matter. */
export function copyWindow(window: SignalWindow, timing: SignalSettings): SignalWindow {
  const trim = (intervals: Intervals): Intervals =>
    intervalsSince(intervals, window.until - horizonMs(timing));
  const trimLevels = (levels: Intervals[]): Intervals[] =>
    levels.length === 0 ? [] : levels.map(trim).filter((intervals) => intervals.length > 0);
  const { code, source, limitsKey, until, usable, beyond, minute, histogram } = window;
  return {
    code,
    source,
    limitsKey,
    until,
    usable: trim(usable),
    beyond: { low: trimLevels(beyond.low), high: trimLevels(beyond.high) },
    minute,
    histogram: histogram.slice(),
  };
}

export function sampleTime({ start, periodMs }: Series, index: number): number {
  return start + Math.round(index * periodMs);
}

/** Returns the index of the first sample at or after a time. The index may lie outside the series. */
export function firstSampleFrom({ start, periodMs }: Series, at: number): number {
  return Math.ceil((at - 0.5 - start) / periodMs);
}

export function isReady(window: SignalWindow, lengthMs: number): boolean {
  return lengthSince(window.usable, window.until - lengthMs) * 2 >= lengthMs;
}

export function limitPassedBy(value: number, limit: Limit | undefined, side: Side): number {
  if (limit === undefined) return INSIDE;
  if (isBeyond(value, limit.critical, side)) return isBeyond(value, limit.extreme, side) ? EXTREME : CRITICAL;
  return isBeyond(value, limit.warning, side) ? WARNING : INSIDE;
}

/** Adds samples that follow those in the window. */
export function addSamples(window: SignalWindow, series: Series, context: SampleContext): void {
  const { code, unit, values, periodMs } = series;
  const { timing } = context;
  const stepsPerUnit = 10 / (definitionOf(code).precision ?? 1);
  const isUsualUnit = unit === definitionOf(code).unit;
  const sides = SIDES.map((side) => ({
    side,
    limit: context.limits?.[side],
    intervals: window.beyond[side],
    lastVerdictKey: -1,
  }));
  for (let index = 0; index < values.length; index++) {
    const at = sampleTime(series, index);
    // A sender's clock jitters by less than a sample, and that is neither a gap nor an overlap.
    const from = at - window.until < periodMs / 2 ? window.until : at;
    const to = Math.max(from, sampleTime(series, index + 1));
    if (at >= window.minute + MINUTE_MS) closeMinute(window, context, startOfMinute(at));
    window.until = to;
    const sample = values[index] as number;
    if (!Number.isNaN(sample)) {
      const value = isUsualUnit ? asDecimal(sample) : inUsualUnit(code, sample, unit);
      extend(window.usable, from, to);
      if (at >= window.minute)
        addToHistogram(window.histogram, Math.round(value * stepsPerUnit) / stepsPerUnit, periodMs);
      const ready = isReady(window, timing.recoveryMs);
      for (const one of sides) {
        const { side, intervals } = one;
        const level = limitPassedBy(value, one.limit, side);
        while (intervals.length < level) intervals.push([]);
        for (let passed = 0; passed < level; passed++) extend(intervals[passed] as Intervals, from, to);
        const sustained = sustainedLevel(window, intervals, level, timing);
        const touched = ready ? furthestSince(intervals, to - timing.recoveryMs) : EXTREME;
        if (one.lastVerdictKey !== sustained * 4 + touched)
          context.onVerdict({ code, side, at, value, sustained, touched });
        one.lastVerdictKey = sustained * 4 + touched;
      }
    }
    if (to >= window.minute + MINUTE_MS) closeMinute(window, context, window.minute + MINUTE_MS);
  }
}

export function closeMinute(window: SignalWindow, { onMedian }: SampleContext, nextMinute: number): void {
  const median = medianOf(window.histogram, MINUTE_MS / 2);
  if (median !== undefined) onMedian(asDecimal(median), window.minute + MINUTE_MS);
  window.minute = nextMinute;
  window.histogram = [];
}

function sustainedLevel(
  window: SignalWindow,
  intervals: readonly Intervals[],
  reached: number,
  timing: SignalSettings,
): number {
  for (let level = reached; level > INSIDE; level--) {
    const beyond = intervals[level - 1] as Intervals;
    const delayMs =
      level === EXTREME ? timing.extremeMs : level === CRITICAL ? timing.criticalMs : timing.warningMs;
    const keepsCrossing = lengthSince(beyond, window.until - timing.flappingMs) * 2 >= timing.flappingMs;
    if (keepsCrossing || hasLasted(window, beyond, delayMs, timing.share)) return level;
  }
  return INSIDE;
}

/** The excursion was already under way `delayMs` ago, and enough of the samples since belong to it. */
function hasLasted(window: SignalWindow, beyond: Intervals, delayMs: number, share: number): boolean {
  const start = window.until - delayMs;
  if (lastEndBy(beyond, start) < start - (1 - share) * delayMs || !isReady(window, delayMs)) return false;
  return lengthSince(beyond, start) >= share * lengthSince(window.usable, start) - 1e-6;
}

/** Returns the furthest level of one side that was reached after a time. */
export function furthestSince(levels: readonly Intervals[], since: number): number {
  let level = INSIDE;
  while (level < levels.length && lastEndBy(levels[level] as Intervals) > since) level++;
  return level;
}
