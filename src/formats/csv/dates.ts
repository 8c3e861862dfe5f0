/** Reads a date in the ways that people and spreadsheets write one. */
import { DAY_MS } from "../../clinical/time.js";
import type { DateOrder } from "../observation-file.js";
import { BadTime } from "../wall-clock.js";

/** A spreadsheet's date serials count from this day. */
export const SERIAL_EPOCH = Date.UTC(1899, 11, 30);

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const DATES = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?|[a-z]{3,9})[-/.](?<day>\d\d?)/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)/,
  // With dashes, a two-digit year could as well be the first part.
  /^(?<first>\d\d?)(?:[/.]|-(?=\d+-\d{4})) ?(?<second>\d\d?)[-/.] ?(?<year>\d{4}|\d\d)/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})[.,]?[-/ ]?(?<year>\d{4}|\d\d)/,
  /^(?<month>[a-z]{3,9})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?<year>\d{4})/,
];

export const NO_DATE_ORDER = new BadTime(
  "could have the day or the month first, and the column does not settle it; give --date-order dmy or mdy",
);

/** It has `year`, and either `day` and `month`, or `first` and `second` where they could be in either order. */
export type DateParts = Readonly<Record<string, string>>;

export function tidyDate(text: string): string {
  return text.toLowerCase().replace(/\s+/g, " ").replace(WEEKDAY, "");
}

export function dateOfSerial(days: number): string {
  return new Date(SERIAL_EPOCH + days * DAY_MS).toISOString().slice(0, 10);
}

/** Splits a tidied text into the date that it starts with, and the rest. */
export function splitDate(text: string): [parts: DateParts, rest: string] | undefined {
  for (const pattern of DATES) {
    const date = pattern.exec(text);
    if (date?.groups) return [date.groups, text.slice(date[0].length)];
  }
  return undefined;
}

/** Reads days and months, and learns from all that it reads which of them comes first. */
export class DayAndMonthReader {
  readonly #ordersSeen = new Set<DateOrder>();
  #lacksOrder = false;

  constructor(private readonly order: DateOrder | undefined) {}

  read(parts: DateParts): { day: number; month: number } | BadTime {
    if (!parts.first) return { day: Number(parts.day), month: monthNumber(parts.month ?? "") };
    const [first, second] = [Number(parts.first), Number(parts.second)];
    const shown = first > 12 ? "dmy" : second > 12 ? "mdy" : undefined;
    if (shown && Math.min(first, second) <= 12 && Math.max(first, second) <= 31) this.#ordersSeen.add(shown);
    const order = this.order ?? shown;
    if (order === undefined && first !== second) {
      this.#lacksOrder = true;
      return NO_DATE_ORDER;
    }
    return order === "mdy" ? { day: second, month: first } : { day: first, month: second };
  }

  /**
   * If a date was refused for want of an order, gives the order that this column has shown or, failing that,
   * the one that `other` has.
   */
  orderLearned(other: DayAndMonthReader = this): DateOrder | undefined {
    const seen = this.#ordersSeen.size > 0 ? this.#ordersSeen : other.#ordersSeen;
    return this.#lacksOrder && seen.size === 1 ? [...seen][0] : undefined;
  }
}

function monthNumber(month: string): number {
  return Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1;
}
