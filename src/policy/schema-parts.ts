import { z } from "zod";
import { DURATION, parseDuration } from "./duration.js";

export function duration(least: string, most: string): z.ZodString {
  const message = `must be a duration from ${least} to ${most}`;
  return z
    .string(message)
    .regex(DURATION, { message, abort: true })
    .refine(
      (text) => parseDuration(text) >= parseDuration(least) && parseDuration(text) <= parseDuration(most),
      message,
    )
    .describe(`A duration from ${least} to ${most}`);
}

/** A section is an object whose keys are all optional, and which has no others. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<{ -readonly [Key in keyof Shape]: z.ZodOptional<Shape[Key]> }, z.core.$strict> {
  return z
    .strictObject(shape, {
      error: ({ code }) =>
        code === "invalid_type"
          ? `must be a section, with keys such as ${Object.keys(shape).slice(0, 3).join(", ")}`
          : undefined,
    })
    .partial();
}
