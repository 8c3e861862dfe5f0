import {
  TIMELINE_KINDS,
  type TimelineEntry,
  type TimelineKey,
  type TimelineQuery,
  type TimelineStore,
} from "../../history/timeline.js";
import { asMs, fromMs } from "../columns.js";
import type { Database } from "../database.js";
import type { RowDecoder } from "../decoding/row-decoder.js";
import { COMMAND, isKnownCommand } from "../documents/command.js";
import { EVENT, isKnownEvent } from "../documents/event.js";
import { IN_GROUP, WITH_GROUPS } from "../observations.js";
import { decodeObservation, MEDIAN_KIND, OBSERVATION_FIELDS } from "../rows.js";

/** Returns SQL for the first rows of one kind that can be on the page. `rows` is a table with any conditions. */
function firstOf(kind: TimelineEntry["kind"], rows: string, at: string, ordinal: string): string {
  const key = `(${asMs(at)}, ${TIMELINE_KINDS.indexOf(kind)}, ${ordinal})`;
  return `(
    SELECT * FROM ${rows} AND ${at} >= ${fromMs("$2")} AND ${at} < ${fromMs("$5")} AND ${key} > ($2::float8, $3::bigint, $4::bigint)
    ORDER BY ${at}, ${ordinal} LIMIT $6)`;
}

// No index has the time of receipt, so PostgreSQL sorts all of the stay's observations but its medians.
const NOT_MEDIANS = `groups g, LATERAL (
  SELECT ctid AS row_id, received_at, ordinal FROM observations WHERE ${IN_GROUP} OFFSET 0) o WHERE g.kind <> ${MEDIAN_KIND}`;

/** Each gives its rows' time, ordinal and value, which is JSON as text. */
const SOURCES: Record<TimelineEntry["kind"], string> = {
  action: `SELECT ${asMs("at")}, id, command::text FROM ${firstOf("action", "actions WHERE encounter_id = $1", "at", "id")} a`,
  observation: `
    SELECT "receivedAt", ordinal, to_json(stored)::text FROM (
      SELECT ${OBSERVATION_FIELDS} FROM ${firstOf("observation", NOT_MEDIANS, "received_at", "ordinal")} page
      JOIN observations o ON o.ctid = page.row_id) stored`,
  event: `SELECT ${asMs("at")}, seq, event::text FROM ${firstOf("event", "events WHERE encounter_id = $1", "at", "seq")} e`,
  delivery: `
    SELECT ${asMs("at")}, id, json_strip_nulls(json_build_object(
      'subscription', subscription, 'alert', json_build_object('id', alert_id, 'version', version, 'rule', rule),
      'destination', destination, 'refused', outcome = 'refused', 'cause', cause))::text
    FROM ${firstOf("delivery", "deliveries WHERE encounter_id = $1", "at", "id")} d`,
};

const READ = `${WITH_GROUPS}
  SELECT * FROM (
    ${TIMELINE_KINDS.map((kind, index) => `SELECT ${index} AS kind, * FROM (${SOURCES[kind]}) s (at, ordinal, value)`).join(" UNION ALL ")}
  ) entries
  ORDER BY at, kind, ordinal LIMIT $6`;

interface Row {
  readonly at: number;
  readonly kind: number;
  readonly ordinal: number;
  readonly value: string;
}

export class PostgresTimeline implements TimelineStore {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  /** It reads on past the entries that it leaves out, because a short page would be taken for the last. */
  async read({ encounterId, after, until, limit }: TimelineQuery): Promise<TimelineEntry[]> {
    const entries: TimelineEntry[] = [];
    for (let key = after; ; ) {
      const wanted = limit - entries.length;
      const rows = await this.database.query<Row>(READ, [encounterId, ...key, until, wanted]);
      for (const row of rows) {
        key = [row.at, row.kind, row.ordinal];
        const entry = this.#toEntry(encounterId, key, row);
        if (entry) entries.push(entry);
      }
      if (rows.length < wanted || entries.length === limit) return entries;
    }
  }

  /** Returns undefined for an unreadable command or event, and for a kind that a later release added. */
  #toEntry(
    encounterId: string,
    key: TimelineKey,
    { kind: index, ordinal, value: content }: Row,
  ): TimelineEntry | undefined {
    const kind = TIMELINE_KINDS[index] as TimelineEntry["kind"];
    switch (kind) {
      case "delivery":
        return { key, kind, value: JSON.parse(content) };
      case "observation":
        return { key, kind, value: decodeObservation(this.decoder, JSON.parse(content)) };
      case "action": {
        const value = this.decoder.decode(
          { table: "actions", key: [ordinal], encounterId, content },
          COMMAND.decode,
        );
        return value && isKnownCommand(value) ? { key, kind, value } : undefined;
      }
      case "event": {
        const value = this.decoder.decode(
          { table: "events", key: [ordinal], encounterId, content },
          EVENT.decode,
        );
        return value && isKnownEvent(value) && value.type !== "board" ? { key, kind, value } : undefined;
      }
    }
  }
}
