/** Chooses which of a patient's stays gets an item that names only the patient. See docs/ward-limits.md. */

import {
  compareIdentifiers,
  contradicts,
  hasValue,
  type Identified,
  identifiersOf,
  isSamePatient,
} from "../clinical/identifiers.js";
import { DAY_MS } from "../clinical/time.js";
import type { Sender } from "../encounter/commands.js";
import { type EncounterRecord, isAmbulatory, UNASSIGNED_WARD } from "../encounter/encounter-record.js";
import type { Handover } from "../encounter/follow-ups.js";
import type { PatientEncounter } from "./directory.js";

/** A result that names only a patient still goes to an encounter that ended this long before it. */
export const RESULT_AFTER_DISCHARGE_MS = DAY_MS;

export interface PatientItem extends Identified {
  readonly at: number;
  /** The ward that the sender says the patient is on, if it says. */
  readonly wardId?: string | undefined;
  readonly site?: string | undefined;
}

export interface ChosenStay {
  readonly stay?: PatientEncounter | undefined;
  /** The item's numbers fit these stays equally well, and they are not all one patient's. */
  readonly rivals?: readonly PatientEncounter[] | undefined;
}

/** A sender that is limited to wards finds only their stays, or one with no ward, so it learns nothing of any other. */
export function chooseStay(
  candidates: readonly PatientEncounter[],
  item: PatientItem,
  { wards }: Pick<Sender, "wards"> = {},
): ChosenStay {
  const encounters = candidates.filter((stay) => isSamePatient(stay, item));
  const chosen = latestEntitled(encounters, item);
  if (wards === undefined) return chosen;
  const own = latestEntitled(
    encounters.filter(({ wardId }) => wards.includes(wardId)),
    item,
  );
  return own.stay || own.rivals || chosen.stay?.wardId !== UNASSIGNED_WARD ? own : chosen;
}

/** The latest stay is chosen even for a sample from an earlier one, because its ward can act on the result. */
function latestEntitled(encounters: readonly PatientEncounter[], item: PatientItem): ChosenStay {
  const recent = encounters.filter((encounter) => item.at < endOf(encounter) + RESULT_AFTER_DISCHARGE_MS);
  const entitled = recent.filter((encounter) => isEntitled(encounter, recent, item)).sort(latestFirst);
  if (entitled.length < 2) return { stay: entitled[0] };
  const rivals = bestMatches(entitled, item);
  const onWard = rivals.filter(({ wardId }) => wardId === item.wardId);
  const onSite = rivals.filter(({ site }) => site !== undefined && site === item.site);
  const found = [rivals, onSite, onWard].find((stays) => stays.length > 0 && isOnePatient(stays, item));
  if (found === undefined) return { rivals };
  return { stay: entitled.find((stay) => found.some((other) => isSamePatient(stay, other))) };
}

/** A number with its own authority outranks one without, and a stay's main number outranks its others. */
export function bestMatches<Stay extends Identified>(stays: readonly Stay[], who: Identified): Stay[] {
  const sent = identifiersOf(who);
  const ranks = stays.map((stay) =>
    compareIdentifiers(identifiersOf(stay), sent) === "exact" ? 2 : Number(hasValue(sent, stay.patientId)),
  );
  const best = Math.max(...ranks);
  return stays.filter((_, index) => ranks[index] === best);
}

/** Two stays that share no number are still one patient's if a message gives both numbers with their authorities. */
export function isOnePatient(stays: readonly Identified[], who: Identified): boolean {
  const isExact = (stay: Identified): boolean =>
    compareIdentifiers(identifiersOf(stay), identifiersOf(who)) === "exact";
  // Every pair is compared, and a dialysis patient has hundreds of visits with the same numbers.
  const distinct = [
    ...new Map(stays.map((stay) => [JSON.stringify([stay.patientId, stay.patientIds]), stay])).values(),
  ];
  return distinct.every((a, index) =>
    distinct
      .slice(index + 1)
      .every((b) => isSamePatient(a, b) || (isExact(a) && isExact(b) && !contradicts(a, b))),
  );
}

function endOf({ dischargedAt }: PatientEncounter): number {
  return dischargedAt ?? Number.MAX_SAFE_INTEGER;
}

/** Few outpatient visits are ever discharged, so one counts as having ended when it began. */
function lastSeenAt(encounter: PatientEncounter): number {
  return isAmbulatory(encounter.patientClass) ? encounter.admittedAt : endOf(encounter);
}

/** A department such as X-ray may give a patient a visit of its own, with no class and no bed. */
export function mayBeVisiting({ visitIds, patientClass, bed }: PatientEncounter): boolean {
  return visitIds !== undefined && patientClass === undefined && !bed;
}

/** `firstSeenAt` keeps a ward from making an old stay the latest by admitting it now. */
function latestFirst(a: PatientEncounter, b: PatientEncounter): number {
  return (
    lastSeenAt(b) - lastSeenAt(a) ||
    Number(mayBeVisiting(a)) - Number(mayBeVisiting(b)) ||
    (b.firstSeenAt ?? b.admittedAt) - (a.firstSeenAt ?? a.admittedAt)
  );
}

/** A stay whose patient was named by a credential that is limited to wards gets nothing that is another ward's. */
export function isEntitled(
  encounter: PatientEncounter,
  all: readonly PatientEncounter[],
  { wardId }: Pick<PatientItem, "wardId">,
): boolean {
  const { patientNamedBy } = encounter;
  if (patientNamedBy === undefined) return true;
  if (wardId && patientNamedBy.wards.includes(wardId)) return true;
  if (all.some((other) => mustWaitFor(encounter, other))) return false;
  if (!wardId || wardId === encounter.wardId) return true;
  // A late result may still name the ward that has discharged the patient.
  return all.some((other) => other.wardId === wardId && other.dischargedAt !== undefined);
}

/** Of two wards that have each named a patient, the first keeps the results. */
function mustWaitFor({ id, patientNamedBy: naming }: PatientEncounter, other: PatientEncounter): boolean {
  if (naming === undefined || other.id === id || other.dischargedAt !== undefined) return false;
  if (other.wardId === UNASSIGNED_WARD || naming.wards.includes(other.wardId)) return false;
  const otherAt = other.patientNamedBy?.at ?? -Infinity;
  return otherAt < naming.at || (otherAt === naming.at && other.id < id);
}

/** A stay continues an earlier one if it begins within this long of its end, before or after. */
export const NEXT_STAY_WITHIN_MS = DAY_MS;

/**
 * Returns the stay in which a discharged patient has gone on. Each such stay ends later than the one before
 * it, so an alert cannot go round in a circle.
 */
export function nextStayOf(
  from: EncounterRecord,
  all: readonly EncounterRecord[],
): EncounterRecord | undefined {
  const { dischargedAt, died, nextStay } = from;
  if (dischargedAt === undefined || died) return undefined;
  const later = all.filter((stay) => endOf(stay) > dischargedAt && !isAmbulatory(stay.patientClass));
  return (
    later.find(({ id }) => id === nextStay?.encounterId) ??
    later.sort(latestFirst).find(
      (stay) =>
        Math.abs(stay.admittedAt - dischargedAt) <= NEXT_STAY_WITHIN_MS &&
        // An alert on "unassigned" reaches no ward, so it waits where it is until the stay has one.
        (stay.wardId !== UNASSIGNED_WARD || from.wardId === UNASSIGNED_WARD) &&
        isEntitled(stay, all, {}) &&
        mayHandOver(from, stay),
    )
  );
}

/** A ward must not write to another's patient by making a stay of its own for them and discharging it. */
function mayHandOver({ patientNamedBy: naming }: PatientEncounter, to: PatientEncounter): boolean {
  if (naming === undefined || naming.wards.includes(to.wardId)) return true;
  return naming.at <= (to.patientNamedBy?.at ?? to.firstSeenAt ?? to.admittedAt);
}

/** Returns both sides of the handover, if a patient's results now follow them to a stay that a ward made for itself. */
export function handoversOf(
  encounters: readonly PatientEncounter[],
  patient: Identified,
  now: number,
): Handover[] {
  const { patientId, patientIds } = patient;
  const to = chooseStay(encounters, { patientId, patientIds, at: now }).stay;
  if (to?.patientNamedBy === undefined) return [];
  const { actor, credential, wards, at } = to.patientNamedBy;
  const isCovered = ({ wardId }: PatientEncounter): boolean => wards.includes(wardId);
  const isOpen = ({ dischargedAt }: PatientEncounter): boolean => dischargedAt === undefined;
  // The stay before has been discharged, or has been transferred to the ward that now has the patient.
  const [from] = encounters
    .filter(
      (other) => other !== to && other.wardId !== UNASSIGNED_WARD && (isCovered(other) || !isOpen(other)),
    )
    .sort(latestFirst);
  if (from === undefined || (isCovered(from) && !isOpen(from))) return [];
  const both = { actor, credential, occasion: `${from.id}\n${to.id}\n${at}` };
  return [
    { kind: "handed-over", encounterId: from.id, ...both },
    { kind: "taken-over", encounterId: to.id, ...both },
  ];
}
