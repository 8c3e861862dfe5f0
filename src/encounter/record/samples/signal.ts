import { isOnScale2 } from "../../../clinical/chart/oxygen.js";
import type { Series } from "../../../clinical/codes/check-input.js";
import { definitionOf } from "../../../clinical/codes/codes.js";
import { isOfSingleValues } from "../../../clinical/provenance.js";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../clinical/time.js";
import type { Draft } from "../../draft.js";
import { limitsOf } from "../../judgement/rules/limits.js";
import type { Signal } from "../../monitor-state.js";
import type { StoredSeries, TimeRange } from "../archive.js";
import { storeObservation } from "../storing.js";
import { lastEndBy } from "./intervals.js";
import {
  addSamples,
  emptyWindow,
  horizonMs,
  isReady,
  type SampleContext,
  type SignalWindow,
  sampleTime,
} from "./window.js";

/** Values that are no further apart than this make a stream. */
export const FOLLOWS_WITHIN_MS = 10 * SECOND_MS;

/** An arrival is one series of a request. `position` is its index among the command's outcomes, unless single values made it. */
export interface Arrival {
  readonly series: Series;
  readonly viaBed: boolean;
  readonly position?: number;
}

export type SignalName = Pick<Signal, "code" | "source">;

export function isSameSignal(a: SignalName, b: SignalName): boolean {
  return a.code === b.code && a.source === b.source;
}

export function limitsKeyOf({ settings, chart }: Draft, { code }: SignalName): string {
  return code === "SPO2" && isOnScale2(chart) ? `${settings.fingerprint} on scale 2` : settings.fingerprint;
}

export function sampleContextOf(
  { chart, settings }: Draft,
  { code }: SignalName,
  onVerdict: SampleContext["onVerdict"] = () => {},
  onMedian: SampleContext["onMedian"] = () => {},
): SampleContext {
  return { limits: limitsOf(code, chart, settings), timing: settings.signals, onVerdict, onMedian };
}

export function storedSeries(draft: Draft, name: SignalName, range: TimeRange): StoredSeries[] {
  const pending = draft.changes.series.filter(({ start, end }) => end > range.from && start < range.to);
  const withdrawn = new Set(draft.changes.withdrawnSeries);
  return [...draft.archive.seriesOverlapping(range), ...pending]
    .filter((series) => isSameSignal(series, name) && !withdrawn.has(series))
    .sort((a, b) => a.start - b.start);
}

export function cacheWindow(draft: Draft, window: SignalWindow): SignalWindow {
  const index = draft.signalWindows.findIndex((held) => isSameSignal(held, window));
  draft.signalWindows =
    index === -1 ? [...draft.signalWindows, window] : draft.signalWindows.with(index, window);
  return window;
}

/** The window is rebuilt from stored samples if it is not cached, or if its limits have changed. */
export function windowOf(draft: Draft, signal: Signal): SignalWindow {
  const limitsKey = limitsKeyOf(draft, signal);
  const held = draft.signalWindows.find((window) => isSameSignal(window, signal));
  if (held?.limitsKey === limitsKey) return held;
  const window = emptyWindow(signal, limitsKey);
  // The signal has nothing after `until`. The hour lets one load serve the patient's other signals too.
  const range = {
    from: signal.until - horizonMs(draft.settings.signals) - MINUTE_MS,
    to: signal.until + HOUR_MS,
  };
  for (const series of storedSeries(draft, signal, range))
    addSamples(window, series, sampleContextOf(draft, signal));
  return cacheWindow(draft, window);
}

/**
 * Returns the parts of a series outside the covered ranges, each at most a minute long. A sample is covered
 * if its midpoint is.
 */
export function uncoveredPieces(
  draft: Draft,
  { series, viaBed }: Arrival,
  covered: readonly TimeRange[],
): StoredSeries[] {
  const { code, source, unit, periodMs, values } = series;
  const { id: encounterId, steps: step } = draft.record;
  const longest = Math.ceil(MINUTE_MS / periodMs);
  const pieces: StoredSeries[] = [];
  const take = (from: number, to: number): void => {
    for (let first = from; first < to; first += longest) {
      const start = sampleTime(series, first);
      const part = values.slice(first, Math.min(to, first + longest));
      const end = start + Math.round(part.length * periodMs);
      pieces.push({
        encounterId,
        code,
        source,
        unit,
        start,
        end,
        periodMs,
        values: part,
        step,
        receivedAt: draft.now,
        viaBed,
      });
    }
  };
  const firstFrom = (at: number): number =>
    Math.min(values.length, Math.max(0, Math.ceil((at - series.start) / periodMs - 0.5)));
  let next = 0;
  for (const { from, to } of covered) {
    take(next, firstFrom(from));
    next = Math.max(next, firstFrom(to));
  }
  take(next, values.length);
  return pieces;
}

export function advanceSignal(
  draft: Draft,
  last: Signal | undefined,
  { code, source, start }: Pick<Series, "code" | "source" | "start">,
  window: SignalWindow,
  since: number,
): void {
  const { record } = draft;
  const ready = isReady(window, draft.settings.signals.recoveryMs);
  const usableAt = Math.max(last?.usableAt ?? start, lastEndBy(window.usable));
  const isNew = last === undefined || last.isBrief || last.usableAt <= (last.endedAt ?? -Infinity);
  const isBrief = isNew && isOfSingleValues(source) && window.until - since <= FOLLOWS_WITHIN_MS;
  const signal: Signal = {
    ...last,
    code,
    source,
    since,
    until: window.until,
    usableAt,
    ready,
    isBrief: isBrief || undefined,
  };
  record.signals = last
    ? record.signals.with(record.signals.indexOf(last), signal)
    : [...record.signals, signal];
  if (ready !== last?.ready) draft.changes.boardChanged = true;
}

export function storeMedian(draft: Draft, { code, source }: SignalName, value: number, at: number): void {
  storeObservation(
    draft,
    {
      code,
      source,
      at,
      value,
      unit: definitionOf(code).unit,
      text: "",
      absent: undefined,
      senderId: "",
      timeAssumed: false,
    },
    "median",
  );
}
