import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { isListening } from "./socket-folder.js";

/** PostgreSQL may have gigabytes of log to replay after a crash. */
const START_TIMEOUT_MS = 600_000;
const STOP_TIMEOUT_MS = 120_000;
const POLL_INTERVAL_MS = 25;
const RESTART_DELAY_MS = 1_000;
const LOG_TAIL_LINES = 5;
/** Both servers take this to mean: drop the clients and shut down cleanly. */
const STOP_SIGNAL = "SIGINT";

export interface ServerSpec {
  readonly name: string;
  readonly socketPath: string;
  /** The server writes this file itself, with its process id on the first line. */
  readonly pidFile: string;
  readonly logFile: string;
  /** Spawns the server, detached so that a terminal's Ctrl-C reaches only the service, which drains first. */
  spawn(logFd: number): ChildProcess;
  isReady(): Promise<boolean>;
  /** Matches the output of a failed start that will succeed shortly. */
  readonly passingFailure?: RegExp;
}

export interface RunningServer {
  readonly url: string;
  stop(): Promise<void>;
}

/** Starts a server and starts it again whenever it dies. Gives the function that stops it. */
export async function superviseServer(spec: ServerSpec, log: Logger): Promise<() => Promise<void>> {
  const stopping = new AbortController();
  let child = await launch(spec, stopping.signal);

  async function restartOnExit(): Promise<void> {
    for (await exited(child); !stopping.signal.aborted; await exited(child)) {
      log.error({ output: logTail(spec) }, `The private ${spec.name} stopped. Starting it again.`);
      try {
        await sleep(RESTART_DELAY_MS, undefined, { signal: stopping.signal });
        child = await launch(spec, stopping.signal);
      } catch (err) {
        if (!stopping.signal.aborted) log.error({ err }, `The private ${spec.name} did not start.`);
      }
    }
  }
  const supervision = restartOnExit();

  return async () => {
    stopping.abort();
    await terminate(child);
    await supervision;
  };
}

async function launch(spec: ServerSpec, signal: AbortSignal): Promise<ChildProcess> {
  await stopLeftover(spec);
  const deadlineMs = performance.now() + START_TIMEOUT_MS;
  let child = await spawnTied(spec);
  for (;;) {
    const ready = await spec.isReady();
    if (signal.aborted || performance.now() > deadlineMs) break;
    if (ready) return child;
    if (!isRunning(child)) {
      if (!spec.passingFailure?.test(logTail(spec))) break;
      await sleep(RESTART_DELAY_MS);
      child = await spawnTied(spec);
    }
    await sleep(POLL_INTERVAL_MS);
  }
  await terminate(child);
  throw new Error(`The private ${spec.name} did not start. ${spec.logFile} ends:\n${logTail(spec)}`);
}

/** Spawns the server with a watcher, which stops it if a pipe from this process closes, as on `kill -9`. */
async function spawnTied(spec: ServerSpec): Promise<ChildProcess> {
  const logFd = openSync(spec.logFile, "w", 0o600);
  const child = spec.spawn(logFd);
  closeSync(logFd);
  await once(child, "spawn");
  const watcher = spawn("/bin/sh", ["-c", 'read -r line; kill -s INT "$0"', String(child.pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  child.once("exit", () => watcher.kill("SIGKILL"));
  await once(watcher, "spawn");
  return child;
}

/** Ends a server that outlived an earlier owner of the folder. Its socket shows that the id is still its own. */
async function stopLeftover(spec: ServerSpec): Promise<void> {
  const deadlineMs = performance.now() + STOP_TIMEOUT_MS;
  let signalled = false;
  while (await isListening(spec.socketPath)) {
    if (performance.now() > deadlineMs) {
      throw new Error(`An earlier private ${spec.name} will not stop. Its process id is in ${spec.pidFile}.`);
    }
    signalled ||= signalByPidFile(spec.pidFile);
    await sleep(POLL_INTERVAL_MS);
  }
  // A server closes its socket just before it removes its files, and must not remove its successor's.
  if (signalled && existsSync(spec.pidFile)) await sleep(RESTART_DELAY_MS);
  // After a reboot the ids in these may belong to other processes, and PostgreSQL would then refuse to start.
  for (const stale of [spec.pidFile, `${spec.socketPath}.lock`]) rmSync(stale, { force: true });
}

function signalByPidFile(pidFile: string): boolean {
  try {
    const pid = Number.parseInt(readFileSync(pidFile, "utf8"), 10);
    return pid > 1 && process.kill(pid, STOP_SIGNAL);
  } catch {
    return false; // It is starting, or has just gone.
  }
}

async function terminate(child: ChildProcess): Promise<void> {
  child.kill(STOP_SIGNAL);
  const force = setTimeout(() => child.kill("SIGKILL"), STOP_TIMEOUT_MS);
  await exited(child);
  clearTimeout(force);
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

async function exited(child: ChildProcess): Promise<void> {
  if (isRunning(child)) await once(child, "exit");
}

function logTail({ logFile }: ServerSpec): string {
  if (!existsSync(logFile)) return "";
  return readFileSync(logFile, "utf8").trimEnd().split("\n").slice(-LOG_TAIL_LINES).join("\n");
}
