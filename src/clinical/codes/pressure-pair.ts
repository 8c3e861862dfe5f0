/** A pair is a systolic and a diastolic pressure in one result, such as 120/80. */
import { type ObservationInput, Problem, quote } from "../input.js";
import { findAbsentReason } from "./answers.js";
import { BLOOD_PRESSURE } from "./chart-names.js";
import type { BuiltInCode } from "./codes.js";
import { codingOf, isAmong } from "./coding.js";
import { PRESSURE_PANELS } from "./standard-codes.js";
import type { Unit } from "./units.js";
import { nameKey, type Vocabulary } from "./vocabulary.js";

export const PRESSURES: readonly BuiltInCode[] = ["SYSTOLIC_BP", "DIASTOLIC_BP", "MAP"];

/** A monitor fills the place of a pressure that it could not measure, and the others still count. */
const PRESSURE = String.raw`(?:([<>]? ?\d{1,3}(?:\.\d)?)|[-?*]*|-1|-9+)`;
/** A pressure that was taken by palpation or Doppler has no diastolic: "70/P". */
const PAIR = new RegExp(
  String.raw`^${PRESSURE} ?(?:/|over) ?(?:${PRESSURE}|p|palp|palpation|d|doppler)(?: ?\( ?${PRESSURE} ?\))?(?: ?(mm ?hg|kpa))?$`,
  "i",
);

export interface PressurePair {
  /** The hospital's name for the pair can imply it. */
  readonly unit?: Unit | undefined;
}

type PairResult = Pick<ObservationInput, "value" | "text" | "absentReason" | "unit">;

export function findPressurePair(
  name: string,
  { codes, pressurePairs }: Vocabulary,
): PressurePair | undefined {
  const key = nameKey(name);
  if (codes.has(key)) return undefined;
  const isBuiltIn = key === BLOOD_PRESSURE || isAmong([codingOf(name)], PRESSURE_PANELS);
  return pressurePairs.get(key) ?? (isBuiltIn ? {} : undefined);
}

/** Gives a result for each pressure in the pair. If there is a reason for its absence, the systolic has it. */
export function splitPressurePair(
  { value, text = value?.toString() ?? "", absentReason, unit }: PairResult,
  pair: PressurePair,
): (PairResult & { readonly code: BuiltInCode })[] | Problem {
  const absence = absentReason ?? findAbsentReason(text);
  if (absence) return [{ code: "SYSTOLIC_BP", absentReason: absence }];
  const match = PAIR.exec(text.trim());
  if (!match?.slice(1, 4).some((digits) => digits))
    return new Problem("text", "invalid", `a blood pressure is written as 120/80, not ${quote(text)}`);
  return PRESSURES.flatMap((code, index) => {
    const digits = match[index + 1];
    if (digits === undefined) return [];
    const result = /^[<>]/.test(digits) ? { text: digits } : { value: Number(digits) };
    return { code, ...result, unit: match[4] ?? (unit || pair.unit) };
  });
}

/** Gives the observations that one with a pair's code stands for, or undefined if its code is not a pair's. */
export function pressuresOf(
  input: ObservationInput,
  vocabulary: Vocabulary,
): ObservationInput[] | Problem | undefined {
  const pair = findPressurePair(input.code, vocabulary);
  if (pair === undefined) return undefined;
  const results =
    input.correction === "retracted" ? PRESSURES.map((code) => ({ code })) : splitPressurePair(input, pair);
  if (results instanceof Problem) return results;
  const rest = { ...input, value: undefined, text: undefined, absentReason: undefined };
  return results.map((result) => ({ ...rest, ...result, id: input.id && `${input.id}/${result.code}` }));
}
