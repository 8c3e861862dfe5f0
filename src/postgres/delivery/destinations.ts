import type {
  AlertProgress,
  DestinationStore,
  HeldLease,
  LoggedPage,
  LoggedScores,
  PageDelivery,
  ProgressUpdate,
} from "../../delivery/destination-store.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import type { Position } from "../../engine/store.js";
import { fromMs } from "../columns.js";
import type { Database } from "../database.js";
import { type AlertRow, READ_ALERTS, toAlerts } from "../decoding/alerts.js";
import type { RowDecoder } from "../decoding/row-decoder.js";
import { EVENT } from "../documents/event.js";

const PAGES_PER_ENCOUNTER = 20;
/** A takeover reads a little of every patient who has an alert waiting. */
const TAKEOVER_TIMEOUT_MS = 30_000;

const READ_PROGRESS = `
  SELECT json_strip_nulls(json_build_object(
    'destination', destination, 'alertId', alert_id, 'settings', settings, 'told', told, 'refused', refused,
    'pagedVersions', paged_versions, 'settledPage', settled_page, 'settledVersion', settled_version,
    'closedSeq', closed_seq)) AS progress
  FROM destination_alerts WHERE subscription_id = $1`;

/** The cursor and the progress change together. A row that is being written is not also deleted. */
const SAVE = `
  WITH held AS (
    UPDATE subscriptions SET seq = coalesce($3, seq), stamp = coalesce($4, stamp), confirmed_at = now()
    WHERE id = $1 AND worker = $2 RETURNING id),
  changed AS (
    SELECT * FROM json_to_recordset($5) AS p (destination text, "alertId" text, settings text, told boolean, refused boolean,
      "pagedVersions" integer[], "settledPage" integer, "settledVersion" integer, "closedSeq" bigint)),
  forgotten AS (
    DELETE FROM destination_alerts WHERE subscription_id = (TABLE held) AND closed_seq <= $6
      AND (destination, alert_id) NOT IN (SELECT destination, "alertId" FROM changed))
  INSERT INTO destination_alerts SELECT held.id, changed.* FROM held, changed
  ON CONFLICT (subscription_id, destination, alert_id) DO UPDATE SET
    settings = excluded.settings, told = excluded.told, refused = excluded.refused, paged_versions = excluded.paged_versions,
    settled_page = excluded.settled_page, settled_version = excluded.settled_version, closed_seq = excluded.closed_seq`;

const RECORD = `
  INSERT INTO deliveries (at, encounter_id, subscription, alert_id, version, rule, outcome, destination, cause)
  SELECT ${fromMs("n.at")}, n.encounter_id, $1, n.id, n.version, n.rule, n.outcome, n.destination, n.cause
  FROM json_to_recordset($2) AS n (at float8, encounter_id text, id text, version integer, rule text, outcome text, destination text, cause text)
  WHERE NOT EXISTS (
    SELECT FROM deliveries d WHERE d.encounter_id = n.encounter_id
      AND (d.alert_id, d.version, d.destination, d.outcome) = (n.id, n.version, n.destination, n.outcome) OFFSET 0)`;

const READ_PAGES = `
  SELECT e.seq, wanted.id AS "encounterId", e.event::text AS content FROM unnest($1::text[], $2::float8[]) wanted (id, since), LATERAL (
    SELECT seq, event FROM events
    WHERE encounter_id = wanted.id AND at >= ${fromMs("wanted.since")} AND seq <= $3 AND notify_alert_id IS NOT NULL
    ORDER BY at DESC, seq DESC LIMIT ${PAGES_PER_ENCOUNTER}) e
  ORDER BY e.seq`;

const READ_LAST_SCORES = `
  SELECT e.seq, e.stamp, n.id AS "encounterId", e.event::text AS content FROM encounters n, LATERAL (
    SELECT seq, stamp, event FROM events
    WHERE encounter_id = n.id AND type = 'scores' AND seq <= $1
      AND at >= (SELECT at - $2 * interval '1 millisecond' FROM events WHERE seq = $1)
    ORDER BY at DESC, seq DESC LIMIT 1) e
  WHERE n.on_board ORDER BY e.seq`;

export class PostgresDestinations implements DestinationStore {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async readProgress(subscriptionId: number): Promise<AlertProgress[]> {
    const rows = await this.database.query<{ progress: AlertProgress }>(READ_PROGRESS, [subscriptionId]);
    return rows.map(({ progress }) => progress);
  }

  async save(lease: HeldLease, { cursor, changed, forgetUpToSeq }: ProgressUpdate): Promise<void> {
    await this.database.query({ name: "save a destination's progress", text: SAVE }, [
      lease.subscriptionId,
      lease.workerId,
      cursor?.seq,
      cursor?.stamp,
      JSON.stringify(changed),
      forgetUpToSeq,
    ]);
  }

  async record(chosenFor: string, deliveries: readonly PageDelivery[]): Promise<void> {
    const rows = deliveries.map(({ at, encounterId, alert, destination, cause }) => {
      const outcome = cause === undefined ? "delivered" : "refused";
      return { at, encounter_id: encounterId, ...alert, outcome, destination, cause };
    });
    await this.database.query({ name: "record deliveries", text: RECORD }, [chosenFor, JSON.stringify(rows)]);
  }

  async readPages(since: ReadonlyMap<string, number>, upToSeq: number): Promise<LoggedPage[]> {
    const rows = await this.database.query<{ seq: number; encounterId: string; content: string }>(
      { text: READ_PAGES, timeoutMs: TAKEOVER_TIMEOUT_MS },
      [[...since.keys()], [...since.values()], upToSeq],
    );
    return rows.flatMap(({ seq, encounterId, content }) => {
      const event = this.decoder.decode({ table: "events", key: [seq], encounterId, content }, EVENT.decode);
      return event?.type === "alert" ? [{ seq, event }] : [];
    });
  }

  async readLastScores(upToSeq: number, withinMs: number): Promise<LoggedScores[]> {
    const rows = await this.database.query<Position & { encounterId: string; content: string }>(
      { text: READ_LAST_SCORES, timeoutMs: TAKEOVER_TIMEOUT_MS },
      [upToSeq, withinMs],
    );
    return rows.flatMap(({ seq, stamp, encounterId, content }) => {
      const event = this.decoder.decode({ table: "events", key: [seq], encounterId, content }, EVENT.decode);
      return event?.type === "scores" ? [{ seq, stamp, event }] : [];
    });
  }

  async readAlerts(ids: readonly string[]): Promise<Alert[]> {
    const statement = { text: READ_ALERTS, timeoutMs: TAKEOVER_TIMEOUT_MS };
    const rows = await this.database.query<AlertRow>(statement, [ids]);
    return toAlerts(this.database, this.decoder, rows);
  }
}
