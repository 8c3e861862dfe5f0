/** A scenario writes its times as "10:00", "10:00:30" or "day 2 06:15". */
import { DateTime } from "luxon";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../clinical/time.js";

export const TIME = /^(?:day ([1-9]\d?),? )?([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/;

const DAY_ONE = Date.UTC(2024, 0, 1);

/** A scenario begins at this time, unless its first step gives another. */
export const DEFAULT_START = DAY_ONE + 10 * HOUR_MS;

export function parseTime(text: string): number {
  const [, day = 1, hours, minutes, seconds = 0] = TIME.exec(text) ?? [];
  return (
    DAY_ONE +
    (Number(day) - 1) * DAY_MS +
    Number(hours) * HOUR_MS +
    Number(minutes) * MINUTE_MS +
    Number(seconds) * SECOND_MS
  );
}

export function showTime(at: number): string {
  const day = Math.floor((at - DAY_ONE) / DAY_MS) + 1;
  const time = new Date(at).toISOString().slice(11, 19).replace(/:00$/, "");
  return day === 1 ? time : `day ${day} ${time}`;
}

/** Returns the birth date of someone who turned this age half a year before the first day. */
export function birthDateAt(ageYears: number): string {
  return `${new Date(DAY_ONE).getUTCFullYear() - ageYears - 1}-07-01`;
}

export const TIME_AGO = /^(\d{1,4}) (day|week|month|year)s?(?: ago)?$/;

/** Returns the date that is so long before the first day, given as "3 days" or "6 weeks ago". */
export function dateAgo(text: string): string {
  const [, amount, unit = "day"] = TIME_AGO.exec(text) ?? [];
  return (
    DateTime.fromMillis(DAY_ONE, { zone: "utc" })
      .minus({ [unit]: Number(amount) })
      .toISODate() ?? ""
  );
}
