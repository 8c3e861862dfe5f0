/** The rules of paging, checked from the outside: these tests go by the readings, what staff did, and the pages. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../src/clinical/time.js";
import type { AlertEvent } from "../../src/encounter/changes.js";
import { TICK } from "../../src/encounter/commands.js";
import { decide } from "../../src/encounter/decide.js";
import { Archive } from "../../src/encounter/record/archive.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { NO_ROTA } from "../../src/rota/rota.js";
import { wardDay } from "./arbitrary.js";
import { bedside, ID, SEED, STAFF, START } from "./fixtures.js";
import { play } from "./ward-day.js";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 100);

/** For each rule: where it warns, where it is critical, the rise that is worse, and the time allowed for a recheck. */
const RULES = {
  news2: { warning: 5, critical: 7, step: 1, recheckMs: HOUR_MS },
  "threshold:POTASSIUM:high": { warning: 5.6, critical: 6.1, step: 0.25, recheckMs: 4 * HOUR_MS },
};
type Rule = keyof typeof RULES;

/** No input scores 3, so the total alone decides the alert. */
const set = fc.record({
  RESP_RATE: fc.constantFrom(16, 22, 22),
  SPO2: fc.constantFrom(98, 94, 92),
  SYSTOLIC_BP: fc.constantFrom(120, 105, 95),
  HEART_RATE: fc.constantFrom(70, 95, 115),
  TEMPERATURE: fc.constantFrom(37, 38.5),
  SUPPLEMENTAL_O2: fc.constantFrom(0, 1),
  ACVPU: fc.constant(0),
});

const shift = fc.array(
  fc.record({
    minutes: fc.constantFrom(1, 3, 20, 45, 70, 150, 300, 800),
    act: fc.oneof(
      { weight: 5, arbitrary: fc.record({ set }) },
      {
        weight: 3,
        arbitrary: fc.record({ potassium: fc.constantFrom(4, 5.6, 5.7, 5.9, 6.1, 6.2, 6.5, 7.5) }),
      },
      { weight: 5, arbitrary: fc.record({ acknowledge: fc.constant(true) }) },
      { weight: 2, arbitrary: fc.record({ reviewHours: fc.constantFrom(1, 4, 12) }) },
      fc.record({ endReview: fc.constant(true) }),
      fc.record({ pauseHours: fc.constantFrom(1, 24) }),
    ),
  }),
  { maxLength: 40, size: "max" },
);
type Shift = typeof shift extends fc.Arbitrary<infer Value> ? Value : never;

type Happening = { at: number; pagedAtOnce: boolean } & (
  | { kind: "reading"; value: number }
  | { kind: "page" | "acknowledgement" | "end-review" | "end" }
  | { kind: "review"; until: number }
);

const pagesFor = (rule: string) => (event: AlertEvent) =>
  event.notify && [event.alert, ...(event.companions ?? [])].some((alert) => alert.rule === rule);

/** Plays a shift, and lists in order what happened that bears on one rule. */
function happenings(steps: Shift, rule: Rule): Happening[] {
  const { hospital, chart, state, scores, alertEvents } = bedside();
  const list: Happening[] = [];
  let read = 0;
  const newPages = () => {
    const events = alertEvents().slice(read);
    read += events.length;
    return events.filter(pagesFor(rule));
  };
  const advance = (to: number) => {
    hospital.advanceTo(to);
    for (const { at } of newPages()) list.push({ kind: "page", at, pagedAtOnce: false });
  };
  hospital.execute(ID, { ...STAFF, kind: "admit", wardId: "north", bed: "1" });
  steps.forEach(({ minutes, act }, index) => {
    advance(hospital.now + minutes * MINUTE_MS);
    const at = hospital.now;
    let done: object | undefined;
    if ("set" in act) {
      chart(
        ...Object.entries(act.set).map(([code, value]) =>
          code === "ACVPU" ? { code, text: "A" } : { code, value },
        ),
      );
      if (rule === "news2") done = { kind: "reading", value: scores().news2!.total };
    } else if ("potassium" in act) {
      chart({ code: "POTASSIUM", value: act.potassium });
      if (rule !== "news2") done = { kind: "reading", value: act.potassium };
    } else if ("acknowledge" in act) {
      hospital.execute(ID, { ...STAFF, reason: `${index}`, kind: "acknowledge", alerts: state().alerts });
      done = { kind: "acknowledgement" };
    } else if ("reviewHours" in act) {
      const until = at + act.reviewHours * HOUR_MS;
      hospital.execute(ID, { ...STAFF, kind: "review", until, reason: `${index}` });
      done = { kind: "review", until };
    } else if ("endReview" in act) {
      hospital.execute(ID, { ...STAFF, kind: "end-review" });
      done = { kind: "end-review" };
    } else hospital.execute(ID, { ...STAFF, kind: "pause", durationMs: act.pauseHours * HOUR_MS });
    const pagedAtOnce = newPages().length > 0;
    if (done) list.push({ ...done, at, pagedAtOnce } as Happening);
    if (pagedAtOnce) list.push({ kind: "page", at, pagedAtOnce });
  });
  advance(hospital.now + DAY_MS);
  return [...list, { kind: "end", at: hospital.now, pagedAtOnce: false }];
}

/** The check returns how many cases it met, so that a generator that never reaches them fails too. */
function onAnyShift(rule: Rule, check: (list: Happening[]) => number) {
  let met = 0;
  fc.assert(
    fc.property(shift, (steps) => {
      met += check(happenings(steps, rule));
    }),
    { seed: SEED, numRuns: RUNS },
  );
  expect(met).toBeGreaterThan(RUNS / 10);
}

describe.each(Object.keys(RULES) as Rule[])("Worsening gets through: %s", (rule) => {
  const { warning, critical, step, recheckMs } = RULES[rule];
  const isBeyond = (value: number, known: number) =>
    value >= known + step || (value >= critical && known < critical);

  test("a first alert pages at once, and so does one beyond what was paged, acknowledged or reviewed lately", () => {
    onAnyShift(rule, (list) => {
      let [met, value, unanswered, lastAnswered, recoveredAt] = [0, 0, 0, 0, 0];
      const answers: { value: number; until: number }[] = [];
      for (const happening of list) {
        const { at } = happening;
        if (happening.kind === "acknowledgement" || happening.kind === "review") {
          answers.push({ value, until: at + 12 * HOUR_MS });
          // A review of a warning takes in what was acknowledged before it.
          if (happening.kind === "review")
            for (const answer of answers)
              if (answer.until > at) answer.until = Math.max(answer.until, happening.until);
          lastAnswered = value;
          if (value >= warning || unanswered >= critical) unanswered = 0;
        } else if (happening.kind === "page") {
          unanswered = Math.max(
            unanswered,
            value,
            ...answers.filter(({ until }) => until > at).map((each) => each.value),
          );
        } else if (happening.kind === "reading") {
          // A warning that nobody answered is forgotten 5 minutes after it recovers.
          if (value < warning && unanswered < critical && at >= recoveredAt + 5 * MINUTE_MS) unanswered = 0;
          if (value >= warning) recoveredAt = at;
          const recent = answers.filter(({ until }) => until > at).map((each) => each.value);
          const known = Math.max(unanswered, Math.min(value, lastAnswered), ...recent);
          value = happening.value;
          if (value < warning || (known >= warning && !isBeyond(value, known))) continue;
          expect(happening, `${value} after ${known}`).toMatchObject({ pagedAtOnce: true });
          met++;
        }
      }
      return met;
    });
  });

  test("a critical reading pages at once after an acknowledgement, unless it is no worse than a review in force", () => {
    onAnyShift(rule, (list) => {
      let [met, value, isAnswered] = [0, 0, false];
      let review = { value: 0, until: 0 };
      for (const happening of list) {
        if (happening.kind === "review") review = { value, until: happening.until };
        if (happening.kind === "end-review") review.until = 0;
        if (happening.kind === "review" || happening.kind === "acknowledgement") isAnswered = true;
        if (happening.kind === "page") isAnswered = false;
        if (happening.kind !== "reading") continue;
        value = happening.value;
        const isCovered =
          happening.at < review.until && review.value >= critical && !isBeyond(value, review.value);
        if (value < critical || !isAnswered || isCovered) continue;
        expect(happening).toMatchObject({ pagedAtOnce: true });
        met++;
      }
      return met;
    });
  });

  test("a critical alert that holds never goes longer than allowed without a page, a recheck or a review", () => {
    onAnyShift(rule, (list) => {
      let [met, holds, deadline, reviewedUntil] = [0, false, Infinity, 0];
      let state: "waiting" | "acknowledged" | "reviewed" = "waiting";
      for (const happening of list) {
        const { at, kind } = happening;
        if (holds) expect(at, `${kind} while ${state}`).toBeLessThanOrEqual(deadline);
        if (holds && state !== "waiting" && at === deadline) met++;
        if (happening.kind === "reading") {
          holds = happening.value >= critical;
          if (happening.pagedAtOnce) [state, deadline] = ["waiting", at];
          else if (at < reviewedUntil && state !== "waiting") [state, deadline] = ["reviewed", reviewedUntil];
          else if (state !== "waiting") deadline = at;
        } else if (happening.kind === "review") {
          [state, deadline, reviewedUntil] = ["reviewed", happening.until, happening.until];
        } else if (kind === "end-review") {
          reviewedUntil = 0;
          if (state === "reviewed") deadline = at;
        } else if (kind === "acknowledgement" && state === "waiting") {
          [state, deadline] = ["acknowledged", at + recheckMs];
        } else if (kind === "page") {
          if (state === "reviewed") state = "waiting";
          deadline = at + (state === "acknowledged" ? 2 * HOUR_MS : 5 * MINUTE_MS);
        }
      }
      return met;
    });
  });
});

describe("on any day, for any patient", () => {
  const onAnyDay = (check: (events: AlertEvent[]) => void) =>
    fc.assert(
      fc.property(wardDay, (day) => check(play(day).events.filter((event) => event.type === "alert"))),
      { seed: SEED, numRuns: RUNS / 2 },
    );

  test("an alert that is raised or worsens pages at once, but for a set just due or a trend with no points", () => {
    onAnyDay((events) => {
      for (const event of events.filter(({ kind }) => kind === "raised" || kind === "worsened")) {
        const { rule, id, heldBack } = event.alert;
        const together = events.filter(({ at }) => at === event.at);
        if (heldBack) expect(rule).toMatch(heldBack === "grace" ? /^overdue/ : /^trend/);
        else if (!together.some(({ alert }) => alert.id === id && alert.closed))
          expect(together.some(pagesFor(rule))).toBe(true);
      }
    });
  });

  test("every page says why it is sent, and every alert that is raised without one says why not", () => {
    onAnyDay((events) => {
      for (const { notify, reason, heldBack, kind } of events) {
        expect(reason !== undefined).toBe(notify);
        if (kind === "raised" || kind === "worsened" || kind === "reopened")
          expect(heldBack === undefined).toBe(notify);
      }
    });
  });
});

test("after three days down, a patient gets one page, at the level reached, and the next a whole wait later", () => {
  const { hospital, chart, state } = bedside();
  hospital.execute(ID, { ...STAFF, kind: "admit", wardId: "north", bed: "1" });
  chart({ code: "POTASSIUM", value: 7 });
  hospital.advanceTo(START + MINUTE_MS);
  chart({ code: "LACTATE", value: 3, unit: "mmol/L" });
  const now = START + 3 * DAY_MS;
  const env = {
    now,
    upSince: now,
    policy: DEFAULT_POLICY,
    rota: NO_ROTA,
    silences: [],
    newAlertId: () => "new",
  };
  const after = decide(ID, state(), TICK, Archive.empty(), env);
  const pages = after.changes.events.filter((event) => event.type === "alert" && event.notify);
  expect(pages).toMatchObject([
    {
      alert: { rule: "threshold:POTASSIUM:high", escalation: 3 },
      companions: [{ rule: "threshold:LACTATE:high" }, { rule: "overdue" }],
    },
  ]);
  expect(after.state!.record.dueAt).toBe(now + 5 * MINUTE_MS);
});
