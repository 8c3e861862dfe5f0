import { execFileSync } from "node:child_process";
import { accessSync, constants, existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

export interface PostgresPrograms {
  /** Holds `postgres`, `initdb`, `pg_dump`, `pg_basebackup` and the rest. */
  readonly binDir: string;
  readonly major: number;
}

/** Package managers keep PostgreSQL's server programs off the PATH, in one folder for each version. */
const VERSIONED_FOLDERS = [
  { parent: "/usr/lib/postgresql", name: /^\d+$/ }, // Debian and Ubuntu
  { parent: "/usr", name: /^pgsql-\d+$/ }, // The PostgreSQL project's RPMs
  { parent: "/opt/homebrew/opt", name: /^postgresql(@\d+)?$/ },
  { parent: "/usr/local/opt", name: /^postgresql(@\d+)?$/ },
  { parent: "/home/linuxbrew/.linuxbrew/opt", name: /^postgresql(@\d+)?$/ },
];

/** A service manager's PATH often leaves these out. */
const USUAL_FOLDERS = ["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin"];

/** Lists the folders to search for programs: the PATH, and then the places that Debian and Homebrew use. */
export function programFolders(): string[] {
  const onPath = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder !== "");
  const versioned = VERSIONED_FOLDERS.filter(({ parent }) => existsSync(parent)).flatMap(({ parent, name }) =>
    readdirSync(parent)
      .filter((entry) => name.test(entry))
      .map((entry) => join(parent, entry, "bin")),
  );
  return [...onPath, ...USUAL_FOLDERS, ...versioned];
}

/** Lists every PostgreSQL server that is installed, newest first. */
export function findPostgresVersions(folders = programFolders()): PostgresPrograms[] {
  const servers = folders.map((folder) => join(folder, "postgres")).filter(isExecutable);
  return [...new Set(servers.map((server) => dirname(realpathSync(server))))]
    .filter((binDir) => isExecutable(join(binDir, "initdb")))
    .map((binDir) => ({ binDir, major: majorVersion(join(binDir, "postgres")) }))
    .filter(({ major }) => major > 0)
    .sort((a, b) => b.major - a.major);
}

/** Finds the newest PostgreSQL server that is installed. */
export function findPostgres(folders = programFolders()): PostgresPrograms | undefined {
  return findPostgresVersions(folders)[0];
}

/** Finds `redis-server`, or its fork Valkey. Given `--sentinel`, either runs as a sentinel. */
export function findRedis(folders = programFolders()): string | undefined {
  return ["redis-server", "valkey-server"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Returns 0 for a program that does not run, so that one broken installation does not hide the others. */
export function majorVersion(program: string): number {
  try {
    const banner = execFileSync(program, ["--version"], { encoding: "utf8", stdio: "pipe" });
    return Number(/\(PostgreSQL\) (\d+)/.exec(banner)?.[1] ?? 0);
  } catch {
    return 0;
  }
}
