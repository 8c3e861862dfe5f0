/** Keeps each open alert with the people who are on duty, as shifts and beds change. */

import type { Draft } from "../../draft.js";
import { type Alert, isHeld, isWaiting, type Recipient } from "../alerts/alert.js";
import { markLastEvent, updateAlert } from "../alerts/episode.js";
import { INCOMPLETE } from "../schedule.js";
import { withHoldEnded } from "./fresh-page.js";
import { DOCTOR } from "./levels.js";
import {
  includesPerson,
  involvesRota,
  levelOnDuty,
  mergeRecipients,
  type PageTarget,
  pageTargetOf,
  quietTargetOf,
} from "./recipients.js";

/** A replica that has yet to read a change of the rota must not undo what another has done about it. */
function hasOldRota({ env }: Draft, { rotaRevision = 0 }: Alert): boolean {
  return env.rota.revision < rotaRevision;
}

export function reassignmentDueAt({ env, now }: Draft, alert: Alert): number {
  const { closed, silent, wardId, otherWardId, bed } = alert;
  if (closed || silent) return Infinity;
  const onOtherWard = otherWardId === undefined ? Infinity : env.rota.nextChangeAfter(otherWardId, "", now);
  return Math.min(env.rota.nextChangeAfter(wardId, bed, now), onOtherWard);
}

export function reassignAlerts(draft: Draft): void {
  for (const alert of draft.alerts) {
    if (alert.closed || alert.silent || !involvesRota(draft, alert) || hasOldRota(draft, alert)) continue;
    reassign(draft, alert);
  }
}

/** An acknowledged critical alert still needs its recheck, and a review has a page of its own when it ends. */
function needsAttention(alert: Alert): boolean {
  if (isWaiting(alert)) return alert.rule !== INCOMPLETE && !isHeld(alert);
  return alert.severity === "critical" && !alert.review && !alert.heldBack;
}

/** Gives the alert's recipients who have gone off duty, or whose beds the patient has left. */
function leaversOf(draft: Draft, alert: Alert, { recipients }: PageTarget): Recipient[] {
  const hasMoved = draft.recordBefore.bed !== alert.bed;
  return (alert.recipients ?? []).filter(
    ({ personId }) =>
      !includesPerson(recipients, personId) &&
      (hasMoved || levelOnDuty(draft, alert, personId) === undefined),
  );
}

function currentTargetOf(draft: Draft, alert: Alert): PageTarget {
  if (isHeld(alert) || !(isWaiting(alert) || needsAttention(alert))) return quietTargetOf(draft, alert);
  const full = pageTargetOf(draft, alert);
  if (isWaiting(alert) || alert.noResponder || !full.noResponder) return full;
  // An acknowledged alert calls on the whole ward only when the last person who could deal with it goes.
  const quiet = quietTargetOf(draft, alert);
  const isAble = ({ level }: Recipient): boolean => level >= Math.min(alert.escalation, DOCTOR);
  return leaversOf(draft, alert, quiet).some(isAble) && !quiet.recipients?.some(isAble) ? full : quiet;
}

/** Those who stay on are not paged again, unless nobody else is left or they had been told to leave it to another. */
function whomToTell(before: Alert, after: PageTarget, accepterHasLeft: boolean): readonly Recipient[] {
  const { recipients = [] } = after;
  if (after.noResponder && !before.noResponder) return recipients;
  const isNewTo = ({ personId, level }: Recipient): boolean =>
    (level > before.escalation && after.escalation > before.escalation) ||
    (!includesPerson(before.recipients, personId) && personId !== before.accepted?.actor);
  const newcomers = recipients.filter(isNewTo);
  if (!accepterHasLeft) return newcomers;
  const canTakeOver = ({ level }: Recipient): boolean => level >= (before.accepted?.level ?? 0);
  if (newcomers.some(canTakeOver)) return newcomers;
  return recipients.some(canTakeOver)
    ? (mergeRecipients(newcomers, recipients.filter(canTakeOver)) ?? [])
    : recipients;
}

/** A list that has merely become shorter, as when a critical alert eases, is worth no event of its own. */
function hasChanged(draft: Draft, alert: Alert, target: PageTarget): boolean {
  const { escalation, recipients = [], noResponder, hasRota } = target;
  if (hasRota !== alert.hasRota) return true;
  if (escalation !== alert.escalation || Boolean(noResponder) !== Boolean(alert.noResponder)) return true;
  return (
    recipients.some(({ personId }) => !includesPerson(alert.recipients, personId)) ||
    leaversOf(draft, alert, target).length > 0
  );
}

function reassign(draft: Draft, before: Alert): void {
  const { accepted } = before;
  const accepterHasLeft =
    accepted?.level !== undefined && levelOnDuty(draft, before, accepted.actor) === undefined;
  const alert = accepterHasLeft ? withHoldEnded(draft, before) : before;
  const target = currentTargetOf(draft, alert);
  if (!accepterHasLeft && !hasChanged(draft, before, target)) return;

  const fields = { ...target, ...(target.escalation > alert.escalation && { escalatedAt: draft.now }) };
  // After downtime, a page that has yet to be sent may be for people who have gone home since it fell due.
  const unsent = draft.pendingAlertEvents.findLast((event) => event.notify && event.alert.id === alert.id);
  if (unsent) {
    updateAlert(draft, alert, "reassigned", fields, unsent.reason);
    return;
  }
  const told = whomToTell(before, target, accepterHasLeft);
  // A page that names nobody still reaches the fallback, or the subscribers of a ward that has no rota.
  const isNews =
    accepterHasLeft || target.escalation > before.escalation || (target.noResponder && !before.noResponder);
  const pages = needsAttention(alert) && (told.length > 0 || isNews);
  const reason = draft.recordBefore.bed === alert.bed ? "shift-change" : "moved";
  updateAlert(draft, alert, "reassigned", fields, pages ? reason : undefined);
  if (pages) markLastEvent(draft, { recipients: told });
}
