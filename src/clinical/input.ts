/** What senders say, before any of it is checked. Every transport and file format produces these. */

export type AbsentReason = "refused" | "no-equipment" | "unknown" | "unobtainable";
export type Correction = "amended" | "retracted";

/** Whose it is: an encounter, or else a ward and bed, or else a patient's open encounter. */
export interface AddressInput {
  readonly encounterId?: string;
  readonly patientId?: string;
  readonly wardId?: string;
  readonly bed?: string;
}

export interface ObservationInput extends AddressInput {
  readonly code: string;
  readonly value?: number;
  /** A coded result, or a number as text, perhaps with a comparator: "V", "NT", "<5". */
  readonly text?: string;
  readonly absentReason?: AbsentReason;
  readonly unit?: string;
  /** Unix milliseconds. */
  readonly observedAt?: number;
  readonly id?: string;
  readonly source?: string;
  readonly correction?: Correction;
}

export interface SeriesInput extends AddressInput {
  readonly code: string;
  readonly unit?: string;
  readonly source?: string;
  /** Unix milliseconds. */
  readonly start?: number;
  readonly periodMs?: number;
  readonly values: readonly number[];
  /** Indexes of gaps and poor-signal samples. */
  readonly unusable?: readonly number[];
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
  | "forbidden";

/** Why an item cannot be taken. `field` is spelled as in the protos. */
export class Problem {
  constructor(
    readonly field: string,
    readonly reason: ProblemReason,
    readonly message: string,
  ) {}
}

const MAX_QUOTED_LENGTH = 40;

/** A sender's text, made safe to put in a one-line message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text);
}
