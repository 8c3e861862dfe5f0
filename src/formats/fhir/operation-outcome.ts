import type { Problem, ProblemReason } from "../../clinical/input.js";
import type { PassedOver } from "../../clinical/passed-over.js";
import type { FhirItem } from "./observation.js";

export interface OutcomeIssue {
  readonly severity: "error" | "warning" | "information";
  /** This is one of FHIR's IssueType codes, such as "transient", "login" or "too-long". */
  readonly code: string;
  readonly diagnostics: string;
  readonly expression?: readonly string[];
}

export interface OperationOutcome {
  readonly resourceType: "OperationOutcome";
  readonly issue: readonly OutcomeIssue[];
}

const ISSUE_TYPES: Readonly<Record<ProblemReason, string>> = {
  missing: "required",
  invalid: "invalid",
  "unknown-code": "code-invalid",
  "wrong-unit": "code-invalid",
  "out-of-range": "value",
  "in-future": "value",
  conflict: "conflict",
  unmatched: "not-found",
  locked: "lock-error",
  forbidden: "forbidden",
};

const OF_PART = new Map([
  ["code", "code"],
  ["value", "value"],
  ["text", "value"],
  ["unit", "value.unit"],
]);
const OF_RESOURCE = new Map([
  ["observed_at", "effective"],
  ["encounter_id", "encounter"],
  ["patient_id", "subject"],
  ["id", "id"],
  ["correction", "status"],
]);

/** FHIR wants at least one issue, so success is one too. */
export function operationOutcome(issues: readonly OutcomeIssue[]): OperationOutcome {
  return {
    resourceType: "OperationOutcome",
    issue: issues.length > 0 ? issues : [informationIssue("Accepted")],
  };
}

/** Describes a reader's problem, whose field is a FHIRPath already. */
export function problemIssue({ field, reason, message }: Problem): OutcomeIssue {
  return { severity: "error", code: ISSUE_TYPES[reason], diagnostics: message, expression: [field] };
}

/** Describes an item that was read and then refused. The problem's field is spelled as in the protos. */
export function rejectionIssue({ path }: FhirItem, problem: Problem): OutcomeIssue {
  const ofPart = OF_PART.get(problem.field);
  const element = ofPart ?? OF_RESOURCE.get(problem.field);
  const parent = ofPart ? path : path.replace(/\.component\[\d+\]$/, "");
  return { ...problemIssue(problem), expression: [element ? `${parent}.${element}` : parent] };
}

export function passedOverIssue({ reason, name }: PassedOver): OutcomeIssue {
  if (reason === "unmapped") {
    const diagnostics = `Not scored, and passed over: ${name}. It is kept, and counts once the policy maps that code`;
    return { severity: "warning", code: "code-invalid", diagnostics };
  }
  return informationIssue(`Not scored, and passed over: ${name}`);
}

export function informationIssue(diagnostics: string): OutcomeIssue {
  return { severity: "information", code: "informational", diagnostics };
}

export function errorIssue(code: string, diagnostics: string): OutcomeIssue {
  return { severity: "error", code, diagnostics };
}
