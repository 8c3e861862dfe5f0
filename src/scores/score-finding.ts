/** The alerts of all scores share this wording and evidence. */

import { definitionOf } from "../clinical/codes/codes.js";
import { showReading } from "../clinical/reading.js";
import { type Finding, NO_FLAGS, type Severity } from "./rule.js";
import { isValid, type Part, type Score, showScore } from "./score.js";

/** Returns the valid parts that add points, most first. */
export function scoringParts({ parts }: Score): Part[] {
  return parts
    .filter((part) => isValid(part) && part.points !== 0)
    .sort((a, b) => (b.points ?? 0) - (a.points ?? 0));
}

/** Writes a part's reading as a message gives it: "pulse 118/min". */
export function describeInput({ name, readings }: Part): string {
  const [reading] = readings;
  if (name === "consciousness")
    return reading?.code === "ACVPU" ? `ACVPU ${showReading(reading)}` : "GCS under 15";
  if (reading?.code === "VENTILATED") return "ventilated";
  if (name === "oxygen" || reading === undefined) return `on ${name}`;
  return `${definitionOf(reading.code).label} ${showReading(reading)}`;
}

/** Writes the start of a message: "NEWS2 6 (incomplete)". */
export function headline(score: Score): string {
  return `${showScore(score)}${score.complete ? "" : " (incomplete)"}`;
}

export function scoreFinding(
  severity: Severity,
  score: Score,
  message: string,
  flags = NO_FLAGS,
  measure = score.total ?? 0,
): Finding {
  return { severity, measure, step: 1, flags, message, evidence: { readings: [], score } };
}
