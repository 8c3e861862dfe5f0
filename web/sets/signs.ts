import type { Code } from "../../src/clinical/codes/codes.js";
import { showUnit, type Unit } from "../../src/clinical/codes/units.js";
import type { CodeMeaning } from "../../src/clinical/codes/vocabulary.js";

/** An input as a form asks for it. */
export interface Sign extends CodeMeaning {
  readonly label: string;
  /** The field shows this unit, and its value is sent with it, so that the service never has to guess. */
  readonly unit: Unit;
}

/** The names on a paper chart, where they differ from the service's. */
const LABELS: Partial<Record<Code, string>> = {
  RESP_RATE: "Breaths",
  SPO2: "SpO₂",
  O2_FLOW: "Flow",
  SYSTOLIC_BP: "Systolic",
  DIASTOLIC_BP: "Diastolic",
};

/** These are measured on the patient, so they are what a refusal of the whole set leaves out. */
export const MEASURED_CODES: readonly Code[] = [
  "RESP_RATE",
  "SPO2",
  "SYSTOLIC_BP",
  "HEART_RATE",
  "TEMPERATURE",
];

export function signOf({ code, definition }: CodeMeaning, unit = definition.unit): Sign {
  const label = LABELS[code] ?? definition.label.replace(/^./, (first) => first.toUpperCase());
  return { code, definition, label, unit };
}

/** "Temperature 38.4 °C", or "Pulse 72/min". */
export function withValue({ label, unit }: Sign, value: number | string): string {
  return `${label} ${withUnit(value, unit)}`;
}

export function withUnit(value: number | string, unit: Unit): string {
  const shown = showUnit(unit);
  return /^(\/min|%|)$/.test(shown) ? `${value}${shown}` : `${value} ${shown}`;
}
