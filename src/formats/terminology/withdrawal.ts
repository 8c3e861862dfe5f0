/** A laboratory often takes a result back by sending words in place of its number. */
import { checkResult } from "../../clinical/codes/check-result.js";
import { splitPressurePair } from "../../clinical/codes/pressure-pair.js";
import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { Problem } from "../../clinical/input.js";
import type { Scored } from "./codings.js";
import { isPlaceholderResult, type SentResult } from "./results.js";

const UNFIT_SPECIMEN =
  /ha?emoly|clot|contaminat|mislabel|wrong patient|unsuitable|insufficient|\bqns\b|reject|cancel|disregard/i;
/** Such words say that the result is worse than can be written, so they are refused and its alert stands. */
const STILL_ABNORMAL =
  /critical|panic|abnormal|\b(?:high|low|hi|lo|above|below|greater|less|over|under|exceed\w*|elevated|raised)\b/i;
/** Words that begin or end with a number may be a result that was badly written. */
const WORDS = /^[\s*([]*\p{L}{2}\D*$/u;

/**
 * Whether a result's words withdraw the one before it. Any words do in a correction, and in a final result
 * only those that say the specimen was unfit.
 */
export function withdraws(
  { text }: SentResult,
  isCorrection: boolean,
  scored: Scored,
  vocabulary: Vocabulary,
): boolean {
  if (text === undefined || !WORDS.test(text) || STILL_ABNORMAL.test(text)) return false;
  const { meaning, pair } = scored;
  // An answer that is not known yet may be a worse one.
  const mayBeAnswer = meaning.definition.texts !== undefined || scored.finding !== undefined;
  if (!UNFIT_SPECIMEN.test(text) && (!isCorrection || mayBeAnswer)) return false;
  const read = pair
    ? splitPressurePair({ text }, pair)
    : checkResult({ text, unit: meaning.definition.unit }, meaning, vocabulary);
  return read instanceof Problem;
}

/** These flags of HL7 table 0078 say that a result is critical, or beyond what the analyser can measure. */
const CRITICAL_FLAGS = ["HH", "LL", "AA", "<", ">"];

/**
 * A laboratory's "see note" or "***" that is flagged as critical stands for a result that someone must read.
 * It is refused, so that it neither passes as a placeholder nor withdraws the result before it.
 */
export function checkHiddenCritical(
  result: SentResult,
  flags: readonly (string | undefined)[],
  scored: Scored,
  vocabulary: Vocabulary,
): Problem | undefined {
  const flag = flags.find((each = "") => CRITICAL_FLAGS.includes(each));
  if (!flag || scored.meaning.definition.kind !== "lab" || UNFIT_SPECIMEN.test(result.text ?? ""))
    return undefined;
  const lacksNumber =
    (result.value === undefined && result.text === undefined) ||
    isPlaceholderResult(result, scored, vocabulary) ||
    withdraws(result, true, scored, vocabulary);
  if (!lacksNumber) return undefined;
  return new Problem("value", "missing", `${scored.code} is flagged ${flag}, and has no number to score`);
}
