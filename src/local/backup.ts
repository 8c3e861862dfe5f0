import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import pg from "pg";
import { type ClientPrograms, openClientPrograms } from "./client-programs.js";

const TIMEOUT_MS = 10_000;
const LOCK_TIMEOUT = "60s";
const MAX_DEADLOCKS = 20;
/** Every Wardwatch database has this table. */
const MARKER_TABLE = "log_head";
/**
 * A named subscription may have had events that the backup lacks. Changing its stamp makes its next
 * subscriber start afresh.
 */
const INVALIDATE_CURSORS = "UPDATE subscriptions SET stamp = stamp + 1";

/** A backup of 0.1.0 has no such table. The first replica that meets its schema brings it up to date. */
function refuseSchemaTooNewFor(release: string): string {
  return `
  DO $$ DECLARE needed text; BEGIN
    IF to_regclass('schema_revisions') IS NULL THEN RETURN; END IF;
    SELECT oldest_release INTO needed FROM schema_revisions ORDER BY migration DESC LIMIT 1;
    IF string_to_array(needed, '.')::integer[] > string_to_array('${release}', '.')::integer[] THEN
      RAISE 'this backup needs Wardwatch % or later', needed;
    END IF;
  END $$`;
}

/** The service's tables are in one schema, except that 0.1.0 always put its list of migrations in `public`. */
const SURVEY = `
  WITH own AS (
    SELECT coalesce((SELECT nspname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE pg_class.oid = to_regclass('${MARKER_TABLE}')),
      current_schema()) AS name),
  schemas AS (
    SELECT oid, nspname FROM pg_namespace, own WHERE nspname = name OR (
      nspname = 'public' AND to_regclass('${MARKER_TABLE}') IS NOT NULL
      AND NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = name AND tablename = 'migrations'))),
  extensions AS (SELECT objid FROM pg_depend WHERE deptype = 'e')
  SELECT
    current_setting('server_version_num')::integer / 10000 AS major,
    to_regclass('${MARKER_TABLE}') IS NOT NULL AS "isWardwatch",
    ARRAY(SELECT nspname::text FROM schemas) AS schemas,
    ARRAY(
      SELECT format('%I.%I', nspname, relname) FROM pg_class c JOIN schemas s ON s.oid = relnamespace
      WHERE relkind IN ('r', 'p') AND NOT relispartition AND c.oid NOT IN (TABLE extensions)) AS tables,
    ARRAY(
      SELECT format('%I.%I', nspname, relname) FROM pg_class c JOIN schemas s ON s.oid = relnamespace
      WHERE relkind = 'v' AND obj_description(c.oid, 'pg_class') LIKE 'Wardwatch:%') AS views,
    ARRAY(
      SELECT p.oid::regprocedure::text FROM pg_proc p JOIN schemas s ON s.oid = pronamespace
      WHERE p.oid NOT IN (TABLE extensions)) AS routines`;

interface Survey {
  readonly major: number;
  readonly isWardwatch: boolean;
  readonly schemas: readonly string[];
  /** These three are quoted for SQL. A hospital's own views are not listed, so a restore never drops one. */
  readonly views: readonly string[];
  readonly tables: readonly string[];
  readonly routines: readonly string[];
}

async function withSurvey(
  url: string,
  signal: AbortSignal,
  work: (survey: Survey, programs: ClientPrograms) => Promise<void>,
): Promise<void> {
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: TIMEOUT_MS,
    query_timeout: TIMEOUT_MS,
  });
  client.on("error", () => {}); // The query rejects with the same error.
  await client.connect().catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`cannot connect to PostgreSQL: ${cause.message || cause.code}`, { cause });
  });
  const survey: Survey = (await client.query(SURVEY).finally(() => client.end())).rows[0];
  const programs = await openClientPrograms(client, url, survey.major, signal);
  await work(survey, programs).finally(programs.close);
}

/** Writes one moment of the database to a new file, which has its name only once it is whole and on disk. */
export async function backUpDatabase(
  url: string,
  file: string,
  signal: AbortSignal,
  beforeReading?: () => Promise<void>,
): Promise<void> {
  if (existsSync(file)) throw new Error(`${file} already exists, and a backup is never overwritten`);
  await withSurvey(url, signal, async ({ isWardwatch, schemas }, programs) => {
    if (!isWardwatch) throw new Error("this database does not hold Wardwatch's tables");
    const unfinished = `${file}.unfinished-${randomBytes(4).toString("hex")}`;
    const output = await open(unfinished, "wx", 0o600).catch((cause: NodeJS.ErrnoException) => {
      throw new Error(`cannot make a file in ${dirname(resolve(file))} (${cause.code})`, { cause });
    });
    try {
      await beforeReading?.();
      const only = schemas.map((schema) => `--schema=${pg.escapeIdentifier(schema)}`);
      // The only unlogged table lists the replicas that are alive, which a backup cannot know.
      const args = ["--format=custom", "--no-unlogged-table-data", ...only];
      const failure = await programs.start("pg_dump", args, ["ignore", output.fd, "pipe"]).failure;
      if (failure) throw new Error(`no backup was made: ${failure}`);
      await output.sync();
      await rename(unfinished, file);
      const folder = await open(dirname(file));
      await folder.sync().finally(() => folder.close());
    } finally {
      await output.close();
      await rm(unfinished, { force: true });
    }
  });
}

/** Running replicas lock the tables in other orders, so taking them all can deadlock, and is then tried again. */
function dropEverything({ tables, views, routines }: Survey): string {
  if (tables.length === 0) return "";
  const dropViews = views.length > 0 ? `DROP VIEW ${views.join(", ")};` : "";
  const dropTables = `
    BEGIN FOR attempt IN 1..${MAX_DEADLOCKS} LOOP
      BEGIN ${dropViews} DROP TABLE ${tables.join(", ")}; EXIT;
      EXCEPTION WHEN deadlock_detected THEN IF attempt = ${MAX_DEADLOCKS} THEN RAISE; END IF; END;
    END LOOP; END`;
  return `
    SET LOCAL lock_timeout = '${LOCK_TIMEOUT}';
    DO ${pg.escapeLiteral(dropTables)};
    ${routines.map((routine) => `DROP ROUTINE ${routine};`).join("\n")}`;
}

/**
 * Swaps the database's contents for the backup's in one transaction. pg_restore cannot drop what the backup does
 * not know of, so its script goes through psql, and COMMIT is sent only once all of it has been read without fault.
 */
export async function restoreDatabase(
  url: string,
  file: string,
  { replace, release }: { readonly replace: boolean; readonly release: string },
  signal: AbortSignal,
): Promise<void> {
  await withSurvey(url, signal, async (survey, programs) => {
    if (survey.tables.length > 0 && !survey.isWardwatch)
      throw new Error("this database holds another program's tables; give Wardwatch one of its own");
    if (survey.tables.length > 0 && !replace)
      throw new Error("the database is not empty; to discard what it holds, add --replace");

    const listing = programs.start("pg_restore", ["--list", resolve(file)], ["ignore", "pipe", "pipe"]);
    const contents = (await (listing.child.stdout as Readable).toArray()).join("");
    const unreadable = await listing.failure;
    if (unreadable) throw new Error(`cannot read ${file} as a backup: ${unreadable}`);
    if (!new RegExp(`TABLE DATA \\S+ ${MARKER_TABLE} `).test(contents))
      throw new Error(`${file} is not a backup of Wardwatch`);

    const failure = await load(survey, programs, resolve(file), release);
    if (failure) throw new Error(`the restore failed: ${failure}`);
  });
}

async function load(
  survey: Survey,
  programs: ClientPrograms,
  path: string,
  release: string,
): Promise<string | undefined> {
  // The details of an error can quote a patient's row.
  const settings = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"];
  const psql = programs.start("psql", settings, ["pipe", "ignore", "pipe"]);
  const only = [...survey.schemas, "public"].map((schema) => `--schema=${schema}`);
  const args = ["--no-owner", "--no-privileges", "--no-tablespaces", ...only, "--file=-", path];
  const reader = programs.start("pg_restore", args, ["ignore", "pipe", "pipe"]);

  const script = psql.child.stdin as Writable;
  script.on("error", () => {}); // psql has stopped, and its failure says why.
  script.write(`BEGIN; ${dropEverything(survey)}\n`);
  reader.child.stdout?.pipe(script, { end: false });
  const failure = await Promise.race([reader.failure, psql.failure.then((said) => said ?? "psql ended")]);
  if (failure === undefined) {
    // The script leaves no search path. A backup of another schema would leave the service no tables.
    script.end(
      `RESET search_path; SELECT FROM ${MARKER_TABLE}; ${refuseSchemaTooNewFor(release)}; ${INVALIDATE_CURSORS}; COMMIT;\n`,
    );
    return psql.failure;
  }
  reader.child.stdout?.destroy();
  for (const { child } of [reader, psql]) child.kill();
  await Promise.all([reader.failure, psql.failure]);
  return failure;
}
