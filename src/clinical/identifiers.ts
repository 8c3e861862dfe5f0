/** Decides whether two sets of numbers are one patient's. docs/directory.md states the rules. */

import type { AddressInput, Identifier } from "./input.js";

export type Identified = Pick<AddressInput, "patientId" | "patientIds">;

/** This is the authority of a FHIR resource's logical id, which may equal another patient's hospital number. */
export const FHIR_ID = "fhir";
/** This is the type of an account number, in HL7 table 0203. One account can cover several visits. */
export const ACCOUNT = "AN";

/** A feed that gives ever new numbers must not make a record grow. */
const MAX_IDENTIFIERS = 50;

/** A `namesake` is the same number from another authority. */
export type Match = "exact" | "loose" | "namesake" | "none";

export function identifiersOf({ patientId, patientIds = [] }: Identified): readonly Identifier[] {
  return !patientId || hasValue(patientIds, patientId) ? patientIds : [{ value: patientId }, ...patientIds];
}

export function numbersOf(who: Identified): string[] {
  return identifiersOf(who).map(({ value }) => value);
}

export function hasValue(identifiers: readonly Identifier[], wanted: string | undefined): boolean {
  return identifiers.some(({ value }) => value === wanted);
}

/** One authority can have a name, an OID and a URL, so two of different forms say nothing against each other. */
function formOf(authority: string): "name" | "oid" | "url" {
  if (authority.startsWith("urn:oid:")) return "oid";
  return authority.includes(":") ? "url" : "name";
}

function compareAuthorities({ authority: a }: Identifier, { authority: b }: Identifier): Match {
  if (!a || !b) return "loose";
  if (a.toUpperCase() === b.toUpperCase()) return "exact";
  if (a === FHIR_ID || b === FHIR_ID) return "none";
  return formOf(a) === formOf(b) ? "namesake" : "loose";
}

/** Gives the best match of any number that both lists have. */
export function compareIdentifiers(ours: readonly Identifier[], theirs: readonly Identifier[]): Match {
  const shared = ours.filter(({ value }) => hasValue(theirs, value));
  const matches = shared.map(({ value }) => {
    const withValue = (list: readonly Identifier[]): Identifier[] =>
      list.filter((each) => each.value === value);
    const pairs = withValue(ours).flatMap((a) => withValue(theirs).map((b) => compareAuthorities(a, b)));
    return (["exact", "namesake", "loose"] as const).find((match) => pairs.includes(match));
  });
  return (["exact", "loose", "namesake"] as const).find((match) => matches.includes(match)) ?? "none";
}

function sharesIdentifier(ours: readonly Identifier[], theirs: readonly Identifier[]): boolean {
  const match = compareIdentifiers(ours, theirs);
  return match === "exact" || match === "loose";
}

function seriesOf({ authority = "", type = "" }: Identifier): string {
  return `${authority.toUpperCase()}|${type}`;
}

const UNLABELLED = seriesOf({ value: "" });

/**
 * Two patients contradict each other if one authority has given them different numbers of one type. Where
 * numbers have neither label, it is enough that each has one that the other lacks.
 */
export function contradicts(a: Identified, b: Identified): boolean {
  const [ours, theirs] = [identifiersOf(a), identifiersOf(b)];
  return ours.some((identifier) => {
    if (identifier.authority === FHIR_ID) return false;
    const series = seriesOf(identifier);
    const inSeries = (list: readonly Identifier[]): Identifier[] =>
      list.filter((each) => seriesOf(each) === series);
    const others = inSeries(theirs);
    if (series === UNLABELLED)
      return !hasValue(theirs, identifier.value) && others.some(({ value }) => !hasValue(ours, value));
    return others.length > 0 && !inSeries(ours).some(({ value }) => hasValue(others, value));
  });
}

/** A shared second number does not outweigh a contradiction, because a baby may carry its mother's. */
export function isSamePatient(a: Identified, b: Identified): boolean {
  const [ours, theirs] = [identifiersOf(a), identifiersOf(b)];
  if (!sharesIdentifier(ours, theirs)) return false;
  const main = ours.filter(({ value }) => value === a.patientId && value === b.patientId);
  return sharesIdentifier(main, theirs) || !contradicts(a, b);
}

/** The visit or the bed already points to this stay, so the same number is enough, whichever authority is named. */
export function mayBePatientOf(stay: Identified, named: Identified): boolean {
  if (!stay.patientId || !named.patientId || stay.patientId === named.patientId) return true;
  return (
    isSamePatient(stay, named) ||
    (hasValue(identifiersOf(stay), named.patientId) && !contradicts(stay, named))
  );
}

/** Returns `known` itself if nothing is new. A number with its authority takes the place of the same number without one. */
export function withIdentifiers(
  known: readonly Identifier[],
  added: readonly Identifier[],
): readonly Identifier[] {
  const covers = (kept: Identifier, other: Identifier): boolean =>
    kept.value === other.value &&
    (other.authority ? kept.authority === other.authority : kept.authority !== FHIR_ID);
  let all = known;
  for (const identifier of added) {
    if (all.length >= MAX_IDENTIFIERS || all.some((kept) => covers(kept, identifier))) continue;
    all = [...all.filter((kept) => !covers(identifier, kept)), identifier];
  }
  return all;
}
