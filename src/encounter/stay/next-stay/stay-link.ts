/**
 * Two stays are linked once one has been handed over to the other. Each decision sees one of them, so the
 * record keeps what the other has yet to be told, and src/hospital/next-stay.ts delivers it.
 */
import type { Observation } from "../../../clinical/codes/check-input.js";

/** A discharged patient has gone on to this stay. */
export interface NextStay {
  readonly encounterId: string;
  /** This is the last command that gave it something to hand over. It is unset once that has been done. */
  readonly changedAtStep?: number | undefined;
}

export interface SharedReading extends Omit<Observation, "correction"> {
  /** This is its observation id in the stay that it comes from. */
  readonly id: string;
  readonly monitor?: true | undefined;
}

export interface SharedCorrection {
  readonly step: number;
  readonly by: { readonly actor: string; readonly reason: string };
  readonly retracted: SharedReading;
  readonly amendment?: Omit<Observation, "correction"> | undefined;
}

/** A stay that lacks one of these takes it from the stay before. */
export interface InheritedDetails {
  readonly birthDate?: string | undefined;
  readonly pregnant?: boolean | undefined;
  readonly gaveBirthOn?: string | undefined;
  readonly pregnancyEndedOn?: string | undefined;
}

/** This is what a stay has had from the one before it, so that a repeat adds nothing. */
interface TakenOver {
  readonly asOfStep: number;
  /** The key is the alert's id in the earlier stay, and the value is its `worsenedVersion`. */
  readonly alerts: Readonly<Record<string, number>>;
  readonly demographics: InheritedDetails;
}

export interface StayLink {
  readonly encounterId: string;
  /** These corrections were made here, and have yet to reach the other stay. */
  readonly corrections: readonly SharedCorrection[];
  readonly takenOver?: TakenOver | undefined;
}

/** Fills in only what the stay lacks. */
export function inheritDetails(
  details: { -readonly [Key in keyof InheritedDetails]: InheritedDetails[Key] },
  { birthDate, pregnant, gaveBirthOn, pregnancyEndedOn }: InheritedDetails,
): void {
  details.birthDate ??= birthDate;
  details.pregnant ??= pregnant;
  details.gaveBirthOn ??= gaveBirthOn;
  details.pregnancyEndedOn ??= pregnancyEndedOn;
}
