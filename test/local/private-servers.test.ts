import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, existsSync, mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findRunningServers, postgresProgram } from "../../src/local/private-servers.js";
import { findPostgres } from "../../src/local/programs.js";
import {
  isRoot,
  query,
  redisCall,
  serverPids,
  start,
  startOwner,
  stillAlive,
  tempFolder,
} from "./fixtures.js";

test("the servers are durable, UTF-8, off the network, and keep their data over a stop", async () => {
  const parent = tempFolder();
  const dataDir = join(parent, "Application Support");
  const servers = await start(dataDir);
  const shown = ["fsync", "synchronous_commit", "full_page_writes", "server_encoding", "listen_addresses"];
  const settings = await Promise.all(shown.map((name) => query(servers.databaseUrl, `SHOW ${name}`)));
  expect(settings.map(([row]) => Object.values(row)[0])).toEqual(["on", "on", "on", "UTF8", ""]);
  for (const [name, value] of Object.entries({ port: "0", save: "", appendonly: "no" })) {
    expect(Object.values((await redisCall(servers.redisUrl, "CONFIG", "GET", name)) as object)).toContain(
      value,
    );
  }
  expect(await redisCall(servers.redisUrl, "INFO", "memory")).toMatch(/^maxmemory:[1-9]/m);
  for (const folder of [parent, dataDir, join(dataDir, "run"), join(dataDir, "postgres")]) {
    expect(statSync(folder).mode & 0o777).toBe(0o700);
  }
  await query(servers.databaseUrl, "CREATE TABLE notes AS SELECT 'SpO₂' AS note");

  const pids = serverPids(dataDir);
  await servers.stop();
  expect(stillAlive(pids)).toEqual([]);
  expect(await findRunningServers(dataDir)).toBeUndefined();
  const again = await start(dataDir);
  expect(await query(again.databaseUrl, "TABLE notes")).toEqual([{ note: "SpO₂" }]);
});

test("a folder too deep and too odd for a socket works, and other commands find its servers", async () => {
  const dataDir = join(tempFolder(), "deep ".repeat(30), `Zoë's "ward", 100% #1?`);
  expect(await findRunningServers(dataDir)).toBeUndefined();
  const { databaseUrl, redisUrl } = await start(dataDir);
  await query(databaseUrl, "CREATE TABLE beds (id int)");
  expect(await redisCall(redisUrl, "PING")).toBe("PONG");
  expect(await findRunningServers(dataDir)).toEqual({ databaseUrl, redisUrl });
  const dump = execFileSync(postgresProgram(dataDir, "pg_dump"), [databaseUrl], { encoding: "utf8" });
  expect(dump).toContain("CREATE TABLE public.beds");
  await expect(start(dataDir)).rejects.toThrow(`Another Wardwatch is already using ${dataDir}`);
});

test("of several starts at once on one folder, one runs and the rest are refused", async () => {
  const dataDir = tempFolder();
  const results = await Promise.allSettled([1, 2, 3].map(() => start(dataDir)));
  const refusals = results.flatMap((result) => (result.status === "rejected" ? [result.reason.message] : []));
  expect(refusals).toEqual(Array(2).fill(expect.stringContaining("already using")));
  const running = await findRunningServers(dataDir);
  expect(await query(running!.databaseUrl, "SELECT 1 AS one")).toEqual([{ one: 1 }]);
});

test("with no Redis it runs without, and says so once", async () => {
  const servers = await start(tempFolder(), [onlyPostgres(findPostgres()!.binDir)]);
  expect(servers.redisUrl).toBeUndefined();
  expect(servers.logged.filter(({ msg }) => msg.includes("Redis"))).toEqual([
    expect.objectContaining({ level: 40, msg: expect.stringContaining("Running without Redis") }),
  ]);
  expect(await query(servers.databaseUrl, "SELECT 1 AS one")).toEqual([{ one: 1 }]);
});

/** PostgreSQL's own folder may hold Redis too. */
function onlyPostgres(binDir: string) {
  const folder = tempFolder();
  symlinkSync(join(binDir, "postgres"), join(folder, "postgres"));
  return folder;
}

test("with no PostgreSQL it says what to install", async () => {
  await expect(start(tempFolder(), [])).rejects.toThrow(/needs PostgreSQL 14 or later.*apt-get install/);
});

test("data from another major version is named and left alone", async () => {
  const dataDir = tempFolder();
  mkdirSync(join(dataDir, "postgres"));
  writeFileSync(join(dataDir, "postgres/PG_VERSION"), "99\n");
  await expect(start(dataDir)).rejects.toThrow(/written by PostgreSQL 99.*Install PostgreSQL 99/);
  expect(existsSync(join(dataDir, "postgres/PG_VERSION"))).toBe(true);
});

test("a server that cannot start is reported in its own words, and frees the folder", async () => {
  const dataDir = tempFolder();
  await (await start(dataDir)).stop();
  const overrides = join(dataDir, "postgres/postgresql.auto.conf");
  writeFileSync(overrides, "no_such_setting = 1\n");
  await expect(start(dataDir)).rejects.toThrow(/did not start.*no_such_setting/s);
  writeFileSync(overrides, "");
  await start(dataDir);
});

test("a socket folder that others can enter is refused", async () => {
  const dataDir = tempFolder();
  mkdirSync(join(dataDir, "run"));
  chmodSync(join(dataDir, "run"), 0o755);
  await expect(start(dataDir)).rejects.toThrow(/Other users can enter/);
});

// Only root can act as other users. For anyone else, every test above is the ordinary user's case.
test.runIf(isRoot)("it runs as an ordinary user, whose servers another user cannot reach", async () => {
  const dataDir = tempFolder();
  chownSync(dataDir, 65534, 65534);
  chmodSync(dataDir, 0o755);
  const owner = await startOwner(dataDir, "nobody");
  await query(owner.databaseUrl, "CREATE TABLE notes (note text)");
  expect(await redisCall(owner.redisUrl, "PING")).toBe("PONG");

  const psqlAs = (uid: number) =>
    spawnSync(postgresProgram(dataDir, "psql"), [owner.databaseUrl, "-c", "SELECT 1"], {
      uid,
      gid: uid,
      cwd: "/",
      env: {},
      encoding: "utf8",
    });
  expect(psqlAs(65534).status).toBe(0);
  expect(psqlAs(1).stderr).toContain("Permission denied");
  await expect(start(dataDir)).rejects.toThrow(/belongs to another user/);
  process.kill(owner.pid, "SIGINT");
  expect(await owner.exit).toEqual([0, null]);
});
