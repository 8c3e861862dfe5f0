/** The alert of a silent feed belongs to a ward and to no patient. It pages each person once, and again when the feed returns. */
import { describeDuration } from "../../clinical/time.js";
import type { AlertEvent } from "../../encounter/changes.js";
import { type Attribution, SERVICE_ACTOR } from "../../encounter/encounter-record.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { criticalWardAlert } from "../../encounter/judgement/alerts/ward-alert.js";
import { DOCTOR } from "../../encounter/judgement/paging/levels.js";
import { includesPerson, pageTargetOnWard } from "../../encounter/judgement/paging/recipients.js";
import { FEED_SILENT } from "../../policy/rules.js";
import type { Rota } from "../../rota/rota.js";

/** Rapid response could do nothing about a feed. */
const LEVELS = { starting: 0, highest: DOCTOR };

export interface SilentFeed {
  readonly source: string;
  /** Nothing has been accepted from it since this time. */
  readonly since: number;
  readonly expectWithinMs: number;
  readonly policyRevision: number;
}

export function isFeedAlert({ encounterId }: Alert): boolean {
  return encounterId === "";
}

export function silentSourceOf({ rule }: Alert): string {
  return rule.slice(FEED_SILENT.length + 1);
}

export function raised(id: string, feed: SilentFeed, wardId: string, rota: Rota, now: number): AlertEvent {
  const { source, since, expectWithinMs, policyRevision } = feed;
  // The silence may hide a critical result, so a pager that takes only critical alerts must hear of it.
  const unaddressed = criticalWardAlert(
    {
      id,
      wardId,
      rule: `${FEED_SILENT}:${source}`,
      message: `Nothing from ${source} for ${describeDuration(expectWithinMs)}: scores and alerts may be out of date, so check its results another way`,
      policyRevision,
      onsetAt: since,
      escalation: 0,
    },
    now,
  );
  const alert = {
    ...unaddressed,
    ...pageTargetOnWard(rota, unaddressed, now, LEVELS),
    rotaRevision: rota.revision,
  };
  return {
    type: "alert",
    kind: "raised",
    notify: true,
    reason: "new",
    encounterId: "",
    wardId,
    at: now,
    alert,
    recipients: alert.recipients,
  };
}

/** Those who come on duty are told even if it was acknowledged, since they too must look for results another way. */
export function reassigned(alert: Alert, rota: Rota, now: number): AlertEvent | undefined {
  if (rota.revision < (alert.rotaRevision ?? 0)) return undefined;
  const address = pageTargetOnWard(rota, { ...alert, escalation: 0 }, now, LEVELS);
  const { recipients = [] } = address;
  const newcomers = recipients.filter(({ personId }) => !includesPerson(alert.recipients, personId));
  if (newcomers.length === 0 && recipients.length === (alert.recipients?.length ?? 0)) return undefined;
  const noResponder = alert.acknowledged ? undefined : address.noResponder;
  const event = changed(alert, "reassigned", now, { ...address, noResponder, rotaRevision: rota.revision });
  const pages = newcomers.length > 0 || noResponder !== undefined;
  return pages ? { ...event, notify: true, reason: "shift-change", recipients: newcomers } : event;
}

export function returned(alert: Alert, now: number): AlertEvent {
  const message = `${silentSourceOf(alert)} is sending again: check for results from the last ${describeDuration(now - alert.onsetAt)}`;
  const event = changed(alert, "closed", now, {
    message,
    condition: undefined,
    notifiedAt: now,
    closed: {
      how: "recovered",
      actor: SERVICE_ACTOR,
      at: now,
      reason: "the feed has returned",
      rememberUntil: now,
    },
  });
  return { ...event, notify: true, reason: "feed-returned" };
}

export function noLongerExpected(alert: Alert, now: number): AlertEvent {
  const reason = "the policy no longer expects the feed for this ward";
  return changed(alert, "closed", now, {
    closed: { how: "ended", actor: SERVICE_ACTOR, at: now, reason, rememberUntil: now },
  });
}

export function acknowledged(alert: Alert, by: Attribution): AlertEvent {
  return {
    ...changed(alert, "acknowledged", by.at, { acknowledged: by, noResponder: undefined }),
    response: "acknowledgement",
  };
}

function changed(alert: Alert, kind: AlertEvent["kind"], at: number, fields: Partial<Alert>): AlertEvent {
  const next = { ...alert, ...fields, version: alert.version + 1, updatedAt: at };
  return {
    type: "alert",
    kind,
    notify: false,
    encounterId: "",
    wardId: alert.wardId,
    at,
    alert: next,
    recipients: next.recipients,
  };
}
