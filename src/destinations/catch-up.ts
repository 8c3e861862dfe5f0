/**
 * A replica that takes over a destination reads on from its cursor. It also compares the open alerts with what
 * the receiver has had, which serves a new destination, a wider choice of wards, and a cursor that is lost or far behind.
 */
import type { AlertProgress, DestinationStore, LoggedPage } from "../delivery/destination-store.js";
import { reasonToPage, snapshotPages } from "../delivery/snapshot-pages.js";
import type { AlertEvent } from "../encounter/changes.js";
import type { Alert, AlertEventKind } from "../encounter/judgement/alerts/alert.js";
import { isRefusal } from "../encounter/refusal.js";
import { isSamePosition } from "../engine/log/cursor.js";
import type { EventLog } from "../engine/log/event-log.js";
import type { Position } from "../engine/store.js";
import { alertsNamedBy } from "./messages.js";
import type { Offer } from "./outbox.js";

/** Reading more of the log than this would keep new pages waiting, for the sake of old ones. */
export const MAX_REPLAYED_ENTRIES = 10_000;

export interface CatchUp {
  readonly head: Position;
  readonly stored: readonly AlertProgress[];
  /** These are in the order in which they happened. An outbox passes over those that its receiver has had. */
  readonly offers: readonly Offer[];
}

interface Replay {
  readonly head: Position;
  readonly openAlerts: readonly Alert[];
  /** This is undefined if the log could not be read from the cursor. */
  readonly offers: readonly Offer[] | undefined;
}

async function replay(eventLog: EventLog, cursor: Position | undefined): Promise<Replay> {
  const atHead = (offers?: Offer[]): Replay => ({
    head: eventLog.head,
    openAlerts: eventLog.openAlerts(),
    offers,
  });
  await eventLog.catchUp();
  if (cursor === undefined || eventLog.head.seq - cursor.seq > MAX_REPLAYED_ENTRIES) return atHead();
  const offers: Offer[] = [];
  try {
    for (let after = cursor; !isSamePosition(after, eventLog.head); ) {
      // A read from PostgreSQL can run ahead of the replica's own reader.
      if (after.seq >= eventLog.head.seq) await eventLog.catchUp();
      for (const { seq, stamp, event } of await eventLog.readAfter(after)) {
        if (event.type === "alert") offers.push({ event, seq, after });
        after = { seq, stamp };
      }
    }
    return atHead(offers);
  } catch (error) {
    if (isRefusal(error, "out-of-range")) return atHead();
    throw error;
  }
}

function kindOf({ closed, acknowledged, condition, accepted, recheck }: Alert): AlertEventKind {
  if (closed) return closed.how === "withdrawn" ? "withdrawn" : "closed";
  // An acknowledgement would be taken to answer the page for a recheck that was missed after it.
  if (acknowledged && !recheck?.missed) return "acknowledged";
  if (condition === undefined) return "recovered";
  return accepted ? "accepted" : "updated";
}

/** This stands for all the news of an alert that was not read from the log. */
function presentStateOf(alert: Alert): AlertEvent {
  const { encounterId, wardId, updatedAt: at } = alert;
  return { type: "alert", kind: kindOf(alert), notify: false, alert, encounterId, wardId, at };
}

function readPagesOf(
  store: DestinationStore,
  waiting: readonly Alert[],
  head: Position,
): Promise<LoggedPage[]> {
  const since = new Map<string, number>();
  for (const { encounterId, waitingSince, notifiedAt = waitingSince } of waiting)
    since.set(encounterId, Math.min(since.get(encounterId) ?? Infinity, notifiedAt));
  return store.readPages(since, head.seq);
}

export async function catchUp(
  eventLog: EventLog,
  store: DestinationStore,
  subscription: { readonly subscriptionId: number; readonly confirmed: Position | undefined },
  destination: string,
  now: number,
): Promise<CatchUp> {
  const stored = await store.readProgress(subscription.subscriptionId);
  const { head, openAlerts, offers: replayed } = await replay(eventLog, subscription.confirmed);
  const replayedFromSeq = replayed ? (subscription.confirmed?.seq ?? 0) : Infinity;
  const waiting = new Map(openAlerts.filter(reasonToPage).map((alert) => [alert.id, alert]));
  const lastPageOf = new Map<string, LoggedPage>();
  for (const page of await readPagesOf(store, [...waiting.values()], head))
    for (const { id } of alertsNamedBy(page.event)) lastPageOf.set(id, page);

  // A page is sent again as it was, under its own id, unless it is chiefly about an alert that has been answered.
  const settledPages = new Map(
    stored.filter((each) => each.destination === destination).map((each) => [each.alertId, each.settledPage]),
  );
  const pages = new Set<LoggedPage>();
  const needNewPage: Alert[] = [];
  for (const alert of waiting.values()) {
    const page = lastPageOf.get(alert.id);
    if (page && page.seq > replayedFromSeq) continue;
    const { version = 1 } = (page && alertsNamedBy(page.event).find(({ id }) => id === alert.id)) ?? {};
    if (page && waiting.has(page.event.alert.id)) pages.add(page);
    // A lost signal with no page of its own shares another patient's.
    else if ((settledPages.get(alert.id) ?? 0) < version && (page || (!replayed && !alert.silence)))
      needNewPage.push(alert);
  }
  const newPages = snapshotPages(needNewPage, now).map((event) => ({
    seq: head.seq,
    event: { ...event, recipients: lastPageOf.get(event.alert.id)?.event.recipients },
  }));

  const open = new Map(openAlerts.map((alert) => [alert.id, alert]));
  const known = new Set(
    stored.filter(({ closedSeq }) => closedSeq === undefined).map(({ alertId }) => alertId),
  );
  const closed = replayed ? [] : await store.readAlerts([...known].filter((id) => !open.has(id)));
  const changed = replayed
    ? []
    : [...closed, ...openAlerts.filter(({ id }) => known.has(id) || waiting.has(id))];
  const news = changed.map((alert) => ({ seq: head.seq, event: presentStateOf(alert) }));

  const holdingCursor = (page: LoggedPage): Offer => ({ ...page, after: undefined });
  const earlier = [...pages].sort((a, b) => a.seq - b.seq).map(holdingCursor);
  return {
    head,
    stored,
    offers: [...earlier, ...(replayed ?? []), ...[...news, ...newPages].map(holdingCursor)],
  };
}
