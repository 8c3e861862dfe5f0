/**
 * This is the shape of a hospital's own inputs, scores and rules, and the limits on their number and size.
 */

import { z } from "zod";
import { MAX_EXPRESSION_LENGTH } from "../scores/custom/expression.js";
import { duration, section } from "./schema-parts.js";

const MAX_INPUTS = 200;
const MAX_SCORES = 20;
const MAX_RULES = 100;
const MAX_PARTS_OF_A_SCORE = 20;
const MAX_BANDS = 30;
const MAX_POINTS = 100;
const MAX_AGE_YEARS = 130;

function atMost<Value extends z.ZodType>(
  limit: number,
  what: string,
  key: z.ZodString,
  value: Value,
): z.ZodRecord<z.ZodString, Value> {
  return z.record(key, value).refine((entries) => Object.keys(entries).length <= limit, {
    error: ({ input }) => `has ${Object.keys(input as object).length} ${what}; the limit is ${limit}`,
  });
}

function line(longest: number): z.ZodString {
  const message = `must be one line of text, of at most ${longest} characters`;
  return z
    .string({ error: ({ input }) => (input === undefined ? "is required" : message) })
    .max(longest, message)
    .regex(/^(?=.*\S)[^\p{Cc}\p{Cs}]*$/u, message);
}

const inputName = z
  .string()
  .regex(/^[A-Z][A-Z0-9_]{0,39}$/, "must be up to 40 capital letters, digits and _, such as WHITE_CELLS");
const name = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,39}$/, "must be up to 40 small letters, digits, - and _, such as sepsis-review");
const loinc = z
  .string("must be a LOINC code, such as 6690-2")
  .regex(/^\d{1,7}-\d$/, "must be a LOINC code, such as 6690-2");
const number = z.number("must be a number");
const age = z.int("must be a whole number of years").min(0).max(MAX_AGE_YEARS);
const expression = z
  .string("must be an expression, in quotes")
  .max(MAX_EXPRESSION_LENGTH, `is longer than the limit of ${MAX_EXPRESSION_LENGTH} characters`);

const POINTS = `must be a whole number of points from 0 to ${MAX_POINTS}`;
const RANGE = "must be the lowest and the highest possible value, such as [0, 500]";

const appliesTo = section({
  from_age: age,
  under_age: age,
  pregnant: z.boolean(),
  wards: z.array(z.union([z.string().min(1), z.int()])).min(1),
}).refine(
  ({ from_age = 0, under_age = Infinity }) => from_age < under_age,
  "applies to nobody: under_age must be above from_age",
);

const input = z.strictObject({
  label: line(60).optional(),
  unit: z.union([line(40), z.literal("")]).optional(),
  range: z.tuple([number, number], RANGE).refine(([min, max]) => min < max, RANGE),
  loinc: z.array(loinc, "must be a list of LOINC codes, such as [6690-2]").max(20).optional(),
  kind: z.enum(["lab", "vital", "state"], "must be lab, vital or state").optional(),
});

const score = section({
  label: line(60),
  loinc,
  snomed: z.string().regex(/^\d{6,18}$/, "must be a SNOMED CT code, in quotes"),
  applies_to: appliesTo,
  window: duration("1m", "7d"),
  parts: atMost(
    MAX_PARTS_OF_A_SCORE,
    "parts",
    z.string(),
    atMost(MAX_BANDS, "bands", z.string(), z.int(POINTS).min(0, POINTS).max(MAX_POINTS, POINTS)),
  ),
  formula: expression,
  decimals: z.literal([0, 1, 2, 3], "must be 0, 1, 2 or 3"),
  worse: z.enum(["higher", "lower"], "must be higher or lower"),
  alert: section({ warning: number, critical: number, any_part: z.int().positive(), says: line(200) }),
});

const rule = z.strictObject({
  when: expression,
  severity: z.enum(["warning", "critical"], "must be warning or critical"),
  says: line(200),
  applies_to: appliesTo.optional(),
});

export const customSections = {
  inputs: atMost(MAX_INPUTS, "inputs", inputName, input),
  scores: atMost(MAX_SCORES, "scores", name, score),
  rules: atMost(MAX_RULES, "rules", name, rule),
};

export type ScoreEntry = z.infer<typeof score>;
export type RuleEntry = z.infer<typeof rule>;
