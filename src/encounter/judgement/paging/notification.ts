/**
 * When one set or timer triggers several of a patient's alerts, only one notifies, so that staff are paged
 * once.
 */

import { rank } from "../../../scores/rule.js";
import type { AlertEvent } from "../../changes.js";
import type { Draft } from "../../draft.js";
import type { Alert, AlertEventKind, AlertRef, HoldReason } from "../alerts/alert.js";
import { addRemindersToPage } from "./next-page.js";
import { reassignAlerts } from "./reassignment.js";
import { involvesRota, mergeRecipients, pageTargetOf } from "./recipients.js";
import { noteSharedPage, wardWasJustNotified } from "./shared-page.js";

/**
 * A reminder that is going out early never leads. Of the rest, the most severe alert goes first. A tie goes to one
 * with no responder, so that the fallback is paged, then to the one that has escalated furthest, and then to the primary score.
 */
function byPrecedence(
  { alert: a, heldBack: aIsEarly }: AlertEvent,
  { alert: b, heldBack: bIsEarly }: AlertEvent,
): number {
  return (
    Number(aIsEarly !== undefined) - Number(bIsEarly !== undefined) ||
    rank(b.severity) - rank(a.severity) ||
    Number(b.noResponder !== undefined) - Number(a.noResponder !== undefined) ||
    b.escalation - a.escalation ||
    Number(b.evidence.score?.primary ?? false) - Number(a.evidence.score?.primary ?? false)
  );
}

/** An alert that changed twice pages once, and one that has closed meanwhile not at all. */
function stillNotifying(draft: Draft): AlertEvent[] {
  const byAlert = new Map<string, AlertEvent>();
  for (const event of draft.pendingAlertEvents) {
    if (event.alert.closed) byAlert.delete(event.alert.id);
    else if (event.notify) {
      const isShared = wardWasJustNotified(draft, event);
      noteSharedPage(draft, event, isShared);
      if (!isShared) byAlert.set(event.alert.id, event);
    }
  }
  return [...byAlert.values()];
}

/** Of one patient's events that would each notify, only one does. It names the others as its companions. */
function chooseNotifyingEvent(events: readonly AlertEvent[]): {
  notifyingEvent: AlertEvent | undefined;
  companions: AlertRef[];
  /** The one page must reach everyone whom any of its alerts is for. */
  escalation: number;
} {
  const [notifyingEvent, ...others] = [...events].sort(byPrecedence);
  return {
    notifyingEvent,
    companions: others.map(({ alert: { id, version, rule } }) => ({ id, version, rule })),
    escalation: Math.max(...events.map(({ alert }) => alert.escalation)),
  };
}

function recipientsOf({ recipients, alert }: AlertEvent): AlertEvent["recipients"] {
  return recipients ?? alert.recipients;
}

/** Makes one page of a patient's events, outside a decision. They keep their order. */
export function asOnePage(events: readonly AlertEvent[]): AlertEvent[] {
  const { notifyingEvent, companions, escalation } = chooseNotifyingEvent(events);
  const recipients = mergeRecipients(...events.map(recipientsOf));
  return events.map((event) =>
    event === notifyingEvent
      ? { ...event, notify: true, companions, recipients, alert: { ...event.alert, escalation } }
      : { ...event, notify: false, reason: undefined, heldBack: "with-another-page" },
  );
}

const SAYS_IT_HOLDS: ReadonlySet<AlertEventKind> = new Set(["raised", "updated", "worsened", "reopened"]);

function whyNotPaged(draft: Draft, event: AlertEvent): HoldReason | undefined {
  const { alert, kind, notify, heldBack } = event;
  if (notify) return wardWasJustNotified(draft, event) ? "ward-told" : "with-another-page";
  if (heldBack || alert.closed || alert.condition === undefined || !SAYS_IT_HOLDS.has(kind)) return heldBack;
  if (alert.silent) return "silent";
  return alert.heldBack ?? (alert.review ? "reviewed" : alert.acknowledged ? "acknowledged" : "no-worse");
}

export function emitAlertEvents(draft: Draft): void {
  reassignAlerts(draft);
  if (draft.pendingAlertEvents.length === 0) return;
  addRemindersToPage(draft);
  const pages = stillNotifying(draft);
  const { notifyingEvent, companions, escalation } = chooseNotifyingEvent(pages);
  let notified: Partial<Alert> | undefined;
  for (const event of draft.pendingAlertEvents) {
    if (event === notifyingEvent) {
      notified = { id: event.alert.id, notifiedAt: event.at, ...raisedTo(draft, event.alert, escalation) };
      const alert = markNotified(draft, event.alert, notified);
      const recipients = mergeRecipients(...pages.map(recipientsOf), notified.recipients);
      draft.changes.events.push({ ...event, alert, companions, recipients });
    } else {
      const alert =
        event.alert.id === notified?.id ? markNotified(draft, event.alert, notified) : event.alert;
      draft.changes.events.push({
        ...event,
        alert,
        recipients: alert.recipients,
        notify: false,
        reason: undefined,
        heldBack: whyNotPaged(draft, event),
      });
    }
  }
  draft.pendingAlertEvents = [];
}

/** The alert that leads a page takes the level of its highest companion, and so has that level's people too. */
function raisedTo(draft: Draft, alert: Alert, escalation: number): Partial<Alert> {
  const isWidened = escalation > alert.escalation && involvesRota(draft, alert);
  return isWidened ? pageTargetOf(draft, { ...alert, escalation }) : { escalation };
}

function markNotified(draft: Draft, alert: Alert, notified: Partial<Alert>): Alert {
  const marked = { ...alert, ...notified };
  const index = draft.alerts.indexOf(alert);
  if (index !== -1) draft.alerts[index] = marked;
  return marked;
}
