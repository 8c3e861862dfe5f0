/**
 * A replica that takes over a destination reads on from its cursor. It also compares the open alerts with what
 * the receiver has had, which serves a new destination, a wider choice of wards, and a cursor that is lost or far behind.
 */
import type {
  AlertProgress,
  DestinationStore,
  HeldLease,
  LoggedPage,
} from "../../delivery/destination-store.js";
import { reasonToPage, snapshotPages } from "../../delivery/snapshot-pages.js";
import type { AlertEvent } from "../../encounter/changes.js";
import type { Alert, AlertEventKind } from "../../encounter/judgement/alerts/alert.js";
import { isRefusal } from "../../encounter/refusal.js";
import { isSamePosition } from "../../engine/log/cursor.js";
import type { EventLog } from "../../engine/log/event-log.js";
import type { Position } from "../../engine/store.js";
import { alertsNamedBy } from "./messages.js";
import type { Offer } from "./outbox.js";

/** Reading more of the log than this would keep new pages waiting, for the sake of old ones. */
export const MAX_REPLAYED_ENTRIES = 10_000;

export interface Takeover {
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

/** Returns the last page that named each of these alerts, whether as its subject or as a companion. */
async function readLastPages(
  store: DestinationStore,
  alerts: readonly Alert[],
  head: Position,
): Promise<Map<string, LoggedPage>> {
  const since = new Map<string, number>();
  for (const { encounterId, waitingSince, notifiedAt = waitingSince } of alerts)
    since.set(encounterId, Math.min(since.get(encounterId) ?? Infinity, notifiedAt));
  const pages = await store.readPages(since, head.seq);
  return new Map(pages.flatMap((page) => alertsNamedBy(page.event).map(({ id }) => [id, page] as const)));
}

/**
 * Sorts the alerts that wait for an answer. An alert's last page is sent again as it was, under its own id. If that
 * page was chiefly about an alert that has been answered, or is not in the log, the alert needs a page of its own.
 */
function findPages(
  waiting: readonly Alert[],
  lastPageOf: ReadonlyMap<string, LoggedPage>,
  progress: readonly AlertProgress[],
  replayedAfterSeq: number | undefined,
): { pages: LoggedPage[]; needOwnPage: Alert[] } {
  const waitingIds = new Set(waiting.map(({ id }) => id));
  const settledPageOf = new Map(progress.map(({ alertId, settledPage }) => [alertId, settledPage]));
  const pages = new Set<LoggedPage>();
  const needOwnPage: Alert[] = [];
  for (const alert of waiting) {
    const page = lastPageOf.get(alert.id);
    const settledPage = settledPageOf.get(alert.id) ?? 0;
    if (page === undefined) {
      // A lost signal with no page of its own shares another patient's.
      if (replayedAfterSeq === undefined && settledPage === 0 && !alert.silence) needOwnPage.push(alert);
    } else if (page.seq <= (replayedAfterSeq ?? Infinity)) {
      const named = alertsNamedBy(page.event).find(({ id }) => id === alert.id);
      if (waitingIds.has(page.event.alert.id)) pages.add(page);
      else if (named && settledPage < named.version) needOwnPage.push(alert);
    }
  }
  return { pages: [...pages].sort((a, b) => a.seq - b.seq), needOwnPage };
}

/** Returns the present state of every alert that the receiver knows, or is about to be paged for. */
async function readNews(
  store: DestinationStore,
  stored: readonly AlertProgress[],
  openAlerts: readonly Alert[],
): Promise<AlertEvent[]> {
  const known = new Set(stored.flatMap(({ alertId, closedSeq }) => (closedSeq === undefined ? alertId : [])));
  const open = openAlerts.filter((alert) => known.has(alert.id) || reasonToPage(alert));
  for (const { id } of open) known.delete(id);
  return [...(await store.readAlerts([...known])), ...open].map(presentStateOf);
}

export async function catchUp(
  eventLog: EventLog,
  store: DestinationStore,
  { subscriptionId, confirmed }: HeldLease,
  destination: string,
  now: number,
): Promise<Takeover> {
  const stored = await store.readProgress(subscriptionId);
  const { head, openAlerts, offers: replayed } = await replay(eventLog, confirmed);
  const waiting = openAlerts.filter(reasonToPage);
  const lastPageOf = await readLastPages(store, waiting, head);
  const ownProgress = stored.filter((progress) => progress.destination === destination);
  const { pages, needOwnPage } = findPages(waiting, lastPageOf, ownProgress, replayed && confirmed?.seq);
  const news = replayed ? [] : await readNews(store, stored, openAlerts);
  const ownPages = snapshotPages(needOwnPage, now).map((event) => ({
    ...event,
    recipients: lastPageOf.get(event.alert.id)?.event.recipients,
  }));
  const offers = [
    ...pages.map((page) => ({ ...page, after: undefined })),
    ...(replayed ?? []),
    ...[...news, ...ownPages].map((event) => ({ event, seq: head.seq, after: undefined })),
  ];
  return { head, stored, offers };
}
