import { CODE_NAMES, CODES, CORE_VITALS } from "../clinical/codes/codes.js";

export const SIDES = ["low", "high"] as const;
export type Side = (typeof SIDES)[number];

export const LIMIT_CODES = CODE_NAMES.filter((code) => CODES[code].continuous || CODES[code].kind === "lab");
export const TREND_CODES = ["HEART_RATE", "RESP_RATE", "SYSTOLIC_BP", "TEMPERATURE", "SPO2"] as const;

/** These rules belong to no score. Nothing may turn off the permanent ones, which are listed apart. */
export const SWITCHABLE_RULES: readonly string[] = [
  ...LIMIT_CODES.flatMap((code) => SIDES.map((side) => `threshold:${code}:${side}`)),
  ...TREND_CODES.map((code) => `trend:${code}`),
  ...CORE_VITALS.map((code) => `unobtainable:${code}`),
  ...CODE_NAMES.filter((code) => CODES[code].continuous).map((code) => `signal-lost:${code}`),
  "overdue",
  "overdue:incomplete",
];

export const PERMANENT_RULES: readonly string[] = ["concern", "comfort-care", "technical"];

/** In a comfort-care plan, this stands for every rule that can be muted. */
export const ALL_RULES = "all";

/** A ward is told under this name, followed by the source, that a feed has stopped. */
export const FEED_SILENT = "feed-silent";

/**
 * A family is the first part of a rule's name, such as "threshold". A hospital's own rule cannot take one.
 */
export const RULE_FAMILIES: readonly string[] = [
  ...new Set([...SWITCHABLE_RULES, ...PERMANENT_RULES].map((rule) => rule.replace(/:.*/, ""))),
];

/** Returns the names that cover a rule, narrowest first: threshold:MAP:low, threshold:MAP, threshold. */
export function patternsOf(rule: string): string[] {
  const segments = rule.split(":");
  return segments.map((_, dropped) => segments.slice(0, segments.length - dropped).join(":"));
}

export function isMutedBy(muted: readonly string[], rule: string): boolean {
  if (PERMANENT_RULES.includes(rule)) return false;
  return muted.includes(ALL_RULES) || patternsOf(rule).some((pattern) => muted.includes(pattern));
}

/** A rule is on, off, or judged and recorded without anyone being told. */
export type Switch = boolean | "silent";

/** The narrowest switch that covers a rule wins. */
export function switchOf(rule: string, switches: Readonly<Record<string, Switch | undefined>>): Switch {
  const pattern = patternsOf(rule).find((each) => Object.hasOwn(switches, each));
  return switches[pattern ?? ""] ?? true;
}
