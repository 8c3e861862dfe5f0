/** Several documents contain these shapes. */
import { z } from "zod";

export const ATTRIBUTION = z.object({ actor: z.string(), at: z.number(), reason: z.string() });

export const SEVERITY = z.enum(["warning", "critical"]);

export const READING = z.object({ code: z.string(), at: z.number(), value: z.number() });

export const SCORE = z.object({
  name: z.string(),
  label: z.string(),
  total: z.number().optional(),
  parts: z.array(z.object({ name: z.string(), status: z.string(), readings: z.array(READING) })),
});

/** A later release may add kinds. One that is not listed passes, and its reader leaves it out. */
export function byKind(field: string, shapes: Readonly<Record<string, z.ZodType>>): z.ZodType {
  return z.looseObject({ [field]: z.string() }).superRefine((value, context) => {
    const kind = value[field] as string;
    const issue = Object.hasOwn(shapes, kind) ? shapes[kind]?.safeParse(value).error?.issues[0] : undefined;
    if (issue) context.addIssue({ code: "custom", path: issue.path });
  });
}

export const SHARED_CORRECTION = z.object({
  step: z.int(),
  by: z.object({ actor: z.string(), reason: z.string() }),
  retracted: z.object({ id: z.string(), code: z.string(), at: z.number() }),
});

export const IDENTIFIERS = z.array(z.object({ value: z.string(), authority: z.string().optional() }));
