import type { Reading } from "../reading.js";
import { lowest, type Newest } from "./newest.js";

/**
 * This is the usual estimate of the mean arterial pressure. It is rounded only so that floating-point noise
 * does not turn 70 into 69.99….
 */
export function meanPressure(systolic: Reading, diastolic: Reading): number {
  return Math.round(((systolic.value + 2 * diastolic.value) / 3) * 1e6) / 1e6;
}

/**
 * Returns the newest charted systolic and diastolic, if they are at most `withinMs` apart and can give a
 * mean.
 */
export function pressurePair(
  { charted }: Newest,
  withinMs = 0,
): [systolic: Reading, diastolic: Reading] | undefined {
  const [systolic, diastolic] = [lowest(charted.SYSTOLIC_BP), lowest(charted.DIASTOLIC_BP)];
  if (!systolic || !diastolic || Math.abs(systolic.at - diastolic.at) > withinMs) return undefined;
  // A diastolic of 0 is how a pressure that was taken by palpation is often charted.
  return diastolic.value > 0 && diastolic.value < systolic.value ? [systolic, diastolic] : undefined;
}
