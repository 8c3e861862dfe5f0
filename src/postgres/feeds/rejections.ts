import type { RejectedItem, RejectionStore } from "../../history/queries.js";
import { arraysOf, asMs, type Columns, namesOf, selectRows } from "../columns.js";
import type { Database } from "../database.js";
import type { RowDecoder } from "../decoding/row-decoder.js";
import { REJECTION } from "../documents/rejection.js";

const COLUMNS: Columns<RejectedItem> = {
  received_at: ["timestamptz", (row) => row.receivedAt],
  source: ["text", (row) => row.source],
  rejection: ["json", (row) => REJECTION.encode(row.rejection)],
  item: ["text", (row) => row.item],
};

const LIST = `
  SELECT id, ${asMs("received_at")} AS "receivedAt", source, rejection::text, item FROM rejected_items
  WHERE ($1::text IS NULL OR source = $1) AND id < $2 ORDER BY id DESC LIMIT $3`;

const UNKNOWN_CAUSE: RejectedItem["rejection"] = {
  index: 0,
  inSeries: false,
  field: "",
  reason: "invalid",
  message: "the cause could not be read",
};

export class PostgresRejections implements RejectionStore {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async add(items: readonly RejectedItem[]): Promise<void> {
    await this.database.query(
      `INSERT INTO rejected_items (${namesOf(COLUMNS)}) ${selectRows(COLUMNS)}`,
      arraysOf(COLUMNS, items),
    );
  }

  async list(
    source: string | undefined,
    beforeId: number,
    limit: number,
  ): Promise<(RejectedItem & { id: number })[]> {
    const rows = await this.database.query<
      Omit<RejectedItem, "rejection"> & { id: number; rejection: string }
    >(LIST, [source, beforeId, limit]);
    return rows.map((row) => {
      const stored = {
        table: "rejected_items",
        key: [row.id],
        encounterId: null,
        content: row.rejection,
      } as const;
      return { ...row, rejection: this.decoder.decode(stored, REJECTION.decode) ?? UNKNOWN_CAUSE };
    });
  }
}
