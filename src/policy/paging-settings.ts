/** These settings say who is paged, and when. A level is an index into `ESCALATION_LEVELS`. */

import type { Severity } from "../scores/rule.js";
import { parseDuration } from "./duration.js";
import type { Merged } from "./layers.js";
import { ESCALATION_LEVELS, LEVEL_SETTINGS, type LevelSetting } from "./levels.js";
import { patternsOf } from "./rules.js";

type Durations<Section> = Readonly<Record<keyof Section, number>>;

export interface PagingSettings {
  readonly levels: Readonly<Record<LevelSetting, number>>;
  /** This holds only the rules that the policy gives a level of their own. */
  readonly ruleLevels: Readonly<Record<Severity, ReadonlyMap<string, number>>>;
  readonly suppressionMs: Durations<Omit<Merged["suppression"], "later">>;
  /** This lists how long a warning is quiet after its first acknowledgement, its second, and so on. */
  readonly quietMs: readonly number[];
  readonly escalationMs: Durations<Merged["escalation"]>;
  readonly earlyMs: Durations<Merged["early"]>;
  readonly recheckMs: Durations<Merged["recheck"]>;
  readonly reviewMs: Durations<Merged["review"]>;
  readonly overdueMs: Durations<Omit<Merged["overdue"], "grace_share">>;
  readonly graceShare: number;
}

function durations<Key extends string>(section: Record<Key, string>): Record<Key, number> {
  const entries = Object.entries<string>(section).map(([key, text]) => [key, parseDuration(text)]);
  return Object.fromEntries(entries);
}

/** The narrowest name that covers a rule wins. */
function ruleLevelsOf({ levels }: Merged, rules: readonly string[], severity: Severity): Map<string, number> {
  const found = new Map<string, number>();
  for (const rule of rules) {
    const level = patternsOf(rule)
      .map((pattern) => levels.rules[pattern]?.[severity])
      .find(Boolean);
    if (level) found.set(rule, ESCALATION_LEVELS.indexOf(level));
  }
  return found;
}

export function toPagingSettings(merged: Merged, rules: readonly string[]): PagingSettings {
  const { later, ...suppression } = merged.suppression;
  const { grace_share: graceShare, ...overdue } = merged.overdue;
  const suppressionMs = durations(suppression);
  const { usual, longest } = suppressionMs;
  const levels = LEVEL_SETTINGS.map((name) => [name, ESCALATION_LEVELS.indexOf(merged.levels[name])]);
  return {
    levels: Object.fromEntries(levels),
    ruleLevels: {
      warning: ruleLevelsOf(merged, rules, "warning"),
      critical: ruleLevelsOf(merged, rules, "critical"),
    },
    suppressionMs,
    quietMs: [usual, ...later.map((text) => Math.min(Math.max(parseDuration(text), usual), longest))],
    escalationMs: durations(merged.escalation),
    earlyMs: durations(merged.early),
    recheckMs: durations(merged.recheck),
    reviewMs: durations(merged.review),
    overdueMs: durations(overdue),
    graceShare,
  };
}
