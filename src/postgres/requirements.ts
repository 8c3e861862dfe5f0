/** A replica runs these checks before it starts, and `wardwatch doctor` reports them. They only read. */

import type pg from "pg";
import {
  type Checks,
  causeOf,
  type Finding,
  fail,
  ok,
  runChecks,
  type Verdict,
  warn,
} from "../engine/findings.js";
import { NO_SESSION, PostgresHosts, type Session } from "./connect.js";
import { CONNECTIONS_PER_REPLICA } from "./stores.js";

const TIMEOUT_MS = 10_000;
const OLDEST_VERSION = 14;
/** SQL_ASCII stores the bytes that it is given, and no statement here counts or cuts characters. */
const ENCODINGS = ["UTF8", "SQL_ASCII"];
const POOLER_ROUNDS = 5;
const TOO_MANY_CONNECTIONS = "53300";
/** PgBouncer gives all its errors one code, so only their text tells them apart. */
const POOL_IS_FULL = [NO_SESSION, "query_wait_timeout", "no more connections allowed"];

const READ_SCHEMA = `
  SELECT quote_ident(current_user) AS role, quote_ident(current_schema()) AS schema,
    has_schema_privilege(current_schema(), 'CREATE') AS "mayCreate",
    (SELECT relowner::regrole::text FROM pg_class
     WHERE oid = to_regclass('log_head') AND NOT pg_has_role(relowner, 'USAGE')) AS "otherOwner"`;

/** Each row is a limit that binds this role, with the connections that count against it, apart from this one. */
const READ_CONNECTION_LIMITS = `
  WITH others AS (SELECT datname, usename FROM pg_stat_activity WHERE datid IS NOT NULL AND usesysid IS NOT NULL AND pid <> pg_backend_pid())
  SELECT setting, allowed, used::integer FROM pg_roles r, pg_database d, LATERAL (VALUES
    ('max_connections', current_setting('max_connections')::integer - CASE WHEN rolsuper THEN 0 ELSE
      current_setting('superuser_reserved_connections')::integer + coalesce(current_setting('reserved_connections', true)::integer, 0) END,
     (SELECT count(*) FROM others)),
    ('the role''s CONNECTION LIMIT', CASE WHEN NOT rolsuper THEN rolconnlimit END,
     (SELECT count(*) FROM others WHERE usename = rolname)),
    ('the database''s CONNECTION LIMIT', CASE WHEN NOT rolsuper THEN datconnlimit END,
     (SELECT count(*) FROM others WHERE others.datname = d.datname))) limits (setting, allowed, used)
  WHERE rolname = session_user AND d.datname = current_database() AND allowed >= 0
  ORDER BY allowed - used LIMIT 1`;

export async function setting({ client }: Pick<Session, "client">, name: string): Promise<string> {
  return (await client.query("SELECT current_setting($1) AS value", [name])).rows[0].value;
}

async function primary(session: Session): Promise<Verdict> {
  const version = await setting(session, "server_version");
  if (Number.parseInt(version, 10) < OLDEST_VERSION)
    return fail(`version ${version} is too old`, `Upgrade to PostgreSQL ${OLDEST_VERSION} or later.`);
  if (session.writable) return ok(`version ${version}, writable`);
  return fail(
    "read-only, so nothing can be stored",
    "Point DATABASE_URL at the primary, and leave default_transaction_read_only off.",
  );
}

async function encoding(session: Session): Promise<Verdict> {
  const name = await setting(session, "server_encoding");
  if (ENCODINGS.includes(name)) return ok(name);
  return fail(
    `the database is in ${name}, which cannot hold every name and unit`,
    `Use a database made with "CREATE DATABASE wardwatch ENCODING 'UTF8' TEMPLATE template0". "wardwatch backup" and "wardwatch restore" move a record into it.`,
  );
}

async function privileges({ client }: Session): Promise<Verdict> {
  const { role, schema, mayCreate, otherOwner } = (await client.query(READ_SCHEMA)).rows[0];
  const ownSchema = `"CREATE SCHEMA AUTHORIZATION ${role}"`;
  if (otherOwner)
    return fail(
      `the tables belong to ${otherOwner}, so ${role} cannot add partitions or migrate them`,
      `Connect as ${otherOwner}, or run "GRANT ${otherOwner} TO ${role}".`,
    );
  if (schema === null)
    return fail(
      `the search_path of ${role} has no schema that it may use`,
      `Run ${ownSchema}, or set the role's search_path to a schema on which it has USAGE and CREATE.`,
    );
  if (mayCreate) return ok(`${role} may create tables in the schema ${schema}`);
  return fail(
    `${role} may not create tables in the schema ${schema}`,
    `Run "GRANT CREATE ON SCHEMA ${schema} TO ${role}" or, in a new database, ${ownSchema}.`,
  );
}

async function serverProcessOf(client: pg.Client): Promise<number> {
  return (await client.query("SELECT pg_backend_pid() AS pid")).rows[0].pid;
}

/**
 * A pooler gives its clients a process id of its own making. One that pools transactions then either lends two
 * clients the same server process, or moves one client between processes.
 */
async function pooler({ client, url }: Session): Promise<Verdict> {
  const own = await serverProcessOf(client);
  if (own === (client as pg.Client & { processID: number }).processID) return ok("none");
  const { client: second } = await new PostgresHosts(url).connect({ query_timeout: TIMEOUT_MS });
  try {
    for (let round = 0; round < POOLER_ROUNDS; round++) {
      if ((await serverProcessOf(client)) !== own || (await serverProcessOf(second)) === own)
        return fail(
          "a pooler shares sessions between clients, so settings, prepared statements and locks are lost",
          "Set pool_mode = session for this database in PgBouncer, or point DATABASE_URL at PostgreSQL itself.",
        );
    }
    return ok("in session mode");
  } finally {
    await second.end();
  }
}

/** Too little room is only a warning, because a replica serves on the connections that it can get. */
async function connections({ client }: Session): Promise<Verdict> {
  const { setting, allowed, used } = (await client.query(READ_CONNECTION_LIMITS)).rows[0];
  const found = `${used} in use, of the ${allowed} that ${setting} allows`;
  if (allowed - used >= CONNECTIONS_PER_REPLICA) return ok(found);
  return warn(
    `${found}, and a replica uses up to ${CONNECTIONS_PER_REPLICA}`,
    `Raise ${setting} to ${used + CONNECTIONS_PER_REPLICA} or more.`,
  );
}

const REQUIREMENTS: Checks<Session> = { postgres: primary, encoding, privileges, pooler, connections };

/** Returns what to change, if the error shows that there is no room for another connection. */
function howToMakeRoom(error: unknown): string | undefined {
  const needed = `A replica uses up to ${CONNECTIONS_PER_REPLICA}.`;
  if ((error as pg.DatabaseError).code === TOO_MANY_CONNECTIONS)
    return `Raise max_connections, or the CONNECTION LIMIT of the role or database. ${needed}`;
  if (POOL_IS_FULL.some((text) => causeOf(error).includes(text)))
    return `The pooler has no connection free. Raise PgBouncer's default_pool_size or max_client_conn, and check that it reaches PostgreSQL. ${needed}`;
  return undefined;
}

export function notChecked(error: unknown): Verdict {
  return fail(
    `not checked: ${causeOf(error)}`,
    howToMakeRoom(error) ?? "See PostgreSQL's log, and run this again.",
  );
}

/** `further` runs after the requirements, on the same connection. */
export async function checkPostgres(
  hosts: PostgresHosts,
  further: (session: Session) => Promise<Finding[]> = async () => [],
): Promise<Finding[]> {
  let session: Session;
  try {
    session = await hosts.connect({ query_timeout: TIMEOUT_MS });
  } catch (error) {
    const change = howToMakeRoom(error) ?? "Start PostgreSQL, or correct DATABASE_URL.";
    return [{ check: "postgres", ...fail(`cannot connect: ${causeOf(error)}`, change) }];
  }
  try {
    return [...(await runChecks(REQUIREMENTS, session, notChecked)), ...(await further(session))];
  } finally {
    await session.client.end();
  }
}
