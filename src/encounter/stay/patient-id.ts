/**
 * Results follow a patient's numbers, so naming a patient is asking for their results. The record keeps who
 * asked, and src/hospital/recipient.ts uses that to keep one ward from taking another's.
 */
import { type Identified, identifiersOf, withIdentifiers } from "../../clinical/identifiers.js";
import type { AddressInput } from "../../clinical/input.js";
import type { Sender } from "../commands.js";
import type { Draft } from "../draft.js";

/** Makes the stay this patient's, and forgets the numbers, name and merges of whoever it was of before. */
export function setPatient(draft: Draft, { patientId = "", patientIds }: Identified, sender: Sender): void {
  const { record } = draft;
  if (patientId !== record.patientId && record.patientId !== "")
    record.patientName = record.correctedAt = record.wrongBirthDates = undefined;
  record.patientId = patientId;
  record.patientIds = patientIds;
  record.merges = record.patientNamedBy = undefined;
  notePatientNamedBy(draft, sender);
}

/** Adds to the numbers of the stay's patient. A ward cannot add any to a patient whom the hospital has named. */
export function addPatientIds(draft: Draft, named: Identified, sender: Sender): void {
  const { record } = draft;
  if (named.patientIds === undefined || (sender.wards && record.patientNamedBy === undefined)) return;
  const known = identifiersOf(record);
  const all = withIdentifiers(known, identifiersOf(named));
  if (all === known) return;
  record.patientIds = all;
  notePatientNamedBy(draft, sender);
}

/** Results are routed by a visit's number, so only a credential that covers every ward can add one. */
export function addVisitIds({ record }: Draft, { visitIds }: AddressInput, { wards }: Sender): void {
  if (visitIds && !wards) record.visitIds = withIdentifiers(record.visitIds ?? [], visitIds);
}

/** Reopening a stay, or taking one that has no ward, asks for the patient's results just as naming them does. */
export function notePatientNamedBy({ record, now }: Draft, { actor, credential = "", wards }: Sender): void {
  if (wards && record.patientId !== "") record.patientNamedBy = { actor, credential, wards, at: now };
}
