import type { Code } from "../../clinical/codes/codes.js";
import type { Vocabulary } from "../../clinical/codes/vocabulary.js";
import { type Correction, type ObservationInput, Problem, quote } from "../../clinical/input.js";
import { type PassedOver, passOver } from "../../clinical/passed-over.js";
import { checkDetails, givenDetails, NO_READING, soundDetails } from "../../clinical/patient-details.js";
import type { Provenance } from "../../clinical/provenance.js";
import type { Movement } from "../../hospital/movement.js";
import { nameRetraction } from "../terminology/results.js";
import { type Blood, dependsOnBlood, notArterial } from "../terminology/specimen.js";
import { withdraws } from "../terminology/withdrawal.js";
import { containedResults } from "./contained.js";
import { effectiveTime, type ResourceTimes, startTime } from "./effective-time.js";
import { readEncounter } from "./encounter.js";
import { readPart, type TimedResult } from "./part-results.js";
import { findParts, type Part, sentValue } from "./parts.js";
import { readPatient } from "./patient.js";
import { detailTime, readDetailValue } from "./patient-details.js";
import { birthDateOf, type Resolve, subjectAddressOf } from "./references.js";
import { notGenuine, provenanceOf, wordsOf } from "./result-status.js";
import { MAX_SAMPLES } from "./sampled-data.js";
import { contextSchema, type FhirContext, isTooLarge, MAX_ELEMENTS, parseAt, propertyOf } from "./schema.js";
import { bloodSampled } from "./specimen.js";
import { refuseHiddenCritical, unknownModifier } from "./value.js";

const READ_TYPES = ["Observation", "DiagnosticReport", "Patient", "Encounter"];

export interface FhirOptions extends Pick<ResourceTimes, "receivedAt"> {
  readonly vocabulary: Vocabulary;
  /** This zone is for times with no offset, which FHIR forbids and some systems send. */
  readonly timezone?: string;
  /** The sending system, within which resource ids are unique, for a resource that names none. Default: "fhir". */
  readonly source?: string;
  /** A Bundle's other entries refer to the resource by this URL. */
  readonly fullUrl?: string;
  /** The search of a conditional create or update, such as "identifier=urn:lab|7". */
  readonly condition?: string;
  /** The resource must not replace one that is in the record. */
  readonly ifNoneExists?: boolean;
}

export interface FhirItem {
  /** The FHIRPath of the Observation or component. */
  readonly path: string;
  readonly input: ObservationInput;
  /** It came in a conditional create, so it is no error that its id is taken. */
  readonly ifNoneExists?: boolean;
}

/** This is what one resource gave. A bad component leaves the others in `items`. */
export interface FhirReading {
  readonly items: FhirItem[];
  /** Each `field` is a FHIRPath. */
  readonly problems: Problem[];
  /** Codes and resource types that are not scored. */
  readonly passedOver: PassedOver[];
  /** A Patient or an Encounter gives these. They are applied in order, and before the readings sent with them. */
  readonly movements?: readonly Movement[];
  /** This says why a Patient or an Encounter could not be read. */
  readonly movementProblem?: Problem;
}

/** Reads any JSON value. A resource that is not an Observation, a Patient or an Encounter is passed over. */
export function readFhirResource(
  json: unknown,
  options: FhirOptions,
  path = "Observation",
  resolve?: Resolve,
): FhirReading {
  const reading: FhirReading = { items: [], problems: [], passedOver: [] };
  const type = propertyOf(json, "resourceType");
  if (typeof type !== "string") {
    reading.problems.push(
      new Problem(path, "invalid", "this is not a FHIR resource: it has no resourceType"),
    );
  } else if (!/^[A-Z][a-z][A-Za-z]{1,40}$/.test(type)) {
    const field = `${path}.resourceType`;
    reading.problems.push(
      new Problem(field, "invalid", `${quote(type)} is not a FHIR resource type, such as Observation`),
    );
  } else if (READ_TYPES.includes(type) && isTooLarge(json)) {
    const message = `the ${type} has more than ${MAX_ELEMENTS} objects and lists, which is the limit`;
    return { ...reading, problems: [new Problem(path, "invalid", message)] };
  } else if (type === "Patient" || type === "Encounter") {
    const read = type === "Patient" ? readPatient : readEncounter;
    const movements = read(json, options, path === "Observation" ? type : path, resolve);
    // Such a fault is kept apart from `problems`, so that it does not refuse a transaction's readings.
    if (movements instanceof Problem) return { ...reading, movementProblem: movements };
    if (movements.length > 0) return { ...reading, movements };
    reading.passedOver.push(passOver("not-read", `${type} resources that move nobody`));
  } else if (type !== "Observation") {
    reading.passedOver.push(passOver("not-read", `${type} resources`));
  } else {
    const problem = readObservation(json, options, path, resolve, reading);
    if (problem) reading.problems.push(problem);
  }
  if (type === "Observation" || type === "DiagnosticReport")
    readContained(json, options, path, resolve, reading);
  return reading;
}

function readContained(
  report: unknown,
  options: FhirOptions,
  reportPath: string,
  resolve: Resolve | undefined,
  reading: FhirReading,
): void {
  const results = containedResults(report, reportPath);
  if (results instanceof Problem) reading.problems.push(results);
  for (const { json, path } of results instanceof Problem ? [] : results) {
    const problem =
      json && readObservation(json, { ...options, condition: undefined }, path, resolve, reading);
    if (problem) reading.problems.push(problem);
    if (!json) reading.passedOver.push(passOver("not-read", "contained Observations that are not results"));
  }
}

function readObservation(
  json: unknown,
  options: FhirOptions,
  path: string,
  resolve: Resolve | undefined,
  reading: FhirReading,
): Problem | undefined {
  const found = findParts(json, path, options.vocabulary);
  if (found instanceof Problem) return found;
  reading.problems.push(...found.problems);
  reading.passedOver.push(...found.passedOver);
  if (found.parts.length === 0 && found.members.length === 0 && !found.detail) return undefined;
  const context = parseAt(contextSchema, json, path);
  if (context instanceof Problem) return context;
  if (context.modifierExtension?.length) return unknownModifier(path);
  const address = subjectAddressOf(context, path, resolve);
  if (address === undefined || context.status === "registered") {
    reading.passedOver.push(
      address
        ? passOver("no-result", "results not yet available")
        : passOver("not-scored", "observations not of a patient"),
    );
    return undefined;
  }
  if (address instanceof Problem) return address;
  const observedAt = (found.detail ? detailTime : effectiveTime)(context, path, options.timezone);
  if (observedAt instanceof Problem) return observedAt;

  const source = sourceOf(json) ?? options.source ?? "fhir";
  const resourceId = idOf(context, options.condition);
  const ifNoneExists =
    options.ifNoneExists && context.status !== "entered-in-error" && context.status !== "cancelled"
      ? true
      : undefined;
  const correction = ifNoneExists && resourceId ? undefined : correctionOf(context, resourceId);
  const birthDate = birthDateOf(context, resolve);
  const details = birthDate ? soundDetails({ birthDate }, observedAt ?? Infinity) : undefined;
  if (birthDate && !details)
    reading.passedOver.push(passOver("no-result", "birth dates that are not a whole, past date"));
  if (found.detail) {
    const stated = correction === "retracted" ? {} : readDetailValue(json, found.detail, path);
    if (stated instanceof Problem) return stated;
    const problem = checkDetails(stated, observedAt ?? Infinity);
    if (problem) return new Problem(`${path}.value`, problem.reason, problem.message);
    const given = givenDetails(stated);
    if (given === undefined)
      reading.passedOver.push(passOver("no-result", "patient details that are unknown or withdrawn"));
    else
      reading.items.push({
        path,
        input: { ...address, code: NO_READING, observedAt, source, details: { ...details, ...given } },
      });
    return undefined;
  }

  const isRevision =
    correction === "amended" && context.status !== "final" && context.status !== "preliminary";
  const start = context.effectivePeriod?.start ? startTime(context, path, options.timezone) : observedAt;
  const occurrences = new Map<Code, number>();
  const add = (
    at: string,
    code: Code,
    { offsetMs, ...result }: TimedResult,
    correction: Correction | undefined,
    provenance: Provenance,
  ): void => {
    const occurrence = (occurrences.get(code) ?? 0) + 1;
    occurrences.set(code, occurrence);
    // A reading is named by code and not by position, so that a correction may list its components in any order.
    const id = resourceId && `${resourceId}/${code}${occurrence > 1 ? `/${occurrence}` : ""}`;
    const time = offsetMs === undefined || typeof start !== "number" ? observedAt : start + offsetMs;
    reading.items.push({
      path: at,
      input: { ...address, ...result, observedAt: time, id, source, correction, provenance, details },
      ifNoneExists,
    });
  };

  let isAnyFlagged = false;
  let blood: [Blood | undefined] | undefined;
  for (const part of found.parts) {
    const { scored, codings } = part;
    const provenance = provenanceOf(json, context, source, part);
    const addAll = (results: readonly TimedResult[], correction: Correction | undefined): void => {
      for (const result of results)
        add(part.path, scored.pair ? (result.code as Code) : scored.code, result, correction, provenance);
    };
    if (dependsOnBlood(scored)) blood ??= [bloodSampled(json, context, options.fullUrl, resolve)];
    const ofOtherBlood =
      dependsOnBlood(scored) && notArterial(scored, codings, blood?.[0], sentValue(part.json, part.path));
    const refusal = refuseSamples(
      part,
      start,
      reading.items.length + reading.passedOver.length + reading.problems.length,
    );
    // Each sample has an id of its own, so a withdrawal must list them again.
    const isSampled = Boolean(propertyOf(part.json, "valueSampledData"));
    const flagged = correction === "retracted" ? undefined : notGenuine(json, part);
    const hidden = correction !== "retracted" && !flagged && refuseHiddenCritical(part, options.vocabulary);
    const words = { text: wordsOf(part) };
    const hasNumber = propertyOf(propertyOf(part.json, "valueQuantity"), "value") !== undefined;
    const isWithdrawn =
      correction === "retracted" ||
      (correction &&
        ((isRevision && flagged && !hasNumber) || withdraws(words, isRevision, scored, options.vocabulary)));
    if (ofOtherBlood) reading.passedOver.push(ofOtherBlood);
    else if (refusal) reading.problems.push(refusal);
    else if (hidden) reading.problems.push(hidden);
    else if (isWithdrawn && !isSampled) addAll(nameRetraction(scored), "retracted");
    else if (flagged) {
      reading.passedOver.push(flagged);
      isAnyFlagged = true;
    } else {
      const { results, problems, passedOver } = readPart(part, found.parts.length === 1, options.vocabulary);
      addAll(results, correction);
      reading.problems.push(...problems);
      reading.passedOver.push(...passedOver);
      // A correction to a placeholder takes back what it corrects.
      if (isRevision && !isSampled && passedOver.length > 0) addAll(nameRetraction(scored), "retracted");
    }
  }

  // A correction may leave out components that the original had. With no id, one could hit another's reading.
  if (
    correction === "retracted" ||
    (isRevision && resourceId && !isAnyFlagged && reading.problems.length === 0)
  ) {
    const members = resourceId || found.parts.length === 0 ? found.members : [];
    for (const code of members)
      if (!occurrences.has(code)) add(path, code, { code }, "retracted", provenanceOf(json, context, source));
  }
  if (reading.items.length + reading.problems.length + reading.passedOver.length > 0) return undefined;
  return new Problem(`${path}.value`, "missing", `${path} has no value, component or dataAbsentReason`);
}

/** Says why a part's samples cannot be read, if it has any. `before` counts the items of the parts before it. */
function refuseSamples(
  { json, path }: Part,
  start: number | Problem | undefined,
  before: number,
): Problem | undefined {
  if (!propertyOf(json, "valueSampledData")) return undefined;
  if (typeof start !== "number")
    return start ?? new Problem(`${path}.value`, "missing", `${path} needs the time of its first sample`);
  if (before < MAX_SAMPLES) return undefined;
  return new Problem(`${path}.value`, "invalid", `the Observation has more than ${MAX_SAMPLES} samples`);
}

/** Some servers add each request's own id to `meta.source`, as a fragment. */
export function sourceOf(resource: unknown): string | undefined {
  const source = propertyOf(propertyOf(resource, "meta"), "source");
  return (typeof source === "string" && source.split("#", 1)[0]) || undefined;
}

/** A resource with no id is known by the identifier that its request searches for, or else by its first. */
function idOf({ id, identifier = [] }: FhirContext, condition: string | undefined): string | undefined {
  const search =
    condition === undefined ? undefined : new URLSearchParams(condition.slice(condition.indexOf("?") + 1));
  const sought = search?.get("identifier") ?? search?.get("_id");
  const names = identifier.flatMap(({ system, value }) =>
    value ? [system ? `${system}|${value}` : value] : [],
  );
  return id || (sought ? (names.find((name) => name.endsWith(`|${sought}`)) ?? sought) : names[0]);
}

/** A result replaces an earlier one of the same id, and stands alone if there was none. */
function correctionOf(context: FhirContext, resourceId: string | undefined): Correction | undefined {
  switch (context.status) {
    case "cancelled":
    case "entered-in-error":
      return "retracted";
    case "amended":
    case "corrected":
      return "amended";
    case "preliminary":
    case "final":
      return resourceId ? "amended" : undefined;
    default:
      return undefined;
  }
}
