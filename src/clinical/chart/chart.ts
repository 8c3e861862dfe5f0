import type { Code } from "../codes/codes.js";
import type { Reading } from "../reading.js";
import { HOUR_MS, startOfMinute } from "../time.js";
import { type ByCode, type Newest, type Points, withReading } from "./newest.js";
import { advance, type OnFault, type Track, type Tracker } from "./tracker.js";
import { type TrendWindow, withTrendReading } from "./trend-window.js";
import type { Windows } from "./windows.js";

/** Urine entries are kept for long enough to show that charting covers a whole day. */
export const URINE_WINDOW_MS = 30 * HOUR_MS;

/** This is what a policy's scores need a chart to remember, beyond the newest readings. */
export interface Tracking {
  readonly trackersOf: ReadonlyMap<Code, readonly Tracker<unknown>[]>;
  /**
   * These vital signs keep a trend window. Of two readings at one instant, the one with more points is
   * kept.
   */
  readonly trendPoints: ByCode<Points>;
}

/**
 * A chart holds all that scores and rules need of an encounter's observations, in a size that does not grow
 * with the stay. The same observations give the same chart, however they were split or repeated.
 */
export interface Chart extends Newest {
  readonly windows: Windows;
  /** This holds the newest failed attempt to measure each code. */
  readonly unobtainable: ByCode<Reading>;
  readonly trends: ByCode<TrendWindow>;
  /** Times and volumes alternate, with at most one pair for each minute of the last 30 hours. */
  urine: readonly number[];
  /** The key is the tracker's name. */
  readonly tracks: Record<string, Track<unknown> | undefined>;
}

export const UNOBTAINABLE = "unobtainable";

export function emptyChart(windows: Windows): Chart {
  return { windows, charted: {}, monitored: {}, unobtainable: {}, trends: {}, urine: [], tracks: {} };
}

/**
 * `addSet` can change the copy without touching the original. Deeper values are shared, because they never
 * change.
 */
export function copyChart(chart: Chart): Chart {
  return {
    windows: chart.windows,
    charted: { ...chart.charted },
    monitored: { ...chart.monitored },
    unobtainable: { ...chart.unobtainable },
    trends: { ...chart.trends },
    urine: chart.urine,
    tracks: { ...chart.tracks },
  };
}

/**
 * A reading is late if the chart already holds a newer one that depends on it or replaces it. The chart
 * must then be rebuilt.
 */
export function isLate(
  chart: Chart,
  { trackersOf }: Tracking,
  { code, at, monitor, text }: Reading,
): boolean {
  if (at < ((monitor ? chart.monitored : chart.charted)[code]?.[0].at ?? at)) return true;
  if (text === UNOBTAINABLE) return at < (chart.unobtainable[code]?.at ?? at);
  for (const { name } of trackersOf.get(code) ?? []) if (at < (chart.tracks[name]?.at ?? at)) return true;
  return false;
}

/** Returns the time of the chart's newest reading or failed attempt. */
export function newestTimeOf({ charted, monitored, unobtainable }: Chart): number {
  const readings = [charted, monitored, unobtainable].flatMap((byCode) => Object.values(byCode).flat());
  return Math.max(...readings.map(({ at }) => at));
}

/** Adds the readings of one instant, none of which is late. */
export function addSet(
  chart: Chart,
  tracking: Tracking,
  set: readonly Reading[],
  at: number,
  onFault: OnFault,
): void {
  // The newest values go in first, so that limits are still watched if any scoring below throws.
  for (const reading of set) addNewest(chart, reading);
  const touched: Tracker<unknown>[] = [];
  for (const reading of set) {
    if (reading.text === UNOBTAINABLE) continue;
    addToWindows(chart, reading, tracking.trendPoints[reading.code]);
    for (const tracker of tracking.trackersOf.get(reading.code) ?? [])
      if (!touched.includes(tracker)) touched.push(tracker);
  }
  if (touched.length === 0) return;
  const instant = {
    at,
    charted: chart.charted,
    monitored: chart.monitored,
    urine: chart.urine,
    windows: chart.windows,
  };
  for (const tracker of touched)
    chart.tracks[tracker.name] = advance(tracker, chart.tracks[tracker.name], instant, onFault);
}

/** A tracker's memory is empty until one of its codes has been read. */
export function memoryOf<Memory>({ tracks }: Chart, { name, empty }: Tracker<Memory>): Memory {
  const track = tracks[name] as Track<Memory> | undefined;
  if (track?.failed) throw new Error(`the ${name} tracker failed on an earlier reading`);
  return track ? track.after : empty;
}

function addNewest(chart: Chart, reading: Reading): void {
  const { code, at } = reading;
  if (reading.text === UNOBTAINABLE) {
    if (at !== chart.unobtainable[code]?.at) chart.unobtainable[code] = reading;
    return;
  }
  const newest = reading.monitor ? chart.monitored : chart.charted;
  newest[code] = withReading(newest[code], reading);
}

function addToWindows(chart: Chart, reading: Reading, points: Points | undefined): void {
  const { code } = reading;
  if (points)
    chart.trends[code] = withTrendReading(chart.trends[code] ?? [], reading, points, chart.windows.trendMs);
  if (code === "URINE_OUTPUT") chart.urine = withVolume(chart.urine, reading);
}

function withVolume(urine: readonly number[], { at, value }: Reading): readonly number[] {
  const sameMinute = startOfMinute(urine.at(-2) ?? -Infinity) === startOfMinute(at);
  if (sameMinute) return urine.toSpliced(-2, 2, at, (urine.at(-1) ?? 0) + value);
  let first = 0;
  while (at - (urine[first] ?? at) > URINE_WINDOW_MS) first += 2;
  return urine.slice(first).concat(at, value);
}

/** Splits readings that are in time order into those of each instant. */
export function* setsOf<Timed extends { readonly at: number }>(
  items: readonly Timed[],
): Generator<[at: number, set: Timed[]]> {
  let start = 0;
  for (let end = 1; end <= items.length; end++) {
    const at = (items[start] as Timed).at;
    if (items[end]?.at === at) continue;
    yield [at, items.slice(start, end)];
    start = end;
  }
}
