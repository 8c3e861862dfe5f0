import { describeDuration } from "../../../clinical/time.js";
import type { CommandOf } from "../../commands.js";
import type { Draft } from "../../draft.js";
import type { Attribution } from "../../encounter-record.js";
import { isInHospital } from "../../encounter-record.js";
import { Refusal } from "../../refusal.js";
import { noteDoctorHasAnswered } from "../comfort-care.js";
import { DOCTOR } from "../paging/levels.js";
import { answeredFields, recheckFrom, suppressionFields } from "../paging/reminders.js";
import { closeIfRuleEnded, reassessRule } from "../reassess.js";
import { endSignals, SIGNAL_LOST_PREFIX } from "../rules/signal-lost.js";
import { OVERDUE } from "../schedule.js";
import type { Alert } from "./alert.js";
import { hasPagedSinceAcknowledged, isWaiting } from "./alert.js";
import { openAlertAsSeen, withWhatWasSeen } from "./as-seen.js";
import { closeWithStay } from "./end-of-stay.js";
import { close, markLastEvent, updateAlert } from "./episode.js";
import { downgradeOrRecover } from "./lifecycle.js";

export function acknowledge(draft: Draft, command: CommandOf<"acknowledge">): void {
  const { suppressForMs } = command;
  const { longest } = draft.settings.suppressionMs;
  if (suppressForMs !== undefined && (suppressForMs < 0 || suppressForMs > longest))
    throw new Refusal("invalid", `suppress_for: must be from 0 to ${describeDuration(longest)}`, {
      reason: "outside-period",
      maxMs: longest,
    });
  for (const { id, version, message } of command.alerts) {
    const seen = openAlertAsSeen(draft, id, version);
    if (seen === undefined) continue;
    const isSameAnswer =
      version < seen.version &&
      seen.acknowledged?.actor === command.actor &&
      seen.acknowledged.reason === command.reason;
    // An acknowledged critical alert that has paged again is answered again, but not by a retry of that answer.
    if (!isSameAnswer || hasPagedSinceAcknowledged(seen))
      answer(
        draft,
        seen,
        withWhatWasSeen(draft.signedBy(command), seen, { message }),
        "acknowledgement",
        suppressForMs,
      );
  }
}

/** A review answers an alert as an acknowledgement does, and passes it with `review` already set. */
export function answer(
  draft: Draft,
  seen: Alert,
  by: Attribution,
  response: "acknowledgement" | "review",
  quietForMs?: number,
): void {
  const { rule, severity, condition, current = seen.worst, acknowledgements = 0 } = seen;
  const isCritical = severity === "critical";
  const waitsForRecheck = condition === "critical" && !seen.review;
  const alert = updateAlert(draft, seen, "acknowledged", {
    acknowledged: by,
    accepted: seen.accepted && { ...seen.accepted, holdsUntil: undefined },
    noResponder: undefined,
    ...(!seen.heldBack && answeredFields(draft, seen, current, severity)),
    ...(!isCritical &&
      !seen.review &&
      suppressionFields(draft, acknowledgements + Number(isWaiting(seen)), quietForMs)),
    // These two rules are met by the lack of readings, so they count as still met until a reading ends them.
    metSinceAcknowledged:
      rule === OVERDUE || rule.startsWith(SIGNAL_LOST_PREFIX) || (seen.review && seen.metSinceAcknowledged),
    reminders: waitsForRecheck ? (seen.reminders ?? { sent: 0, since: draft.now }) : undefined,
    recheck: waitsForRecheck
      ? (seen.recheck ?? recheckFrom(seen.acknowledged?.at ?? draft.now, seen, draft.settings))
      : undefined,
  });
  markLastEvent(draft, { response });
  const ended = draft.record.dischargedAt === undefined ? "acknowledged" : "acknowledged after discharge";
  if (!isInHospital(draft.record)) closeWithStay(draft, alert, ended, by.actor);
  else if (closeIfRuleEnded(draft, alert)) reassessRule(draft, rule);
  else if (condition !== severity) downgradeOrRecover(draft, alert, alert.eased, condition, quietForMs);
  if (seen.escalation >= DOCTOR) noteDoctorHasAnswered(draft, by);
}

export function closeByClinician(draft: Draft, command: CommandOf<"close-alert">): void {
  const alert = openAlertAsSeen(draft, command.alertId, command.version);
  if (alert === undefined) return;
  close(draft, alert, "by-clinician", command.reason, command.actor, command);
  endSignals(draft, ({ code }) => alert.rule === SIGNAL_LOST_PREFIX + code, command);
}

export function liftSuppression(draft: Draft, { alertId }: CommandOf<"lift-suppression">): void {
  const alert = draft.alerts.find(({ id }) => id === alertId);
  if (alert === undefined || (alert.suppressedUntil ?? 0) <= draft.now) {
    throw new Refusal("precondition", "the alert is not suppressed", { reason: "not-suppressed" });
  }
  const closed = alert.closed && { ...alert.closed, rememberUntil: draft.now };
  updateAlert(draft, alert, "updated", { suppressedUntil: draft.now, review: undefined, closed });
}
