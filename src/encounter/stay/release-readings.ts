/** A move is reported after it happens. What the bed's monitor sent meanwhile is released, to be routed to whoever was there. */
import { MINUTE_MS, startOfMinute } from "../../clinical/time.js";
import type { Draft } from "../draft.js";
import type { BedStay } from "../encounter-record.js";
import { reassessAfterCorrection } from "../judgement/withdrawal.js";
import type { Signal } from "../monitor-state.js";
import type { StoredObservation, StoredSeries, TimeRange } from "../record/archive.js";
import { asInput, asSeriesInput, idOf, retract } from "../record/storing.js";

/** Pass `stay` as the record had it before it was known to have ended at `leftAt`. */
export function releaseBedReadings(draft: Draft, stay: BedStay, leftAt: number, actor: string): void {
  if (!draft.record.fedByBed) return;
  const by = draft.signedBy({ actor, reason: "the patient had already left that bed" });
  const range = { from: leftAt, to: stay.until ?? Infinity };
  const series = releaseSeries(draft, stay, range);
  const history = draft.observations([
    { from: leftAt, to: Math.max(range.to, lastEndOf(series) + MINUTE_MS + 1) },
  ]);
  for (const stored of mediansOf(series, history)) if (stored.at > leftAt) retract(draft, stored, by);
  for (const stored of sentToBed(history, range)) {
    retract(draft, stored, by);
    const observation = { ...asInput(stored), wardId: stay.wardId, bed: stay.bed };
    draft.changes.released.push({ observation, replaces: idOf(stored) });
  }

  releaseMonitorValues(draft, stay, range);

  const ordinals = new Set(draft.changes.retracted.map(({ ordinal }) => ordinal));
  if (ordinals.size === 0 && series.length === 0) return;
  const codes = new Set(series.map(({ code }) => code));
  reassessAfterCorrection(
    draft,
    ({ ordinal, code, at, monitor }, alert) => {
      // A limit that was crossed before the patient left was crossed by this patient, so its alert stands.
      if (monitor && alert.evidence.limit !== undefined && alert.onsetAt < leftAt) return false;
      return ordinal === 0 ? codes.has(code) && at >= range.from && at < range.to : ordinals.has(ordinal);
    },
    by,
  );
}

function lastEndOf(series: readonly StoredSeries[]): number {
  return series.reduce((last, { end }) => Math.max(last, end), -Infinity);
}

/** A monitor's values that still wait for the next are in the record, and not yet among the observations. */
function releaseMonitorValues(
  { record, changes }: Draft,
  { wardId, bed }: BedStay,
  { from, to }: TimeRange,
): void {
  record.monitorValues = record.monitorValues?.filter(({ observation, viaBed, isJudged }) => {
    const isReleased = viaBed && observation.at >= from && observation.at < to;
    if (isReleased && !isJudged)
      changes.released.push({ observation: { ...asInput(observation), wardId, bed } });
    return !isReleased;
  });
}

/** Returns the unretracted observations that were addressed to the bed, or that amend one which was. */
function sentToBed(history: readonly StoredObservation[], { to }: TimeRange): StoredObservation[] {
  const found = new Map<string | undefined, StoredObservation>();
  for (const stored of history.toSorted((a, b) => a.ordinal - b.ordinal)) {
    const { origin, replaces, at } = stored;
    if (at < to && (origin === "bed" || (origin === "amendment" && found.has(replaces))))
      found.set(idOf(stored), stored);
  }
  return [...found.values()].filter(({ retracted }) => !retracted);
}

function mediansOf(
  series: readonly StoredSeries[],
  history: readonly StoredObservation[],
): StoredObservation[] {
  const minutes = new Set<string>();
  for (const { code, source, start, end } of series) {
    for (let minute = startOfMinute(start); minute < end; minute += MINUTE_MS)
      minutes.add(`${code} ${minute + MINUTE_MS} ${source}`);
  }
  return history.filter(
    ({ origin, retracted, code, at, source }) =>
      origin === "median" && !retracted && minutes.has(`${code} ${at} ${source}`),
  );
}

/** A series that began before the patient left goes too, and routing brings back its first part. */
function releaseSeries(draft: Draft, { wardId, bed, from }: BedStay, range: TimeRange): StoredSeries[] {
  const { record, changes } = draft;
  const { signals, droppedSignalsUntil = -Infinity } = record;
  if (Math.max(droppedSignalsUntil, ...signals.map(({ until }) => until)) <= range.from) return [];
  const released = draft.archive
    .seriesOverlapping(range)
    .filter(({ viaBed, start }) => viaBed && start >= from);
  for (const series of released) {
    changes.withdrawnSeries.push(series);
    changes.released.push({ series: { ...asSeriesInput(series), wardId, bed } });
  }
  record.signals = record.signals.map((signal) => withoutReleasedSamples(signal, released, range.from));
  draft.signalWindows = [];
  return released;
}

function withoutReleasedSamples(signal: Signal, released: readonly StoredSeries[], leftAt: number): Signal {
  let first = Infinity;
  let last = -Infinity;
  for (const { code, source, start, end } of released) {
    if (code !== signal.code || source !== signal.source) continue;
    first = Math.min(first, start);
    last = Math.max(last, end);
  }
  if (last < signal.until) return { ...signal, since: Math.max(signal.since, last) };
  return {
    ...signal,
    since: Math.min(signal.since, first),
    until: first,
    mediansKeptUntil: leftAt,
    usableAt: Math.min(signal.usableAt, first),
  };
}
