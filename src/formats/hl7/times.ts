import { MAX_CLOCK_SKEW_MS } from "../../clinical/codes/check-input.js";
import { quote } from "../../clinical/input.js";
import { MINUTE_MS } from "../../clinical/time.js";
import { BadTime, NO_TIME_OF_DAY, WallClock } from "../wall-clock.js";
import { Fault } from "./fault.js";
import type { Segment } from "./message.js";

const DATE_ONLY = /^\d{4}(?:\d\d){0,2}(?:[+-]\d{4})?$/;
/** Some monitors leave out the point before their milliseconds. */
const DATE_TIME =
  /^(\d{4})(\d\d)(\d\d)(\d\d)(?:(\d\d)(?:(\d\d)(?:(?:\.|(?=\d{3}(?!\d)))(\d+))?)?)?(Z|[+-]\d\d:?\d\d)?$/;
/** Some monitors fill a time that they do not have with zeros. */
const NO_TIME = /^0*$/;
/** This is half of the hour that a clock change repeats. */
const FRESH_MS = 30 * MINUTE_MS;

export type TimeField = readonly [segment: Segment | undefined, position: number];

/** Reads the times of one message. */
export class MessageTimes {
  readonly #clock: WallClock;
  readonly #defaultOffset: string | undefined;

  constructor(
    private readonly header: Segment,
    timezone: string | undefined,
    private readonly receivedAt: number | undefined,
  ) {
    this.#clock = new WallClock(timezone);
    // Interface engines stamp MSH-7 in their own zone, so a configured one is the better witness.
    this.#defaultOffset = timezone === undefined ? DATE_TIME.exec(header.get(7))?.[8] : undefined;
  }

  /** Gives the time in the first of these fields that is filled, or else the time of the message. */
  first(fields: readonly TimeField[]): number | Fault {
    const [segment = this.header, position] = fields.find(
      ([each, at]) => !NO_TIME.test(each?.get(at) ?? ""),
    ) ?? [this.header, 7];
    const text = segment.get(position);
    if (text === "")
      return new Fault(segment, position, "missing", "the message has no time, not even in MSH-7");
    const at = this.#instantOf(text);
    if (typeof at === "number") return at;
    return new Fault(segment, position, "invalid", `${segment.name}-${position} ${quote(text)} ${at.cause}`);
  }

  #instantOf(text: string): number | BadTime {
    if (isDateOnly(text)) return NO_TIME_OF_DAY;
    const match = DATE_TIME.exec(text);
    if (!match) return new BadTime("is not an HL7 time, such as 20240131143000+0000");
    const at = this.#clock.instantOfDigits(match, this.#defaultOffset);
    return typeof at === "number" ? at : (this.#byArrival(at.candidates) ?? at);
  }

  /** A live feed must not go blind for the two hours around the autumn clock change. */
  #byArrival([earlier, later]: readonly number[]): number | undefined {
    if (this.receivedAt === undefined || earlier === undefined || later === undefined) return undefined;
    if (later > this.receivedAt + MAX_CLOCK_SKEW_MS) return earlier;
    return this.receivedAt - later < FRESH_MS ? later : undefined;
  }
}

export function isDateOnly(text: string): boolean {
  return DATE_ONLY.test(text);
}
