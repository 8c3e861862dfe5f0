/** A population says whom a score or a rule is for. */

import { ADULT_FROM_YEARS, showAge } from "../clinical/age.js";

/** A patient of unknown age is taken for an adult, and so is left out of any group that ends by this age. */
export const CHILDHOOD_ENDS_BY_YEARS = 18;

/** A condition that is left out excludes nobody. */
export interface Population {
  readonly fromYears?: number | undefined;
  readonly underYears?: number | undefined;
  readonly pregnant?: boolean | undefined;
  readonly wardIds?: readonly string[] | undefined;
}

export const EVERYONE: Population = {};

export const ADULTS: Population = { fromYears: ADULT_FROM_YEARS };

export interface Patient {
  readonly wardId: string;
  /** The age is as `ageAt` gives it, or undefined if it is not known. */
  readonly ageYears?: number | undefined;
  /** She is pregnant, or gave birth within the last 42 days. */
  readonly pregnant?: boolean | undefined;
}

/** Returns undefined if the patient belongs to the population. */
export function whyNotIn(population: Population, patient: Patient): string | undefined {
  const { fromYears = 0, underYears = Infinity, pregnant, wardIds } = population;
  const { ageYears } = patient;
  if (ageYears !== undefined && ageYears < fromYears) return `not for patients under ${showAge(fromYears)}`;
  if ((ageYears ?? CHILDHOOD_ENDS_BY_YEARS) >= underYears) return `only for patients under ${underYears}`;
  if (pregnant === false && patient.pregnant) return "not for use in pregnancy";
  if (pregnant && !patient.pregnant) return "only for use in pregnancy";
  return wardIds?.includes(patient.wardId) === false ? "not used on this ward" : undefined;
}

/** This is all that scores know of a stay, beside its readings. */
export interface StayFacts {
  /** The patient last moved from one ward to another at this time. */
  readonly wardSince?: number | undefined;
}

export function isChild({ ageYears = Infinity }: Patient): boolean {
  return ageYears < ADULT_FROM_YEARS;
}
