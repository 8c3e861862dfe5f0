/** Reads alerts, and recovers from the event log one that cannot be read. */
import { SERVICE_ACTOR } from "../../encounter/encounter-record.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { asMs } from "../columns.js";
import type { Database } from "../database.js";
import { ALERT } from "../documents/alert.js";
import { UnreadableDocument } from "../documents/document.js";
import { EVENT } from "../documents/event.js";
import type { RowDecoder } from "./row-decoder.js";

/** The document is read as text, so that what cannot be decoded is kept exactly. */
export const ALERT_FIELDS = `
  id, encounter_id AS "encounterId", ordinal, ward_id AS "wardId", rule, open, silent, ${asMs("raised_at")} AS "raisedAt", alert::text`;

export const READ_ALERTS = `SELECT ${ALERT_FIELDS} FROM alerts WHERE id = ANY ($1)`;

const READ_EVENTS =
  "SELECT seq, event::text FROM events WHERE encounter_id = $1 AND type = 'alert' ORDER BY seq DESC";

export interface AlertRow
  extends Pick<Alert, "id" | "encounterId" | "ordinal" | "wardId" | "rule" | "raisedAt"> {
  readonly open: boolean;
  readonly silent: boolean;
  readonly alert: string;
}

/** Returns an alert for each row, in the same order. */
export async function toAlerts(
  database: Database,
  decoder: RowDecoder,
  rows: readonly AlertRow[],
): Promise<Alert[]> {
  const alerts: Alert[] = [];
  for (const row of rows)
    alerts.push(decodeAlert(decoder, row) ?? (await recoverAlert(database, decoder, row)));
  return alerts;
}

function decodeAlert(decoder: RowDecoder, { id, encounterId, alert }: AlertRow): Alert | undefined {
  return decoder.decode({ table: "alerts", key: [id], encounterId, content: alert }, (stored) => {
    const decoded = ALERT.decode(stored);
    if (decoded.id !== id || decoded.encounterId !== encounterId)
      throw new UnreadableDocument("the alert does not match its row");
    return decoded;
  });
}

/** An alert's last event holds a full copy of it. */
async function recoverAlert(database: Database, decoder: RowDecoder, row: AlertRow): Promise<Alert> {
  const { encounterId } = row;
  const events = await database.query<{ seq: number; event: string }>(READ_EVENTS, [encounterId]);
  for (const { seq, event: content } of events) {
    const event = decoder.decode({ table: "events", key: [seq], encounterId, content }, EVENT.decode);
    // An unreadable event may have been this alert's worsening, so no earlier copy can be trusted.
    if (event === undefined) break;
    if (event.type === "alert" && event.alert.id === row.id) return event.alert;
  }
  // Each version of an alert is one event, so no subscriber has seen this version.
  return placeholderFor(row, events.length + 1);
}

/** Nothing is known of its severity. If it is open it is taken as critical, so it stays until a person has seen it. */
function placeholderFor(
  { id, encounterId, ordinal, wardId, rule, raisedAt, open, silent }: AlertRow,
  version: number,
): Alert {
  const message = "This alert's details could not be read";
  const severity = open ? "critical" : "warning";
  return {
    ...{ id, encounterId, ordinal, wardId, rule, raisedAt, version, severity, message },
    patientId: "",
    bed: "",
    everCritical: open,
    condition: severity,
    evidence: { readings: [] },
    policyRevision: 0,
    silent: silent || undefined,
    late: false,
    fromMonitor: false,
    onsetAt: raisedAt,
    updatedAt: raisedAt,
    worst: { measure: -Number.MAX_VALUE, flags: [] },
    worsenedVersion: version,
    waitingSince: raisedAt,
    escalation: 0,
    escalatedAt: raisedAt,
    closed: open
      ? undefined
      : { how: "ended", actor: SERVICE_ACTOR, at: raisedAt, reason: message, rememberUntil: raisedAt },
  };
}
