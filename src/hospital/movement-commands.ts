/** Turns a movement of one stay into commands, by comparing it with the record. */

import { FHIR_ID, identifiersOf } from "../clinical/identifiers.js";
import type { PatientClass } from "../clinical/input.js";
import { currentDetails } from "../clinical/patient-details.js";
import type { Demographics, StaffCommand } from "../encounter/commands.js";
import {
  type EncounterRecord,
  isAmbulatory,
  isInHospital,
  UNASSIGNED_WARD,
} from "../encounter/encounter-record.js";
import { Refusal } from "../encounter/refusal.js";
import { NOT_KNOWN_TO_HAVE_MOVED } from "../encounter/stay/beds.js";
import type { Hospital } from "./hospital.js";
import type { Movement } from "./movement.js";
import { deathCommand, type SenderAndReason } from "./patients.js";
import { type Procedure, wait } from "./procedure.js";

type Place = Pick<Movement, "wardId" | "bed">;

/** Returns undefined if the movement can have no effect, because the visit has never been admitted. */
export function* commandsOf(
  hospital: Hospital,
  encounterId: string,
  record: EncounterRecord | undefined,
  sent: Movement,
  signed: SenderAndReason,
): Procedure<StaffCommand[] | undefined> {
  const { kind, isOver, died } = sent;
  if (record === undefined) {
    // Hospitals go on updating a visit for months after it has ended.
    if (kind === "update" && (isOver || died)) return [];
    if (kind === "discharge" || kind === "cancel-admit" || kind === "return") return undefined;
  }
  const isLate = record !== undefined && (sent.recordedAt ?? sent.at) < (record.movedAt ?? -Infinity);
  const movement = { ...sent, patientClass: classOf(record, sent, isLate) };
  const steps = record ? stepsOf(record, movement, sent.patientClass, isLate) : firstSteps(movement);
  const isPromoted =
    record !== undefined && isAmbulatory(record.patientClass) && !isAmbulatory(movement.patientClass);
  const isAdmitted =
    record !== undefined &&
    (isOver ||
      record.dischargedAt !== undefined ||
      (record.admitted && record.wardId !== UNASSIGNED_WARD && !isPromoted));
  const commands: StaffCommand[] = [];
  for (const step of steps) {
    const placed = yield* withUsableBed(hospital, encounterId, step, isAdmitted, signed);
    commands.push(commandOf(placed, isAdmitted, isLate, signed));
  }
  const death = record && kind === "update" ? deathCommand(record, movement, signed) : undefined;
  return death ? [...commands, death] : commands;
}

/** Only a change of class takes an inpatient off the board, because an update may be stale or meant for billing. */
function classOf(
  record: EncounterRecord | undefined,
  movement: Movement,
  isLate: boolean,
): PatientClass | undefined {
  const { kind, patientClass: sent } = movement;
  if (record === undefined) return sent;
  const known = record.patientClass === "unidentified" ? undefined : record.patientClass;
  if (isLate || record.dischargedAt !== undefined) return known;
  if (sent === undefined) return kind === "admit" && isAmbulatory(known) ? "inpatient" : known;
  const isWatched =
    isInHospital(record) && record.admitted && (known !== undefined || record.stays.length > 0);
  return isAmbulatory(sent) && isWatched && kind !== "change-class" ? known : sent;
}

/** A pre-admission takes no bed. Neither an outpatient nor an update, whose bed may be out of date, turns an inpatient out. */
function* withUsableBed(
  hospital: Hospital,
  encounterId: string,
  movement: Movement,
  isAdmitted: boolean,
  { wards }: SenderAndReason,
): Procedure<Movement> {
  const { kind, wardId, bed, patientClass, isOver } = movement;
  if (!wardId || !bed || (kind === "update" && isAdmitted)) return movement;
  if (patientClass === "preadmission" || isOver) return { ...movement, bed: undefined };
  // A sender must not learn whether a bed is free on a ward that it does not cover.
  if ((kind !== "update" && patientClass !== "outpatient") || wards?.includes(wardId) === false)
    return movement;
  for (const stay of yield* wait(hospital.readOccupancies({ wardId, bed }, Infinity))) {
    const occupant =
      stay.encounterId === encounterId ? undefined : yield* wait(hospital.readRecord(stay.encounterId));
    if (occupant && (isInHospital(occupant) || (kind === "update" && patientClass === "outpatient")))
      return { ...movement, bed: undefined };
  }
  return movement;
}

function detailsOf(movement: Movement): Demographics {
  const { patientId, visitIds, patientName, at } = movement;
  const patientIds = patientId ? identifiersOf(movement) : undefined;
  return { patientId, patientIds, visitIds, patientName, ...currentDetails(movement, at, at) };
}

/** The first movement that says where a patient is admits them, whatever its kind. */
function commandOf(
  movement: Movement,
  isAdmitted: boolean,
  isLate: boolean,
  signed: SenderAndReason,
): StaffCommand {
  const { kind, at, recordedAt = at, wardId = UNASSIGNED_WARD, bed = "", site, patientClass } = movement;
  const details = detailsOf(movement);
  const place = { wardId, bed, site, at, patientClass, isLate: isLate || undefined };
  if (kind === "discharge" || kind === "cancel-admit")
    return { kind: "discharge", at, died: movement.died, ...signed };
  if (kind === "leave") return { kind, at, expectedBackAt: movement.expectedBackAt, ...signed };
  if (kind === "return") return { kind, at, ...signed };
  if (kind === "update" && !isAdmitted)
    return { kind: "admit", ...place, asOf: NOT_KNOWN_TO_HAVE_MOVED, ...details, ...signed };
  if (kind === "admit" || !isAdmitted) return { kind: "admit", ...place, ...details, ...signed };
  if (kind === "cancel-discharge") return { kind: "undo-discharge", asOf: recordedAt, ...signed };
  if (kind === "update") {
    const reportedWard = movement.wardId && !movement.isOver ? { wardId, at, source: "ADT" } : undefined;
    return { kind, ...details, patientClass, reportedWard, asOf: recordedAt, ...signed };
  }
  const asOf = kind === "cancel-transfer" || kind === "change-class" ? recordedAt : at;
  return { kind: "transfer", ...place, asOf, ...details, ...signed };
}

function isSamePlace(a: Place, b: Place | undefined): boolean {
  return a.wardId === b?.wardId && (a.bed ?? "") === (b?.bed ?? "");
}

function firstSteps(movement: Movement): Movement[] {
  return movement.kind === "leave" ? [{ ...movement, kind: "update" }, movement] : [movement];
}

function stepsOf(
  record: EncounterRecord,
  sent: Movement,
  sentClass: PatientClass | undefined,
  isLate: boolean,
): Movement[] {
  const { dischargedAt, wardId, bed, leave, reopenedAt = -Infinity } = record;
  const { at, recordedAt = at } = sent;
  // A FHIR Encounter describes a state and not an event, and many leave the bed out.
  const isSnapshot = sent.visitIds?.some(({ authority }) => authority === FHIR_ID);
  const keepsPlace = !sent.wardId || (isSnapshot && sent.wardId === wardId && !sent.bed);
  const movement = keepsPlace ? { ...sent, wardId, bed } : sent;
  // A registration that comes for a patient who is in hospital, or a visit that is over, does not say where they are now.
  const isStale = sent.isOver || (isAmbulatory(sentClass) && !isAmbulatory(sent.patientClass));
  switch (movement.kind) {
    case "admit":
      if (isStale)
        return [
          { ...movement, kind: "update", wardId: wardId === UNASSIGNED_WARD ? sent.wardId : undefined },
        ];
      return isLate ? [movement] : admissionSteps(record, movement);
    case "discharge":
    case "cancel-admit":
      return recordedAt < reopenedAt ? [] : [movement];
    case "cancel-discharge":
      if (isLate || recordedAt < (dischargedAt ?? -Infinity) || recordedAt < reopenedAt) return [];
      if ((record.stays.at(-1)?.from ?? 0) > at && dischargedAt === undefined) return [];
      return isSamePlace(movement, record) ? [movement] : [movement, { ...movement, kind: "transfer" }];
    case "leave":
    case "return": {
      const isAway = movement.kind === "leave";
      const isOld = isLate || at < (leave?.at ?? -Infinity) || (at === leave?.at && isAway === leave.isAway);
      // Every FHIR Encounter that is under way says that the patient is back, which must not fill the audit trail.
      const isIdle = isSnapshot && !isAway && leave?.isAway !== true;
      return isOld || isIdle || dischargedAt !== undefined ? [] : [movement];
    }
    case "cancel-transfer":
      if (dischargedAt !== undefined && at <= dischargedAt) return [];
      if (!sent.wardId) return isLate ? [] : returnSteps(record, sent);
      return [movement];
    case "update":
      return [record.admitted && !isAmbulatory(record.patientClass) ? sent : movement];
    default:
      if (isSnapshot && !isLate && record.admitted && isSamePlace(movement, record)) return [];
      return dischargedAt !== undefined && at <= dischargedAt && !isLate ? [] : [movement];
  }
}

/** A visit keeps its number, and often its time of admission, from the emergency department to the ward. */
function admissionSteps(record: EncounterRecord, movement: Movement): Movement[] {
  const { recordedAt = movement.at } = movement;
  const again = { ...movement, at: recordedAt };
  if (record.dischargedAt !== undefined) {
    if (recordedAt <= record.dischargedAt) return [];
    return [{ ...movement, kind: "cancel-discharge" }, movement.at > record.dischargedAt ? movement : again];
  }
  const isNewBed = movement.bed && !record.stays.some((stay) => isSamePlace(stay, movement));
  return [record.admitted && movement.at === record.admittedAt && isNewBed ? again : movement];
}

/** A cancelled transfer that does not say where the patient is returns them to the bed before. */
function returnSteps({ stays }: EncounterRecord, movement: Movement): Movement[] {
  const [current, previous, earlier] = stays.toReversed();
  if (!current || !previous || current.until !== undefined || previous.until !== current.from)
    throw new Refusal("precondition", "the bed before the transfer is not known; give it in PV1-3");
  const hasReturned = current.from >= movement.at && isSamePlace(current, earlier);
  return hasReturned ? [] : [{ ...movement, wardId: previous.wardId, bed: previous.bed }];
}
