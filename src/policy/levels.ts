import { SPECIAL_CASES } from "../scores/rule.js";

/** A level says whom a page is for, from the bedside upwards. A page is for its level and those below it. */
export const ESCALATION_LEVELS = ["nurse", "nurse-in-charge", "doctor", "rapid-response"] as const;
export type Level = (typeof ESCALATION_LEVELS)[number];

/** These are the settings under `levels`, apart from those for single rules. */
export const LEVEL_SETTINGS = [
  "warning",
  "critical",
  "primary_score_warning",
  ...SPECIAL_CASES,
  "highest_for_warning",
  "highest_for_lab_recheck",
  "highest_after_comfort_care",
] as const;
export type LevelSetting = (typeof LEVEL_SETTINGS)[number];
