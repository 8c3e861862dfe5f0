import { describeDuration } from "../../../clinical/time.js";
import { ESCALATION_LEVELS } from "../../../policy/levels.js";
import type { CommandOf } from "../../commands.js";
import type { Draft } from "../../draft.js";
import type { Attribution } from "../../encounter-record.js";
import { isInHospital } from "../../encounter-record.js";
import { Refusal } from "../../refusal.js";
import { noteDoctorHasAnswered } from "../comfort-care.js";
import { DOCTOR } from "../paging/levels.js";
import { answeredFields, recheckFrom, suppressionFields } from "../paging/reminders.js";
import { closeIfRuleEnded, reassessRule } from "../reassess.js";
import { plainWarning } from "../rules/patient-rule.js";
import { endSignals, SIGNAL_LOST_PREFIX } from "../rules/signal-lost.js";
import { OVERDUE } from "../schedule.js";
import type { Alert } from "./alert.js";
import { hasPagedSinceAcknowledged, isWaiting } from "./alert.js";
import { closeWithStay } from "./end-of-stay.js";
import {
  close,
  fieldsFromFinding,
  markLastEvent,
  raise,
  unacknowledgedFields,
  updateAlert,
} from "./episode.js";
import { downgradeOrRecover } from "./lifecycle.js";

/**
 * Returns undefined if the alert has closed meanwhile. Refuses if it has worsened since the version that
 * the caller saw.
 */
export function openAlertAsSeen(draft: Draft, id: string, version: number | undefined): Alert | undefined {
  const alert = draft.openAlerts().find((candidate) => candidate.id === id);
  if (alert === undefined || version === undefined) return alert;
  if (version > alert.version)
    throw new Refusal("invalid", `version: the alert is at version ${alert.version}, not ${version}`);
  if (version < alert.worsenedVersion) {
    throw new Refusal(
      "precondition",
      `the ${alert.rule} alert has worsened, or moved to another ward, since version ${version}; it is now at version ${alert.version}`,
    );
  }
  return alert;
}

export function acknowledge(draft: Draft, command: CommandOf<"acknowledge">): void {
  const { suppressForMs } = command;
  const { longest } = draft.settings.suppressionMs;
  if (suppressForMs !== undefined && (suppressForMs < 0 || suppressForMs > longest))
    throw new Refusal("invalid", `suppress_for: must be from 0 to ${describeDuration(longest)}`);
  for (const { id, version } of command.alerts) {
    const seen = openAlertAsSeen(draft, id, version);
    if (seen === undefined) continue;
    const isRetry =
      version < seen.version &&
      seen.acknowledged?.actor === command.actor &&
      seen.acknowledged.reason === command.reason;
    // An acknowledged critical alert that has paged again is answered again, but not by a retry of that answer.
    if (!isRetry || hasPagedSinceAcknowledged(seen))
      answer(draft, seen, draft.signedBy(command), "acknowledgement", suppressForMs);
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
  close(draft, alert, "by-clinician", command.reason, command.actor);
  endSignals(draft, ({ code }) => alert.rule === SIGNAL_LOST_PREFIX + code, command);
}

export function liftSuppression(draft: Draft, { alertId }: CommandOf<"lift-suppression">): void {
  const alert = draft.alerts.find(({ id }) => id === alertId);
  if (alert === undefined || (alert.suppressedUntil ?? 0) <= draft.now) {
    throw new Refusal("precondition", "the alert is not suppressed");
  }
  const closed = alert.closed && { ...alert.closed, rememberUntil: draft.now };
  updateAlert(draft, alert, "updated", { suppressedUntil: draft.now, review: undefined, closed });
}

/** A second concern about the same patient notifies again, and never lowers the first. */
export function raiseConcern(draft: Draft, command: CommandOf<"concern">): void {
  const { actor, actorName = actor, reason, level, critical } = command;
  if (draft.record.dischargedAt !== undefined)
    throw new Refusal("precondition", "the patient has been discharged");
  const open = draft.findOpenAlert("concern");
  const severity = critical || open?.severity === "critical" ? "critical" : "warning";
  const finding = {
    ...plainWarning(`Concern raised by ${actorName}: ${reason.replace(/\s+/g, " ")}`),
    severity,
  } as const;
  const chosenLevel = level && ESCALATION_LEVELS.indexOf(level);
  if (open === undefined) {
    raise(draft, "concern", finding, { chosenLevel });
    return;
  }
  const fields: Partial<Alert> = {
    ...fieldsFromFinding(draft, finding),
    ...(open.acknowledged
      ? unacknowledgedFields(draft)
      : severity !== open.severity && { escalatedAt: draft.now }),
    severity,
    everCritical: open.everCritical || severity === "critical",
    escalation: open.escalation,
    chosenLevel: chosenLevel ?? open.chosenLevel,
    worsenedVersion: open.version + 1,
  };
  updateAlert(draft, open, "worsened", fields, "worse");
}
