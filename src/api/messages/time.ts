import type { Duration, Timestamp } from "@bufbuild/protobuf/wkt";
import { checkTime } from "../../clinical/codes/check-input.js";
import { Problem } from "../../clinical/input.js";
import { refusalOf } from "../../encounter/refusal.js";

const NANOS_PER_MS = 1e6;
/** A google.protobuf.Timestamp covers the years 1 to 9999. */
const SECONDS_RANGE = [-62_135_596_800, 253_402_300_799] as const;

/** Converts a Timestamp's parts to whole milliseconds. It returns NaN if they are not valid. */
export function msOf(seconds: number, nanos: number): number {
  const isValid = seconds >= SECONDS_RANGE[0] && seconds <= SECONDS_RANGE[1] && nanos >= 0 && nanos < 1e9;
  return isValid ? seconds * 1000 + Math.floor(nanos / NANOS_PER_MS) : Number.NaN;
}

export function toMs(timestamp: Timestamp | undefined): number | undefined {
  return timestamp && msOf(Number(timestamp.seconds), timestamp.nanos);
}

/** Checks a request's time. If `now` is given, the time must also be one at which something can have happened. */
export function timeField(field: string, timestamp: Timestamp | undefined, now?: number): number | undefined {
  const at = timestamp && checkTime(field, toMs(timestamp), now);
  if (at instanceof Problem) throw refusalOf(at);
  return at;
}

export function durationToMs(duration: Duration | undefined): number | undefined {
  return duration && Number(duration.seconds) * 1000 + duration.nanos / NANOS_PER_MS;
}

export function toTimestamp(at: number | undefined): Timestamp | undefined {
  if (at === undefined) return undefined;
  const seconds = Math.floor(at / 1000);
  return {
    $typeName: "google.protobuf.Timestamp",
    seconds: BigInt(seconds),
    nanos: Math.floor(at - seconds * 1000) * NANOS_PER_MS,
  };
}

export function toDuration(durationMs: number): Duration {
  const seconds = Math.floor(durationMs / 1000);
  return {
    $typeName: "google.protobuf.Duration",
    seconds: BigInt(seconds),
    nanos: Math.round((durationMs - seconds * 1000) * NANOS_PER_MS),
  };
}
