import type {
  Lease,
  OtherReplicas,
  ReplicaAnnouncement,
  SubscriberStore,
  Subscription,
} from "../../delivery/store.js";
import type { SubscriptionScope } from "../../delivery/subscription-scope.js";
import type { Position } from "../../engine/store.js";
import { asMs, fromMs } from "../columns.js";
import type { Database } from "../database.js";
import { DESTINATION_REPORT } from "../documents/destination-report.js";
import type { DocumentType } from "../documents/document.js";
import { SCOPE } from "../documents/scope.js";

/** A worker that comes back after days may confirm days of events at once. */
const CONFIRM_TIMEOUT_MS = 30_000;

/** The query must give `subscriptions` the alias `s`. */
const BEHIND = "coalesce((SELECT seq FROM log_head WHERE only_row) - coalesce(s.seq, s.snapshot_seq), 0)";

/** The API refuses a name that holds a control character, so no caller can take or confirm one that begins so. */
const DESTINATION_PREFIX = "destination\t";
const IS_DESTINATION = `starts_with(s.name, '${DESTINATION_PREFIX}')`;

/** A time that is far ahead was written before the server's clock went back, by a replica that may have died since. */
const IS_ALIVE = "alive_until BETWEEN now() AND now() + interval '10 seconds'";

function logHolds(seq: string, stamp: string): string {
  return `EXISTS (
    SELECT FROM events e WHERE e.seq = ${seq} AND e.stamp = ${stamp} AND e.seq >= (SELECT oldest_seq FROM log_head WHERE only_row))`;
}

/** A statement does not see its own writes, so this replica's workers are taken from the parameter. */
const ANNOUNCE = `
  WITH announced AS (
    INSERT INTO replicas VALUES ($1, now() + $2 * interval '1 millisecond', $3, $4, $5)
    ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until, scopes = excluded.scopes, workers = excluded.workers,
      destinations = excluded.destinations),
  forgotten AS (DELETE FROM replicas WHERE id <> $1 AND alive_until < now() - interval '1 day'),
  workers AS (
    SELECT unnest(workers) AS id, ${IS_ALIVE} AS alive FROM replicas WHERE id <> $1
    UNION ALL SELECT unnest($4::uuid[]), true)
  SELECT
    (SELECT coalesce(json_agg(scopes), '[]') FROM replicas WHERE id <> $1 AND ${IS_ALIVE}) AS scopes,
    (SELECT coalesce(json_agg(destinations), '[]') FROM replicas WHERE id <> $1 AND ${IS_ALIVE}) AS destinations,
    (SELECT coalesce(json_strip_nulls(json_agg(json_build_object(
        'subscriptionId', s.id, 'workerId', s.worker, 'confirmedSeq', s.seq,
        'behind', CASE WHEN ${IS_DESTINATION} THEN 0 ELSE ${BEHIND} END,
        'state', CASE w.alive WHEN true THEN 'held' WHEN false THEN 'lapsed' ELSE 'free' END))), '[]')
      FROM subscriptions s LEFT JOIN workers w ON w.id = s.worker) AS leases`;

const CREATE = `
  INSERT INTO subscriptions (name, owner, ward_ids, encounter_ids, critical_only)
  SELECT $1, $2, $3, $4, $5 WHERE (SELECT count(*) FROM subscriptions WHERE owner = $2) < $6
  ON CONFLICT (name) DO NOTHING`;

const FORGET_UNUSED_DESTINATIONS = `
  DELETE FROM subscriptions s WHERE ${IS_DESTINATION} AND confirmed_at < now() - interval '7 days'`;

const CREATE_FOR_DESTINATION = `
  INSERT INTO subscriptions (name, owner, critical_only, confirmed_at) VALUES ($1, '', false, now())
  ON CONFLICT (name) DO UPDATE SET owner = '' RETURNING id`;

const READ = `
  SELECT json_strip_nulls(json_build_object(
    'id', id, 'name', name, 'owner', owner, 'confirmedAt', ${asMs("confirmed_at")}, 'behind', ${BEHIND},
    'scope', json_build_object('wardIds', ward_ids, 'encounterIds', encounter_ids, 'criticalOnly', critical_only),
    'connected', EXISTS (SELECT FROM replicas WHERE ${IS_ALIVE} AND s.worker = ANY (workers)))) AS subscription
  FROM subscriptions s`;

/** Each confirmed event that notified this subscription is recorded as a delivery. The ward that a patient has left is not notified. */
const CONFIRM = `
  WITH behind AS (SELECT * FROM subscriptions WHERE id = $1 AND coalesce(seq, -1) < $2 FOR UPDATE),
  passing AS (SELECT * FROM behind WHERE ${logHolds("$2", "$3")}),
  confirmed AS (UPDATE subscriptions SET seq = $2, stamp = $3, confirmed_at = ${fromMs("$4")} WHERE id = (SELECT id FROM passing)),
  delivered AS (
    INSERT INTO deliveries (at, encounter_id, subscription, alert_id, version, rule)
    SELECT ${fromMs("$4")}, e.encounter_id, s.name, notify_alert_id, notify_version, notify_rule
    FROM passing s, LATERAL (
      SELECT * FROM events WHERE seq > greatest(s.seq, s.snapshot_seq) AND seq <= $2 AND notify_alert_id IS NOT NULL OFFSET 0) e
    WHERE (s.encounter_ids IS NULL OR e.encounter_id = ANY (s.encounter_ids))
      AND (s.ward_ids IS NULL OR notify_ward_id = ANY (s.ward_ids) OR notify_other_ward_id = ANY (s.ward_ids))
      AND (NOT s.critical_only OR notify_critical)
    ORDER BY e.seq)
  SELECT EXISTS (SELECT FROM passing) OR NOT EXISTS (SELECT FROM behind) AS accepted`;

const TAKE = `
  UPDATE subscriptions SET worker = $3 WHERE id = $1 AND worker IS NOT DISTINCT FROM $2::uuid RETURNING seq, stamp`;

const FORGET_CURSOR = "UPDATE subscriptions SET seq = NULL, stamp = NULL, snapshot_seq = NULL WHERE id = $1";

/** What cannot be read is left out, so the board errs towards saying that an alert reaches no pager. */
function decodeAll<Value extends object>(type: DocumentType<Value>, stored: readonly unknown[]): Value[] {
  return stored.flatMap((one) => {
    try {
      return [type.decode(one)];
    } catch {
      return [];
    }
  });
}

function encodeAll<Value extends object>(type: DocumentType<Value>, values: readonly Value[]): string {
  return `[${values.map(type.encode).join(",")}]`;
}

export class PostgresSubscribers implements SubscriberStore {
  constructor(private readonly database: Database) {}

  async announce({
    replicaId,
    scopes,
    workerIds,
    destinations,
    aliveForMs,
  }: ReplicaAnnouncement): Promise<OtherReplicas & { leases: Lease[] }> {
    const [row] = await this.database.query<{
      scopes: unknown[][];
      destinations: unknown[][];
      leases: Lease[];
    }>({ name: "announce subscribers", text: ANNOUNCE }, [
      replicaId,
      aliveForMs,
      encodeAll(SCOPE, scopes),
      workerIds,
      encodeAll(DESTINATION_REPORT, destinations),
    ]);
    return {
      scopes: decodeAll(SCOPE, row?.scopes.flat() ?? []),
      destinations: row?.destinations.map((stored) => decodeAll(DESTINATION_REPORT, stored)) ?? [],
      leases: row?.leases ?? [],
    };
  }

  async withdraw(replicaId: string): Promise<void> {
    await this.database.query("DELETE FROM replicas WHERE id = $1", [replicaId]);
  }

  async create(name: string, owner: string, scope: SubscriptionScope, limit: number): Promise<void> {
    await this.database.query(CREATE, [
      name,
      owner,
      scope.wardIds,
      scope.encounterIds,
      scope.criticalOnly,
      limit,
    ]);
  }

  async createForDestination(name: string): Promise<number> {
    await this.database.query(FORGET_UNUSED_DESTINATIONS);
    const [row] = await this.database.query<{ id: number }>(CREATE_FOR_DESTINATION, [
      DESTINATION_PREFIX + name,
    ]);
    return row?.id as number;
  }

  async find(name: string): Promise<Subscription | undefined> {
    const statement = { name: "find subscription", text: `${READ} WHERE name = $1` };
    return (await this.database.query<{ subscription: Subscription }>(statement, [name]))[0]?.subscription;
  }

  async list(): Promise<Subscription[]> {
    const rows = await this.database.query<{ subscription: Subscription }>(
      `${READ} WHERE NOT ${IS_DESTINATION} ORDER BY name`,
    );
    return rows.map(({ subscription }) => subscription);
  }

  async delete(id: number): Promise<void> {
    await this.database.query("DELETE FROM subscriptions WHERE id = $1", [id]);
  }

  async take(lease: Lease, workerId: string): Promise<{ confirmed: Position | undefined } | undefined> {
    const [row] = await this.database.query<Position | { seq: null }>(TAKE, [
      lease.subscriptionId,
      lease.workerId,
      workerId,
    ]);
    return row && { confirmed: row.seq === null ? undefined : row };
  }

  async noteSnapshot(id: number, { seq }: Position): Promise<void> {
    await this.database.query("UPDATE subscriptions SET snapshot_seq = $2 WHERE id = $1", [id, seq]);
  }

  async confirm(id: number, { seq, stamp }: Position, now: number): Promise<boolean> {
    const statement = { name: "confirm events", text: CONFIRM, timeoutMs: CONFIRM_TIMEOUT_MS };
    const [row] = await this.database.query<{ accepted: boolean }>(statement, [id, seq, stamp, now]);
    return row?.accepted === true;
  }

  async forgetCursor(id: number): Promise<void> {
    await this.database.query(FORGET_CURSOR, [id]);
  }
}
