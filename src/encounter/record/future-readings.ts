/**
 * Once the time has gone back, what was stored while it was ahead would pass for the newest, and hide live readings.
 * It may be the new time that is wrong, so nothing is changed until a live reading arrives that agrees with it.
 */

import { MAX_CLOCK_SKEW_MS } from "../../clinical/codes/check-input.js";
import { MINUTE_MS } from "../../clinical/time.js";
import type { Observe } from "../commands.js";
import type { Draft } from "../draft.js";
import { type Attribution, SERVICE_ACTOR } from "../encounter-record.js";
import { MAX_DECIDED_AHEAD_MS } from "../judgement/rewind-timers.js";
import { rebuild } from "./rebuild.js";
import { isSameSignal } from "./samples/signal.js";
import { sampleTime } from "./samples/window.js";
import { idOf, retract, storeObservation } from "./storing.js";

/** Staff chart a reading some minutes after they took it. */
const LIVE_WITHIN_MS = 30 * MINUTE_MS;
const REASON = "it was dated in the future, by a clock that has since been put back";

/** Open alerts are left as they are, because the values behind them were real. Call it before storing the command's items. */
export function correctFutureReadings(draft: Draft, { observations, series }: Observe): void {
  const { record, changes, now } = draft;
  const { timeWentBack } = record;
  if (timeWentBack === undefined) return;
  if (now >= timeWentBack.from) {
    record.timeWentBack = undefined;
    return;
  }
  const isLive = (at: number): boolean => at > now - LIVE_WITHIN_MS && at <= now + MAX_DECIDED_AHEAD_MS;
  const isConfirmed =
    observations.some(({ observation }) => !observation.timeAssumed && isLive(observation.at)) ||
    series.some((each) => isLive(sampleTime(each.series, each.series.values.length)));
  // A reading with no time confirms nothing, so it moves only readings whose time was the service's too.
  if (!isConfirmed && !observations.some(({ observation }) => observation.timeAssumed)) return;

  const by = draft.signedBy({ actor: SERVICE_ACTOR, reason: REASON });
  const earlier = (at: number): number => timeWentBack.to - Math.max(0, timeWentBack.from - at);
  const retractedBefore = changes.retracted.length;
  for (const stored of draft.observations([{ from: now + MAX_CLOCK_SKEW_MS + 1, to: Infinity }])) {
    if (stored.retracted || stored.origin === "median" || !(isConfirmed || stored.timeAssumed)) continue;
    retract(draft, stored, by);
    storeObservation(draft, { ...stored, at: earlier(stored.at) }, "amendment", idOf(stored));
  }
  if (isConfirmed) {
    withdrawFutureSamples(draft, by);
    record.monitorValues = record.monitorValues?.map((value) => {
      if (value.start <= now + MAX_DECIDED_AHEAD_MS) return value;
      const at = Math.min(value.start, earlier(value.start));
      return { ...value, start: at, observation: { ...value.observation, at } };
    });
    record.timeWentBack = undefined;
  }
  if (changes.retracted.length === retractedBefore) return;
  rebuild(draft);
  draft.judgedObservations = changes.observations.length;
}

/** Samples are not given another time, because the monitor's live ones soon say more. */
function withdrawFutureSamples(draft: Draft, by: Attribution): void {
  const { record, changes, now } = draft;
  const ahead = record.signals.filter(({ until }) => until > now + MAX_DECIDED_AHEAD_MS);
  if (ahead.length === 0) return;
  const from = now - LIVE_WITHIN_MS;
  const stored = draft.archive.seriesOverlapping({ from, to: Infinity });
  record.signals = record.signals.map((signal) => {
    if (!ahead.includes(signal)) return signal;
    let until = from;
    for (const series of stored.filter((each) => isSameSignal(each, signal))) {
      if (series.end > now) changes.withdrawnSeries.push(series);
      else until = Math.max(until, series.end);
    }
    return {
      ...signal,
      since: until,
      until,
      usableAt: Math.min(signal.usableAt, now),
      mediansKeptUntil: now,
    };
  });
  draft.signalWindows = [];
  for (const median of draft.observations([{ from: now + 1, to: Infinity }])) {
    if (median.origin === "median" && !median.retracted && ahead.some((each) => isSameSignal(each, median)))
      retract(draft, median, by);
  }
}
