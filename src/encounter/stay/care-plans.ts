/** Every plan that staff make for a patient ends by itself, so that none can be forgotten. */

import { quote } from "../../clinical/input.js";
import { DAY_MS, describeDuration } from "../../clinical/time.js";
import { overrideMistakes } from "../../policy/check-policy.js";
import { ALL_RULES } from "../../policy/rules.js";
import type { CommandOf } from "../commands.js";
import type { Draft } from "../draft.js";
import { close } from "../judgement/alerts/episode.js";
import { closeComfortCareReminder } from "../judgement/comfort-care.js";
import { applyCurrentSettings, reassessWithCurrentSettings } from "../judgement/reassess.js";
import { SIGNAL_LOST_PREFIX } from "../judgement/rules/signal-lost.js";
import { OVERDUE } from "../judgement/schedule.js";
import { patientOf } from "../patient-settings.js";
import { Refusal } from "../refusal.js";

const LONGEST_PAUSE_MS = DAY_MS;
const LONGEST_PLAN_MS = 30 * DAY_MS;

export function pause(draft: Draft, { durationMs, actor, reason }: CommandOf<"pause">): void {
  if (!(durationMs > 0 && durationMs <= LONGEST_PAUSE_MS)) {
    throw new Refusal(
      "invalid",
      `duration: must be above 0 and at most ${describeDuration(LONGEST_PAUSE_MS)}`,
      { reason: "outside-period", maxMs: LONGEST_PAUSE_MS },
    );
  }
  pauseUntil(draft, draft.now + durationMs, reason, actor);
}

export function pauseUntil(draft: Draft, until: number, reason: string, actor: string): void {
  draft.record.pausedUntil = until;
  for (const alert of draft.openAlerts()) {
    if (alert.rule === OVERDUE || alert.rule.startsWith(SIGNAL_LOST_PREFIX))
      close(draft, alert, "ended", `monitoring paused: ${reason}`, actor);
  }
}

export function resume({ record, now }: Draft): void {
  if ((record.pausedUntil ?? now) > now) record.pausedUntil = now;
}

function endOfPlan({ now }: Draft, field: string, at: number | undefined): number {
  if (at === undefined) throw new Refusal("invalid", `${field}: is required`, { reason: "required" });
  if (!(at > now && at <= now + LONGEST_PLAN_MS))
    throw new Refusal("invalid", `${field}: must be in the next 30 days`, {
      reason: "outside-period",
      maxMs: LONGEST_PLAN_MS,
    });
  return at;
}

export function setComfortCare(draft: Draft, command: CommandOf<"comfort-care">): void {
  const { muted } = command;
  const unknown = muted.find(
    (pattern) => pattern !== ALL_RULES && !draft.settings.definitions.rulePatterns.has(pattern),
  );
  if (unknown !== undefined)
    throw new Refusal("invalid", `muted_rules: ${quote(unknown)} is not a rule that can be muted`);
  draft.record.comfortCare =
    muted.length === 0
      ? undefined
      : { muted, reviewAt: endOfPlan(draft, "review_at", command.reviewAt), set: draft.signedBy(command) };
  draft.record.lapsedComfortCare = undefined;
  closeComfortCareReminder(draft, `the plan was ${muted.length === 0 ? "ended" : "renewed"}`, command.actor);
  reassessWithCurrentSettings(draft);
}

export function setOverride(draft: Draft, command: CommandOf<"override">): void {
  const { record, env, now } = draft;
  const { settings } = command;
  const mistakes = settings
    ? overrideMistakes(env.policy, {
        ...patientOf(record, now),
        override: settings,
      })
    : [];
  if (mistakes.length > 0) throw new Refusal("invalid", `settings: ${mistakes.join("; ")}`);
  record.override = settings && {
    settings,
    endsAt: endOfPlan(draft, "ends_at", command.endsAt),
    set: draft.signedBy(command),
  };
  applyCurrentSettings(draft);
}
