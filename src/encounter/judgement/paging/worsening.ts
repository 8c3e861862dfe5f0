/**
 * This file decides whether a condition is worse than staff know it to be. Nothing holds back the page for
 * one that is.
 */

import { type Extent, type Finding, rank, type Severity } from "../../../scores/rule.js";
import type { Alert, Answered } from "../alerts/alert.js";
import { isLabResult } from "../alerts/alert.js";

const TOLERANCE = 1e-9;
/** Forgetting the oldest can only cause a page, and never hold one back. */
const MAX_ANSWERED = 12;

export function extentOf({ measure, flags, scales }: Extent): Extent {
  return { measure, flags, scales };
}

/** A condition is worse if it has a new flag, a scale has risen by 1, or its measure has risen by `step`. By default any rise counts. */
export function isWorseThan(current: Extent, notified: Extent, step = 2 * TOLERANCE): boolean {
  return (
    current.flags.some((flag) => !notified.flags.includes(flag)) ||
    current.measure + TOLERANCE >= notified.measure + step ||
    // An alert that an earlier release raised has no scales to compare with.
    (notified.scales !== undefined &&
      Object.entries(current.scales ?? {}).some(
        ([name, value]) => value + TOLERANCE >= (notified.scales?.[name] ?? -Infinity) + 1,
      ))
  );
}

export function worstOf(a: Extent, b: Extent): Extent {
  const higher = Object.entries(b.scales ?? {}).filter(
    ([name, value]) => value > (a.scales?.[name] ?? -Infinity),
  );
  const scales = b.scales ? { ...a.scales, ...Object.fromEntries(higher) } : a.scales;
  return {
    ...a,
    measure: Math.max(a.measure, b.measure),
    flags: [...new Set([...a.flags, ...b.flags])],
    scales,
  };
}

/** Returns `extent`, lowered in every respect in which it is beyond `bound`. */
export function noWorseThan<Kind extends Extent>(extent: Kind, bound: Extent): Kind {
  const lowered = Object.entries(bound.scales ?? {}).map(([name, value]) => [
    name,
    Math.min(value, extent.scales?.[name] ?? value),
  ]);
  return {
    ...extent,
    measure: Math.min(bound.measure, extent.measure),
    flags: extent.flags.filter((flag) => bound.flags.includes(flag)),
    scales: extent.scales && Object.fromEntries(lowered),
  };
}

/** Returns the worst of `extent` and of what was lately acknowledged at that severity. */
export function withAnswered(
  extent: Extent,
  severity: Severity,
  { answered = [] }: Alert,
  now: number,
): Extent {
  return answered
    .filter((each) => each.severity === severity && each.until > now)
    .reduce(worstOf, extentOf(extent));
}

export function addAnswered({ answered = [] }: Alert, added: Answered, now: number): Answered[] {
  const stillCounts = (each: Answered): boolean =>
    each.until > now && (each.severity !== added.severity || isWorseThan(each, added));
  return [...answered.filter(stillCounts), added].slice(-MAX_ANSWERED);
}

/**
 * Worsening is measured from the worst that staff were paged for. Once they have acknowledged the alert, a
 * peak that has passed counts only if it was acknowledged, and only for as long as the policy remembers that.
 */
export function knownExtent(alert: Alert, now: number): Extent {
  const { worst, current, severity, acknowledged, answered } = alert;
  return acknowledged && answered && current
    ? noWorseThan(worst, withAnswered(current, severity, alert, now))
    : worst;
}

export function isWorse(alert: Alert, finding: Finding, now: number): boolean {
  if (finding.heldBack === "no-points") return false;
  const review = alert.review && now < alert.review.until ? alert.review : undefined;
  // A lab result that had responded to treatment and is critical again shows that the plan has not held.
  const { severity } = review && !isLabResult(alert) ? review : alert;
  if (rank(finding.severity) > rank(severity)) return true;
  // The measures of two severities cannot be compared, so only flags and scales count between them.
  return isWorseThan(
    finding,
    review ?? knownExtent(alert, now),
    finding.severity === (review ?? alert).severity ? finding.step : Infinity,
  );
}
