/** Decodes rows one at a time, so that a row that cannot be read fails no other. */
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { MINUTE_MS } from "../../clinical/time.js";
import { ReleaseTooOld } from "../../engine/release.js";
import type { UnreadableRow, UnreadableRowStore } from "../../engine/store.js";
import type { Database } from "../database.js";
import { FORMAT, NewerDocument, UnreadableDocument } from "../documents/document.js";

/** Each table has a query that reads a row's document again by its key. Samples have no document. */
const READ_DOCUMENT = {
  encounters: "SELECT record AS document FROM encounters WHERE id = $1",
  alerts: "SELECT alert AS document FROM alerts WHERE id = $1",
  events: "SELECT event AS document FROM events WHERE seq = $1",
  actions: "SELECT command AS document FROM actions WHERE id = $1",
  observations: "SELECT retracted AS document FROM observations WHERE encounter_id = $1 AND ordinal = $2",
  held_items: "SELECT item AS document FROM held_items WHERE id = $1",
  held_movements: "SELECT held AS document FROM held_movements WHERE id = $1",
  rejected_items: "SELECT rejection AS document FROM rejected_items WHERE id = $1",
  patients: "SELECT patient AS document FROM patients WHERE key = $1",
  samples: undefined,
};

const SAVE = `
  INSERT INTO unreadable_rows (table_name, row_key, encounter_id, cause, content)
  SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[])
  ON CONFLICT DO NOTHING RETURNING id, table_name AS table, cause`;

const READ_UNREPORTED = `
  SELECT id, encounter_id AS "encounterId", table_name AS table FROM unreadable_rows
  WHERE NOT reported AND encounter_id IS NOT NULL AND id > $1 ORDER BY id LIMIT $2`;

const ROWS_PER_SAVE = 500;
/** The board may meet one row many times a second, and it is saved at most this often. */
const SAVED_FOR_MS = MINUTE_MS;
const MAX_REMEMBERED = 10_000;

export interface StoredRow {
  readonly table: keyof typeof READ_DOCUMENT;
  readonly key: readonly (string | number)[];
  /** This encounter gets the technical alert, if the row belongs to one. */
  readonly encounterId: string | null;
  /** This text is kept for an engineer. */
  readonly content: string;
  /** It tells one write of a row from the next, so that the same damage done twice is reported twice. */
  readonly stamp?: number;
}

export class RowDecoder implements UnreadableRowStore {
  readonly #unsaved = new Map<string, StoredRow & { readonly cause: string }>();
  readonly #saved = new LRUCache<string, true>({ max: MAX_REMEMBERED, ttl: SAVED_FOR_MS });
  #newer: { readonly row: StoredRow; readonly error: ReleaseTooOld } | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: Logger,
  ) {}

  /** Returns undefined if the row's content, which is JSON, cannot be decoded. Throws if a later release wrote it. */
  decode<Value>(row: StoredRow, decode: (stored: unknown) => Value): Value | undefined {
    try {
      return decode(JSON.parse(row.content));
    } catch (error) {
      this.noteFailure(row, error);
      return undefined;
    }
  }

  /** Takes what a decoder threw. It returns only if the row is unreadable, and has then queued a copy for saving. */
  noteFailure(row: StoredRow, error: unknown): void {
    if (error instanceof NewerDocument) {
      this.#newer = { row, error: new ReleaseTooOld(error.message) };
      throw this.#newer.error;
    }
    if (!(error instanceof UnreadableDocument)) throw error;
    const name = `${row.table} ${keyOf(row)} ${row.content.length}`;
    if (!this.#saved.has(name)) this.#unsaved.set(name, { ...row, cause: error.message });
  }

  /** Throws for as long as the last document that was too new is still there. */
  async checkNewerDocument(): Promise<void> {
    const newer = this.#newer;
    const text = newer && READ_DOCUMENT[newer.row.table];
    if (newer === undefined || text === undefined) return;
    const [found] = await this.database.query<{ document: { format?: unknown } | null }>(text, newer.row.key);
    const format = found?.document?.format;
    if (typeof format === "number" && format > FORMAT) throw newer.error;
    if (this.#newer === newer) this.#newer = undefined;
  }

  get hasUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  /** Call it before any write that could replace an unreadable row. */
  async save(): Promise<void> {
    while (this.hasUnsaved) {
      const batch = [...this.#unsaved].slice(0, ROWS_PER_SAVE);
      const rows = batch.map(([, row]) => row);
      const added = await this.database.query(SAVE, [
        rows.map(({ table }) => table),
        rows.map(keyOf),
        rows.map(({ encounterId }) => encounterId),
        rows.map(({ cause }) => cause),
        rows.map(({ content }) => content),
      ]);
      for (const [name] of batch) {
        this.#unsaved.delete(name);
        this.#saved.set(name, true);
      }
      for (const row of added) this.log.error(row, "a row could not be read; its copy is in unreadable_rows");
    }
  }

  async readUnreported(afterId: number, limit: number): Promise<UnreadableRow[]> {
    await this.save();
    return this.database.query({ name: "read unreported rows", text: READ_UNREPORTED }, [afterId, limit]);
  }

  async markReported(ids: readonly number[]): Promise<void> {
    await this.database.query("UPDATE unreadable_rows SET reported = true WHERE id = ANY ($1)", [ids]);
  }
}

function keyOf({ key, stamp }: StoredRow): string {
  return stamp === undefined ? key.join(" ") : `${key.join(" ")} at stamp ${stamp}`;
}
