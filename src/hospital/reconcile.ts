/**
 * Finds whom a reported movement is about, and carries out the commands that it calls for. A feed or a file
 * may repeat itself, may be late, and may begin in the middle of a stay. docs/hl7.md lists the cases.
 */

import { ACCOUNT, FHIR_ID, hasValue, identifiersOf } from "../clinical/identifiers.js";
import { quote } from "../clinical/input.js";
import type { Sender } from "../encounter/commands.js";
import { wardNotCovered } from "../encounter/decide.js";
import {
  type EncounterRecord,
  isAmbulatory,
  isInHospital,
  UNASSIGNED_WARD,
} from "../encounter/encounter-record.js";
import { isRefusal, Refusal } from "../encounter/refusal.js";
import { movementStamp } from "../encounter/stay/movements.js";
import { execute } from "./execute.js";
import type { Hospital } from "./hospital.js";
import type { Movement } from "./movement.js";
import { commandsOf } from "./movement-commands.js";
import {
  mergePatients,
  type SenderAndReason,
  type StayCommand,
  staysOfPatient,
  unmergePatients,
  updatePatient,
} from "./patients.js";
import { type Procedure, wait } from "./procedure.js";
import { findVisit, hasVisitNumber, type Visit, visitIdsOf, visitNumbersOf } from "./visit.js";

/** A movement that is "applied" may have been in the record already. */
export type MovementOutcome = "applied" | "unknown-visit";

const OF_PATIENT = { "update-patient": updatePatient, merge: mergePatients, unmerge: unmergePatients };

/** These can be about the patient's stay in hospital without naming its visit. */
const MAY_OMIT_VISIT: readonly Movement["kind"][] = ["leave", "return", "swap"];

/** A movement is planned again each time that another of the same stay overtakes it. */
const MAX_PLANS = 10;

export function* applyMovement(
  hospital: Hospital,
  sent: Movement,
  sender: Sender,
): Procedure<MovementOutcome> {
  const { actor, actorName, credential, wards } = sender;
  const movement = yield* located(hospital, sent, sender);
  const signed = { actor, actorName, credential, wards, reason: movement.reason || `ADT ${movement.kind}` };
  for (let plans = 1; ; plans++) {
    const commands = yield* plan(hospital, movement, signed);
    try {
      for (const { encounterId, command } of commands ?? []) yield* execute(hospital, encounterId, command);
      return commands ? "applied" : "unknown-visit";
    } catch (error) {
      if (!isRefusal(error, "aborted") || plans === MAX_PLANS) throw error;
    }
  }
}

/** A ward's name belongs to the first site that moves a patient there, which only the hospital's own feeds can say. */
function* located(hospital: Hospital, movement: Movement, { wards }: Sender): Procedure<Movement> {
  let places = yield* wait(hospital.readPlaces([movement]));
  for (let ward = places.unclaimed(movement); ward && !wards; ward = places.unclaimed(movement))
    places = yield* wait(hospital.claimWard(ward.wardId, ward.site));
  return { ...places.locate(movement), prior: movement.prior && places.locate(movement.prior) };
}

/** Returns undefined if the movement is of nobody who is known. */
function* plan(
  hospital: Hospital,
  movement: Movement,
  signed: SenderAndReason,
): Procedure<StayCommand[] | undefined> {
  const { kind, patientId } = movement;
  if (kind === "update-patient" || kind === "merge" || kind === "unmerge")
    return yield* OF_PATIENT[kind](hospital, movement, signed);
  if (kind === "change-visit" || kind === "move-visit") return yield* renumber(hospital, movement, signed);
  const visit = yield* visitOf(hospital, movement, signed);
  if (visit.kind === "other-patient") {
    if (kind !== "update") throw otherPatient(movement);
    // An old update must not give the visit back to the patient whom it has since been taken from.
    if ((movement.recordedAt ?? movement.at) < (visit.stay.patientChangedAt ?? -Infinity)) return [];
  }
  if (visit.kind !== "new") return yield* forStay(hospital, visit.stay.id, visit.stay, movement, signed);
  if (visit.id !== undefined) {
    const stay = yield* stayOfNewAccount(hospital, movement, signed);
    if (stay) return yield* forStay(hospital, stay.id, stay, movement, signed);
    // An update of a person's details may carry an account number, but it does not say that they are in hospital.
    if (kind === "update" && patientId && !movement.wardId && !movement.patientClass)
      return yield* updatePatient(hospital, movement, signed);
    if (yield* isCopyOfStay(hospital, movement, signed)) return [];
    return yield* forStay(hospital, visit.id, undefined, movement, signed);
  }
  if (patientId && kind === "update") return yield* updatePatient(hospital, movement, signed);
  if (!patientId || !MAY_OMIT_VISIT.includes(kind))
    throw new Refusal(
      "invalid",
      "a movement needs its visit number, in PV1-19, or its account number, in PID-18",
    );
  const [stay, ...others] = (yield* staysOfPatient(hospital, movement, signed)).filter(isInHospital);
  if (others.length > 0)
    throw new Refusal(
      "precondition",
      `patient ${quote(patientId)} has several open visits; give the visit number`,
    );
  return stay && (yield* forStay(hospital, stay.id, stay, movement, signed));
}

function otherPatient({ patientId = "" }: Movement): Refusal {
  return new Refusal("precondition", `this visit belongs to another patient than ${quote(patientId)}`);
}

/** The ward is checked first, because the other refusals would tell of the patient. */
function* visitOf(hospital: Hospital, movement: Movement, sender: Sender): Procedure<Visit<EncounterRecord>> {
  const { prior = {} } = movement;
  const candidates = yield* wait(hospital.readEncountersOf([movement, prior].flatMap(visitNumbersOf)));
  const visit = findVisit(candidates, movement, sender);
  if (visit.kind !== "new") return visit;
  if (sender.wards && candidates.some(({ id }) => id === visit.id)) throw wardNotCovered();
  // A change of class often gives the visit a new number.
  const earlier = findVisit(
    candidates,
    { ...movement, encounterId: undefined, visitIds: prior.visitIds },
    sender,
  );
  return earlier.kind === "known" && earlier.stay.dischargedAt === undefined ? earlier : visit;
}

/** A message with only an account, which no stay has, may update or move the patient's stay in hospital, and never ends it. */
function* stayOfNewAccount(
  hospital: Hospital,
  movement: Movement,
  sender: Sender,
): Procedure<EncounterRecord | undefined> {
  const { kind, patientId, patientClass, isOver } = movement;
  if (hasVisitNumber(movement) || !patientId || isOver || isAmbulatory(patientClass)) return undefined;
  if (kind !== "update" && kind !== "transfer" && !MAY_OMIT_VISIT.includes(kind)) return undefined;
  const stays = (yield* staysOfPatient(hospital, movement, sender)).filter(isInHospital);
  return stays.length === 1 && !stays[0]?.visitIds?.some(({ type }) => type === ACCOUNT)
    ? stays[0]
    : undefined;
}

/**
 * A FHIR server may know a stay only by an id of its own. Its Encounter must not put a patient who is already
 * on a ward there a second time, or on no ward.
 */
function* isCopyOfStay(hospital: Hospital, movement: Movement, sender: Sender): Procedure<boolean> {
  const { patientId, wardId, patientClass, isOver } = movement;
  const isLogical = visitIdsOf(movement).every(({ authority }) => authority === FHIR_ID);
  if (!isLogical || !patientId || isOver || isAmbulatory(patientClass)) return false;
  return (yield* staysOfPatient(hospital, movement, sender)).some(
    (stay) =>
      isInHospital(stay) &&
      stay.admitted &&
      stay.wardId === (wardId ?? stay.wardId) &&
      stay.wardId !== UNASSIGNED_WARD &&
      !stay.visitIds?.some(({ authority }) => authority === FHIR_ID),
  );
}

function* forStay(
  hospital: Hospital,
  encounterId: string,
  record: EncounterRecord | undefined,
  movement: Movement,
  signed: SenderAndReason,
): Procedure<StayCommand[] | undefined> {
  const commands = yield* commandsOf(hospital, encounterId, record, movement, signed);
  const plannedFor = movementStamp(record);
  return commands?.map((command, index) => ({
    encounterId,
    command: index === 0 ? { ...command, plannedFor } : command,
  }));
}

/** The stay keeps its id, and answers to the new number too. If that number has a stay of its own, the two become one. */
function* renumber(
  hospital: Hospital,
  movement: Movement,
  signed: SenderAndReason,
): Procedure<StayCommand[] | undefined> {
  const { kind, prior = {}, patientId, patientName, birthDate, at, recordedAt: asOf = at } = movement;
  if (signed.wards)
    throw new Refusal("forbidden", "a change of number needs a credential that is not limited to wards");
  const candidates = yield* wait(hospital.readEncountersOf([movement, prior].flatMap(visitNumbersOf)));
  const patient = kind === "move-visit" ? prior : movement;
  const named = { patientId: patient.patientId, patientIds: patient.patientIds, site: movement.site };
  const from = findVisit(candidates, { ...named, visitIds: prior.visitIds ?? visitIdsOf(movement) }, signed);
  if (from.kind === "new") return undefined;
  const { stay } = from;
  const visitIds = visitIdsOf(movement);
  if (kind === "move-visit") {
    // A repeat finds that the visit is no longer the prior patient's.
    if (from.kind !== "known") return [];
    const details = { patientId, patientIds: identifiersOf(movement), patientName, birthDate };
    return [{ encounterId: stay.id, command: { kind: "update", ...details, visitIds, asOf, ...signed } }];
  }
  if (from.kind === "other-patient") throw otherPatient(movement);
  const to = findVisit(
    candidates.filter((other) => other !== stay),
    movement,
    signed,
  );
  if (to.kind === "other-patient") throw otherPatient(movement);
  const isSeparateVisit = !hasVisitNumber(prior) && !hasValue(prior.visitIds ?? [], stay.id);
  if (to.kind === "new" || isSeparateVisit || !isInHospital(to.stay))
    return [{ encounterId: stay.id, command: { kind: "update", visitIds, ...signed } }];

  const { wardId, bed } = stay;
  const takesPlace =
    isInHospital(stay) && to.stay.bed === "" && (bed !== "" || to.stay.wardId === UNASSIGNED_WARD);
  const encounterId = to.stay.id;
  return [
    { encounterId, command: { kind: "update", visitIds: prior.visitIds, ...signed } },
    ...(takesPlace
      ? [{ encounterId, command: { kind: "transfer", wardId, bed, at, ...signed } } as const]
      : []),
    { encounterId: stay.id, command: { kind: "discharge", at, ...signed } },
  ];
}
