/** The lifecycle decides what a rule's verdict does to its alert, and whether staff are notified. */

import { MINUTE_MS } from "../../../clinical/time.js";
import { type Finding, rank, readingsOf, type Severity, type Verdict } from "../../../scores/rule.js";
import type { Draft } from "../../draft.js";
import { isInHospital } from "../../encounter-record.js";
import { isFromUnderComfortCare } from "../comfort-care.js";
import {
  answeredFields,
  isRecheck,
  optionsOf,
  recheckFrom,
  remindsAfterSuppression,
  suppressionFields,
} from "../paging/reminders.js";
import { extentOf, isWorse, isWorseThan, knownExtent, withAnswered, worstOf } from "../paging/worsening.js";
import type { Alert } from "./alert.js";
import { isWaiting } from "./alert.js";
import {
  canReopen,
  close,
  fieldsFromFinding,
  markLastEvent,
  onsetOf,
  raise,
  reopen,
  unacknowledgedFields,
  updateAlert,
} from "./episode.js";

/**
 * The cause says why a rule is being evaluated. "charted" and "monitor" are new readings. "late" is a
 * critical reading that a newer one has already replaced. "time" is a timer. "reassess" means that there is
 * no new reading, as after a correction or a change of policy.
 */
export type Cause = "charted" | "monitor" | "late" | "time" | "reassess";

export function applyVerdict(draft: Draft, rule: string, verdict: Verdict, cause: Cause): void {
  const { finding, ended } = verdict;
  if (draft.record.died) return;
  const alert = draft.alertOf(rule);
  if (
    !isInHospital(draft.record) &&
    (finding?.severity !== "critical" || cause === "reassess" || draft.settings.silentRules.has(rule))
  )
    return;
  if (alert === undefined || alert.closed) {
    if (finding) raiseOrReopen(draft, rule, alert, finding, cause);
    return;
  }
  if (ended !== undefined && alert.severity === "warning") {
    close(draft, alert, "ended", ended);
    return;
  }
  const eventsBefore = draft.pendingAlertEvents.length;
  updateOpenAlert(draft, finding ? withReviewRestored(draft, alert, finding) : alert, verdict, cause);
  if (alert.recheck && draft.pendingAlertEvents.length > eventsBefore) {
    const { recheck, closed } = draft.alertOf(rule) ?? alert;
    const hasEased = closed !== undefined || draft.alertOf(rule)?.severity === "warning";
    // A monitor that still shows a critical condition is no recheck.
    if (cause === "charted" ? hasEased || recheck !== alert.recheck : cause === "monitor" && hasEased)
      markLastEvent(draft, { response: "recheck" });
  }
}

/**
 * A review that a worsening ended covers the alert again, once staff have acknowledged the worsening and the
 * condition is back to what was reviewed.
 */
function withReviewRestored({ record, now }: Draft, alert: Alert, finding: Finding): Alert {
  const { exceededReview: review, acknowledged, severity } = alert;
  if (!review || !acknowledged || alert.review || record.review?.until !== review.until) return alert;
  const suppressedUntil = severity === "warning" ? review.until : undefined;
  const restored = {
    ...alert,
    review,
    exceededReview: undefined,
    suppressedUntil,
    recheck: undefined,
    reminders: undefined,
  };
  return isWorse(restored, finding, now) ? alert : restored;
}

function updateOpenAlert(
  draft: Draft,
  alert: Alert,
  { finding, lingering, confirmedAt = -Infinity }: Verdict,
  cause: Cause,
): void {
  const holds = rank(finding?.severity) >= rank(lingering) ? finding?.severity : lingering;
  const hasRelapsed =
    finding?.severity === alert.severity && alert.condition !== alert.severity && cause === "charted";
  if (finding && (hasRelapsed || isWorse(alert, finding, draft.now)))
    worsen(draft, alert, finding, holds, cause);
  else if (finding && rank(finding.severity) > rank(alert.severity))
    returnToReviewed(draft, alert, finding, cause);
  else if (cause === "time" || cause === "late") return;
  else if (rank(holds) < rank(alert.severity)) downgradeOrRecover(draft, alert, finding, holds);
  else if (finding?.severity === alert.severity) refreshOrRemind(draft, alert, finding, cause);
  else if (cause === "charted" && confirmedAt > (alert.recheck?.since ?? Infinity))
    updateAlert(draft, alert, "updated", { recheck: recheckFrom(draft.now, alert, draft.settings) });
}

function raiseOrReopen(
  draft: Draft,
  rule: string,
  last: Alert | undefined,
  finding: Finding,
  cause: Cause,
): void {
  if (isFromUnderComfortCare(draft, rule, finding)) return;
  const fromMonitor = cause === "monitor";
  if (last?.closed && draft.now < last.closed.rememberUntil && !isWorse(last, finding, draft.now)) {
    if (last.closed.how === "by-clinician" && (cause === "reassess" || cause === "time")) return;
    // A monitor that still sends to a stay that has been handed over would raise the alert with every sample.
    if (fromMonitor && draft.record.nextStay && draft.now < last.closed.at + MINUTE_MS) return;
    if (canReopen(draft, last)) {
      const metSinceAcknowledged = last.acknowledged !== undefined;
      const fields = { fromMonitor, metSinceAcknowledged };
      reopen(draft, last, {
        ...fieldsFromFinding(draft, finding),
        ...fields,
        risenVersion: last.version + 1,
      });
      return;
    }
  }
  raise(draft, rule, finding, { late: cause === "late", fromMonitor });
}

function worsen(
  draft: Draft,
  alert: Alert,
  finding: Finding,
  holds: Severity | undefined,
  cause: Cause,
): void {
  // A critical alert stays critical until it is acknowledged, even if what is new is only a warning.
  const staysCritical = alert.severity === "critical" && (!alert.acknowledged || holds === "critical");
  const severity = staysCritical ? "critical" : finding.severity;
  const sameSeverity = severity === alert.severity;
  const known = knownExtent(alert, draft.now);
  const worst = worstOf(sameSeverity ? known : { ...known, measure: finding.measure }, finding);
  const wasWaiting = isWaiting(alert) && !finding.heldBack;
  const fields: Partial<Alert> = {
    ...fieldsFromFinding(draft, finding),
    ...(wasWaiting ? (sameSeverity ? {} : { escalatedAt: draft.now }) : unacknowledgedFields(draft)),
    // Whoever was last paged hears of the worsening too.
    escalation: rank(severity) < rank(alert.severity) ? 0 : alert.escalation,
    // A warning that was critical for a while is the same warning when it eases again.
    acknowledgements: severity === "critical" ? alert.acknowledgements : undefined,
    exceededReview: alert.review ?? alert.exceededReview,
    condition: rank(holds) < rank(severity) ? holds : severity,
    eased: severity === finding.severity ? undefined : finding,
    severity,
    everCritical: alert.everCritical || severity === "critical",
    late: cause === "late",
    fromMonitor: cause === "monitor",
    onsetAt: sameSeverity ? alert.onsetAt : onsetOf(draft, finding),
    worst,
    worsenedVersion: alert.version + 1,
  };
  updateAlert(draft, alert, "worsened", fields, alert.heldBack ? "new" : "worse");
}

/** The condition had eased, and is critical again, but no worse than was reviewed. */
function returnToReviewed(draft: Draft, alert: Alert, finding: Finding, cause: Cause): void {
  updateAlert(draft, alert, "updated", {
    ...fieldsFromFinding(draft, finding),
    severity: finding.severity,
    fromMonitor: cause === "monitor",
    onsetAt: onsetOf(draft, finding),
    worst: extentOf(finding),
    risenVersion: alert.version + 1,
    suppressedUntil: undefined,
  });
}

/** A reassessment, as after a change of policy, makes no event if it finds what the alert already has. */
function isSameFinding(finding: Finding, known: Finding | undefined): boolean {
  const ordinalsOf = ({ evidence }: Finding): string =>
    readingsOf(evidence)
      .map(({ ordinal }) => ordinal)
      .join();
  return finding.message === known?.message && ordinalsOf(finding) === ordinalsOf(known);
}

export function downgradeOrRecover(
  draft: Draft,
  alert: Alert,
  finding: Finding | undefined,
  holds: Severity | undefined,
  quietForMs?: number,
): void {
  // Nobody is asked to acknowledge a silent alert, so it does not wait for that.
  if (alert.severity === "critical" && !alert.acknowledged && !alert.silent) {
    if (holds === alert.condition && (finding === undefined || isSameFinding(finding, alert.eased))) return;
    const worsenedVersion = rank(holds) > rank(alert.condition) ? alert.version + 1 : alert.worsenedVersion;
    updateAlert(draft, alert, holds ? "updated" : "recovered", {
      condition: holds,
      eased: finding,
      worsenedVersion,
    });
  } else if (holds === undefined) {
    close(draft, alert, "recovered", "recovered");
  } else {
    // From now on, worsening is measured from the warning. Nothing would count as worse than the critical peak.
    updateAlert(draft, alert, "updated", {
      ...(finding && {
        ...fieldsFromFinding(draft, finding),
        ...answeredFields(draft, alert, finding, "warning"),
        worst: withAnswered(finding, "warning", alert, draft.now),
      }),
      severity: "warning",
      condition: "warning",
      escalation: 0,
      specialCase: finding?.specialCase,
      ...suppressionFields(
        draft,
        (alert.acknowledgements ?? 0) + 1,
        quietForMs ?? (alert.review && alert.review.until - draft.now),
      ),
      reminders: undefined,
      recheck: undefined,
    });
  }
}

/** The condition still holds at the alert's severity, which may call for a reminder. */
function refreshOrRemind(draft: Draft, alert: Alert, finding: Finding, cause: Cause): void {
  const hasRisen = isWorseThan(finding, alert.current ?? alert.worst, finding.step);
  const fields = {
    ...fieldsFromFinding(draft, finding),
    fromMonitor: cause === "reassess" ? alert.fromMonitor : cause === "monitor",
    risenVersion: hasRisen ? alert.version + 1 : alert.risenVersion,
  };
  const met = alert.acknowledged !== undefined && cause !== "reassess";
  const isReminderDue = (): boolean =>
    alert.severity === "critical"
      ? cause === "charted" && isRecheck(alert, finding)
      : (alert.suppressedUntil ?? 0) <= draft.now && remindsAfterSuppression(alert, draft.settings);
  if (met && !alert.review && !finding.heldBack && isReminderDue()) {
    updateAlert(draft, alert, "reminded", { ...fields, ...unacknowledgedFields(draft) }, "still-present");
    return;
  }
  const metSinceAcknowledged = met || alert.metSinceAcknowledged;
  // A hospital may have changed its definition, so what was notified under an earlier revision may be on another scale.
  const isRescaled = alert.custom && alert.policyRevision !== draft.env.policy.revision;
  const { measure, flags, scales } = finding;
  const known = knownExtent(alert, draft.now);
  const worst = isRescaled ? { ...known, measure, flags } : { ...known, scales: known.scales ?? scales };
  const relapsed = alert.condition !== finding.severity;
  const unchanged =
    !relapsed &&
    worst.measure === alert.worst.measure &&
    finding.message === alert.message &&
    finding.heldBack === alert.heldBack &&
    fields.fromMonitor === alert.fromMonitor &&
    metSinceAcknowledged === alert.metSinceAcknowledged;
  // A monitor gives a reading every minute, so one that changes nothing makes no event.
  if (unchanged && (cause !== "charted" || optionsOf(alert, draft.settings)?.updatesOnlyOnChange)) return;
  updateAlert(draft, alert, "updated", {
    ...fields,
    worst,
    ...(isRescaled && { answered: undefined, review: alert.review && { ...alert.review, measure, flags } }),
    metSinceAcknowledged,
    worsenedVersion: relapsed ? alert.version + 1 : alert.worsenedVersion,
  });
}
