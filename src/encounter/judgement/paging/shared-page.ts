/**
 * When a source stops for a whole ward, one patient's alert carries the page. That alert may never be committed, or
 * may end or leave the ward unanswered. So each of the others keeps checking for it, and pages if it has gone.
 */

import { MINUTE_MS, SECOND_MS } from "../../../clinical/time.js";
import type { AlertEvent } from "../../changes.js";
import type { Draft, SilenceNotification } from "../../draft.js";
import type { EncounterRecord } from "../../encounter-record.js";
import type { SharedPage } from "../../monitor-state.js";
import { NotLoaded } from "../../record/archive.js";
import { type Alert, isWaiting } from "../alerts/alert.js";
import { updateAlert } from "../alerts/episode.js";

/** A source's last samples for different beds are this close together when it fails as a whole. */
const SAME_SILENCE_MS = 10 * SECOND_MS;
export const SAME_PAGE_MS = MINUTE_MS;
const CHECK_MS = 5 * SECOND_MS;
/** This is long enough for a page to be committed, and for a source that is coming back to reach every bed. */
const CONFIRM_MS = 2 * SECOND_MS;

export function silenceNotificationOf(alert: Alert): SilenceNotification | undefined {
  const { silence, notifiedAt, encounterId, wardId, acknowledged, closed } = alert;
  if (silence === undefined || notifiedAt === undefined || closed) return undefined;
  return { ...silence, notifiedAt, encounterId, wardId, isAcknowledged: acknowledged !== undefined };
}

function isSameSilence(a: SilenceNotification, b: SilenceNotification): boolean {
  return a.wardId === b.wardId && a.source === b.source && Math.abs(a.since - b.since) <= SAME_SILENCE_MS;
}

/** Two patients of one ward share a page if the same source stopped sending for both at once. */
export function shareOnePage(a: SilenceNotification, b: SilenceNotification): boolean {
  return (
    a.encounterId !== b.encounterId &&
    isSameSilence(a, b) &&
    Math.abs(a.notifiedAt - b.notifiedAt) <= SAME_PAGE_MS
  );
}

function pagesSent({ env }: Draft): readonly SilenceNotification[] {
  if (env.silences === undefined) throw new NotLoaded({ silences: true });
  return env.silences;
}

export function wardWasJustNotified(draft: Draft, { at, alert }: AlertEvent): boolean {
  const own = alert.silence && silenceNotificationOf({ ...alert, notifiedAt: at });
  return own !== undefined && pagesSent(draft).some((earlier) => shareOnePage(earlier, own));
}

/** Call this for each event that would notify, with whether another patient's page stands for it. */
export function noteSharedPage({ record, env }: Draft, { at, alert }: AlertEvent, isShared: boolean): void {
  if (alert.silence === undefined) return;
  const others = record.sharedPages?.filter(({ alertId }) => alertId !== alert.id) ?? [];
  const own = { alertId: alert.id, since: at, checkAt: env.now + CONFIRM_MS, wasFound: false };
  setSharedPages(record, isShared ? [...others, own] : others);
}

function setSharedPages(record: EncounterRecord, pages: readonly SharedPage[]): void {
  record.sharedPages = pages.length > 0 ? pages : undefined;
}

export function sharedPageDueAt({ record }: Draft): number {
  return record.sharedPages ? Math.min(...record.sharedPages.map(({ checkAt }) => checkAt)) : Infinity;
}

export function runSharedPageTimers(draft: Draft): void {
  const { record, now } = draft;
  if (record.sharedPages === undefined) return;
  setSharedPages(
    record,
    record.sharedPages.flatMap((shared) => (shared.checkAt <= now ? (check(draft, shared) ?? []) : shared)),
  );
}

/** Returns the next check. Only the pages of the present can be read, so a late tick makes one check and not many. */
function check(draft: Draft, shared: SharedPage): SharedPage | undefined {
  const alert = draft.alerts.find(({ id }) => id === shared.alertId);
  const own = alert && isWaiting(alert) && silenceNotificationOf({ ...alert, notifiedAt: shared.since });
  if (!own) return undefined;
  const pages = pagesSent(draft).filter(
    (sent) =>
      sent.encounterId !== own.encounterId &&
      isSameSilence(sent, own) &&
      sent.notifiedAt >= shared.since - SAME_PAGE_MS,
  );
  if (pages.some(({ isAcknowledged }) => isAcknowledged)) return undefined;
  if (pages.length > 0) return { ...shared, checkAt: draft.env.now + CHECK_MS, wasFound: true };
  if (shared.wasFound) return { ...shared, checkAt: draft.env.now + CONFIRM_MS, wasFound: false };
  updateAlert(draft, alert, "reminded", {}, "unanswered");
  return undefined;
}
