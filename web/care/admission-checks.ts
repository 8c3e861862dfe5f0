/** Looks for the patient in the record before they are admitted, on the wards that the caller may see. */

import { Code } from "@connectrpc/connect";
import type { Encounter } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { PatientClass } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { encounters, hasCode } from "../live/api.js";
import { allPages } from "../live/fetched.js";
import { UNASSIGNED } from "../live/ward.js";
import { describeEnd, describePerson, describePlace, showDate } from "./stay-words.js";

/** `encounterId` is the visit number, which may be left empty. */
export type TypedPatient = Pick<Encounter, "encounterId" | "patientId" | "patientName" | "birthDate">;

interface CheckedPatient {
  /** What was typed, with a name or birth date that was left empty taken from the patient's last stay. */
  readonly details: Omit<TypedPatient, "encounterId">;
  /** Readings or a booking have already begun this stay, which the admission completes. */
  readonly waiting: Encounter | undefined;
  readonly doubts: readonly string[];
}

const isBooking = ({ patientClass }: Encounter): boolean =>
  patientClass === PatientClass.OUTPATIENT || patientClass === PatientClass.PREADMISSION;
export const isOnWard = (stay: Encounter): boolean =>
  !stay.dischargedAt && !isBooking(stay) && stay.wardId !== UNASSIGNED;
const isAlike = (a: string, b: string): boolean => a.localeCompare(b, "en", { sensitivity: "base" }) === 0;
const whoAndWhere = (stay: Encounter): string =>
  `${describePerson(stay)} (${describeEnd(stay) ?? describePlace(stay)})`;

async function findVisit(encounterId: string): Promise<Encounter | "hidden" | undefined> {
  try {
    return (await encounters.getEncounter({ encounterId })).entry?.encounter;
  } catch (error) {
    if (hasCode(error, Code.PermissionDenied)) return "hidden";
    if (!hasCode(error, Code.NotFound)) throw error;
    return undefined;
  }
}

export async function isAdmitted(encounterId: string): Promise<boolean> {
  const visit = await findVisit(encounterId);
  return visit === "hidden" || (visit !== undefined && isOnWard(visit));
}

/** A mistyped number would admit the same person twice. */
async function findLookalikes({ patientId, patientName, birthDate }: TypedPatient): Promise<Encounter[]> {
  const search = async (query: string): Promise<Encounter[]> =>
    /[\p{L}\p{N}]/u.test(query) ? (await encounters.searchEncounters({ query })).encounters : [];
  const byNumber = (await search(patientId)).filter((stay) => isAlike(stay.patientId, patientId));
  const byName = birthDate ? (await search(patientName)).filter((stay) => stay.birthDate === birthDate) : [];
  return [...byNumber, ...byName].filter(isOnWard);
}

/** Returns a problem if the patient cannot be admitted. `ownId` is the stay that an earlier try may have made. */
export async function checkPatient(typed: TypedPatient, ownId = ""): Promise<string | CheckedPatient> {
  const { encounterId, patientId } = typed;
  const isOther = (stay: Encounter): boolean => stay.encounterId !== ownId;
  const pages = await allPages((page) => encounters.listEncounters({ patientId, ...page }));
  const stays = pages.flatMap((page) => page.encounters);
  const others = stays.filter(isOther);
  const present = others.find(isOnWard);
  if (present) return `Already admitted: ${whoAndWhere(present)}. To move them, use Move on their page.`;

  const visit = encounterId && encounterId !== ownId ? await findVisit(encounterId) : undefined;
  if (visit === "hidden")
    return "That visit number belongs to a stay on another ward. Check it, or leave it empty.";
  const isTheirs = !visit?.patientId || stays.some((stay) => stay.encounterId === encounterId);
  if (visit && (!isTheirs || visit.dischargedAt || isOnWard(visit)))
    return `That visit number belongs to ${whoAndWhere(visit)}. Check it, or leave it empty.`;
  const waiting = encounterId ? visit : others.find((stay) => !stay.dischargedAt && !isBooking(stay));

  const last = others.find(({ patientName, birthDate }) => patientName || birthDate);
  const patientName = typed.patientName || (last?.patientName ?? "");
  const birthDate = typed.birthDate || (last?.birthDate ?? "");
  const differs = (key: "patientName" | "birthDate"): boolean =>
    !!last?.[key] && !isAlike(last[key], typed[key]);
  const dead = others.find(({ died }) => died);
  const doubts = [
    dead && `This number belongs to ${whoAndWhere(dead)}. Check it.`,
    last &&
      last !== dead &&
      (differs("patientName") || differs("birthDate")) &&
      `This number was last used for ${describePerson(last)}${last.birthDate && `, born ${showDate(last.birthDate)}`}. Check that it is the same person.`,
    waiting &&
      `The record already has a stay for ${whoAndWhere(waiting)}. Its readings and alerts will be this patient's.`,
    ...(await findLookalikes(typed))
      .filter(isOther)
      .map((stay) => `This may be someone who is already in: ${whoAndWhere(stay)}.`),
  ].flatMap((doubt) => doubt || []);
  return { details: { patientId, patientName, birthDate }, waiting, doubts: [...new Set(doubts)] };
}
