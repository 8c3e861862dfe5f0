import { createHash } from "node:crypto";
import { DAY_MS } from "../../clinical/time.js";
import type {
  KeptMessage,
  KeptMessageStore,
  MessageToKeep,
  RefusedMessage,
} from "../../engine/feeds/store.js";
import { arraysOf, asMs, type Columns, fromMs, namesOf, selectRows } from "../columns.js";
import type { Database } from "../database.js";

const KEPT_FOR_MS = 7 * DAY_MS;
const MIB = 1024 * 1024;
const PER_SOURCE = { messages: 10_000, bytes: 64 * MIB };
const IN_ALL = { messages: 50_000, bytes: 512 * MIB };
const MAX_CLAIMED_BYTES = 16 * MIB;
const SLOW_MS = 60_000;

type Row = MessageToKeep & { readonly digest: Buffer };

const COLUMNS: Columns<Row> = {
  digest: ["bytea", (row) => row.digest],
  source: ["text", (row) => row.source],
  format: ["text", (row) => row.format],
  received_at: ["timestamptz", (row) => row.receivedAt],
  control_id: ["text", (row) => row.controlId],
  actor: ["text", (row) => row.sender.actor],
  credential: ["text", (row) => row.sender.credential],
  wards: ["json", (row) => JSON.stringify(row.sender.wards)],
  is_clinician: ["boolean", (row) => row.sender.isClinician],
  cause: ["text", (row) => row.cause],
  unmapped: ["json", (row) => JSON.stringify(row.unmapped)],
  policy_revision: ["integer", (row) => row.policyRevision],
  content: ["bytea", (row) => row.content],
};

const KEEP = `
  INSERT INTO kept_messages AS k (${namesOf(COLUMNS)}) ${selectRows(COLUMNS)}
  ON CONFLICT (digest) DO UPDATE SET received_at = excluded.received_at, cause = excluded.cause,
    unmapped = excluded.unmapped, policy_revision = excluded.policy_revision`;

const SUMMARY_FIELDS = `id, source, format, ${asMs("received_at")} AS "receivedAt", control_id AS "controlId", cause`;
const FIELDS = `
  ${SUMMARY_FIELDS}, actor, credential, wards, is_clinician AS "isClinician", unmapped, policy_revision AS "policyRevision", content`;

const LIST_REFUSED = `
  SELECT ${SUMMARY_FIELDS}, octet_length(content) AS "sizeBytes" FROM kept_messages
  WHERE cause IS NOT NULL AND ($1::text IS NULL OR source = $1) AND id < $2 ORDER BY id DESC LIMIT $3`;

/** A claim that is further ahead was made before the server's clock went back. */
const IS_CLAIMED = "claimed_until BETWEEN now() AND now() + '2 minutes'";

/** Every replica picks the same oldest messages, so all but the first find them claimed and get none. */
const CLAIM = `
  UPDATE kept_messages SET claimed_until = now() + '1 minute'
  WHERE (${IS_CLAIMED}) IS NOT TRUE AND policy_revision < $1 AND id = ANY (ARRAY(
    SELECT id FROM (
      SELECT id, sum(bytes) OVER (ORDER BY id) - bytes AS bytes_before, bool_or(${IS_CLAIMED}) OVER () AS is_taken FROM (
        SELECT id, claimed_until, octet_length(content) AS bytes FROM kept_messages
        WHERE unmapped IS NOT NULL AND policy_revision < $1 ORDER BY id LIMIT $2) oldest) summed
    WHERE bytes_before < ${MAX_CLAIMED_BYTES} AND is_taken IS NOT TRUE))
  RETURNING ${FIELDS}`;

const SETTLED_COLUMNS: Columns<Pick<KeptMessage, "id" | "unmapped">> = {
  id: ["bigint", (row) => row.id],
  unmapped: ["json", (row) => JSON.stringify(row.unmapped)],
};

const SETTLE = `
  UPDATE kept_messages k SET unmapped = r.unmapped, policy_revision = $1, claimed_until = NULL
  FROM (${selectRows(SETTLED_COLUMNS, 2)}) r WHERE k.id = r.id`;

const EXPIRE = `DELETE FROM kept_messages WHERE received_at < ${fromMs("$1")} OR (cause IS NULL AND unmapped IS NULL)`;

/** A monitor may send an unmapped code every second, so refused messages are counted apart from the others. */
function keepNewest({ messages, bytes }: typeof IN_ALL, group: string): string {
  return `
    DELETE FROM kept_messages WHERE id IN (
      SELECT id FROM (
        SELECT id, count(*) OVER newer AS messages, sum(octet_length(content)) OVER newer AS bytes FROM kept_messages
        WINDOW newer AS (PARTITION BY cause IS NULL, ${group} ORDER BY id DESC)) ranked
      WHERE messages > ${messages} OR bytes > ${bytes})`;
}

interface KeptRow extends Omit<KeptMessage, "sender" | "cause" | "unmapped"> {
  readonly actor: string;
  readonly credential: string | null;
  readonly wards: string[] | null;
  readonly isClinician: boolean;
  readonly cause: string | null;
  readonly unmapped: KeptMessage["unmapped"] | null;
}

function toMessage({
  actor,
  credential,
  wards,
  isClinician,
  cause,
  unmapped,
  ...fields
}: KeptRow): KeptMessage {
  const sender = { actor, credential: credential ?? undefined, wards: wards ?? undefined, isClinician };
  return { ...fields, sender, cause: cause ?? undefined, unmapped: unmapped ?? undefined };
}

function digestOf({ sender: { actor, credential }, content }: MessageToKeep): Buffer {
  return createHash("sha256").update(`${actor}\n${credential}\n`).update(content).digest();
}

export class PostgresKeptMessages implements KeptMessageStore {
  constructor(private readonly database: Database) {}

  async keep(messages: readonly MessageToKeep[]): Promise<void> {
    // One statement cannot write the same row twice.
    const rows = new Map<string, Row>();
    for (const message of messages) {
      const digest = digestOf(message);
      rows.set(digest.toString("hex"), { ...message, digest });
    }
    await this.database.query({ name: "keep messages", text: KEEP }, arraysOf(COLUMNS, [...rows.values()]));
  }

  listRefused(source: string | undefined, beforeId: number, limit: number): Promise<RefusedMessage[]> {
    return this.database.query(LIST_REFUSED, [source, beforeId, limit]);
  }

  async readRefused(id: number): Promise<KeptMessage | undefined> {
    const sql = `SELECT ${FIELDS} FROM kept_messages WHERE id = $1 AND cause IS NOT NULL`;
    return (await this.database.query<KeptRow>(sql, [id])).map(toMessage)[0];
  }

  async delete(id: number): Promise<void> {
    await this.database.query("DELETE FROM kept_messages WHERE id = $1", [id]);
  }

  async claimUnmapped(policyRevision: number, limit: number): Promise<KeptMessage[]> {
    const rows = await this.database.query<KeptRow>(CLAIM, [policyRevision, limit]);
    return rows.map(toMessage).sort((a, b) => a.id - b.id);
  }

  async settle(
    policyRevision: number,
    messages: readonly Pick<KeptMessage, "id" | "unmapped">[],
  ): Promise<void> {
    await this.database.query(SETTLE, [policyRevision, ...arraysOf(SETTLED_COLUMNS, messages)]);
  }

  async trim(now: number): Promise<void> {
    await this.database.query({ text: EXPIRE, timeoutMs: SLOW_MS }, [now - KEPT_FOR_MS]);
    for (const text of [keepNewest(PER_SOURCE, "source"), keepNewest(IN_ALL, "1")])
      await this.database.query({ text, timeoutMs: SLOW_MS });
  }
}
