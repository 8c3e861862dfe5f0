import type { Problem } from "../clinical/input.js";

export type RefusalKind =
  | "invalid"
  | "not-found"
  /** The request is sound, but not in the present state. */
  | "precondition"
  | "forbidden"
  /** Someone else changed it first. */
  | "aborted"
  | "exhausted"
  /** Try again; the first attempt may or may not have taken effect. */
  | "unavailable"
  /** The event log cannot continue from the cursor. */
  | "out-of-range";

export type RefusalReason =
  | "required"
  | "too-long"
  | "outside-period"
  | "in-future"
  | "out-of-range"
  | "worsened"
  | "moved"
  | "discharged"
  | "ward-not-covered"
  | "already-accepted"
  | "not-suppressed"
  | "concern-answered"
  | "already-corrected"
  | "unidentified-patient"
  | "another-patient"
  | "shift-over";

/** These details let a screen put a refusal in its own words. They match RefusalDetail in the protos. */
export interface RefusalDetails {
  readonly reason?: RefusalReason | undefined;
  /** It can be left out if the message begins with the field's name and a colon. */
  readonly field?: string;
  readonly name?: string;
  readonly maxCharacters?: number | undefined;
  readonly maxMs?: number;
}

/** A refusal is an expected failure, with a message for the caller. Any other error is a bug. */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    message: string,
    readonly details: RefusalDetails & ErrorOptions = {},
  ) {
    super(message, details);
  }
}

const REASONS_OF_PROBLEMS: Partial<Record<Problem["reason"], RefusalReason>> = {
  missing: "required",
  "in-future": "in-future",
  "out-of-range": "out-of-range",
};

/** A problem rejects only its own item in a batch. In any other request it refuses the whole. */
export function refusalOf(
  { field, reason, message, maxCharacters }: Problem,
  details: RefusalDetails = {},
): Refusal {
  const kind = reason === "forbidden" ? "forbidden" : "invalid";
  const why = maxCharacters === undefined ? REASONS_OF_PROBLEMS[reason] : "too-long";
  return new Refusal(kind, message, { field, reason: why, maxCharacters, ...details });
}

export function isRefusal(error: unknown, kind: RefusalKind): error is Refusal {
  return error instanceof Refusal && error.kind === kind;
}

/** The same request might succeed if it is sent again. */
export function isTransient({ kind }: Refusal): boolean {
  return kind === "unavailable" || kind === "exhausted" || kind === "aborted";
}

/** Pass this to `catch` where the work can go on through an outage. */
export function unlessUnavailable(error: unknown): undefined {
  if (!isRefusal(error, "unavailable")) throw error;
}
