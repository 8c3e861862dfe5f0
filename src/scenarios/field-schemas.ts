/** Steps and expectations share the schemas of these fields. */

import { z } from "zod";
import { DURATION, parseDuration } from "../policy/duration.js";
import { isSection } from "../policy/layers.js";
import { parseTime, TIME } from "./clock.js";

const TIME_FORMS = "must be a time such as 10:00, 10:00:30 or day 2 06:15";
const DURATION_FORMS = "must be a duration such as 30s, 20m or 1h30m";

export const time = z.string(TIME_FORMS).regex(TIME, TIME_FORMS).transform(parseTime);
export const duration = z.string(DURATION_FORMS).regex(DURATION, DURATION_FORMS).transform(parseDuration);
/** YAML reads "bed: 4" as a number. */
export const name = z.union([z.string().min(1), z.int()], "must be a name").transform(String);
export const words = z.string().min(1);
export const count = z.int().nonnegative();
/** check-scenario.ts checks the name, because a scenario's policy can add rules. */
export const rule = z.string("must be the name of a rule");

export function isFilled(value: object): boolean {
  return Object.keys(value).length > 0;
}

/** Accepts one item, or a list of them. */
export function oneOrMore<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(1));
}

/** Accepts an object of optional checks, of which at least one must be made. */
export function checks<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<{ [Key in keyof Shape]?: z.output<Shape[Key]> }> {
  const schema = z.strictObject(shape).partial().refine(isFilled, "checks nothing");
  return schema as z.ZodType<{ [Key in keyof Shape]?: z.output<Shape[Key]> }>;
}

/** Lets a bare value stand for an object with only its main key: "admit: 7b" for "admit: { ward: 7b }". */
export function shortFor<Value>(key: string, schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.preprocess((value) => (isSection(value) ? value : { [key]: value }), schema);
}
