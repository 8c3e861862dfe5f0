/** Works out all of a patient's scores from their definitions. */

import type { Chart, Tracking } from "../clinical/chart/chart.js";
import type { OnFault, Tracker } from "../clinical/chart/tracker.js";
import type { Code } from "../clinical/codes/codes.js";
import type { ScoreDefinition } from "./definition.js";
import type { Patient, StayFacts } from "./population.js";
import type { Rule } from "./rule.js";
import type { Score, ScoreResult, Scores } from "./score.js";

/** This says how one patient is scored. */
export interface Scoring {
  readonly patient: Patient;
  readonly scores: readonly ScoreDefinition[];
  /** This gives the reason for each score or rule that is not for this patient. */
  readonly notApplicable: ReadonlyMap<string, string>;
  readonly primary: ScoreDefinition | undefined;
  readonly tracking: Tracking;
}

const NO_RESULT: ScoreResult = { total: undefined, totalWithExpired: undefined, complete: false, parts: [] };

const COULD_NOT_BE_COMPUTED = "could not be computed";

/** A score that throws is marked as failed, and the others are worked out as usual. */
export function scoreChart(
  chart: Chart,
  scoring: Scoring,
  stay: StayFacts,
  now: number,
  onFault?: OnFault,
): Scores {
  const all: Score[] = [];
  const context = { patient: scoring.patient, stay, earlier: all };
  for (const definition of scoring.scores) {
    const reason = scoring.notApplicable.get(definition.name);
    try {
      all.push(
        toScore(definition, scoring, reason ? NO_RESULT : definition.compute(chart, now, context), reason),
      );
    } catch (error) {
      onFault?.(error);
      all.push({ ...toScore(definition, scoring, NO_RESULT, COULD_NOT_BE_COMPUTED), failed: true });
    }
  }
  return { at: now, all };
}

function toScore(
  definition: ScoreDefinition,
  scoring: Scoring,
  result: ScoreResult,
  notApplicable = result.notApplicable,
): Score {
  const { name, label, decimals } = definition;
  const primary = definition === scoring.primary || undefined;
  const { total, totalWithExpired, complete, parts, risk, riskWithExpired } = result;
  return {
    name,
    label,
    decimals,
    primary,
    total,
    totalWithExpired,
    complete,
    parts,
    risk,
    riskWithExpired,
    notApplicable,
  };
}

/** Returns when time alone may next change a total. */
export function nextScoreChangeAt(chart: Chart, scoring: Scoring, { all, at }: Scores): number {
  let changeAt = Infinity;
  all.forEach((score, index) => {
    if (score.notApplicable) return;
    const riseAt = scoring.scores[index]?.nextRiseAt?.(chart, at) ?? Infinity;
    changeAt = Math.min(changeAt, riseAt, nextExpiryAt(score));
  });
  return changeAt;
}

/**
 * An input with no points changes the total by expiring only if it is the last to go. It can still be
 * what makes the risk high, as a child's consciousness can.
 */
function nextExpiryAt({ parts, risk }: Score): number {
  const everyPartMatters = risk === "high" || risk === "emergency";
  let firstWithPoints = Infinity;
  let last = -Infinity;
  for (const { expiresAt, points } of parts) {
    if (expiresAt === undefined) continue;
    if (points !== 0 || everyPartMatters) firstWithPoints = Math.min(firstWithPoints, expiresAt);
    last = Math.max(last, expiresAt);
  }
  return last === -Infinity ? Infinity : Math.min(firstWithPoints, last);
}

/**
 * Returns what a chart must remember for these scores and rules. Trends break their ties by the first score
 * that can be primary.
 */
export function trackingFor(scores: readonly ScoreDefinition[], rules: readonly Rule[]): Tracking {
  const trackersOf = new Map<Code, Tracker<unknown>[]>();
  for (const tracker of new Set([...scores, ...rules].flatMap(({ trackers = [] }) => trackers))) {
    for (const code of tracker.codes) trackersOf.set(code, [...(trackersOf.get(code) ?? []), tracker]);
  }
  return { trackersOf, trendPoints: scores.find(({ primary }) => primary)?.primary?.vitalPoints ?? {} };
}
