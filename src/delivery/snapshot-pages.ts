/** A subscriber that connects may have missed pages. It is told to send one for each patient, as the service would. */

import type { AlertEvent } from "../encounter/changes.js";
import type { Alert, PageReason } from "../encounter/judgement/alerts/alert.js";
import { isWaiting } from "../encounter/judgement/alerts/alert.js";
import { asOnePage } from "../encounter/judgement/paging/notification.js";
import { byEncounter } from "../engine/by-encounter.js";

export type SnapshotPage = Pick<AlertEvent, "alert" | "companions" | "reason">;

export function reasonToPage(alert: Alert): PageReason | undefined {
  if (isWaiting(alert)) return "unanswered";
  return alert.recheck?.missed ? "not-rechecked" : undefined;
}

export function snapshotPages(openAlerts: readonly Alert[], now: number): AlertEvent[] {
  const events = openAlerts.flatMap((alert): AlertEvent[] => {
    const { encounterId, wardId } = alert;
    const reason = reasonToPage(alert);
    return reason
      ? [{ type: "alert", kind: "reminded", notify: true, reason, alert, encounterId, wardId, at: now }]
      : [];
  });
  return [...byEncounter(events).values()].flatMap(asOnePage).filter(({ notify }) => notify);
}
