import { CODE_NAMES } from "../../src/clinical/codes/codes.js";
import { CHART_NAMES } from "../sets/signs.js";
import { codeLabel } from "../show/inputs.js";
import { capitalise } from "../show/words.js";

const ORDER: readonly string[] = [...new Set([...CHART_NAMES.keys(), ...CODE_NAMES])];

/** These have their place even in a period when nobody charted them. */
export const USUAL_SIGNS = [
  "RESP_RATE",
  "SPO2",
  "SUPPLEMENTAL_O2",
  "SYSTOLIC_BP",
  "HEART_RATE",
  "ACVPU",
  "TEMPERATURE",
];

export const headingOf = (code: string): string => CHART_NAMES.get(code) ?? capitalise(codeLabel(code));

/** Each code comes once. A hospital's own inputs come last. */
export function inChartOrder(codes: readonly string[]): string[] {
  const place = (code: string): number => (ORDER.includes(code) ? ORDER.indexOf(code) : ORDER.length);
  return [...new Set(codes)].sort((a, b) => place(a) - place(b) || a.localeCompare(b));
}
