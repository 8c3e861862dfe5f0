import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { createMigratedStores, createStores } from "../support/servers.js";
import { query } from "./fixtures.js";

test("each test's stores are its own, and dropping them leaves the others alone", async () => {
  const [mine, other] = await Promise.all([createStores(), createStores()]);
  const redis = new Redis(mine.redisUrl);
  onTestFinished(() => redis.disconnect());
  await query(mine.databaseUrl, "CREATE TABLE beds (id int)");
  await redis.mset(`${mine.redisPrefix}bed`, "1", `${other.redisPrefix}bed`, "2");
  expect(await query(other.databaseUrl, "SELECT to_regclass('beds') AS beds")).toEqual([{ beds: null }]);

  await mine.drop();
  await expect(query(mine.databaseUrl, "SELECT 1")).rejects.toThrow(/does not exist/);
  expect(await redis.mget(`${mine.redisPrefix}bed`, `${other.redisPrefix}bed`)).toEqual([null, "2"]);
  await other.drop();
});

test("copies of the migrated database each start a log of their own", async () => {
  const copies = await Promise.all([createMigratedStores(), createMigratedStores()]);
  for (const { drop } of copies) onTestFinished(drop);
  const firstEntry = "SELECT stamp FROM log_head JOIN events USING (seq, stamp)";
  const entries = await Promise.all(copies.map(({ databaseUrl }) => query(databaseUrl, firstEntry)));
  expect(new Set(entries.flat().map(({ stamp }) => stamp)).size).toBe(2);
});
