import fc from "fast-check";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { checkObservation } from "../../src/clinical/codes/check-input.js";
import { definitionOf } from "../../src/clinical/codes/codes.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../src/clinical/time.js";
import { decide } from "../../src/encounter/decide.js";
import { newRecord } from "../../src/encounter/encounter-record.js";
import { settingsOf } from "../../src/encounter/patient-settings.js";
import { Archive, LONGEST_SHORT_STAY, NotLoaded } from "../../src/encounter/record/archive.js";
import { unionOf } from "../../src/encounter/record/needs.js";
import { derive, deriveMore } from "../../src/encounter/state.js";
import { Loader } from "../../src/engine/commit/loader.js";
import { readCatchUp } from "../../src/engine/state/catch-up.js";
import { readLookBack } from "../../src/engine/state/look-back.js";
import type { StampedState } from "../../src/engine/state/snapshots.js";
import { Policy } from "../../src/policy/policy.js";
import { arraysOf, namesOf, selectRows } from "../../src/postgres/columns.js";
import { PostgresHosts } from "../../src/postgres/connect.js";
import { OBSERVATION_COLUMNS } from "../../src/postgres/rows.js";
import { openPostgres, type Postgres } from "../../src/postgres/stores.js";
import { family, readingOf, wardDay } from "../encounter/arbitrary.js";
import { asJson, ID, SEED, STAFF, START } from "../encounter/fixtures.js";
import { POLICY, play } from "../encounter/ward-day.js";
import { createStores, type Stores } from "../support/servers.js";

const SCALE = Number(process.env.PROPERTY_RUNS ?? 100) / 100;

let stores: Stores;
let postgres: Postgres;
beforeAll(async () => {
  const log = pino({ level: "silent" });
  stores = await createStores();
  postgres = await openPostgres(new PostgresHosts(stores.databaseUrl), log, () => false);
});
afterAll(async () => {
  await postgres.close();
  await stores.drop();
});

/** Only a reading of the same instant starts from the memory before it, and that drops what is over a day old. */
function comparable(chart) {
  const { pressure } = chart.tracks;
  const before = pressure?.before.filter(({ at }) => pressure.at - at < DAY_MS);
  return asJson({ ...chart, tracks: { ...chart.tracks, pressure: pressure && { ...pressure, before } } });
}

const instant = fc
  .tuple(
    fc.constantFrom(0, 0, 1, 1, 2, 8, 40).map((days) => days * DAY_MS),
    fc.constantFrom(0, 0, 0, 1, 6, 23).map((hours) => hours * HOUR_MS),
    fc.constantFrom(0, 0, 0.5, 1, 9, 30, 31).map((minutes) => minutes * MINUTE_MS),
  )
  .map((ages) => ages.reduce((at, ageMs) => at - ageMs, START));

const rowsOf = (codes) =>
  fc.record({
    inputs: fc.array(readingOf(codes), { minLength: 1, maxLength: 4 }),
    at: instant,
    kind: fc.constantFrom("sent", "sent", "sent", "median", "median", "spot", "doubtful"),
    lateMs: fc.constantFrom(0, 0, 0, 2 * DAY_MS),
    retractedAfterMs: fc.constantFrom(undefined, undefined, undefined, HOUR_MS, 3 * DAY_MS),
  });

const windows = fc.record({
  trend_longest: fc.constantFrom("9m", "30m", "1h", "4h"),
  charted_hold: fc.constantFrom("0s", "15m", "4h"),
  gcs_parts: fc.constantFrom("1s", "10m", "4h"),
  fio2: fc.constantFrom("5m", "24h"),
});

function toStored(encounterId, sets) {
  return sets
    .flatMap(({ inputs, ...set }) => inputs.map((input) => ({ input, ...set })))
    .map(({ input, at, kind, lateMs, retractedAfterMs }, index) => {
      const context = { now: START, vocabulary: POLICY.vocabulary };
      const content = checkObservation({ ...input, encounterId, observedAt: at }, context);
      const isMedian = kind === "median" && definitionOf(content.code).continuous && !content.absent;
      const receivedAt = at + lateMs;
      return {
        ...content,
        encounterId,
        ordinal: index + 1,
        step: 1,
        receivedAt,
        origin: isMedian ? "median" : "sent",
        provenance: kind === "spot" || kind === "doubtful" ? { [kind]: true } : undefined,
        retracted: retractedAfterMs && { ...STAFF, at: receivedAt + retractedAfterMs },
      };
    });
}

async function lookedBack(query, before) {
  const derived = derive([], query.settings);
  let rows = 0;
  for await (const page of readLookBack(postgres.stores.observations, query, before)) {
    deriveMore(derived, page, query.settings);
    rows += page.length;
  }
  return { ...derived, rows };
}

describe("Cache-free", () => {
  it("a look-back gives the chart of the whole stay, at any time and as known at any time", async () => {
    const insert = `INSERT INTO observations (${namesOf(OBSERVATION_COLUMNS)}) ${selectRows(OBSERVATION_COLUMNS)}`;
    // These are the codes whose history is cut short, so a stay of them alone often meets the edge of a window.
    const bounded = fc.constantFrom(
      ["MAP", "SYSTOLIC_BP", "DIASTOLIC_BP"],
      ["SYSTOLIC_BP", "DIASTOLIC_BP"],
      ["HEART_RATE"],
    );
    const stay = fc
      .oneof(family, bounded)
      .chain((codes) => fc.array(rowsOf(codes), { minLength: 1, maxLength: 60, size: "max" }));
    let [runs, skipped] = [0, 0];
    await fc.assert(
      fc.asyncProperty(stay, windows, instant, async (sets, own, at) => {
        const encounterId = `stay-${runs++}`;
        const all = toStored(encounterId, sets);
        await postgres.database.query(insert, arraysOf(OBSERVATION_COLUMNS, all));
        const policy = new Policy(1, { hospital: { windows: own } });
        const settings = settingsOf(newRecord(encounterId, START), policy, START);
        const chartOf = (observations) => comparable(derive(observations, settings).chart);

        const cold = await lookedBack({ encounterId, settings }, Infinity);
        expect(comparable(cold.chart)).toEqual(chartOf(all));
        expect(cold.sentUpTo).toEqual(derive(all, settings).sentUpTo);
        skipped += all.filter(({ retracted }) => !retracted).length - cold.rows > 0 ? 1 : 0;

        const past = await lookedBack({ encounterId, settings }, at);
        expect(comparable(past.chart)).toEqual(chartOf(all.filter((each) => each.at < at)));

        const known = all
          .filter(({ receivedAt }) => receivedAt <= at)
          .map((each) => (each.retracted?.at > at ? { ...each, retracted: undefined } : each));
        const asKnown = await lookedBack({ encounterId, settings, knownAt: at }, at + 1);
        expect(comparable(asKnown.chart)).toEqual(chartOf(known));
      }),
      { seed: SEED, numRuns: 150 * SCALE },
    );
    expect(skipped).toBeGreaterThan(runs / 4);
  });

  it("a long stay that is read in parts is decided as it would be if it were rebuilt from its start", async () => {
    const { encounters, observations } = postgres.stores;
    let [stamp, rebuilds] = [0, 0];
    await fc.assert(
      fc.asyncProperty(wardDay, async (day) => {
        await postgres.database.query(
          "DELETE FROM observations; DELETE FROM samples; DELETE FROM alerts; DELETE FROM encounters",
        );
        const steps = stepsOfLongStay(day);
        let stored: StampedState | undefined;
        const states = { read: async () => new Map(stored ? [[ID, stored]] : []) };
        const loader = new Loader(encounters, observations, states, { current: POLICY });
        for (const { command, env, expected } of steps) {
          let [archive, need, decision] = [new Archive(), undefined, undefined];
          while (decision === undefined) {
            try {
              decision = decide(ID, stored?.state, command, archive, env);
            } catch (error) {
              if (!(error instanceof NotLoaded)) throw error;
              need = unionOf(need, error.need);
              rebuilds += error.need.rebuilds?.length ?? 0;
              const request = { encounterId: ID, waitingFor: need, jobs: [{ command }] };
              archive = (await loader.loadLongStay(request)).loaded.get(request).archive;
            }
          }
          expect(need?.observationsSince).toBeUndefined();
          const state = asLongStay(decision.state);
          expect(asJson(decision.changes)).toEqual(asJson(expected.changes));
          expect(asJson(state.record)).toEqual(asJson(expected.state.record));
          expect(comparable(state.derived.chart)).toEqual(comparable(expected.state.derived.chart));
          const { changes } = decision;
          // Only a write to the archive can change what a later decision loads.
          if (
            Object.values({ ...changes, events: [], actions: [] }).some((each) => each.length > 0) ||
            !stored
          ) {
            const expected = stored && { stamp, record: stored.state.record };
            await encounters.prepare(++stamp, env.now, [
              { expected, record: state.record, changes: [changes] },
            ])();
          }
          stored = { stamp, state };
        }
      }),
      { seed: SEED, numRuns: 40 * SCALE },
    );
    expect(rebuilds).toBeGreaterThan(20);
  });

  it("catching up from an earlier state gives the later one, and is refused for a history that was lost", async () => {
    const { encounters, observations } = postgres.stores;
    let [stamp, readingsAdded] = [0, 0];
    await fc.assert(
      fc.asyncProperty(wardDay, async (day) => {
        await postgres.database.query(
          "DELETE FROM observations; DELETE FROM samples; DELETE FROM alerts; DELETE FROM encounters",
        );
        const states = [];
        for (const {
          env,
          expected: { state, changes },
        } of stepsOfLongStay(day)) {
          const expected = states.length > 0 ? { stamp, record: states.at(-1).record } : undefined;
          await encounters.prepare(++stamp, env.now, [
            { expected, record: state.record, changes: [changes] },
          ])();
          for (const earlier of states.slice(-3)) {
            const before = asJson(earlier);
            const found = await readCatchUp(observations, earlier, state.record);
            if (found === undefined) continue;
            readingsAdded += found.observations.length;
            deriveMore(found.derived, found.observations, settingsOf(state.record, env.policy, env.now));
            expect(comparable(found.derived.chart)).toEqual(comparable(state.derived.chart));
            expect(found.derived.sentUpTo).toEqual(state.derived.sentUpTo);
            expect(asJson(earlier)).toEqual(before);
            const lost = { ...earlier, record: { ...earlier.record, decidedAt: START - DAY_MS } };
            expect(await readCatchUp(observations, lost, state.record)).toBeUndefined();
          }
          states.push(state);
        }
      }),
      { seed: SEED, numRuns: 20 * SCALE },
    );
    expect(readingsAdded).toBeGreaterThan(20);
  });
});

/** Numbering a stay's observations from the limit makes it long without making it slow. */
function asLongStay(state) {
  const observationCount = Math.max(state.record.observationCount, LONGEST_SHORT_STAY + 1);
  return { ...state, record: { ...state.record, observationCount } };
}

/** Plays a day with the whole stay in memory and no checkpoint. */
function stepsOfLongStay(day) {
  const steps = [];
  play(day, {
    decide(state, sent, archive, env) {
      const own = (state?.record.observationCount ?? 0) - LONGEST_SHORT_STAY - 1;
      const command = sent.ordinal
        ? { ...sent, ordinal: LONGEST_SHORT_STAY + 2 + (sent.ordinal % (own || 1)) }
        : sent;
      const from = state && { ...state, derived: { ...state.derived, checkpoints: [] } };
      const decision = decide(ID, from, command, archive, env);
      const expected = { ...decision, state: asLongStay(decision.state) };
      steps.push({ command, env, expected });
      return expected;
    },
  });
  return steps;
}
