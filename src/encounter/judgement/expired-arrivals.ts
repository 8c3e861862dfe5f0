/**
 * A reading may be too old for the rules by the time it arrives. If it is critical and nothing newer has
 * replaced it, it is still the last that is known of the patient, so it alerts, marked late.
 */

import { setsOf } from "../../clinical/chart/chart.js";
import { lastMeasuredAt } from "../../clinical/chart/newest.js";
import { definitionOf } from "../../clinical/codes/codes.js";
import type { Reading } from "../../clinical/reading.js";
import { MINUTE_MS } from "../../clinical/time.js";
import type { Finding } from "../../scores/rule.js";
import type { Draft } from "../draft.js";
import { fieldsFromFinding, unacknowledgedFields, updateAlert } from "./alerts/episode.js";
import { applyVerdict } from "./alerts/lifecycle.js";
import { dependsOnAny } from "./counted-readings.js";
import { criticalFindings, verdictOf } from "./rules/evaluate.js";
import { type PatientRule, viewOf } from "./rules/patient-rule.js";

/** A reading that is younger than this cannot have expired, so it is not scored again. */
const ON_TIME_MS = MINUTE_MS;

/** `arrived` is in time order, and is already on the chart. */
export function alertOnExpiredArrivals(draft: Draft, arrived: readonly Reading[]): void {
  const { chart, now } = draft;
  const ageMs = now - (arrived[0]?.at ?? now);
  if (ageMs < ON_TIME_MS || !mayHaveExpired(draft, ageMs)) return;
  const newest = arrived.filter((reading) => mayAlertLate(draft, reading));
  const findings = new Map<PatientRule, Finding>();
  try {
    for (const [at, set] of setsOf(newest)) {
      const ordinals = new Set(set.map(({ ordinal }) => ordinal));
      for (const [rule, finding] of criticalFindings(viewOf(draft, chart, at), set))
        if (dependsOnAny(finding, ordinals)) findings.set(rule, finding);
    }
  } catch (error) {
    draft.fault(error);
  }
  for (const [rule, finding] of findings)
    if (verdictOf(draft, rule)?.finding?.severity !== "critical") alertLate(draft, rule.name, finding);
}

function mayHaveExpired({ settings, scores }: Draft, ageMs: number): boolean {
  return (
    ageMs >= Math.min(settings.vitalAlertMs, settings.labAlertMs) ||
    scores.all.some(({ total, totalWithExpired }) => total !== totalWithExpired)
  );
}

function mayAlertLate({ chart, settings, now }: Draft, { code, at, monitor }: Reading): boolean {
  const windowMs = definitionOf(code).kind === "lab" ? settings.lateLabAlertMs : settings.lateVitalAlertMs;
  return !monitor && now - at <= windowMs && at >= lastMeasuredAt(chart, code);
}

/** An earlier acknowledgement was not of this reading, so it notifies even if it is no worse. */
function alertLate(draft: Draft, rule: string, finding: Finding): void {
  applyVerdict(draft, rule, { finding, lingering: "critical" }, "late");
  const alert = draft.findOpenAlert(rule);
  if (!alert?.acknowledged || alert.review) return;
  const fields = { ...fieldsFromFinding(draft, finding), ...unacknowledgedFields(draft), late: true };
  updateAlert(draft, alert, "reminded", fields, "still-present");
}
