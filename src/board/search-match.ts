/** Says how well what someone typed fits a patient. */

import type { EncounterRecord } from "../encounter/encounter-record.js";

export type Candidate = Pick<
  EncounterRecord,
  "id" | "patientId" | "patientName" | "wardId" | "bed" | "dischargedAt"
>;

export const FIT = { none: 0, inside: 1, start: 2, whole: 3 } as const;

/** Fewer characters than this are inside nearly every id. */
const MIN_INSIDE_ID_LENGTH = 3;

/** Unicode does not take these letters apart into a plain letter and an accent. */
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ħ: "h",
  ı: "i",
  ς: "σ",
};

/** People also write these letters as two, as in Mueller for Müller. */
const DOUBLE_LETTERS: Readonly<Record<string, string>> = { ä: "ae", ö: "oe", ø: "oe", ü: "ue", å: "aa" };

const respell = (text: string, letters: Readonly<Record<string, string>>): string =>
  text.replace(/\P{ASCII}/gu, (letter) => letters[letter] ?? letter);

/** Returns the runs of letters and digits, in lower case and without accents. O'Brien is one word. */
function wordsOf(text: string): string[] {
  const plain = respell(text.normalize("NFKD").toLowerCase(), PLAIN_LETTERS);
  return plain.replace(/[\p{M}'’ʼ]/gu, "").match(/[\p{L}\p{N}]+/gu) ?? [];
}

const compact = (text: string): string => wordsOf(text).join("");
const withoutLeadingZeros = (text: string): string => text.replace(/(?<!\d)0+(?=\d)/g, "");

interface Term {
  readonly text: string;
  readonly isBed: boolean;
}

export interface Query {
  readonly terms: readonly Term[];
  /** An id may be typed in groups, as in 943 476 5919. */
  readonly joined: string;
}

export function parseQuery(typed: string): Query {
  const words = typed
    .split(/[\s,^]+/)
    .map(compact)
    .filter(Boolean);
  // Bed and Ward are also surnames, so each is a label only before something with a digit.
  const isLabel = (index: number, label: string): boolean =>
    words[index] === label && /\d/.test(words[index + 1] ?? "");
  const terms = words.flatMap((text, index) =>
    isLabel(index, "bed") || isLabel(index, "ward") ? [] : { text, isBed: isLabel(index - 1, "bed") },
  );
  return { terms, joined: words.join("") };
}

/** Returns 0 unless every term fits. A better match has a higher figure, up to `FIT.whole`. */
export function fitOf({ terms, joined }: Query, candidate: Candidate): number {
  if (terms.length === 0) return FIT.none;
  const { patientName = "", dischargedAt } = candidate;
  const ids = [candidate.patientId, candidate.id].map(compact);
  // Someone else has the bed of a patient who has left.
  const bed = dischargedAt === undefined ? wordsOf(withoutLeadingZeros(candidate.bed)) : [];
  if (ids.includes(joined) || bed.join("") === withoutLeadingZeros(joined)) return FIT.whole;

  const spellings = new Set([patientName, respell(patientName.normalize().toLowerCase(), DOUBLE_LETTERS)]);
  const names = [...spellings].map(wordsOf);
  const ward = wordsOf(candidate.wardId);
  let total = 0;
  for (const { text, isBed } of terms) {
    const fit = isBed
      ? bedFit(text, bed)
      : Math.max(
          bedFit(text, bed),
          ...names.map((name) => nameFit(text, name)),
          ...ids.map((id) => idFit(text, id)),
          ward.includes(text) || ward.join("") === text ? FIT.inside : FIT.none,
        );
    if (fit === FIT.none) return FIT.none;
    total += fit;
  }
  return total / terms.length;
}

function nameFit(term: string, name: readonly string[]): number {
  if (name.includes(term)) return FIT.whole;
  if (name.some((word) => word.startsWith(term))) return FIT.start;
  return name.join("").includes(term) ? FIT.inside : FIT.none;
}

function idFit(term: string, id: string): number {
  if (id === term) return FIT.whole;
  const fits = term.length < MIN_INSIDE_ID_LENGTH ? id.startsWith(term) : id.includes(term);
  return fits ? FIT.inside : FIT.none;
}

/** 12 is the whole of bed 012, and a part of beds 12A and ICU-12. It is no part of bed 112. */
function bedFit(term: string, bed: readonly string[]): number {
  const wanted = withoutLeadingZeros(term);
  if (bed.join("") === wanted) return FIT.whole;
  return bed.some((word) => word === wanted || word.match(/\d+/g)?.includes(wanted)) ? FIT.start : FIT.none;
}
