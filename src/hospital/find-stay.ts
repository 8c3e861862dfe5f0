/** Finds the stay of an item by its visit or else by its patient. An item that has neither goes by its bed. */

import { hasValue, identifiersOf, numbersOf } from "../clinical/identifiers.js";
import type { AddressInput } from "../clinical/input.js";
import { DAY_MS } from "../clinical/time.js";
import type { Sender } from "../encounter/commands.js";
import { isAmbulatory, isInHospital, UNASSIGNED_WARD } from "../encounter/encounter-record.js";
import type { Directory, PatientEncounter } from "./directory.js";
import type { LocatedAddress } from "./places.js";
import {
  type ChosenStay,
  chooseStay,
  mayBeVisiting,
  NEXT_STAY_WITHIN_MS,
  type PatientItem,
} from "./recipient.js";
import { findVisit, hasVisitNumber, isWatched, visitNumbersOf } from "./visit.js";

/**
 * No policy lets a result alert once it is older than this. A new visit's result from longer before the admission
 * is history, and must not change the present stay. A younger one may need the ward to act.
 */
const OLDEST_RESULT_TO_ALERT_MS = 7 * DAY_MS;

export interface FoundStay extends Pick<ChosenStay, "rivals"> {
  /** This is the item's address, as the decision is to see it. */
  readonly to?: AddressInput & { readonly encounterId: string };
  /** The item names this stay's visit, and another patient. */
  readonly visit?: PatientEncounter;
}

export function findStay(
  address: LocatedAddress,
  at: number,
  sender: Sender,
  directory: Directory,
): FoundStay {
  const { patientId, patientIds, site, wardId } = address;
  const byPatient = (): ChosenStay =>
    patientId ? chooseStayIn(directory, { patientId, patientIds, site, wardId, at }, sender) : {};
  const visit = hasVisitNumber(address)
    ? findVisit(address.visitIds ? directory.encountersWith(visitNumbersOf(address)) : [], address, sender)
    : undefined;
  if (visit?.kind === "other-patient") return { visit: visit.stay };
  const stay = visit?.kind === "known" ? visit.stay : undefined;
  const encounterId = visit?.kind === "new" ? visit.id : stay?.id;
  if (encounterId === undefined) {
    const { stay: latest, rivals } = byPatient();
    return latest ? { to: toPatient(latest, address) } : { rivals };
  }

  const to = { ...address, encounterId, wardId: wardFor(stay, address) };
  const current = address.visitIds && !(stay && isWatched(stay)) ? byPatient().stay : undefined;
  if (!current || current.id === encounterId || !takesResults(current, stay, address)) return { to };
  const earliestAt = current.admittedAt - (stay ? 0 : OLDEST_RESULT_TO_ALERT_MS);
  if (at >= earliestAt) return { to: toPatient(current, address) };
  // A result from before the admission stays with the visit's others. Naming the ward makes it alert there too.
  return { to: stay ? { ...to, wardId: current.wardId } : to };
}

const LAST_CHOICE = new WeakMap<Directory, { readonly key: string; readonly chosen: ChosenStay }>();

/** A message's results share a patient and a time, so the choice among that patient's stays is made once. */
function chooseStayIn(directory: Directory, item: PatientItem, sender: Sender): ChosenStay {
  const stays = directory.encountersWith(numbersOf(item));
  if (stays.length < 2) return chooseStay(stays, item, sender);
  const key = JSON.stringify([item, sender.wards]);
  const last = LAST_CHOICE.get(directory);
  const chosen = last?.key === key ? last.chosen : chooseStay(stays, item, sender);
  LAST_CHOICE.set(directory, { key, chosen });
  return chosen;
}

/** The ward that has the patient must get what is sent to a visit in which nobody is watching them. */
function takesResults(
  current: PatientEncounter,
  visit: PatientEncounter | undefined,
  address: AddressInput,
): boolean {
  if (!isInHospital(current) || current.wardId === UNASSIGNED_WARD) return false;
  const hasWard = Boolean(address.wardId) || (visit !== undefined && visit.wardId !== UNASSIGNED_WARD);
  if (!hasWard || isAmbulatory((visit ?? address).patientClass)) return true;
  // A stay that ended more recently hands its results over by itself.
  if (visit?.dischargedAt !== undefined) return current.admittedAt - visit.dischargedAt > NEXT_STAY_WITHIN_MS;
  return Boolean(current.bed) && (visit === undefined || mayBeVisiting(visit));
}

function wardFor(
  stay: PatientEncounter | undefined,
  { wardId, likelyWardId }: LocatedAddress,
): string | undefined {
  return likelyWardId === undefined || stay?.wardId === wardId ? wardId : likelyWardId;
}

/** The item was matched without a visit, so it may add new numbers to the stay, but not change a known one's authority. */
function toPatient(stay: PatientEncounter, address: LocatedAddress): FoundStay["to"] {
  const known = identifiersOf(stay);
  const added = address.patientIds?.filter(({ value }) => !hasValue(known, value)) ?? [];
  return {
    encounterId: stay.id,
    patientId: stay.patientId,
    patientIds: added.length > 0 ? [...known, ...added] : undefined,
    patientName: address.patientName,
    wardId: wardFor(stay, address),
  };
}
