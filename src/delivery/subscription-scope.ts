import type { Alert } from "../encounter/judgement/alerts/alert.js";
import type { EventFilter } from "./event-filter.js";

/**
 * A scope says which alerts a subscriber gets, in a form that can be stored and compared. An undefined
 * list does not restrict anything.
 */
export interface SubscriptionScope {
  readonly wardIds?: readonly string[] | undefined;
  readonly encounterIds?: readonly string[] | undefined;
  readonly criticalOnly: boolean;
  /** Only a destination has this. It takes pages for this level and above, and judges severity page by page. */
  readonly minLevel?: number | undefined;
  /** A destination has refused these alerts' pages, or has not taken them in time. */
  readonly missedAlertIds?: readonly string[] | undefined;
}

export function isInPageScope({ minLevel, criticalOnly }: SubscriptionScope, alert: Alert): boolean {
  return (
    minLevel === undefined ||
    (alert.escalation >= minLevel && (!criticalOnly || alert.severity === "critical"))
  );
}

export function scopeOf({ wardIds, encounterIds, criticalOnly }: EventFilter): SubscriptionScope {
  return {
    wardIds: wardIds && [...wardIds].sort(),
    encounterIds: encounterIds && [...encounterIds].sort(),
    criticalOnly,
  };
}

export function filterFor({ wardIds, encounterIds, criticalOnly }: SubscriptionScope): EventFilter {
  return {
    wardIds: wardIds && new Set(wardIds),
    encounterIds: encounterIds && new Set(encounterIds),
    criticalOnly,
    includeScores: false,
    includeMoves: false,
  };
}

export function scopeKey(scope: SubscriptionScope): string {
  const { wardIds, encounterIds, criticalOnly, minLevel, missedAlertIds } = scope;
  return JSON.stringify([wardIds, encounterIds, criticalOnly, minLevel, missedAlertIds]);
}
