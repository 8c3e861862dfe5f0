import type { Chart } from "../../../clinical/chart/chart.js";
import type { Settings } from "../../../policy/settings.js";
import { type Finding, NO_FLAGS, type Rule, type ScoredPatient } from "../../../scores/rule.js";
import { scoreChart } from "../../../scores/scoring.js";

/** The rules for limits and trends need all of a patient's settings, as well as the scores. */
export interface PatientView extends ScoredPatient {
  readonly settings: Settings;
}

export type PatientRule = Rule<PatientView>;

/** Scores a chart as of a time, so that rules can be asked about another moment than the decision's own. */
export function viewOf(
  { settings, record }: Pick<PatientView, "settings" | "record">,
  chart: Chart,
  now: number,
): PatientView {
  return { chart, settings, now, record, scores: scoreChart(chart, settings, record, now) };
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** This finding is for an alert that has no reading as evidence, and so cannot get worse. */
export function plainWarning(message: string): Finding {
  return { severity: "warning", measure: 0, step: 1, flags: NO_FLAGS, message, evidence: { readings: [] } };
}
