import { create } from "@bufbuild/protobuf";
import { BoardEntrySchema, type Encounter } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Attribution } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { serviceNow } from "../live/clock.js";
import { UNASSIGNED } from "../live/ward.js";
import { whoIs } from "../patient/results.js";
import { describePatient } from "../show/patient-identity.js";
import { moment, toMs } from "../show/words.js";

const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** "2 Apr 1951", which cannot be read the wrong way round. */
export const showDate = (date: string): string => DATE.format(Date.parse(date));

export function describePlace({ wardId, bed }: Pick<Encounter, "wardId" | "bed">): string {
  if (wardId === UNASSIGNED) return "no ward";
  return `ward ${wardId}, ${bed ? `bed ${bed}` : "no bed"}`;
}

export function describePerson(encounter: Encounter): string {
  const { encounterId } = encounter;
  return describePatient(create(BoardEntrySchema, { encounterId, encounter }));
}

export function describeEnd({ dischargedAt, died }: Encounter): string | undefined {
  return dischargedAt && `${died ? "died" : "discharged"} ${moment(toMs(dischargedAt), serviceNow())}`;
}

export function describePregnancy({
  pregnant,
  gaveBirthOn,
  pregnancyEndedOn,
}: Encounter): string | undefined {
  if (gaveBirthOn) return `gave birth on ${showDate(gaveBirthOn)}`;
  if (pregnant) return "pregnant";
  return pregnancyEndedOn
    ? `no longer pregnant since ${showDate(pregnancyEndedOn)}, birth not recorded`
    : undefined;
}

function describePlan(name: string, set: Attribution | undefined): string {
  return set ? `${name} set by ${whoIs(set)} at ${moment(toMs(set.at), serviceNow())}` : `no ${name}`;
}

function factsOf(encounter: Encounter): string[] {
  const { birthDate, pausedUntil, comfortCare, patientPolicy } = encounter;
  return [
    describeEnd(encounter) ?? "not discharged",
    describePlace(encounter),
    describePerson(encounter),
    birthDate ? `born ${showDate(birthDate)}` : "no date of birth",
    describePregnancy(encounter) ?? "not pregnant",
    pausedUntil ? `paused until ${moment(toMs(pausedUntil), serviceNow())}` : "not paused",
    describePlan("comfort care", comfortCare?.set),
    describePlan("own limits", patientPolicy?.set),
  ];
}

/** Says how the facts that have changed now stand. */
export function describeChanges(before: Encounter, after: Encounter): string[] {
  const known = factsOf(before);
  return factsOf(after).filter((fact) => !known.includes(fact));
}
