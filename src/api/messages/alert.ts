import type { MessageInitShape } from "@bufbuild/protobuf";
import * as pb from "../../../gen/ts/wardwatch/v1/alert_pb.js";
import type { AlertEvent } from "../../encounter/changes.js";
import type {
  Alert,
  AlertEventKind,
  HoldReason,
  NoResponder,
  PageReason,
  Recipient,
} from "../../encounter/judgement/alerts/alert.js";
import { readingsOf } from "../../scores/rule.js";
import { toAttribution, toReadingMessage } from "./observation.js";
import { toScore } from "./scores.js";
import { toTimestamp } from "./time.js";

const KINDS: Record<AlertEventKind, pb.AlertEventKind> = {
  raised: pb.AlertEventKind.RAISED,
  updated: pb.AlertEventKind.UPDATED,
  worsened: pb.AlertEventKind.WORSENED,
  acknowledged: pb.AlertEventKind.ACKNOWLEDGED,
  reminded: pb.AlertEventKind.REMINDED,
  escalated: pb.AlertEventKind.ESCALATED,
  recovered: pb.AlertEventKind.RECOVERED,
  closed: pb.AlertEventKind.CLOSED,
  reopened: pb.AlertEventKind.REOPENED,
  withdrawn: pb.AlertEventKind.WITHDRAWN,
  transferred: pb.AlertEventKind.TRANSFERRED,
  accepted: pb.AlertEventKind.ACCEPTED,
  declined: pb.AlertEventKind.DECLINED,
  reassigned: pb.AlertEventKind.REASSIGNED,
};

const NO_RESPONDERS: Record<NoResponder, pb.NoResponder> = {
  "nobody-on-duty": pb.NoResponder.NOBODY_ON_DUTY,
  "all-declined": pb.NoResponder.ALL_DECLINED,
};

export const REASONS_TO_PAGE: Record<PageReason, pb.PageReason> = {
  new: pb.PageReason.NEW,
  worse: pb.PageReason.WORSE,
  unanswered: pb.PageReason.UNANSWERED,
  "not-rechecked": pb.PageReason.NOT_RECHECKED,
  "review-lapsed": pb.PageReason.REVIEW_LAPSED,
  "still-present": pb.PageReason.STILL_PRESENT,
  moved: pb.PageReason.MOVED,
  "feed-returned": pb.PageReason.FEED_RETURNED,
  declined: pb.PageReason.DECLINED,
  "shift-change": pb.PageReason.SHIFT_CHANGE,
};

const REASONS_TO_HOLD: Record<HoldReason, pb.HoldReason> = {
  "no-worse": pb.HoldReason.NO_WORSE,
  acknowledged: pb.HoldReason.ACKNOWLEDGED,
  reviewed: pb.HoldReason.REVIEWED,
  grace: pb.HoldReason.GRACE,
  "no-points": pb.HoldReason.NO_POINTS,
  silent: pb.HoldReason.SILENT,
  "with-another-page": pb.HoldReason.WITH_ANOTHER_PAGE,
  "ward-told": pb.HoldReason.WARD_TOLD,
  "next-stay": pb.HoldReason.NEXT_STAY,
};

/** These are in the order of `ESCALATION_LEVELS`. */
export const ESCALATIONS = [
  pb.Escalation.NURSE,
  pb.Escalation.NURSE_IN_CHARGE,
  pb.Escalation.DOCTOR,
  pb.Escalation.RAPID_RESPONSE,
];

export type AlertMessage = MessageInitShape<typeof pb.AlertSchema>;

function toRecipients(
  recipients: readonly Recipient[] | undefined,
): MessageInitShape<typeof pb.RecipientSchema>[] | undefined {
  return recipients?.map((recipient) => ({ ...recipient, level: ESCALATIONS[recipient.level] }));
}

export function toAlert(alert: Alert, provisional = false): AlertMessage {
  const { id, version, encounterId, wardId, rule, message, late, bed, patientId, evidence, policyRevision } =
    alert;
  const storedUnder = provisional ? undefined : encounterId;
  return {
    id,
    version,
    encounterId,
    wardId,
    rule,
    severity: alert.severity === "critical" ? pb.Severity.CRITICAL : pb.Severity.WARNING,
    provisional,
    message,
    evidence: {
      readings: readingsOf(evidence).map((reading) => toReadingMessage(reading, storedUnder)),
      score: evidence.score && toScore(evidence.score, storedUnder),
      limit: evidence.limit,
      policyRevision,
    },
    open: !alert.closed,
    recovered: alert.condition === undefined,
    silent: alert.silent,
    late,
    otherWardId: alert.otherWardId,
    bed,
    patientId,
    raisedAt: toTimestamp(alert.raisedAt),
    updatedAt: toTimestamp(alert.updatedAt),
    waitingSince: toTimestamp(alert.waitingSince),
    recipients: toRecipients(alert.recipients),
    recipientsIncomplete: Boolean(alert.recipients?.length) && !alert.hasRota,
    accepted: toAttribution(alert.accepted),
    escalationHeldUntil: toTimestamp(alert.accepted?.holdsUntil),
    declined: alert.declined?.flatMap((decline) => toAttribution(decline) ?? []),
    noResponder: alert.noResponder && NO_RESPONDERS[alert.noResponder],
    acknowledged: toAttribution(alert.acknowledged),
    suppressedUntil: toTimestamp(alert.suppressedUntil),
    escalation: ESCALATIONS[alert.escalation],
    closed: toAttribution(alert.closed),
    heldBack: alert.heldBack && REASONS_TO_HOLD[alert.heldBack],
    recheckDueAt: toTimestamp(alert.recheck?.dueAt),
    reviewedUntil: toTimestamp(alert.review?.until),
  };
}

export function toPageFields(
  {
    alert,
    companions,
    reason,
    recipients,
  }: Pick<AlertEvent, "alert" | "companions" | "reason" | "recipients">,
  provisional = false,
): {
  alert: AlertMessage;
  companions: MessageInitShape<typeof pb.AlertRefSchema>[] | undefined;
  reason: pb.PageReason | undefined;
  recipients: AlertMessage["recipients"];
} {
  return {
    alert: toAlert(alert, provisional),
    companions: companions?.map(({ id, version, rule }) => ({ alertId: id, version, rule })),
    reason: reason && REASONS_TO_PAGE[reason],
    recipients: toRecipients(recipients),
  };
}

export function toAlertEvent(
  event: AlertEvent,
  provisional = false,
): MessageInitShape<typeof pb.AlertEventSchema> {
  return {
    kind: KINDS[event.kind],
    notify: event.notify,
    heldBack: event.heldBack && REASONS_TO_HOLD[event.heldBack],
    ...toPageFields(event, provisional),
    at: toTimestamp(event.at),
    previousWardId: event.previousWardId,
  };
}
