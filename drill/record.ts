/** Reads the record straight from PostgreSQL, so that the service does not vouch for itself. */
import type { EncounterEvent } from "../src/encounter/changes.js";
import type { Alert } from "../src/encounter/judgement/alerts/alert.js";
import { toCursor } from "../src/engine/log/cursor.js";
import { HEAVY_STAYS } from "./heavy-callers.js";
import type { LoggedEvent, Reading } from "./history.js";
import type { PostgresServer } from "./stage/postgres.js";

const READ_STORED = `
  SELECT encounter_id AS "encounterId", code, (extract(epoch FROM observed_at) * 1000)::float8 AS at, to_json(value) AS value
  FROM observations WHERE origin <> 'median' AND encounter_id NOT LIKE '${HEAVY_STAYS}%'
  UNION ALL
  SELECT encounter_id, code, (extract(epoch FROM moment) * 1000)::float8, '"samples"'
  FROM samples, generate_series(starts_at, ends_at - interval '1 ms', interval '1 s') moment`;

const READ_LOG =
  "SELECT seq::float8, stamp::float8, event FROM events WHERE type IN ('alert', 'scores') ORDER BY seq";

export function readStored(server: PostgresServer): Promise<Reading[]> {
  return server.query<Reading>(READ_STORED);
}

export async function readLog(server: PostgresServer): Promise<LoggedEvent[]> {
  const rows = await server.query<{ seq: number; stamp: number; event: EncounterEvent }>(READ_LOG);
  return rows.map(({ event, ...position }) => ({
    cursor: toCursor(position),
    wardId: event.wardId,
    alert: event.type === "alert" ? summaryOf(event.alert) : undefined,
    pagedAt: event.type === "alert" && event.notify ? event.at : undefined,
  }));
}

function summaryOf({
  id,
  version,
  encounterId,
  rule,
  severity,
  closed,
  acknowledged,
}: Alert): LoggedEvent["alert"] {
  return {
    id,
    version,
    encounterId,
    rule,
    critical: severity === "critical",
    open: !closed,
    acknowledged: acknowledged !== undefined,
  };
}

export async function readOpenAlerts(server: PostgresServer): Promise<string[]> {
  return (await server.query<{ id: string }>("SELECT id FROM alerts WHERE open")).map(({ id }) => id);
}
