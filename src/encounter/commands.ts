/** A command is anything that can happen to an encounter. Commands are kept, as JSON, in the audit trail. */

import type { Observation, Series } from "../clinical/codes/check-input.js";
import type { Code } from "../clinical/codes/codes.js";
import type { Identified } from "../clinical/identifiers.js";
import type { AddressInput, Identifier, PatientClass, PatientDetails, Problem } from "../clinical/input.js";
import type { Level } from "../policy/levels.js";
import type { Layer } from "../policy/schema.js";
import type { ReportedWard, Signer } from "./encounter-record.js";
import type { Alert, AlertRef } from "./judgement/alerts/alert.js";
import type { InheritedDetails, SharedCorrection, SharedReading } from "./stay/next-stay/stay-link.js";

export interface Sender extends Signer {
  /** This is the id that the access log gives their credential. */
  readonly credential?: string | undefined;
  /** They may act only on these wards. Undefined means every ward. */
  readonly wards?: readonly string[] | undefined;
}

/** These are the facts of a stay as a person was shown them. What was not set is "", false or 0. */
export interface SeenStay {
  readonly patientId: string;
  /** It is "" if they saw no such stay. */
  readonly wardId: string;
  readonly bed: string;
  readonly dischargedAt: number;
  readonly died: boolean;
  readonly patientName: string;
  readonly birthDate: string;
  readonly pregnant: boolean;
  readonly gaveBirthOn: string;
  readonly pausedUntil: number;
  readonly comfortCareSetAt: number;
  readonly overrideSetAt: number;
}

interface Signed extends Sender {
  readonly reason: string;
  /** The command was chosen for a stay with this `movementStamp`, and is refused if the stay has moved on. */
  readonly plannedFor?: string | undefined;
  /** The sender gives every try of one request the same id. */
  readonly requestId?: string | undefined;
  /** A person chose the command while the stay looked like this to them. */
  readonly seenStay?: SeenStay | undefined;
}

/** If the address has no `encounterId`, the item was matched to this encounter by its bed or its patient. */
export interface ObservationItem {
  readonly observation: Observation;
  readonly address: AddressInput;
  /** An observation that was moved here from another encounter had this id there. */
  readonly replaces?: string | undefined;
}

export interface SeriesItem {
  readonly series: Series;
  readonly address: AddressInput;
}

export interface Observe extends Sender {
  readonly kind: "observe";
  readonly observations: readonly ObservationItem[];
  readonly series: readonly SeriesItem[];
  /** The request was too large for one decision, and its later items follow in another command. */
  readonly continues?: boolean | undefined;
  /**
   * Addresses can give an encounter its ward and class, and can name another ward. The audit trail drops
   * addresses, so it records the result here for a replay to use.
   */
  readonly place?:
    | (Pick<Placement, "wardId" | "bed" | "patientClass"> & { readonly otherWard?: ReportedWard | undefined })
    | undefined;
  /** The audit trail also records here the patient's details that the items changed. */
  readonly details?: PatientDetails | undefined;
}

export interface Demographics {
  readonly patientId?: string | undefined;
  /**
   * If these are given, a `patientId` that is already among the stay's numbers does not replace its main one.
   */
  readonly patientIds?: readonly Identifier[] | undefined;
  readonly visitIds?: readonly Identifier[] | undefined;
  /** "" clears the name. */
  readonly patientName?: string | undefined;
  /** The form is YYYY-MM-DD, and "" clears the date. */
  readonly birthDate?: string | undefined;
  readonly pregnant?: boolean | undefined;
  /** This is the date on which she gave birth, as YYYY-MM-DD, or "" to clear it. */
  readonly gaveBirthOn?: string | undefined;
  readonly pregnancyEndedOn?: string | undefined;
}

export interface Placement {
  readonly wardId: string;
  readonly bed: string;
  /** Undefined means now. */
  readonly at?: number | undefined;
  /** The stay in the bed begins no earlier than this, because another patient had the bed until then. */
  readonly bedFreeFrom?: number | undefined;
  /** This orders the patients of one bed, so that the one who was entered last keeps it. */
  readonly turn?: number | undefined;
  readonly site?: string | undefined;
  /** If it is left out, an outpatient who is admitted, or is given a bed, becomes an inpatient. */
  readonly patientClass?: PatientClass | undefined;
  /** The record already has a later move, so this one changes only the history of beds. */
  readonly isLate?: boolean | undefined;
  /** A feed says where the patient is as of this time. For a cancellation, it may be long after `at`. */
  readonly asOf?: number | undefined;
}

export type StaffCommand = Signed &
  (
    | ({ readonly kind: "admit" } & Placement & Demographics)
    | ({
        readonly kind: "update";
        readonly patientClass?: PatientClass | undefined;
        readonly reportedWard?: ReportedWard | undefined;
        /** A reported movement gives the time at which it was entered. */
        readonly asOf?: number | undefined;
      } & Demographics)
    | ({ readonly kind: "transfer" } & Placement & Demographics)
    /** The patient known as `prior` is the `survivor`. `key` names the pair. */
    | {
        readonly kind: "merge";
        readonly key: string;
        readonly at: number;
        readonly prior: Identified;
        readonly survivor: Demographics;
      }
    | { readonly kind: "unmerge"; readonly key: string }
    | { readonly kind: "leave"; readonly at: number; readonly expectedBackAt?: number | undefined }
    | { readonly kind: "return"; readonly at: number }
    /** Someone else has been put in this patient's bed. */
    | ({ readonly kind: "vacate" } & Placement)
    | {
        readonly kind: "discharge";
        readonly at?: number | undefined;
        readonly died?: boolean | undefined;
        /** An update of this time reported the death. */
        readonly reportedAt?: number | undefined;
      }
    /**
     * If `bedIsTaken`, another patient has had the bed since the discharge, so this one returns without a
     * bed.
     */
    | { readonly kind: "undo-discharge"; readonly bedIsTaken?: boolean; readonly asOf?: number | undefined }
    | { readonly kind: "amend"; readonly ordinal: number; readonly observation: Observation }
    | {
        readonly kind: "retract";
        readonly ordinal: number;
        readonly companions?: readonly number[] | undefined;
      }
    | { readonly kind: "move"; readonly ordinal: number; readonly toEncounterId: string }
    | {
        readonly kind: "acknowledge";
        readonly alerts: readonly AlertRef[];
        readonly suppressForMs?: number | undefined;
      }
    /** The first alert is the one that was paged for, and the rest are its companions. */
    | { readonly kind: "accept"; readonly alerts: readonly AlertRef[] }
    | { readonly kind: "decline"; readonly alerts: readonly AlertRef[] }
    | {
        readonly kind: "close-alert";
        readonly alertId: string;
        readonly version?: number | undefined;
        /** The alert said this at that version. */
        readonly message?: string | undefined;
      }
    | { readonly kind: "lift-suppression"; readonly alertId: string }
    | {
        readonly kind: "concern";
        readonly level?: Level | undefined;
        readonly critical?: boolean | undefined;
        /** The service notes here that an earlier try had the same request id, because the audit trail drops ids. */
        readonly isEditedRetry?: true;
      }
    /** The reason is the clinician's note. `seen` lists the open alerts as they saw them. */
    | {
        readonly kind: "review";
        readonly until?: number | undefined;
        readonly seen?: readonly AlertRef[] | undefined;
        readonly seenWardId?: string | undefined;
        /** The audit trail notes here when it was to end, since `until` may be left out. */
        readonly endsAt?: number;
      }
    | { readonly kind: "end-review" }
    | { readonly kind: "pause"; readonly durationMs: number }
    | { readonly kind: "resume" }
    | { readonly kind: "end-monitoring"; readonly codes: readonly Code[] }
    | {
        readonly kind: "comfort-care";
        readonly muted: readonly string[];
        readonly reviewAt?: number | undefined;
      }
    | {
        readonly kind: "override";
        readonly settings: Layer | undefined;
        readonly endsAt?: number | undefined;
      }
  );

/**
 * The service itself sends these, to two stays of one patient. `asOfStep` is the step of the sending stay at
 * which it was read. Where it is optional, leaving it out means now.
 */
export type LinkCommand = Signed &
  /** With no `toEncounterId`, the stay no longer has a next one. */
  (
    | { readonly kind: "hand-over"; readonly toEncounterId: string | undefined }
    | {
        readonly kind: "take-over";
        readonly fromEncounterId: string;
        readonly asOfStep: number;
        readonly demographics: InheritedDetails;
        readonly wrongBirthDates?: readonly string[] | undefined;
        /** The audit trail drops these, because the copies are stored as observations. */
        readonly readings: readonly SharedReading[];
        readonly alerts: readonly Alert[];
      }
    | { readonly kind: "finish-hand-over"; readonly asOfStep?: number | undefined }
    | {
        readonly kind: "share-corrections";
        readonly fromEncounterId: string;
        readonly corrections: readonly SharedCorrection[];
      }
    | {
        readonly kind: "finish-corrections";
        readonly toEncounterId: string;
        readonly asOfStep?: number | undefined;
      }
    | { readonly kind: "separate"; readonly fromEncounterId: string }
  );

/**
 * A tick runs the timers that are due and applies any change of policy. Every other command does the same
 * before its own work.
 */
interface Tick {
  readonly kind: "tick";
  /**
   * These tables hold a row of this encounter that could not be read, so the tick raises a technical alert.
   */
  readonly unreadable?: readonly string[];
}

export type Command = Observe | StaffCommand | LinkCommand | Tick;
export type CommandOf<Kind extends Command["kind"]> = Extract<Command, { kind: Kind }>;

export const TICK: Tick = { kind: "tick" };

export type ItemOutcome = "accepted" | "duplicate" | Problem;
