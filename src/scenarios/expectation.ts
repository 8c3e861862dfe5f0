/**
 * This is the schema of what a step can expect. actual-values.ts and compare.ts give the value that each key
 * is compared with.
 */

import { z } from "zod";
import {
  ALERT_EVENT_KINDS,
  HOLD_REASONS,
  NO_RESPONDER_REASONS,
  PAGE_REASONS,
} from "../encounter/judgement/alerts/alert.js";
import { ESCALATION_LEVELS } from "../policy/levels.js";
import type { ScoreDefinition } from "../scores/definition.js";
import { showTime } from "./clock.js";
import { checks, count, isFilled, name, oneOrMore, rule, shortFor, time, words } from "./field-schemas.js";

export const NONE = "none";
export const NOT_APPLICABLE = "not applicable";

const none = z.literal(NONE);
const shownTime = time.transform(showTime);
const points = z.union([count, none], "must be a whole number or none");
const severity = z.enum(["warning", "critical"]);
const level = z.enum(ESCALATION_LEVELS);

/** A list of people is compared in any order, and "none" is the empty one. */
const people = oneOrMore(name).transform((names) => names.toSorted());
const noResponder = z.enum([...NO_RESPONDER_REASONS, NONE]);

const part = shortFor(
  "points",
  checks({
    points,
    status: z.enum(["current", "stale", "expired", "missing"]),
    taken: shownTime,
    lower_bound: z.boolean(),
  }),
);

/** Returns the schema of what can be expected of one score. */
export function scoreExpectation({ partNames, decimals, primary }: ScoreDefinition): z.ZodType<object> {
  const [figure, kind] = decimals === undefined ? [count, "a whole number"] : [z.number(), "a number"];
  const ofPrimary = {
    risk: z.enum(["low", "low-medium", "medium", "high", "emergency", NONE]),
    peak: points,
  };
  return shortFor(
    "total",
    checks({
      total: z.union([figure, none, z.literal(NOT_APPLICABLE)], `must be ${kind}, none or ${NOT_APPLICABLE}`),
      with_expired: z.union([figure, none], `must be ${kind} or none`),
      complete: z.boolean(),
      parts: z
        .record(z.string(), part)
        .refine(isFilled, "checks nothing")
        .superRefine((parts, context) => {
          const message = `is not a known key; the parts are ${partNames.join(", ")}`;
          for (const key of Object.keys(parts))
            if (!partNames.includes(key)) context.addIssue({ code: "custom", path: [key], message });
        }),
      ...(primary && ofPrimary),
    }),
  );
}

const alert = shortFor(
  "severity",
  checks({
    severity: z.enum([...severity.options, NONE]),
    holds: z.enum([...severity.options, NONE]),
    acknowledged: z.boolean(),
    reviewed: z.boolean(),
    level,
    recipients: people,
    no_responder: noResponder,
    accepted_by: name,
    declined_by: people,
    late: z.boolean(),
    silent: z.boolean(),
    ward: name,
    says: words,
  }),
);

const alertsByRule = z.record(rule, alert).refine(isFilled, "checks nothing");

/** "overdue raised" is short for { rule: overdue, kind: raised }. */
const event = z.preprocess(
  (value) => {
    if (typeof value !== "string") return value;
    const [ruleName, ...kind] = value.split(" ");
    return kind.length > 0 ? { rule: ruleName, kind: kind.join(" ") } : { rule: ruleName };
  },
  checks({
    rule,
    kind: z.enum(ALERT_EVENT_KINDS),
    why: z.enum(PAGE_REASONS),
    held_back: z.enum(HOLD_REASONS),
    severity,
    at: shownTime,
    level,
    recipients: people,
    no_responder: noResponder,
    patient: name,
    ward: name,
    left_ward: name,
    silent: z.boolean(),
    with: oneOrMore(rule).transform((rules) => rules.toSorted()),
    says: words,
    reason: words,
  }),
);

function orNone<Value>(nothing: unknown, schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.unknown().transform((value, context) => {
    if (value === NONE) return nothing as Value;
    const result = schema.safeParse(value);
    for (const issue of result.error?.issues ?? []) context.addIssue({ ...issue });
    return result.data as Value;
  });
}

const fixedChecks = {
  primary: words,
  alerts: orNone({}, alertsByRule),
  alert: alertsByRule,
  notifications: orNone([], oneOrMore(event)),
  events: oneOrMore(event),
  notifications_so_far: count,
  rejected: oneOrMore(words),
  refused: words,
  duplicates: count,
  held: count,
  stored: count,
  retracted: count,
  next_set_due: orNone(NONE, shownTime),
  signal_ready: z.boolean(),
  board: checks({ shown: z.boolean(), ward: name, bed: name, severity: z.enum([...severity.options, NONE]) }),
};

export const EXPECTATION_KEYS = Object.keys(fixedChecks);

/** Every other key names a score. What it may hold depends on the policy, so it is kept as written. */
export const expectationSchema = z.looseObject(fixedChecks).partial().refine(isFilled, "checks nothing");

export type Expectation = z.output<typeof expectationSchema>;

export function expectedScores(expected: Expectation): [name: string, written: unknown][] {
  return Object.entries(expected).filter(([key]) => !EXPECTATION_KEYS.includes(key));
}
