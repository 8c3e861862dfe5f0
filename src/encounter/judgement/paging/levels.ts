/** An alert's level says whom it is for. A level is an index into `ESCALATION_LEVELS`. */

import { ESCALATION_LEVELS } from "../../../policy/levels.js";
import { isMutedBy } from "../../../policy/rules.js";
import type { Settings } from "../../../policy/settings.js";
import type { Draft } from "../../draft.js";
import type { Alert } from "../alerts/alert.js";

export const DOCTOR = ESCALATION_LEVELS.indexOf("doctor");
export const RAPID_RESPONSE = ESCALATION_LEVELS.indexOf("rapid-response");

export function startingLevel(alert: Alert, { levels, ruleLevels }: Settings): number {
  const { rule, severity, specialCase, chosenLevel, evidence } = alert;
  if (chosenLevel !== undefined) return chosenLevel;
  if (specialCase) return levels[specialCase];
  const usual = severity === "warning" && evidence.score?.primary ? "primary_score_warning" : severity;
  return ruleLevels[severity].get(rule) ?? levels[usual];
}

/**
 * An alert is never for less than its starting level. But a patient whose comfort-care plan has merely run out
 * must not get the rapid response team for what it muted, before a doctor has thought about it.
 */
export function escalationLevelOf({ record, settings }: Draft, alert: Alert): number {
  const level = Math.max(alert.escalation, startingLevel(alert, settings));
  const plan = record.lapsedComfortCare;
  const isLimited = plan?.unanswered && isMutedBy(plan.muted, alert.rule);
  return isLimited ? Math.min(level, settings.levels.highest_after_comfort_care) : level;
}
