/** These rules say how long an acknowledgement keeps an alert quiet. */

import { CORE_VITALS } from "../../../clinical/codes/codes.js";
import type { Reading } from "../../../clinical/reading.js";
import { PERMANENT_RULES } from "../../../policy/rules.js";
import type { Settings } from "../../../policy/settings.js";
import {
  type AlertOptions,
  type Extent,
  type Finding,
  readingsIn,
  type Severity,
} from "../../../scores/rule.js";
import type { Part } from "../../../scores/score.js";
import type { Draft } from "../../draft.js";
import type { Alert, Recheck } from "../alerts/alert.js";
import { isLabResult } from "../alerts/alert.js";
import { addAnswered, extentOf } from "./worsening.js";

/** Each low glucose needs treating, however well staff know that the patient is prone to it. */
export const LOW_GLUCOSE = "threshold:GLUCOSE:low";

export function optionsOf({ rule }: Alert, { definitions }: Settings): AlertOptions | undefined {
  return definitions.rules.find(({ name }) => name === rule);
}

/** A concern is someone's opinion and a technical alert is a fault. No reading confirms either, so neither reminds. */
export function remindsAfterSuppression(alert: Alert, settings: Settings): boolean {
  return !PERMANENT_RULES.includes(alert.rule) && !optionsOf(alert, settings)?.quietOnceAcknowledged;
}

function coreVitalsIn(parts: readonly Part[]): Reading[] {
  return readingsIn(parts).filter(({ code }) => CORE_VITALS.some((each) => each === code));
}

/**
 * Pass a finding that a charted reading has just given. A primary score is rechecked by measuring again a vital
 * sign that gave it points, if any did. A temperature alone then neither pages again nor puts off the recheck.
 */
export function isRecheck({ evidence: { score } }: Alert, { evidence }: Finding): boolean {
  if (!score?.primary) return true;
  const abnormal = coreVitalsIn(score.parts.filter(({ points }) => points));
  const others = score.parts.filter(({ name, points }) => points || name === "consciousness");
  const needed = abnormal.length > 0 ? abnormal : readingsIn(others);
  const newest = readingsIn(evidence.score?.parts ?? []);
  return (
    needed.length === 0 ||
    needed.some(({ code, at, ordinal }) =>
      newest.some(
        (each) => each.code === code && each.at >= at && each.ordinal !== ordinal && !each.doubtful,
      ),
    )
  );
}

export function recheckFrom(since: number, alert: Alert, { recheckMs }: Settings): Recheck {
  const kind = alert.rule === LOW_GLUCOSE ? "low_glucose" : isLabResult(alert) ? "lab" : "usual";
  return { since, dueAt: since + recheckMs[kind], missed: 0 };
}

/** Returns the fields that record how bad the condition was when staff answered it. */
export function answeredFields(
  { now, settings }: Draft,
  alert: Alert,
  extent: Extent,
  severity: Severity,
): Pick<Alert, "answered"> {
  const until = now + settings.suppressionMs.remember;
  return { answered: addAnswered(alert, { ...extentOf(extent), severity, until }, now) };
}

/** Each acknowledgement of a warning that is no worse keeps it quiet for longer than the last. */
export function suppressionFields(
  { now, settings }: Draft,
  acknowledgements: number,
  forMs?: number,
): Pick<Alert, "acknowledgements" | "suppressedUntil"> {
  const { quietMs } = settings;
  const usualMs = quietMs[Math.min(Math.max(acknowledgements, 1), quietMs.length) - 1] ?? 0;
  return { acknowledgements, suppressedUntil: now + (forMs ?? usualMs) };
}
