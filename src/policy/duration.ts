import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../clinical/time.js";

export const DURATION = /^(?=\d)(?:(\d+)d ?)?(?:(\d+)h ?)?(?:(\d+)m ?)?(?:(\d+)s)?$/;

/** Reads "90s", "30m", "12h1m" or "7d", and returns NaN for anything else. */
export function parseDuration(text: string): number {
  const match = DURATION.exec(text);
  if (match === null) return Number.NaN;
  return [DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS].reduce(
    (sum, unitMs, index) => sum + unitMs * Number(match[index + 1] ?? 0),
    0,
  );
}
