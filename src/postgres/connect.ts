/** Every connection to PostgreSQL is opened here, so that all of them find the same server, schema and settings. */

import pg from "pg";
import { causeOf } from "../engine/findings.js";

export const NO_SESSION = "logged in, but got no answer";

const URL_PARTS = /^([a-z]+:\/\/(?:[^/?#]*@)?)([^/?#]*)(.*)$/is;
const DEFAULT_TIMEOUT_MS = 10_000;
/** A firewall may forget a connection that stays silent for a few minutes. */
const KEEP_ALIVE_MS = 20_000;

/**
 * A hospital may change any of these for its server, database or role, and the SQL and the driver rely on them.
 * They use SET because PgBouncer refuses them as start-up parameters.
 */
const STANDARD_SETTINGS = `
  SET DateStyle = 'ISO, MDY';
  SET IntervalStyle = postgres;
  SET TimeZone = 'UTC';
  SET extra_float_digits = 3;
  SET bytea_output = hex;
  SET standard_conforming_strings = on;
  SET array_nulls = on;
  SET transform_null_equals = off;
  SET default_transaction_isolation = 'read committed';
  SET statement_timeout = 0;
  SET lock_timeout = 0;
  SET idle_in_transaction_session_timeout = 0`;

/**
 * The first two settings exist only in some versions. Once the tables exist, their schema is searched
 * first, so that a schema which is added later gets no partition or migration.
 */
const DESCRIBE_SESSION = `
  SELECT
    (SELECT count(set_config(name, '0', false)) FROM unnest(ARRAY['idle_session_timeout', 'transaction_timeout']) name
     WHERE current_setting(name, true) IS NOT NULL),
    (SELECT set_config('search_path', relnamespace::regnamespace || ', ' || current_setting('search_path'), false)
     FROM pg_class WHERE oid = to_regclass('log_head')),
    pg_postmaster_start_time()::text AS "startedAt",
    current_setting('transaction_read_only') = 'off' AS writable`;

export type SessionOptions = Pick<pg.ClientConfig, "application_name" | "query_timeout" | "types"> & {
  /** Each host has this long to answer. The default is 10 s. */
  readonly timeoutMs?: number;
  /** These statements run after the standard settings. */
  readonly settings?: string;
};

export interface Session {
  readonly client: pg.Client;
  /** This URL names only the host that was chosen. */
  readonly url: string;
  readonly writable: boolean;
  /** Two sessions have the same value if they reached the same run of one server, and both or neither can write. */
  readonly server: string;
}

/** This class connects to the hosts that a URL names. Of several, the one that takes writes is used, as with libpq's `target_session_attrs=read-write`. */
export class PostgresHosts {
  #urls: readonly string[];

  constructor(url: string) {
    const [, before, hosts = "", after] = URL_PARTS.exec(url) ?? [];
    this.#urls = hosts.includes(",") ? hosts.split(",").map((host) => `${before}${host}${after}`) : [url];
  }

  async connect(options: SessionOptions = {}): Promise<Session> {
    const urls = this.#urls;
    if (urls.length === 1) return openSession(urls[0] as string, options);
    const causes: string[] = [];
    for (const url of urls) {
      try {
        const session = await openSession(url, options);
        if (session.writable) {
          // The primary is tried first from now on, so that a host which has fallen silent is not waited for again.
          this.#urls = [url, ...urls.filter((other) => other !== url)];
          return session;
        }
        await session.client.end();
        throw new Error("read-only");
      } catch (error) {
        causes.push(`${URL_PARTS.exec(url)?.[2]}: ${causeOf(error)}`);
      }
    }
    throw new Error(`no host takes writes (${causes.join("; ")})`);
  }
}

async function openSession(url: string, options: SessionOptions): Promise<Session> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, settings = "", ...config } = options;
  const client = new pg.Client({
    connectionString: url,
    application_name: "wardwatch",
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    ...config,
  });
  // A query fails with the same error, but an error event with no listener would end the process.
  client.on("error", () => {});
  // The limit covers the first statements too, because a pooler with no room accepts a client and then keeps it waiting.
  let failure = "no answer";
  const giveUp = (): void =>
    void client.connection.stream.destroy(new Error(`${failure} within ${timeoutMs / 1000} s`));
  const timer = setTimeout(giveUp, timeoutMs);
  try {
    await client.connect();
    failure = NO_SESSION;
    await client.query(`${STANDARD_SETTINGS}; ${settings}`);
    const { startedAt, writable } = (await client.query(DESCRIBE_SESSION)).rows[0];
    return { client, url, writable, server: `${startedAt} ${writable}` };
  } catch (error) {
    client.connection.stream.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
