import { asDecimal } from "../codes/units.js";
import { HOUR_MS } from "../time.js";

/** An entry covers the time since the one before it, but no more than this. Time that no entry covers is unknown, and not anuria. */
const LONGEST_ENTRY_MS = 6 * HOUR_MS;
/** An entry of 0 says that nothing has been passed since the last, and many wards chart it once a shift. */
const LONGEST_SHIFT_MS = 13 * HOUR_MS;

/**
 * Returns the mean output, in mL an hour, over the hours up to the newest entry. It is undefined unless
 * entries cover all that time.
 */
export function urineRate(urine: readonly number[], hours: number): number | undefined {
  const from = (urine.at(-2) ?? 0) - hours * HOUR_MS;
  let volumeMl = 0;
  for (let index = urine.length - 2; index >= 2; index -= 2) {
    const [previousAt, at, entryMl] = [urine[index - 2], urine[index], urine[index + 1]] as [
      number,
      number,
      number,
    ];
    const isEmptyShift = entryMl === 0 && at - previousAt <= LONGEST_SHIFT_MS;
    const start = isEmptyShift ? previousAt : Math.max(previousAt, at - LONGEST_ENTRY_MS);
    volumeMl += (entryMl * (at - Math.max(start, from))) / (at - start);
    if (start <= from) return asDecimal(volumeMl / hours);
    if (start > previousAt) return undefined;
  }
  return undefined;
}
