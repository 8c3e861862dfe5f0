/** Reads a Patient as news of a person: their numbers, name, birth date and death, and their merges. */
import { z } from "zod";
import { Problem } from "../../clinical/input.js";
import { soundDetails } from "../../clinical/patient-details.js";
import type { Movement } from "../../hospital/movement.js";
import { optionalInstant, type ResourceTimes, UNDATED_FIRST, UNDATED_LAST } from "./effective-time.js";
import { identifiersOfResource, patientIdsOf, type Resolve, referentOf } from "./references.js";
import { listOf, nameOf, parseAt, reference, resourceSchema } from "./schema.js";

const patientSchema = resourceSchema.extend({
  deceasedBoolean: z.boolean().optional(),
  deceasedDateTime: z.string().optional(),
  link: listOf(z.object({ other: reference, type: z.string() })),
});

export function readPatient(
  json: unknown,
  times: ResourceTimes & { readonly fullUrl?: string },
  path: string,
  resolve: Resolve | undefined,
): Movement[] | Problem {
  const resource = parseAt(patientSchema, json, path);
  if (resource instanceof Problem) return resource;
  const { deceasedBoolean, deceasedDateTime, link = [], meta } = resource;
  const patient = patientIdsOf(identifiersOfResource(resource, times.fullUrl));
  if (!patient.patientId) return [];
  const died = deceasedDateTime ? true : deceasedBoolean;
  // A death on a day is taken at the end of it, which the movement's own time then bounds.
  const diedAt =
    optionalInstant(deceasedDateTime, times) ?? optionalInstant(`${deceasedDateTime}T23:59:59Z`, times);
  const at =
    optionalInstant(meta?.lastUpdated, times) ??
    times.receivedAt ??
    diedAt ??
    (died ? UNDATED_LAST : UNDATED_FIRST);
  const details = {
    patientName: nameOf(resource),
    ...soundDetails({ birthDate: resource.birthDate }, Infinity),
  };

  const merges = link.flatMap(({ other, type }): Movement[] => {
    const linked = patientIdsOf(referentOf(other, resource, resolve));
    if (!linked.patientId) return [];
    if (type === "replaces") return [{ kind: "merge", ...patient, ...details, prior: linked, at }];
    return type === "replaced-by" ? [{ kind: "merge", ...linked, prior: patient, at }] : [];
  });
  // A record that has been replaced no longer says who the patient is.
  if (link.some(({ type }) => type === "replaced-by")) return merges;
  return [...merges, { kind: "update-patient", ...patient, ...details, died, diedAt, at }];
}
