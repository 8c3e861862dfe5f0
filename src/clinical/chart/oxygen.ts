import type { Reading } from "../reading.js";
import { highest, lowest, type Newest } from "./newest.js";

export const FIO2_OF_AIR = 21;

export const OXYGEN_CODES = ["SUPPLEMENTAL_O2", "O2_FLOW", "FIO2", "O2_DEVICE"] as const;

export function meansOxygen({ code, value }: Reading): boolean {
  return value > (code === "FIO2" ? FIO2_OF_AIR : 0);
}

/**
 * Four codes can tell air from oxygen. If they disagree at one instant, the patient is taken to be on oxygen.
 */
export function newestOxygenReading({ charted }: Newest): Reading | undefined {
  let found: Reading | undefined;
  for (const code of OXYGEN_CODES) {
    const reading = highest(charted[code]);
    if (reading && (!found || reading.at > found.at || (reading.at === found.at && meansOxygen(reading)))) {
      found = reading;
    }
  }
  return found;
}

export function isOnScale2({ charted }: Newest): boolean {
  return lowest(charted.SPO2_SCALE)?.value === 2;
}
