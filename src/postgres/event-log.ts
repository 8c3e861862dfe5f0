import type { Alert } from "../encounter/judgement/alerts/alert.js";
import type { BoardEvent, LogEntry, LogStore, Position } from "../engine/store.js";
import type { Database } from "./database.js";
import { ALERT_FIELDS, type AlertRow, toAlerts } from "./decoding/alerts.js";
import type { RowDecoder } from "./decoding/row-decoder.js";
import { EVENT, isKnownEvent } from "./documents/event.js";

/** One statement sees one moment, so the alerts are exactly those that the log up to the head leaves open. */
const READ_HEAD = `
  SELECT seq, stamp, a.* FROM log_head LEFT JOIN (SELECT ${ALERT_FIELDS} FROM alerts WHERE open) a ON true
  ORDER BY "raisedAt", id`;

/** The first row is the position's own entry, which proves that this is the log that the position came from. */
const READ_AFTER = `
  SELECT seq, stamp, encounter_id AS "encounterId", CASE WHEN seq > $1 THEN event::text END AS content FROM events
  WHERE seq >= $1 AND $1 >= (SELECT oldest_seq FROM log_head WHERE only_row) ORDER BY seq LIMIT $2 + 1`;

/** This takes the place of an event that is unreadable or of an unknown type, so that the log keeps its numbers. */
const EMPTY_EVENT: BoardEvent = { type: "board", at: 0, encounterIds: [] };

interface EventRow extends Position {
  readonly encounterId: string | null;
  readonly content: string;
}

export class PostgresEventLog implements LogStore {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async readHead(): Promise<{ head: Position; openAlerts: Alert[] }> {
    const rows = await this.database.query<Position & AlertRow>(READ_HEAD);
    const [first] = rows;
    if (first === undefined) throw new Error("the table log_head is empty");
    const openAlerts = first.id === null ? [] : await toAlerts(this.database, this.decoder, rows);
    return { head: { seq: first.seq, stamp: first.stamp }, openAlerts };
  }

  async readAfter(position: Position, limit: number): Promise<LogEntry[] | undefined> {
    const statement = { name: "read log", text: READ_AFTER };
    const [anchor, ...rows] = await this.database.query<EventRow>(statement, [position.seq, limit]);
    if (anchor?.seq !== position.seq || anchor.stamp !== position.stamp) return undefined;
    return rows.map(({ seq, stamp, encounterId, content }) => {
      const event = this.decoder.decode({ table: "events", key: [seq], encounterId, content }, EVENT.decode);
      return { seq, stamp, event: event && isKnownEvent(event) ? event : EMPTY_EVENT };
    });
  }
}
