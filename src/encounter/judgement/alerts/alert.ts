import { definitionOf } from "../../../clinical/codes/codes.js";
import type { Evidence, Extent, Finding, Hold, Severity, SpecialCase } from "../../../scores/rule.js";
import { readingsOf } from "../../../scores/rule.js";
import type { Attribution } from "../../encounter-record.js";

/**
 * A silence means that a source stopped sending altogether, which may affect other patients on the ward
 * too.
 */
export interface Silence {
  readonly source: string;
  readonly since: number;
}

export interface Closure extends Attribution {
  readonly how: "recovered" | "by-clinician" | "withdrawn" | "ended";
  /** If the rule is met again before this time, the closed alert may be reopened or may prevent a new one. */
  readonly rememberUntil: number;
  /** It ended with its stay and not with its condition, so it may go on in the next stay, or come back. */
  readonly withStay?: true | undefined;
}

/** Staff acknowledged or reviewed a condition this bad. Until that time, only something worse is news. */
export interface Answered extends Extent {
  readonly severity: Severity;
  readonly until: number;
}

/** An acknowledged critical alert waits for a new reading of its inputs, or for a review. */
export interface Recheck {
  readonly since: number;
  readonly dueAt: number;
  /** This counts the pages that were sent because none came. The last was at `pagedAt`. */
  readonly missed: number;
  readonly pagedAt?: number | undefined;
}

export const NO_RESPONDER_REASONS = ["nobody-on-duty", "all-declined"] as const;
export type NoResponder = (typeof NO_RESPONDER_REASONS)[number];

/** A recipient is a person on duty whom a page is for. `level` is an index into ESCALATION_LEVELS. */
export interface Recipient {
  readonly personId: string;
  readonly name: string;
  readonly level: number;
  readonly contact?: string | undefined;
}

interface Acceptance extends Attribution {
  /** The person was on duty at this level, if at any. */
  readonly level?: number | undefined;
  /** The alert does not escalate before this time. The page that it then sends ends the acceptance. */
  readonly holdsUntil?: number | undefined;
}

/** A person accepted or declined this version of an alert. */
export interface Reply {
  readonly kind: "accept" | "decline";
  readonly actor: string;
  readonly version: number;
}

/**
 * An alert is one episode of one rule. It depends on the order of events and on what staff did, so it is
 * stored as JSON and never recomputed.
 */
export interface Alert {
  readonly id: string;
  readonly ordinal: number;
  readonly version: number;
  readonly encounterId: string;
  readonly patientId: string;
  readonly wardId: string;
  readonly bed: string;
  /** Messages put the patient on this ward while the alert was critical, so its events go there too. */
  readonly otherWardId?: string | undefined;
  readonly rule: string;
  readonly severity: Severity;
  readonly everCritical: boolean;
  /**
   * This is the severity that holds now. It is below `severity` only while a critical alert waits for
   * acknowledgement.
   */
  readonly condition: Severity | undefined;
  readonly message: string;
  readonly evidence: Evidence;
  /** If a critical condition has eased to a warning, the alert takes this finding once it is acknowledged. */
  readonly eased?: Finding | undefined;
  readonly policyRevision: number;
  /** Its rule is silent, so it is recorded and reaches no pager or board. */
  readonly silent?: boolean | undefined;
  /** Its rule is the hospital's own, so it ends if the policy no longer has that rule. */
  readonly custom?: boolean | undefined;
  readonly late: boolean;
  readonly fromMonitor: boolean;
  readonly silence?: Silence | undefined;
  /** This is the time of the reading that gave the alert its severity. */
  readonly onsetAt: number;
  readonly raisedAt: number;
  readonly updatedAt: number;

  /**
   * `worst` is the worst condition that staff were notified of. A response to a version before
   * `worsenedVersion` is refused.
   */
  readonly worst: Extent;
  readonly worsenedVersion: number;
  /** The alert came to its ward at this version, so an answer to an earlier one came from the old ward. */
  readonly movedVersion?: number | undefined;
  /** This is the condition at the newest finding. It last rose at `risenVersion`, so a review of an earlier version is refused. */
  readonly current?: Extent | undefined;
  readonly risenVersion?: number | undefined;
  readonly specialCase?: SpecialCase | undefined;
  /** Whoever raises a concern chooses its level. */
  readonly chosenLevel?: number | undefined;
  /** One of its events last carried `notify` at this time. */
  readonly notifiedAt?: number | undefined;
  /** It has waited for acknowledgement since this time. `escalation` is an index into ESCALATION_LEVELS. */
  readonly waitingSince: number;
  readonly escalation: number;
  readonly escalatedAt: number;

  /** The alert is for these people, as of `rotaRevision`. On a ward that has no rota it may name nobody. */
  readonly recipients?: readonly Recipient[] | undefined;
  readonly rotaRevision?: number | undefined;
  /** If the ward has no rota, the alert is also for the ward's own staff, whom `recipients` cannot name. */
  readonly hasRota?: true | undefined;
  /** This person has said that they are dealing with it. */
  readonly accepted?: Acceptance | undefined;
  /** These people have held its escalation since it began to wait or last worsened. Each can do so once. */
  readonly heldBy?: readonly string[] | undefined;
  readonly declined?: readonly Attribution[] | undefined;
  /**
   * Replies are kept after an acceptance or a decline has lapsed, so that a late retry is still recognised.
   */
  readonly replies?: readonly Reply[] | undefined;
  /** This is why its last page went to everyone on the ward and to the fallback. */
  readonly noResponder?: NoResponder | undefined;

  readonly acknowledged?: Attribution | undefined;
  readonly suppressedUntil?: number | undefined;
  readonly metSinceAcknowledged?: boolean | undefined;
  /** This counts the reminders of an acknowledged critical alert whose condition a monitor still shows. */
  readonly reminders?: { readonly sent: number; readonly since: number } | undefined;
  /** These are the conditions that were acknowledged lately, in this alert or in the last ones of its rule. */
  readonly answered?: readonly Answered[] | undefined;
  /** This counts the acknowledgements of the warning since it last worsened. Each puts off the next reminder further. */
  readonly acknowledgements?: number | undefined;
  /** The alert is shown, but nobody has been asked to answer it. */
  readonly heldBack?: Hold | undefined;
  readonly recheck?: Recheck | undefined;
  readonly review?: Answered | undefined;
  /** The condition became worse than this review, which covers it again if it comes back to what was reviewed. */
  readonly exceededReview?: Answered | undefined;
  readonly closed?: Closure | undefined;
}

/**
 * An unanswered critical alert must outlast a discharge or a change of policy. A silent one needs no answer.
 */
export function needsAnswer({ severity, acknowledged, silent }: Alert): boolean {
  return severity === "critical" && !acknowledged && !silent;
}

/** An alert is waiting if staff have been asked to answer it, and have not. */
export function isWaiting({ closed, silent, heldBack, acknowledged }: Alert): boolean {
  return !closed && !silent && !heldBack && !acknowledged;
}

/** An alert is held if someone has accepted it, and its escalation waits for them. */
export function isHeld(alert: Alert): boolean {
  return alert.accepted?.holdsUntil !== undefined && isWaiting(alert);
}

export function hasPagedSinceAcknowledged({ notifiedAt = -Infinity, acknowledged }: Alert): boolean {
  return notifiedAt > (acknowledged?.at ?? Infinity);
}

export function isLabResult({ evidence }: Alert): boolean {
  const readings = readingsOf(evidence);
  return readings.length > 0 && readings.every(({ code }) => definitionOf(code).kind === "lab");
}

const ABOUT_CARE = /^(overdue|signal-lost|comfort-care|technical)(:|$)/;

/** A rule is about the patient's condition unless it is about charting, plans or equipment. */
export function isAboutCondition(rule: string): boolean {
  return !ABOUT_CARE.test(rule);
}

export const ALERT_EVENT_KINDS = [
  "raised",
  "updated",
  "worsened",
  "acknowledged",
  "reminded",
  "escalated",
  "recovered",
  "closed",
  "reopened",
  "withdrawn",
  "transferred",
  "accepted",
  "declined",
  "reassigned",
] as const;
export type AlertEventKind = (typeof ALERT_EVENT_KINDS)[number];

export interface AlertRef {
  readonly id: string;
  readonly version: number;
  readonly rule?: string;
  /** In an answer, this is what the alert said at that version. */
  readonly message?: string | undefined;
}

/** These are the reasons for which a page is sent. */
export const PAGE_REASONS = [
  "new",
  "worse",
  "unanswered",
  "not-rechecked",
  "review-lapsed",
  "still-present",
  "moved",
  "feed-returned",
  "declined",
  "shift-change",
] as const;
export type PageReason = (typeof PAGE_REASONS)[number];

/** These are the reasons for which an event pages nobody, although its condition holds. */
export const HOLD_REASONS = [
  "no-worse",
  "acknowledged",
  "reviewed",
  "grace",
  "no-points",
  "silent",
  "with-another-page",
  "ward-told",
  "next-stay",
] as const;
export type HoldReason = (typeof HOLD_REASONS)[number];
