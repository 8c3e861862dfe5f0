import { Problem, type ProblemReason } from "../../clinical/input.js";

/** These codes are from HL7 table 0357. */
export const ERROR_CODES = {
  100: "Segment sequence error",
  101: "Required field missing",
  102: "Data type error",
  103: "Table value not found",
  104: "Value too long",
  200: "Unsupported message type",
  201: "Unsupported event code",
  202: "Unsupported processing id",
  204: "Unknown key identifier",
  205: "Duplicate key identifier",
  206: "Application record locked",
  207: "Application error",
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

const BY_REASON: Readonly<Record<ProblemReason, ErrorCode>> = {
  missing: 101,
  invalid: 102,
  "unknown-code": 103,
  "wrong-unit": 103,
  "out-of-range": 102,
  "in-future": 102,
  conflict: 205,
  unmatched: 204,
  locked: 206,
  forbidden: 207,
};

const OBX_FIELDS = new Map([
  ["code", 3],
  ["value", 5],
  ["text", 5],
  ["unit", 6],
  ["correction", 11],
  ["observed_at", 14],
]);

export interface Place {
  readonly name: string;
  /** Which of the segments of this name it is, from 1. */
  readonly sequence: number;
  /** The message's first line is 1. */
  readonly line: number;
}

/** A fault is a problem, with the place and the code that an ERR segment needs. */
export class Fault extends Problem {
  constructor(
    readonly place: Place | undefined,
    readonly position: number | undefined,
    reason: ProblemReason,
    message: string,
    readonly errorCode: ErrorCode = BY_REASON[reason],
  ) {
    super(place ? `${place.name}${position ? `-${position}` : ""}` : "message", reason, message);
  }
}

/** Describes what was read from a segment and then refused. The problem's field is spelled as in the protos. */
export function rejectionFault(place: Place, { field, reason, message }: Problem): Fault {
  return new Fault(place, place.name === "OBX" ? OBX_FIELDS.get(field) : undefined, reason, message);
}

/** Describes a failure that is not the message's, such as a database that is down. */
export function serviceFault(message: string): Fault {
  return new Fault(undefined, undefined, "invalid", message, 207);
}
