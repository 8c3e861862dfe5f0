/**
 * The `consciousness` rule is ours, and applies at any age. A GCS has an alert of its own, so this one opens
 * only on ACVPU.
 */

import { highest } from "../../clinical/chart/newest.js";
import { showReading } from "../../clinical/reading.js";
import {
  CONSCIOUSNESS_CODES,
  RESPONDS_TO_PAIN,
  sedationTracker,
  unsedatedConsciousness,
} from "../consciousness.js";
import { gcsTracker } from "../gcs.js";
import { ALL_CLEAR, isInTimeToAlert, NO_FLAGS, type Rule, type ScoredPatient } from "../rule.js";

const RESPONSES = ["", "newly confused", "responds only to voice", "responds only to pain", "unresponsive"];

/** Returns whether the alert of one of the patient's scores already tells staff of this level. */
function isCoveredByScore(level: number, { settings }: ScoredPatient): boolean {
  return settings.scores.some(
    ({ name, alert }) =>
      level >= (alert?.consciousnessFrom ?? Infinity) &&
      !settings.rulesOff.has(name) &&
      !settings.silentRules.has(name),
  );
}

export const CONSCIOUSNESS_RULE: Rule = {
  name: "consciousness",
  since: "0.2.0",
  codes: CONSCIOUSNESS_CODES,
  trackers: [gcsTracker, sedationTracker],
  verdict(patient) {
    const { chart, record } = patient;
    const found = unsedatedConsciousness(chart, record);
    if (!found?.level) return ALL_CLEAR;
    const { level, at } = found;
    const severity = level >= RESPONDS_TO_PAIN ? "critical" : "warning";
    if (severity === "warning" && isCoveredByScore(level, patient)) return ALL_CLEAR;
    const acvpu = highest(chart.charted.ACVPU);
    if (acvpu?.at !== at || acvpu.value !== level || !isInTimeToAlert("ACVPU", at, patient))
      return { finding: undefined, lingering: severity, confirmedAt: at };
    const action = severity === "critical" ? "check the airway and get help now" : "urgent review";
    const message = `ACVPU ${showReading(acvpu)}, ${RESPONSES[level]}: ${action}`;
    const evidence = { readings: [acvpu] };
    return {
      finding: { severity, measure: level, step: 1, flags: NO_FLAGS, message, evidence },
      lingering: severity,
    };
  },
};
