/** FHIR and HL7 v2 say the same things about a score that is written to another system. */
import type { ScoreDefinition } from "../scores/definition.js";
import { isValid, type Part, type Score } from "../scores/score.js";

/** A formula has no best total, and its parts are its inputs, which have no points. */
export function isSumOfPoints({ bestTotal }: ScoreDefinition): boolean {
  return bestTotal !== undefined;
}

export function noteOn(
  { notApplicable, complete, parts }: Score,
  definition: ScoreDefinition,
): string | undefined {
  if (notApplicable || complete) return notApplicable;
  const lacking = parts
    .filter((part) => !isValid(part) || (isSumOfPoints(definition) && part.points === undefined))
    .map(({ name }) => name);
  return lacking.length > 0 ? `Incomplete: no valid ${lacking.join(", ")}` : "Incomplete";
}

/** A score that is read at noon from a set taken at eight must not pass for noon's. An expired reading counts only if all are. */
export function newestReadingAt(parts: readonly Part[]): number | undefined {
  const counted = parts.some(isValid) ? parts.filter(isValid) : parts;
  const times = counted.flatMap(({ readings }) => readings.map(({ at }) => at));
  return times.length > 0 ? Math.max(...times) : undefined;
}

/** What is missing can only add to a sum of points, but it can move a formula either way. */
export function mayBeHigher({ complete, parts }: Score, definition: ScoreDefinition): boolean {
  return isSumOfPoints(definition) && (!complete || parts.some((part) => isValid(part) && part.lowerBound));
}
