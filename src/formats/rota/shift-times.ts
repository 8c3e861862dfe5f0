/**
 * Reads the ways in which a rota says when a shift is. A `day` is the start of that date, counted as if it
 * were UTC.
 */

import { Problem, quote } from "../../clinical/input.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../clinical/time.js";
import {
  type DateParts,
  type DayAndMonthReader,
  dateOfSerial,
  NO_DATE_ORDER,
  splitDate,
  tidyDate,
} from "../csv/dates.js";
import { TimeColumn } from "../csv/time-column.js";
import { BadTime, NO_ZONE, WallClock } from "../wall-clock.js";

const MAX_CELL_LENGTH = 80;
const WITHOUT_YEAR = [
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\.?$/,
  /^(?<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?$/,
  /^(?<first>\d\d?)[/.](?<second>\d\d?)\.?$/,
];
const TIME_OF_DAY =
  /^(?:(\d\d?)(?:[:.h](\d\d)(?::00(?:\.0+)?)?)?|(\d\d?)(\d\d)) ?(?:([ap])\.?m?\.?|h|hrs?)?$/;
const RANGE = /^(?:[\p{L} ]+[ (:] ?(?=\d))?(.+?) ?(?:\p{Pd}|\bto\b|\buntil\b) ?(.+?)\)?$/u;
/** Between times that could be on a 12-hour clock, a shift outside these lengths is probably misread. */
const USUAL_SHIFT_MS = { least: 2 * HOUR_MS, most: 16 * HOUR_MS };

export interface Times {
  readonly from: number;
  readonly until: number;
}

function datePartsOf(text: string): [parts: DateParts, rest: string] | undefined {
  if (text.length > MAX_CELL_LENGTH) return undefined;
  const tidy = tidyDate(text).replace(/^[3-6]\d{4}\b/, (days) => dateOfSerial(Number(days)));
  const parts = WITHOUT_YEAR.map((pattern) => pattern.exec(tidy)?.groups).find(Boolean);
  return parts ? [parts, ""] : splitDate(tidy);
}

export function looksLikeDate(text: string): boolean {
  return datePartsOf(text) !== undefined;
}

/** Splits "07:30-20:00", or "Early (7am to 3pm)". */
export function splitRange(text: string): [start: string, end: string] | undefined {
  const [, start = "", end = ""] = (text.length <= MAX_CELL_LENGTH && RANGE.exec(tidyDate(text))) || [];
  return timeOfDay(start) && timeOfDay(end) ? [start, end] : undefined;
}

interface TimeOfDay {
  readonly ms: number;
  /** "either" is a time such as 7:30, which both clocks show. */
  readonly clock: "12" | "24" | "either";
}

function timeOfDay(typed: string): TimeOfDay | undefined {
  const text = tidyDate(typed)
    .replace(/^(?:12 ?)?(?:noon|midday)$/, "12pm")
    .replace(/^(?:12 ?)?midnight$/, "12am");
  // A spreadsheet may save a time as a fraction of the day, but 0.25 could be either that or 00:25.
  if (/^0[.,](?:\d|[6-9]\d|\d{3,})$/.test(text))
    return { ms: Math.round((Number(text.replace(",", ".")) * DAY_MS) / MINUTE_MS) * MINUTE_MS, clock: "24" };
  const match = /^0\.(?!00)/.test(text) ? null : TIME_OF_DAY.exec(text);
  if (!match) return undefined;
  const [hours, half] = [match[1] ?? match[3] ?? "", match[5]];
  const [hour, minute] = [Number(hours), Number(match[2] ?? match[4] ?? 0)];
  const ms = (half ? (hour % 12) + (half === "p" ? 12 : 0) : hour) * HOUR_MS + minute * MINUTE_MS;
  if (minute > 59 || ms > DAY_MS || (half && hour > 12)) return undefined;
  return { ms, clock: half ? "12" : hour > 12 || hours.startsWith("0") ? "24" : "either" };
}

/** When the clocks change, a shift begins at the earliest and ends at the latest that it could, so no gap opens. */
class EdgeClock extends WallClock {
  constructor(
    timezone: string | undefined,
    private readonly choose: (...instants: number[]) => number,
  ) {
    super(timezone);
  }

  override place(shown: number): number | BadTime {
    const at = super.place(shown);
    if (typeof at === "number" || at === NO_ZONE) return at;
    if (at.candidates.length > 0) return this.choose(...at.candidates);
    const hourBefore = this.place(shown - HOUR_MS);
    return typeof hourBefore === "number" ? hourBefore + HOUR_MS : hourBefore;
  }
}

type Edge = "start" | "end";

export class ShiftTimes {
  /** This is the first problem that only a flag can solve. Every other row is then likely to have it too. */
  unmetNeed: Problem | undefined;
  readonly #clocks: Record<Edge, EdgeClock>;
  readonly #columns: Record<Edge, TimeColumn>;

  /** A date with no year is the one nearest to `now`. */
  constructor(
    timezone: string | undefined,
    private readonly days: DayAndMonthReader,
    private readonly now: number,
  ) {
    const [start, end] = [new EdgeClock(timezone, Math.min), new EdgeClock(timezone, Math.max)];
    this.#clocks = { start, end };
    this.#columns = { start: new TimeColumn(start, days), end: new TimeColumn(end, days) };
  }

  readDay(text: string): number | Problem {
    const [parts] = datePartsOf(text) ?? [];
    if (!parts) return this.#problem("date", text, new BadTime("is not a date; write it as 2027-01-31"));
    const date = this.days.read(parts);
    if (date instanceof BadTime) return this.#problem("date", text, date);
    const thisYear = new Date(this.now).getUTCFullYear();
    const years = parts.year
      ? [Number(parts.year.padStart(4, "20"))]
      : [thisYear - 1, thisYear, thisYear + 1];
    const [day] = years
      .map((year) => Date.UTC(year, date.month - 1, date.day))
      .filter((each) => new Date(each).getUTCMonth() === date.month - 1)
      .sort((a, b) => Math.abs(a - this.now) - Math.abs(b - this.now));
    return day ?? this.#problem("date", text, new BadTime("is not a real date"));
  }

  /** Each of `start` and `end` is a time of day, or has its own date. An end that is not after the start is next day's. */
  read(day: number | undefined, start: string, end: string, endDay?: number): Times | Problem {
    const [first, last] = [timeOfDay(start), timeOfDay(end)];
    if (first && last && endDay === undefined && couldBeAmOrPm(first, last))
      return this.#problem(
        "times",
        `${start}-${end}`,
        new BadTime("could be am or pm; write them as 09:00-17:00"),
      );
    const from = this.#instant("start", start, day);
    if (from instanceof Problem) return from;
    const lastDay = endDay ?? (first ? day : last && this.readDay(start));
    if (lastDay instanceof Problem) return lastDay;
    let until = this.#instant("end", end, lastDay);
    const isNextDay = first && last ? last.ms <= first.ms : typeof until === "number" && until <= from;
    if (isNextDay && last && lastDay !== undefined && endDay === undefined)
      until = this.#instant("end", end, lastDay + DAY_MS);
    return until instanceof Problem ? until : { from, until };
  }

  #instant(edge: Edge, text: string, day: number | undefined): number | Problem {
    if (text === "") return new Problem(edge, "missing", `the row has no ${edge}`);
    const time = timeOfDay(text);
    if (time) {
      if (day === undefined) return new Problem("date", "missing", "the row has no date");
      const at = this.#clocks[edge].place(day + time.ms);
      return at instanceof BadTime ? this.#problem(edge, text, at) : at;
    }
    if (text.length < "1/1/27 9".length)
      return this.#problem(edge, text, new BadTime("is not a time of day; write it as 07:30"));
    const at = this.#columns[edge].read(text);
    this.unmetNeed ??= this.#columns[edge].unmetNeed;
    return at instanceof Problem
      ? new Problem(edge, at.reason, at.message.replace(/, and a score .*/, ""))
      : at;
  }

  #problem(field: string, text: string, bad: BadTime): Problem {
    const problem = new Problem(field, "invalid", `the ${field} ${quote(text)} ${bad.cause}`);
    if (bad === NO_ZONE || bad === NO_DATE_ORDER) this.unmetNeed ??= problem;
    return problem;
  }
}

/** "9-5" is not a shift of twenty hours, and "7:30-8" is not one of thirty minutes. */
function couldBeAmOrPm(start: TimeOfDay, end: TimeOfDay): boolean {
  const clocks = [start.clock, end.clock];
  const lengthMs = (end.ms - start.ms + DAY_MS) % DAY_MS;
  const isUsual = lengthMs >= USUAL_SHIFT_MS.least && lengthMs <= USUAL_SHIFT_MS.most;
  return clocks.includes("either") && !clocks.includes("24") && !isUsual;
}
