/** The record keeps each result as it was sent. These functions turn it into words and numbers. */

import type { Attribution, Observation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { actorOf } from "../../src/client/display/actor.js";
import { checkResult } from "../../src/clinical/codes/check-result.js";
import { joinUnit, showUnit, type Unit } from "../../src/clinical/codes/units.js";
import { NO_VOCABULARY } from "../../src/clinical/codes/vocabulary.js";
import { Problem } from "../../src/clinical/input.js";
import { inUsualUnit, showReading } from "../../src/clinical/reading.js";
import { ABSENCE_WORDS } from "../sets/observation-set.js";
import { codeLabel, findInput } from "../show/inputs.js";

export interface ShownResult {
  readonly figure: string;
  /** It is "" for a word. */
  readonly unit: string;
  /** The number as it was sent, and in the input's usual unit. A refusal has neither. */
  readonly value?: number;
  readonly usualValue?: number;
}

export function showResult({ code: name, result, unit }: Observation): ShownResult {
  if (result.case === "absentReason") return { figure: ABSENCE_WORDS[result.value], unit: "" };
  const sent = result.case === "value" ? { value: result.value } : { text: result.value };
  const input = findInput(name);
  const checked = input && checkResult({ ...sent, unit }, input, NO_VOCABULARY);
  // A hospital's own input may have been changed or removed since.
  if (!checked || checked instanceof Problem)
    return {
      figure: `${result.value}`,
      unit: showUnit(unit as Unit),
      value: sent.value,
      usualValue: sent.value,
    };

  const { value, text } = checked;
  if (value === undefined) return { figure: text.toLowerCase(), unit: "" };
  const { code, definition } = input;
  const numbers = {
    value,
    usualValue: definition.otherUnits ? inUsualUnit(code, value, checked.unit) : value,
  };
  if (definition.texts)
    return { ...numbers, figure: showReading({ code, value, at: 0, ordinal: 0 }), unit: "" };
  const digits = code === "TEMPERATURE" && Number.isInteger(value) ? value.toFixed(1) : `${value}`;
  const isWord = definition.offScale?.has(text.toLowerCase());
  return { ...numbers, figure: text || digits, unit: isWord ? "" : showUnit(checked.unit) };
}

export function withUnit({ figure, unit }: ShownResult): string {
  return joinUnit(figure, unit);
}

/** "pulse 72/min", "on oxygen" or "temperature refused". */
export function describeObservation(observation: Observation): string {
  const shown = showResult(observation);
  const isAirOrOxygen = observation.code === "SUPPLEMENTAL_O2" && shown.value !== undefined;
  return `${isAirOrOxygen ? "on" : codeLabel(observation.code)} ${withUnit(shown)}`;
}

/** The service has its own names for itself, and for a caller where nobody has to sign in. */
const SERVICE_NAMES = new Map([
  ["wardwatch", "Wardwatch"],
  ["local", "someone not signed in"],
]);

export function whoIs(by: Attribution | undefined): string {
  return (by && !by.actorName && SERVICE_NAMES.get(by.actor)) || actorOf(by);
}
