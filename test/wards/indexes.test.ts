import fc from "fast-check";
import type { Redis } from "ioredis";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { type BoardIndex, INDEXES } from "../../src/board/indexes.js";
import { Rankings } from "../../src/board/rankings.js";
import { type BoardQuery, idIn } from "../../src/board/sort-key.js";
import { BoardOrder, Code, ConnectError } from "../../src/client/index.js";
import { PostgresBoard } from "../../src/postgres/board/board.js";
import { Database } from "../../src/postgres/database.js";
import { RowDecoder } from "../../src/postgres/decoding/row-decoder.js";
import { RedisBoardIndexes } from "../../src/redis/board-indexes.js";
import { eventually } from "../support/listener.js";
import { HOUR, MINUTE, normalSet, readings } from "../support/readings.js";
import { idsOf, openHospital, redisOf, sql } from "./fixtures.js";

type Hospital = Awaited<ReturnType<typeof openHospital>>;

const log = pino({ level: "silent" });
const EVERYONE: BoardQuery = { index: INDEXES.worst, groups: undefined, limit: 1000 };

/** The service's own parts on the service's own keys, so that a test can tell which store answered. */
function rankingsOf({ stores }: Hospital, redis: Redis, declared?: BoardIndex[]) {
  const database = Database.open(stores.databaseUrl, log, 2);
  const store = new PostgresBoard(database, new RowDecoder(database, log));
  const indexes = new RedisBoardIndexes(redis, stores.redisPrefix, declared);
  const rankings = new Rankings(store, indexes, log);
  onTestFinished(async () => {
    await rankings.repair.stop();
    await database.close();
  });
  async function fromRedis(query: BoardQuery) {
    let found = await rankings.fromIndexes(query);
    if (found === undefined) {
      await eventually(async () => {
        await rankings.repair.run();
        found = await rankings.fromIndexes(query);
        return found;
      }).toBeDefined();
    }
    return found;
  }
  return { store, indexes, rankings, fromRedis };
}

// The last two sort one way as UTF-8 and the other as UTF-16.
const patient = fc.constantFrom("a", "a b", "a/", "B", "\uff5e", "\u{1f600}");
const WARDS = ["north", "north 2", "/", "unassigned"];
const ward = fc.constantFrom(...WARDS);
const vitals = fc.record(
  {
    HEART_RATE: fc.constantFrom(70, 95, 125, 155),
    RESP_RATE: fc.constantFrom(16, 22, 32),
    SYSTOLIC_BP: fc.constantFrom(120, 100, 70),
    PLATELETS: fc.constantFrom(200, 90, 15),
    GCS_TOTAL: fc.constantFrom(15, 12),
    POTASSIUM: fc.constantFrom(4, 7),
  },
  { requiredKeys: ["HEART_RATE"] },
);
const KINDS = [
  "admit",
  "set",
  "set",
  "late",
  "transfer",
  "discharge",
  "undo",
  "acknowledge",
  "close",
  "retract",
  "pause",
  "age",
  "wait",
  "wait",
] as const;
const command = fc.record({
  kind: fc.constantFrom(...KINDS),
  encounterId: patient,
  wardId: ward,
  vitals,
  durationMs: fc.constantFrom(MINUTE, 20 * MINUTE, 5 * HOUR, 25 * HOUR),
});
type Command = typeof command extends fc.Arbitrary<infer Value> ? Value : never;

async function carryOut(
  { client, clock, advance }: Hospital,
  { kind, encounterId, wardId, vitals, durationMs }: Command,
) {
  const { encounters, scoring } = client;
  const signed = { encounterId, reason: "test" };
  const firstAlert = async () =>
    (await scoring.listAlerts({ encounterId })).alerts[0] ?? { id: "none", version: 1 };
  const actions = {
    admit: () => encounters.admitEncounter({ encounterId, wardId }),
    set: () => scoring.ingest({ observations: normalSet(encounterId, clock(), vitals) }),
    late: () => scoring.ingest({ observations: readings(encounterId, clock() - durationMs, vitals) }),
    transfer: () => encounters.transferEncounter({ encounterId, wardId }),
    discharge: () => encounters.dischargeEncounter(signed),
    undo: () => encounters.undoDischarge(signed),
    acknowledge: () =>
      firstAlert().then(({ id, version }) => scoring.acknowledgeAlert({ alertId: id, version })),
    close: () => firstAlert().then(({ id }) => scoring.closeAlert({ alertId: id, reason: "test" })),
    async retract() {
      const { observations } = await encounters.listObservations({
        encounterId,
        omitRetracted: true,
        codes: ["HEART_RATE"],
      });
      await encounters.retractObservation({
        observationId: observations.at(-1)?.observationId ?? "none",
        reason: "test",
      });
    },
    pause: () => encounters.pauseMonitoring(signed),
    age: () => encounters.updateEncounter({ encounterId, pregnant: durationMs > HOUR }),
    wait: () => advance(durationMs),
  };
  await actions[kind]().catch((error: unknown) => {
    if (![Code.NotFound, Code.FailedPrecondition].includes(ConnectError.from(error).code)) throw error;
  });
}

test("after any commands, and with any one key deleted, the board from Redis is the board from PostgreSQL", async () => {
  const hospital = await openHospital();
  const withoutRedis = await hospital.addReplica({ redisUrl: undefined });
  const redis = redisOf(hospital);
  const { rankings, fromRedis } = rankingsOf(hospital, redis);
  const query = fc.record({
    groups: fc.option(fc.subarray(WARDS, { minLength: 1 }), { nil: undefined }),
    min: fc.option(fc.nat(4), { nil: undefined }),
    limit: fc.integer({ min: 1, max: 7 }),
  });
  const deleted = new Set<string>();
  let runs = 0;

  const property = fc.asyncProperty(
    fc.array(command, { minLength: 3, maxLength: 8 }),
    query,
    async (commands, wanted) => {
      for (const each of commands) {
        await carryOut(hospital, each);
        await fromRedis(EVERYONE);
      }
      for (const index of Object.values(INDEXES)) {
        const page = await rankings.fromRecord({ index, ...wanted });
        for (const asked of [
          { ...EVERYONE, index },
          { index, ...wanted },
          { index, ...wanted, after: page.keys[0] },
        ]) {
          expect(await fromRedis(asked)).toMatchObject(await rankings.fromRecord(asked));
        }
      }

      const keys = (await redis.keys(`${hospital.stores.redisPrefix}*`)).sort();
      const key = keys.find((each) => !deleted.has(each)) ?? keys[runs++ % keys.length] ?? "";
      deleted.add(key);
      await redis.del(key);
      for (const order of [0, 1, 2, 3, 4, 5]) {
        const request = { order, wardIds: wanted.groups ?? [], pageSize: wanted.limit };
        expect(await hospital.client.encounters.listBoard(request)).toEqual(
          await withoutRedis.client.encounters.listBoard(request),
        );
      }
    },
  );
  // Each run goes on from the hospital that the last one left, so a failure cannot be shrunk.
  await fc.assert(property, { seed: 20260301, numRuns: 24, endOnFailure: true });
  expect([...deleted].filter((key) => key.includes(":board:"))).toHaveLength(Object.keys(INDEXES).length + 2);
  expect(hospital.first.errors).toEqual([]);
});

test("an index that is old, foreign, cut short or of the wrong type is never believed, and is put right", async () => {
  const hospital = await openHospital();
  const redis = redisOf(hospital);
  const { rankings, indexes, store, fromRedis } = rankingsOf(hospital, redis);
  await hospital.admit("a", "north");
  const old = await store.readRows(undefined);
  await hospital.admit("b", "north", { HEART_RATE: 155 });
  await fromRedis(EVERYONE);
  const [worst = ""] = await redis.keys(`${hospital.stores.redisPrefix}board:*:by-worst`);
  const { head } = await store.readRows(undefined);

  for (const spoil of [
    () => indexes.rebuild(async () => old),
    () => indexes.rebuild(async () => ({ ...old, head: { ...head, stamp: 1 } })),
    () => indexes.rebuild(async () => ({ ...old, head: { ...head, seq: head.seq + 1 } })),
    () => redis.zpopmin(worst),
    () => redis.set(worst, "text"),
    () => redis.set(worst.replace("by-worst", "meta"), "text"),
    // A write that lands late.
    () => indexes.advance(old.head, { ...old, gone: ["b"] }),
  ]) {
    await spoil();
    expect((await rankings.rank(EVERYONE)).keys.map(idIn)).toEqual(["b", "a"]);
    await eventually(async () => (await rankings.fromIndexes(EVERYONE))?.keys.map(idIn)).toEqual(["b", "a"]);
  }
  await sql(hospital, "UPDATE log_head SET oldest_seq = seq");
  expect(await store.readChanges(old.head, { entries: 1000, encounters: 1000 })).toBeUndefined();
});

test("a newly declared index fills itself from the patients that there are", async () => {
  const hospital = await openHospital();
  const ids = Array.from({ length: 1100 }, (_, index) => `e${index}`);
  const observations = ids.flatMap((id, index) =>
    readings(id, hospital.clock(), { GCS_TOTAL: index < 2 ? 14 - index : 15 }),
  );
  await hospital.client.scoring.ingest({ observations });
  const index: BoardIndex = {
    name: "drowsy",
    where: ({ totals: { gcs = 15 } }) => gcs < 15,
    groupBy: ({ severity = "none" }) => severity,
    orderBy: ({ totals }) => totals.gcs,
    first: "lowest",
  };
  const { rankings, fromRedis } = rankingsOf(hospital, redisOf(hospital), [index]);
  const query = { index, groups: ["none", "warning", "critical"], limit: 10 };
  for (const found of [await rankings.rank(query), await fromRedis(query)]) {
    expect([found?.keys.map(idIn), found?.count, found?.unassigned]).toEqual([["e1", "e0"], 2, 1100]);
  }
});

test("the board answers while Redis refuses every write, as a full one does", async () => {
  const hospital = await openHospital();
  const redis = redisOf(hospital);
  const user = hospital.stores.redisPrefix.replace(":", "");
  await redis.acl("SETUSER", user, "on", ">secret", "~*", "&*", "+@all");
  onTestFinished(async () => void (await redis.acl("DELUSER", user)));
  const url = new URL(hospital.stores.redisUrl);
  Object.assign(url, { username: user, password: "secret" });
  const { client, errors } = await hospital.addReplica({ redisUrl: url.href });
  const list = async () => idsOf((await client.encounters.listBoard({ order: BoardOrder.NEWS2 })).entries);
  await hospital.admit("a", "north");
  await rankingsOf(hospital, redis).fromRedis(EVERYONE);

  // The script now fails halfway.
  await redis.acl("SETUSER", user, "-zadd");
  await hospital.admit("b", "north", { HEART_RATE: 95 });
  for (let read = 0; read < 5; read++) expect(await list()).toEqual(["b", "a"]);
  expect((await redis.acl("LOG")).flat()).toContain(user);
  expect(errors).toEqual([]);
});
