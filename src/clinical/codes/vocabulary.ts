import { type BuiltInCode, CODE_NAMES, CODES, type Code, type CodeDefinition } from "./codes.js";
import { codingOf, keysOf, standardKey } from "./coding.js";
import { STANDARD_CODES } from "./standard-codes.js";
import type { Unit } from "./units.js";

/** Each key is a hospital's wording in upper case, and each value is a text that the input accepts. */
export type Answers = ReadonlyMap<string, string>;

/** A sender's name for a code can also imply a unit or a numbering. */
export interface CodeMeaning {
  readonly code: Code;
  readonly definition: CodeDefinition;
  readonly unit?: Unit | undefined;
  /** Under this name, the numbers 0, 1, 2… stand for these letters. */
  readonly letters?: readonly string[];
  /** These are the policy's answers under this name alone. They come before those of its code. */
  readonly answers?: Answers | undefined;
}

export function builtInMeaning(code: BuiltInCode): CodeMeaning {
  return { code, definition: CODES[code] };
}

export const ALIASES: Readonly<Record<string, CodeMeaning>> = {
  TEMP_C: { ...builtInMeaning("TEMPERATURE"), unit: "Cel" },
  PLATELET_K_UL: { ...builtInMeaning("PLATELETS"), unit: "10*3/uL" },
  BILIRUBIN_MG_DL: { ...builtInMeaning("BILIRUBIN"), unit: "mg/dL" },
  CREATININE_MG_DL: { ...builtInMeaning("CREATININE"), unit: "mg/dL" },
  HEMOGLOBIN: builtInMeaning("HAEMOGLOBIN"),
  AVPU: { ...builtInMeaning("ACVPU"), letters: ["A", "V", "P", "U"] },
};

const BUILT_IN_NAMES = new Map<string, CodeMeaning>(Object.entries(ALIASES));
for (const code of CODE_NAMES) {
  for (const name of [code, ...(CODES[code].loinc ?? [])]) BUILT_IN_NAMES.set(name, builtInMeaning(code));
}

const BY_STANDARD_KEY = new Map<string | undefined, CodeMeaning>();
for (const code of CODE_NAMES) {
  for (const key of [...keysOf(CODES[code]), ...keysOf(STANDARD_CODES[code] ?? {})])
    BY_STANDARD_KEY.set(key, builtInMeaning(code));
}

/** A vocabulary holds what a hospital's policy adds to the built-in names. A name's key is its `nameKey`. */
export interface Vocabulary {
  readonly inputs: ReadonlyMap<Code, CodeDefinition>;
  /** This holds the names and LOINC codes of the hospital's inputs, and its own names for any code. */
  readonly codes: ReadonlyMap<string, CodeMeaning>;
  /** These are its names for a systolic and a diastolic pressure in one result, with any unit that they imply. */
  readonly pressurePairs: ReadonlyMap<string, { readonly unit?: Unit | undefined }>;
  readonly units: ReadonlyMap<string, Unit>;
  readonly answers: ReadonlyMap<Code, Answers>;
}

export const NO_VOCABULARY: Vocabulary = {
  inputs: new Map(),
  codes: new Map(),
  pressurePairs: new Map(),
  units: new Map(),
  answers: new Map(),
};

/** Case does not matter, nor how a standard's system is spelled: "LN|8867-4" is "http://loinc.org|8867-4". */
export function nameKey(name: string): string {
  const coding = codingOf(name);
  return (coding.system && standardKey(coding)) || name.trim().toUpperCase();
}

/** The hospital's names are tried first, so that each keeps its meaning if a later release builds in the same name. */
export function findCode(name: string, { codes }: Vocabulary = NO_VOCABULARY): CodeMeaning | undefined {
  const exact = codes.get(name) ?? BUILT_IN_NAMES.get(name);
  if (exact) return exact;
  const key = nameKey(name);
  return codes.get(key) ?? BUILT_IN_NAMES.get(key) ?? findStandardCode(standardKey(codingOf(name)));
}

/** `key` is a `standardKey`. */
export function findStandardCode(key: string | undefined): CodeMeaning | undefined {
  return BY_STANDARD_KEY.get(key);
}

/** A name that was built in later than the first release may already be a hospital's, which then keeps it. */
export function isReservedName(name: string): boolean {
  const builtIn = BUILT_IN_NAMES.get(nameKey(name));
  return builtIn !== undefined && builtIn.definition.since === undefined;
}

/** Gives what the policy says that a result stands for. */
export function findOwnAnswer(
  text: string,
  meaning: CodeMeaning,
  { answers }: Vocabulary,
): string | undefined {
  const key = text.trim().toUpperCase();
  return meaning.answers?.get(key) ?? answers.get(meaning.code)?.get(key);
}

/** The built-in inputs come first. */
export function allInputs({ inputs }: Vocabulary): Map<Code, CodeDefinition> {
  return new Map([...CODE_NAMES.map((code): [Code, CodeDefinition] => [code, CODES[code]]), ...inputs]);
}
