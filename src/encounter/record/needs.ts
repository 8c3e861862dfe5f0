import { HOUR_MS } from "../../clinical/time.js";
import type { DataNeeded, TimeRange } from "./archive.js";

/**
 * No single decision asks for this many filters, so the older ones belong to finished decisions and can be
 * dropped.
 */
const MAX_FILTERS = 500;
/** Ranges of samples that are further apart than this are read separately. No stored series can be in both. */
const LONGEST_GAP_MS = HOUR_MS;

/** `later` is what a decision asked for when it already had `earlier`. */
export function unionOf(earlier: DataNeeded | undefined, later: DataNeeded): DataNeeded {
  const since = Math.min(earlier?.observationsSince ?? Infinity, later.observationsSince ?? Infinity);
  const rebuilds = joined(earlier?.rebuilds, later.rebuilds);
  const series = joined(earlier?.series, later.series);
  return {
    ...earlier,
    ...later,
    observationsSince: since === Infinity ? undefined : since,
    filters: joined(earlier?.filters, later.filters)?.slice(-MAX_FILTERS),
    rebuilds: rebuilds?.filter(({ basis }) => basis === rebuilds.at(-1)?.basis),
    series: series && merged(series),
  };
}

function joined<Item>(
  a: readonly Item[] | undefined,
  b: readonly Item[] | undefined,
): readonly Item[] | undefined {
  return a && b ? [...a, ...b] : (a ?? b);
}

function merged(ranges: readonly TimeRange[]): TimeRange[] {
  const all: { from: number; to: number }[] = [];
  for (const { from, to } of ranges.toSorted((a, b) => a.from - b.from)) {
    const last = all.at(-1);
    if (last && from <= last.to + LONGEST_GAP_MS) last.to = Math.max(last.to, to);
    else all.push({ from, to });
  }
  return all;
}
