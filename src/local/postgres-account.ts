import { spawnSync } from "node:child_process";

export interface Account {
  readonly uid: number;
  readonly gid: number;
}

/**
 * PostgreSQL refuses to run as root, so root runs it as this account. Undefined for any other user.
 * Spread it into the options of `spawn`.
 */
export function postgresAccount(): Account | undefined {
  if (process.geteuid?.() !== 0) return undefined;
  const uid = spawnSync("id", ["-u", "postgres"], { encoding: "utf8" });
  const gid = spawnSync("id", ["-g", "postgres"], { encoding: "utf8" });
  if (process.platform !== "linux" || uid.status !== 0 || gid.status !== 0) {
    throw new Error(
      'PostgreSQL does not run as root. Run Wardwatch as an ordinary user or, on Linux, add an account named "postgres".',
    );
  }
  return { uid: Number(uid.stdout), gid: Number(gid.stdout) };
}
