/** Finds the stay that a message's visit numbers stand for. */

import { MAX_NAME_LENGTH } from "../clinical/codes/check-input.js";
import {
  ACCOUNT,
  compareIdentifiers,
  FHIR_ID,
  hasValue,
  isSamePatient,
  mayBePatientOf,
} from "../clinical/identifiers.js";
import type { AddressInput, Identifier } from "../clinical/input.js";
import type { Sender } from "../encounter/commands.js";
import { isInHospital, UNASSIGNED_WARD } from "../encounter/encounter-record.js";
import type { PatientEncounter } from "./directory.js";
import { mayBeVisiting } from "./recipient.js";

export type Visit<Stay> =
  | { readonly kind: "known"; readonly stay: Stay }
  /** The visit is known, and is not of the patient whom the message names. */
  | { readonly kind: "other-patient"; readonly stay: Stay }
  /** A stay that begins with this message takes this id, if the message gives one. */
  | { readonly kind: "new"; readonly id: string | undefined };

export function visitIdsOf({ encounterId, visitIds = [] }: AddressInput): readonly Identifier[] {
  return !encounterId || hasValue(visitIds, encounterId) ? visitIds : [{ value: encounterId }, ...visitIds];
}

export function visitNumbersOf(address: AddressInput): string[] {
  return visitIdsOf(address).map(({ value }) => value);
}

function isAccount({ type }: Identifier): boolean {
  return type === ACCOUNT;
}

export function hasVisitNumber(address: AddressInput): boolean {
  return !visitIdsOf(address).every(isAccount);
}

/** An account can cover several visits, so it decides only if the message or the stay has no visit number. */
function sharedIds(stay: PatientEncounter, address: AddressInput): Identifier[] {
  const own = visitIdsOf({ encounterId: stay.id, visitIds: stay.visitIds });
  const sent = visitIdsOf(address);
  const byAccount = own.every(isAccount) || sent.every(isAccount);
  const usable = (list: readonly Identifier[]): Identifier[] =>
    list.filter((each) => byAccount || !isAccount(each));
  return usable(sent).filter(
    (each) => each.value === stay.id || compareIdentifiers([each], usable(own)) !== "none",
  );
}

/** Two sites may each have a visit of one number. */
function isElsewhere(stay: PatientEncounter, { visitIds = [], site }: AddressInput): boolean {
  const match = compareIdentifiers(visitIds, stay.visitIds ?? []);
  return match === "namesake" || (match !== "exact" && Boolean(site && stay.site && site !== stay.site));
}

/** Ranks the stays that share a number. An earlier test outweighs every later one. Only the hospital's own feeds can put a number in `visitIds`. */
function fitOf(stay: PatientEncounter, address: AddressInput): number {
  const shared = sharedIds(stay, address);
  const tests = [
    !isElsewhere(stay, address),
    stay.wardId !== UNASSIGNED_WARD,
    shared.some(({ authority }) => authority !== FHIR_ID),
    shared.some(({ value }) => hasValue(stay.visitIds ?? [], value)),
    stay.dischargedAt === undefined,
    isInHospital(stay),
    stay.id === address.encounterId,
  ];
  return tests.reduce((fit, passes) => fit * 2 + Number(passes), 0);
}

/** A sender that is limited to wards finds no other ward's stay by a second number, and so learns nothing of it. */
export function findVisit<Stay extends PatientEncounter>(
  candidates: readonly Stay[],
  address: AddressInput,
  { wards }: Pick<Sender, "wards">,
): Visit<Stay> {
  const { encounterId, patientId } = address;
  const stays = candidates
    .filter(({ wardId }) => !wards || wardId === UNASSIGNED_WARD || wards.includes(wardId))
    .filter((stay) => sharedIds(stay, address).length > 0)
    .sort((a, b) => fitOf(b, address) - fitOf(a, address) || b.admittedAt - a.admittedAt);
  const known = stays.find((stay) =>
    patientId && stay.patientId && isElsewhere(stay, address)
      ? isSamePatient(stay, address)
      : mayBePatientOf(stay, address),
  );
  if (known) return { kind: "known", stay: known };
  const other = stays.find((stay) => !isElsewhere(stay, address));
  if (other) return { kind: "other-patient", stay: other };
  if (!encounterId || !stays.some(({ id }) => id === encounterId)) return { kind: "new", id: encounterId };
  const authority = address.visitIds?.find(({ value }) => value === encounterId)?.authority;
  return { kind: "new", id: `${encounterId}@${authority ?? address.site}`.slice(0, MAX_NAME_LENGTH) };
}

/** A stay that a ward is watching keeps the results that name it, whatever other stays its patient has. */
export function isWatched(stay: PatientEncounter): boolean {
  return isInHospital(stay) && stay.wardId !== UNASSIGNED_WARD && !mayBeVisiting(stay);
}

/** Returns true if no other stay could fit the address better, so that the directory need not be asked. */
export function isPlainlyVisit(stay: PatientEncounter, address: AddressInput): boolean {
  return (
    isWatched(stay) &&
    visitIdsOf(address).every(({ value }) => hasValue(stay.visitIds ?? [], value)) &&
    !isElsewhere(stay, address) &&
    mayBePatientOf(stay, address)
  );
}
