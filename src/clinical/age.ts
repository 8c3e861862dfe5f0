/** Ages are in years. They are whole numbers, except in the first year, which has the two steps below. */

import { DAY_MS } from "./time.js";

export const FROM_28_DAYS = 28 / 365;
export const FROM_3_MONTHS = 3 / 12;
export const ADULT_FROM_YEARS = 16;

/** Returns when someone born on a date (YYYY-MM-DD) reaches an age. The day begins at midnight UTC. */
export function timeAtAge(birthDate: string, years: number): number {
  const born = new Date(birthDate);
  if (years === FROM_28_DAYS) return born.getTime() + 28 * DAY_MS;
  return born.setUTCMonth(born.getUTCMonth() + years * 12);
}

export function ageAt(birthDate: string, now: number): number {
  const years = new Date(now).getUTCFullYear() - new Date(birthDate).getUTCFullYear();
  const whole = now < timeAtAge(birthDate, years) ? years - 1 : years;
  if (whole > 0) return whole;
  return [FROM_3_MONTHS, FROM_28_DAYS].find((age) => now >= timeAtAge(birthDate, age)) ?? 0;
}

export function showAge(years: number): string {
  return years === FROM_28_DAYS ? "28 days" : years === FROM_3_MONTHS ? "3 months" : `${years}`;
}
