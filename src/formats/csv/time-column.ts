import { Problem, quote } from "../../clinical/input.js";
import { DAY_MS, SECOND_MS } from "../../clinical/time.js";
import { BadTime, NO_TIME_OF_DAY, NO_ZONE, type WallClock } from "../wall-clock.js";
import {
  type DateParts,
  type DayAndMonthReader,
  dateOfSerial,
  NO_DATE_ORDER,
  SERIAL_EPOCH,
  splitDate,
  tidyDate,
} from "./dates.js";

const MAX_TIME_LENGTH = 80;
const MAX_REMEMBERED_TIMES = 50_000;
/** POSIX strptime divides the centuries at the same year. */
const FIRST_TWO_DIGIT_YEAR_OF_1900S = 69;

const TIME_OF_DAY =
  /^(?:t|,? (?:at )?|[_:])(\d\d?)(?:[:.h](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?|(\d\d)(\d\d)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\.?)? ?(z|utc|gmt)? ?([+-]\d\d?(?::?\d\d)?)?$/;
const UNKNOWN_SPELLING = new BadTime("is not a date and time; write it as 2024-01-31T14:30:00Z");
/** Reads one column of times. */
export class TimeColumn {
  readonly #remembered = new Map<string, number | Problem>();
  readonly #kinds = { all: 0, dayAndMonth: 0, withoutZone: 0 };
  #lackingOrder: Problem | undefined;
  #lackingZone: Problem | undefined;

  constructor(
    private readonly clock: WallClock,
    private readonly days: DayAndMonthReader,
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

  /** This is set if most of the column needs an option that was not given. A few stray times are only bad rows. */
  get unmetNeed(): Problem | undefined {
    const { all, dayAndMonth, withoutZone } = this.#kinds;
    if (this.#lackingOrder && dayAndMonth * 2 > all) return this.#lackingOrder;
    return withoutZone * 2 > all ? this.#lackingZone : undefined;
  }

  #readAfresh(text: string): number | Problem {
    if (text === "") return new Problem("observed_at", "missing", "the row has no time");
    this.#kinds.all++;
    const at = text.length > MAX_TIME_LENGTH ? UNKNOWN_SPELLING : this.#instantOf(tidyDate(text));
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
      .replace(/^[3-6]\d{4}(?= )/, (days) => dateOfSerial(Number(days)));
    const date = splitDate(separated);
    return date ? this.#onDate(...date) : UNKNOWN_SPELLING;
  }

  #onDate(date: DateParts, rest: string): number | BadTime {
    if (rest === "") return NO_TIME_OF_DAY;
    const time = TIME_OF_DAY.exec(rest);
    if (!time) return UNKNOWN_SPELLING;
    const [, hours, minutes, seconds, fraction, packedMinutes, packedSeconds, half, utc, offset] = time;
    if (half && Number(hours) > 12) return UNKNOWN_SPELLING;
    if (date.first) this.#kinds.dayAndMonth++;
    const dayAndMonth = this.days.read(date);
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
}

function fullYear(digits: string): number {
  const year = Number(digits);
  if (digits.length > 2) return year;
  return year + (year >= FIRST_TWO_DIGIT_YEAR_OF_1900S ? 1900 : 2000);
}
