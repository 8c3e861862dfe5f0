import { Problem, quote } from "../../clinical/input.js";
import { DAY_MS, SECOND_MS } from "../../clinical/time.js";
import type { DateOrder } from "../observation-file.js";
import { BadTime, NO_TIME_OF_DAY, NO_ZONE, type WallClock } from "../wall-clock.js";

const MAX_TIME_LENGTH = 80;
const MAX_REMEMBERED_TIMES = 50_000;
/** Day 0 of a spreadsheet's date serials. */
const SERIAL_EPOCH = Date.UTC(1899, 11, 30);
/** As in POSIX strptime. */
const FIRST_TWO_DIGIT_YEAR_OF_1900S = 69;

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const TIME_OF_DAY =
  /(?:t|,? (?:at )?|[_:])(\d\d?)(?:[:.h](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?|(\d\d)(\d\d)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\.?)? ?(z|utc|gmt)? ?([+-]\d\d?(?::?\d\d)?)?$/y;
const DATES = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?|[a-z]{3,9})[-/.](?<day>\d\d?)/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)/,
  // With dashes, a two-digit year could as well be the first part.
  /^(?<first>\d\d?)(?:[/.]|-(?=\d+-\d{4})) ?(?<second>\d\d?)[-/.] ?(?<year>\d{4}|\d\d)/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})[.,]?[-/ ]?(?<year>\d{4}|\d\d)/,
  /^(?<month>[a-z]{3,9})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?<year>\d{4})/,
];

const UNKNOWN_SPELLING = new BadTime("is not a date and time; write it as 2024-01-31T14:30:00Z");
const NO_DATE_ORDER = new BadTime(
  "could have the day or the month first, and the column does not settle it; give --date-order dmy or mdy",
);

/** Reads one column of times, and learns from all of it whether days or months come first. */
export class TimeColumn {
  readonly #remembered = new Map<string, number | Problem>();
  readonly #ordersSeen = new Set<DateOrder>();
  readonly #kinds = { all: 0, dayAndMonth: 0, withoutZone: 0 };
  #lackingOrder: Problem | undefined;
  #lackingZone: Problem | undefined;

  constructor(
    private readonly clock: WallClock,
    private readonly order: DateOrder | undefined,
  ) {}

  read(text: string): number | Problem {
    let at = this.#remembered.get(text);
    if (at === undefined) {
      if (this.#remembered.size >= MAX_REMEMBERED_TIMES) this.#remembered.clear();
      at = this.#readAfresh(text);
      this.#remembered.set(text, at);
    }
    return at;
  }

  /** The order that the column has shown, if some time was refused for want of it. */
  get orderLearned(): DateOrder | undefined {
    return this.#lackingOrder && this.#ordersSeen.size === 1 ? [...this.#ordersSeen][0] : undefined;
  }

  /** What most of the column needs and only an option can give. A few stray times are only bad rows. */
  get unmetNeed(): Problem | undefined {
    const { all, dayAndMonth, withoutZone } = this.#kinds;
    if (this.#lackingOrder && dayAndMonth * 2 > all) return this.#lackingOrder;
    return withoutZone * 2 > all ? this.#lackingZone : undefined;
  }

  #readAfresh(text: string): number | Problem {
    if (text === "") return new Problem("observed_at", "missing", "the row has no time");
    this.#kinds.all++;
    const at =
      text.length > MAX_TIME_LENGTH
        ? UNKNOWN_SPELLING
        : this.#instantOf(text.toLowerCase().replace(/\s+/g, " ").replace(WEEKDAY, ""));
    if (typeof at === "number") return at;
    const problem = new Problem("observed_at", "invalid", `the time ${quote(text)} ${at.cause}`);
    if (at === NO_DATE_ORDER) this.#lackingOrder ??= problem;
    if (at === NO_ZONE) {
      this.#lackingZone ??= problem;
      this.#kinds.withoutZone++;
    }
    return problem;
  }

  #instantOf(text: string): number | BadTime {
    if (/^1\d{9}(?:\.\d+)?$/.test(text)) return Math.round(Number(text) * SECOND_MS);
    if (/^1\d{12}$/.test(text)) return Number(text);
    if (/^[3-6]\d{4}(?:[.,]\d+)?$/.test(text)) {
      const seconds = Math.round((Number(text.replace(",", ".")) * DAY_MS) / SECOND_MS);
      return this.clock.place(SERIAL_EPOCH + seconds * SECOND_MS);
    }
    const separated = text
      .replace(/^(\d{8})(?=\d{4})/, "$1t")
      .replace(/^[3-6]\d{4}(?= )/, (days) =>
        new Date(SERIAL_EPOCH + Number(days) * DAY_MS).toISOString().slice(0, 10),
      );
    for (const pattern of DATES) {
      const date = pattern.exec(separated);
      if (date?.groups) return this.#onDate(date.groups, separated, date[0].length);
    }
    return UNKNOWN_SPELLING;
  }

  #onDate(date: Record<string, string>, text: string, dateLength: number): number | BadTime {
    if (dateLength === text.length) return NO_TIME_OF_DAY;
    TIME_OF_DAY.lastIndex = dateLength;
    const time = TIME_OF_DAY.exec(text);
    if (!time) return UNKNOWN_SPELLING;
    const [, hours, minutes, seconds, fraction, packedMinutes, packedSeconds, half, utc, offset] = time;
    if (half && Number(hours) > 12) return UNKNOWN_SPELLING;
    const dayAndMonth = date.first
      ? this.#dayAndMonth(Number(date.first), Number(date.second))
      : { day: Number(date.day), month: monthNumber(date.month ?? "") };
    if (dayAndMonth instanceof BadTime) return dayAndMonth;
    return this.clock.instantOf({
      year: fullYear(date.year ?? ""),
      month: dayAndMonth.month,
      day: dayAndMonth.day,
      hour: half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours),
      minute: Number(minutes ?? packedMinutes ?? 0),
      second: Number(seconds ?? packedSeconds ?? 0),
      fraction,
      offset: offset ?? (utc && "Z"),
    });
  }

  #dayAndMonth(first: number, second: number): { day: number; month: number } | BadTime {
    this.#kinds.dayAndMonth++;
    const shown = first > 12 ? "dmy" : second > 12 ? "mdy" : undefined;
    if (shown && Math.min(first, second) <= 12 && Math.max(first, second) <= 31) this.#ordersSeen.add(shown);
    const order = this.order ?? shown;
    if (order === undefined && first !== second) return NO_DATE_ORDER;
    return order === "mdy" ? { day: second, month: first } : { day: first, month: second };
  }
}

function monthNumber(month: string): number {
  return Number(month) || MONTHS.findIndex((name) => name.startsWith(month)) + 1;
}

function fullYear(digits: string): number {
  const year = Number(digits);
  if (digits.length > 2) return year;
  return year + (year >= FIRST_TWO_DIGIT_YEAR_OF_1900S ? 1900 : 2000);
}
