/** Writes a score as a FHIR Observation. */

import type { ScoreDefinition } from "../../scores/definition.js";
import { findScore, isValid, type Part, type Score, type Scores } from "../../scores/score.js";
import { isSumOfPoints, mayBeHigher, newestReadingAt, noteOn } from "../score-result.js";

const OWN_SYSTEM = "urn:wardwatch:score";
const TERMINOLOGY = "http://terminology.hl7.org/CodeSystem";
const FHIR_ID = /^[A-Za-z\d.-]{1,64}$/;

interface Concept {
  readonly coding: readonly { readonly system: string; readonly code: string }[];
  readonly text: string;
}

export function scoreConcept({ name, label, fullName = label, codings = [] }: ScoreDefinition): Concept {
  return concept(fullName, name, ...codings);
}

function concept(text: string, code: string, ...standard: Concept["coding"]): Concept {
  return { coding: [...standard, { system: OWN_SYSTEM, code }], text };
}

function reference(type: string, id: string): object {
  return FHIR_ID.test(id) ? { reference: `${type}/${id}` } : { type, identifier: { value: id } };
}

/** A total that may be too low has a comparator, which FHIR does not let a reader ignore. */
function result(points: number | undefined, isLowerBound: boolean, absence = "unknown"): object {
  if (points === undefined)
    return { dataAbsentReason: { coding: [{ system: `${TERMINOLOGY}/data-absent-reason`, code: absence }] } };
  const comparator = isLowerBound ? ">=" : undefined;
  return {
    valueQuantity: { value: points, comparator, system: "http://unitsofmeasure.org", code: "{score}" },
  };
}

function resultOfPart(part: Part, definition: ScoreDefinition): object {
  if (!isValid(part)) return result(undefined, false);
  return isSumOfPoints(definition)
    ? result(part.points, part.lowerBound === true)
    : { valueString: definition.describePart?.(part) };
}

export function scoreObservation(
  scores: Scores,
  definition: ScoreDefinition,
  encounter: { readonly id: string; readonly patientId: string },
): object {
  const { name } = definition;
  const score = findScore(scores.all, name) as Score;
  const { total, complete, parts, risk, notApplicable, failed } = score;
  const isLowerBound = mayBeHigher(score, definition);
  const readingsAt = newestReadingAt(parts);
  const note = noteOn(score, definition);
  const component = parts.map((part) => ({
    code: concept(part.name, `${name}/${part.name}`),
    ...resultOfPart(part, definition),
  }));
  return {
    resourceType: "Observation",
    status: complete || (notApplicable && !failed) ? "final" : "preliminary",
    category: [{ coding: [{ system: `${TERMINOLOGY}/observation-category`, code: "survey" }] }],
    code: scoreConcept(definition),
    subject: encounter.patientId ? reference("Patient", encounter.patientId) : undefined,
    encounter: reference("Encounter", encounter.id),
    effectiveDateTime: readingsAt === undefined ? undefined : new Date(readingsAt).toISOString(),
    issued: new Date(scores.at).toISOString(),
    ...result(total, isLowerBound, failed ? "error" : notApplicable && "not-applicable"),
    interpretation: risk && [concept(`${isLowerBound ? "at least " : ""}${risk} risk`, `risk/${risk}`)],
    note: note && [{ text: note }],
    component: component.length > 0 ? component : undefined,
  };
}
