import { nextScoreChangeAt } from "../../scores/scoring.js";
import type { Draft } from "../draft.js";
import { isInHospital } from "../encounter-record.js";
import { nextSettingsChangeAt } from "../patient-settings.js";
import { judgeDueMonitorValues, monitorValuesDueAt } from "../record/samples/monitor-values.js";
import { forgetLapsedReview } from "./alerts/review.js";
import { comfortCareReminderAt, runComfortCareTimer } from "./comfort-care.js";
import { overdueTimerAt, runOverdueTimers } from "./overdue.js";
import { alertDueAt, runAlertTimers } from "./paging/next-page.js";
import { emitAlertEvents } from "./paging/notification.js";
import { reassignmentDueAt } from "./paging/reassignment.js";
import { runSharedPageTimers, sharedPageDueAt } from "./paging/shared-page.js";
import { applyCurrentSettings } from "./reassess.js";
import { rewindTimers } from "./rewind-timers.js";
import { evaluateRule } from "./rules/evaluate.js";
import { runSignalLossTimers, signalLossDueAt } from "./rules/signal-lost.js";
import { summarise, summariseAndNotify } from "./summarise.js";
import { leaveBoardIfDue, leavesBoardAt } from "./unadmitted.js";

export function nextDueAt(draft: Draft): number {
  const { record, settings, now } = draft;
  let dueAt = monitorValuesDueAt(draft);
  for (const alert of draft.alerts)
    dueAt = Math.min(dueAt, alertDueAt(draft, alert), reassignmentDueAt(draft, alert));
  if (!isInHospital(record)) return dueAt;

  return Math.min(
    dueAt,
    nextScoreChangeAt(draft.chart, settings, draft.scores),
    overdueTimerAt(draft),
    leavesBoardAt(draft),
    signalLossDueAt(draft),
    sharedPageDueAt(draft),
    comfortCareReminderAt(draft),
    record.review?.until ?? Infinity,
    nextSettingsChangeAt(record, draft.env.policy, now),
  );
}

/**
 * Runs each timer that has come due, at the time that it was due. What happens therefore does not
 * depend on how promptly a tick came, and a replay gives what the live service gave.
 */
export function runDueTimers(draft: Draft): void {
  const { record, env } = draft;
  rewindTimers(draft);
  let dueAt = Math.max(record.dueAt ?? Infinity, record.decidedAt);
  // After downtime, each patient gets one page, at the level that their alerts have reached.
  const wasDown = dueAt < env.upSince;
  while (dueAt <= env.now) {
    draft.now = dueAt;
    draft.rescore();
    applyCurrentSettings(draft);
    judgeDueMonitorValues(draft);
    evaluateRisenScores(draft);
    forgetLapsedReview(draft);
    leaveBoardIfDue(draft);
    runComfortCareTimer(draft);
    runOverdueTimers(draft);
    runSignalLossTimers(draft);
    runAlertTimers(draft);
    runSharedPageTimers(draft);
    summarise(draft);
    if (!wasDown) emitAlertEvents(draft);
    dueAt = Math.max(nextDueAt(draft), dueAt + 1);
  }
  emitAlertEvents(draft);
  if (draft.now !== env.now) draft.rescore();
  draft.now = env.now;
  if (applyCurrentSettings(draft)) summariseAndNotify(draft);
}

/** Time alone can raise a score, as when an infusion completes its first hour. */
function evaluateRisenScores(draft: Draft): void {
  const { record, scores, settings } = draft;
  const risen = scores.all.filter(({ name, total = 0 }) => total > (record.summary.totals[name] ?? 0));
  if (risen.length === 0) return;
  for (const rule of settings.definitions.rules) {
    if (risen.some(({ name }) => rule.scores?.includes(name))) evaluateRule(draft, rule, "time");
  }
}
