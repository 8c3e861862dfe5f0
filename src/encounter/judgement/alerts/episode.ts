/** Every write to an alert goes through `updateAlert`, so that each makes a new version and an event. */

import { type Finding, readingsOf } from "../../../scores/rule.js";
import type { AlertEvent } from "../../changes.js";
import type { Draft } from "../../draft.js";
import { otherWardOf, SERVICE_ACTOR } from "../../encounter-record.js";
import { asFreshPage } from "../paging/fresh-page.js";
import { escalationLevelOf } from "../paging/levels.js";
import { involvesRota, quietTargetOf } from "../paging/recipients.js";
import { LOW_GLUCOSE, optionsOf } from "../paging/reminders.js";
import { extentOf, isWorse, knownExtent, withAnswered } from "../paging/worsening.js";
import type { Alert, AlertEventKind, AlertRef, Closure, PageReason } from "./alert.js";
import { withWhatWasSeen } from "./as-seen.js";

/** The update pages staff if it is given a reason, unless the alert is silent or held back. */
export function updateAlert(
  draft: Draft,
  alert: Alert,
  kind: AlertEventKind,
  fields: Partial<Alert>,
  reason?: PageReason,
): Alert {
  const { id: encounterId, patientId, wardId, bed } = draft.record;
  let next = {
    ...alert,
    patientId,
    wardId,
    bed,
    // A peak that no longer counts must not count again once the alert waits for a new answer.
    worst: knownExtent(alert, draft.now),
    ...fields,
    version: alert.version + 1,
    updatedAt: draft.now,
  };
  if (!next.closed) next.escalation = escalationLevelOf(draft, next);
  const otherWardId = (next.everCritical && otherWardOf(draft.record, draft.now)) || alert.otherWardId;
  if (otherWardId) next.otherWardId = otherWardId === wardId ? undefined : otherWardId;
  const pages = reason !== undefined && !next.silent && !next.heldBack;
  // A reassignment has worked out its own recipients, and leaves the replies of those who stay on.
  if (pages && kind !== "reassigned") next = asFreshPage(draft, next, reason);
  else if (kind === "raised" && !next.silent && involvesRota(draft, next))
    Object.assign(next, quietTargetOf(draft, next));
  if (next.recipients) next.rotaRevision = Math.max(next.rotaRevision ?? 0, draft.env.rota.revision);
  const index = draft.alerts.findIndex(({ rule }) => rule === alert.rule);
  draft.alerts[index === -1 ? draft.alerts.length : index] = next;
  // The patient's next stay notifies instead. An escalation means that the alert has failed to get there.
  const isHandedOver = draft.record.nextStay !== undefined && kind !== "escalated";
  const previousWardId = alert.wardId === wardId ? undefined : alert.wardId;
  draft.pendingAlertEvents.push({
    type: "alert",
    encounterId,
    wardId,
    previousWardId,
    at: draft.now,
    kind,
    notify: pages && !isHandedOver,
    reason,
    heldBack: pages && isHandedOver ? "next-stay" : undefined,
    alert: next,
  });
  return next;
}

/** Adds to the event that was made last. */
export function markLastEvent(
  { pendingAlertEvents }: Draft,
  marks: Pick<AlertEvent, "response" | "heldBack" | "recipients">,
): void {
  const event = pendingAlertEvents.pop();
  if (event) pendingAlertEvents.push({ ...event, ...marks });
}

export function fieldsFromFinding(
  draft: Draft,
  finding: Finding,
): Pick<Alert, "condition" | "message" | "evidence" | "policyRevision"> & Partial<Alert> {
  const { severity, message, evidence, specialCase, heldBack } = finding;
  return {
    condition: severity,
    message: draft.record.patientClass === "unidentified" ? `Unidentified patient: ${message}` : message,
    evidence,
    current: extentOf(finding),
    specialCase,
    heldBack,
    eased: undefined,
    policyRevision: draft.env.policy.revision,
  };
}

/** These fields make an alert wait for a new acknowledgement, from its starting level. */
export function unacknowledgedFields({
  now,
}: Draft): Pick<Alert, "waitingSince" | "escalation" | "escalatedAt"> & Partial<Alert> {
  return {
    waitingSince: now,
    escalation: 0,
    escalatedAt: now,
    heldBy: undefined,
    declined: undefined,
    acknowledged: undefined,
    suppressedUntil: undefined,
    metSinceAcknowledged: undefined,
    reminders: undefined,
    recheck: undefined,
    review: undefined,
  };
}

export function onsetOf(draft: Draft, { evidence }: Finding): number {
  const times = readingsOf(evidence).map((reading) => reading.at);
  return times.length > 0 ? Math.max(...times) : draft.now;
}

/** A new alert keeps what staff lately acknowledged of the same rule, if the last one merely recovered. */
function rememberedFields(draft: Draft, last: Alert | undefined, finding: Finding): Partial<Alert> {
  if (!last?.answered || !isRemembered(draft, last)) return {};
  const { answered, acknowledgements } = last;
  if (isWorse(last, finding, draft.now))
    return finding.severity === "critical" ? { answered, acknowledgements } : { answered };
  const worst =
    finding.heldBack === "no-points"
      ? extentOf(finding)
      : withAnswered(finding, finding.severity, last, draft.now);
  return { answered, acknowledgements, worst };
}

export function raise(
  draft: Draft,
  rule: string,
  finding: Finding,
  fields: Partial<Alert> = {},
  reason: PageReason = "new",
): Alert {
  const { record, now } = draft;
  const ordinal = ++record.alertCount;
  // Alerts stay in the order in which they were raised, because that order breaks a tie over which one
  // notifies.
  const previousIndex = draft.alerts.findIndex((alert) => alert.rule === rule);
  const [last] = previousIndex === -1 ? [] : draft.alerts.splice(previousIndex, 1);
  const alert: Alert = {
    id: draft.env.newAlertId(record.id, ordinal),
    ordinal,
    version: 0,
    encounterId: record.id,
    patientId: record.patientId,
    wardId: record.wardId,
    bed: record.bed,
    rule,
    severity: finding.severity,
    everCritical: finding.severity === "critical",
    ...fieldsFromFinding(draft, finding),
    silent: draft.settings.silentRules.has(rule) || undefined,
    custom: draft.settings.definitions.customNames.has(rule) || undefined,
    late: false,
    fromMonitor: false,
    onsetAt: onsetOf(draft, finding),
    raisedAt: now,
    updatedAt: now,
    worst: extentOf(finding),
    worsenedVersion: 1,
    ...unacknowledgedFields(draft),
    ...rememberedFields(draft, last, finding),
  };
  const isBack = alert.acknowledgements !== undefined && finding.severity === "warning";
  return updateAlert(draft, alert, "raised", fields, isBack ? "still-present" : reason);
}

/** Reopening notifies nobody, and the time that the alert spent closed does not count towards escalation. */
export function reopen(draft: Draft, alert: Alert, fields: Partial<Alert>): void {
  const closedForMs = draft.now - (alert.closed?.at ?? draft.now);
  updateAlert(draft, alert, "reopened", {
    ...fields,
    closed: undefined,
    escalatedAt: alert.escalatedAt + closedForMs,
    waitingSince: fields.heldBack ? draft.now : alert.waitingSince + closedForMs,
  });
}

export function close(
  draft: Draft,
  alert: Alert,
  how: Closure["how"],
  reason: string,
  actor = SERVICE_ACTOR,
  seen?: Pick<AlertRef, "message">,
): Alert {
  const { now, settings } = draft;
  const suppressedUntil =
    alert.suppressedUntil && Math.min(alert.suppressedUntil, now + settings.suppressionMs.longest);
  const rememberUntil = {
    recovered: Math.max(
      now + settings.suppressionMs.reopen,
      suppressedUntil ?? now,
      alert.answered?.at(-1)?.until ?? now,
    ),
    // The closure is remembered for as long as the dismissed reading could raise the alert again.
    "by-clinician": now + Math.max(settings.labAlertMs, settings.vitalAlertMs),
    withdrawn: now,
    ended: now,
  }[how];
  const condition = how === "recovered" ? undefined : alert.condition;
  return updateAlert(draft, alert, how === "withdrawn" ? "withdrawn" : "closed", {
    // A review was of the episode that has ended, and must not hold back the next.
    review: undefined,
    exceededReview: undefined,
    suppressedUntil,
    condition,
    closed: { how, ...withWhatWasSeen(draft.signedBy({ actor, reason }), alert, seen), rememberUntil },
  });
}

/** A closed alert is remembered if it recovered lately, and a new one would reach the same people. */
function isRemembered(
  { now, record, settings }: Draft,
  { closed, wardId, rule, silent = false }: Alert,
): boolean {
  return (
    closed?.how === "recovered" &&
    now < closed.rememberUntil &&
    wardId === record.wardId &&
    closed.at >= (record.wardSince ?? -Infinity) &&
    silent === settings.silentRules.has(rule)
  );
}

/** A warning that comes back no worse is reopened without a page, unless its reminder is due. */
export function canReopen(draft: Draft, last: Alert): boolean {
  const { closed, severity, rule, acknowledged, suppressedUntil = -Infinity } = last;
  if (!closed || !isRemembered(draft, last) || severity === "critical" || rule === LOW_GLUCOSE) return false;
  if (!acknowledged) return draft.now < closed.at + draft.settings.suppressionMs.reopen;
  return draft.now < suppressedUntil || Boolean(optionsOf(last, draft.settings)?.returnsQuietly);
}
