/** Turns a time of day, as a nurse writes it, into a moment. Times of day are in the browser's zone. */

import { DAY_MS, HOUR_MS, MINUTE_MS, startOfMinute } from "../../src/clinical/time.js";

/** This covers the paper charts of a weekend's downtime. */
const OLDEST_MS = 3 * DAY_MS;
/** A time that was last on the clock before this shift is more likely a slip, so its day must be chosen. */
const ASSUMED_WITHIN_MS = 12 * HOUR_MS;
const TIME_OF_DAY = /^([01]?\d|2[0-3])[:.,h ]?([0-5]\d)$/;

/**
 * Every recent moment at which the clock showed this time, newest first, or undefined if it is not a time.
 * Walking back through the minutes finds an hour twice when the clocks go back, and never one that they skipped.
 */
export function momentsAt(typed: string, now: number): number[] | undefined {
  const [, hours, minutes] = TIME_OF_DAY.exec(typed.normalize("NFKC").trim()) ?? [];
  if (hours === undefined) return undefined;
  const moments: number[] = [];
  for (let at = startOfMinute(now); at > now - OLDEST_MS; at -= MINUTE_MS) {
    const clock = new Date(at);
    if (clock.getHours() === Number(hours) && clock.getMinutes() === Number(minutes)) moments.push(at);
  }
  return moments;
}

/** The moment that needs no choosing, if there is one. */
export function obviousMoment(moments: readonly number[], now: number): number | undefined {
  const recent = moments.filter((at) => now - at <= ASSUMED_WITHIN_MS);
  return recent.length === 1 ? recent[0] : undefined;
}

/** Tells apart the two moments of a night on which the clocks went back. */
export function sideOfClockChange(at: number, moments: readonly number[]): "before" | "after" | undefined {
  const twin = moments.find((other) => other !== at && Math.abs(other - at) < ASSUMED_WITHIN_MS);
  return twin === undefined ? undefined : at < twin ? "before" : "after";
}
