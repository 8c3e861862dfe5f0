/** Storing each sample once, and feeding new samples to their signal's window. */
import { MAX_PERIOD_MS, type Series } from "../../clinical/check-input.js";
import { CODES } from "../../clinical/codes.js";
import { Problem } from "../../clinical/input.js";
import { isOnScale2 } from "../../clinical/oxygen.js";
import { MINUTE_MS, startOfMinute } from "../../clinical/time.js";
import type { StoredSeries, TimeRange } from "../archive.js";
import type { ItemOutcome } from "../commands.js";
import type { Draft } from "../draft.js";
import { file, retract } from "../filing.js";
import { SERVICE_ACTOR, type Signal } from "../record.js";
import { limitsOf } from "../rules/threshold.js";
import { lastEndBy } from "./spans.js";
import {
  addSamples,
  CRITICAL,
  closeMinute,
  copyWindow,
  emptyWindow,
  horizonMs,
  isReady,
  type Judging,
  type SignalVerdict,
  type SignalWindow,
  sampleTime,
} from "./window.js";

export const MAX_SIGNALS_PER_ENCOUNTER = 200;
/** No stored series is longer, which bounds every search for those that overlap a time. */
export const LONGEST_STORED_SERIES_MS = MINUTE_MS + MAX_PERIOD_MS;

type SignalName = Pick<Signal, "code" | "source">;

function isSame(a: SignalName, b: SignalName): boolean {
  return a.code === b.code && a.source === b.source;
}

function keyOf({ code, source }: SignalName): string {
  return `${code} ${source}`;
}

function basisOf({ settings, chart }: Draft, { code }: SignalName): string {
  return code === "SPO2" && isOnScale2(chart) ? `${settings.fingerprint} on scale 2` : settings.fingerprint;
}

function judgingOf({ chart, settings }: Draft, { code }: SignalName): Judging {
  return {
    limits: limitsOf(code, chart, settings),
    timing: settings.signals,
    onVerdict: () => {},
    onMedian: () => {},
  };
}

function storedSeries(draft: Draft, name: SignalName, range: TimeRange): StoredSeries[] {
  const pending = draft.changes.series.filter(({ start, end }) => end > range.from && start < range.to);
  return [...draft.archive.seriesOverlapping(range), ...pending]
    .filter((series) => isSame(series, name))
    .sort((a, b) => a.start - b.start);
}

function keep(draft: Draft, name: SignalName, window: SignalWindow): SignalWindow {
  draft.signalWindows = { ...draft.signalWindows, [keyOf(name)]: window };
  return window;
}

/** A signal's window, built again from its stored samples if it is not at hand or its limits have changed. */
export function windowOf(draft: Draft, signal: Signal): SignalWindow {
  const basis = basisOf(draft, signal);
  const held = draft.signalWindows[keyOf(signal)];
  if (held?.basis === basis) return held;
  const window = emptyWindow(basis);
  const range = { from: signal.until - horizonMs(draft.settings.signals) - MINUTE_MS, to: Infinity };
  for (const series of storedSeries(draft, signal, range))
    addSamples(window, series, judgingOf(draft, signal));
  return keep(draft, signal, window);
}

/** The parts of a series that no covered range holds, each at most a minute long. A sample is where its middle is. */
function uncovered(
  draft: Draft,
  series: Series,
  covered: readonly TimeRange[],
  viaBed: boolean,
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

/** Files the new samples and their medians, and adds to `verdicts` what they say about limits. */
export function takeSeries(
  draft: Draft,
  series: Series,
  viaBed: boolean,
  verdicts: SignalVerdict[],
): ItemOutcome {
  const { signals } = draft.record;
  const signal = signals.find((candidate) => isSame(candidate, series));
  if (signal === undefined && signals.length >= MAX_SIGNALS_PER_ENCOUNTER) {
    return new Problem(
      "source",
      "invalid",
      `an encounter can have ${MAX_SIGNALS_PER_ENCOUNTER} signals; keep a monitor's source the same`,
    );
  }
  if (signal && series.start + series.periodMs / 2 < signal.since)
    return takeLateSeries(draft, series, viaBed, signal, verdicts);

  const pieces = uncovered(draft, series, signal ? [{ from: signal.since, to: signal.until }] : [], viaBed);
  if (pieces.length === 0) return "duplicate";
  const window = signal
    ? copyWindow(windowOf(draft, signal), draft.settings.signals)
    : emptyWindow(basisOf(draft, series));
  const judging: Judging = {
    ...judgingOf(draft, series),
    onVerdict: (verdict) => verdicts.push(verdict),
    onMedian: (value, at) => fileMedian(draft, series, value, at),
  };
  for (const piece of pieces) {
    addSamples(window, piece, judging);
    draft.changes.series.push(piece);
  }
  const unbroken = signal !== undefined && series.start - signal.until < series.periodMs / 2;
  advanceSignal(draft, signal, series, keep(draft, series, window), unbroken ? signal.since : series.start);
  return "accepted";
}

function advanceSignal(
  draft: Draft,
  last: Signal | undefined,
  { code, source, start }: Series,
  window: SignalWindow,
  since: number,
): void {
  const { record } = draft;
  const ready = isReady(window, draft.settings.signals.recoveryMs);
  const usableAt = Math.max(last?.usableAt ?? start, lastEndBy(window.usable));
  const signal: Signal = {
    code,
    source,
    since,
    until: window.until,
    usableAt,
    ready,
    endedAt: last?.endedAt,
  };
  record.signals = last
    ? record.signals.with(record.signals.indexOf(last), signal)
    : [...record.signals, signal];
  if (ready !== last?.ready) draft.changes.boardChanged = true;
}

function fileMedian(draft: Draft, { code, source }: SignalName, value: number, at: number): void {
  file(
    draft,
    {
      code,
      source,
      at,
      value,
      unit: CODES[code].unit,
      text: "",
      absent: undefined,
      senderId: "",
      timeAssumed: false,
    },
    "median",
  );
}

/** Samples that fill a gap behind the newest. The minutes around them are worked out again. */
function takeLateSeries(
  draft: Draft,
  series: Series,
  viaBed: boolean,
  signal: Signal,
  verdicts: SignalVerdict[],
): ItemOutcome {
  const marginMs = horizonMs(draft.settings.signals) + MINUTE_MS;
  const range = { from: series.start - marginMs, to: sampleTime(series, series.values.length) + marginMs };
  const stored = storedSeries(draft, signal, range);
  const pieces = uncovered(
    draft,
    series,
    stored.map(({ start, end }) => ({ from: start, to: end })),
    viaBed,
  );
  const [from, to] = [pieces[0]?.start, pieces.at(-1)?.end];
  if (from === undefined || to === undefined) return "duplicate";

  const medians = new Map<number, number>();
  const judging: Judging = {
    ...judgingOf(draft, signal),
    onMedian: (value, at) => at > from && at <= startOfMinute(to) + MINUTE_MS && medians.set(at, value),
    onVerdict(verdict) {
      if (verdict.at >= signal.until) verdicts.push(verdict);
      else if (
        verdict.sustained >= CRITICAL &&
        verdict.at >= from &&
        verdict.at < to + draft.settings.signals.criticalMs
      )
        verdicts.push({ ...verdict, late: true });
    },
  };
  const window = emptyWindow(basisOf(draft, signal));
  for (const part of [...stored, ...pieces].sort((a, b) => a.start - b.start))
    addSamples(window, part, judging);
  for (const piece of pieces) draft.changes.series.push(piece);
  if (window.until < signal.until) closeMinute(window, judging, Infinity);
  else
    advanceSignal(
      draft,
      signal,
      series,
      keep(draft, signal, window),
      to > signal.until ? series.start : signal.since,
    );
  refileMedians(draft, signal, medians, from);
  return "accepted";
}

function refileMedians(
  draft: Draft,
  signal: Signal,
  medians: ReadonlyMap<number, number>,
  since: number,
): void {
  if (medians.size === 0) return;
  const filed = draft
    .observationsSince(since)
    .filter((stored) => stored.origin === "median" && isSame(stored, signal));
  const byMinute = new Map(filed.sort((a, b) => a.ordinal - b.ordinal).map((stored) => [stored.at, stored]));
  for (const [at, value] of medians) {
    const last = byMinute.get(at);
    if (last?.value === value) continue;
    if (last && !last.retracted)
      retract(
        draft,
        last,
        draft.signedBy({ actor: SERVICE_ACTOR, reason: "more samples of that minute arrived" }),
      );
    fileMedian(draft, signal, value, at);
  }
}
