/** Reassessing evaluates a patient's rules again when something other than a new reading has changed. */

import { isMutedBy } from "../../policy/rules.js";
import { TICK } from "../commands.js";
import type { Draft } from "../draft.js";
import { settingsOf } from "../patient-settings.js";
import { rebuild } from "../record/rebuild.js";
import type { Alert } from "./alerts/alert.js";
import { needsAnswer } from "./alerts/alert.js";
import { close } from "./alerts/episode.js";
import { lapseComfortCareIfDue } from "./comfort-care.js";
import { evaluateRule } from "./rules/evaluate.js";
import { RuleSet } from "./rules/rule-set.js";

/** Returns the reason if the rule no longer applies to this patient, which is not the same as a recovery. */
function whyEnded(draft: Draft, { rule, custom, silent = false }: Alert): string | undefined {
  const { settings } = draft;
  if (isMuted(draft, rule)) return "muted by the comfort-care plan";
  if (custom && !settings.definitions.rulePatterns.has(rule)) return "removed from the policy";
  if (settings.notApplicable.has(rule)) return settings.notApplicable.get(rule);
  if (settings.rulesOff.has(rule)) return "turned off by the policy";
  // An alert is silent or not for its whole life, so the rule raises a new one.
  if (silent !== settings.silentRules.has(rule)) return `made ${silent ? "live" : "silent"} by the policy`;
  return undefined;
}

export function isMuted({ record }: Draft, rule: string): boolean {
  return isMutedBy(record.comfortCare?.muted ?? [], rule);
}

/**
 * Closes an alert whose rule no longer applies, and returns whether it did. A critical alert first waits for
 * its answer, which a comfort-care plan that mutes the rule also gives.
 */
export function closeIfRuleEnded(draft: Draft, alert: Alert): boolean {
  const reason = whyEnded(draft, alert);
  if (reason === undefined || (needsAnswer(alert) && !isMuted(draft, alert.rule))) return false;
  close(draft, alert, "ended", reason);
  return true;
}

export function reassessRule(draft: Draft, name: string): void {
  const rule = RuleSet.of(draft.settings).named(name);
  if (rule) evaluateRule(draft, rule, "reassess");
}

export function reassessAllRules(draft: Draft): void {
  draft.rescore();
  for (const alert of draft.openAlerts()) closeIfRuleEnded(draft, alert);
  for (const rule of RuleSet.of(draft.settings).all) evaluateRule(draft, rule, "reassess");
  draft.changes.boardChanged = true;
}

/** Returns whether the patient's settings had changed, in which case every rule has been reassessed. */
export function applyCurrentSettings(draft: Draft): boolean {
  const { record, env, now } = draft;
  if (record.override && record.override.endsAt <= now) record.override = undefined;
  lapseComfortCareIfDue(draft);
  const settings = settingsOf(record, env.policy, now);
  if (settings !== draft.settings) draft.rescore();
  draft.settings = settings;
  record.policyRevision = env.policy.revision;
  if (record.fingerprint === draft.settings.fingerprint) return false;

  const isNew = record.fingerprint === "";
  record.fingerprint = draft.settings.fingerprint;
  if (JSON.stringify(draft.chart.windows) !== JSON.stringify(draft.settings.windows)) rebuild(draft);
  if (isNew) return false;
  // An encounter's first command is in the audit trail itself, and no earlier settings were in force.
  if (record.steps > 1 && !draft.changes.actions.some(({ command }) => command === TICK)) draft.audit(TICK);
  reassessAllRules(draft);
  return true;
}

/** Reassesses every rule once, whether or not the patient's settings have changed. */
export function reassessWithCurrentSettings(draft: Draft): void {
  if (!applyCurrentSettings(draft)) reassessAllRules(draft);
}
