/**
 * Records when each set of observations was due, and whether it was taken, for the hospital's report. A stay
 * is cut into periods, each of which waits for one set on one ward. Nothing here affects an alert.
 */

import { lastMeasuredAt } from "../../clinical/chart/newest.js";
import { type Code, definitionOf } from "../../clinical/codes/codes.js";
import { MINUTE_MS } from "../../clinical/time.js";
import { isValid, type Part, primaryOf } from "../../scores/score.js";
import type { Draft } from "../draft.js";
import { isOnBoard } from "../encounter-record.js";
import type { EndedSetPeriod, SetPeriod } from "../set-period.js";
import { isMuted } from "./reassess.js";
import { intervalOf, OVERDUE, setCodesOf } from "./schedule.js";

/** Readings this close to a set's time are part of it. A set that suddenly falls due is given as long. */
const SET_WINDOW_MS = 10 * MINUTE_MS;

/** Call this once the summary is up to date. */
export function recordSets(draft: Draft): void {
  const { record, changes } = draft;
  if (record.summary.nextSetDueAt === undefined || !isOnBoard(record)) {
    if (record.setPeriod) endPeriod(draft, record.setPeriod, record.dischargedAt ?? draft.now);
    record.setPeriod = record.lastSet = undefined;
    return;
  }
  record.setPeriod ??= firstPeriod(draft);
  if (record.setPeriod.wardId !== record.wardId)
    startNextPeriod(draft, endPeriod(draft, record.setPeriod, record.wardSince ?? draft.now));
  if (changes.retracted.length > 0) reviseLastSet(draft);
  if (changes.observations.length > 0) noteReadings(draft);
  followSchedule(draft);
}

/** No set is owed for the time before the schedule was known, as when an admission is backdated. */
function firstPeriod(draft: Draft): SetPeriod {
  const { record, changes, now } = draft;
  let from = record.steps === 1 ? record.admittedAt : Math.max(record.admittedAt, record.decidedAt);
  if (!record.admitted && changes.observations.length > 0)
    from = changes.observations.reduce((first, { at }) => Math.min(first, at), now);
  return scheduled(draft, { ordinal: 0, wardId: record.wardId, from, intervalMs: 0 }, now + SET_WINDOW_MS);
}

/** Gives the period the due time that the schedule now asks for, but no earlier than `notBefore`. */
function scheduled(draft: Draft, period: SetPeriod, notBefore: number): SetPeriod {
  const { summary, pausedUntil = -Infinity, comfortCare } = draft.record;
  const { lastSetAt = -Infinity } = period;
  const intervalMs = intervalOf(draft, summary.interval);
  const asked = summary.nextSetDueAt ?? Infinity;
  // A sign that the last set lacked makes that set incomplete. It does not also make the next one late.
  const wanted = asked > lastSetAt ? asked : lastSetAt + intervalMs;
  const dueAt = comfortCare && isMuted(draft, OVERDUE) ? undefined : Math.max(wanted, pausedUntil, notBefore);
  return dueAt === period.dueAt && intervalMs === period.intervalMs
    ? period
    : { ...period, dueAt, intervalMs };
}

/** Once a set is late its due time stays, so that nothing but taking it makes it less late. */
function followSchedule(draft: Draft): void {
  const { record, now } = draft;
  const period = record.setPeriod as SetPeriod;
  const { dueAt = Infinity } = period;
  if (now <= dueAt) record.setPeriod = scheduled(draft, period, Math.min(dueAt, now + SET_WINDOW_MS));
  else if ((record.pausedUntil ?? now) > now || isMuted(draft, OVERDUE))
    startNextPeriod(draft, endPeriod(draft, period, now));
}

function endPeriod(
  { changes }: Draft,
  period: SetPeriod,
  at: number,
  set?: EndedSetPeriod["set"],
): EndedSetPeriod {
  // V8 is many times slower to add a field after a spread than before it.
  const ended = { until: Math.max(at, period.from), set, ...period };
  changes.setPeriods.push(ended);
  return ended;
}

function startNextPeriod(draft: Draft, ended: EndedSetPeriod): void {
  const { record, now } = draft;
  const { ordinal, until: from, intervalMs, set, dueAt = -Infinity } = ended;
  const next = {
    ordinal: ordinal + 1,
    wardId: record.wardId,
    from,
    intervalMs,
    dueAt: undefined,
    lastSetAt: set?.at ?? ended.lastSetAt,
  };
  const soon = now + SET_WINDOW_MS;
  record.setPeriod = scheduled(draft, next, set ? from : dueAt >= now ? Math.min(dueAt, soon) : soon);
}

function noteReadings(draft: Draft): void {
  const { record, chart, now } = draft;
  const period = record.setPeriod as SetPeriod;
  const { lastSetAt = -Infinity, dueAt = Infinity } = period;
  const chartedAt = justChartedAt(draft);
  if (chartedAt !== undefined && chartedAt <= lastSetAt + SET_WINDOW_MS) {
    addToLastSet(draft);
    if (period.from <= lastSetAt + SET_WINDOW_MS) record.setPeriod = scheduled(draft, period, period.from);
    return;
  }
  let at = chartedAt;
  // A monitor only puts off the next set, unless the schedule takes its readings for one that was late.
  if (at === undefined && now > dueAt && (record.summary.nextSetDueAt ?? now) > now)
    at = Math.max(...setCodesOf(draft).map((code) => chart.monitored[code]?.[0].at ?? -Infinity));
  const since = Math.max(lastSetAt + SET_WINDOW_MS + 1, period.from - SET_WINDOW_MS);
  if (at === undefined || at < since || !hasMostSigns(draft, since)) return;
  record.lastSet = endPeriod(draft, period, at, { at, missing: missingFrom(draft, at) });
  startNextPeriod(draft, record.lastSet);
}

/** Gives the time of the primary score's newest charted input, if this decision stored a reading of that time. */
function justChartedAt(draft: Draft): number | undefined {
  const { chart, settings, changes } = draft;
  let newestAt = -Infinity;
  for (const code of settings.primary?.inputs ?? setCodesOf(draft))
    newestAt = Math.max(newestAt, chart.charted[code]?.[0].at ?? -Infinity);
  const isNew = changes.observations.some(
    ({ at, origin }) => at === newestAt && origin !== "median" && origin !== "copy",
  );
  return isNew ? newestAt : undefined;
}

function hasMostSigns(draft: Draft, since: number): boolean {
  const codes = setCodesOf(draft);
  return 2 * codes.filter((code) => lastMeasuredAt(draft.chart, code) >= since).length > codes.length;
}

/** Nobody measures these again at each set. */
function isSlowInput(code: Code): boolean {
  return code === "URINE_OUTPUT" || definitionOf(code).kind === "lab";
}

/** Names the parts of the primary score that a set of this time lacks. */
function missingFrom(draft: Draft, setAt: number): string[] {
  const isThere = (part: Part): boolean =>
    part.readings.some(({ code, at }) => at >= setAt - SET_WINDOW_MS || (isValid(part) && isSlowInput(code)));
  const { parts = [] } = primaryOf(draft.scores) ?? {};
  return parts.filter((part) => !isThere(part)).map(({ name }) => name);
}

function addToLastSet(draft: Draft): void {
  const { at, missing: before } = draft.record.lastSet?.set ?? {};
  if (at === undefined || !before?.length) return;
  const missing = missingFrom(draft, at).filter((name) => before.includes(name));
  if (missing.length < before.length) rewriteLastSet(draft, { at, missing });
}

/** If a retraction leaves too little of the newest set, its period goes on as if it had never been taken. */
function reviseLastSet(draft: Draft): void {
  const { record, changes } = draft;
  const { lastSet, setPeriod } = record;
  if (lastSet?.set === undefined) return;
  const { set, until: _, ...period } = lastSet;
  if (!changes.retracted.some(({ at }) => Math.abs(at - set.at) <= SET_WINDOW_MS)) return;
  const since = (period.lastSetAt ?? -Infinity) + SET_WINDOW_MS + 1;
  if (hasMostSigns(draft, Math.max(since, period.from - SET_WINDOW_MS))) {
    rewriteLastSet(draft, {
      at: set.at,
      missing: [...new Set([...set.missing, ...missingFrom(draft, set.at)])],
    });
    return;
  }
  const isAdjacent = setPeriod?.ordinal === period.ordinal + 1;
  endPeriod(draft, period, isAdjacent ? period.from : lastSet.until);
  record.lastSet = undefined;
  if (isAdjacent) record.setPeriod = period;
}

function rewriteLastSet({ record, changes }: Draft, set: EndedSetPeriod["set"]): void {
  record.lastSet = { ...(record.lastSet as EndedSetPeriod), set };
  changes.setPeriods.push(record.lastSet);
}
