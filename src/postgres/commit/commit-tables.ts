/** These are the tables that a commit writes, each with its columns and its part of the statement. */

import type { Action, AlertEvent, ScoresEvent } from "../../encounter/changes.js";
import type { Command } from "../../encounter/commands.js";
import { type BedStay, isOnBoard } from "../../encounter/encounter-record.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import type { StoredObservation, StoredSeries } from "../../encounter/record/archive.js";
import type { EncounterWrite, LogEvent } from "../../engine/store.js";
import { setsDetails } from "../../history/details.js";
import { type Columns, fromMs, namesOf } from "../columns.js";
import { ALERT } from "../documents/alert.js";
import { COMMAND } from "../documents/command.js";
import { EVENT } from "../documents/event.js";
import { RECORD } from "../documents/record.js";
import { RETRACTION } from "../documents/retraction.js";
import {
  ALERT_HISTORY_COLUMNS,
  SCORE_HISTORY_COLUMNS,
  SET_PERIOD_COLUMNS,
  type SetPeriodRow,
} from "../report/rows.js";
import {
  HELD_COLUMNS,
  type HeldRow,
  KIND,
  MEDIAN_KIND,
  OBSERVATION_COLUMNS,
  SERIES_COLUMNS,
} from "../rows.js";

export const STAMP = "$1::bigint";
const NOW = fromMs("$2");

/** "IS TRUE" makes it a hash look-up. As a join, it would be planned for ten rows, as a nested loop. */
export const WON = "(r.encounter_id IN (SELECT id FROM won)) IS TRUE";

export interface StatementPart<Row> {
  readonly columns: Columns<Row>;
  /** `rows` is the query that gives this part's rows. */
  sql(rows: string): string;
  /** If the part can change stored rows, this names their table and the condition that finds one. */
  readonly changes?: { readonly table: string; readonly condition: string };
}

function insertInto<Row>(table: string, columns: Columns<Row>, onConflict = ""): StatementPart<Row> {
  return {
    columns,
    sql: (rows) =>
      `INSERT INTO ${table} (${namesOf(columns)}) SELECT * FROM (${rows}) r WHERE ${WON} ${onConflict} RETURNING 1`,
  };
}

function upsertInto<Row>(
  table: string,
  columns: Columns<Row>,
  key: string[],
  changed: string[],
): StatementPart<Row> {
  const settings = changed.map((column) => `${column} = excluded.${column}`).join(", ");
  const onConflict = `ON CONFLICT (${key.join(", ")}) DO UPDATE SET ${settings}`;
  return { ...insertInto(table, columns, onConflict), changes: { table, condition: matching(key) } };
}

function update<Row>(
  table: string,
  columns: Columns<Row>,
  condition: string,
  settings: string,
): StatementPart<Row> {
  return {
    columns,
    sql: (rows) =>
      `UPDATE ${table} t SET ${settings} FROM (${rows}) r WHERE ${WON} AND ${condition} RETURNING 1`,
    changes: { table, condition },
  };
}

function matching(key: readonly string[]): string {
  return key.map((column) => `t.${column} = r.${column}`).join(" AND ");
}

export const ENCOUNTERS: StatementPart<EncounterWrite> = {
  columns: {
    id: ["text", ({ record }) => record.id],
    expected_stamp: ["bigint", ({ expected }) => expected?.stamp],
    due_at: ["timestamptz", ({ record }) => record.dueAt],
    policy_revision: ["integer", ({ record }) => record.policyRevision],
    rota_revision: ["integer", ({ record }) => record.rotaRevision],
    patient_id: ["text", ({ record }) => record.patientId || undefined],
    patient_name: ["text", ({ record }) => record.patientName],
    ward_id: ["text", ({ record }) => record.wardId],
    on_board: ["boolean", ({ record }) => isOnBoard(record)],
    bed: ["text", ({ record }) => record.bed],
    discharged_at: ["timestamptz", ({ record }) => record.dischargedAt],
    decided_at: ["timestamptz", ({ record }) => record.decidedAt],
    set_period_from: ["timestamptz", ({ record }) => record.setPeriod?.from],
    set_due_at: ["timestamptz", ({ record }) => record.setPeriod?.dueAt],
    set_interval_ms: ["bigint", ({ record }) => record.setPeriod?.intervalMs],
    record: ["json", ({ record }) => RECORD.encode(record)],
  },
  // New rows are inserted in id order, so that two replicas cannot deadlock.
  // `due_at` moves later only once it has passed: an early tick is harmless, and leaving the indexed
  // columns alone keeps the update cheap.
  sql: (rows) => `
    INSERT INTO encounters AS e (${namesOf(ENCOUNTERS.columns)}, stamp)
    SELECT r.*, ${STAMP} FROM (${rows}) r
    WHERE CASE WHEN r.expected_stamp IS NULL THEN (SELECT true FROM encounters WHERE id = r.id) IS NULL
      ELSE r.id IN (SELECT id FROM taken) AND r.id NOT IN (SELECT * FROM blocked) END
    ORDER BY r.id COLLATE "C"
    ON CONFLICT (id) DO UPDATE SET
      stamp = excluded.stamp, expected_stamp = excluded.expected_stamp, policy_revision = excluded.policy_revision,
      rota_revision = excluded.rota_revision, patient_name = excluded.patient_name,
      patient_id = excluded.patient_id, ward_id = excluded.ward_id, on_board = excluded.on_board, record = excluded.record,
      bed = excluded.bed, discharged_at = excluded.discharged_at, decided_at = excluded.decided_at,
      set_period_from = excluded.set_period_from, set_due_at = excluded.set_due_at, set_interval_ms = excluded.set_interval_ms,
      due_at = CASE WHEN e.due_at > ${NOW} THEN least(e.due_at, excluded.due_at) ELSE excluded.due_at END
    WHERE e.stamp = excluded.expected_stamp
    RETURNING id`,
};

export interface Rows {
  observed: StoredObservation[];
  retracted: StoredObservation[];
  sampled: StoredSeries[];
  withdrawn: StoredSeries[];
  alerted: Alert[];
  stayed: (BedStay & { encounterId: string; ordinal: number })[];
  numbered: { encounterId: string; number: string }[];
  acted: Action[];
  released: HeldRow[];
  history: AlertEvent[];
  scored: ScoresEvent[];
  periods: SetPeriodRow[];
}

export const ALERT_COLUMNS: Columns<Alert> = {
  id: ["text", (alert) => alert.id],
  encounter_id: ["text", (alert) => alert.encounterId],
  ordinal: ["integer", (alert) => alert.ordinal],
  ward_id: ["text", (alert) => alert.wardId],
  rule: ["text", (alert) => alert.rule],
  open: ["boolean", (alert) => !alert.closed],
  silent: ["boolean", (alert) => alert.silent === true],
  raised_at: ["timestamptz", (alert) => alert.raisedAt],
  alert: ["json", (alert) => ALERT.encode(alert)],
};

/**
 * The index goes straight to a row only if it is given one kind. With a list of kinds, PostgreSQL may pass every
 * reading of the code. So each kind is tried first. The decision cannot give it, because the row may be unreadable.
 */
const IS_STORED_OBSERVATION = `
  ${matching(["encounter_id", "observed_at", "ordinal"])} AND t.code COLLATE "C" = r.code AND ${KIND} = (
    SELECT kind FROM generate_series(0, ${MEDIAN_KIND}) kind, LATERAL (
      SELECT FROM observations
      WHERE (encounter_id, code COLLATE "C", ${KIND}, observed_at, ordinal) = (r.encounter_id, r.code, kind, r.observed_at, r.ordinal)
      OFFSET 0) found
    LIMIT 1)`;

export const PARTS: { [Name in keyof Rows]: StatementPart<Rows[Name][number]> } = {
  observed: insertInto("observations", OBSERVATION_COLUMNS),
  retracted: update(
    "observations",
    {
      encounter_id: ["text", (row) => row.encounterId],
      observed_at: ["timestamptz", (row) => row.at],
      ordinal: ["integer", (row) => row.ordinal],
      code: ["text", (row) => row.code],
      retracted: ["json", (row) => row.retracted && RETRACTION.encode(row.retracted)],
      status: ["text", (row) => row.provenance?.status],
      issued_at: ["timestamptz", (row) => row.provenance?.issuedAt],
    },
    IS_STORED_OBSERVATION,
    "retracted = r.retracted, status = r.status, issued_at = r.issued_at",
  ),
  sampled: insertInto("samples", SERIES_COLUMNS),
  withdrawn: update(
    "samples",
    {
      encounter_id: ["text", (row) => row.encounterId],
      ends_at: ["timestamptz", (row) => row.end],
      code: ["text", (row) => row.code],
      source: ["text", (row) => row.source],
    },
    matching(["encounter_id", "ends_at", "code", "source"]),
    "withdrawn = true",
  ),
  alerted: upsertInto("alerts", ALERT_COLUMNS, ["id"], ["ward_id", "open", "alert"]),
  stayed: upsertInto(
    "bed_stays",
    {
      encounter_id: ["text", (stay) => stay.encounterId],
      ordinal: ["integer", (stay) => stay.ordinal],
      ward_id: ["text", (stay) => stay.wardId],
      bed: ["text", (stay) => stay.bed],
      from_at: ["timestamptz", (stay) => stay.from],
      until_at: ["timestamptz", (stay) => stay.until ?? Infinity],
      turn: ["integer", (stay) => stay.turn],
    },
    ["encounter_id", "ordinal"],
    ["ward_id", "bed", "from_at", "until_at", "turn"],
  ),
  numbered: insertInto(
    "encounter_numbers",
    { encounter_id: ["text", (row) => row.encounterId], number: ["text", (row) => row.number] },
    "ON CONFLICT DO NOTHING",
  ),
  acted: insertInto("actions", {
    encounter_id: ["text", (action) => action.encounterId],
    step: ["integer", (action) => action.step],
    at: ["timestamptz", (action) => action.at],
    policy_revision: ["integer", (action) => action.policyRevision],
    ward_id: ["text", ({ command }) => wardNamedBy(command)],
    sets_details: ["boolean", ({ command }) => setsDetails(command)],
    command: ["json", (action) => COMMAND.encode(action.command)],
  }),
  // An alert that was rebuilt from an unreadable row can repeat a version, and that must not fail a commit.
  history: insertInto("alert_history", ALERT_HISTORY_COLUMNS, "ON CONFLICT DO NOTHING"),
  scored: insertInto("score_history", SCORE_HISTORY_COLUMNS),
  periods: upsertInto(
    "set_periods",
    SET_PERIOD_COLUMNS,
    ["encounter_id", "from_at", "ordinal"],
    ["ward_id", "until_at", "due_at", "interval_ms", "taken_at", "missing"],
  ),
  released: {
    columns: { ...HELD_COLUMNS, given_up_by: ["text", (row) => row.from] },
    sql: (rows) => `
      INSERT INTO held_items (${namesOf(HELD_COLUMNS)}) SELECT ${namesOf(HELD_COLUMNS)} FROM (${rows}) r
      WHERE r.given_up_by IN (SELECT id FROM won) RETURNING 1`,
  },
};

export const PART_NAMES = Object.keys(PARTS) as (keyof Rows)[];

function wardNamedBy(command: Command): string | undefined {
  if (command.kind === "observe") return command.place?.wardId;
  return "wardId" in command ? command.wardId : undefined;
}

function notifying(event: LogEvent): AlertEvent | undefined {
  return event.type === "alert" && event.notify ? event : undefined;
}

export const EVENT_COLUMNS: Columns<LogEvent> = {
  at: ["timestamptz", (event) => event.at],
  type: ["text", (event) => event.type],
  encounter_id: ["text", (event) => (event.type === "board" ? undefined : event.encounterId)],
  changed_ids: ["json", (event) => (event.type === "board" ? JSON.stringify(event.encounterIds) : undefined)],
  notify_ward_id: ["text", (event) => notifying(event)?.wardId],
  notify_other_ward_id: ["text", (event) => notifying(event)?.alert.otherWardId],
  notify_alert_id: ["text", (event) => notifying(event)?.alert.id],
  notify_version: ["integer", (event) => notifying(event)?.alert.version],
  notify_rule: ["text", (event) => notifying(event)?.alert.rule],
  notify_critical: ["boolean", (event) => notifying(event)?.alert.everCritical],
  event: ["json", (event) => EVENT.encode(event)],
};
