/** Runs pg_dump, pg_restore and psql against the database that a URL names. */
import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type ConnectionOptions, rootCertificates } from "node:tls";
import type pg from "pg";
import { majorVersion, programFolders } from "./programs.js";

const PROGRAMS = ["pg_dump", "pg_restore", "psql"] as const;
const CONNECT_TIMEOUT_SECONDS = 10;
const MAX_STDERR_LENGTH = 2000;

export interface Run {
  readonly child: ChildProcess;
  /** This is what the program said if it failed, or undefined if it succeeded. It never rejects. */
  readonly failure: Promise<string | undefined>;
}

export interface ClientPrograms {
  start(program: (typeof PROGRAMS)[number], args: readonly string[], stdio: StdioOptions): Run;
  close(): Promise<void>;
}

/**
 * The server's own version if it is installed, else the nearest newer one. An older pg_dump refuses the server,
 * and the newer one is, the likelier that its output will not load there.
 */
export function chooseClientFolder(serverMajor: number, folders = programFolders()): string {
  const dumpers = folders.map((folder) => join(folder, "pg_dump")).filter(existsSync);
  // Following links leaves out Debian's wrapper, whose version depends on the environment.
  const installed = [...new Set(dumpers.map((dumper) => dirname(realpathSync(dumper))))]
    .filter((folder) => PROGRAMS.every((program) => existsSync(join(folder, program))))
    .map((folder) => ({ folder, major: majorVersion(join(folder, "pg_dump")) }))
    .sort((a, b) => a.major - b.major);
  const chosen = installed.find(({ major }) => major >= serverMajor);
  if (chosen) return chosen.folder;
  throw new Error(
    `The server is PostgreSQL ${serverMajor}, and needs pg_dump, pg_restore and psql of that version ` +
      `(installed: ${installed.map(({ major }) => major).join(", ") || "none"}). Install them with ` +
      `"apt-get install postgresql-client-${serverMajor}" or "brew install postgresql@${serverMajor}".`,
  );
}

/**
 * libpq reads a URL differently: to it, `sslmode=require` checks no certificate, and it trusts no authority
 * by default. So it is told what `client` made of the URL, and through the environment, which others cannot read.
 */
async function environmentFor(client: pg.Client, url: string, scratch: string): Promise<NodeJS.ProcessEnv> {
  const parameters = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);
  const { PATH, LD_LIBRARY_PATH, HOME, PGPASSFILE, PGOPTIONS, NODE_EXTRA_CA_CERTS } = process.env;
  const plain = {
    ...{ PATH, LD_LIBRARY_PATH, HOME, PGPASSFILE },
    PGHOST: client.host,
    PGPORT: String(client.port),
    PGUSER: client.user,
    PGPASSWORD: client.password ?? undefined,
    PGDATABASE: client.database,
    PGOPTIONS: parameters.get("options") ?? PGOPTIONS,
    PGCONNECT_TIMEOUT: String(CONNECT_TIMEOUT_SECONDS),
    PGSSLMODE: "disable",
  };
  if (!client.ssl) return plain;
  const { rejectUnauthorized, checkServerIdentity } = client.ssl as unknown as ConnectionOptions;
  const secure = {
    ...plain,
    PGSSLCERT: parameters.get("sslcert") ?? undefined,
    PGSSLKEY: parameters.get("sslkey") ?? undefined,
  };
  if (rejectUnauthorized === false) return { ...secure, PGSSLMODE: "require" };
  let authorities = parameters.get("sslrootcert");
  if (authorities === null) {
    authorities = join(scratch, "authorities.pem");
    const extra = NODE_EXTRA_CA_CERTS ? await readFile(NODE_EXTRA_CA_CERTS, "utf8") : "";
    await writeFile(authorities, [...rootCertificates, extra].join("\n"));
  }
  return {
    ...secure,
    PGSSLMODE: checkServerIdentity ? "verify-ca" : "verify-full",
    PGSSLROOTCERT: authorities,
  };
}

/** `client` was made from `url`. The signal ends every program that was started. */
export async function openClientPrograms(
  client: pg.Client,
  url: string,
  serverMajor: number,
  signal: AbortSignal,
): Promise<ClientPrograms> {
  const folder = chooseClientFolder(serverMajor);
  const scratch = await mkdtemp(join(tmpdir(), "wardwatch-client-"));
  const env = await environmentFor(client, url, scratch);
  return {
    start(program, args, stdio) {
      const child = spawn(join(folder, program), ["--no-password", ...args], { env, stdio, signal });
      let said = "";
      child.stderr?.setEncoding("utf8").on("data", (text: string) => {
        said = (said + text).slice(-MAX_STDERR_LENGTH);
      });
      const failure = once(child, "close").then(
        ([code, killer]) =>
          code === 0 ? undefined : said.trim() || `${program} ended with ${killer ?? code}`,
        (error: Error) => (signal.aborted ? "it was interrupted" : error.message),
      );
      return { child, failure };
    },
    close: () => rm(scratch, { recursive: true, force: true }),
  };
}
