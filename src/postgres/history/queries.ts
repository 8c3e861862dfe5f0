import { isSamePatient } from "../../clinical/identifiers.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import type { PastAction } from "../../history/details.js";
import type { AlertQuery, Queries } from "../../history/queries.js";
import { encountersOfPatient } from "../addresses.js";
import { asMs, fromMs } from "../columns.js";
import type { Database } from "../database.js";
import { ALERT_FIELDS, type AlertRow, READ_ALERTS, toAlerts } from "../decoding/alerts.js";
import { type RecordRow, toRecords } from "../decoding/records.js";
import type { RowDecoder } from "../decoding/row-decoder.js";
import { COMMAND } from "../documents/command.js";
import { EVENT } from "../documents/event.js";

const EVENTS_PER_READ = 50;

// People answer what they have just been shown, so a search from the newest event ends soon.
const READ_ALERT_EVENTS = `
  SELECT seq, ${asMs("at")} AS at, event::text AS content FROM events
  WHERE encounter_id = $1 AND type = 'alert' AND at >= ${fromMs("$2")} AND (at, seq) < (${fromMs("$3")}, $4::bigint)
  ORDER BY events.at DESC, seq DESC LIMIT ${EVENTS_PER_READ}`;

const READ_ACTIONS = `
  SELECT id, ${asMs("at")} AS at, command::text AS content FROM actions
  WHERE encounter_id = $1 AND sets_details IS NOT FALSE ORDER BY step, id`;

// These are not prepared, so each is planned for its values, and the filters that are off drop out.
const LIST_ALERTS = `
  SELECT ${ALERT_FIELDS} FROM alerts
  WHERE ($1::text IS NULL OR encounter_id = $1) AND ($2::text[] IS NULL OR ward_id = ANY ($2)) AND ($3 OR open) AND ($7 OR NOT silent)
    AND ($11::text[] IS NULL OR ward_id = ANY ($11)
      OR (SELECT true FROM alert_history h WHERE h.alert_id = alerts.id AND h.ward_id = ANY ($11) LIMIT 1))
    AND (cardinality($8::text[]) = 0 OR EXISTS (SELECT FROM unnest($8) pattern WHERE starts_with(rule || ':', pattern || ':')))
    AND raised_at >= ${fromMs("$9")} AND raised_at < ${fromMs("$10")} AND (raised_at, id) < (${fromMs("$4")}, $5)
  ORDER BY raised_at DESC, id DESC LIMIT $6`;

const READ_STAYS = `
  SELECT id, stamp, record::text FROM encounters
  WHERE id = ANY (ARRAY(${encountersOfPatient("ARRAY[$1::text]")})) AND ($2::text[] IS NULL OR ward_id = ANY ($2))`;

export class PostgresQueries implements Queries {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async readActions(encounterId: string): Promise<PastAction[]> {
    const rows = await this.database.query<{ id: number; at: number; content: string }>(READ_ACTIONS, [
      encounterId,
    ]);
    return rows.flatMap(({ id, at, content }) => {
      const command = this.decoder.decode(
        { table: "actions", key: [id], encounterId, content },
        COMMAND.decode,
      );
      return command ? [{ at, command }] : [];
    });
  }

  async readAlerts(ids: readonly string[]): Promise<Alert[]> {
    return toAlerts(this.database, this.decoder, await this.database.query<AlertRow>(READ_ALERTS, [ids]));
  }

  async readAlertMessage({ encounterId, raisedAt, id }: Alert, version: number): Promise<string | undefined> {
    type Row = { seq: number; at: number; content: string };
    let before: Omit<Row, "content"> | undefined = { at: Infinity, seq: 0 };
    while (before) {
      const values: unknown[] = [encounterId, raisedAt, before.at, before.seq];
      const rows: Row[] = await this.database.query<Row>(READ_ALERT_EVENTS, values);
      for (const { seq, content } of rows) {
        const event = this.decoder.decode(
          { table: "events", key: [seq], encounterId, content },
          EVENT.decode,
        );
        if (event?.type === "alert" && event.alert.id === id && event.alert.version === version)
          return event.alert.message;
      }
      before = rows[EVENTS_PER_READ - 1];
    }
    return undefined;
  }

  async listAlerts({
    encounterId,
    wardIds,
    everOnWardIds,
    includeClosed,
    includeSilent,
    rules,
    since,
    until,
    before,
    limit,
  }: AlertQuery): Promise<Alert[]> {
    const values = [
      encounterId,
      wardIds,
      includeClosed,
      before?.raisedAt ?? Infinity,
      before?.id ?? "",
      limit,
      includeSilent,
      rules,
      since,
      until,
      everOnWardIds,
    ];
    return toAlerts(this.database, this.decoder, await this.database.query<AlertRow>(LIST_ALERTS, values));
  }

  async readStaysOf(patientId: string, wardIds: readonly string[] | undefined): Promise<EncounterRecord[]> {
    const rows = await this.database.query<RecordRow>(READ_STAYS, [patientId, wardIds]);
    const records = (await toRecords(this.database, this.decoder, rows)).map(({ record }) => record);
    return records.filter((record) => isSamePatient(record, { patientId }));
  }
}
