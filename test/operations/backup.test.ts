import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Redis } from "ioredis";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { PostgresServer } from "../../drill/stage/postgres.js";
import { Stage } from "../../drill/stage/stage.js";
import { Code, connect, Role, type WardwatchClient } from "../../src/client/index.js";
import { fromCursor } from "../../src/engine/log/cursor.js";
import { chooseClientFolder } from "../../src/local/client-programs.js";
import { findPostgres } from "../../src/local/programs.js";
import { scratchFolder, start, wardwatch } from "../cli/run.js";
import { createCertificates } from "../support/certificates.js";
import { eventually, listenTo } from "../support/listener.js";
import { MINUTE, normalSet, readings, samples } from "../support/readings.js";
import { createStores } from "../support/servers.js";
import { startReplica } from "../support/service.js";

type Env = Record<string, string>;

const ADMIN_KEY = "k".repeat(32);
const PASSWORD = "p@ss:w/rd'1";
const DOCS = readFileSync(new URL("../../docs/backup.md", import.meta.url), "utf8");

/** Runs a line of the docs as a process, with its file in `folder`. */
async function runDocumented(line: string, folder: string, env: Env) {
  expect(DOCS.split("\n")).toContain(line);
  const args = line.split(" ").map((word) => (word.endsWith(".dump") ? join(folder, word) : word));
  const outcome = await start(args.slice(1), env).ended;
  expect(outcome.status, outcome.stdout + outcome.stderr).toBe(0);
  return outcome;
}

async function serve(env: Env) {
  const running = start(["serve", "--grpc-port", "0", "--http-port", "0"], env);
  const ready = () => /"grpcPort":(\d+)/.exec(running.stdout)?.[1];
  await expect.poll(() => ready() !== undefined || running.status !== null, { timeout: 90_000 }).toBe(true);
  expect(ready(), running.stderr).toBeDefined();
  const clientOf = (token: string) => {
    const client = connect({ address: `127.0.0.1:${ready()}`, token });
    onTestFinished(() => client.close());
    return client;
  };
  const stop = async () => {
    running.child.kill();
    await running.ended;
  };
  return { client: clientOf(ADMIN_KEY), clientOf, stop };
}

/** What callers can read, and time alone will not change. */
async function recordOf(client: WardwatchClient, at: number) {
  const encounterId = "E1";
  const period = { since: timestampFromMs(at - 10 * MINUTE), until: timestampFromMs(at + 10 * MINUTE) };
  return {
    observations: (await client.encounters.listObservations({ encounterId })).observations,
    series: (await client.scoring.listSamples({ encounterId, code: "HEART_RATE", ...period })).series,
    alerts: (await client.scoring.listAlerts({ includeClosed: true })).alerts,
    news2: (await client.scoring.getScores({ encounterId })).scores?.news2,
    board: (await client.encounters.listBoard({})).entries.map(({ encounter }) => encounter),
    policy: (await client.policy.getPolicy({})).policy,
    keys: (await client.access.listKeys({})).keys,
  };
}

async function amendPolicy(client: WardwatchClient, comment: string) {
  const { yaml, revision } = (await client.policy.getPolicy({})).policy!;
  await client.policy.updatePolicy({
    yaml: `# ${comment}\n${yaml}`,
    baseRevision: revision,
    reason: comment,
  });
}

async function cursorNow(client: WardwatchClient) {
  const listener = await listenTo(client);
  listener.close();
  return listener.cursor();
}

function inProcess(env: Env, ...args: string[]) {
  for (const [name, value] of Object.entries({ DATABASE_URL: "", ...env })) vi.stubEnv(name, value);
  return wardwatch(...args).finally(() => vi.unstubAllEnvs());
}

describe.skipIf(!findPostgres())("backup and restore", () => {
  let stage: Stage;
  let postgres: PostgresServer;
  let certificates: ReturnType<typeof createCertificates>;
  let databases = 0;

  beforeAll(async () => {
    stage = new Stage();
    certificates = createCertificates();
    postgres = await PostgresServer.create(stage);
    await postgres.start({
      ssl: "on",
      ssl_cert_file: postgres.giveFile("crt", certificates.server.cert),
      ssl_key_file: postgres.giveFile("key", certificates.server.key),
    });
    await postgres.query(`CREATE ROLE app LOGIN PASSWORD $$${PASSWORD}$$`);
  });
  afterAll(async () => {
    await stage.close();
    certificates.remove();
  });

  /** As a hospital would have it: TLS, a password, and a role that only owns its database. */
  async function newDatabase() {
    const name = `ward_${++databases}`;
    await postgres.query(`CREATE DATABASE ${name} OWNER app`);
    const tls = `sslmode=verify-full&sslrootcert=${certificates.ca.certFile}`;
    return `postgresql://app:${encodeURIComponent(PASSWORD)}@127.0.0.1:${postgres.port}/${name}?${tls}`;
  }

  test.each([
    { kind: "the private database, stopped", isPrivate: true },
    { kind: "DATABASE_URL, while serving", isPrivate: false },
  ])(
    "the documented steps work for $kind",
    async ({ isPrivate }) => {
      const folder = scratchFolder();
      const { redisUrl, redisPrefix, drop } = await createStores();
      onTestFinished(drop);
      const env: Env = {
        ...(isPrivate ? { WARDWATCH_DATA_DIR: join(folder, "data") } : { DATABASE_URL: await newDatabase() }),
        // A Redis that outlives the service, as the private one does not.
        REDIS_URL: redisUrl,
        WARDWATCH_REDIS_PREFIX: redisPrefix,
        WARDWATCH_ADMIN_KEY: ADMIN_KEY,
      };
      let service = await serve(env);
      let { client } = service;
      const at = Date.now() - MINUTE;

      await amendPolicy(client, "before");
      const earlyKey = await client.access.createKey({ name: "early", roles: [Role.READ] });
      await client.encounters.admitEncounter({ encounterId: "E1", wardId: "north", bed: "1" });
      await client.ingest({
        observations: normalSet("E1", at),
        series: [samples("E1", "HEART_RATE", at - MINUTE, 20, 70)],
      });
      // Or the monitor's silence would raise an alert part of the way through.
      await client.encounters.endMonitoring({ encounterId: "E1", reason: "Off the monitor" });
      const earlyCursor = await cursorNow(client);
      const pager = await listenTo(client, { name: "pager" });
      await client.scoring.confirmEvents({ name: "pager", cursor: pager.cursor() });
      pager.close();
      await client.scoring.raiseConcern({ encounterId: "E1", reason: "Grey" });
      const before = await recordOf(client, at);
      for (const list of [before.observations, before.series, before.alerts, before.board, before.keys])
        expect(list).not.toEqual([]);

      await runDocumented("wardwatch backup wardwatch.dump", folder, env);
      expect(statSync(join(folder, "wardwatch.dump")).mode & 0o777).toBe(0o600);

      await amendPolicy(client, "after");
      const lateKey = await client.access.createKey({ name: "late", roles: [Role.READ] });
      await client.encounters.admitEncounter({ encounterId: "E2", wardId: "north", bed: "2" });
      await client.ingest({ observations: readings("E1", at + 1000, { SPO2: 71.5 }) });
      const lateCursor = await cursorNow(client);
      expect((await recordOf(client, at)).news2).not.toEqual(before.news2);
      const redis = new Redis(redisUrl);
      onTestFinished(() => redis.disconnect());
      const snapshot = () => redis.get(`${redisPrefix}encounter:E1`);
      await eventually(snapshot).toContain("71.5");

      if (isPrivate) await service.stop();
      await runDocumented("wardwatch restore wardwatch.dump --replace", folder, env);
      if (isPrivate) {
        expect(await snapshot()).toContain("71.5");
        service = await serve(env);
        client = service.client;
        expect(await recordOf(client, at)).toEqual(before);
      } else await eventually(() => recordOf(client, at).catch(String)).toEqual(before);

      await service.clientOf(earlyKey.secret).scoring.listAlerts({});
      const withLateKey = service.clientOf(lateKey.secret);
      await eventually(() => withLateKey.scoring.listAlerts({}).catch(({ code }) => code)).toBe(
        Code.Unauthenticated,
      );
      const returning = await listenTo(client, { name: "pager" });
      await eventually(() => returning.error?.code).toBe(Code.OutOfRange);
      const afresh = await listenTo(client, { name: "pager" });
      await eventually(afresh.snapshot).toMatchObject([{ rule: "concern" }]);
      const resumed = await listenTo(client, { cursor: earlyCursor });
      await eventually(() => resumed.events().map(({ alert }) => alert?.rule)).toEqual(["concern"]);
      expect((await listenTo(client, { cursor: lateCursor })).error?.code).toBe(Code.OutOfRange);
      for (let count = 1; fromCursor(await cursorNow(client)).seq <= fromCursor(lateCursor).seq; count++)
        await client.scoring.raiseConcern({ encounterId: "E1", reason: `Still grey, check ${count}` });
      expect((await listenTo(client, { cursor: lateCursor })).error?.code).toBe(Code.OutOfRange);

      const added = await client.ingest({ series: [samples("E1", "SPO2", Date.now() - 5000, 2, 97)] });
      expect(added.accepted).toBe(1);
      expect((await runDocumented("wardwatch doctor", folder, env)).stdout).toMatch(/^migrations +ok/m);
      await service.stop();
    },
    300_000,
  );

  async function databaseWith(encounterId: string) {
    const databaseUrl = await newDatabase();
    const replica = await startReplica({ databaseUrl, redisUrl: "", redisPrefix: "" });
    onTestFinished(() => replica.stop());
    await replica.client.ingest({ observations: normalSet(encounterId, Date.now()) });
    return { env: { DATABASE_URL: databaseUrl }, client: replica.client };
  }

  test("a restore that is refused or fails leaves what was there", async () => {
    const folder = scratchFolder();
    const file = join(folder, "good.dump");
    const { env, client } = await databaseWith("E1");
    expect((await inProcess(env, "backup", file)).status).toBe(0);
    await client.ingest({ observations: normalSet("E2", Date.now()) });
    const whole = readFileSync(file);
    writeFileSync(join(folder, "cut.dump"), whole.subarray(0, -200));
    writeFileSync(join(folder, "text.dump"), "DROP TABLE observations;");

    const cases = [
      [["restore", file], "add --replace"],
      [["restore", join(folder, "cut.dump"), "--replace"], "the restore failed: pg_restore"],
      [["restore", join(folder, "text.dump"), "--replace"], "as a backup"],
      [["restore", join(folder, "none.dump"), "--replace"], "there is no file"],
      [["restore", file, "--replace", "--data-dir", folder], "two databases"],
      [["backup", file], "already exists"],
      [["backup", join(folder, "none", "a.dump")], "cannot make a file"],
    ] as const;
    for (const [args, message] of cases) {
      const { status, stderr } = await inProcess(env, ...args);
      expect(stderr).toContain(message);
      expect(status).not.toBe(0);
    }
    const kept = () => client.encounters.listObservations({ encounterId: "E2" });
    await eventually(() => kept().then(({ observations }) => observations.length, String)).toBe(7);
    expect(readFileSync(file)).toEqual(whole);
    expect(readdirSync(folder).sort()).toEqual(["cut.dump", "good.dump", "text.dump"]);
  });

  test("a restore that is interrupted, or that PostgreSQL refuses, leaves what was there", async () => {
    const file = join(scratchFolder(), "a.dump");
    const { env, client } = await databaseWith("E1");
    expect((await inProcess(env, "backup", file)).status).toBe(0);
    await client.ingest({ observations: normalSet("E2", Date.now()) });
    const reader = new pg.Client(env.DATABASE_URL);
    await reader.connect();
    onTestFinished(() => reader.end());

    await reader.query("BEGIN; SELECT FROM rejected_items");
    const restore = start(["restore", file, "--replace"], env);
    const waiting =
      "SELECT FROM pg_stat_activity WHERE application_name = 'psql' AND wait_event_type = 'Lock'";
    await expect.poll(() => postgres.query(waiting), { timeout: 90_000 }).toHaveLength(1);
    const commandLines = execFileSync("ps", ["-A", "-ww", "-o", "ppid=", "-o", "args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => Number.parseInt(line, 10) === restore.child.pid)
      .join("\n");
    expect(commandLines).toContain("psql");
    expect(commandLines).not.toMatch(/p(@|%40)ss/);
    restore.child.kill("SIGINT");
    expect(await restore.ended).toMatchObject({ status: 1, stderr: expect.stringContaining("interrupted") });
    await reader.query("COMMIT");

    await reader.query("CREATE VIEW report AS SELECT code FROM observations");
    expect((await inProcess(env, "restore", file, "--replace")).stderr).toContain("other objects depend");
    expect((await reader.query("TABLE report")).rowCount).toBe(14);
  });

  test("a backup moves to an empty database, but not to another program's", async () => {
    const folder = scratchFolder();
    const file = join(folder, "a.dump");
    expect((await inProcess((await databaseWith("E1")).env, "backup", file)).status).toBe(0);
    const databaseUrl = await newDatabase();
    const empty = await inProcess({ DATABASE_URL: databaseUrl }, "backup", join(folder, "b.dump"));
    expect(empty.stderr).toContain("does not hold Wardwatch's tables");
    expect((await inProcess({ DATABASE_URL: databaseUrl }, "restore", file)).status).toBe(0);
    const replica = await startReplica({ databaseUrl, redisUrl: "", redisPrefix: "" });
    onTestFinished(() => replica.stop());
    expect(
      (await replica.client.encounters.listObservations({ encounterId: "E1" })).observations,
    ).toHaveLength(7);

    await postgres.query("CREATE TABLE payroll ()");
    const foreign = await inProcess({ DATABASE_URL: postgres.url() }, "restore", file, "--replace");
    expect(foreign).toMatchObject({ status: 1, stderr: expect.stringContaining("another program's tables") });

    const dataDir = join(folder, "mistyped");
    expect((await inProcess({}, "backup", join(folder, "c.dump"), "--data-dir", dataDir)).status).toBe(1);
    expect(existsSync(dataDir)).toBe(false);
  });
});

test("the client programs are the server's version, or else the nearest newer one", () => {
  const root = scratchFolder();
  const folders = [18, 14, 16].map((major) => {
    const folder = join(root, String(major));
    mkdirSync(folder);
    for (const program of ["pg_dump", "pg_restore", "psql"])
      writeFileSync(join(folder, program), `#!/bin/sh\necho "(PostgreSQL) ${major}.1"`, { mode: 0o755 });
    return folder;
  });
  expect(chooseClientFolder(14, folders)).toMatch(/\/14$/);
  expect(chooseClientFolder(15, folders)).toMatch(/\/16$/);
  expect(() => chooseClientFolder(19, folders)).toThrow(/installed: 14, 16, 18.*postgresql-client-19/);
});
