import { Info, type Zone } from "luxon";
import { DAY_MS, MINUTE_MS } from "../clinical/time.js";

const MAX_REMEMBERED_DAYS = 100_000;
/** Research data is shifted as far as the 2200s. A later year is two digits of a year, and then a month. */
const LAST_YEAR = 2299;

/** Why a time cannot be placed. `cause` completes a sentence that begins with the time. */
export class BadTime {
  constructor(
    readonly cause: string,
    /** The two instants of a time that the clocks showed twice, the earlier first. */
    readonly candidates: readonly number[] = [],
  ) {}
}

export const NO_ZONE = new BadTime("has no UTC offset, and no time zone is set; give one with --timezone");
export const NO_TIME_OF_DAY = new BadTime(
  "has no time of day, and a score depends on how old each reading is",
);
const NOT_ON_CALENDAR = new BadTime("is not a real date and time");

export interface ClockReading {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  /** The digits after the seconds' decimal mark. */
  readonly fraction?: string;
  /** "Z", "+01", "+0100" or "+01:00". */
  readonly offset?: string;
}

/** Luxon also takes "local" and "system", which would make a result depend on the machine. */
export function isTimezone(name: string): boolean {
  const zone = Info.normalizeZone(name);
  return zone.isValid && zone.type !== "system";
}

/** Turns what a clock showed into an instant, and refuses to guess across a clock change. */
export class WallClock {
  readonly #zone: Zone | undefined;
  /** A look-up in the zone's rules costs tens of microseconds, so each day's is kept. */
  readonly #offsetsByDay = new Map<number, number>();

  constructor(timezone: string | undefined) {
    if (timezone !== undefined && !isTimezone(timezone))
      throw new RangeError(`unknown time zone ${timezone}`);
    this.#zone = timezone === undefined ? undefined : Info.normalizeZone(timezone);
  }

  instantOf({ year, month, day, hour, minute, second, fraction, offset }: ClockReading): number | BadTime {
    const date = new Date(Date.UTC(year, month - 1, day));
    const isEndOfDay = hour === 24 && minute === 0 && second === 0;
    if (date.getUTCFullYear() !== year || date.getUTCMonth() !== month - 1) return NOT_ON_CALENDAR;
    if (year > LAST_YEAR) return new BadTime(`is in the year ${year}; a year needs all four of its digits`);
    if ((hour > 23 && !isEndOfDay) || minute > 59 || second > 60) return NOT_ON_CALENDAR;
    const milliseconds = fraction ? Number(fraction.slice(0, 3).padEnd(3, "0")) : 0;
    const shown = date.getTime() + ((hour * 60 + minute) * 60 + second) * 1000 + milliseconds;
    if (offset === undefined) return this.place(shown);
    const offsetMs = readOffsetMs(offset);
    return offsetMs === undefined ? new BadTime("has an impossible UTC offset") : shown - offsetMs;
  }

  /** Takes a match whose groups are the parts of a `ClockReading`, in that order. */
  instantOfDigits(match: readonly (string | undefined)[], defaultOffset?: string): number | BadTime {
    const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match
      .slice(1, 7)
      .map((digits) => Number(digits ?? 0));
    return this.instantOf({
      year,
      month,
      day,
      hour,
      minute,
      second,
      fraction: match[7],
      offset: match[8] ?? defaultOffset,
    });
  }

  /** `shown` is the local time, counted in milliseconds as if it were UTC. */
  place(shown: number): number | BadTime {
    const zone = this.#zone;
    if (zone === undefined) return NO_ZONE;
    const day = Math.floor(shown / DAY_MS);
    const before = this.#offsetMsOn(day - 1, zone);
    const after = this.#offsetMsOn(day + 2, zone);
    if (before === after) return shown - before;
    const [only, second] = [before, after].filter(
      (offsetMs) => offsetMsAt(shown - offsetMs, zone) === offsetMs,
    );
    if (only === undefined) return new BadTime(`never happened in ${zone.name}: the clocks went forward`);
    if (second === undefined) return shown - only;
    const cause = `happened twice in ${zone.name}, when the clocks went back; add its UTC offset`;
    return new BadTime(cause, [shown - only, shown - second]);
  }

  #offsetMsOn(day: number, zone: Zone): number {
    let offsetMs = this.#offsetsByDay.get(day);
    if (offsetMs === undefined) {
      if (this.#offsetsByDay.size >= MAX_REMEMBERED_DAYS) this.#offsetsByDay.clear();
      offsetMs = offsetMsAt(day * DAY_MS, zone);
      this.#offsetsByDay.set(day, offsetMs);
    }
    return offsetMs;
  }
}

function offsetMsAt(at: number, zone: Zone): number {
  return Math.round(zone.offset(at) * MINUTE_MS);
}

function readOffsetMs(offset: string): number | undefined {
  if (offset === "Z") return 0;
  const [, sign, hours, minutes = "0"] = /^([+-])(\d\d?):?(\d\d)?$/.exec(offset) ?? [];
  if (hours === undefined || Number(hours) > 14 || Number(minutes) > 59) return undefined;
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}
