import type { BoardRow } from "../../board/indexes.js";
import type { BoardRows, BoardStore, ChangeLimits } from "../../board/store.js";
import { UNASSIGNED_WARD } from "../../encounter/encounter-record.js";
import type { Position, Stamp } from "../../engine/store.js";
import type { Database } from "../database.js";
import { decodeRecord } from "../decoding/records.js";
import type { RowDecoder } from "../decoding/row-decoder.js";

/** An encounter that is not on the board has no record here. If no encounter matches, there is one row with only the head. */
const FIELDS = `head.seq, head.stamp AS "headStamp", e.id, e.stamp, e.ward_id AS "wardId", CASE WHEN e.on_board THEN e.record::text END AS record`;

// Each of these is one statement, and so sees the rows as they stood at exactly the head that it gives.
const READ_ALL = `SELECT ${FIELDS} FROM log_head head LEFT JOIN encounters e ON e.on_board WHERE only_row`;

const READ_WARDS = `
  SELECT ${FIELDS} FROM log_head head LEFT JOIN encounters e ON e.on_board AND e.ward_id = ANY ($1) WHERE only_row`;

/** The board events of 0.1.0 have no `changed_ids`. A position before one gives no row, and the indexes are built afresh. */
const READ_CHANGES = `
  WITH head AS MATERIALIZED (
    SELECT seq, stamp, ARRAY(
      SELECT DISTINCT json_array_elements_text(coalesce(changed_ids, '[null]')) FROM events
      WHERE seq > $1 AND seq <= log_head.seq AND type = 'board') AS ids
    FROM log_head
    WHERE only_row AND $1 >= oldest_seq AND seq - $1 <= $3 AND EXISTS (SELECT FROM events WHERE seq = $1 AND stamp = $2))
  SELECT ${FIELDS} FROM head LEFT JOIN LATERAL (SELECT * FROM encounters WHERE id = ANY (head.ids) OFFSET 0) e ON true
  WHERE cardinality(head.ids) <= $4 AND array_position(head.ids, NULL) IS NULL`;

interface Row {
  readonly seq: number;
  readonly headStamp: Stamp;
  readonly id: string | null;
  readonly stamp: Stamp;
  readonly wardId: string;
  readonly record: string | null;
}

/** A patient whose record cannot be read stays on the board, without figures until the record has been rebuilt. */
function toBoardRows(decoder: RowDecoder, found: readonly Row[]): BoardRows {
  const [first] = found;
  if (first === undefined) throw new Error("the table log_head is empty");
  const rows: BoardRow[] = [];
  const gone: string[] = [];
  for (const { id, stamp, wardId, record } of found) {
    if (id === null) continue;
    if (record === null) gone.push(id);
    else
      rows.push({
        totals: {},
        totalsWithExpired: {},
        ...decodeRecord(decoder, { id, stamp, record })?.summary,
        id,
        wardId,
      });
  }
  return { head: { seq: first.seq, stamp: first.headStamp }, rows, gone };
}

export class PostgresBoard implements BoardStore {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async readRows(wardIds: readonly string[] | undefined): Promise<BoardRows> {
    const rows = await (wardIds
      ? this.database.query<Row>({ name: "read wards' board", text: READ_WARDS }, [wardIds])
      : this.database.query<Row>(READ_ALL));
    return toBoardRows(this.decoder, rows);
  }

  async readChanges({ seq, stamp }: Position, limits: ChangeLimits): Promise<BoardRows | undefined> {
    const statement = { name: "read board changes", text: READ_CHANGES };
    const rows = await this.database.query<Row>(statement, [seq, stamp, limits.entries, limits.encounters]);
    return rows.length > 0 ? toBoardRows(this.decoder, rows) : undefined;
  }

  async readWards(ids: readonly string[]): Promise<Map<string, string>> {
    const text = "SELECT id, ward_id FROM encounters WHERE id = ANY ($1) AND on_board";
    const rows = await this.database.query<{ id: string; ward_id: string }>(text, [ids]);
    return new Map(rows.map((row) => [row.id, row.ward_id]));
  }

  async countUnassigned(): Promise<number> {
    const text = "SELECT count(*) FROM encounters WHERE on_board AND ward_id = $1";
    const [row] = await this.database.query<{ count: number }>({ name: "count ward", text }, [
      UNASSIGNED_WARD,
    ]);
    return row?.count ?? 0;
  }
}
