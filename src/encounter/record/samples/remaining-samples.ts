/** Works out what a monitor last showed of a patient, once later samples have turned out to be someone else's. */

import type { Series } from "../../../clinical/codes/check-input.js";
import type { Code } from "../../../clinical/codes/codes.js";
import { HOUR_MS, MINUTE_MS } from "../../../clinical/time.js";
import type { Side } from "../../../policy/rules.js";
import type { Draft } from "../../draft.js";
import { lastEndBy } from "./intervals.js";
import { sampleContextOf } from "./signal.js";
import { addSamples, emptyWindow, firstSampleFrom, horizonMs, INSIDE, type SignalVerdict } from "./window.js";

/** One decision cannot pause, so it plays no more of a hovering signal than this. */
const LONGEST_HOVER_MS = 2 * HOUR_MS;

export interface RemainingSamples {
  /** The last usable sample ended at this time. */
  readonly usableAt: number;
  /** Each of these passed a limit for long enough to alert, and the samples after it did not recover. */
  readonly standing: readonly SignalVerdict[];
}

interface Played extends RemainingSamples {
  /** The signal kept touching a limit throughout, so an alert from before these samples would have stayed open. */
  readonly isHovering: boolean;
}

/** Reads the samples from shortly before `since`, and from longer before if those do not settle it. */
export function remainingSamples(draft: Draft, code: Code, since: number): RemainingSamples {
  const recent = playFrom(draft, code, since - 2 * horizonMs(draft.settings.signals) - MINUTE_MS);
  return recent.isHovering ? playFrom(draft, code, since - LONGEST_HOVER_MS) : recent;
}

function playFrom(draft: Draft, code: Code, from: number): Played {
  const bySource = new Map<string, Series[]>();
  for (const series of keptSeries(draft, code, from))
    if (series.code === code && !bySource.get(series.source)?.push(series))
      bySource.set(series.source, [series]);
  const sources = Array.from(bySource, ([source, all]) => play(draft, code, source, all));
  const usableAt = Math.max(-Infinity, ...sources.map((each) => each.usableAt));
  const last = sources.filter((each) => each.usableAt > usableAt - draft.settings.signals.recoveryMs);
  return {
    usableAt,
    standing: last.flatMap(({ standing }) => standing),
    isHovering: last.some(({ isHovering }) => isHovering),
  };
}

function play(draft: Draft, code: Code, source: string, all: Series[]): Played {
  const standing = new Map<Side, SignalVerdict>();
  const levelOn = (side: Side): number => standing.get(side)?.sustained ?? INSIDE;
  const leastTouched = new Map<Side, number>();
  const window = emptyWindow({ code, source }, "");
  const context = sampleContextOf(draft, window, (verdict) => {
    const { side, sustained, touched } = verdict;
    leastTouched.set(side, Math.min(touched, leastTouched.get(side) ?? touched));
    const level = Math.max(sustained, Math.min(touched, levelOn(side)));
    if (level === INSIDE) standing.delete(side);
    else if (level === sustained || level !== levelOn(side))
      standing.set(side, { ...verdict, sustained: level });
  });
  for (const series of all.sort((a, b) => a.start - b.start)) addSamples(window, series, context);
  return {
    usableAt: lastEndBy(window.usable),
    standing: [...standing.values()],
    isHovering: [...leastTouched].some(([side, touched]) => touched > levelOn(side)),
  };
}

/** A series that began before the patient left its bed is withdrawn whole, and routing will bring back its first part. */
function keptSeries({ archive, changes, record }: Draft, code: Code, from: number): Series[] {
  const withdrawn = new Set(changes.withdrawnSeries);
  // The patient's other signals may have gone on for weeks after this one stopped.
  const ends = [...record.signals.filter((each) => each.code === code).map(({ until }) => until), from];
  const to = changes.withdrawnSeries.reduce((last, { end }) => Math.max(last, end), Math.max(...ends));
  const stored = archive
    .seriesOverlapping({ from, to: to + MINUTE_MS })
    .filter((each) => !withdrawn.has(each));
  const address = changes.released.find(({ series }) => series)?.series;
  const stays = record.stays.filter(({ wardId, bed }) => wardId === address?.wardId && bed === address.bed);
  const firstParts = changes.withdrawnSeries.flatMap((series) => {
    const stay = stays.find(({ from, until = Infinity }) => from <= series.start && series.start < until);
    if (stay === undefined) return [];
    return { ...series, values: series.values.slice(0, firstSampleFrom(series, stay.until ?? Infinity)) };
  });
  return [...stored, ...changes.series, ...firstParts];
}
