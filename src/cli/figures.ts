/** Writes figures as people read them. One that is not known is a dash. */
import { describeDuration } from "../clinical/time.js";

export function decimal(value: number | undefined, digits = 2): string {
  return value?.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "-";
}

export function percent(share: number | undefined): string {
  return share === undefined ? "-" : `${decimal(100 * share, 1)}%`;
}

export function duration(lengthMs: number | undefined): string {
  return lengthMs === undefined ? "-" : describeDuration(lengthMs);
}

export function whole(value: number | undefined): string {
  return decimal(value, 0);
}

/** Labels an axis, whose round numbers need no decimals. */
export function asPercent(share: number): string {
  return `${Number((100 * share).toPrecision(6))}%`;
}
