/**
 * A monitor's samples raise and end threshold alerts here. Earlier verdicts are not kept, because the open
 * alert reflects them.
 */

import type { Reading } from "../../../clinical/reading.js";
import { SIDES } from "../../../policy/rules.js";
import { type Finding, isInTimeToAlert, rank, type Severity } from "../../../scores/rule.js";
import type { Draft } from "../../draft.js";
import { lastUsableAt } from "../../monitor-state.js";
import { windowOf } from "../../record/samples/signal.js";
import {
  CRITICAL,
  EXTREME,
  furthestSince,
  INSIDE,
  limitPassedBy,
  type SignalVerdict,
  WARNING,
} from "../../record/samples/window.js";
import type { Alert } from "../alerts/alert.js";
import { applyVerdict } from "../alerts/lifecycle.js";
import { limitsOf, severityBeyond } from "./limits.js";
import { thresholdFinding, thresholdRuleName } from "./threshold.js";

const EXTREME_FLAG = "extreme";

function severityOf(level: number): Severity | undefined {
  return level === INSIDE ? undefined : level === WARNING ? "warning" : "critical";
}

function sampleOf({ code, at, value }: SignalVerdict): Reading {
  return { code, at, value, ordinal: 0, monitor: true };
}

/** Gives the finding for the level that has been sustained. Pass `stored` if the verdict is of a spot reading. */
export function findingOfSignal(draft: Draft, verdict: SignalVerdict, stored?: Reading): Finding | undefined {
  const { code, side, sustained } = verdict;
  const severity = severityOf(sustained);
  const limit = limitsOf(code, draft.chart, draft.settings)?.[side];
  if (!severity || !limit) return undefined;
  const plain = thresholdFinding(stored ?? sampleOf(verdict), severity, limit, side, draft);
  return sustained === EXTREME ? { ...plain, flags: [...plain.flags, EXTREME_FLAG] } : plain;
}

export function applySignalVerdict(draft: Draft, verdict: SignalVerdict, stored?: Reading): void {
  const { code, side, at, value, sustained, late } = verdict;
  if (sustained === INSIDE && draft.alerts.length === 0) return;
  const rule = thresholdRuleName(code, side);
  if (draft.settings.rulesOff.has(rule)) return;
  const alert = draft.findOpenAlert(rule);
  const limit = limitsOf(code, draft.chart, draft.settings)?.[side];
  const severity = severityOf(sustained);
  const isNewSeverity =
    rank(severity) > rank(alert?.condition) ||
    (sustained === EXTREME && !alert?.worst.flags.includes(EXTREME_FLAG)) ||
    (sustained === EXTREME &&
      code === "HEART_RATE" &&
      value === 0 &&
      !alert?.worst.flags.includes("no_pulse"));

  const passed = isNewSeverity ? findingOfSignal(draft, verdict, stored) : undefined;
  if (passed) {
    if (isInTimeToAlert(code, at, draft))
      applyVerdict(draft, rule, { finding: passed, lingering: severity }, late ? "late" : "monitor");
  } else if (alert && !late && rank(severityOf(verdict.touched)) < rank(alert.condition)) {
    const lingering = stillHolds(draft, alert, verdict);
    if (lingering === alert.condition) return;
    const finding =
      limit && lingering && severityBeyond(value, limit, side) === lingering
        ? thresholdFinding(stored ?? sampleOf(verdict), lingering, limit, side, draft)
        : undefined;
    applyVerdict(draft, rule, { finding, lingering }, "monitor");
  }
}

/**
 * A signal that is back within its limits does not overrule a recent charted reading, or another monitor of
 * the same vital sign.
 */
function stillHolds(
  draft: Draft,
  alert: Alert,
  { code, side, at, touched }: SignalVerdict,
): Severity | undefined {
  const { windows, signals: timing } = draft.settings;
  const limit = limitsOf(code, draft.chart, draft.settings)?.[side];
  let level = touched;
  for (const reading of draft.chart.charted[code] ?? []) {
    if (limit && at - reading.at < windows.chartedHoldMs)
      level = Math.max(level, rank(severityBeyond(reading.value, limit, side)));
  }
  const live = draft.record.signals.filter(
    (signal) => signal.code === code && signal.usableAt > at - timing.recoveryMs,
  );
  for (const signal of live.length > 1 ? live : []) {
    level = Math.max(level, furthestSince(windowOf(draft, signal).beyond[side], at - timing.recoveryMs));
  }
  return level < rank(alert.condition) ? severityOf(level) : alert.condition;
}

/** A monitor's single value is judged at once. It cannot show the recovery of a stream, nor any if it is doubtful. */
export function applySpotReading(draft: Draft, reading: Reading): void {
  const { code, at, value, doubtful } = reading;
  const { charted, monitored } = draft.chart;
  // As with a charted reading, one that a newer has replaced alerts only if it was critical.
  const isReplaced = [charted[code]?.[0], monitored[code]?.[0]].some(
    (newest) => newest && !newest.doubtful && newest.at > at,
  );
  const usableAt = lastUsableAt(draft.record.signals, code);
  const canClear = !doubtful && usableAt <= at - draft.settings.signals.recoveryMs;
  for (const side of SIDES) {
    const limit = limitsOf(code, draft.chart, draft.settings)?.[side];
    const sustained = Math.min(limitPassedBy(value, limit, side), CRITICAL);
    // Another probe's value of the same instant is not overruled.
    const others = (monitored[code] ?? []).map((other) => limitPassedBy(other.value, limit, side));
    const touched = canClear ? Math.max(sustained, ...others) : EXTREME;
    const verdict = { code, side, at, value, sustained, touched, late: isReplaced };
    if (!isReplaced || sustained === CRITICAL) applySignalVerdict(draft, verdict, reading);
  }
  if (!isReplaced) applyMedian(draft, reading);
}

/** A median never raises a threshold alert, but it updates an open one and can worsen it. */
export function applyMedian(draft: Draft, median: Reading): void {
  if (draft.alerts.length === 0) return;
  for (const side of SIDES) {
    const rule = thresholdRuleName(median.code, side);
    const severity = draft.findOpenAlert(rule)?.condition;
    const limit = limitsOf(median.code, draft.chart, draft.settings)?.[side];
    if (!severity || !limit || severityBeyond(median.value, limit, side) !== severity) continue;
    applyVerdict(
      draft,
      rule,
      { finding: thresholdFinding(median, severity, limit, side, draft), lingering: severity },
      "monitor",
    );
  }
}
