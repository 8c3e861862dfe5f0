/** Every server stays up through these faults, and the patients whom they do not concern must not feel them. */
import type pg from "pg";
import { DAY_MS, HOUR_MS, SECOND_MS } from "../src/clinical/time.js";
import { shiftDatabaseClock } from "../test/support/clocks.js";
import type { Faults, Mend } from "./faults.js";
import type { PostgresServer } from "./stage/postgres.js";
import type { Replica } from "./stage/replica.js";
import { until } from "./stage/waiting.js";

export const ROWS_LOCKED = "rows locked";
/** A request that was under way on the lost connection fails, whoever it is for. */
export const CONNECTIONS_EXHAUSTED = "connections exhausted";

const SKEW_MS = 90 * SECOND_MS;
const JUMPS_MS = [HOUR_MS, -HOUR_MS, 365 * DAY_MS, -365 * DAY_MS];
const TOO_MANY_CONNECTIONS = "53300";

const END_A_CONNECTION = `
  SELECT pg_terminate_backend((
    SELECT pid FROM pg_stat_activity WHERE application_name = 'wardwatch' ORDER BY random() LIMIT 1))`;

export const CLOCK_STRAINS: Faults = {
  "replica's clock 90 s ahead": ({ victim }) => shiftClock([victim], SKEW_MS, (ms) => victim.shiftClock(ms)),
  "replica's clock jumped": ({ victim, dice }) =>
    shiftClock([victim], dice.pick(JUMPS_MS), (ms) => victim.shiftClock(ms)),
  "PostgreSQL's clock jumped": ({ postgres, replicas, dice }) =>
    shiftClock(replicas, dice.pick(JUMPS_MS), (ms) => shiftDatabaseClock(postgres.primary.url(), ms)),
};

export const STRAINS: Faults = {
  ...CLOCK_STRAINS,
  "heavy callers": async ({ heavyCallers, replicas, dice }) => heavyCallers.start(replicas, dice),
  async [ROWS_LOCKED]({ postgres, toLock }) {
    const session = await postgres.primary.connect();
    await session.query("BEGIN");
    await session.query("SELECT FROM encounters WHERE id = ANY ($1) FOR UPDATE", [toLock]);
    return () => session.end();
  },
  async [CONNECTIONS_EXHAUSTED]({ postgres: { primary } }) {
    const sessions = await takeEveryConnection(primary);
    await sessions[0]?.query(END_A_CONNECTION);
    sessions.push(...(await takeEveryConnection(primary)));
    return () => Promise.all(sessions.map((session) => session.end()));
  },
};

/** The fault has taken hold, and later been mended, only once each replica that it concerns has said so. */
async function shiftClock(
  replicas: readonly Replica[],
  shiftMs: number,
  shift: (ms: number) => unknown,
): Promise<Mend> {
  async function shiftBy(ms: number): Promise<void> {
    await shift(ms);
    for (const replica of replicas) {
      await until(
        `replica ${replica.name} says that the clocks ${ms === 0 ? "agree" : "disagree"}`,
        async () => ((await replica.health())?.clock === undefined) === (ms === 0),
      );
    }
  }
  await shiftBy(shiftMs);
  return () => shiftBy(0);
}

async function takeEveryConnection(server: PostgresServer): Promise<pg.Client[]> {
  const sessions: pg.Client[] = [];
  try {
    for (;;) sessions.push(await server.connect());
  } catch (error) {
    if ((error as { code?: string }).code !== TOO_MANY_CONNECTIONS) throw error;
    return sessions;
  }
}
