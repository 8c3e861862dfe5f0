/** These are the pure rules about messages: what each is called, which are passed on, and which have ceased to matter. */
import { hash } from "node:crypto";
import type { AlertEvent } from "../../encounter/changes.js";
import type { AlertEventKind, AlertRef } from "../../encounter/judgement/alerts/alert.js";

/** A receiver that has been paged for an alert is also told of these. New evidence that is no worse is left out. */
const NEWS: ReadonlySet<AlertEventKind> = new Set([
  "acknowledged",
  "accepted",
  "declined",
  "recovered",
  "transferred",
]);

export function messageId(...parts: readonly unknown[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 20);
}

/**
 * A version alone could name two events: a restored database counts again, and replicas decide provisional
 * alerts apart. Those replicas' times differ, so a provisional event goes by how bad the alert is.
 */
export function alertMessageId(
  destination: string,
  { alert, notify }: AlertEvent,
  provisional: boolean,
): string {
  const { id, version, updatedAt, worst } = alert;
  return messageId(destination, id, version, notify, provisional ? [worst.measure, worst.flags] : updatedAt);
}

/** Returns the event as it goes to a receiver that it does not page, or undefined if it is no news. */
export function asNews(event: AlertEvent): AlertEvent | undefined {
  if (!event.alert.closed && !NEWS.has(event.kind)) return undefined;
  return event.notify ? { ...event, notify: false, reason: undefined, companions: undefined } : event;
}

export function alertsNamedBy({ alert, companions = [] }: AlertEvent): AlertRef[] {
  return [alert, ...companions];
}

/** A feed's alert has no encounter, so it is kept in order with the others of its ward. */
export function patientKeyOf({ encounterId, wardId }: Pick<AlertEvent, "encounterId" | "wardId">): string {
  return encounterId || `\n${wardId}`;
}

/** After this news, the receiver's people need no longer be paged for the alert. */
function endsWait({ kind, alert }: AlertEvent): boolean {
  return alert.closed !== undefined || kind === "acknowledged" || kind === "transferred";
}

/**
 * Of one patient's events, oldest first, finds those that later ones have made needless. A page is needless only
 * if every alert that it names has been answered or paged for again.
 */
export function findSuperseded(events: readonly AlertEvent[]): Set<AlertEvent> {
  const superseded = new Set<AlertEvent>();
  const needsNoPage = new Set<string>();
  const hasLaterEvent = new Set<string>();
  for (const event of [...events].reverse()) {
    const { id, closed } = event.alert;
    if (event.notify && !closed) {
      const named = alertsNamedBy(event);
      if (named.every((alert) => needsNoPage.has(alert.id))) superseded.add(event);
      // A page for a change of shift names only the newcomers, so the others still need the one before it.
      if (event.kind !== "reassigned") for (const alert of named) needsNoPage.add(alert.id);
    } else {
      if (hasLaterEvent.has(id)) superseded.add(event);
      if (endsWait(event)) needsNoPage.add(id);
    }
    hasLaterEvent.add(id);
  }
  return superseded;
}
