/** This is the shape of the policy file. The published JSON Schema is made from it. */

import { z } from "zod";
import { type Code, definitionOf } from "../clinical/codes/codes.js";
import { SCORE_INTERVALS, SCORE_WINDOWS } from "../scores/built-in.js";
import { CHILD_AGES } from "./child-ages.js";
import { customSections } from "./custom-schema.js";
import { feedsSchema } from "./feeds.js";
import { ESCALATION_LEVELS, LEVEL_SETTINGS } from "./levels.js";
import { authoritiesSchema, placesSchema } from "./places.js";
import { LIMIT_CODES, TREND_CODES } from "./rules.js";
import { duration, section } from "./schema-parts.js";

function keyed<Key extends string, Value>(
  keys: readonly Key[],
  value: (key: Key) => Value,
): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, value(key)])) as Record<Key, Value>;
}

function inRangeOf(code: Code): z.ZodNullable<z.ZodNumber> {
  const { range, unit } = definitionOf(code);
  const message = `must be a number from ${range[0]} to ${range[1]} ${unit}, or null`;
  return z.number(message).min(range[0], message).max(range[1], message).nullable();
}

export const SCALE_2_LIMITS = "SPO2_ON_SCALE_2";
export type LimitsName = Code | typeof SCALE_2_LIMITS;
export const LIMITS_NAMES: readonly LimitsName[] = [...LIMIT_CODES, SCALE_2_LIMITS];
export const ORDERED_LIMITS = ["critical_low", "warning_low", "warning_high", "critical_high"] as const;

const limits = keyed<LimitsName, z.ZodType<LimitsLayer>>(LIMITS_NAMES, (name) =>
  section(
    keyed([...ORDERED_LIMITS, "extreme_low", "extreme_high"], () =>
      inRangeOf(name === SCALE_2_LIMITS ? "SPO2" : name),
    ),
  ).meta({ id: `limits_of_${name}` }),
);
export type LimitsLayer = Partial<
  Record<(typeof ORDERED_LIMITS)[number] | "extreme_low" | "extreme_high", number | null>
>;

const trends = keyed(TREND_CODES, (code) =>
  section({
    per_minute: z.number().nonnegative(),
    change: z.number().positive(),
    away_from: inRangeOf(code),
    falling_to: inRangeOf(code),
  }),
);

const level = z
  .enum(ESCALATION_LEVELS, `must be one of ${ESCALATION_LEVELS.join(", ")}`)
  .meta({ id: "level" });

/** A layer holds the settings of the hospital, of a ward or of a patient. */
export const layerSchema = section({
  primary: z.string().describe("The score that sets the risk, the schedule and the order of the board"),
  alerts: z.record(z.string(), z.union([z.boolean(), z.literal("silent")], "must be true, false or silent")),
  assume: section({ age: z.number().min(0).max(130), pregnant: z.boolean() }),
  limits: section(limits),
  child_limits: section(
    keyed(LIMIT_CODES, (code) => z.partialRecord(z.enum([...CHILD_AGES.keys()]), limits[code])),
  ),
  trends: section(trends),
  windows: section({
    ...Object.fromEntries(
      SCORE_WINDOWS.map(({ name, shortest, longest }) => [name, duration(shortest, longest)]),
    ),
    charted_hold: duration("0s", "4h"),
    vital_alert: duration("5m", "24h"),
    lab_alert: duration("5m", "7d"),
    late_vital_alert: duration("0s", "7d"),
    late_lab_alert: duration("0s", "7d"),
    trend_shortest: duration("1m", "4h"),
    trend_longest: duration("2m", "4h"),
  }),
  signals: section({
    warning: duration("1s", "5m"),
    critical: duration("1s", "5m"),
    extreme: duration("1s", "5m"),
    share: z.number().min(0.5).max(1),
    flapping: duration("10s", "5m"),
    recovery: duration("1s", "5m"),
    lost: duration("2s", "1h"),
    reminders: z.array(duration("1s", "4h")).min(1).max(10),
  }),
  suppression: section({
    usual: duration("0s", "12h"),
    later: z.array(duration("0s", "12h")).max(10),
    longest: duration("0s", "12h"),
    reopen: duration("0s", "1h"),
    remember: duration("0s", "24h"),
  }),
  levels: section({
    ...keyed(LEVEL_SETTINGS, () => level),
    rules: z.record(z.string(), section({ warning: level, critical: level })),
  }),
  escalation: section({
    critical: duration("1s", "1h"),
    warning: duration("1s", "12h"),
    accepted: duration("1s", "1h"),
    ...keyed(["primary_score", "recovered", "repeat", "declined"] as const, () => duration("1s", "12h")),
  }),
  early: section({ reminder: duration("0s", "4h"), recheck: duration("0s", "1h") }),
  recheck: section(keyed(["usual", "low_glucose", "lab", "repeat"] as const, () => duration("1s", "12h"))),
  review: section(keyed(["usual", "longest", "comfort_care_notice"] as const, () => duration("1s", "24h"))),
  overdue: section({
    grace_share: z.number().min(0).max(1),
    longest_grace: duration("0s", "12h"),
    incomplete: duration("1s", "7d"),
    unadmitted: duration("1s", "30d"),
  }),
  schedule: section({
    ...keyed(
      SCORE_INTERVALS.map(({ name }) => name),
      () => duration("1s", "24h"),
    ),
    ...keyed(["first_set", "zero", "low", "low_medium", "medium", "high"] as const, () =>
      duration("1s", "24h"),
    ),
  }),
}).meta({ id: "settings" });

export const policySchema = section({
  ...customSections,
  hospital: layerSchema,
  wards: z.record(z.string().min(1), layerSchema),
  codes: z.record(
    z.string().min(1),
    z.union([z.string(), z.strictObject({ code: z.string(), unit: z.string() })]),
  ),
  places: placesSchema,
  authorities: authoritiesSchema,
  units: z.record(z.string().min(1), z.string()),
  answers: z.record(
    z.string().min(1),
    z.record(
      z.string().min(1),
      z.union([z.string(), z.number(), z.boolean()], "must be an answer or a number"),
    ),
  ),
  feeds: feedsSchema,
}).meta({ title: "Wardwatch policy" });

export type Layer = z.infer<typeof layerSchema>;
export type PolicyDocument = z.infer<typeof policySchema>;

export function policyJsonSchema(): object {
  return z.toJSONSchema(policySchema);
}
