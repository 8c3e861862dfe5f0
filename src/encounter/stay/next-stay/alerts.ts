/** An alert belongs to one encounter, so one that follows the patient is raised again in the next stay. */
import type { Reading } from "../../../clinical/reading.js";
import { type Evidence, type Finding, rank } from "../../../scores/rule.js";
import type { Draft } from "../../draft.js";
import { type Alert, needsAnswer } from "../../judgement/alerts/alert.js";
import { mergeConcerns } from "../../judgement/alerts/concern.js";
import { close, raise, unacknowledgedFields, updateAlert } from "../../judgement/alerts/episode.js";
import { applyVerdict } from "../../judgement/alerts/lifecycle.js";
import { countedReadingsOf } from "../../judgement/counted-readings.js";
import { isMuted, reassessRule } from "../../judgement/reassess.js";
import { verdictOf } from "../../judgement/rules/evaluate.js";
import { RuleSet } from "../../judgement/rules/rule-set.js";
import { toReading } from "../../record/archive.js";
import { atTimesOf } from "../../record/filters.js";

/** Only an alert about the patient follows them. The others are about one stay's charting or equipment. */
export function isAboutPatient({ rule, evidence, silent }: Alert): boolean {
  return !silent && (rule === "concern" || evidence.score !== undefined || evidence.readings.length > 0);
}

/** Returns the alerts that are open, were open when the stay ended, or were dismissed by a clinician. */
export function alertsToOffer({ alerts, now }: Draft): Alert[] {
  return alerts.filter(isAboutPatient).filter(({ closed }) => {
    return !closed || closed.withStay || (closed.how === "by-clinician" && now < closed.rememberUntil);
  });
}

/** The evidence must cite this stay's copies, so that correcting one of them reaches the alert. */
function citingCopies(draft: Draft, evidence: Evidence): Evidence {
  const { readings, score, ...rest } = evidence;
  const cited = [...readings, ...(score?.parts ?? []).flatMap((part) => part.readings)];
  const here = draft.observations([atTimesOf(cited)]);
  const cite = (reading: Reading): Reading => {
    const copy = here.find(
      (stored) =>
        stored.at === reading.at &&
        stored.code === reading.code &&
        toReading(stored)?.value === reading.value,
    );
    return { ...reading, ordinal: copy?.ordinal ?? 0 };
  };
  const parts = score?.parts.map((part) => ({ ...part, readings: part.readings.map(cite) })) ?? [];
  return { ...rest, readings: readings.map(cite), score: score && { ...score, parts } };
}

function findingOf(
  draft: Draft,
  { severity, message, evidence, worst, specialCase, heldBack }: Alert,
): Finding {
  return {
    ...worst,
    severity,
    message,
    specialCase,
    heldBack,
    step: Infinity,
    evidence: citingCopies(draft, evidence),
  };
}

/** A dismissal follows too, so that the same reading does not page the next ward. */
export function takeOverDismissal(draft: Draft, alert: Alert): void {
  const { closed, rule } = alert;
  if (closed?.how !== "by-clinician" || draft.alertOf(rule)) return;
  close(draft, raise(draft, rule, findingOf(draft, alert)), "by-clinician", closed.reason, closed.actor);
}

/** A monitor's readings are no recheck of that monitor's own alert. */
function wasRechecked({ chart }: Draft, { evidence, fromMonitor }: Alert): boolean {
  return countedReadingsOf(evidence).some(
    ({ code, at }) =>
      (chart.charted[code]?.[0].at ?? at) > at ||
      (!fromMonitor && (chart.monitored[code]?.[0].at ?? at) > at),
  );
}

function follows(draft: Draft, alert: Alert): boolean {
  const { rule: name, severity, closed } = alert;
  if (closed?.how === "by-clinician" || isMuted(draft, name)) return false;
  if (needsAnswer(alert) || (severity === "critical" && !wasRechecked(draft, alert))) return true;
  const { rulesOff, silentRules } = draft.settings;
  if (rulesOff.has(name) || silentRules.has(name)) return false;
  const rule = RuleSet.of(draft.settings).named(name);
  return rule ? rank(verdictOf(draft, rule)?.lingering) >= rank(severity) : name === "concern";
}

export function takeOverAlert(draft: Draft, alert: Alert): void {
  if (!follows(draft, alert)) return;
  const { rule, condition, everCritical, late, fromMonitor, onsetAt, custom, chosenLevel } = alert;
  const own = draft.findOpenAlert(rule);
  if (own && !own.silent) {
    if (rule === "concern") mergeConcerns(draft, own, alert);
    mergeIntoOwn(draft, alert);
    return;
  }
  if (own) close(draft, own, "ended", "replaced by an alert from the patient's earlier stay");
  const kept = {
    condition,
    everCritical,
    late,
    fromMonitor,
    onsetAt,
    custom,
    chosenLevel,
    silent: undefined,
  };
  raise(draft, rule, findingOf(draft, alert), kept, "moved");
  // The chart has no samples, so it cannot show that a monitor's alert has recovered.
  if (!fromMonitor) reassessRule(draft, rule);
}

/** The ward's acknowledgement of its own alert is no answer to a charted reading that it has not seen. */
function mergeIntoOwn(draft: Draft, alert: Alert): void {
  const { rule, severity, fromMonitor } = alert;
  if (fromMonitor || rank(severity) > rank(draft.findOpenAlert(rule)?.severity)) {
    applyVerdict(draft, rule, { finding: findingOf(draft, alert), lingering: severity }, "late");
    if (!fromMonitor) reassessRule(draft, rule);
  }
  const own = draft.findOpenAlert(rule);
  if (own?.acknowledged && needsAnswer(alert) && !fromMonitor)
    updateAlert(draft, own, "reminded", unacknowledgedFields(draft), "moved");
}
