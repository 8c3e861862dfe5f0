import { isInPageScope, type SubscriptionScope } from "../delivery/subscription-scope.js";
import type { AlertEvent } from "../encounter/changes.js";
import type { AlertSender, ScoresSender } from "./kind.js";

interface Settings<Takes, KindSender> {
  readonly name: string;
  readonly kind: string;
  readonly takes: Takes;
  /** This says what it is sent. It is undefined for a destination that is only a fallback. */
  readonly scope: SubscriptionScope | undefined;
  readonly fallback: string | undefined;
  readonly needsPatient: boolean;
  readonly patientName: boolean;
  /** These are hashes of its whole entry in the file, and of the kind's own keys, which say where it is. */
  readonly fingerprint: string;
  readonly addressFingerprint: string;
  open(): KindSender;
}

export type AlertDestination = Settings<"alerts", AlertSender>;
export type ScoresDestination = Settings<"scores", ScoresSender>;
export type Destination = AlertDestination | ScoresDestination;

/** Says whether this page is the destination's own, and not one that it takes as a fallback. */
export function selects({ scope }: AlertDestination, page: AlertEvent): boolean {
  const { alert } = page;
  if (scope === undefined || !isInPageScope(scope, { ...alert, escalation: levelPaged(page) })) return false;
  return scope.wardIds?.some((wardId) => wardId === alert.wardId || wardId === alert.otherWardId) ?? true;
}

/** A page for a change of shift is only for those whom it names, so a new nurse does not wake rapid response. */
function levelPaged({ kind, alert, recipients }: AlertEvent): number {
  const isOnlyForThem = kind === "reassigned" && alert.hasRota && !alert.noResponder;
  return (isOnlyForThem ? recipients?.[0]?.level : undefined) ?? alert.escalation;
}
