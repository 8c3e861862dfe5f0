/** Reads the record for a backtest, an encounter at a time, in transactions that cannot write. */

import type pg from "pg";
import type { BacktestFilter } from "../backtest/history.js";
import type { Journal } from "../backtest/journal.js";
import { DAY_MS } from "../clinical/time.js";
import type { Action, AlertEvent } from "../encounter/changes.js";
import { type EncounterRecord, UNASSIGNED_WARD } from "../encounter/encounter-record.js";
import { policyOf } from "../engine/policies.js";
import type { Policy } from "../policy/policy.js";
import type { StoredPolicy } from "../policy/stored-policy.js";
import type { RotaHistory } from "../rota/history.js";
import { logDirectRead } from "./access-log.js";
import { asMs, fromMs } from "./columns.js";
import { PostgresHosts } from "./connect.js";
import { COMMAND, isKnownCommand } from "./documents/command.js";
import { EVENT } from "./documents/event.js";
import { RECORD } from "./documents/record.js";
import { readRotaHistory } from "./rota.js";
import {
  OBSERVATION_FIELDS,
  type ObservationRow,
  SERIES_FIELDS,
  type SeriesRow,
  toObservation,
  toSeries,
} from "./rows.js";

const PROGRAM = "wardwatch backtest";
const CONNECT_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 600_000;

/** It may give more than were on the wards in the period. The backtest counts only those that were. */
const LIST_ENCOUNTERS = `
  SELECT id FROM encounters e
  WHERE (on_board OR decided_at >= ${fromMs("$2")})
    AND EXISTS (SELECT FROM actions WHERE encounter_id = e.id AND step = 1 AND at < ${fromMs("$3")})
    AND ($1::text[] IS NULL OR ward_id = ANY ($1) OR '${UNASSIGNED_WARD}' = ANY ($1) OR EXISTS (
      SELECT FROM actions
      WHERE encounter_id = e.id AND actions.ward_id = ANY ($1)))
  ORDER BY id`;

/** A patient who is still on the board keeps every event. */
const READ_RECORD = `
  SELECT record, (
    SELECT ${asMs("at")} + 1 FROM log_head JOIN events ON events.seq = oldest_seq WHERE oldest_seq > 0 AND NOT on_board
  ) AS "eventsFrom"
  FROM encounters WHERE id = $1`;

const READ_ACTIONS = `
  SELECT encounter_id AS "encounterId", step, ${asMs("at")} AS at, policy_revision AS "policyRevision", command
  FROM actions WHERE encounter_id = $1 ORDER BY step, id`;

const READ_OBSERVATIONS = `SELECT ${OBSERVATION_FIELDS} FROM observations o WHERE encounter_id = $1 ORDER BY ordinal`;

const READ_SERIES = `SELECT ${SERIES_FIELDS} FROM samples s WHERE encounter_id = $1 ORDER BY step, starts_at`;

const READ_WARDS = `SELECT DISTINCT ward_id AS "wardId" FROM actions WHERE encounter_id = $1 AND ward_id IS NOT NULL`;
const READ_ALERTS = "SELECT id, ordinal, rule FROM alerts WHERE encounter_id = $1 ORDER BY ordinal";
const READ_EVENTS = "SELECT event FROM events WHERE encounter_id = $1 AND type = 'alert' ORDER BY seq";
const READ_POLICIES = "SELECT revision, yaml, defaults FROM policies WHERE revision = ANY ($1)";
const READ_POLICY_AS_OF = `
  SELECT revision, yaml, defaults FROM policies WHERE created_at < ${fromMs("$1")} OR revision = 1 ORDER BY revision DESC LIMIT 1`;

export class JournalReader {
  readonly #policies = new Map<number, Policy>();

  private constructor(private readonly client: pg.Client) {}

  static async open(url: string): Promise<JournalReader> {
    const { client } = await new PostgresHosts(url).connect({
      timeoutMs: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      application_name: PROGRAM,
    });
    return new JournalReader(client);
  }

  /** The schema of 0.1.0 lacks columns that these queries need, and this connection cannot migrate it. */
  readSchema(): Promise<"none" | "0.1.0" | "current"> {
    return this.#inSnapshot(async () => {
      if ((await this.#rows("SELECT WHERE to_regclass('actions') IS NULL")).length > 0) return "none";
      const missing = await this.#rows("SELECT WHERE to_regclass('schema_revisions') IS NULL");
      return missing.length > 0 ? "0.1.0" : "current";
    });
  }

  /** Returns the encounters to read, once the access log says that they were read. */
  async listEncounters({ wards, since = -Infinity, until = Infinity }: BacktestFilter): Promise<string[]> {
    const rows = await this.#inSnapshot(() =>
      this.#rows<{ id: string }>(LIST_ENCOUNTERS, wards, since, until),
    );
    const encounterIds = rows.map(({ id }) => id);
    // A whole stay is read, including its time on other wards, so a ward's entry would not be enough.
    await logDirectRead(this.client, PROGRAM, wards && { wardIds: wards, encounterIds });
    return encounterIds;
  }

  readPolicyAsOf(at: number): Promise<Policy | undefined> {
    return this.#inSnapshot(async () => {
      const [stored] = await this.#rows<StoredPolicy>(READ_POLICY_AS_OF, at);
      return stored && policyOf(stored);
    });
  }

  /** Throws UnreadableDocument if any row of this encounter cannot be read. The reader can still be used. */
  read(id: string): Promise<Journal | undefined> {
    return this.#inSnapshot(async () => {
      const [head] = await this.#rows<{ record: unknown; eventsFrom: number | null }>(READ_RECORD, id);
      if (head === undefined) return undefined;
      const actions = (await this.#rows<Action>(READ_ACTIONS, id))
        .map((action) => ({ ...action, command: COMMAND.decode(action.command) }))
        .filter(({ command }) => isKnownCommand(command));
      const record = RECORD.decode(head.record);
      const events = (await this.#rows<{ event: unknown }>(READ_EVENTS, id)).map(
        ({ event }) => EVENT.decode(event) as AlertEvent,
      );
      return {
        record,
        eventsFrom: head.eventsFrom ?? -Infinity,
        actions,
        observations: (await this.#rows<ObservationRow>(READ_OBSERVATIONS, id)).map(toObservation),
        series: (await this.#rows<SeriesRow>(READ_SERIES, id)).map(toSeries),
        alerts: await this.#rows<Journal["alerts"][number]>(READ_ALERTS, id),
        events,
        rota: await this.#rotaOf(record, actions, events),
        policies: await this.#policiesOf(actions),
      };
    });
  }

  close(): Promise<void> {
    return this.client.end();
  }

  /** A playback under another policy may have alerts open for a while after the last decision. */
  async #rotaOf(
    record: EncounterRecord,
    actions: readonly Action[],
    events: readonly AlertEvent[],
  ): Promise<RotaHistory> {
    const named = await this.#rows<{ wardId: string }>(READ_WARDS, record.id);
    const wardIds = [
      record.wardId,
      ...named.map(({ wardId }) => wardId),
      ...events.flatMap(({ alert }) => alert.otherWardId ?? []),
    ];
    return readRotaHistory((text, values) => this.#rows(text, ...values), {
      from: actions[0]?.at ?? record.admittedAt,
      until: record.decidedAt + DAY_MS,
      wardIds: [...new Set(wardIds)],
    });
  }

  async #policiesOf(actions: readonly Action[]): Promise<ReadonlyMap<number, Policy>> {
    const revisions = new Set(actions.map(({ policyRevision }) => policyRevision));
    const unread = [...revisions].filter((revision) => !this.#policies.has(revision));
    if (unread.length > 0) {
      for (const row of await this.#rows<StoredPolicy>(READ_POLICIES, unread))
        this.#policies.set(row.revision, await policyOf(row));
    }
    return this.#policies;
  }

  /** Each read has its own snapshot, because one snapshot for the whole backtest would hold back vacuuming. */
  async #inSnapshot<Value>(read: () => Promise<Value>): Promise<Value> {
    await this.client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    try {
      return await read();
    } finally {
      await this.client.query("COMMIT");
    }
  }

  async #rows<Row extends object>(text: string, ...values: unknown[]): Promise<Row[]> {
    return (await this.client.query<Row>(text, values)).rows;
  }
}
