/** These types hold what senders say, before it is checked. Every transport and file format produces them. */

import type { EnteredBy, Provenance } from "./provenance.js";

export type AbsentReason = "refused" | "no-equipment" | "unknown" | "unobtainable";
export type Correction = "amended" | "retracted";

/** An identifier is a number that a system has given to a patient or to a visit. */
export interface Identifier {
  readonly value: string;
  /** This is the assigning authority of HL7 v2, or the `system` of FHIR. */
  readonly authority?: string | undefined;
  /** This is a code of HL7 table 0203, such as MR. */
  readonly type?: string | undefined;
}

export type PatientClass = "inpatient" | "emergency" | "outpatient" | "preadmission";

/** An address names an encounter, or else a ward and bed, or else a patient who has an open encounter. */
export interface AddressInput {
  readonly encounterId?: string;
  readonly patientId?: string;
  readonly wardId?: string;
  readonly bed?: string;
  /**
   * This lists every number that the sender gives the patient. It may be left out if `patientId` is the only
   * one.
   */
  readonly patientIds?: readonly Identifier[] | undefined;
  /**
   * This lists every number that the sender gives the visit. With these, the visit is looked up in the
   * directory.
   */
  readonly visitIds?: readonly Identifier[] | undefined;
  /** This is the facility that `wardId` is in. */
  readonly site?: string | undefined;
  readonly patientClass?: PatientClass | undefined;
  readonly patientName?: string | undefined;
}

/** These decide which score applies. Dates are YYYY-MM-DD. */
export interface PatientDetails {
  readonly birthDate?: string | undefined;
  readonly pregnant?: boolean | undefined;
  readonly gaveBirthOn?: string | undefined;
  /** The service adds this, and no sender gives it. See `withEndOfPregnancy`. */
  readonly pregnancyEndedOn?: string | undefined;
}

export interface ObservationInput extends AddressInput {
  readonly code: string;
  readonly value?: number;
  /** This is a coded result such as "V" or "NT", or a number as text, such as "<5". */
  readonly text?: string;
  readonly absentReason?: AbsentReason;
  readonly unit?: string;
  /** The time is in Unix milliseconds. */
  readonly observedAt?: number;
  readonly id?: string;
  readonly source?: string;
  readonly correction?: Correction;
  readonly provenance?: Provenance | undefined;
  /** Only an item that the service has kept has this, and it is ignored in any other. */
  readonly enteredBy?: EnteredBy | undefined;
  /** They take effect before the reading is scored. With an empty `code`, the item gives nothing else. */
  readonly details?: PatientDetails | undefined;
  /** Its transport could not read one of its fields, so the item is rejected for this. */
  readonly malformed?: Problem | undefined;
}

export interface SeriesInput extends AddressInput {
  readonly code: string;
  readonly unit?: string;
  readonly source?: string;
  /** The time is in Unix milliseconds. */
  readonly start?: number;
  readonly periodMs?: number;
  readonly values: readonly number[];
  /** These are the indexes of gaps and of samples with a poor signal. */
  readonly unusable?: readonly number[];
  /** Its transport could not read one of its fields, so the series is rejected for this. */
  readonly malformed?: Problem | undefined;
}

export type ProblemReason =
  | "missing"
  | "invalid"
  | "unknown-code"
  | "wrong-unit"
  | "out-of-range"
  | "in-future"
  | "conflict"
  | "unmatched"
  | "locked"
  | "forbidden";

/** A problem says why an item is rejected. `field` is spelled as in the protos. */
export class Problem {
  constructor(
    readonly field: string,
    readonly reason: ProblemReason,
    readonly message: string,
    /** The text is longer than this. */
    readonly maxCharacters?: number,
  ) {}
}

const MAX_QUOTED_LENGTH = 40;

/** Makes a sender's text safe to put in a one-line message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text);
}
