import { userInfo } from "node:os";
import type pg from "pg";
import type { AccessEntry, AccessLogStore, AccessQuery } from "../engine/access-store.js";
import { arraysOf, type Columns, namesOf, selectRows } from "./columns.js";
import type { Database } from "./database.js";

const INSUFFICIENT_PRIVILEGE = "42501";
/** A write that fails sooner than this may only have lost its connection, so it is tried on another. */
const RETRY_WITHIN_MS = 1000;
const DIRECT_WRITE_TIMEOUT_MS = 30_000;

const ENTRY: Columns<AccessEntry> = {
  id: ["text", (entry) => entry.id],
  kind: ["text", (entry) => entry.kind],
  actor: ["text", (entry) => entry.actor],
  actor_name: ["text", (entry) => entry.actorName],
  credential: ["text", (entry) => entry.credential],
  subject: ["text", (entry) => entry.subject],
  method: ["text", (entry) => entry.method],
  first_at: ["timestamptz", (entry) => entry.firstAtMs],
  last_at: ["timestamptz", (entry) => entry.lastAtMs],
  count: ["integer", (entry) => entry.count],
};

// An entry carries its running total, so a write that is repeated or arrives late changes nothing.
const WRITE = `
  INSERT INTO access_log (${namesOf(ENTRY)})
  SELECT id::uuid, kind, actor, actor_name, credential, subject, method, first_at, last_at, count FROM (${selectRows(ENTRY)}) entries
  ON CONFLICT (id) DO UPDATE SET last_at = excluded.last_at, count = excluded.count
  WHERE excluded.count > access_log.count`;

const WRITE_DIRECT_READ = `
  INSERT INTO access_log (kind, subject, actor, credential, method)
  SELECT kind, subject, $3, 'postgres:' || session_user, $4 FROM unnest($1::text[], $2::text[]) reads (kind, subject)`;

// This is not prepared, so that each call is planned for the filters that it has.
const LIST = `
  SELECT * FROM access_log
  WHERE ($1::text IS NULL OR actor = $1)
    AND ($2::text IS NULL OR (subject = $2 AND kind IN ('read-encounter', 'handed-over', 'taken-over')))
    AND ($3::text IS NULL OR (subject, kind) IN (($3, 'read-ward'), ('', 'read-all-wards')))
    AND ($4::timestamptz IS NULL OR first_at >= $4)
    AND ($5::timestamptz IS NULL OR first_at < $5)
    AND ($6::uuid IS NULL OR (first_at, id) < ((SELECT first_at FROM access_log WHERE id = $6), $6))
  ORDER BY first_at DESC, id DESC
  LIMIT $7`;

type EntryRow = Omit<AccessEntry, "firstAtMs" | "lastAtMs"> & {
  actor_name: string | null;
  first_at: Date;
  last_at: Date;
};

export class PostgresAccessLog implements AccessLogStore {
  constructor(
    private readonly reads: Database,
    private readonly writes: Database = reads,
  ) {}

  async write(entries: readonly AccessEntry[]): Promise<void> {
    const values = arraysOf(ENTRY, entries);
    const write = (): Promise<unknown> =>
      this.writes.query({ name: "write access log", text: WRITE }, values);
    const startedAt = performance.now();
    try {
      await write();
    } catch (error) {
      if (performance.now() - startedAt > RETRY_WITHIN_MS) throw error;
      await write();
    }
  }

  async list(query: AccessQuery): Promise<AccessEntry[]> {
    const { actor, encounterId, wardId, sinceMs, untilMs, afterId, limit } = query;
    const values = [actor, encounterId, wardId, toDate(sinceMs), toDate(untilMs), afterId, limit];
    const rows = await this.reads.query<EntryRow>(LIST, values);
    return rows.map(({ actor_name, first_at, last_at, ...entry }) => ({
      ...entry,
      actorName: actor_name ?? undefined,
      firstAtMs: first_at.getTime(),
      lastAtMs: last_at.getTime(),
    }));
  }
}

/** PostgreSQL takes no writes for now, as on a standby or with a full disk. */
export class AccessLogUnwritable extends Error {}

/** Logs a read by a command that goes straight to the database. With no subjects, it is a read of every ward. */
export async function logDirectRead(
  client: pg.Client,
  program: string,
  subjects?: { readonly wardIds: readonly string[]; readonly encounterIds: readonly string[] },
): Promise<void> {
  const kinds = subjects
    ? [...subjects.wardIds.map(() => "read-ward"), ...subjects.encounterIds.map(() => "read-encounter")]
    : ["read-all-wards"];
  const names = subjects ? [...subjects.wardIds, ...subjects.encounterIds] : [""];
  const values = [kinds, names, systemUser(), program];
  const statement = { text: WRITE_DIRECT_READ, values, query_timeout: DIRECT_WRITE_TIMEOUT_MS };
  await client.query(statement).catch(({ code, message }: pg.DatabaseError) => {
    const fault = `cannot record this read in the access log: ${message}`;
    if (code !== INSUFFICIENT_PRIVILEGE) throw new AccessLogUnwritable(fault);
    throw new Error(`${fault}; run "GRANT INSERT ON access_log TO ${client.user}"`);
  });
}

/** A container's user may have a number and no name. */
function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

function toDate(timeMs: number | undefined): Date | null {
  return timeMs === undefined ? null : new Date(timeMs);
}
