import { rank } from "../../scores/rule.js";
import { primaryOf, type Score, type Scores } from "../../scores/score.js";
import type { Draft } from "../draft.js";
import type { Totals } from "../summary.js";
import { isWaiting } from "./alerts/alert.js";
import { reportTechnicalFault } from "./alerts/technical.js";
import { reschedule } from "./overdue.js";
import { emitAlertEvents } from "./paging/notification.js";
import { chooseIntervals } from "./schedule.js";
import { recordSets } from "./set-periods.js";

const SCORING_FAILED = "Scoring failed for this patient: score by hand. Plain limits are still watched";
const MAX_WITHDRAWN_IN_EVENT = 500;

/** This runs after every set, timer and command. */
export function summariseAndNotify(draft: Draft): void {
  summarise(draft);
  emitAlertEvents(draft);
}

/** Announces changed scores, updates the schedule, and notes what the board goes by. */
export function summarise(draft: Draft): void {
  const { summary } = draft.record;
  if (draft.scores !== draft.summarised) summariseScores(draft);
  reschedule(draft);
  if (draft.changes.faults.length > 0) reportTechnicalFault(draft, SCORING_FAILED, ["scoring"]);

  summary.severity = summary.unacknowledgedSince = undefined;
  for (const alert of draft.alerts) {
    if (alert.closed || alert.silent) continue;
    if (rank(alert.severity) > rank(summary.severity)) summary.severity = alert.severity;
    if (isWaiting(alert))
      summary.unacknowledgedSince = Math.min(summary.unacknowledgedSince ?? Infinity, alert.waitingSince);
  }
  recordSets(draft);
}

/** Makes an event if a total or the risk has changed. */
function summariseScores(draft: Draft): void {
  const { record, scores, changes } = draft;
  const { summary } = record;
  const primary = primaryOf(scores);
  const totals = totalsOf(scores, summary.totals, ({ total }) => total);
  if (totals !== summary.totals || primary?.risk !== summary.risk) {
    const { id: encounterId, wardId } = record;
    const withdrawn = changes.retracted.slice(-MAX_WITHDRAWN_IN_EVENT).map(({ ordinal }) => ordinal);
    changes.events.push({
      type: "scores",
      encounterId,
      wardId,
      at: draft.now,
      scores,
      policyRevision: draft.env.policy.revision,
      withdrawn: withdrawn.length > 0 ? withdrawn : undefined,
    });
  }

  // A bug must not move the patient down the board, or put off their next set.
  const last = summary.totalsWithExpired;
  const withExpired = totalsOf(scores, last, (score) =>
    score.failed ? last[score.name] : score.totalWithExpired,
  );
  if (withExpired !== last || primary?.name !== summary.primary) changes.boardChanged = true;
  summary.totals = totals;
  summary.totalsWithExpired = withExpired;
  summary.primary = primary?.name;
  summary.risk = primary?.risk;
  if (!primary?.failed) {
    summary.riskWithExpired = primary?.riskWithExpired;
    chooseIntervals(draft, primary);
  }
  draft.summarised = scores;
}

/** Returns `last` itself if no total has changed, so that callers can compare by identity. */
function totalsOf({ all }: Scores, last: Totals, totalOf: (score: Score) => number | undefined): Totals {
  let unchanged = 0;
  let present = 0;
  for (const score of all) {
    const total = totalOf(score);
    if (total === undefined) continue;
    present++;
    if (total === last[score.name]) unchanged++;
  }
  if (unchanged === present && present === Object.keys(last).length) return last;
  const totals: Record<string, number> = {};
  for (const score of all) {
    const total = totalOf(score);
    if (total !== undefined) totals[score.name] = total;
  }
  return totals;
}
