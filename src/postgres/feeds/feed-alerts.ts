import type { AlertEvent } from "../../encounter/changes.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import type { FeedAlertStore } from "../../engine/feeds/store.js";
import type { Stamp } from "../../engine/store.js";
import { arraysOf, type Columns, namesOf, selectRows } from "../columns.js";
import { appendToLog } from "../commit/commit-statement.js";
import { ALERT_COLUMNS, EVENT_COLUMNS } from "../commit/commit-tables.js";
import type { Database } from "../database.js";
import { ALERT_HISTORY_COLUMNS } from "../report/rows.js";

const COLUMNS: Columns<Alert> = { ...ALERT_COLUMNS, feed_version: ["integer", (alert) => alert.version] };
const ALERT_ROW = selectRows(COLUMNS, 2);
const EVENT_ROW = selectRows(EVENT_COLUMNS, 2 + Object.keys(COLUMNS).length);
const HISTORY_ROW = selectRows(
  ALERT_HISTORY_COLUMNS,
  2 + Object.keys(COLUMNS).length + Object.keys(EVENT_COLUMNS).length,
);

/** As in a commit, the event is logged only if its encounter id, which here is empty, is among `won`. */
function logged(write: string): string {
  return `
    WITH won AS (${write} RETURNING a.encounter_id AS id),
      history AS (INSERT INTO alert_history (${namesOf(ALERT_HISTORY_COLUMNS)}) SELECT r.* FROM (${HISTORY_ROW}) r, won RETURNING 1),
      ${appendToLog(EVENT_ROW, ["history"])}
    SELECT FROM won`;
}

const RAISE = logged(`INSERT INTO alerts AS a (${namesOf(COLUMNS)}) ${ALERT_ROW} ON CONFLICT DO NOTHING`);

const CHANGE = logged(`
  UPDATE alerts a SET open = r.open, alert = r.alert, feed_version = r.feed_version
  FROM (${ALERT_ROW}) r WHERE a.id = r.id AND a.feed_version = r.feed_version - 1`);

const READ_WARDS = "SELECT DISTINCT ward_id FROM encounters WHERE on_board AND discharged_at IS NULL";

export class PostgresFeedAlerts implements FeedAlertStore {
  constructor(private readonly database: Database) {}

  async write(stamp: Stamp, event: AlertEvent): Promise<boolean> {
    const values = [
      stamp,
      ...arraysOf(COLUMNS, [event.alert]),
      ...arraysOf(EVENT_COLUMNS, [event]),
      ...arraysOf(ALERT_HISTORY_COLUMNS, [event]),
    ];
    return (await this.database.query(event.kind === "raised" ? RAISE : CHANGE, values)).length > 0;
  }

  async readWardsWithPatients(): Promise<string[]> {
    return (await this.database.query<{ ward_id: string }>(READ_WARDS)).map((row) => row.ward_id);
  }
}
