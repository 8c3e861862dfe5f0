import { AbsentReason, type Observation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { checkResult } from "../../src/clinical/codes/check-result.js";
import type { Code } from "../../src/clinical/codes/codes.js";
import { NO_VOCABULARY } from "../../src/clinical/codes/vocabulary.js";
import { Problem } from "../../src/clinical/input.js";
import { inUsualUnit } from "../../src/clinical/reading.js";
import { MEASURED_CODES, type Sign, withUnit, withValue } from "./signs.js";

export type SetItem = Pick<Observation, "code" | "result" | "unit">;

/** One sign as it was filled in. */
export interface Entered {
  readonly sign: Sign;
  readonly item: SetItem;
  /** The value in the sign's usual unit, or the number of a coded answer. A refusal has none. */
  readonly value: number | undefined;
}

/** Something to say about one or more fields. */
export interface Remark {
  readonly codes: readonly Code[];
  readonly words: string;
}

export interface ObservationSet {
  readonly entered: readonly Entered[];
  /** These values cannot be saved. */
  readonly problems: readonly Remark[];
}

/** The field that says why a sign has no reading. */
export const absenceField = (code: Code): string => `absent-${code}`;
/** The field that says why the signs that are left empty have none. */
export const REST_ABSENT_FIELD = "absent";

export const ABSENCE_WORDS: Record<AbsentReason, string> = {
  [AbsentReason.UNSPECIFIED]: "",
  [AbsentReason.REFUSED]: "refused",
  [AbsentReason.NO_EQUIPMENT]: "no equipment",
  [AbsentReason.UNKNOWN]: "not taken",
  [AbsentReason.UNOBTAINABLE]: "unobtainable",
};

/** Some number pads have only a comma. One that has three digits after it may group thousands, so it is refused. */
const DECIMAL_COMMA = /^([<>≤≥=+\- ]*\d*)[,·](\d{0,2})$/;

/** Reads what was typed with the service's own checks. It gives a sentence if the value cannot be saved. */
export function readValue(sign: Sign, typed: string): Entered | string {
  const { code, definition, unit, label } = sign;
  const text = typed.normalize("NFKC").trim().replace(DECIMAL_COMMA, "$1.$2");
  const checked = checkResult({ text, unit }, sign, NO_VOCABULARY);
  if (!(checked instanceof Problem)) {
    const isNumber = checked.text === "" && checked.value !== undefined;
    const result = isNumber
      ? ({ case: "value", value: Number(text) } as const)
      : ({ case: "text", value: text } as const);
    const value = checked.value === undefined ? undefined : inUsualUnit(code, checked.value, checked.unit);
    return { sign, item: { code, result, unit }, value };
  }
  const [min, max] = definition.range;
  if (checked.reason === "out-of-range")
    return `${withValue(sign, text)} is not possible. It must be from ${min} to ${withUnit(max, definition.unit)}.`;
  if (/^\d+,\d{3}$/.test(text))
    return `${label} ${text} could be read in two ways. Type it without the comma.`;
  return `${label} must be a ${definition.whole ? "whole " : ""}number, not “${text}”.`;
}

export function readSet(fields: FormData, signs: readonly Sign[]): ObservationSet {
  const entered: Entered[] = [];
  const problems: Remark[] = [];
  for (const sign of signs) {
    const { code, unit } = sign;
    const typed = String(fields.get(code) ?? "").trim();
    const ofRest = MEASURED_CODES.includes(code) && fields.get(REST_ABSENT_FIELD);
    const absence = Number(fields.get(absenceField(code)) || ofRest);
    if (typed) {
      const read = readValue(sign, typed);
      if (typeof read === "string") problems.push({ codes: [code], words: read });
      else entered.push(read);
    } else if (absence) {
      const result = { case: "absentReason", value: absence } as const;
      entered.push({ sign, item: { code, result, unit }, value: undefined });
    }
  }
  return { entered, problems };
}

/** "Pulse 72/min", "Consciousness V" or "SpO₂ refused". */
export function describeItem(sign: Sign, { result }: SetItem): string {
  if (result.case === "absentReason") return `${sign.label} ${ABSENCE_WORDS[result.value]}`;
  if (sign.code === "SUPPLEMENTAL_O2") return /^(air|0)$/.test(`${result.value}`) ? "On air" : "On oxygen";
  return /\d$/.test(`${result.value}`)
    ? withValue(sign, result.value ?? "")
    : `${sign.label} ${result.value}`;
}
