import { mayBePatientOf } from "../../clinical/identifiers.js";
import { quote } from "../../clinical/input.js";
import type { CommandOf, Demographics, Placement, Sender } from "../commands.js";
import type { Draft } from "../draft.js";
import {
  applyDemographics,
  type EncounterRecord,
  isAmbulatory,
  UNASSIGNED_WARD,
} from "../encounter-record.js";
import { closeAlertsOfEndedStay, reopenUnansweredAlerts } from "../judgement/alerts/end-of-stay.js";
import { updateAlert } from "../judgement/alerts/episode.js";
import { handAlertsToNewWard } from "../judgement/alerts/move.js";
import {
  applyCurrentSettings,
  reassessAllRules,
  reassessWithCurrentSettings,
} from "../judgement/reassess.js";
import { endSignals } from "../judgement/rules/signal-lost.js";
import { Refusal } from "../refusal.js";
import { announce } from "./announce.js";
import {
  backdateArrival,
  endStay,
  insertPastStay,
  leaveBed,
  openStay,
  returnToBed,
  splitStay,
  takeBed,
} from "./beds.js";
import { noteCorrectedDetails } from "./corrected-details.js";
import { endLeave } from "./leave.js";
import { noteReportedWard } from "./other-ward.js";
import { setPatientClass } from "./patient-class.js";
import { addPatientIds, addVisitIds, notePatientNamedBy, setPatient } from "./patient-id.js";
import { noteGivenDetails } from "./reported-details.js";

/** This changes with all that decides whether a reported movement is late, is a repeat, or admits the patient. */
export function movementStamp(record: EncounterRecord | undefined): string {
  if (record === undefined) return "";
  const { admitted, patientClass, wardId, bed, movedAt, dischargedAt, reopenedAt, leave } = record;
  return JSON.stringify([admitted, patientClass, wardId, bed, movedAt, dischargedAt, reopenedAt, leave?.at]);
}

function requireNotDischarged({ record }: Draft): void {
  if (record.dischargedAt !== undefined)
    throw new Refusal("precondition", "the patient has been discharged; undo that first", {
      reason: "discharged",
    });
}

function requireRealPatient({ record }: Draft): void {
  if (record.patientClass === "unidentified")
    throw new Refusal(
      "precondition",
      "this id stands for an unidentified patient; use the id of their own stay",
      { reason: "unidentified-patient" },
    );
}

export function admit(draft: Draft, command: CommandOf<"admit">): void {
  const { record } = draft;
  const { patientId = "", patientClass = isAmbulatory(record.patientClass) ? "inpatient" : undefined } =
    command;
  requireRealPatient(draft);
  if (!mayBePatientOf(record, command)) {
    throw new Refusal(
      "precondition",
      `patient_id: this encounter belongs to another patient than ${quote(patientId)}`,
      { reason: "another-patient" },
    );
  }
  if (command.isLate) {
    insertPastStay(draft, command, command.actor);
    record.admittedAt = Math.min(record.admittedAt, command.at ?? Infinity);
    return;
  }
  if (patientClass && record.dischargedAt === undefined) setPatientClass(draft, patientClass, command);
  // An admission that is sent again must not undo the transfers, or the discharge, that followed it.
  const isRepeat = record.admitted && command.at === record.admittedAt;
  if (!isRepeat) requireNotDischarged(draft);
  setDemographics(draft, command);
  if (!isRepeat && !(record.admitted && isIn(draft, command))) {
    const fromWardId = record.wardId;
    const kind = record.admitted ? "transferred" : "admitted";
    if (fromWardId === UNASSIGNED_WARD) notePatientNamedBy(draft, command);
    else if (command.wards && !record.admitted) record.firstSeenAt = record.admittedAt;
    if (!record.admitted) record.admittedAt = command.at ?? draft.now;
    record.admitted = true;
    placePatient(draft, command, command.actor);
    announce(draft, kind, fromWardId);
  } else if (!isRepeat) backdateArrival(draft, command);
  if (record.dischargedAt === undefined) reassessWithCurrentSettings(draft);
}

export function update(draft: Draft, command: CommandOf<"update">): void {
  const { patientId, patientIds, patientClass, reportedWard } = command;
  const { record } = draft;
  requireRealPatient(draft);
  const before = record.patientId;
  if (patientId !== undefined && patientId !== before && patientIds === undefined)
    setPatient(draft, command, command);
  noteCorrectedDetails(draft, command);
  setDemographics(draft, command);
  if (before !== "" && record.patientId !== before) record.patientChangedAt = command.asOf ?? draft.now;
  if (patientClass) setPatientClass(draft, patientClass, command);
  if (reportedWard) noteReportedWard(draft, reportedWard, command);
  reassessWithCurrentSettings(draft);
}

function setDemographics(draft: Draft, command: Demographics & Sender): void {
  const { record } = draft;
  const { patientId, patientName, wards } = command;
  // When the hospital confirms a patient whom a ward named, its numbers replace the ward's, which nobody has
  // checked.
  const confirms = record.patientNamedBy !== undefined && !wards;
  if (patientId && (confirms || record.patientId === "" || !mayBePatientOf(record, command)))
    setPatient(draft, command, command);
  else addPatientIds(draft, command, command);
  addVisitIds(draft, command, command);
  if (patientName !== undefined) record.patientName = patientName || undefined;
  applyDemographics(record, command, draft.now);
  noteGivenDetails(record, command);
}

function isIn({ record }: Draft, { wardId, bed }: Placement): boolean {
  return (
    record.wardId === wardId && record.bed === bed && (bed === "" || openStay(record.stays) !== undefined)
  );
}

export function transfer(draft: Draft, command: CommandOf<"transfer">): void {
  const { at, bedFreeFrom = -Infinity } = command;
  if (
    at !== undefined &&
    draft.record.stays.some(
      ({ wardId, bed, from }) =>
        from === Math.max(at, bedFreeFrom) && wardId === command.wardId && bed === command.bed,
    )
  )
    return;
  if (command.isLate) {
    insertPastStay(draft, command, command.actor);
    return;
  }
  const { record } = draft;
  requireRealPatient(draft);
  requireNotDischarged(draft);
  if (isAmbulatory(record.patientClass) && command.patientClass === undefined && command.bed !== "") {
    admit(draft, { ...command, kind: "admit" });
    return;
  }
  if (command.patientClass) setPatientClass(draft, command.patientClass, command);
  setDemographics(draft, command);
  if (isIn(draft, command)) {
    backdateArrival(draft, command);
    const stay = openStay(record.stays);
    if (stay && at !== undefined && command.asOf === at) splitStay(draft, stay, at);
    record.movedAt = command.asOf ?? record.movedAt;
    applyCurrentSettings(draft);
    return;
  }
  const fromWardId = record.wardId;
  placePatient(draft, command, command.actor);
  announce(draft, "transferred", fromWardId);
}

export function vacate(draft: Draft, command: CommandOf<"vacate">): void {
  const { wardId, bed, at = draft.now, turn, actor } = command;
  const stay = draft.record.stays.find(
    (past) => past.wardId === wardId && past.bed === bed && past.from <= at && at < (past.until ?? Infinity),
  );
  // With another turn, the patient has been put back in the bed since this was asked for.
  if (stay === undefined || (turn !== undefined && turn !== (stay.turn ?? 0))) return;
  endStay(draft, stay, at, actor);
  if (stay.until !== undefined) return;
  changeWard(draft, wardId, "", at);
  announce(draft, "transferred", wardId);
}

/** A death may be reported after the discharge. A repeat that does not mention it leaves it recorded. */
export function discharge(draft: Draft, command: CommandOf<"discharge">): void {
  const { record } = draft;
  const { at = draft.now, died, reason, actor } = command;
  requireRealPatient(draft);
  record.deathReportedAt = record.dischargedAt === undefined ? command.reportedAt : undefined;
  if (record.dischargedAt !== undefined && (record.died || !died)) return;
  if (record.dischargedAt === undefined) leaveBed(draft, at, actor);
  record.dischargedAt ??= at;
  record.otherWard = undefined;
  if (record.leave?.isAway) endLeave(draft, { at });
  if (died) record.died = true;
  const how = died ? "died" : "discharged";
  closeAlertsOfEndedStay(draft, reason ? `${how}: ${reason}` : how, actor);
  endSignals(draft, () => true, command);
  announce(draft, "discharged", record.wardId);
}

/** The patient is taken never to have left their bed, unless someone else has been put in it since. */
export function undoDischarge(draft: Draft, command: CommandOf<"undo-discharge">): void {
  const { record } = draft;
  record.reopenedAt = command.asOf ?? record.reopenedAt;
  if (record.dischargedAt === undefined) return;
  notePatientNamedBy(draft, command);
  if (command.bedIsTaken) record.bed = "";
  returnToBed(draft, record.dischargedAt);
  record.dischargedAt = record.died = record.deathReportedAt = record.nextStay = undefined;
  announce(draft, "discharge-undone", record.wardId);
  reopenUnansweredAlerts(draft);
  reassessAllRules(draft);
}

/** A patient who is moved to another ward is back from any leave. */
function placePatient(draft: Draft, placement: Placement, actor: string): void {
  const { wardId, bed, site, at = draft.now, asOf = at } = placement;
  const { record } = draft;
  takeBed(draft, placement, actor);
  if (wardId !== UNASSIGNED_WARD) record.movedAt = asOf;
  if (wardId !== record.wardId) {
    record.otherWard = record.site = undefined;
    if (record.leave?.isAway) endLeave(draft, { at });
  }
  record.site = site ?? record.site;
  changeWard(draft, wardId, bed, at);
}

export function changeWard(draft: Draft, wardId: string, bed: string, at = draft.now): void {
  const { record } = draft;
  const isNewWard = record.wardId !== wardId;
  if (isNewWard && record.wardId !== UNASSIGNED_WARD) record.wardSince = at;
  record.wardId = wardId;
  record.bed = bed;
  if (isNewWard) handAlertsToNewWard(draft);
  else for (const alert of draft.openAlerts()) updateAlert(draft, alert, "transferred", {});
  applyCurrentSettings(draft);
  draft.changes.boardChanged = true;
}
