import type { Alert } from "../encounter/judgement/alerts/alert.js";
import type { LogEvent } from "../engine/store.js";

/** A filter says what a subscriber asked for. An undefined list does not restrict anything. */
export interface EventFilter {
  readonly wardIds: ReadonlySet<string> | undefined;
  readonly encounterIds: ReadonlySet<string> | undefined;
  readonly criticalOnly: boolean;
  readonly includeScores: boolean;
  readonly includeMoves: boolean;
  /** Only a destination asks for the board's entries that note a charted set. */
  readonly includeSets?: boolean;
}

function covers(
  { wardIds, encounterIds }: EventFilter,
  encounterId: string,
  wardId: string | undefined,
): boolean {
  return wardId !== undefined && (wardIds?.has(wardId) ?? true) && (encounterIds?.has(encounterId) ?? true);
}

/** An alert that was once critical is followed to its end, or its subscriber would never see it close. */
export function wantsAlert(filter: EventFilter, alert: Alert): boolean {
  return (
    !alert.silent &&
    (covers(filter, alert.encounterId, alert.wardId) ||
      covers(filter, alert.encounterId, alert.otherWardId)) &&
    (alert.everCritical || !filter.criticalOnly)
  );
}

export function wantsEvent(filter: EventFilter, event: LogEvent): boolean {
  if (event.type === "board") return filter.includeSets === true && event.sets !== undefined;
  if (event.type === "alert" && event.alert.silent) return false;
  if (
    !covers(filter, event.encounterId, event.wardId) &&
    !covers(filter, event.encounterId, event.previousWardId) &&
    !(event.type === "alert" && covers(filter, event.encounterId, event.alert.otherWardId))
  )
    return false;
  if (event.type === "alert") return event.alert.everCritical || !filter.criticalOnly;
  return event.type === "scores" ? filter.includeScores : filter.includeMoves;
}
