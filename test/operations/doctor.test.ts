import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { makeDiskFillable, setDiskFull } from "../../drill/stage/disk.js";
import { PostgresServer } from "../../drill/stage/postgres.js";
import { RedisServer } from "../../drill/stage/redis.js";
import { Stage } from "../../drill/stage/stage.js";
import { examinePostgres } from "../../src/cli/doctor/postgres.js";
import { examineRedis } from "../../src/cli/doctor/redis.js";
import type { Finding } from "../../src/engine/findings.js";
import { findPostgres, findRedis } from "../../src/local/programs.js";
import { PostgresHosts } from "../../src/postgres/connect.js";
import { migrate } from "../../src/postgres/migrate.js";
import { rowsOf, scratchFolder, wardwatch } from "../cli/run.js";
import { eventually } from "../support/listener.js";
import { MINUTE } from "../support/readings.js";

const PARTITIONS = "SELECT make_samples_partition(current_date + day) FROM generate_series(-1, 3) day";

function byCheck(findings: Finding[]) {
  return Object.fromEntries(findings.map(({ check, status, found }) => [check, `${status}: ${found}`]));
}

function doctor(env: Record<string, string>, ...args: string[]) {
  for (const [name, value] of Object.entries({ DATABASE_URL: "", REDIS_URL: "", ...env }))
    vi.stubEnv(name, value);
  return wardwatch("doctor", ...args).finally(() => vi.unstubAllEnvs());
}

describe.skipIf(!findPostgres() || !findRedis())("the doctor", () => {
  let stage: Stage;
  let postgres: PostgresServer;
  const examine = async (url = postgres.url(), clock = Date.now) =>
    byCheck(await examinePostgres(url, clock));

  beforeAll(async () => {
    stage = new Stage();
    postgres = await PostgresServer.create(stage);
    await postgres.start();
    await migrate(new PostgresHosts(postgres.url()), pino({ level: "silent" }));
    await postgres.query(PARTITIONS);
  });
  afterAll(() => stage.close());

  async function alter(name: string, value: string | undefined) {
    await postgres.query(
      `ALTER SYSTEM ${value === undefined ? `RESET ${name}` : `SET ${name} = '${value}'`}`,
    );
    await postgres.query("SELECT pg_reload_conf()");
    const sql = `SELECT setting = ${value === undefined ? "boot_val" : `'${value}'`} AS done FROM pg_settings WHERE name = '${name}'`;
    await eventually(() => postgres.query(sql)).toEqual([{ done: true }]);
  }

  function set(name: string, value: string) {
    onTestFinished(() => alter(name, undefined));
    return alter(name, value);
  }

  async function change(sql: string, undo: string) {
    await postgres.query(sql);
    onTestFinished(async () => void (await postgres.query(undo)));
  }

  async function newRedis() {
    const redis = new RedisServer(stage, await stage.freePort(), "hunter2");
    await redis.start();
    onTestFinished(async () => void (await redis.actor.stop()));
    await redis.call("CONFIG", "SET", "maxmemory", "200mb");
    await redis.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    // A busy machine can make any command slow.
    await redis.call("CONFIG", "SET", "slowlog-log-slower-than", -1);
    await redis.call("SLOWLOG", "RESET");
    return { redis, examine: async () => byCheck(await examineRedis(redis.url, "wardwatch:")) };
  }

  test.each([
    ["fsync", "off", "fsync", /^fail/],
    ["full_page_writes", "off", "full_page_writes", /^fail/],
    ["synchronous_commit", "off", "synchronous_commit", /^warn/],
    ["default_transaction_read_only", "on", "postgres", /^fail: read-only/],
    ["synchronous_standby_names", "ANY 2 (a, b)", "replication", /^fail: .*0 connected, 2 needed/],
  ])("finds %s = %s", async (name, value, check, expected) => {
    await set(name, value);
    expect((await examine())[check]).toMatch(expected);
  });

  test("fails on a full disk", async () => {
    await makeDiskFillable(postgres);
    onTestFinished(async () => void (await postgres.query("DROP SCHEMA disk CASCADE")));
    await setDiskFull(postgres, true);
    const { status, stdout } = await doctor({ DATABASE_URL: postgres.url() });
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^disk +fail +full/m)]);
  });

  test("passes a sound deployment, and only with a synchronous standby", async () => {
    const env = { DATABASE_URL: postgres.url(), REDIS_URL: (await newRedis()).redis.url };
    const alone = await doctor(env);
    expect(alone.status).toBe(0);
    expect(alone.stdout).toMatch(
      /^replication +warn +no standby:.*^replication: Add a synchronous standby/ms,
    );
    expect((await doctor(env, "--strict")).status).toBe(1);

    await change("CREATE ROLE plain LOGIN PASSWORD 'plain'", "DROP ROLE plain");
    const standby = await postgres.copy();
    await standby.start();
    await eventually(async () => (await examine()).replication).toMatch(/^warn: no standby is synchronous/);
    await set("synchronous_standby_names", "*");
    await eventually(async () => (await examine()).replication).toMatch(/^ok/);
    const sound = await doctor(env, "--strict", "--format", "json");
    expect(JSON.parse(sound.stdout).map(({ status }: Finding) => status)).toEqual(Array(20).fill("ok"));
    expect(sound.status).toBe(0);

    expect((await examine(standby.url())).postgres).toMatch(/^fail: read-only/);
    expect(await examine(`postgresql://plain:plain@127.0.0.1:${postgres.port}/postgres`)).toMatchObject({
      fsync: "ok: on",
      replication: expect.stringMatching(/^warn: this role may not/),
      timers: expect.stringMatching(/^warn: not checked: permission denied/),
    });
    await set("synchronous_commit", "local");
    expect((await examine()).synchronous_commit).toMatch(/^fail: local/);
    await standby.destroy();
  });

  test("finds a clock that is wrong either way", async () => {
    expect((await examine(undefined, () => Date.now() + 5 * MINUTE)).clock).toMatch(/^fail: .* ahead of/);
    expect((await examine(undefined, () => Date.now() - 5 * MINUTE)).clock).toMatch(/^fail: .* behind/);
  });

  test("finds migrations that are pending, or newer than this release", async () => {
    await change(
      "CREATE TABLE saved AS TABLE migrations; DELETE FROM migrations WHERE name = '002_access'",
      "TRUNCATE migrations; INSERT INTO migrations TABLE saved; DROP TABLE saved",
    );
    expect((await examine()).migrations).toBe("warn: pending: 002_access");
    await postgres.query("INSERT INTO migrations (name, run_on) VALUES ('999_future', now())");
    expect((await examine()).migrations).toBe("fail: newer than this release: 999_future");
    const empty = await examine(postgres.url().replace(/postgres$/, "template1"));
    expect(empty.migrations).toMatch(/^warn: Wardwatch's tables are not/);
  });

  test("finds missing partitions and late timers", async () => {
    await change("SELECT drop_samples_before(current_date + 9)", PARTITIONS);
    await change(
      "INSERT INTO encounters VALUES ('E1', 1, NULL, now() - interval '10 minutes', 1, NULL, 'north', true, '{}')",
      "DELETE FROM encounters",
    );
    expect(await examine()).toMatchObject({
      partitions: expect.stringMatching(/^warn: none for the samples of \S+ or \S+$/),
      timers: expect.stringMatching(/^fail: \d{3} s behind/),
    });
  });

  test("finds a Redis with no limit, no room, no eviction or no primary", async () => {
    const { redis, examine } = await newRedis();
    await redis.call("CONFIG", "SET", "maxmemory", "0");
    await redis.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
    expect(await examine()).toMatchObject({
      redis_memory: expect.stringMatching(/^warn: .*no limit/),
      redis_eviction: expect.stringMatching(/^warn: noeviction/),
    });
    await redis.call("SETRANGE", "filler", 5 * 2 ** 20, "x");
    await redis.call("CONFIG", "SET", "maxmemory", "5mb");
    expect((await examine()).redis_memory).toMatch(/^warn: \d+ MB of 5 MB/);
    await redis.call("REPLICAOF", "127.0.0.1", await stage.freePort());
    expect((await examine()).redis).toMatch(/^fail: this is a read-only replica/);
  });

  test("finds slow commands and big keys, and names no patient", async () => {
    const { redis, examine } = await newRedis();
    const key = "wardwatch:encounter:secret-1";
    await redis.call("SETRANGE", key, 9 * 2 ** 20, "x");
    await redis.call("CONFIG", "SET", "slowlog-log-slower-than", 10_000);
    const spin = `local function now() local t = redis.call('TIME') return t[1] + t[2] / 1e6 end
      local start = now() while now() < start + 0.12 do end`;
    await redis.call("EVAL", spin, 1, key);
    const findings = await examine();
    expect(findings.redis_slow_log).toMatch(/^warn: .*EVAL/);
    expect(findings.redis_big_keys).toMatch(/^warn: 1 over 8 MB among all 1 keys.*wardwatch:encounter:\*/);
    expect(JSON.stringify(findings)).not.toContain("secret");

    await redis.call("EVAL", "for i = 1, 30000 do redis.call('SET', 'k' .. i, '') end", 0);
    expect((await examine()).redis_big_keys).toMatch(/among the first 20\d{3} keys/);
  });

  test("goes on past commands that Redis denies", async () => {
    const { redis, examine } = await newRedis();
    await redis.call("SET", "wardwatch:encounter:secret-1", "x");
    await redis.call("ACL", "SETUSER", "default", "-slowlog", "-memory");
    expect(await examine()).toMatchObject({
      redis_eviction: "ok: allkeys-lru",
      redis_slow_log: "warn: not checked: Redis refused SLOWLOG (NOPERM)",
      redis_big_keys: "warn: not checked: Redis refused MEMORY (NOPERM)",
    });
  });

  test("reports servers that it cannot reach, and never a password", async () => {
    const closed = `127.0.0.1:${await stage.freePort()}`;
    const { redis } = await newRedis();
    const cases = [
      [`postgresql://a:hunter3@${closed}/a`, `redis://:hunter3@${closed}`, /ECONNREFUSED.*ECONNREFUSED/s],
      [
        `postgresql://a:hunter3@127.0.0.1:${postgres.port}/a`,
        redis.url.replace("hunter2", "hunter3"),
        /authentication failed.*WRONGPASS/s,
      ],
      ["postgresql://a:hunter3@[/a", `redis+sentinel://:hunter3@${closed}/a`, /Invalid URL.*sentinels/s],
    ] as const;
    for (const [DATABASE_URL, REDIS_URL, causes] of cases) {
      const { status, stdout, stderr } = await doctor({ DATABASE_URL, REDIS_URL }, "--format", "csv");
      expect(rowsOf(stdout)).toMatchObject([
        { check: "postgres", status: "fail" },
        { check: "redis", status: "fail" },
      ]);
      expect(stdout).toMatch(causes);
      expect(stdout + stderr).not.toContain("hunter");
      expect(status).toBe(1);
    }
    const stopped = await doctor({}, "--data-dir", scratchFolder());
    expect(stopped).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("no private servers are running"),
    });
  });
});
