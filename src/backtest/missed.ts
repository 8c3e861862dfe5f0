/** Names the patients behind a sensitivity, so that a clinician can read their notes. */
import type { Severity } from "../scores/rule.js";

/** The most severe warning that came within the horizon before an outcome. */
export type Warned = Severity | "missed";

/** A patient with the outcome, of whom at least one policy gave no critical warning. */
export interface MissedPatient {
  readonly encounterId: string;
  readonly patientId: string;
  readonly outcomeAt: number;
  readonly before: Warned;
  readonly after: Warned | undefined;
}

const WORST_FIRST: readonly Warned[] = ["missed", "warning", "critical"];

export function lacksCriticalWarning({ before, after = before }: MissedPatient): boolean {
  return before !== "critical" || after !== "critical";
}

export function wasMissed({ before, after }: MissedPatient): boolean {
  return before === "missed" || after === "missed";
}

/**
 * Patients whom the proposed policy serves worst come first. Among equals, those whom the current one served
 * best come first.
 */
export function worstServedFirst(a: MissedPatient, b: MissedPatient): number {
  return (
    Number(wasMissed(b)) - Number(wasMissed(a)) ||
    WORST_FIRST.indexOf(a.after ?? a.before) - WORST_FIRST.indexOf(b.after ?? b.before) ||
    WORST_FIRST.indexOf(b.before) - WORST_FIRST.indexOf(a.before)
  );
}
