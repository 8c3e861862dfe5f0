import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findRunningServers } from "../../src/local/private-servers.js";
import {
  childrenOf,
  killAll,
  query,
  redisCall,
  serverPids,
  start,
  startOwner,
  stillAlive,
  tempFolder,
} from "./fixtures.js";

async function ownerWithData() {
  const dataDir = tempFolder();
  const owner = await startOwner(dataDir);
  await query(owner.databaseUrl, "CREATE TABLE notes AS SELECT 'kept' AS note");
  const servers = serverPids(dataDir);
  const watchers = childrenOf(owner.pid).filter((pid) => !servers.includes(pid));
  return { dataDir, owner, servers, watchers };
}

async function expectRestartToHold(dataDir: string, ...notes: string[]) {
  const { databaseUrl, redisUrl } = await start(dataDir);
  expect(await query(databaseUrl, "TABLE notes")).toEqual(notes.map((note) => ({ note })));
  expect(await redisCall(redisUrl, "PING")).toBe("PONG");
}

test("Ctrl-C leaves the servers up until their owner has drained", async () => {
  const { dataDir, owner, servers } = await ownerWithData();
  process.kill(-owner.pid, "SIGINT");
  expect(await owner.exit).toEqual([0, null]);
  expect(stillAlive(servers)).toEqual([]);
  await expectRestartToHold(dataDir, "kept", "drained");
});

test("after kill -9 of the owner the servers stop by themselves", async () => {
  const { dataDir, owner, servers } = await ownerWithData();
  killAll([owner.pid]);
  await owner.exit;
  expect(await findRunningServers(dataDir)).toBeUndefined();
  await expect.poll(() => stillAlive(servers)).toEqual([]);
  await expectRestartToHold(dataDir, "kept");
});

test("a start straight after kill -9 of the owner works", async () => {
  const { dataDir, owner } = await ownerWithData();
  killAll([owner.pid]);
  await owner.exit;
  await expectRestartToHold(dataDir, "kept");
});

test("servers left as orphans are replaced", async () => {
  const { dataDir, owner, servers, watchers } = await ownerWithData();
  killAll([...watchers, owner.pid]);
  await owner.exit;
  expect(stillAlive(servers)).toHaveLength(2);
  await expectRestartToHold(dataDir, "kept");
  await expect.poll(() => stillAlive(servers)).toEqual([]);
});

test("after kill -9 of everything it recovers, even if the old process id is now another's", async () => {
  const { dataDir, owner, servers, watchers } = await ownerWithData();
  const all = [...watchers, owner.pid, ...servers, ...childrenOf(servers[0]!)];
  killAll(all);
  await expect.poll(() => stillAlive(all)).toEqual([]);

  const bystanderDir = tempFolder();
  await start(bystanderDir);
  const bystander = serverPids(bystanderDir)[0]!;
  const pidFile = join(dataDir, "postgres/postmaster.pid");
  writeFileSync(pidFile, readFileSync(pidFile, "utf8").replace(/^\d+/, String(bystander)));
  await expectRestartToHold(dataDir, "kept");
  expect(stillAlive([bystander])).toEqual([bystander]);
});

test("a server that dies is started again at the same URL", async () => {
  const dataDir = tempFolder();
  const { databaseUrl, redisUrl, logged } = await start(dataDir);
  await query(databaseUrl, "CREATE TABLE notes AS SELECT 'kept' AS note");
  await redisCall(redisUrl, "PING");
  killAll(serverPids(dataDir));
  await expect.poll(() => logged.filter(({ msg }) => msg.includes("Starting it again"))).toHaveLength(2);
  await expect.poll(() => query(databaseUrl, "TABLE notes")).toEqual([{ note: "kept" }]);
  await expect.poll(() => redisCall(redisUrl, "PING")).toBe("PONG");
});
