/** These schemas describe the parts of FHIR R4 that are read. Anything else in a resource is ignored. */

import { z } from "zod";
import { soundPatientName } from "../../clinical/codes/check-address.js";
import { Problem } from "../../clinical/input.js";

export const MAX_REPEATS = 1000;
/** The deepest element that is read is valueCodeableConcept.coding[0].extension[0].url. */
const MAX_READ_DEPTH = 6;

/** A resource is read in one step, which this keeps short. A report with 1,000 results in it has about half as many. */
export const MAX_ELEMENTS = 30_000;

export function isTooLarge(resource: unknown): boolean {
  const elements = [resource as object];
  for (const element of elements) {
    for (const member of Array.isArray(element) ? element : Object.values(element))
      if (typeof member === "object" && member !== null && elements.push(member) > MAX_ELEMENTS) return true;
  }
  return false;
}

/** The length is checked first, so that a huge list costs no more than a short one. */
export function listOf<Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodType<z.output<Item>[]>> {
  return z
    .array(z.unknown())
    .max(MAX_REPEATS)
    .pipe(z.array(item as z.ZodType<z.output<Item>, unknown>))
    .optional();
}

const text = z.string().optional();
const extension = z.object({ url: text, valueDecimal: z.number().optional() });
const coding = z.object({ system: text, code: text, display: text, extension: listOf(extension) });
export const conceptSchema = z.object({ coding: listOf(coding), text });
const identifier = z.object({ system: text, value: text, type: conceptSchema.optional().catch(undefined) });
export const period = z.object({ start: text, end: text });
export const reference = z.object({
  reference: text,
  type: text,
  identifier: identifier.optional(),
  display: text,
});

/** An Observation and each of its components have these in common. */
export const codedSchema = z.object({ code: conceptSchema, component: listOf(z.unknown()) });

const sampledData = z.object({
  origin: z.object({ value: z.number().optional(), unit: text, system: text, code: text }),
  period: z.number(),
  factor: z.number().optional(),
  lowerLimit: z.number().optional(),
  upperLimit: z.number().optional(),
  dimensions: z.number().optional(),
  data: text,
});

export const resultSchema = z.looseObject({
  valueQuantity: z
    .object({
      value: z.number().optional(),
      comparator: z.enum(["<", "<=", ">=", ">"]).optional(),
      unit: text,
      system: text,
      code: text,
    })
    .optional(),
  valueInteger: z.number().optional(),
  valueString: text,
  valueBoolean: z.boolean().optional(),
  valueCodeableConcept: conceptSchema.optional(),
  valueSampledData: sampledData.optional(),
  // Before R4 it was not a list, and it is too slight to refuse a result for.
  interpretation: listOf(conceptSchema).catch(undefined),
  dataAbsentReason: conceptSchema.optional(),
  modifierExtension: listOf(z.unknown()),
});

export const contextSchema = z.object({
  id: text,
  identifier: listOf(identifier),
  status: z.enum([
    "registered",
    "preliminary",
    "final",
    "amended",
    "corrected",
    "cancelled",
    "entered-in-error",
    "unknown",
  ]),
  subject: reference.optional(),
  encounter: reference.optional(),
  specimen: reference.optional(),
  focus: listOf(z.unknown()),
  contained: listOf(z.unknown()),
  modifierExtension: listOf(z.unknown()),
  effectiveDateTime: text,
  effectiveInstant: text,
  effectivePeriod: period.optional(),
  effectiveTiming: z.object({ event: listOf(z.string()) }).optional(),
  issued: text,
});

/** DSTU2 gave the family name as a list. */
const familyName = z.preprocess((sent) => (Array.isArray(sent) ? sent.join(" ") : sent), text);
const humanName = z.object({ use: text, text, family: familyName, given: listOf(z.string()) });

/** This is what is read of a resource that another points to. */
export const targetSchema = z.object({
  resourceType: z.string(),
  id: text,
  identifier: listOf(identifier),
  type: conceptSchema.optional().catch(undefined),
  birthDate: text.catch(undefined),
  /** A Location has one name, and a Patient a list. */
  name: z
    .union([z.string(), listOf(humanName)])
    .catch(undefined)
    .optional(),
  physicalType: conceptSchema.optional().catch(undefined),
  partOf: reference.optional().catch(undefined),
});

/** A Patient and an Encounter have these in common. */
export const resourceSchema = targetSchema.extend({
  meta: z.object({ lastUpdated: text }).optional(),
  contained: listOf(z.unknown()),
  modifierExtension: z
    .array(z.unknown())
    .max(0, "its meaning is not known, and may change the resource's")
    .optional(),
});

/** The official name outranks the usual one, and either outranks a nickname or a maiden name. */
export function nameOf({ name }: Target): string | undefined {
  const names = Array.isArray(name) ? name : [];
  const best =
    ["official", "usual"].map((use) => names.find((each) => each.use === use)).find((each) => each) ??
    names[0];
  const parts = [best?.family, best?.given?.join(" ")].filter((part) => part);
  return soundPatientName(parts.length > 0 ? parts.join(", ") : best?.text);
}

export type Concept = z.output<typeof conceptSchema>;
export type Reference = z.output<typeof reference>;
export type SampledData = z.output<typeof sampledData>;
export type FhirResult = z.output<typeof resultSchema>;
export type FhirContext = z.output<typeof contextSchema>;
export type Target = z.output<typeof targetSchema>;

/** A Problem's `field` is the FHIRPath of the first fault, below `path`. */
export function parseAt<Schema extends z.ZodType>(
  schema: Schema,
  json: unknown,
  path: string,
): z.output<Schema> | Problem {
  let parsed = schema.safeParse(json);
  // FHIR forbids null, but many serialisers write it for what is absent.
  if (!parsed.success) parsed = schema.safeParse(withoutNulls(json, MAX_READ_DEPTH));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const steps = issue?.path ?? [];
  const field =
    path + steps.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
  const found = steps.reduce((parent, step) => propertyOf(parent, step), json);
  return found === undefined || found === null
    ? new Problem(field, "missing", `${field} is required`)
    : new Problem(field, "invalid", `${field} is not valid FHIR R4: ${issue?.message}`);
}

export function propertyOf(json: unknown, name: PropertyKey): unknown {
  return typeof json === "object" && json !== null ? (json as Record<PropertyKey, unknown>)[name] : undefined;
}

function withoutNulls(json: unknown, depth: number): unknown {
  if (depth === 0 || typeof json !== "object" || json === null) return json;
  if (Array.isArray(json))
    return json.length > MAX_REPEATS ? json : json.map((item) => withoutNulls(item, depth - 1));
  const present = Object.entries(json).filter(([, value]) => value !== null);
  return Object.fromEntries(present.map(([name, value]) => [name, withoutNulls(value, depth - 1)]));
}
