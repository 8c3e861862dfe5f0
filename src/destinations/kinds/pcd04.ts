/** Sends IHE PCD-04 alarm reports to a hospital's alarm manager. */
import { hash } from "node:crypto";
import { type AlarmReport, writeAlarm } from "../../formats/hl7/write-alarm.js";
import type { AlertKind, Outcome } from "../kind.js";
import { IncidentPerPage, type IncidentReceiver } from "../sending/incident-per-page.js";
import {
  answersLastPage,
  type DescribedAlert,
  describedBy,
  pageDetailsOf,
  summaryOf,
} from "../sending/page-text.js";
import { HL7_SETTINGS, Hl7Endpoint, mllpAddressOf } from "./hl7/endpoint.js";

const CONTROL_ID_LENGTH = 20;
/** The other details have fields of their own. */
const NOTES = ["alert_id", "version", "level", "reason", "recipients", "no_responder", "message"];

function openAlarmManager(endpoint: Hl7Endpoint): IncidentReceiver {
  function report(
    controlId: string,
    { alarmId, phase }: Pick<AlarmReport, "alarmId" | "phase">,
    about: DescribedAlert,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { alert, patient } = about;
    const { encounterId, patientId, wardId, bed } = alert;
    const subject = { patientId, ...patient, encounterId, wardId, bed };
    const details = pageDetailsOf(about);
    const alarm = {
      alarmId,
      phase,
      alert,
      isAcknowledged: phase !== "start" && answersLastPage(alert, alert.acknowledged),
      text: phase === "end" && !alert.closed ? "Replaced by a later page" : summaryOf(about),
      notes: NOTES.flatMap((name) => (details[name] ? `${name}: ${details[name]}` : [])),
    };
    return endpoint.send(
      controlId,
      alert.updatedAt,
      (envelope) => writeAlarm(envelope, subject, alarm),
      signal,
    );
  }

  return {
    open: (alarmId, message, signal) =>
      report(message.id, { alarmId, phase: "start" }, describedBy(message), signal),
    update: (alarmId, message, signal) =>
      report(message.id, { alarmId, phase: "update" }, describedBy(message), signal),
    end(alarmId, about, signal) {
      // An alarm ends only once, so every replica gives that report the same id.
      const controlId = hash("sha256", `${alarmId} end`).slice(0, CONTROL_ID_LENGTH);
      return report(controlId, { alarmId, phase: "end" }, about, signal);
    },
    check: (signal) => endpoint.check(signal),
    close: () => endpoint.close(),
  };
}

export const pcd04: AlertKind = {
  name: "pcd04",
  takes: "alerts",
  needsPatient: true,
  settings: () =>
    HL7_SETTINGS.transform((settings, context) => {
      const address = mllpAddressOf(settings, context);
      return () => new IncidentPerPage(openAlarmManager(new Hl7Endpoint(address, settings)));
    }),
};
