import type { WindowSetting } from "../clinical/chart/windows.js";
import { AKI } from "./aki.js";
import type { ScoreDefinition } from "./definition.js";
import { GCS } from "./gcs.js";
import { MATERNITY } from "./maternity.js";
import { NEWS2 } from "./news2.js";
import { PEWS } from "./pews.js";
import { QSOFA } from "./qsofa.js";
import type { Rule } from "./rule.js";
import { CONSCIOUSNESS_RULE } from "./rules/consciousness-rule.js";
import { OXYGEN_RULE } from "./rules/oxygen-rule.js";
import { SOFA } from "./sofa/sofa.js";

/** Every hospital has these scores. Of those that can be primary, a patient gets the last that applies. */
export const BUILT_IN_SCORES: readonly ScoreDefinition[] = [NEWS2, QSOFA, GCS, SOFA, PEWS, MATERNITY, AKI];

/** These rules belong to no score. Those for limits and trends are in src/encounter/judgement/rules. */
export const BUILT_IN_RULES: readonly Rule[] = [CONSCIOUSNESS_RULE, OXYGEN_RULE];

/** The built-in scores add these windows to the policy. */
export const SCORE_WINDOWS: readonly WindowSetting[] = BUILT_IN_SCORES.flatMap(({ windows = [] }) => windows);

/** The built-in scores add these intervals to the policy's schedule. */
export const SCORE_INTERVALS: readonly WindowSetting[] = BUILT_IN_SCORES.flatMap(
  ({ primary }) => primary?.intervals ?? [],
);
