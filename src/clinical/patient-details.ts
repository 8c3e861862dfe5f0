/** A message may give details of its patient beside its readings. They decide which score applies. */
import { type PatientDetails, Problem, quote } from "./input.js";
import { DAY_MS } from "./time.js";

/** The maternity score applies on the day of the birth, and for this many days after it. */
const POSTNATAL_DAYS = 42;
const LONGEST_PREGNANCY_MS = 44 * 7 * DAY_MS;

/** This is the code of an item that gives the patient's details and no reading. */
export const NO_READING = "";

export const DETAIL_FIELDS = {
  birthDate: "birth_date",
  pregnant: "pregnant",
  gaveBirthOn: "gave_birth_on",
} as const;
export type Detail = keyof typeof DETAIL_FIELDS;
export const DETAILS = Object.keys(DETAIL_FIELDS) as Detail[];

export function postnatalUntil(gaveBirthOn: string): number {
  return Date.parse(gaveBirthOn) + (POSTNATAL_DAYS + 1) * DAY_MS;
}

/** Returns undefined if no pregnancy is known to have ended. Only a birth outweighs a record that still says "pregnant". */
export function postnatalEndOf({
  pregnant,
  gaveBirthOn,
  pregnancyEndedOn,
}: PatientDetails): number | undefined {
  const endedOn = gaveBirthOn ?? (pregnant ? undefined : pregnancyEndedOn);
  return endedOn === undefined ? undefined : postnatalUntil(endedOn);
}

/** The next day's date is allowed, because east of Greenwich it may already have begun. */
export function isPastDate(text: string, now: number): boolean {
  const at = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  return at <= now + DAY_MS && new Date(at).toISOString().startsWith(text);
}

export function checkDate(field: string, text: string | undefined, now: number): Problem | undefined {
  if (!text || isPastDate(text, now)) return undefined;
  return new Problem(field, "invalid", `${field}: must be a past date as YYYY-MM-DD, not ${quote(text)}`);
}

export function checkDetails({ birthDate, gaveBirthOn }: PatientDetails, at: number): Problem | undefined {
  return (
    checkDate(DETAIL_FIELDS.birthDate, birthDate, at) ?? checkDate(DETAIL_FIELDS.gaveBirthOn, gaveBirthOn, at)
  );
}

/** Leaves out the dates that `checkDetails` refuses, so that they cost nothing beside them. */
export function soundDetails(
  { birthDate, pregnant, gaveBirthOn }: PatientDetails,
  at: number,
): PatientDetails | undefined {
  const ifPast = (date = ""): string | undefined => (isPastDate(date, at) ? date : undefined);
  return givenDetails({ birthDate: ifPast(birthDate), pregnant, gaveBirthOn: ifPast(gaveBirthOn) });
}

/** Leaves out the details that are not given, and returns undefined if none is. */
export function givenDetails(details: PatientDetails): PatientDetails | undefined {
  const given = DETAILS.filter((key) => details[key] !== undefined && details[key] !== "");
  return given.length === 0 ? undefined : Object.fromEntries(given.map((key) => [key, details[key]]));
}

/**
 * Gives what still holds at `at`. A record may carry an earlier pregnancy, or the date of an earlier child's
 * birth, and neither must begin or end the present one.
 */
export function currentDetails(details: PatientDetails, statedAt: number, at: number): PatientDetails {
  const { birthDate, pregnant, gaveBirthOn } = details;
  return {
    birthDate,
    pregnant: at - statedAt > LONGEST_PREGNANCY_MS ? undefined : pregnant,
    gaveBirthOn: gaveBirthOn && at < postnatalUntil(gaveBirthOn) ? gaveBirthOn : undefined,
  };
}
