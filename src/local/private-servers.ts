import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import type { Logger } from "pino";
import { isFolderLocked, lockFolder } from "./folder-lock.js";
import { choosePostgres, type PostgresSettings, startPrivatePostgres } from "./private-postgres.js";
import { startPrivateRedis } from "./private-redis.js";
import { findRedis, programFolders } from "./programs.js";
import type { RunningServer } from "./server-process.js";
import { openSocketFolder } from "./socket-folder.js";

const RUN_FOLDER = "run";
const URLS_FILE = "urls.json";

export interface ServerUrls {
  readonly databaseUrl: string;
  /** Undefined where there is no Redis. */
  readonly redisUrl: string | undefined;
}

export interface PrivateServers extends ServerUrls {
  readonly dataDir: string;
  stop(): Promise<void>;
}

export interface PrivateServerOptions {
  readonly dataDir: string;
  readonly log: Logger;
  /** Where to look for the servers' programs. Default: the PATH, then Debian's and Homebrew's folders. */
  readonly programFolders?: string[];
  /** These replace PostgreSQL's usual settings, which suit data that must be kept. */
  readonly postgresSettings?: PostgresSettings;
}

export function defaultDataDir(): string {
  return envPaths("wardwatch", { suffix: "" }).data;
}

/** Runs a PostgreSQL and a Redis that only this user can reach, until `stop` or the end of this process. */
export async function startPrivateServers(options: PrivateServerOptions): Promise<PrivateServers> {
  const { log, programFolders: folders = programFolders() } = options;
  const dataDir = resolve(options.dataDir);
  const runDir = await makeRunFolder(dataDir);
  const urlsFile = join(runDir, URLS_FILE);

  const undoSteps: (() => Promise<void>)[] = [];
  async function undo(): Promise<void> {
    for (const step of undoSteps.reverse()) await step();
  }
  try {
    const sockets = await openSocketFolder(runDir);
    undoSteps.push(sockets.close);
    const lock = await lockFolder(sockets.path);
    if (!lock) {
      throw new Error(
        `Another Wardwatch is already using ${dataDir}. Stop it, or set WARDWATCH_DATA_DIR to another folder.`,
      );
    }
    undoSteps.push(lock.release);
    await rm(urlsFile, { force: true });

    const postgres = await startPrivatePostgres(
      dataDir,
      sockets.path,
      folders,
      log,
      options.postgresSettings,
    );
    undoSteps.push(postgres.stop);
    const redis = await startRedisIfPossible(dataDir, sockets.path, folders, log);
    if (redis) undoSteps.push(redis.stop);

    const urls: ServerUrls = { databaseUrl: postgres.url, redisUrl: redis?.url };
    await writeFile(`${urlsFile}.new`, JSON.stringify(urls), { mode: 0o600 });
    await rename(`${urlsFile}.new`, urlsFile);
    undoSteps.push(() => rm(urlsFile, { force: true }));
    log.info({ dataDir }, `Started a private PostgreSQL${redis ? " and Redis" : ""} in ${dataDir}`);

    let stopped: Promise<void> | undefined;
    return { ...urls, dataDir, stop: () => (stopped ??= undo()) };
  } catch (error) {
    await undo();
    throw error;
  }
}

/** The URLs of the private servers that some process is running in a data folder, if one is. */
export async function findRunningServers(dataDir: string): Promise<ServerUrls | undefined> {
  const runDir = resolve(dataDir, RUN_FOLDER);
  const urlsFile = join(runDir, URLS_FILE);
  if (!existsSync(urlsFile)) return undefined;
  const sockets = await openSocketFolder(runDir);
  if (!(await isFolderLocked(sockets.path).finally(sockets.close))) return undefined;
  const { databaseUrl, redisUrl }: ServerUrls = JSON.parse(await readFile(urlsFile, "utf8"));
  return { databaseUrl, redisUrl };
}

/** The path of a PostgreSQL program, such as `pg_dump`, in the version that a data folder needs. */
export function postgresProgram(dataDir: string, name: string): string {
  return join(choosePostgres(dataDir).binDir, name);
}

/** Whoever can enter this folder can reach the servers, so it must be this user's alone. */
async function makeRunFolder(dataDir: string): Promise<string> {
  const runDir = join(dataDir, RUN_FOLDER);
  try {
    await mkdir(runDir, { recursive: true, mode: 0o700 });
  } catch (cause) {
    const reason = (cause as NodeJS.ErrnoException).code;
    throw new Error(
      `Cannot keep data in ${dataDir} (${reason}). Set WARDWATCH_DATA_DIR to a folder of yours.`,
      {
        cause,
      },
    );
  }
  const { uid, mode } = await stat(runDir);
  if (uid !== process.geteuid?.()) {
    throw new Error(
      `The data in ${dataDir} belongs to another user (id ${uid}). Run Wardwatch as that user.`,
    );
  }
  if ((mode & 0o077) !== 0) {
    throw new Error(`Other users can enter ${runDir}. Close it with "chmod 700".`);
  }
  return runDir;
}

async function startRedisIfPossible(
  dataDir: string,
  socketFolder: string,
  folders: string[],
  log: Logger,
): Promise<RunningServer | undefined> {
  const program = findRedis(folders);
  if (!program) {
    log.warn("Running without Redis, since redis-server is not installed. Results are the same without it.");
    return undefined;
  }
  try {
    return await startPrivateRedis(dataDir, socketFolder, program, log);
  } catch (err) {
    log.warn({ err }, "Running without Redis, since it did not start. Results are the same without it.");
    return undefined;
  }
}
