/** The backup that release 0.1.0 wrote, and what that release answered. scripts/upgrade-dump made both. */
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { expect, inject, vi } from "vitest";
import { findPostgres } from "../../src/local/programs.js";
import { query } from "../storage/fixtures.js";
import { createStores } from "../support/servers.js";
import { Release } from "./release.js";
import { ReleasedClient } from "./released-client.js";

const pathOf = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const DUMP = pathOf("format-1/wardwatch.dump");

export const manifest = JSON.parse(readFileSync(pathOf("format-1/manifest.json"), "utf8"));
export const answers: {
  calls: { method: string; request: any; reply: any }[];
  entriesAfter: Record<string, any[]>;
} = JSON.parse(gunzipSync(readFileSync(pathOf("format-1/answers.json.gz"))).toString());

/** Leaves an empty database as 0.1.0 left its own, with no code of today's involved. */
export async function loadDump(databaseUrl: string): Promise<void> {
  const args = ["--no-owner", "--schema=public", "--single-transaction", `--dbname=${databaseUrl}`, DUMP];
  await promisify(execFile)(join(findPostgres()!.binDir, "pg_restore"), args);
}

/**
 * Runs today's `wardwatch serve` on the dump, with the clock at the moment of the backup, and waits until
 * every patient has been judged by the revision that the upgrade writes. `editSql` first changes what 0.1.0
 * stored.
 */
export async function serveDump(openedBy: "serve" | "restore", editSql?: string) {
  const stores = await createStores();
  const scratch = mkdtempSync(join(tmpdir(), "wardwatch-upgrade-"));
  const release = new Release(inject("command"), scratch, {
    DATABASE_URL: stores.databaseUrl,
    REDIS_URL: stores.redisUrl,
    WARDWATCH_REDIS_PREFIX: stores.redisPrefix,
    WARDWATCH_ADMIN_KEY: manifest.secrets.admin,
  });
  release.setClock(Date.parse(manifest.takenAt));
  await (openedBy === "restore" ? release.run("restore", DUMP) : loadDump(stores.databaseUrl));
  if (editSql) await query(stores.databaseUrl, editSql);
  const service = await release.serve();
  const notJudged = `SELECT id FROM encounters
    WHERE on_board AND policy_revision < (SELECT max(revision) FROM policies)`;
  await vi.waitFor(async () => expect(await query(stores.databaseUrl, notJudged)).toEqual([]), 60_000);
  return {
    release,
    grpcAddress: service.grpcAddress,
    databaseUrl: stores.databaseUrl,
    errors: service.errors,
    client: new ReleasedClient(pathOf("format-1/protos.binpb"), service.url, manifest.secrets.admin),
    async stop() {
      await service.stop();
      await stores.drop();
      rmSync(scratch, { recursive: true });
    },
  };
}
