/** Reads an Encounter as the movements that bring the record to the state which it describes. */
import { z } from "zod";
import { checkName } from "../../clinical/codes/check-input.js";
import type { Coding } from "../../clinical/codes/coding.js";
import { type PatientClass, Problem } from "../../clinical/input.js";
import { soundDetails } from "../../clinical/patient-details.js";
import type { Movement } from "../../hospital/movement.js";
import { optionalInstant, type ResourceTimes, UNDATED_FIRST, UNDATED_LAST } from "./effective-time.js";
import { locationSchema, placesOf } from "./location.js";
import {
  identifiersOfResource,
  patientIdsOf,
  type Resolve,
  referentOf,
  targetOf,
  visitOf,
} from "./references.js";
import {
  conceptSchema,
  listOf,
  nameOf,
  parseAt,
  period,
  propertyOf,
  reference,
  resourceSchema,
} from "./schema.js";

/** These are the codes of HL7's ActEncounterCode. */
const CLASSES: Readonly<Record<PatientClass, readonly string[]>> = {
  inpatient: ["IMP", "ACUTE", "NONAC", "OBSENC", "SS"],
  emergency: ["EMER"],
  outpatient: ["AMB", "HH", "VR", "FLD"],
  preadmission: ["PRENC"],
};

const OUTPATIENT_WORDS = /\b(?:outpatient|ambulatory|office visit)\b/i;
const INPATIENT_WORDS = /\b(?:inpatient|emergency|observation|admission|bed|surgery)\b/i;

const UNDER_WAY = ["arrived", "triaged", "in-progress", "onleave"];
const CANCELLED = ["cancelled", "entered-in-error"];

const encounterSchema = resourceSchema.extend({
  status: z.enum(["planned", "finished", "unknown", ...UNDER_WAY, ...CANCELLED]).default("unknown"),
  class: z.object({ code: z.string().optional(), display: z.string().optional() }).optional(),
  subject: reference.optional(),
  period: period.optional(),
  location: listOf(locationSchema),
  hospitalization: z.object({ dischargeDisposition: conceptSchema.optional() }).optional(),
});

/** Gives no movement for an Encounter that is only planned, has no id or status, or is not of a patient. */
export function readEncounter(
  json: unknown,
  times: ResourceTimes & { readonly fullUrl?: string },
  path: string,
  resolve: Resolve | undefined,
): Movement[] | Problem {
  const resource = parseAt(encounterSchema, json, path);
  if (resource instanceof Problem) return resource;
  const { status, partOf, location = [] } = resource;
  const subject = referentOf(resource.subject, resource, resolve);
  if ((subject.type ?? "Patient") !== "Patient") return [];
  const visit = visitOf(
    partOf ? referentOf(partOf, resource, resolve) : identifiersOfResource(resource, times.fullUrl),
  );
  if (!visit.encounterId) return [];
  const patient = resource.subject && targetOf(resource.subject, resource, resolve);
  const who = {
    ...visit,
    ...patientIdsOf(subject),
    patientName: patient && nameOf(patient),
    ...soundDetails({ birthDate: patient?.birthDate }, Infinity),
    patientClass: classOf(resource.class, propertyOf(json, "type")),
  };
  const places = placesOf(location, resource, times, resolve);
  const names = [
    who.encounterId,
    who.patientId,
    ...places.flatMap(({ wardId, bed, site }) => [wardId, bed, site]),
  ];
  const problem = names.map((name) => checkName(`an id or place of ${path}`, name)).find((found) => found);
  if (problem) return new Problem(path, problem.reason, problem.message);

  const updatedAt = optionalInstant(resource.meta?.lastUpdated, times);
  const recordedAt = updatedAt ?? times.receivedAt;
  const [start, end] = [resource.period?.start, resource.period?.end].map((text) =>
    optionalInstant(text, times),
  );
  const { since, ...place } = places.at(-1) ?? { since: undefined };
  const now = recordedAt ?? since ?? start ?? UNDATED_FIRST;
  // A part, such as the stay on one ward, says where the patient is, and its end does not end the visit.
  if (partOf) {
    const isMove = UNDER_WAY.includes(status) && places.length > 0;
    return isMove ? [{ kind: "transfer", ...who, ...place, at: since ?? start ?? now }] : [];
  }
  if (CANCELLED.includes(status)) return [{ kind: "cancel-admit", ...who, at: recordedAt ?? UNDATED_LAST }];
  if (status === "finished" || (status === "unknown" && resource.period?.end)) {
    const at = end ?? endOfDay(resource.period?.end, times, recordedAt) ?? recordedAt ?? UNDATED_LAST;
    const died =
      resource.hospitalization?.dischargeDisposition?.coding?.some(({ code }) => code === "exp") || undefined;
    return [
      { kind: "admit", ...who, ...place, isOver: true, at: start ?? at },
      { kind: "discharge", ...who, died, at, recordedAt },
    ];
  }
  if (!UNDER_WAY.includes(status)) return [];

  const history = places
    .slice(0, -1)
    .map(({ since: at = now, ...past }): Movement => ({ kind: "transfer", ...who, ...past, at }));
  // With no time of its own, a place that the record lacks is one that the patient has just moved to.
  const arrival: Movement[] =
    since === undefined && places.length > 0 ? [{ kind: "transfer", ...who, ...place, at: now }] : [];
  return [
    ...history,
    // Only a resource that is known to be newer than a discharge opens the visit again.
    { kind: "admit", ...who, ...place, at: since ?? start ?? now, recordedAt: updatedAt },
    ...arrival,
    { kind: status === "onleave" ? "leave" : "return", ...who, at: now },
  ];
}

/** Some systems have classes of their own. Their words decide only if they plainly name a visit to a clinic. */
function classOf(coding: Coding | undefined, types: unknown): PatientClass | undefined {
  const standard = (Object.keys(CLASSES) as PatientClass[]).find((name) =>
    CLASSES[name].includes(coding?.code ?? ""),
  );
  const concepts = listOf(conceptSchema).safeParse(types).data ?? [];
  const words = [coding?.display, ...concepts.map(({ text }) => text)].join();
  return (
    standard ?? (OUTPATIENT_WORDS.test(words) && !INPATIENT_WORDS.test(words) ? "outpatient" : undefined)
  );
}

function endOfDay(date: string | undefined, times: ResourceTimes, latest = Infinity): number | undefined {
  const at = optionalInstant(`${date}T23:59:59Z`, times);
  return at && Math.min(at, latest);
}
