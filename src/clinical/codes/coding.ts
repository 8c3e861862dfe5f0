/** Recognises a code of a standard, however a sender spells its system. */
import type { StandardCodes } from "./standard-codes.js";

/** This is a FHIR Coding, or one triplet of an HL7 v2 coded element. */
export interface Coding {
  readonly system?: string;
  readonly code?: string;
  readonly display?: string;
}

export type Standard = keyof StandardCodes | "ucum";

/** These are FHIR's URIs, the OIDs, and the names that HL7 v2 senders use, in lower case. */
const SYSTEMS: Readonly<Record<Standard, readonly string[]>> = {
  loinc: ["http://loinc.org", "urn:oid:2.16.840.1.113883.6.1", "ln", "loinc"],
  snomed: [
    "http://snomed.info/sct",
    "urn:oid:2.16.840.1.113883.6.96",
    "sct",
    "snomed",
    "snomed-ct",
    "snomedct",
  ],
  mdc: [
    "urn:iso:std:iso:11073:10101",
    "urn:oid:2.16.840.1.113883.6.24",
    "urn:oid:1.3.111.2.11073.10101",
    "mdc",
  ],
  mdil: ["mdil"],
  mindray: ["99mndry"],
  ucum: ["http://unitsofmeasure.org", "urn:oid:2.16.840.1.113883.6.8", "ucum"],
};

const STANDARDS = new Map(
  Object.entries(SYSTEMS).flatMap(([standard, names]) =>
    names.flatMap((name) => [name, name.replace("urn:oid:", "")]).map((name) => [name, standard as Standard]),
  ),
);

/** MDIL writes an MDC code as its partition and its term, in hexadecimal. */
const MDIL_CODE = /^([\da-f]{4})-([\da-f]{4})$/i;
const FIRST_PRIVATE_TERM = 0xf000;
const TERMS_IN_A_PARTITION = 0x10000;
const REFERENCE_NAME = /^(?:MDC|NOM)_(\w+)$/i;
const LOINC_CODE = /^(\d{1,7})-(\d)$/;

export function standardOf({ system }: Coding): Standard | undefined {
  if (system === undefined) return undefined;
  const name = system.trim().toLowerCase();
  return STANDARDS.get(name) ?? STANDARDS.get(name.replace(/^https:/, "http:").replace(/\/$/, ""));
}

/**
 * Gives the one spelling of a standard code that tables are keyed by, such as "LOINC|8867-4". A code with
 * no system counts only if its form shows the standard: LOINC's check digit, or a reference name of MDC.
 */
export function standardKey(coding: Coding): string | undefined {
  const code = coding.code?.trim().toUpperCase() ?? "";
  const standard = standardOf(coding);
  if (standard === "loinc" || standard === "snomed" || standard === "mindray")
    return `${standard.toUpperCase()}|${code}`;
  if (standard === "ucum" || (coding.system && !standard)) return undefined;
  if (!standard && isLoincCode(code)) return `LOINC|${code}`;
  const name = REFERENCE_NAME.exec(code)?.[1] ?? REFERENCE_NAME.exec(coding.display ?? "")?.[1];
  // A device sends 0, or nothing, for a term that had a name before it had a number.
  if (/^[1-9]\d*$/.test(code) && (standard || name)) return `MDC|${code}`;
  const [, partition = "", term] = (standard && MDIL_CODE.exec(code)) || [];
  if (term === undefined) return name && `MDC|${name.toUpperCase()}`;
  const number = Number.parseInt(term, 16);
  if (number >= FIRST_PRIVATE_TERM) return `MDIL|${code}`;
  return `MDC|${Number.parseInt(partition, 16) * TERMS_IN_A_PARTITION + number}`;
}

export function keysOf({
  loinc = [],
  snomed = [],
  mdc = {},
  mdil = {},
  mindray = [],
}: StandardCodes): string[] {
  return [
    ...loinc.map((code) => `LOINC|${code}`),
    ...snomed.map((code) => `SNOMED|${code}`),
    ...Object.keys(mdil).map((code) => `MDIL|${code.toUpperCase()}`),
    ...mindray.map((code) => `MINDRAY|${code}`),
    ...[...Object.keys(mdc), ...Object.values(mdc), ...Object.values(mdil)].flatMap((code) =>
      code ? `MDC|${code}` : [],
    ),
  ];
}

const KEYS = new WeakMap<StandardCodes, Set<string | undefined>>();

export function isAmong(codings: readonly Coding[], table: StandardCodes): boolean {
  const keys = KEYS.get(table) ?? new Set(keysOf(table));
  KEYS.set(table, keys);
  return codings.some((coding) => keys.has(standardKey(coding)));
}

/** Reads a code that is written as one text, bare or as `system|code`. */
export function codingOf(name: string): Coding {
  const bar = name.lastIndexOf("|");
  return bar > 0 ? { system: name.slice(0, bar), code: name.slice(bar + 1) } : { code: name };
}

/** LOINC's last digit is a Luhn check, so a slip of the keyboard seldom makes another code. */
export function isLoincCode(text: string): boolean {
  const [, body, check] = LOINC_CODE.exec(text) ?? [];
  if (body === undefined) return false;
  const doubled = [...body].reverse().map((digit, place) => Number(digit) * (place % 2 === 0 ? 2 : 1));
  const sum = doubled.reduce((total, each) => total + (each > 9 ? each - 9 : each), Number(check));
  return sum % 10 === 0;
}
