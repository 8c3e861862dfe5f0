/** Finds what the codings of an HL7 v2 or FHIR result mean. */
import { findUsualAnswer } from "../../clinical/codes/answers.js";
import { BLOOD_PRESSURE } from "../../clinical/codes/chart-names.js";
import type { BuiltInCode, Code } from "../../clinical/codes/codes.js";
import { type Coding, isAmong, isLoincCode, standardKey, standardOf } from "../../clinical/codes/coding.js";
import type { PressurePair } from "../../clinical/codes/pressure-pair.js";
import { GASES_OF_ANY_BLOOD, LOOKALIKES, PRESSURE_PANELS } from "../../clinical/codes/standard-codes.js";
import { findUnit, isSameUnit } from "../../clinical/codes/units.js";
import {
  builtInMeaning,
  type CodeMeaning,
  findCode,
  findOwnAnswer,
  findStandardCode,
  nameKey,
  type Vocabulary,
} from "../../clinical/codes/vocabulary.js";
import { type PassedOver, type SentAs, unmapped } from "../../clinical/passed-over.js";
import { ANSWERS, BREATHING_AIR, ON_OXYGEN } from "./coded-answers.js";

export interface Scored {
  readonly code: Code;
  /** What to send as the code: a hospital's own name can imply a unit and answers, which `code` would lose. */
  readonly name: string;
  readonly meaning: CodeMeaning;
  /** The code is itself the result, as "breathing room air" is. */
  readonly finding?: "air" | "oxygen";
  /** It names both pressures, and `code` is the systolic's. */
  readonly pair?: PressurePair;
  /** It is a gas whose code does not say which blood was sampled. */
  readonly ofAnyBlood?: true;
}

/** A pulmonary artery pressure is not a blood pressure, whatever other code it also carries. */
export function isLookalike(codings: readonly Coding[]): boolean {
  return isAmong(codings, LOOKALIKES);
}

/** The hospital's exact codes come first, then the standards, then its bare codes, which match in any system. */
export function findScored(codings: readonly Coding[], vocabulary: Vocabulary): Scored | undefined {
  const hasOwn = vocabulary.codes.size + vocabulary.pressurePairs.size > 0;
  const exact = hasOwn ? firstOf(codings, (coding) => findExact(coding, vocabulary)) : undefined;
  if (exact || isLookalike(codings)) return exact;
  const bare = hasOwn
    ? firstOf(withLabelAsCode(codings), ({ code = "" }) => findOwn(code, vocabulary))
    : undefined;
  const standard = firstOf(codings, findStandard);
  if (standard && codings.length > 1 && namesBothPressures(codings)) return BOTH_PRESSURES;
  // Where both name one input, the hospital's code may also imply a unit.
  if (standard) return bare?.code === standard.code && !bare.pair && !standard.finding ? bare : standard;
  return bare ?? findPanelOrGas(codings);
}

function firstOf(
  codings: readonly Coding[],
  find: (coding: Coding) => Scored | undefined,
): Scored | undefined {
  for (const coding of codings) {
    const found = find(coding);
    if (found) return found;
  }
  return undefined;
}

/** A result that has words and no code is mapped by its words. */
function withLabelAsCode(codings: readonly Coding[]): readonly Coding[] {
  if (codings.some(({ code }) => code)) return codings;
  return codings.map(({ system, display }) => ({ system, code: display }));
}

function scoredAs(code: BuiltInCode): Scored {
  return { code, name: code, meaning: builtInMeaning(code) };
}

const BOTH_PRESSURES: Scored = { ...scoredAs("SYSTOLIC_BP"), pair: {} };

/** A flowsheet's row for a blood pressure may carry the systolic's code and the diastolic's, in either order. */
function namesBothPressures(codings: readonly Coding[]): boolean {
  const codes = codings.map((coding) => findStandardCode(standardKey(coding))?.code);
  return codes.includes("SYSTOLIC_BP") && codes.includes("DIASTOLIC_BP");
}

function findOwn(name: string, { codes, pressurePairs }: Vocabulary): Scored | undefined {
  const key = nameKey(name);
  const [meaning, pair] = [codes.get(key), pressurePairs.get(key)];
  return meaning ? { code: meaning.code, name, meaning } : pair && { ...scoredAs("SYSTOLIC_BP"), name, pair };
}

/** A LOINC code is exact even if the policy gives it bare, and so is the name of a hospital's input with no system. */
function findExact(
  { system, display, code = display ?? "" }: Coding,
  vocabulary: Vocabulary,
): Scored | undefined {
  const name = code.trim();
  const inSystem = system ? findOwn(`${system.trim()}|${name}`, vocabulary) : undefined;
  if (inSystem) return inSystem;
  if (isLoincCode(name) && (!system || standardOf({ system }) === "loinc"))
    return findOwn(name, vocabulary) ?? findOwn(`LN|${name}`, vocabulary);
  return !system && vocabulary.inputs.has(name.toUpperCase() as Code) ? findOwn(name, vocabulary) : undefined;
}

/** Our own names count only with no system: another system's "MAP" may be a mean airway pressure. */
function findStandard(coding: Coding): Scored | undefined {
  const standard = findStandardCode(standardKey(coding));
  if (standard) return { code: standard.code, name: standard.code, meaning: standard };
  const name = coding.code?.trim() ?? "";
  const named = coding.system ? undefined : findCode(name);
  if (named) return { code: named.code, name, meaning: named };
  const finding = isAmong([coding], BREATHING_AIR)
    ? "air"
    : isAmong([coding], ON_OXYGEN)
      ? "oxygen"
      : undefined;
  return finding && { ...scoredAs("SUPPLEMENTAL_O2"), finding };
}

function findPanelOrGas(codings: readonly Coding[]): Scored | undefined {
  const isNamedPair = codings.some(({ system, code = "" }) => !system && nameKey(code) === BLOOD_PRESSURE);
  if (isNamedPair || isAmong(codings, PRESSURE_PANELS)) return BOTH_PRESSURES;
  const [gas] = Object.entries(GASES_OF_ANY_BLOOD).find(([, table]) => isAmong(codings, table)) ?? [];
  return gas === undefined ? undefined : { ...scoredAs(gas as BuiltInCode), ofAnyBlood: true };
}

/**
 * Gives a coded answer as the text to check. A local code counts only if the policy maps it or its wording
 * agrees, because one hospital's "U" is unresponsive and another's is unknown.
 */
export function answerOf(
  { code, meaning }: Scored,
  codings: readonly Coding[],
  vocabulary: Vocabulary,
  { text, points }: { text?: string; points?: string },
): string | undefined {
  const wordings = [text, ...codings.map(({ display }) => display)].filter((each): each is string => !!each);
  const codes = codings.flatMap((coding) => coding.code || []);
  const own = [...codes, ...wordings].find((each) => findOwnAnswer(each, meaning, vocabulary) !== undefined);
  if (own !== undefined) return own;
  const [standard] = Object.entries(ANSWERS[code] ?? {}).find(([, table]) => isAmong(codings, table)) ?? [];
  const known =
    standard ?? points ?? wordings.find((wording) => findUsualAnswer(code, meaning.definition, wording));
  if (known !== undefined) return known;

  const texts = new Map(Object.entries(meaning.definition.texts ?? {}));
  const words = wordings.flatMap((wording) => wording.split(/\W+/)).filter((word) => word.length > 1);
  const meanings = new Set(words.map((word) => texts.get(word.toLowerCase())));
  const agreed = codes.find(
    (each) => texts.has(each.toLowerCase()) && meanings.has(texts.get(each.toLowerCase())),
  );
  // "Not alert" and "alert and confused" have the word too, and must not pass for the one reassuring answer.
  const isDoubted =
    code === "ACVPU" &&
    agreed?.toUpperCase() === "A" &&
    words.some((word) => /^(?:not|non)$/i.test(word) || texts.get(word.toLowerCase()));
  return (isDoubted ? undefined : agreed) ?? wordings[0] ?? codes[0];
}

/** Chooses the spelling of a unit to check. A UCUM code is exact, so the wording beside it cannot overrule it. */
export function unitOf(codings: readonly Coding[], name: string, vocabulary: Vocabulary): string | undefined {
  for (const coding of codings) {
    if (standardOf(coding) === "ucum" && coding.code) {
      // An annotation alone, such as {cells}, names no unit.
      const isAnnotation = findUnit(coding.code) === "";
      return isAnnotation && findUnit(coding.display ?? "") ? coding.display : coding.code;
    }
    const [, mdc] = /^MDC\|(\d+)$/.exec((coding.system && standardKey(coding)) || "") ?? [];
    const unit = mdc && findUnit(mdc);
    if (unit) return unit;
  }
  const spellings = codings
    .flatMap((coding) => [coding.code, coding.display])
    .filter((each): each is string => !!each);
  return spellings.find((spelling) => isUnit(spelling, name, vocabulary)) ?? spellings[0];
}

/** Whether the spelling is a known unit, or the unit of the hospital's input that `name` stands for. */
export function isUnit(spelling: string, name: string, vocabulary: Vocabulary): boolean {
  if (findUnit(spelling) !== undefined || vocabulary.units.has(spelling.trim().toUpperCase())) return true;
  const meaning = findCode(name, vocabulary);
  return meaning !== undefined && isSameUnit(spelling, meaning.definition.unit);
}

/** Gives an item's code, in the form that maps it in a policy, and the sender's words for it. */
export function sentCode(codings: readonly Coding[]): Pick<SentAs, "code" | "label"> {
  const { system, code } = withLabelAsCode(codings).find((coding) => coding.code) ?? {};
  return {
    code: code && `${system ? `${system}|` : ""}${code}`,
    label: codings.find((coding) => coding.display)?.display,
  };
}

/** Describes an item whose code `findScored` does not find. */
export function unscored(codings: readonly Coding[], sentAs: SentAs): PassedOver {
  const item = unmapped({ ...sentCode(codings), ...sentAs });
  return isLookalike(codings) ? { ...item, reason: "not-scored" } : item;
}
