import type { Encounter } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { ADULT_FROM_YEARS, ageAt, timeAtAge } from "../../src/clinical/age.js";
import { DAY_MS } from "../../src/clinical/time.js";
import { count } from "./words.js";

export const AGE_UNKNOWN = "age unknown";

const IN_MONTHS_UNDER = 24;

/** A child's age in days for the first month, in months until two, and then in years. Undefined for an adult. */
export function childAge(birthDate: string, nowMs: number): string | undefined {
  const years = ageAt(birthDate, nowMs);
  if (years >= ADULT_FROM_YEARS) return undefined;
  let months = 0;
  while (months < IN_MONTHS_UNDER && nowMs >= timeAtAge(birthDate, (months + 1) / 12)) months++;
  if (months === IN_MONTHS_UNDER) return count(years, "year");
  if (months > 0) return count(months, "month");
  return count(Math.max(0, Math.floor((nowMs - Date.parse(birthDate)) / DAY_MS)), "day");
}

/** Anyone's age, or that it is unknown. */
export function describeAge(birthDate: string | undefined, nowMs: number): string {
  if (!birthDate) return AGE_UNKNOWN;
  return childAge(birthDate, nowMs) ?? count(ageAt(birthDate, nowMs), "year");
}

/** Says why the patient has the maternity score, if a pregnancy or a birth is recorded. */
export function pregnancyOf({ pregnant, gaveBirthOn, pregnancyEndedOn }: Encounter): string | undefined {
  if (gaveBirthOn) return "gave birth";
  if (pregnant) return "pregnant";
  return pregnancyEndedOn ? "was pregnant" : undefined;
}
