/** Turns the value of an HL7 v2 or FHIR result into what is checked and stored. */
import { checkResult } from "../../clinical/codes/check-result.js";
import { type BuiltInCode, CODES } from "../../clinical/codes/codes.js";
import { PRESSURES, splitPressurePair } from "../../clinical/codes/pressure-pair.js";
import { findUnit } from "../../clinical/codes/units.js";
import { findOwnAnswer, type Vocabulary } from "../../clinical/codes/vocabulary.js";
import { type ObservationInput, Problem } from "../../clinical/input.js";
import { isUnit, type Scored } from "./codings.js";

export type SentResult = Pick<ObservationInput, "value" | "text" | "absentReason" | "unit">;
export type NamedResult = SentResult & Pick<ObservationInput, "code">;

const DENIAL = /^(?:no|n|false)$/i;
const ASSENT = /^(?:yes|y|true)$/i;
/** A comma before three digits could group thousands, so it is not read. */
const AMOUNT = /^(<=|>=|[<>≤≥])? ?([+-]?(?:\d+(?:\.\d*|,\d\d?)?|\.\d+))(?: ?([^\d\s.,].{0,30}))?$/;
/** A laboratory may print its flag after the number. After any but a built-in blood test, L could be litres. */
const PRINTED_FLAG = /^(?:\*+|!+|\(?(?:HH?|LL?)\)?[*!]*)$/;

/** Monitors and laboratories write these where they have no result. */
const NO_RESULT_MARKS = /^[-–—.?*_#/ ]+$/;
const NO_RESULT_WORDS =
  /^(?:n\/?a|nan|null|pending|to follow|cancell?ed|not (?:done|performed|measured|available|recorded)|no result|tnp|qns|insufficient(?: sample)?|(?:(?:specimen|sample) )?(?:ha?emoly[sz]ed|clotted)|see (?:note|comment|below)s?)\.?$/i;
/** These count only if the input cannot have such a value. The longest are the limits of 16-bit and 24-bit numbers. */
const NO_RESULT_NUMBERS = /^(?:0|-10*|-9+(?:\.9+)?|9{4,}(?:\.9+)?|-?3276[78]|65535|-?83886(?:0[6-8]|10))$/;

/** Reads "72", "7,1", "<5" and "98 %" as numbers, and leaves any other text as it is. */
export function readText(
  text: string,
  unit: string | undefined,
  { name, code }: Scored,
  vocabulary: Vocabulary,
): SentResult {
  const [, comparator, digits, after] = AMOUNT.exec(text.trim()) ?? [];
  const isFlag =
    after !== undefined && CODES[code as BuiltInCode]?.kind === "lab" && PRINTED_FLAG.test(after);
  const suffix = isFlag ? undefined : after;
  if (digits === undefined || (suffix && !isUnit(suffix, name, vocabulary))) return { text, unit };
  const number = digits.replace(",", ".");
  return comparator
    ? { text: `${comparator}${number}`, unit: suffix ?? unit }
    : { value: Number(number), unit: suffix ?? unit };
}

/** Applies the flag "<" or ">", by which a result says that it is beyond what the instrument can measure. */
export function withOffScaleFlag(
  result: SentResult,
  flags: readonly (string | undefined)[],
  { meaning }: Scored,
): SentResult {
  const flag = flags.find((each) => each === "<" || each === ">");
  if (flag === undefined) return result;
  const { value, text = "", unit } = result;
  if (value !== undefined) return { text: `${flag}${value}`, unit };
  const isBlank = text === "" || NO_RESULT_MARKS.test(text);
  return isBlank && meaning.definition.offScale ? { text: flag === "<" ? "LO" : "HI" } : result;
}

/** A pulse of 0 is a reading, but a weight of 0 or a pulse of -999 only fills a field. */
export function isPlaceholderResult(result: SentResult, scored: Scored, vocabulary: Vocabulary): boolean {
  const { value, text } = result;
  const written = value?.toString() ?? text?.trim();
  if (written === undefined || findOwnAnswer(written, scored.meaning, vocabulary) !== undefined) return false;
  if (NO_RESULT_MARKS.test(written) || NO_RESULT_WORDS.test(written)) return true;
  const numbers = scored.pair ? written.split("/") : [written];
  if (!numbers.every((number) => NO_RESULT_NUMBERS.test(number))) return false;
  // An analyser's 9999 may mean that the result is too high to measure, which must not pass without an error.
  if (scored.meaning.definition.kind === "lab" && Number(numbers[0]) > 0) return false;
  const { unit = scored.meaning.unit ?? scored.meaning.definition.unit } = result;
  // Without a unit, the check would refuse a weight for that and never look at its range.
  const stated = scored.meaning.definition.unitRequired ? unit : result.unit;
  const checked = checkResult({ value: Number(numbers[0]), unit: stated }, scored.meaning, vocabulary);
  return checked instanceof Problem && checked.reason === "out-of-range";
}

/** One result gives several readings if it is a pair of pressures. */
export function nameResult(scored: Scored, result: SentResult): NamedResult[] | Problem {
  if (scored.pair) return splitPressurePair(result, scored.pair);
  const named =
    scored.finding && !result.absentReason ? nameFinding(scored, result) : { code: scored.name, ...result };
  return named instanceof Problem ? named : [named];
}

/** Names the readings that withdrawing a result takes back. */
export function nameRetraction({ name, pair }: Scored, text = ""): NamedResult[] {
  if (!pair) return [{ code: name }];
  // A mean that was not in the pair is a result of its own.
  return PRESSURES.filter((code) => code !== "MAP" || text.includes("(")).map((code) => ({ code }));
}

/** Under "on oxygen" or "breathing room air", a result confirms or denies that, or says how much oxygen. */
function nameFinding({ name, finding }: Scored, result: SentResult): NamedResult | Problem {
  if (result.value !== undefined) {
    const unit = findUnit(result.unit ?? "");
    if (unit === "L/min" || unit === "%") return { code: unit === "%" ? "FIO2" : "O2_FLOW", ...result };
    return new Problem("unit", "wrong-unit", "an amount of oxygen is measured in L/min or %");
  }
  if (result.text === undefined || ASSENT.test(result.text)) return { code: name, text: finding };
  if (DENIAL.test(result.text)) return { code: name, text: finding === "air" ? "oxygen" : "air" };
  return { code: name, ...result };
}
