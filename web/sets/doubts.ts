/**
 * A value is doubted when a slip of the finger is likelier than a true reading. That is far beyond where it
 * alerts, because a question must not stand between a sick patient and help. The bounds are ours.
 */

import { FIO2_OF_AIR } from "../../src/clinical/chart/oxygen.js";
import type { Code } from "../../src/clinical/codes/codes.js";
import { describeItem, type Entered, type Remark } from "./observation-set.js";

/** What is known of the patient before these values. */
export interface Background {
  readonly ageYears: number;
  /** The newest recent value of each sign, in its usual unit. */
  readonly lastValues: ReadonlyMap<string, number>;
}

/** Each row applies from its age until the next row's, and includes both of its bounds. */
type Believed = readonly (readonly [fromYears: number, lowest: number, highest: number])[];

// biome-ignore format: laid out as a table
const BELIEVED: Partial<Record<Code, Believed>> = {
  RESP_RATE:        [[0, 4, 110],  [1, 4, 90],    [5, 4, 70], [16, 4, 60]],
  HEART_RATE:       [[0, 30, 320], [5, 25, 280],              [16, 20, 250]],
  SYSTOLIC_BP:      [[0, 30, 200], [5, 40, 220],              [16, 40, 280]],
  DIASTOLIC_BP:     [[0, 10, 140],                            [16, 20, 170]],
  SPO2:             [[0, 50, 100]],
  TEMPERATURE:      [[0, 30, 42.5]],
  O2_FLOW:          [[0, 0, 70]],
  CAPILLARY_REFILL: [[0, 0, 10]],
  URINE_OUTPUT:     [[0, 0, 1000],                            [5, 0, 2500]],
};

/** Nobody charts these with decimals, so 11.8 is 118 with a stray point. */
const WHOLE: readonly Code[] = ["RESP_RATE", "SPO2", "SYSTOLIC_BP", "DIASTOLIC_BP", "HEART_RATE"];

function doubtOf({ sign, item, value }: Entered, { ageYears, lastValues }: Background): string | undefined {
  // A zero is an arrest, or the diastolic of a pressure that was taken by palpation. "<20" is no slip either.
  if (!value || item.result.case !== "value") return undefined;
  const reading = describeItem(sign, item);
  if (WHOLE.includes(sign.code) && sign.unit === sign.definition.unit && !Number.isInteger(value))
    return `${reading} is not a whole number.`;
  const [, lowest = -Infinity, highest = Infinity] =
    BELIEVED[sign.code]?.findLast(([fromYears]) => ageYears >= fromYears) ?? [];
  // A patient whose last reading was as extreme is not asked about at every set.
  const last = lastValues.get(sign.code) ?? Number.NaN;
  if (value < lowest && !(last < lowest)) return `${reading} is extremely low.`;
  return value > highest && !(last > highest) ? `${reading} is extremely high.` : undefined;
}

function contradictions(entered: readonly Entered[]): Remark[] {
  const of = (code: Code): number => entered.find(({ sign }) => sign.code === code)?.value ?? Number.NaN;
  const remarks: Remark[] = [];
  if (of("DIASTOLIC_BP") > 0 && of("DIASTOLIC_BP") >= of("SYSTOLIC_BP")) {
    const words = `Pressure ${of("SYSTOLIC_BP")}/${of("DIASTOLIC_BP")}: the systolic should be above the diastolic.`;
    remarks.push({ codes: ["SYSTOLIC_BP", "DIASTOLIC_BP"], words });
  }
  const againstAir = (code: Code, what: string): void => {
    const words = `${what} means oxygen, but air is chosen. It will be scored as oxygen.`;
    if (of("SUPPLEMENTAL_O2") === 0) remarks.push({ codes: [code, "SUPPLEMENTAL_O2"], words });
  };
  if (of("O2_DEVICE") > 0) againstAir("O2_DEVICE", "A device");
  if (of("O2_FLOW") > 0) againstAir("O2_FLOW", "A flow");
  if (of("FIO2") > FIO2_OF_AIR) againstAir("FIO2", "That FiO₂");
  return remarks;
}

/** What to ask about before these values are saved. */
export function doubtsAbout(entered: readonly Entered[], background: Background): Remark[] {
  const single = entered.flatMap((each) => {
    const words = doubtOf(each, background);
    return words ? [{ codes: [each.sign.code], words }] : [];
  });
  return [...single, ...contradictions(entered)];
}
