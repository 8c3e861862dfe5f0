import type { Code } from "../../src/clinical/codes/codes.js";
import { joinUnit, showUnit, type Unit } from "../../src/clinical/codes/units.js";
import type { CodeMeaning } from "../../src/clinical/codes/vocabulary.js";

/** An input as a form asks for it. */
export interface Sign extends CodeMeaning {
  readonly label: string;
  /** The field shows this unit, and its value is sent with it, so that the service never has to guess. */
  readonly unit: Unit;
}

/** The signs of a paper chart, in its order and under its names. */
export const CHART_NAMES: ReadonlyMap<string, string> = new Map([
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

/** These are measured on the patient, so they are what a refusal of the whole set leaves out. */
export const MEASURED_CODES: readonly Code[] = [
  "RESP_RATE",
  "SPO2",
  "SYSTOLIC_BP",
  "HEART_RATE",
  "TEMPERATURE",
];

export function signOf({ code, definition }: CodeMeaning, unit = definition.unit): Sign {
  const label = CHART_NAMES.get(code) ?? definition.label.replace(/^./, (first) => first.toUpperCase());
  return { code, definition, label, unit };
}

/** "Temperature 38.4 °C", or "Pulse 72/min". */
export function withValue({ label, unit }: Sign, value: number | string): string {
  return `${label} ${withUnit(value, unit)}`;
}

export function withUnit(value: number | string, unit: Unit): string {
  return joinUnit(value, showUnit(unit));
}
