import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import pg from "pg";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { startPrivateServers } from "../../src/local/private-servers.js";

export const isRoot = process.geteuid?.() === 0;

/** Mode 0700, like root's home. */
export function tempFolder() {
  const folder = mkdtempSync("/tmp/ww-local-");
  onTestFinished(() => rmSync(folder, { recursive: true, maxRetries: 10 }));
  return folder;
}

export async function start(dataDir: string, programFolders?: string[]) {
  const logged: { level: number; msg: string }[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line)) });
  const servers = await startPrivateServers({ dataDir, log, programFolders });
  onTestFinished(servers.stop);
  return { ...servers, logged };
}

/** Starts the servers from a process that leads its own group, as a shell's foreground job does. */
export async function startOwner(dataDir: string, ...user: string[]) {
  const script = fileURLToPath(new URL("owner-process.ts", import.meta.url));
  const child = spawn(process.execPath, ["--import", "tsx", script, dataDir, ...user], {
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exit = once(child, "exit");
  onTestFinished(() => void child.kill("SIGKILL"));
  for await (const line of createInterface(child.stdout)) {
    return { ...(JSON.parse(line) as { databaseUrl: string; redisUrl: string }), pid: child.pid!, exit };
  }
  throw new Error("The owner ended before its servers started");
}

export async function query(connectionString: string, sql: string) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

export async function redisCall(url: string | undefined, command: string, ...args: string[]) {
  const redis = new Redis(url!, { retryStrategy: () => null });
  redis.on("error", () => {});
  return redis.call(command, ...args).finally(() => redis.disconnect());
}

export function serverPids(dataDir: string) {
  return ["postgres/postmaster.pid", "run/redis.pid"].map((file) =>
    Number.parseInt(readFileSync(join(dataDir, file), "utf8"), 10),
  );
}

function liveProcesses() {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state!.startsWith("Z"))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

export function childrenOf(pid: number) {
  return liveProcesses().flatMap((each) => (each.parent === pid ? [each.pid] : []));
}

export function stillAlive(pids: number[]) {
  return liveProcesses().flatMap(({ pid }) => (pids.includes(pid) ? [pid] : []));
}

export function killAll(pids: number[]) {
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It ended by itself after it was listed.
    }
  }
}
