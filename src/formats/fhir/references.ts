import { unescape as unescapeQuery } from "node:querystring";
import { soundIdentifiers, soundPatientName } from "../../clinical/codes/check-address.js";
import { FHIR_ID, hasValue, type Identified } from "../../clinical/identifiers.js";
import { type AddressInput, type Identifier, Problem, quote } from "../../clinical/input.js";
import { isPersonal, isPlaceholderId } from "../terminology/identifiers.js";
import { type FhirContext, nameOf, propertyOf, type Reference, type Target, targetSchema } from "./schema.js";
import { panelKeys } from "./specimen.js";

/** Finds the resource that a Bundle holds under a `fullUrl`, or as Type/id. */
export type Resolve = (reference: string) => unknown;

const LITERAL = /(?:^|\/)([A-Z][A-Za-z]+)\/([^/]+)(?:\/_history\/[^/]+)?$/;
const BARE = /^(?:urn:uuid:)?([\w.-]+)$/;
const CONDITIONAL = /^([A-Z][A-Za-z]+)\?identifier=(?:([^|&]*)\|)?([^|&]+)$/;

export interface Referent {
  readonly type: string | undefined;
  /** This is the logical id or, if there is none, the first identifier's value. */
  readonly id: string | undefined;
  readonly identifiers: readonly Identifier[];
}

/** This is the resource in which a reference stands. */
export type Container = Pick<FhirContext, "contained">;

/** Returns undefined if the observation is not of a patient, but of a device, a place or a fetus. */
export function subjectAddressOf(
  context: FhirContext,
  path: string,
  resolve?: Resolve,
): AddressInput | Problem | undefined {
  const subject = referentOf(context.subject, context, resolve);
  if ((subject.type ?? "Patient") !== "Patient" || context.focus?.length) return undefined;
  const encounter = referentOf(context.encounter, context, resolve);
  if ((encounter.type ?? "Encounter") !== "Encounter") {
    const message = `${path}.encounter points to a ${quote(encounter.type ?? "")}, not an Encounter`;
    return new Problem(`${path}.encounter`, "invalid", message);
  }
  if (!subject.id && !encounter.id) {
    const message = `${path} needs a subject such as Patient/123, or an encounter such as Encounter/456`;
    return new Problem(`${path}.subject`, "missing", message);
  }
  const patient = context.subject && targetOf(context.subject, context, resolve);
  const patientName = (patient && nameOf(patient)) ?? soundPatientName(context.subject?.display);
  return { ...visitOf(encounter), ...patientIdsOf(subject), patientName };
}

function withLogicalId({ id, identifiers }: Referent): Identifier[] | undefined {
  return soundIdentifiers(
    hasValue(identifiers, id) ? identifiers : [{ value: id, authority: FHIR_ID }, ...identifiers],
  );
}

/** A logical id that comes alone may be the hospital's number for the patient, so it has no authority. */
export function patientIdsOf(referent: Referent): Identified {
  const identifiers = referent.identifiers.filter((each) => each.value === referent.id || isPersonal(each));
  return {
    patientId: referent.id,
    patientIds: identifiers.length > 0 ? withLogicalId({ ...referent, identifiers }) : undefined,
  };
}

export function visitOf(referent: Referent): Pick<AddressInput, "encounterId" | "visitIds"> {
  return { encounterId: referent.id, visitIds: withLogicalId(referent) };
}

/** Names a resource as a reference to it would. */
export function identifiersOfResource({ resourceType, id, identifier }: Target, fullUrl = ""): Referent {
  const identifiers = toIdentifiers(identifier);
  return { type: resourceType, id: id ?? identifiers[0]?.value ?? BARE.exec(fullUrl)?.[1], identifiers };
}

function toIdentifiers(sent: readonly Reference["identifier"][] = []): Identifier[] {
  return sent.flatMap((each) =>
    each?.value && !isPlaceholderId({ value: each.value })
      ? { value: each.value, authority: each.system, type: each.type?.coding?.[0]?.code }
      : [],
  );
}

/** Gives the subject's birth date, if its Patient is contained in the Observation or was sent beside it. */
export function birthDateOf(context: FhirContext, resolve?: Resolve): string | undefined {
  const { subject } = context;
  if (subject === undefined) return undefined;
  const { id } = referentOf(subject, context, resolve);
  const isByIdentifier = !subject.reference || subject.reference.includes("?");
  const fallback = isByIdentifier ? `Patient?identifier=${id}` : `Patient/${id}`;
  const patient = targetOf(subject, context, resolve) ?? targetOf({ reference: fallback }, context, resolve);
  return patient?.resourceType === "Patient" ? patient.birthDate : undefined;
}

/** Holds the resources that Observations may point to. */
export class ResourceIndex {
  readonly #resources = new Map<string, unknown>();
  readonly resolve: Resolve = (reference) => this.#resources.get(reference) ?? undefined;

  add(resource: unknown, fullUrl?: unknown): void {
    const type = propertyOf(resource, "resourceType");
    const id = propertyOf(resource, "id");
    for (const key of panelKeys(resource)) this.#resources.set(key, resource);
    if (typeof type !== "string" || type === "Observation") return;
    if (typeof fullUrl === "string") this.#resources.set(fullUrl, resource);
    if (typeof id === "string") this.#resources.set(`${type}/${id}`, resource);
    if (type !== "Patient") return;
    for (const { value } of targetSchema.safeParse(resource).data?.identifier ?? []) {
      const key = `Patient?identifier=${value}`;
      // Two systems may give one number to two patients, and it then means neither.
      const isShared = this.#resources.has(key) && this.#resources.get(key) !== resource;
      if (value) this.#resources.set(key, isShared ? null : resource);
    }
  }
}

export function referentOf(link: Reference | undefined, context: Container, resolve?: Resolve): Referent {
  const { reference = "" } = link ?? {};
  const target = link && reference ? targetOf(link, context, resolve) : undefined;
  const identifiers = toIdentifiers([...(target?.identifier ?? []), link?.identifier]);
  const first = identifiers[0]?.value;
  if (!reference) return { type: link?.type?.split("/").at(-1), id: first, identifiers };
  const [, searched, system, value] = CONDITIONAL.exec(reference.replace(/%7C/i, "|")) ?? [];
  if (value !== undefined && !/[?=]/.test(value)) {
    const authority = unescapeQuery(system ?? "") || undefined;
    return { type: searched, id: value, identifiers: [{ value, authority }, ...identifiers] };
  }
  const [, type, id] = LITERAL.exec(reference) ?? [];
  if (id !== undefined && !/[?=]/.test(id)) return { type, id, identifiers };
  // A contained resource's id means nothing outside its container, and every sender's is "p1".
  if (reference.startsWith("#")) return { type: target?.resourceType, id: first, identifiers };
  return { type: target?.resourceType, id: target?.id ?? first ?? BARE.exec(reference)?.[1], identifiers };
}

export function targetOf(
  { reference = "" }: Reference,
  context: Container,
  resolve?: Resolve,
): Target | undefined {
  const json = reference.startsWith("#")
    ? context.contained?.find((resource) => propertyOf(resource, "id") === reference.slice(1))
    : resolve?.(reference);
  return json === undefined ? undefined : targetSchema.safeParse(json).data;
}
