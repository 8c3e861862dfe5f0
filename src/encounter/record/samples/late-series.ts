/** Late samples fill a gap behind the newest ones, so the minutes around them must be worked out again. */
import { MINUTE_MS, startOfMinute } from "../../../clinical/time.js";
import type { ItemOutcome } from "../../commands.js";
import type { Draft } from "../../draft.js";
import { SERVICE_ACTOR } from "../../encounter-record.js";
import type { Signal } from "../../monitor-state.js";
import type { StoredSeries, TimeRange } from "../archive.js";
import { retract } from "../storing.js";
import { extend, type Intervals, lastEndBy } from "./intervals.js";
import {
  type Arrival,
  advanceSignal,
  cacheWindow,
  isSameSignal,
  limitsKeyOf,
  sampleContextOf,
  storedSeries,
  storeMedian,
  uncoveredPieces,
} from "./signal.js";
import {
  addSamples,
  CRITICAL,
  closeMinute,
  emptyWindow,
  horizonMs,
  type SampleContext,
  type SignalVerdict,
  sampleTime,
} from "./window.js";

function endOf({ series }: Arrival): number {
  return sampleTime(series, series.values.length);
}

/** `arrivals` are of one signal, oldest first. They are taken together, so that no minute is worked out twice. */
export function addLateSeries(
  draft: Draft,
  signal: Signal,
  arrivals: readonly Arrival[],
  outcomes: ItemOutcome[],
  verdicts: SignalVerdict[],
): void {
  const marginMs = horizonMs(draft.settings.signals) + MINUTE_MS;
  const from = (arrivals[0] as Arrival).series.start - marginMs;
  const to = arrivals.reduce((last, arrival) => Math.max(last, endOf(arrival)), from) + marginMs;
  const stored = storedSeries(draft, signal, { from, to });
  const pieces = newPieces(draft, arrivals, stored, outcomes);
  const [first] = pieces;
  if (first === undefined) return;

  const fresh: Intervals = [];
  for (const piece of pieces) {
    extend(fresh, piece.start, piece.end);
    draft.changes.series.push(piece);
  }
  const medians = new Map<number, number>();
  const context: SampleContext = {
    ...sampleContextOf(draft, signal),
    onMedian: (value, at) => lastEndBy(fresh, at - 1) >= startOfMinute(at - 1) && medians.set(at, value),
    onVerdict(verdict) {
      const { at, sustained } = verdict;
      if (at >= signal.until) verdicts.push(verdict);
      else if (sustained >= CRITICAL && at < lastEndBy(fresh, at) + draft.settings.signals.criticalMs)
        verdicts.push({ ...verdict, late: true });
    },
  };
  const window = emptyWindow(signal, limitsKeyOf(draft, signal));
  const near = stored.filter(({ start, end }) => lastEndBy(fresh, end + marginMs) > start - marginMs);
  for (const part of [...near, ...pieces].sort((a, b) => a.start - b.start))
    addSamples(window, part, context);
  if (window.until < signal.until) closeMinute(window, context, Infinity);
  else advanceSignal(draft, signal, first, cacheWindow(draft, window), signal.since);
  replaceMedians(draft, signal, medians, first.start);
}

/** Returns the pieces that no stored series or earlier arrival covers, oldest first. */
function newPieces(
  draft: Draft,
  arrivals: readonly Arrival[],
  stored: readonly StoredSeries[],
  outcomes: ItemOutcome[],
): StoredSeries[] {
  const pieces: StoredSeries[] = [];
  let coveredUntil = -Infinity;
  let next = 0;
  for (const arrival of arrivals) {
    const covered: TimeRange[] = [{ from: -Infinity, to: coveredUntil }];
    const end = endOf(arrival);
    coveredUntil = Math.max(coveredUntil, end);
    for (let held = stored[next]; held !== undefined && held.start < end; held = stored[++next]) {
      covered.push({ from: held.start, to: held.end });
      coveredUntil = Math.max(coveredUntil, held.end);
    }
    const found = uncoveredPieces(draft, arrival, covered);
    if (arrival.position !== undefined)
      outcomes[arrival.position] = found.length > 0 ? "accepted" : "duplicate";
    for (const piece of found) pieces.push(piece);
  }
  return pieces;
}

function replaceMedians(
  draft: Draft,
  signal: Signal,
  medians: ReadonlyMap<number, number>,
  since: number,
): void {
  if (medians.size === 0) return;
  const storedMedians = draft
    .observations([
      { code: signal.code, from: since, to: [...medians.keys()].reduce((a, b) => Math.max(a, b)) + 1 },
    ])
    .filter((stored) => stored.origin === "median" && isSameSignal(stored, signal));
  const byMinute = new Map(
    storedMedians.sort((a, b) => a.ordinal - b.ordinal).map((stored) => [stored.at, stored]),
  );
  for (const [at, value] of medians) {
    const last = byMinute.get(at);
    if (last?.value === value) continue;
    if (last && !last.retracted)
      retract(
        draft,
        last,
        draft.signedBy({ actor: SERVICE_ACTOR, reason: "more samples of that minute arrived" }),
      );
    storeMedian(draft, signal, value, at);
  }
}
