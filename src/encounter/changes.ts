import type { ObservationInput, SeriesInput } from "../clinical/input.js";
import type { Scores } from "../scores/score.js";
import type { Command } from "./commands.js";
import type { EncounterDetails } from "./encounter-record.js";
import type {
  Alert,
  AlertEventKind,
  AlertRef,
  HoldReason,
  PageReason,
  Recipient,
} from "./judgement/alerts/alert.js";
import { type ArchiveChanges, isCharted } from "./record/archive.js";
import type { EndedSetPeriod } from "./set-period.js";

interface EventBase {
  readonly encounterId: string;
  readonly wardId: string;
  /** The ward that the patient has just left receives the event too. */
  readonly previousWardId?: string | undefined;
  readonly at: number;
}

export interface AlertEvent extends EventBase {
  readonly type: "alert";
  readonly kind: AlertEventKind;
  readonly notify: boolean;
  /** Every event that notifies has a reason. */
  readonly reason?: PageReason | undefined;
  readonly heldBack?: HoldReason | undefined;
  /** The event records that staff did this. */
  readonly response?: "acknowledgement" | "review" | "recheck" | undefined;
  readonly alert: Alert;
  readonly companions?: readonly AlertRef[] | undefined;
  /** On a ward that has no rota, this is undefined unless it names staff who are shared with other wards. */
  readonly recipients?: readonly Recipient[] | undefined;
}

export interface ScoresEvent extends EventBase {
  readonly type: "scores";
  readonly scores: Scores;
  readonly policyRevision: number;
  /** The decision withdrew or corrected the observations with these ordinals. A long list is cut to its end. */
  readonly withdrawn?: readonly number[] | undefined;
}

export interface MoveEvent extends EventBase {
  readonly type: "move";
  readonly kind: "admitted" | "transferred" | "discharged" | "discharge-undone" | "merged" | "merge-undone";
  readonly encounter: EncounterDetails;
}

/** The event log stores these as JSON. */
export type EncounterEvent = AlertEvent | ScoresEvent | MoveEvent;

/**
 * An action is a command in the audit trail. The trail and the stored observations are enough to replay an
 * encounter.
 */
export interface Action {
  readonly encounterId: string;
  readonly step: number;
  readonly at: number;
  readonly policyRevision: number;
  readonly command: Command;
}

/**
 * A held item has no encounter yet, because nobody was in its bed or because it is being moved to another
 * encounter.
 */
export type HeldItem =
  | {
      readonly observation: ObservationInput;
      readonly replaces?: string | undefined;
      /** A copy of this critical reading alerts in these encounters, until the reading finds its patient. */
      readonly alertsIn?: readonly string[] | undefined;
      readonly series?: undefined;
    }
  | { readonly series: SeriesInput; readonly observation?: undefined };

/** A decision asks for these changes to be written, along with the encounter's record. */
export interface Changes extends ArchiveChanges {
  readonly released: HeldItem[];
  /** Alerts need no list of their own, because each alert's row is written from its last event. */
  readonly events: EncounterEvent[];
  readonly actions: Action[];
  /** A later copy of a period replaces an earlier one. */
  readonly setPeriods: EndedSetPeriod[];
  /** These bugs were caught during the decision, and the caller must log them. */
  readonly faults: unknown[];
  /** Something that the ward board shows is different. */
  boardChanged: boolean;
}

/**
 * Returns whether someone who has the patient's record open should read it again. A monitor's routine output
 * is no reason to.
 */
export function changesRecord({ observations, retracted, actions, events }: Changes): boolean {
  return (
    actions.length > 0 ||
    observations.some(isCharted) ||
    retracted.some(isCharted) ||
    events.some((event) => event.type !== "alert" || event.kind !== "updated")
  );
}

export function noChanges(): Changes {
  return {
    observations: [],
    retracted: [],
    restated: [],
    series: [],
    withdrawnSeries: [],
    released: [],
    events: [],
    actions: [],
    setPeriods: [],
    faults: [],
    boardChanged: false,
  };
}
