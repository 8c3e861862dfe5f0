/**
 * Readings that closed or eased an alert may be withdrawn, or turn out to be another patient's. The alert then comes
 * back. A reassessment does that only for charted readings that are recent enough to alert, and this does the rest.
 */

import type { Chart } from "../../clinical/chart/chart.js";
import { type Code, definitionOf } from "../../clinical/codes/codes.js";
import type { Reading } from "../../clinical/reading.js";
import { SIDES } from "../../policy/rules.js";
import { type Finding, isInTimeToAlert, rank, readingsOf } from "../../scores/rule.js";
import type { Draft } from "../draft.js";
import { isInHospital } from "../encounter-record.js";
import { lastUsableAt } from "../monitor-state.js";
import { remainingSamples } from "../record/samples/remaining-samples.js";
import { CRITICAL, INSIDE, limitPassedBy, type SignalVerdict } from "../record/samples/window.js";
import { onsetOf } from "./alerts/episode.js";
import { applyVerdict } from "./alerts/lifecycle.js";
import { verdictOf } from "./rules/evaluate.js";
import { limitsOf } from "./rules/limits.js";
import { findingOfSignal } from "./rules/monitor-limits.js";
import { type PatientRule, viewOf } from "./rules/patient-rule.js";
import { RuleSet } from "./rules/rule-set.js";
import { thresholdRuleName } from "./rules/threshold.js";

/** The first and the last of one code's withdrawn readings and samples were taken at these times. */
interface Withdrawn {
  readonly from: number;
  readonly to: number;
}

/** Call this once a command has been carried out, with the chart from before it. */
export function restoreEasedAlerts(draft: Draft, chartBefore: Chart): void {
  const { retracted, withdrawnSeries } = draft.changes;
  if (retracted.length + withdrawnSeries.length === 0) return;
  const vitals = withdrawnVitals(draft);
  const chartedAgain = new Set<Code>();
  for (const [code, withdrawn] of vitals)
    if (restoreMonitorAlerts(draft, code, withdrawn)) chartedAgain.add(code);

  const codes = new Set(retracted.map(({ code }) => code));
  for (const rule of RuleSet.of(draft.settings).all) {
    let finding: Finding | undefined;
    // A monitor eases a limit's alert with no change to the charted readings, so the chart from before shows nothing.
    if (rule.limitOf && vitals.has(rule.limitOf))
      finding = chartedAgain.has(rule.limitOf) ? uncoveredFinding(draft, rule) : undefined;
    else if (rule.codes.some((code) => codes.has(code))) finding = uncoveredFinding(draft, rule, chartBefore);
    if (finding && arrivedInTime(draft, finding)) restore(draft, rule.name, finding, false);
  }
}

/** Gives the rule's last finding, if what still holds is worse than its alert shows, and than it was on `chartBefore`. */
function uncoveredFinding(draft: Draft, rule: PatientRule, chartBefore?: Chart): Finding | undefined {
  const lingering = rank(verdictOf(draft, rule)?.lingering);
  if (lingering <= rank(draft.findOpenAlert(rule.name)?.condition)) return undefined;
  try {
    const before = chartBefore && rule.verdict(viewOf(draft, chartBefore, draft.now));
    return lingering > rank(before?.lingering) ? lastFinding(draft, rule) : undefined;
  } catch (error) {
    draft.fault(error);
    return undefined;
  }
}

/** Medians are left out, because limits are judged on their samples. */
function withdrawnVitals({ changes }: Draft): Map<Code, Withdrawn> {
  const found = new Map<Code, Withdrawn>();
  const add = (code: Code, start: number, end: number): void => {
    const { from = start, to = end } = found.get(code) ?? {};
    found.set(code, { from: Math.min(from, start), to: Math.max(to, end) });
  };
  for (const { code, start, end } of changes.withdrawnSeries) add(code, start, end);
  for (const { code, at, origin } of changes.retracted)
    if (origin !== "median" && definitionOf(code).continuous) add(code, at, at);
  return found;
}

/**
 * Restores what a monitor last showed, if that is now the newest word on the vital sign. Returns whether the newest
 * charted reading may need restoring too, because only what was withdrawn had overruled it.
 */
function restoreMonitorAlerts(draft: Draft, code: Code, withdrawn: Withdrawn): boolean {
  const { chart, record, settings } = draft;
  const chartedAt = chart.charted[code]?.[0].at ?? -Infinity;
  const monitored = chart.monitored[code]?.[0];
  const spotAt = monitored?.spot ? monitored.at : -Infinity;
  const signalAt = lastUsableAt(record.signals, code);
  if (Math.max(chartedAt, spotAt, signalAt) > withdrawn.to) return false;

  // The newest median shows where the remaining samples end, if that was long before the withdrawn ones.
  const medianAt = Math.max(monitored?.at ?? Infinity, withdrawn.from - settings.vitalAlertMs);
  const { usableAt, standing } =
    signalAt === -Infinity
      ? { usableAt: signalAt, standing: [] }
      : remainingSamples(draft, code, Math.min(withdrawn.from, signalAt, medianAt));
  const { recoveryMs } = settings.signals;
  if (monitored && spotAt >= Math.max(usableAt + recoveryMs, chartedAt))
    for (const verdict of spotVerdicts(draft, monitored)) restoreLimit(draft, verdict, monitored);
  else if (usableAt + recoveryMs > chartedAt) for (const verdict of standing) restoreLimit(draft, verdict);
  return Math.max(usableAt, spotAt) - chartedAt < settings.windows.chartedHoldMs;
}

function spotVerdicts({ chart, settings }: Draft, { code, at, value }: Reading): SignalVerdict[] {
  return SIDES.flatMap((side) => {
    const level = Math.min(limitPassedBy(value, limitsOf(code, chart, settings)?.[side], side), CRITICAL);
    return level === INSIDE ? [] : { code, side, at, value, sustained: level, touched: level };
  });
}

function restoreLimit(draft: Draft, verdict: SignalVerdict, stored?: Reading): void {
  const finding = findingOfSignal(draft, verdict, stored);
  if (finding && (stored === undefined || arrivedInTime(draft, finding)))
    restore(draft, thresholdRuleName(verdict.code, verdict.side), finding, true);
}

/** Gives what the rule found when the newest of the readings behind its condition was taken. */
function lastFinding(draft: Draft, rule: PatientRule): Finding | undefined {
  const { chart } = draft;
  const newest = rule.codes.flatMap((code) => [chart.charted[code]?.[0].at, chart.monitored[code]?.[0].at]);
  for (const at of [...new Set(newest.filter((each) => each !== undefined))].sort((a, b) => b - a)) {
    const { finding } = rule.verdict(viewOf(draft, chart, at));
    if (finding && onsetOf(draft, finding) <= at) return finding;
  }
  return undefined;
}

/** A reading that was too old to alert when it came had no alert to restore. */
function arrivedInTime(draft: Draft, finding: Finding): boolean {
  const { settings } = draft;
  const onsetAt = onsetOf(draft, finding);
  const newest = readingsOf(finding.evidence).filter(({ at }) => at === onsetAt);
  if (newest.some(({ code }) => isInTimeToAlert(code, onsetAt, draft))) return true;
  return draft
    .observations([{ from: onsetAt, to: onsetAt + 1 }])
    .some(
      ({ ordinal, code, at, receivedAt }) =>
        newest.some((reading) => reading.ordinal === ordinal) &&
        isInTimeToAlert(code, at, { settings, now: receivedAt }),
    );
}

/** An alert that a clinician closed stays closed, and so does one that the end of the stay would have closed. */
function restore(draft: Draft, rule: string, finding: Finding, fromMonitor: boolean): void {
  const alert = draft.alertOf(rule);
  const isOpen = alert !== undefined && !alert.closed;
  if (draft.settings.rulesOff.has(rule) || alert?.closed?.how === "by-clinician") return;
  if (isOpen ? rank(alert.condition) >= rank(finding.severity) : !isInHospital(draft.record)) return;
  applyVerdict(draft, rule, { finding, lingering: finding.severity }, fromMonitor ? "monitor" : "reassess");
}
