import { type Code, definitionOf, NOT_TESTABLE } from "./codes/codes.js";
import { asDecimal, joinUnit, showUnit, type Unit } from "./codes/units.js";
import type { AbsentReason } from "./input.js";

export interface Result {
  /**
   * The value is in `unit`, as it was sent. A coded result has its number here, and an absent result has
   * none.
   */
  readonly value: number | undefined;
  readonly unit: Unit;
  /** This is the text that was sent in place of a number, or "". */
  readonly text: string;
  readonly absent: AbsentReason | undefined;
}

/** A reading is an observation in the form that scores and rules use. */
export interface Reading {
  readonly code: Code;
  readonly at: number;
  /** The value is in the code's usual unit, except for a drug rate in µg/min. */
  readonly value: number;
  /** This is its number among the encounter's observations, or 0 for a monitor's sample. */
  readonly ordinal: number;
  /** This is set if it was reported in another unit, or is of a hospital's own input that has a unit. */
  readonly reported?: { readonly value: number; readonly unit: Unit } | undefined;
  /** Text such as "<5" or "unobtainable" is shown in place of the value. */
  readonly text?: string | undefined;
  /** It comes from a monitor. */
  readonly monitor?: true | undefined;
  /** It is a monitor's single value, and not a median, so it is judged against the limits by itself. */
  readonly spot?: true | undefined;
  /** Its device doubted it, so it can raise an alert and never clears one. */
  readonly doubtful?: true | undefined;
}

export function inUsualUnit(code: Code, value: number, unit: Unit): number {
  const definition = definitionOf(code);
  const convert = unit === definition.unit ? undefined : definition.otherUnits?.[unit];
  return convert ? asDecimal(convert(asDecimal(value))) : asDecimal(value);
}

export function showValue(code: Code, value: number, unit: Unit = definitionOf(code).unit): string {
  const number = Number.isInteger(value) ? value : Number(value.toPrecision(4));
  return joinUnit(number, showUnit(unit));
}

/** Writes the result for a person to read, such as "135/min", "oxygen" or "NT". */
export function showReading({ code, value, reported, text }: Reading): string {
  if (text === "unobtainable" || (text && definitionOf(code).offScale?.has(text.toLowerCase()))) return text;
  if (text !== undefined) return `${text} ${showUnit(reported?.unit ?? definitionOf(code).unit)}`.trim();
  const { answers } = definitionOf(code);
  if (answers) return answers[value] ?? "";
  if (code === "SUPPLEMENTAL_O2") return value === 0 ? "air" : "oxygen";
  if (code === "VENTILATED" || code === "SEDATED" || code === "DIALYSIS") return value === 0 ? "no" : "yes";
  if (isUntested(code, value)) return "NT";
  return showValue(code, reported?.value ?? value, reported?.unit);
}

export function isUntested(code: Code, value: number): boolean {
  return value === NOT_TESTABLE && (code === "GCS_EYE" || code === "GCS_VERBAL" || code === "GCS_MOTOR");
}
