import type { Reading } from "../clinical/reading.js";

export type PartStatus = "current" | "stale" | "expired" | "missing";
export type Risk = "low" | "low-medium" | "medium" | "high" | "emergency";

export const RISK_RANKS: Readonly<Record<Risk, number>> = {
  low: 1,
  "low-medium": 2,
  medium: 3,
  high: 4,
  emergency: 5,
};

export interface Part {
  readonly name: string;
  readonly status: PartStatus;
  /** This is undefined if the part is missing or not testable, or is an input to a formula. */
  readonly points: number | undefined;
  readonly readings: readonly Reading[];
  /** Time alone next changes this part's points at this time. */
  readonly expiresAt: number | undefined;
  readonly note: string | undefined;
  readonly lowerBound: true | undefined;
}

/** This is what a definition works out from a chart. */
export interface ScoreResult {
  /** This counts only the valid inputs, so it is a lower bound. It is undefined if there are none. */
  readonly total: number | undefined;
  /** This is the total if expired inputs kept their points. */
  readonly totalWithExpired: number | undefined;
  readonly complete: boolean;
  readonly parts: readonly Part[];
  /** Only a score that can be a patient's primary one has a risk. */
  readonly risk?: Risk | undefined;
  readonly riskWithExpired?: Risk | undefined;
  /** This says why the score has no result: it is not for this patient, or it failed. */
  readonly notApplicable?: string | undefined;
}

/**
 * A score is a result that says which score it is, so that it can be shown after its definition has changed
 * or gone.
 */
export interface Score extends ScoreResult {
  readonly name: string;
  readonly label: string;
  /** The total is shown with this many decimals. The default is none. */
  readonly decimals?: number | undefined;
  /** It sets the patient's risk, schedule and place on the board. At most one of their scores does. */
  readonly primary?: boolean | undefined;
  /** A bug kept it from being worked out. */
  readonly failed?: true | undefined;
}

/**
 * These are a patient's scores at one moment, in the policy's order. Those that do not apply are there too,
 * and say so.
 */
export interface Scores {
  /** Each input's age was judged as of this time. */
  readonly at: number;
  readonly all: readonly Score[];
}

export function findScore(scores: readonly Score[], name: string | undefined): Score | undefined {
  for (const score of scores) if (score.name === name) return score;
  return undefined;
}

export function statusAt(now: number, at: number, windowMs: number): PartStatus {
  const ageMs = now - at;
  return ageMs >= windowMs ? "expired" : ageMs >= windowMs / 2 ? "stale" : "current";
}

export function isValid(part: Part): boolean {
  return part.status === "current" || part.status === "stale";
}

const NO_READINGS: readonly Reading[] = [];

export function missingPart(name: string): Part {
  return {
    name,
    status: "missing",
    points: undefined,
    readings: NO_READINGS,
    expiresAt: undefined,
    note: undefined,
    lowerBound: undefined,
  };
}

/** Makes a part that rests on readings of one moment. */
export function timedPart(
  name: string,
  points: number | undefined,
  readings: readonly Reading[],
  at: number,
  now: number,
  windowMs: number,
  note?: string,
): Part {
  const status = statusAt(now, at, windowMs);
  return {
    name,
    status,
    points,
    readings,
    expiresAt: status === "expired" || windowMs === Infinity ? undefined : at + windowMs,
    note,
    lowerBound: undefined,
  };
}

export function addParts(parts: readonly Part[]): ScoreResult {
  let total: number | undefined;
  let totalWithExpired: number | undefined;
  let complete = true;
  for (const part of parts) {
    if (part.points !== undefined) totalWithExpired = (totalWithExpired ?? 0) + part.points;
    if (part.points !== undefined && isValid(part)) total = (total ?? 0) + part.points;
    else complete = false;
  }
  return { total, totalWithExpired, complete, parts };
}

/** Writes the score with its total as a person reads it: "NEWS2 6", "Shock index 0.90". */
export function showScore({ label, decimals, total }: Score): string {
  return `${label} ${total?.toFixed(decimals)}`;
}

export function primaryOf({ all }: Scores): Score | undefined {
  return all.find(({ primary }) => primary);
}

export function byName({ all }: Scores): Partial<Record<string, Score>> {
  return Object.fromEntries(all.map((score) => [score.name, score]));
}
