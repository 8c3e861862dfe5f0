/** This is the shape of a scenario file. */

import { z } from "zod";
import { DAY_MS, SECOND_MS } from "../clinical/time.js";
import { ESCALATION_LEVELS } from "../policy/levels.js";
import { ALL_RULES } from "../policy/rules.js";
import { layerSchema, policySchema } from "../policy/schema.js";
import { TIME_AGO } from "./clock.js";
import { expectationSchema } from "./expectation.js";
import { duration, isFilled, name, oneOrMore, rule, shortFor, time, words } from "./field-schemas.js";

const LONGEST_MONITORING_MS = DAY_MS;
export const GAP = "gap";

const written = z.union([z.number(), z.string(), z.boolean(), z.null()], "must be a number or a text");
const readings = z.record(z.string(), oneOrMore(written));
const someReadings = readings.refine(isFilled, "names no reading");

/** These keys say who sent the readings, and when they were taken if that was not just now. */
const sending = {
  taken: time.optional(),
  source: words.optional(),
  id: name.optional(),
  correction: z.enum(["amended", "retracted"]).optional(),
  ward: name.optional(),
  bed: name.optional(),
};

const charting = {
  set: z.preprocess((value) => (value === "normal" ? {} : value), readings).optional(),
  chart: someReadings.optional(),
};

const requestPart = z
  .strictObject({ ...charting, ...sending })
  .refine(({ set, chart }) => (set === undefined) !== (chart === undefined), "needs either set or chart");

const sample = z.union([z.number(), z.literal(GAP)], `must be a number or ${GAP}`);
const demographics = {
  age: z
    .union(
      [z.int().min(0).max(120), z.string().regex(TIME_AGO)],
      "must be whole years, or such as 10 days, 6 weeks or 3 months",
    )
    .optional(),
  pregnant: z.boolean().optional(),
  gave_birth: z
    .union(
      [z.string().regex(TIME_AGO, "must be such as 3 days ago"), z.literal(false)],
      "must be such as 3 days ago, or false",
    )
    .optional(),
};
const placement = { ward: name, bed: name.default(""), since: time.optional() };
const target = { reading: words, taken: time.optional(), reason: words.default("charted in error") };

const answering = {
  alerts: z
    .preprocess((value) => (value === "all" ? undefined : value), oneOrMore(rule).optional())
    .optional(),
  as_seen_at: time.optional(),
};
const shift = z
  .strictObject({
    person: name,
    level: z.enum(ESCALATION_LEVELS),
    ward: name,
    beds: oneOrMore(name).optional(),
    from: time.optional(),
    until: time.optional(),
  })
  .refine(
    ({ from = -Infinity, until = Infinity }) => from < until,
    'must end after it begins; use "day 2" for tomorrow',
  );

const actions = {
  ...charting,
  request: z.array(requestPart).min(1),
  monitor: z.record(z.string(), oneOrMore(sample)).refine(isFilled, "names no signal"),
  admit: shortFor("ward", z.strictObject({ ...placement, ...demographics, patient_id: name.optional() })),
  update: z.strictObject(demographics).refine(isFilled, "changes nothing"),
  transfer: shortFor("ward", z.strictObject(placement)),
  discharge: shortFor(
    "reason",
    z.strictObject({ reason: words.default(""), since: time.optional(), died: z.boolean().optional() }),
  ),
  undo_discharge: words,
  shifts: oneOrMore(shift),
  end_shift: shortFor("person", z.strictObject({ person: name, to: name.optional() })),
  accept: shortFor("by", z.strictObject({ ...answering, by: name })),
  decline: shortFor("by", z.strictObject({ ...answering, by: name, reason: words.default("busy") })),
  acknowledge: shortFor("alerts", z.strictObject({ ...answering, suppress_for: duration.optional() })),
  close: z.strictObject({ alert: rule, reason: words }),
  lift_suppression: rule,
  concern: shortFor(
    "reason",
    z.strictObject({
      reason: words,
      level: z.enum(ESCALATION_LEVELS).optional(),
      critical: z.boolean().optional(),
    }),
  ),
  review: shortFor(
    "note",
    z.strictObject({ note: words, until: time.optional(), as_seen_at: time.optional() }),
  ),
  end_review: words,
  pause: duration,
  resume: words,
  end_monitoring: oneOrMore(words),
  comfort_care: z.strictObject({ mute: z.array(words).default([ALL_RULES]), review: time.optional() }),
  override: z.strictObject({ settings: layerSchema.optional(), until: time.optional() }),
  policy: policySchema,
  amend: z.strictObject({ ...target, to: written }),
  retract: shortFor("reading", z.strictObject(target)),
  move: z.strictObject({ ...target, to: name }),
};

export type ActionName = keyof typeof actions;
export const ACTION_NAMES = Object.keys(actions) as ActionName[];

const CHARTING: readonly ActionName[] = ["set", "chart"];
const SENDING: readonly ActionName[] = [...CHARTING, "monitor"];

/** Each of a step's other keys can go only with these actions. */
const GOES_WITH = {
  taken: SENDING,
  source: SENDING,
  ward: SENDING,
  bed: SENDING,
  id: CHARTING,
  correction: CHARTING,
  for: ["monitor"],
  every: ["monitor"],
} satisfies Record<string, readonly ActionName[]>;

const stepSchema = z
  .strictObject({
    at: time,
    patient: name,
    ...actions,
    ...sending,
    for: duration.refine((ms) => ms >= SECOND_MS && ms <= LONGEST_MONITORING_MS, "must be from 1s to 24h"),
    every: duration.refine((ms) => ms >= SECOND_MS, "must be at least 1s"),
    expect: expectationSchema,
  })
  .partial()
  .superRefine((step, context) => {
    const complain = (message: string, ...path: string[]): void =>
      context.addIssue({ code: "custom", path, message });
    const given = ACTION_NAMES.filter((action) => step[action] !== undefined);
    if (given.length > 1) complain(`a step does one thing, but this has ${given.join(" and ")}`);
    if (given.length === 0 && !step.expect && step.at === undefined)
      complain("does nothing and checks nothing");
    if (step.monitor && step.for === undefined) complain("a monitor needs to be told how long to run", "for");
    for (const [key, allowed] of Object.entries<readonly ActionName[]>(GOES_WITH)) {
      if (key in step && !given.some((action) => allowed.includes(action)))
        complain(`goes only with ${allowed.join(" or ")}`, key);
    }
  });

const scenarioSchema = z.strictObject({
  name: words,
  policy: policySchema.optional(),
  steps: z.array(stepSchema).refine((steps) => steps.some((step) => step.expect), "no step expects anything"),
});

export const scenarioFileSchema = z.strictObject({
  policy: policySchema.optional(),
  scenarios: z.array(scenarioSchema).min(1, "needs at least one scenario"),
});

export type RequestPart = z.output<typeof requestPart>;
export type Step = z.output<typeof stepSchema>;
export type Scenario = z.output<typeof scenarioSchema>;
