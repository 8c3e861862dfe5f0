/** The command and the web board say the same things about an alert, in the same words. */
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Alert,
  type AlertEvent,
  AlertEventKind,
  Escalation,
  HoldReason,
  PageReason,
} from "../../../gen/ts/wardwatch/v1/alert_pb.js";
import type { Action } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";

export const LEVEL_WORDS: Record<Escalation, string> = {
  [Escalation.UNSPECIFIED]: "",
  [Escalation.NURSE]: "nurse",
  [Escalation.NURSE_IN_CHARGE]: "nurse in charge",
  [Escalation.DOCTOR]: "doctor",
  [Escalation.RAPID_RESPONSE]: "rapid response",
};

const PAGE_REASON_WORDS: Record<PageReason, string> = {
  [PageReason.UNSPECIFIED]: "",
  [PageReason.NEW]: "new",
  [PageReason.WORSE]: "worse",
  [PageReason.UNANSWERED]: "unanswered",
  [PageReason.NOT_RECHECKED]: "not rechecked",
  [PageReason.REVIEW_LAPSED]: "review lapsed",
  [PageReason.STILL_PRESENT]: "still present",
  [PageReason.MOVED]: "moved to this ward",
  [PageReason.FEED_RETURNED]: "feed returned",
  [PageReason.DECLINED]: "declined",
  [PageReason.SHIFT_CHANGE]: "change of shift",
};

const HOLD_REASON_WORDS: Record<HoldReason, string> = {
  [HoldReason.UNSPECIFIED]: "",
  [HoldReason.NO_WORSE]: "no worse than when paged",
  [HoldReason.ACKNOWLEDGED]: "no worse than was acknowledged",
  [HoldReason.REVIEWED]: "no worse than was reviewed",
  [HoldReason.GRACE]: "not late enough yet",
  [HoldReason.NO_POINTS]: "it scores no points",
  [HoldReason.SILENT]: "its rule is silent",
  [HoldReason.WITH_ANOTHER_PAGE]: "another page carries it",
  [HoldReason.WARD_TOLD]: "the ward has just been told",
  [HoldReason.NEXT_STAY]: "the next stay pages for it",
};

/** An alert that is held back is only shown: nobody has been asked to acknowledge it. */
export function awaitsAcknowledgement({ acknowledged, heldBack }: Alert): boolean {
  return !acknowledged && !heldBack;
}

function withReason(words: string, reason: string | undefined): string {
  return reason ? `${words}: ${reason}` : words;
}

export function describeHold(reason: HoldReason): string {
  return withReason("not paged", HOLD_REASON_WORDS[reason]);
}

/** Says whom the event paged and why, or why it paged nobody although its condition holds. */
export function describePaging({
  notify,
  reason,
  heldBack,
  alert,
}: Pick<AlertEvent, "notify" | "reason" | "heldBack" | "alert">): string | undefined {
  if (notify && alert) return withReason(`paged ${LEVEL_WORDS[alert.escalation]}`, PAGE_REASON_WORDS[reason]);
  return heldBack ? describeHold(heldBack) : undefined;
}

/** Says by when an open alert needs its recheck, or until when a review covers it, as of `now`. */
export function describeFollowUp(
  { open, recheckDueAt, reviewedUntil }: Alert,
  now: number,
  showTime: (at: number) => string,
): string | undefined {
  const show = (at: Timestamp): string => showTime(timestampMs(at));
  if (!open) return undefined;
  if (recheckDueAt)
    return `recheck ${timestampMs(recheckDueAt) > now ? "by" : "was due"} ${show(recheckDueAt)}`;
  return reviewedUntil && `reviewed until ${show(reviewedUntil)}`;
}

/**
 * If the alert changed before a person's answer arrived, the text that they read comes first, because that is
 * what they answered.
 */
export function messageOf({ kind, alert }: Pick<AlertEvent, "kind" | "alert">): string {
  if (alert === undefined) return "";
  const answers: Partial<Record<AlertEventKind, Alert["closed"]>> = {
    [AlertEventKind.ACKNOWLEDGED]: alert.acknowledged,
    [AlertEventKind.ACCEPTED]: alert.accepted,
    [AlertEventKind.DECLINED]: alert.declined.at(-1),
    [AlertEventKind.CLOSED]: alert.closed,
  };
  const seen = answers[kind]?.seenMessage;
  return seen ? `${seen} (as it was seen; it had by then become: ${alert.message})` : alert.message;
}

export function reviewEndOf({ kind, detail }: Action): number | undefined {
  return kind === "review" ? (JSON.parse(detail) as { endsAt: number }).endsAt : undefined;
}
