/** No pulse or no breathing may be an arrest, so such a finding has a level of its own. */

import { counted } from "../../../clinical/chart/newest.js";
import type { Code } from "../../../clinical/codes/codes.js";
import { SIDES } from "../../../policy/rules.js";
import type { Finding } from "../../../scores/rule.js";
import { limitsOf, severityBeyond } from "./limits.js";
import type { PatientView } from "./patient-rule.js";
import { primaryPointsFor } from "./vital-points.js";

/**
 * A vital sign is normal if it was measured at about that time, is inside the patient's limits, and scores 1
 * point at most.
 */
function isNormalAt(code: Code, at: number, view: PatientView): boolean {
  const { chart, settings } = view;
  const limits = limitsOf(code, chart, settings);
  const isOutside = (value: number): boolean =>
    limits !== undefined && SIDES.some((side) => severityBeyond(value, limits[side], side));
  const { chartedHoldMs } = chart.windows;
  const reading = counted(chart, code, (value) => Number(isOutside(value)), chartedHoldMs);
  return (
    reading !== undefined &&
    at - reading.at <= chartedHoldMs &&
    reading.at > (chart.unobtainable[code]?.at ?? -Infinity) &&
    !isOutside(reading.value) &&
    (primaryPointsFor(code, view) ?? Infinity) <= 1
  );
}

/** Pass a finding whose reading is 0 or could not be obtained. */
export function asPossibleArrest(finding: Finding, view: PatientView): Finding {
  const [{ code, at } = { code: undefined, at: 0 }] = finding.evidence.readings;
  // Breathing of 0 beside a normal SpO2 and pulse is nearly always a loose lead or an empty field.
  const isBreathingAbsent =
    code === "RESP_RATE" && !(isNormalAt("SPO2", at, view) && isNormalAt("HEART_RATE", at, view));
  const specialCase = code === "HEART_RATE" ? "no_pulse" : isBreathingAbsent ? "no_breathing" : undefined;
  return specialCase ? { ...finding, specialCase, flags: [...finding.flags, specialCase] } : finding;
}
