import type { PatientClass } from "../../clinical/input.js";
import type { Sender } from "../commands.js";
import type { Draft } from "../draft.js";
import { isAmbulatory } from "../encounter-record.js";
import { closeAlertsOfEndedStay } from "../judgement/alerts/end-of-stay.js";
import { endSignals } from "../judgement/rules/signal-lost.js";
import { notePatientNamedBy } from "./patient-id.js";

/** Becoming an outpatient ends the stay's alerts as a discharge does. Coming into hospital begins the stay afresh. */
export function setPatientClass(draft: Draft, patientClass: PatientClass, sender: Sender): void {
  const { record } = draft;
  const wasAmbulatory = isAmbulatory(record.patientClass);
  record.patientClass = patientClass;
  if (wasAmbulatory === isAmbulatory(patientClass)) return;
  draft.changes.boardChanged = true;
  if (wasAmbulatory) {
    record.admitted = false;
    record.admittedAt = draft.now;
    // A patient's results go to their stay in hospital before any other, so the record notes who made this
    // one such a stay.
    notePatientNamedBy(draft, sender);
    return;
  }
  const reason = "no longer an inpatient";
  closeAlertsOfEndedStay(draft, reason, sender.actor);
  endSignals(draft, () => true, { ...sender, reason });
}
