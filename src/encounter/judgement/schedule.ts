/**
 * This file works out when a patient's next set of observations is due, and which signs their sets leave out.
 */

import { lastMeasuredAt } from "../../clinical/chart/newest.js";
import { CORE_VITALS, type Code, definitionOf } from "../../clinical/codes/codes.js";
import { DAY_MS } from "../../clinical/time.js";
import { readingsIn } from "../../scores/rule.js";
import type { Score } from "../../scores/score.js";
import type { Draft } from "../draft.js";
import { isDormant, isInHospital } from "../encounter-record.js";
import type { Summary } from "../summary.js";
import type { Alert } from "./alerts/alert.js";
import { mutedUntil } from "./comfort-care.js";

export const OVERDUE = "overdue";
export const INCOMPLETE = "overdue:incomplete";
const FIRST_SET = "first_set";

/** Expired inputs count in this total, so that a patient does not seem better for being unobserved. */
export function primaryTotalOf({ primary = "", totalsWithExpired }: Summary): number | undefined {
  return totalsWithExpired[primary];
}

export function intervalOf({ settings: { scheduleMs } }: Pick<Draft, "settings">, interval = "low"): number {
  return scheduleMs[interval] ?? scheduleMs.low;
}

export function setCodesOf({ settings }: Draft): readonly Code[] {
  return settings.primary?.primary?.setCodes ?? CORE_VITALS;
}

/** Notes in the summary how soon the primary score wants the next set. */
export function chooseIntervals(draft: Draft, score: Score | undefined): void {
  const { record, chart, settings, now } = draft;
  const { summary, course } = record;
  const definition = settings.primary;
  summary.interval = summary.chartedDueAt = summary.chartedInterval = undefined;
  if (definition?.primary === undefined || score === undefined) return;
  const context = { patient: settings.patient, stay: record, earlier: [] };
  const previous = course?.score === score.name ? course.earlier.at(-1)?.points : undefined;
  summary.interval = definition.primary.interval(score, { chart, now, context, previous });
  if (record.signals.length === 0) return;

  // A monitor's reading never puts off the set that the charted readings made due.
  const chartedAt = Math.max(
    ...definition.inputs.map(
      (code) => (definitionOf(code).kind === "vital" && chart.charted[code]?.[0].at) || -Infinity,
    ),
  );
  if (!setCodesOf(draft).some((code) => chart.charted[code])) return;
  const byHand = { ...chart, monitored: {} };
  const result = definition.compute(byHand, now, context);
  const abnormal = readingsIn(result.parts.filter(({ points }) => points)).filter(({ code }) =>
    setCodesOf(draft).includes(code),
  );
  const interval = definition.primary.interval(result, { chart: byHand, now, context, previous });
  summary.chartedInterval = interval;
  summary.chartedDueAt = Math.min(chartedAt, ...abnormal.map(({ at }) => at)) + intervalOf(draft, interval);
}

function hasVitalSince({ chart }: Draft, since: number): boolean {
  const readings = [...Object.values(chart.charted), ...Object.values(chart.monitored)].map(
    ([reading]) => reading,
  );
  return [...readings, ...Object.values(chart.unobtainable)].some(
    ({ code, at }) => at > since && definitionOf(code).kind === "vital",
  );
}

/** An encounter that has only lab results may be of someone who is not in the hospital, so it has no schedule. */
function scheduledFrom(draft: Draft): number | undefined {
  const { record } = draft;
  if (!isInHospital(record)) return undefined;
  if (record.admitted) return record.admittedAt;
  if (record.firstVitalAt === undefined && !isDormant(record)) {
    if (hasVitalSince(draft, record.leftBoardAt ?? -Infinity)) record.firstVitalAt = draft.now;
  }
  return record.firstVitalAt;
}

/**
 * Returns the signs that were last measured over a day before the newest sign, or were never measured while
 * others were.
 */
export function signsLeftOut(draft: Draft): Code[] {
  const codes = setCodesOf(draft);
  let newestAt = -Infinity;
  let oldestAt = Infinity;
  for (const code of codes) {
    const at = lastMeasuredAt(draft.chart, code);
    newestAt = Math.max(newestAt, at);
    oldestAt = Math.min(oldestAt, at);
  }
  if (oldestAt >= newestAt - DAY_MS) return [];
  return codes.filter((code) => lastMeasuredAt(draft.chart, code) < newestAt - DAY_MS);
}

export function firstSetDueAt(draft: Draft): number | undefined {
  const from = scheduledFrom(draft);
  return from === undefined
    ? undefined
    : Math.max(from, mutedUntil(draft, OVERDUE)) + intervalOf(draft, FIRST_SET);
}

/** Notes in the summary when the next set is due, and returns whether that has changed. */
export function updateNextSetDue(draft: Draft): boolean {
  const { record, chart } = draft;
  const { summary } = record;
  const before = summary.nextSetDueAt;
  const from = scheduledFrom(draft);
  summary.nextSetDueAt = summary.dueBy = undefined;
  if (from === undefined) return before !== undefined;

  const unmutedAt = mutedUntil(draft, OVERDUE);
  const dueAfter = (at: number, interval = "low"): void => {
    const dueAt = Math.max(at, unmutedAt) + intervalOf(draft, interval);
    if (dueAt >= (summary.nextSetDueAt ?? Infinity)) return;
    summary.nextSetDueAt = dueAt;
    summary.dueBy = interval;
  };
  const { chartedDueAt, chartedInterval, interval } = summary;
  if (chartedDueAt !== undefined)
    dueAfter(chartedDueAt - intervalOf(draft, chartedInterval), chartedInterval);
  const followsAnotherStay = record.links?.some(({ takenOver }) => takenOver);
  const leftOut = signsLeftOut(draft);
  for (const code of setCodesOf(draft)) {
    if (leftOut.includes(code)) continue;
    const measuredAt = lastMeasuredAt(chart, code);
    // A set from the stay before neither excuses the first set of this one, nor makes it overdue on arrival.
    const isInherited = followsAnotherStay && measuredAt < from;
    if (measuredAt === -Infinity || isInherited) dueAfter(from, FIRST_SET);
    if (measuredAt > -Infinity) dueAfter(isInherited ? from : measuredAt, interval);
  }
  return summary.nextSetDueAt !== before;
}

/** Sets are seldom taken on the minute, so one that is due is shown for this long before it pages. */
export function graceMsOf(draft: Draft, { rule }: Alert): number {
  const { graceShare, overdueMs } = draft.settings;
  const intervalMs = intervalOf(draft, rule === INCOMPLETE ? FIRST_SET : draft.record.summary.dueBy);
  return Math.min(Math.round(graceShare * intervalMs), overdueMs.longest_grace);
}
