import type pg from "pg";
import { SECOND_MS } from "../../clinical/time.js";
import type { Clock } from "../../engine/context.js";
import {
  type Checks,
  causeOf,
  type Finding,
  fail,
  ok,
  runChecks,
  type Verdict,
  warn,
} from "../../engine/findings.js";
import { canServe } from "../../engine/release.js";
import { PostgresHosts } from "../../postgres/connect.js";
import { PROBE_DISK } from "../../postgres/encounters.js";
import { knownMigrations, selectAppliedMigrations } from "../../postgres/migrate.js";
import { checkPostgres, notChecked, setting } from "../../postgres/requirements.js";

const SKEW_MS = { warn: 1000, fail: 10_000 };
const TIMER_LAG_SECONDS = { warn: 5, fail: 30 };
const UNDEFINED_TABLE = "42P01";
const DISK_FULL = "53100";
const READ_ONLY = "25006";
const INSUFFICIENT_PRIVILEGE = "42501";

const UPGRADE = "Upgrade Wardwatch on this machine.";
const FIRST_ROLLING_MIGRATION = "004_versioned_formats";

const READ_SCHEMA_REVISIONS = "SELECT migration, oldest_release AS release FROM schema_revisions";
const READ_POLICY_RELEASE =
  "SELECT revision, oldest_release AS release FROM policies ORDER BY revision DESC LIMIT 1";

const READ_STANDBYS = "SELECT sync_state AS sync FROM pg_stat_replication";

/** A replica makes partitions two days ahead, so tomorrow's exists even at midnight. */
const READ_MISSING_PARTITIONS = `
  SELECT to_char(day, 'YYYY-MM-DD') AS day
  FROM generate_series(0, 1) ahead, LATERAL (SELECT (now() AT TIME ZONE 'UTC')::date + ahead AS day) days
  WHERE NOT EXISTS (
    SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid
    WHERE inhparent = 'samples'::regclass AND relname = 'samples_' || to_char(day, 'YYYYMMDD'))`;

const READ_TIMER_LAG = `
  SELECT greatest(0, date_part('epoch', now() - min(due_at))) AS seconds FROM encounters WHERE due_at IS NOT NULL`;

interface Server {
  readonly client: pg.Client;
  readonly clock: Clock;
}

async function mustBeOn(server: Server, name: string, risk: string): Promise<Verdict> {
  return (await setting(server, name)) === "on" ? ok("on") : fail(`off: ${risk}`, `Set ${name} = on.`);
}

async function synchronousCommit(server: Server): Promise<Verdict> {
  const value = await setting(server, "synchronous_commit");
  const change = "Set synchronous_commit = on.";
  if (value === "off") return warn("off, which the service overrides on its own connections", change);
  if ((await setting(server, "synchronous_standby_names")) === "") return ok(value);
  if (value === "local") return fail("local: commits do not wait for the synchronous standby", change);
  if (value === "remote_write") return warn("remote_write: the standby's disk may lack a commit", change);
  return ok(value);
}

async function replication(server: Server): Promise<Verdict> {
  const names = await setting(server, "synchronous_standby_names");
  const { rows } = await server.client.query<{ sync: string | null }>(READ_STANDBYS);
  if (names === "") {
    return rows.length === 0
      ? warn(
          "no standby: losing this server loses everything since the last backup",
          "Add a synchronous standby, unless the storage is replicated for you.",
        )
      : warn(
          "no standby is synchronous: a failover would lose acknowledged readings",
          "Name one in synchronous_standby_names.",
        );
  }
  const needed = Number(/^\s*(?:first|any)?\s*(\d+)\s*\(/i.exec(names)?.[1] ?? 1);
  if (rows.length >= needed && rows.some(({ sync }) => sync === null))
    return warn("this role may not see the standbys' state", "Grant it pg_monitor.");
  const count = rows.filter(({ sync }) => sync === "sync" || sync === "quorum").length;
  const found = `synchronous standbys: ${count} connected, ${needed} needed`;
  return count >= needed
    ? ok(found)
    : fail(`${found}, so commits hang`, "Start the standby, or correct synchronous_standby_names.");
}

/** It is rolled back, because a commit would wait for a standby that is missing. */
async function disk({ client }: Server): Promise<Verdict> {
  await client.query(`BEGIN; ${PROBE_DISK}`).finally(() => client.query("ROLLBACK"));
  return ok("has room");
}

async function clockSkew({ client, clock }: Server): Promise<Verdict> {
  const askedAt = clock();
  const { rows } = await client.query("SELECT date_part('epoch', clock_timestamp()) * 1000 AS at");
  // The server read its clock at some time during the query, so a slow answer is not taken for skew.
  const skewMs = Math.max(0, askedAt - rows[0].at, rows[0].at - clock());
  if (skewMs < SKEW_MS.warn) return ok(`this machine is within ${SKEW_MS.warn / SECOND_MS} s of PostgreSQL`);
  const direction = askedAt > rows[0].at ? "ahead of" : "behind";
  return (skewMs < SKEW_MS.fail ? warn : fail)(
    `this machine is ${(skewMs / SECOND_MS).toFixed(1)} s ${direction} PostgreSQL`,
    "Run NTP on both, and check PostgreSQL's first: every replica keeps its time.",
  );
}

async function migrations({ client }: Server): Promise<Verdict> {
  const known = knownMigrations();
  const select = await selectAppliedMigrations(async (text) => (await client.query(text)).rows);
  const { rows } = await client.query<{ name: string }>(select);
  const applied = rows.map(({ name }) => name);
  const pending = known.filter((name) => !applied.includes(name));
  const newer = applied.filter((name) => !known.includes(name));
  if (newer.length > 0) {
    const revisions = await client.query<{ migration: string; release: string }>(READ_SCHEMA_REVISIONS);
    const served = revisions.rows
      .filter(({ release }) => canServe(release))
      .map(({ migration }) => migration);
    const tooNew = newer.filter((name) => !served.includes(name));
    if (tooNew.length > 0) return fail(`newer than this release: ${tooNew.join(", ")}`, UPGRADE);
  }
  if (pending.length > 0) {
    const first = pending.includes(FIRST_ROLLING_MIGRATION) ? "Stop every 0.1.0 replica, take" : "Take";
    return warn(`pending: ${pending.join(", ")}`, `${first} a backup, then start a replica of this release.`);
  }
  const [policy] = (await client.query<{ revision: number; release: string }>(READ_POLICY_RELEASE)).rows;
  if (policy && !canServe(policy.release))
    return fail(`policy revision ${policy.revision} needs release ${policy.release} or later`, UPGRADE);
  const later = newer.length > 0 ? `, and ${newer.length} of a later release that this one can serve` : "";
  return ok(`all ${known.length} applied${later}`);
}

async function partitions({ client }: Server): Promise<Verdict> {
  const { rows } = await client.query<{ day: string }>(READ_MISSING_PARTITIONS);
  if (rows.length === 0) return ok("ready for today's and tomorrow's samples");
  return warn(
    `none for the samples of ${rows.map(({ day }) => day).join(" or ")}`,
    'A running replica makes them within a minute. If none does, search its log for "housekeeping".',
  );
}

async function timers({ client }: Server): Promise<Verdict> {
  const { seconds } = (await client.query(READ_TIMER_LAG)).rows[0];
  if (seconds < TIMER_LAG_SECONDS.warn) return ok("on time");
  return (seconds < TIMER_LAG_SECONDS.fail ? warn : fail)(
    `${Math.round(seconds)} s behind, so escalations and overdue alerts are late`,
    "Start a replica. If they are running, they are overloaded: add one.",
  );
}

const CHECKS: Checks<Server> = {
  fsync: (server) => mustBeOn(server, "fsync", "a power cut can lose or corrupt the record"),
  synchronous_commit: synchronousCommit,
  full_page_writes: (server) => mustBeOn(server, "full_page_writes", "a power cut can corrupt the record"),
  disk,
  replication,
  clock: clockSkew,
  migrations,
  partitions,
  timers,
};

function explain(error: unknown): Verdict {
  const { code } = error as pg.DatabaseError;
  if (code === DISK_FULL)
    return fail("full, so nothing can be stored", "Free some room on PostgreSQL's disk, or make it larger.");
  if (code === READ_ONLY)
    return warn("not checked: read-only", "Run this again when PostgreSQL takes writes.");
  if (code === UNDEFINED_TABLE)
    return warn("Wardwatch's tables are not in this database", "Check DATABASE_URL, or start a replica.");
  if (code === INSUFFICIENT_PRIVILEGE)
    return warn(`not checked: ${causeOf(error)}`, "Run this with the service's own DATABASE_URL.");
  return notChecked(error);
}

/**
 * Stores nothing, and uses a connection of its own, because the service's pool overrides the settings that are being
 * checked.
 */
export function examinePostgres(url: string, clock: Clock = Date.now): Promise<Finding[]> {
  return checkPostgres(new PostgresHosts(url), ({ client }) => runChecks(CHECKS, { client, clock }, explain));
}
