import { spawn } from "node:child_process";
import { join } from "node:path";
import type { Logger } from "pino";
import { memoryShareMb } from "./memory.js";
import { type RunningServer, superviseServer } from "./server-process.js";
import { isListening } from "./socket-folder.js";

/** Everything in Redis can be rebuilt from PostgreSQL, so it saves nothing and may evict anything. */
export async function startPrivateRedis(
  dataDir: string,
  socketFolder: string,
  program: string,
  log: Logger,
): Promise<RunningServer> {
  const socketPath = join(socketFolder, "redis.sock");
  const pidFile = join(socketFolder, "redis.pid");
  const settings = {
    port: "0",
    unixsocket: socketPath,
    unixsocketperm: "700",
    pidfile: pidFile,
    save: "",
    appendonly: "no",
    maxmemory: `${memoryShareMb(1 / 8, 64, 2048)}mb`,
    "maxmemory-policy": "allkeys-lru",
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
  const stop = await superviseServer(
    {
      name: "Redis",
      socketPath,
      pidFile,
      logFile: join(dataDir, "redis.log"),
      spawn: (logFd) =>
        spawn(program, args, { cwd: socketFolder, detached: true, stdio: ["ignore", logFd, logFd] }),
      isReady: () => isListening(socketPath),
    },
    log,
  );
  // ioredis reads options from the query, and given a path it uses no host.
  return { url: `redis://localhost?path=${encodeURIComponent(socketPath)}`, stop };
}
