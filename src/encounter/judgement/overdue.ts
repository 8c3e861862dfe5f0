/** This file raises the alerts for a set that is late, and for sets that leave a sign out. */

import { lastMeasuredAt } from "../../clinical/chart/newest.js";
import { type Code, definitionOf } from "../../clinical/codes/codes.js";
import { SECOND_MS } from "../../clinical/time.js";
import { ALL_CLEAR, type Finding } from "../../scores/rule.js";
import type { Draft } from "../draft.js";
import { updateAlert } from "./alerts/episode.js";
import { applyVerdict } from "./alerts/lifecycle.js";
import { isAnyInDoubt } from "./doubt.js";
import { isWorse } from "./paging/worsening.js";
import { plainWarning } from "./rules/patient-rule.js";
import {
  firstSetDueAt,
  INCOMPLETE,
  intervalOf,
  OVERDUE,
  primaryTotalOf,
  setCodesOf,
  signsLeftOut,
  updateNextSetDue,
} from "./schedule.js";

/**
 * The first reading of a set that is sent one reading at a time can raise the risk, and so make
 * the rest overdue. They are given this long to arrive.
 */
const REST_OF_SET_MS = 5 * SECOND_MS;

/** Call this whenever the chart, the scores or the stay may have changed. */
export function reschedule(draft: Draft): void {
  const { record, now } = draft;
  if (draft.alerts.length > 0) updateIncomplete(draft);
  const { dueBy } = record.summary;
  const hasMoved = updateNextSetDue(draft);
  if (record.summary.dueBy !== dueBy) worsenIfMoreUrgent(draft);
  if (!hasMoved) return;
  const dueAt = record.summary.nextSetDueAt;
  if (dueAt === undefined || dueAt > now) {
    record.overdueAt = dueAt;
    if (draft.alerts.length > 0 && (dueAt === undefined || !isAnyInDoubt(draft.chart, setCodesOf(draft))))
      applyVerdict(draft, OVERDUE, ALL_CLEAR, "reassess");
  } else {
    record.overdueAt = Math.min(record.overdueAt ?? Infinity, now + REST_OF_SET_MS);
  }
}

function worsenIfMoreUrgent(draft: Draft): void {
  const alert = draft.findOpenAlert(OVERDUE);
  if (alert === undefined || (draft.record.summary.nextSetDueAt ?? Infinity) > draft.now) return;
  const finding = overdueFinding(draft);
  if (isWorse(alert, finding, draft.now))
    applyVerdict(draft, OVERDUE, { finding, lingering: "warning" }, "time");
}

function incompleteMessage(codes: readonly Code[]): string {
  return `Sets are incomplete, so the score may be too low: chart ${codes.map((code) => definitionOf(code).label).join(", ")}`;
}

function updateIncomplete(draft: Draft): void {
  const alert = draft.findOpenAlert(INCOMPLETE);
  if (alert === undefined) return;
  const leftOut = signsLeftOut(draft);
  if (leftOut.length === 0) {
    if (!isAnyInDoubt(draft.chart, setCodesOf(draft))) applyVerdict(draft, INCOMPLETE, ALL_CLEAR, "reassess");
  } else if (incompleteMessage(leftOut) !== alert.message)
    updateAlert(draft, alert, "updated", { message: incompleteMessage(leftOut) });
}

function overdueAt(draft: Draft): number {
  const { overdueAt, pausedUntil = -Infinity } = draft.record;
  const alert = draft.alertOf(OVERDUE);
  if (overdueAt === undefined || (alert && !alert.closed) || draft.settings.rulesOff.has(OVERDUE))
    return Infinity;
  if (alert?.closed?.how !== "by-clinician" || alert.closed.at < overdueAt)
    return Math.max(overdueAt, pausedUntil);
  // Closing the alert excuses that one set. The next is due as if it had been taken.
  const nextAt = alert.closed.at + intervalOf(draft, draft.record.summary.interval);
  return Math.max(pausedUntil, Math.min(nextAt, alert.closed.rememberUntil));
}

function incompleteAt(draft: Draft): number {
  const { record, settings, chart } = draft;
  if (signsLeftOut(draft).length === 0 || settings.rulesOff.has(INCOMPLETE)) return Infinity;
  const alert = draft.alertOf(INCOMPLETE);
  if (alert && !alert.closed) return Infinity;
  const newestAt = Math.max(...setCodesOf(draft).map((code) => chart.charted[code]?.[0].at ?? -Infinity));
  return Math.max(
    firstSetDueAt(draft) ?? Infinity,
    newestAt + REST_OF_SET_MS,
    record.pausedUntil ?? -Infinity,
    alert?.closed?.how === "by-clinician" ? alert.closed.rememberUntil : -Infinity,
  );
}

export function overdueTimerAt(draft: Draft): number {
  return Math.min(overdueAt(draft), incompleteAt(draft));
}

function overdueFinding(draft: Draft): Finding {
  const { record, chart, settings } = draft;
  const total = primaryTotalOf(record.summary);
  const message = setCodesOf(draft).some((code) => lastMeasuredAt(chart, code) > -Infinity)
    ? `Observations overdue${total === undefined ? "" : ` (last ${settings.primary?.label} ${total})`}: take a full set`
    : "No full set of observations since admission: take one";
  // A late set is worse than the last if the patient now needs sets more often.
  const measure = -intervalOf(draft, record.summary.dueBy);
  return { ...plainWarning(message), measure, heldBack: "grace" };
}

export function runOverdueTimers(draft: Draft): void {
  const raise = (rule: string, finding: Finding): void =>
    applyVerdict(draft, rule, { finding, lingering: "warning" }, "charted");
  if (overdueAt(draft) <= draft.now) raise(OVERDUE, overdueFinding(draft));
  if (incompleteAt(draft) <= draft.now)
    raise(INCOMPLETE, { ...plainWarning(incompleteMessage(signsLeftOut(draft))), heldBack: "grace" });
}
