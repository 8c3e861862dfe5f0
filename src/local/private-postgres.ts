import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { chown, mkdir, mkdtemp, open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import pg from "pg";
import type { Logger } from "pino";
import { memoryShareMb } from "./memory.js";
import { type Account, postgresAccount } from "./postgres-account.js";
import { findPostgresVersions, type PostgresPrograms } from "./programs.js";
import { type RunningServer, superviseServer } from "./server-process.js";

const ROLE = "wardwatch";
const DATABASE = "wardwatch";
/** Only names the socket: nothing listens on TCP. */
const PORT = 5432;
const OLDEST_MAJOR = 14;
const CONNECT_TIMEOUT_MS = 10_000;
const UNFINISHED_PREFIX = "postgres-unfinished-";

export type PostgresSettings = Readonly<Record<string, string>>;

export async function startPrivatePostgres(
  dataDir: string,
  socketFolder: string,
  programFolders: string[],
  log: Logger,
  overrides: PostgresSettings = {},
): Promise<RunningServer> {
  const clusterDir = join(dataDir, "postgres");
  const socketDir = join(socketFolder, "postgres");
  const logFile = join(dataDir, "postgres.log");
  const { binDir } = choosePostgres(dataDir, programFolders);
  const account = postgresAccount();
  if (!existsSync(clusterDir)) await createCluster(binDir, dataDir, logFile, account);
  await mkdir(socketDir, { recursive: true, mode: 0o700 });
  if (account) await chown(socketDir, account.uid, account.gid);

  const urlOf = (database: string): string =>
    `postgresql://${ROLE}@${encodeURIComponent(socketDir)}:${PORT}/${database}?sslmode=disable`;
  const stop = await superviseServer(
    {
      name: "PostgreSQL",
      socketPath: join(socketDir, `.s.PGSQL.${PORT}`),
      pidFile: join(clusterDir, "postmaster.pid"),
      logFile,
      spawn: (logFd) =>
        spawnAs(account, join(binDir, "postgres"), [clusterDir, socketDir], logFd, (folders) =>
          serverArguments(folders, overrides),
        ),
      isReady: () => succeeds(query(urlOf("postgres"), "SELECT 1")),
      // The backends of a killed server take a moment to notice, and this check keeps a new one out till then.
      passingFailure: /pre-existing shared memory block/,
    },
    log,
  );
  try {
    const found = await query(urlOf("postgres"), `SELECT 1 FROM pg_database WHERE datname = '${DATABASE}'`);
    if (found.rowCount === 0) await query(urlOf("postgres"), `CREATE DATABASE ${DATABASE}`);
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: urlOf(DATABASE), stop };
}

/** The version that made the data folder, since no other can read it; for a new folder, the newest. */
export function choosePostgres(dataDir: string, programFolders?: string[]): PostgresPrograms {
  const installed = findPostgresVersions(programFolders);
  const majors = installed.map(({ major }) => major).join(", ") || "none";
  const versionFile = join(dataDir, "postgres", "PG_VERSION");
  if (existsSync(versionFile)) {
    const wanted = Number.parseInt(readFileSync(versionFile, "utf8"), 10);
    const same = installed.find(({ major }) => major === wanted);
    if (same) return same;
    throw new Error(
      `The data in ${dataDir} was written by PostgreSQL ${wanted}, and only that version can read it ` +
        `(installed: ${majors}). Install PostgreSQL ${wanted}, or convert the data with pg_upgrade.`,
    );
  }
  const [newest] = installed;
  if (newest && newest.major >= OLDEST_MAJOR) return newest;
  throw new Error(
    `Wardwatch needs PostgreSQL ${OLDEST_MAJOR} or later (installed: ${majors}). Install it with ` +
      '"apt-get install postgresql" or "brew install postgresql@17", or set DATABASE_URL.',
  );
}

function serverArguments([clusterDir, socketDir]: [string, string], overrides: PostgresSettings): string[] {
  const settings = {
    listen_addresses: "",
    port: PORT,
    unix_socket_directories: `"${socketDir}"`,
    unix_socket_permissions: "0700",
    fsync: "on",
    synchronous_commit: "on",
    // On macOS only this method makes the drive empty its own cache.
    ...(process.platform === "darwin" && { wal_sync_method: "fsync_writethrough" }),
    max_connections: 200,
    shared_buffers: `${memoryShareMb(1 / 8, 128, 2048)}MB`,
    // Each checkpoint makes every page be logged whole again, so a steady writer wants them far apart.
    max_wal_size: "4GB",
    checkpoint_timeout: "15min",
    // Compiling costs more than these short queries do.
    jit: "off",
    timezone: "UTC",
    // The details of an error and its statement can quote patient data.
    log_error_verbosity: "terse",
    log_min_error_statement: "panic",
    log_checkpoints: "off",
    ...overrides,
  };
  return [
    "-D",
    clusterDir,
    ...Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
  ];
}

/** Builds the cluster under another name, so that an interrupted first start leaves nothing half made. */
async function createCluster(
  binDir: string,
  dataDir: string,
  logFile: string,
  account: Account | undefined,
): Promise<void> {
  for (const name of await readdir(dataDir)) {
    if (name.startsWith(UNFINISHED_PREFIX)) await rm(join(dataDir, name), { recursive: true, maxRetries: 5 });
  }
  const unfinished = await mkdtemp(join(dataDir, UNFINISHED_PREFIX));
  if (account) await chown(unfinished, account.uid, account.gid);
  const logFd = openSync(logFile, "w", 0o600);
  const initdb = spawnAs(account, join(binDir, "initdb"), [unfinished], logFd, ([folder]) => [
    `--pgdata=${folder}`,
    `--username=${ROLE}`,
    "--encoding=UTF8",
    "--locale=C",
    "--data-checksums",
    // The permissions of the socket's folder decide who connects.
    "--auth-local=trust",
    "--auth-host=reject",
  ]);
  closeSync(logFd);
  const [code] = await once(initdb, "exit");
  if (code !== 0) throw new Error(`initdb failed in ${dataDir}:\n${readFileSync(logFile, "utf8").trim()}`);
  await rename(unfinished, join(dataDir, "postgres"));
  const parent = await open(dataDir);
  await parent.sync().finally(() => parent.close());
}

/**
 * Another account may be unable to walk down to its own folders, as under root's home. It is handed them
 * already open and names them through /proc, which needs no privilege and no change to the folders above.
 */
function spawnAs<Folders extends [string, ...string[]]>(
  account: Account | undefined,
  program: string,
  folders: Folders,
  logFd: number,
  toArguments: (folders: Folders) => string[],
): ChildProcess {
  const fds = account ? folders.map((folder) => openSync(folder, "r")) : [];
  const names = account ? (fds.map((_, index) => `/proc/self/fd/${3 + index}`) as Folders) : folders;
  try {
    return spawn(program, toArguments(names), {
      ...account,
      cwd: "/",
      detached: true,
      // PGDATA, PGPORT and the like are meant for some other server.
      env: { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, LC_ALL: "C" },
      stdio: ["ignore", logFd, logFd, ...fds],
    });
  } finally {
    for (const fd of fds) closeSync(fd);
  }
}

async function query(connectionString: string, sql: string): Promise<pg.QueryResult> {
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  client.on("error", () => {}); // The query rejects with the same error.
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}
