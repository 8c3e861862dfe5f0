/** A scenario writes its readings as "pulse: 135", "temperature: 100.4 degF", "systolic: unobtainable". */
import type { Code } from "../clinical/codes/codes.js";
import { findCode, type Vocabulary } from "../clinical/codes/vocabulary.js";
import type { AbsentReason, ObservationInput } from "../clinical/input.js";

export type ReadingValue = number | string | boolean | null;

const EVERYDAY_NAMES = new Map<string, Code>([
  ["pulse", "HEART_RATE"],
  ["breaths", "RESP_RATE"],
  ["systolic", "SYSTOLIC_BP"],
  ["diastolic", "DIASTOLIC_BP"],
  ["consciousness", "ACVPU"],
  ["oxygen", "SUPPLEMENTAL_O2"],
  ["eye", "GCS_EYE"],
  ["verbal", "GCS_VERBAL"],
  ["motor", "GCS_MOTOR"],
  ["gcs", "GCS_TOTAL"],
  ["urine", "URINE_OUTPUT"],
]);

const NORMAL_SET: readonly [Code, ReadingValue][] = [
  ["RESP_RATE", 16],
  ["SPO2", 97],
  ["SUPPLEMENTAL_O2", "air"],
  ["SYSTOLIC_BP", 120],
  ["HEART_RATE", 70],
  ["ACVPU", "A"],
  ["TEMPERATURE", 37],
];

const ABSENCES: readonly AbsentReason[] = ["refused", "no-equipment", "unknown", "unobtainable"];
const QUANTITY = /^([<>≤≥]?=? ?[+-]?[\d.]+) +(\S.*)$/;

/** Turns an everyday name such as "pulse" into the code that a sender would use. */
export function codeName(name: string): string {
  return EVERYDAY_NAMES.get(name.toLowerCase()) ?? name;
}

export function codeOf(name: string, vocabulary: Vocabulary): Code | undefined {
  return findCode(codeName(name), vocabulary)?.code;
}

export function toInput(name: string, written: ReadingValue): ObservationInput {
  const code = codeName(name);
  if (written === null) return { code };
  if (typeof written !== "string") return { code, value: Number(written) };
  const absentReason = ABSENCES.find((reason) => reason === written);
  if (absentReason) return { code, absentReason };
  const [, amount = written, unit] = QUANTITY.exec(written) ?? [];
  return /^[\d.]+$/.test(amount) && Number.isFinite(Number(amount))
    ? { code, value: Number(amount), unit }
    : { code, text: amount, unit };
}

export function toInputs(
  readings: Readonly<Record<string, ReadingValue | ReadingValue[]>>,
): ObservationInput[] {
  return Object.entries(readings).flatMap(([name, written]) =>
    [written].flat().map((one) => toInput(name, one)),
  );
}

/** Adds a normal reading for each sign of a full set that the given readings leave out. */
export function fillSet(inputs: readonly ObservationInput[], vocabulary: Vocabulary): ObservationInput[] {
  const given = new Set(inputs.map(({ code }) => codeOf(code, vocabulary)));
  return [
    ...NORMAL_SET.flatMap(([code, normal]) => (given.has(code) ? [] : toInput(code, normal))),
    ...inputs,
  ];
}
