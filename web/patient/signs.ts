import { CODE_NAMES } from "../../src/clinical/codes/codes.js";
import { codeLabel } from "../show/inputs.js";
import { capitalise } from "../show/words.js";

/** The signs of a paper chart, in its order and under its headings. */
const HEADINGS = new Map([
  ["RESP_RATE", "Breaths"],
  ["RESP_DISTRESS", "Respiratory distress"],
  ["SPO2", "SpO₂"],
  ["SUPPLEMENTAL_O2", "Air or oxygen"],
  ["O2_DEVICE", "Oxygen device"],
  ["O2_FLOW", "Oxygen flow"],
  ["FIO2", "FiO₂"],
  ["SYSTOLIC_BP", "Systolic"],
  ["DIASTOLIC_BP", "Diastolic"],
  ["MAP", "Mean pressure"],
  ["HEART_RATE", "Pulse"],
  ["CAPILLARY_REFILL", "Capillary refill"],
  ["ACVPU", "Consciousness"],
  ["TEMPERATURE", "Temperature"],
]);

const ORDER: readonly string[] = [...new Set([...HEADINGS.keys(), ...CODE_NAMES])];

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

export const headingOf = (code: string): string => HEADINGS.get(code) ?? capitalise(codeLabel(code));

/** Each code comes once. A hospital's own inputs come last. */
export function inChartOrder(codes: readonly string[]): string[] {
  const place = (code: string): number => (ORDER.includes(code) ? ORDER.indexOf(code) : ORDER.length);
  return [...new Set(codes)].sort((a, b) => place(a) - place(b) || a.localeCompare(b));
}
