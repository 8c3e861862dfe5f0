import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { actorOf } from "../../client/display/actor.js";
import { type Encounter, EncounterSchema, PatientClass, timestampDate } from "../../client/index.js";
import { dateOf, joinPresent, jsonOf } from "../api-messages.js";
import type { Listing } from "../output.js";
import { localTime } from "../times.js";

const CLASS_REMARKS: Partial<Record<PatientClass, string>> = {
  [PatientClass.OUTPATIENT]: "outpatient",
  [PatientClass.PREADMISSION]: "not yet admitted",
  [PatientClass.UNIDENTIFIED]: "unidentified",
};

function until(what: string, end: Timestamp | undefined): string | undefined {
  const at = end ? timestampDate(end).getTime() : 0;
  return at > Date.now() ? `${what} until ${localTime(at).slice(0, 16)}` : undefined;
}

/** Lists whatever makes this patient's alerts differ from the ward's usual ones. */
export function remarksOnEncounter({
  dischargedAt,
  died,
  birthDate,
  pregnant,
  gaveBirthOn,
  pregnancyEndedOn,
  pausedUntil,
  review,
  comfortCare,
  patientPolicy,
  patientClass,
  otherWardId,
  onLeave,
}: Encounter): string {
  return joinPresent(
    [
      dischargedAt && (died ? "died" : "discharged"),
      CLASS_REMARKS[patientClass],
      otherWardId && `messages say ward ${otherWardId}`,
      !birthDate && "age unknown",
      gaveBirthOn ? `gave birth on ${gaveBirthOn}` : pregnant && "pregnant",
      pregnancyEndedOn && `pregnancy ended by ${pregnancyEndedOn}`,
      until(`reviewed by ${actorOf(review?.set)}`, review?.until),
      until(onLeave ? "on leave" : "paused", pausedUntil),
      until(`${comfortCare?.mutedRules.join(", ")} muted`, comfortCare?.reviewAt),
      until("own settings", patientPolicy?.endsAt),
    ],
    "; ",
  );
}

export const ENCOUNTERS: Listing<Encounter> = {
  columns: [
    { name: "encounter_id", value: ({ encounterId }) => encounterId },
    { name: "patient_id", value: ({ patientId }) => patientId },
    { name: "ward_id", value: ({ wardId }) => wardId },
    { name: "bed", value: ({ bed }) => bed },
    { name: "birth_date", value: ({ birthDate }) => birthDate },
    { name: "admitted_at", value: ({ admittedAt }) => dateOf(admittedAt) },
    { name: "discharged_at", value: ({ dischargedAt }) => dateOf(dischargedAt), only: "programs" },
    { name: "remarks", value: remarksOnEncounter },
    { name: "gave_birth_on", value: ({ gaveBirthOn }) => gaveBirthOn, only: "programs" },
    { name: "patient_name", value: ({ patientName }) => patientName, only: "programs" },
  ],
  json: jsonOf(EncounterSchema),
};

export const STAYS: Listing<Encounter> = {
  ...ENCOUNTERS,
  columns: ENCOUNTERS.columns.map((column) =>
    column.name === "discharged_at" ? { ...column, only: undefined } : column,
  ),
  empty: "No stays.",
};

export const MERGES: Listing<{ prior: string; into: string; merged: boolean }> = {
  columns: [
    { name: "prior_patient_id", value: ({ prior }) => prior },
    { name: "patient_id", value: ({ into }) => into },
    { name: "merged", value: ({ merged }) => merged },
  ],
};
