/** Reads and writes times and durations as people type and read them. */
import { InvalidArgumentError } from "commander";
import { MINUTE_MS } from "../clinical/time.js";
import { BadTime, WallClock } from "../formats/wall-clock.js";
import { parseDuration } from "../policy/duration.js";
import { CommandError, EXIT } from "./errors.js";

const DATE_AND_TIME = /^(\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)? ?(Z|[+-]\d\d:?\d\d)?$/;
const RELATIVE = /^(?:IN (.+)|(.+) AGO)$/;

/** Returns milliseconds. */
export function durationArgument(text: string): number {
  const durationMs = parseDuration(text.trim().toLowerCase());
  if (!Number.isSafeInteger(durationMs))
    throw new InvalidArgumentError("Give a duration such as 90s, 30m, 1h30m or 7d.");
  return durationMs;
}

/** Returns Unix milliseconds. A time with no offset is local, as the times in tables are. */
export function timeArgument(typed: string): number {
  const text = typed.trim().toUpperCase();
  if (text === "NOW") return Date.now();
  const [, ahead, ago] = RELATIVE.exec(text) ?? [];
  if (ahead) return Date.now() + durationArgument(ahead);
  if (ago) return Date.now() - durationArgument(ago);
  const match = DATE_AND_TIME.exec(text);
  if (match === null)
    throw new InvalidArgumentError('Give a time such as 2026-03-01T14:30:00Z, "2h ago" or "in 3d".');
  const hasOffset = match[8] !== undefined;
  const at = new WallClock(hasOffset ? "UTC" : localZone()).instantOfDigits(match);
  if (at instanceof BadTime) throw new InvalidArgumentError(`That time ${at.cause}.`);
  return at;
}

/** Also takes a date alone, which means the start of that day. */
export function timeOrDateArgument(typed: string): number {
  return timeArgument(typed.trim().replace(/^\d{4}-\d\d-\d\d$/, "$& 00:00"));
}

export function localZone(): string {
  const zone: string | undefined = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (zone !== undefined && zone !== "Etc/Unknown") return zone;
  throw new CommandError("the local time zone has no name; set TZ to one such as Europe/London", EXIT.usage);
}

/** Writes a time in the form of RFC 3339. */
export function utcTime(at: number): string {
  return new Date(at).toISOString().replace(".000Z", "Z");
}

/** Leaves out the date, so use it only for a time within hours of one that the reader knows. */
export function timeOfDay(at: number): string {
  return localTime(at).slice(11, 16);
}

export function localTime(at: number): string {
  const shown = new Date(at - new Date(at).getTimezoneOffset() * MINUTE_MS);
  return shown.toISOString().slice(0, 19).replace("T", " ");
}
