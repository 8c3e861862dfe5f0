import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TICK } from "../../src/encounter/commands.js";
import { decide } from "../../src/encounter/decide.js";
import { settingsOf } from "../../src/encounter/patient-settings.js";
import { Archive, type DataNeeded, NotLoaded } from "../../src/encounter/record/archive.js";
import { unionOf } from "../../src/encounter/record/needs.js";
import { derive } from "../../src/encounter/state.js";
import { rank, readingsOf } from "../../src/scores/rule.js";
import { type WardDay, wardDay } from "./arbitrary.js";
import { asJson, ID, SEED, seeded } from "./fixtures.js";
import { type Meddling, POLICY, play } from "./ward-day.js";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 120);
const ALL_TIME = { from: -Infinity, to: Infinity };

function onAnyDay(check: (day: WardDay) => void) {
  fc.assert(fc.property(wardDay, check), { seed: SEED, numRuns: RUNS });
}

function expectNoDifference(meddling: Meddling) {
  onAnyDay((day) => {
    const [plain, meddled] = [play(day), play(day, meddling)];
    expect(asJson(meddled.events)).toEqual(asJson(plain.events));
    expect(asJson(meddled.state.record)).toEqual(asJson(plain.state.record));
  });
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

describe("Cache-free", () => {
  test("the chart built step by step is the chart derived from the stored observations", () => {
    onAnyDay((day) => {
      play(day, {
        after({ state }, archive, now) {
          const { chart, sentUpTo } = derive(
            archive.select([ALL_TIME]),
            settingsOf(state!.record, POLICY, now),
          );
          expect(asJson(state!.derived.chart)).toEqual(asJson(chart));
          expect(state!.derived.sentUpTo).toEqual(sentUpTo);
        },
      });
    });
  });

  test("a state that has been through JSON decides the same", () => {
    expectNoDifference({ decide: (state, ...rest) => decide(ID, state && asJson(state), ...rest) });
  });

  test("a state that has lost its signal windows decides the same", () => {
    expectNoDifference({
      decide: (state, ...rest) =>
        decide(ID, state && { ...state, derived: { ...state.derived, signalWindows: [] } }, ...rest),
    });
  });

  test("loading only what a decision asks for decides the same", () => {
    expectNoDifference({
      decide(state, command, whole, env) {
        let loaded: DataNeeded = {};
        for (;;) {
          const observations = whole.select([{ from: loaded.observationsSince ?? Infinity, to: Infinity }]);
          const series = (loaded.series ?? []).flatMap((range) => whole.seriesOverlapping(range));
          try {
            const decision = decide(ID, state, command, new Archive(loaded, observations, series), env);
            expect(decision.changes.faults).toEqual([]);
            return decision;
          } catch (error) {
            if (!(error instanceof NotLoaded)) throw error;
            loaded = unionOf(loaded, error.need);
          }
        }
      },
    });
  });
});

describe("the decision", () => {
  test("changes neither the state nor the command that it is given", () => {
    expectNoDifference({
      decide: (state, command, ...rest) => decide(ID, deepFreeze(state), deepFreeze(command), ...rest),
    });
  });

  test("keeps each alert sound: one for a rule, versions in order, and a page only while it is open", () => {
    onAnyDay((day) => {
      const { events } = play(day, {
        after({ state, changes }) {
          expect(changes.faults).toEqual([]);
          expect(new Set(state!.alerts.map(({ rule }) => rule)).size).toBe(state!.alerts.length);
        },
      });
      const versions = new Map<string, number>();
      for (const event of events) {
        if (event.type !== "alert") continue;
        const { id, version, severity, condition, closed, acknowledged } = event.alert;
        expect(version).toBe((versions.get(id) ?? 0) + 1);
        versions.set(id, version);
        expect(rank(condition)).toBeLessThanOrEqual(rank(severity));
        if (event.notify) expect(closed).toBeUndefined();
        if (closed?.how === "recovered" && severity === "critical") expect(acknowledged).toBeDefined();
      }
    });
  });
});

describe("timers", () => {
  test("a tick leaves nothing due, so every loop of them ends", () => {
    onAnyDay((day) => {
      play(day, {
        nextTick: ({ record }) => record.dueAt,
        decide(state, command, archive, env) {
          const decision = decide(ID, state, command, archive, env);
          if (command === TICK) expect(decision.state!.record.dueAt ?? Infinity).toBeGreaterThan(env.now);
          return decision;
        },
      });
    });
  });

  /** Reminders that were missed are made up for by one, so their number, and with it the version, may differ. */
  function outcomeOf({ state, events }: ReturnType<typeof play>) {
    let discharged = false;
    const changes = events.flatMap((event) => {
      if (event.type === "move") discharged = event.encounter.dischargedAt !== undefined;
      // No timer runs to age the scores of a patient who has left.
      if (event.type === "scores" && discharged) return [];
      if (event.type !== "alert") return [`${event.at} ${event.type}`];
      const { id, rule, severity, reminders } = event.alert;
      const repeats = event.kind === "escalated" || (event.kind === "reminded" && reminders);
      return repeats ? [] : [`${event.at} ${id} ${rule} ${event.kind} ${severity}`];
    });
    return {
      changes,
      alerts: asJson(
        state.alerts,
        "version",
        "worsenedVersion",
        "risenVersion",
        "movedVersion",
        "updatedAt",
        "notifiedAt",
        "sent",
      ),
    };
  }

  test("prompt ticks, ticks at any times and no ticks give the same alerts", () => {
    onAnyDay((day) => {
      const random = seeded(SEED);
      const unticked = outcomeOf(play(day));
      expect(outcomeOf(play(day, { nextTick: ({ record }) => record.dueAt }))).toEqual(unticked);
      expect(outcomeOf(play(day, { nextTick: (_, now) => now + Math.ceil(random() ** 4 * 9e6) }))).toEqual(
        unticked,
      );
    });
  });
});

describe("Silence is not recovery", () => {
  test("however long nothing arrives, no alert closes or eases", () => {
    onAnyDay((day) => {
      const { state } = play(day);
      // The end of a plan and a sixteenth birthday change the settings, which may close an alert.
      fc.pre(!state.record.override && !state.record.comfortCare && state.record.birthDate !== "2008-01-02");
      const later = play([...day, { waitMs: 40 * 86_400_000, act: { kind: "resume", pick: 0 } }]).state;
      // So does a baby's growing older, or the end of the 42 days after a birth.
      fc.pre(later.record.fingerprint === state.record.fingerprint);
      for (const { id, severity, condition } of state.alerts.filter(({ closed }) => !closed))
        expect(later.alerts.find((alert) => alert.id === id && !alert.closed)).toMatchObject({
          severity,
          condition,
        });
      expect(later.record.summary.totalsWithExpired.news2).toBe(state.record.summary.totalsWithExpired.news2);
    });
  });
});

describe("Explained", () => {
  test("every alert on readings carries them, as they were stored, and the policy revision", () => {
    onAnyDay((day) => {
      const { events, archive } = play(day);
      const stored = new Map(
        archive.select([ALL_TIME]).map((observation) => [observation.ordinal, observation]),
      );
      for (const event of events) {
        if (event.type !== "alert" || /^(overdue|concern|comfort-care|signal-lost)/.test(event.alert.rule))
          continue;
        const readings = readingsOf(event.alert.evidence);
        expect(event.alert.policyRevision).toBe(POLICY.revision);
        expect(readings).not.toEqual([]);
        for (const { ordinal, code, at } of readings)
          if (ordinal > 0) expect(stored.get(ordinal)).toMatchObject({ code, at });
      }
    });
  });
});
