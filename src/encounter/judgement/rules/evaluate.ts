import type { Code } from "../../../clinical/codes/codes.js";
import type { Reading } from "../../../clinical/reading.js";
import type { Finding, Verdict } from "../../../scores/rule.js";
import { findScore } from "../../../scores/score.js";
import type { Draft } from "../../draft.js";
import { lastUsableAt } from "../../monitor-state.js";
import { applyVerdict, type Cause } from "../alerts/lifecycle.js";
import { isAnyInDoubt, isNewestDoubtful, noBetterThan } from "../doubt.js";
import type { PatientRule, PatientView } from "./patient-rule.js";
import { RuleSet } from "./rule-set.js";

/** This says whether the same request holds a later reading of a code. */
type IsYetToCome = (code: Code) => boolean;

/**
 * Returns undefined if the rule waits for a later reading, or if a bug stopped it. Neither may be taken for
 * a recovery.
 */
export function verdictOf(draft: Draft, rule: PatientRule, isYetToCome?: IsYetToCome): Verdict | undefined {
  const { scores, changes } = draft;
  if (changes.faults.length > 0 && rule.scores?.some((name) => findScore(scores.all, name)?.failed))
    return undefined;
  try {
    return isYetToCome && rule.waitsFor?.some((codesFor) => codesFor(draft.chart).some(isYetToCome))
      ? undefined
      : rule.verdict(draft);
  } catch (error) {
    draft.fault(error);
    return undefined;
  }
}

export function evaluateRule(draft: Draft, rule: PatientRule, cause: Cause, isYetToCome?: IsYetToCome): void {
  if (draft.settings.rulesOff.has(rule.name)) return;
  const verdict = verdictOf(draft, rule, isYetToCome);
  if (verdict === undefined || (verdict.finding === undefined && draft.alerts.length === 0)) return;
  try {
    const combined = rule.limitOf ? combineWithMonitor(draft, rule, verdict, cause) : verdict;
    const alert = draft.findOpenAlert(rule.name);
    if (alert && isAnyInDoubt(draft.chart, rule.codes)) {
      const isNoRecheck = cause === "charted" && isNewestDoubtful(draft.chart, rule.codes);
      applyVerdict(draft, rule.name, noBetterThan(alert, combined), isNoRecheck ? "monitor" : cause);
    } else applyVerdict(draft, rule.name, combined, cause);
  } catch (error) {
    draft.fault(error);
  }
}

/**
 * Charted readings and a monitor's samples share one threshold alert. A charted reading must not end an
 * alert that a live monitor still supports. A reassessment must not raise one from a charted reading that
 * the monitor has long since replaced.
 */
function combineWithMonitor(
  draft: Draft,
  { name, limitOf: code }: PatientRule,
  verdict: Verdict,
  cause: Cause,
): Verdict {
  if (code === undefined) return verdict;
  const newest = draft.chart.monitored[code]?.[0];
  const spotAt = newest?.spot ? newest.at : -Infinity;
  if (draft.record.signals.length === 0 && !newest?.spot) return verdict;
  const chartedAt = draft.chart.charted[code]?.[0].at ?? -Infinity;
  const usableAt = lastUsableAt(draft.record.signals, code);
  const alert = draft.findOpenAlert(name);
  const replaced =
    cause === "reassess" &&
    Math.max(usableAt, newest?.doubtful ? -Infinity : spotAt) - chartedAt >=
      draft.settings.windows.chartedHoldMs;
  const monitorStillSupports =
    alert?.fromMonitor && Math.max(usableAt + draft.settings.signals.recoveryMs, spotAt) > chartedAt;
  if (!replaced && !monitorStillSupports) return verdict;
  return { finding: replaced ? undefined : verdict.finding, lingering: alert?.condition };
}

/** Returns the critical findings of a set, on the chart as it stood at that set. */
export function criticalFindings(view: PatientView, set: readonly Reading[]): [PatientRule, Finding][] {
  const found: [PatientRule, Finding][] = [];
  for (const rule of RuleSet.of(view.settings).affectedBy(set).keys()) {
    if (view.settings.rulesOff.has(rule.name)) continue;
    const { finding } = rule.verdict(view);
    if (finding?.severity === "critical") found.push([rule, finding]);
  }
  return found;
}
