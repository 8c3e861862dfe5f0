import { mapInSteps } from "../clinical/steps.js";
import type { SilenceNotification } from "../encounter/draft.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import { silenceNotificationOf } from "../encounter/judgement/paging/shared-page.js";
import type { StoredObservation, StoredSeries, TimeRange } from "../encounter/record/archive.js";
import { LONGEST_STORED_SERIES_MS } from "../encounter/record/samples/store-series.js";
import { runInSlices } from "../engine/slices.js";
import {
  type ChangedRecord,
  Collision,
  type Committed,
  type EncounterLocation,
  type EncounterStore,
  type EncounterWrite,
  type Revisions,
  type Stamp,
  type StampedRecord,
} from "../engine/store.js";
import type { SampleQuery } from "../history/samples.js";
import { toPatientEncounter } from "../hospital/directory.js";
import { arraysOf, asMs, type Columns, fromMs, selectRows } from "./columns.js";
import { commitNothing, prepareCommit } from "./commit/commit.js";
import { type Database, StatementError } from "./database.js";
import { ALERT_FIELDS, type AlertRow, toAlerts } from "./decoding/alerts.js";
import { READ_RECORDS, type RecordRow, toRecords } from "./decoding/records.js";
import type { RowDecoder } from "./decoding/row-decoder.js";
import { dayOf, type Partitions } from "./partitions.js";
import {
  decodeObservation,
  decodeSeries,
  OBSERVATION_FIELDS,
  type ObservationRow,
  SERIES_FIELDS,
  type SeriesRow,
} from "./rows.js";

const UNIQUE_VIOLATION = "23505";
const NO_PARTITION = "23514";
const DISK_FULL = "53100";
/** One of these reads may hold many encounters. */
const HISTORY_TIMEOUT_MS = 30_000;

const SINCE: Columns<{ encounterId: string; since: number }> = {
  encounter_id: ["text", (wanted) => wanted.encounterId],
  since: ["timestamptz", (wanted) => wanted.since],
};

const RANGES: Columns<TimeRange & { encounterId: string }> = {
  encounter_id: ["text", (wanted) => wanted.encounterId],
  from_at: ["timestamptz", (wanted) => wanted.from],
  to_at: ["timestamptz", (wanted) => wanted.to],
  last_end_at: ["timestamptz", (wanted) => wanted.to + LONGEST_STORED_SERIES_MS],
};

// "OFFSET 0" keeps each of these an index look-up for each wanted row, whatever the planner believes of the table.
const READ_OBSERVATIONS = `
  SELECT ${OBSERVATION_FIELDS} FROM (${selectRows(SINCE)}) w,
  LATERAL (SELECT * FROM observations WHERE encounter_id = w.encounter_id AND observed_at >= w.since OFFSET 0) o`;

const READ_SERIES = `
  SELECT ${SERIES_FIELDS} FROM (${selectRows(RANGES)}) w,
  LATERAL (
    SELECT * FROM samples
    WHERE encounter_id = w.encounter_id AND ends_at > w.from_at AND ends_at <= w.last_end_at AND starts_at < w.to_at AND NOT withdrawn
    OFFSET 0) s`;

/** A row costs as much to hold as ten samples. The size is found first, so that too many are never sent. */
const READ_SAMPLES_OF_CODE = `
  WITH found AS (
    SELECT * FROM samples
    WHERE encounter_id = $1 AND code = $2 AND NOT withdrawn
      AND ends_at > ${fromMs("$3")} AND ends_at <= ${fromMs("$5")} AND starts_at < ${fromMs("$4")}),
  size AS (SELECT sum(10 + date_part('epoch', ends_at - starts_at) * 1000 / period_ms) > $6 AS "isTooMany" FROM found)
  SELECT * FROM size LEFT JOIN (SELECT ${SERIES_FIELDS} FROM found s) series ON NOT "isTooMany" WHERE "isTooMany" IS NOT NULL`;

const READ_ORIGINALS = `
  SELECT ${OBSERVATION_FIELDS} FROM unnest($1::text[], $2::text[]) w (source, sender_id),
  LATERAL (SELECT * FROM observations WHERE source = w.source AND sender_id = w.sender_id AND replaces IS NULL OFFSET 0) o`;

const READ_CHANGED = `
  SELECT e.id, e.stamp, CASE WHEN e.stamp IS DISTINCT FROM w.stamp THEN e.record::text END AS record
  FROM unnest($1::text[], $2::bigint[]) w (id, stamp), LATERAL (SELECT * FROM encounters WHERE id = w.id OFFSET 0) e`;

const READ_LAST_ALERTS = `
  SELECT ${ALERT_FIELDS} FROM alerts WHERE id IN (
    SELECT DISTINCT ON (encounter_id, rule) id FROM alerts WHERE encounter_id = ANY ($1) ORDER BY encounter_id, rule, ordinal DESC)`;

const READ_LOCATIONS = "SELECT id, stamp, record::text FROM encounters WHERE on_board LIMIT $1";

const READ_SILENCES = `SELECT ${ALERT_FIELDS} FROM alerts WHERE open AND rule LIKE 'signal-lost:%'`;

const WANTED = "id NOT IN (SELECT unnest($4::text[]))";

/** Timers come first, so that a change of policy for thousands of patients delays no escalation. */
const READ_DUE = `
  (SELECT id, ${asMs("due_at")} AS "dueAt" FROM encounters WHERE due_at <= ${fromMs("$1")} AND ${WANTED} ORDER BY due_at LIMIT $3)
  UNION ALL
  (SELECT id, $1::float8 FROM encounters e WHERE $5::integer > 0 AND ${WANTED}
    AND id = ANY (ARRAY(SELECT encounter_id FROM alerts WHERE open))
    AND coalesce(rota_revision, 0) < (SELECT max(revision) FROM rota_wards WHERE ward_id IN (e.ward_id, '*') AND revision <= $5)
    LIMIT $3)
  UNION ALL
  (SELECT id, $1::float8 FROM encounters WHERE on_board AND policy_revision < $2 AND ${WANTED} ORDER BY policy_revision LIMIT $3)
  LIMIT $3`;

/** A full disk still lets a row be updated where it lies, so this asks for 4 MB of new room. */
export const PROBE_DISK = `
  DO $$ BEGIN
    CREATE UNLOGGED TABLE disk_probe AS SELECT repeat(' ', 1000) FROM generate_series(1, 4000);
    DROP TABLE disk_probe;
  END $$`;

export class PostgresEncounters implements EncounterStore {
  #diskWasFull = false;

  constructor(
    private readonly reads: Database,
    private readonly commits: Database,
    private readonly partitions: Partitions,
    private readonly decoder: RowDecoder,
  ) {}

  prepare(stamp: Stamp, now: number, writes: readonly EncounterWrite[]): () => Promise<Committed> {
    const commit = prepareCommit(stamp, now, writes);
    return () => this.#commit(writes, commit);
  }

  async #commit(
    writes: readonly EncounterWrite[],
    commit: (database: Database) => Promise<Committed>,
  ): Promise<Committed> {
    if (this.decoder.hasUnsaved) await this.decoder.save();
    for (const { changes } of writes) {
      for (const { series } of changes) {
        for (const { end } of series)
          if (!this.partitions.has(dayOf(end))) await this.partitions.make(dayOf(end));
      }
    }
    try {
      return await commit(this.commits);
    } catch (error) {
      this.#diskWasFull ||= (error as { cause?: { code?: string } }).cause?.code === DISK_FULL;
      if (!(error instanceof StatementError)) throw error;
      if (error.sqlState === NO_PARTITION) this.partitions.forget();
      throw error.sqlState === NO_PARTITION || error.sqlState === UNIQUE_VIOLATION
        ? new Collision(error.message)
        : error;
    }
  }

  /** A probe needs all that a commit needs, or probes would keep ending an outage that commits keep beginning. */
  async probe(): Promise<void> {
    // One probe that waits for a missing standby holds this row, so later ones time out and do not pile up.
    await this.commits.query("UPDATE log_head SET seq = seq");
    await commitNothing(this.commits);
    if (this.#diskWasFull) await this.commits.query(PROBE_DISK);
    this.#diskWasFull = false;
  }

  async readLocations(limit: number): Promise<EncounterLocation[]> {
    const statement = { text: READ_LOCATIONS, timeoutMs: HISTORY_TIMEOUT_MS };
    const found = await toRecords(
      this.reads,
      this.decoder,
      await this.reads.query<RecordRow>(statement, [limit]),
    );
    return found.map(({ stamp, record }) => {
      const { patientId, ...encounter } = toPatientEncounter(record);
      const movedAt = record.stays.at(-1)?.from;
      return {
        ...encounter,
        stamp,
        changedAt: record.decidedAt,
        ...(patientId !== "" && { patientId }),
        ...(movedAt !== undefined && { movedAt }),
      };
    });
  }

  async readRecords(ids: readonly string[]): Promise<StampedRecord[]> {
    const statement = { name: "read records", text: READ_RECORDS };
    return toRecords(this.reads, this.decoder, await this.reads.query<RecordRow>(statement, [ids]));
  }

  async readChanged(
    ids: readonly string[],
    stamps: readonly (Stamp | undefined)[],
  ): Promise<ChangedRecord[]> {
    const statement = { name: "read changed records", text: READ_CHANGED };
    const rows = await this.reads.query<RecordRow | (ChangedRecord & { record: null })>(statement, [
      ids,
      stamps,
    ]);
    const changed = await toRecords(
      this.reads,
      this.decoder,
      rows.filter((row) => row.record !== null),
    );
    return [
      ...rows.filter((row) => row.record === null),
      ...changed.map(({ stamp, record }) => ({ id: record.id, stamp, record })),
    ];
  }

  async readLastAlerts(ids: readonly string[]): Promise<Alert[]> {
    const statement = { name: "read last alerts", text: READ_LAST_ALERTS };
    return toAlerts(this.reads, this.decoder, await this.reads.query<AlertRow>(statement, [ids]));
  }

  async readObservations(
    wanted: readonly { encounterId: string; since: number }[],
  ): Promise<StoredObservation[]> {
    if (wanted.length === 0) return [];
    const statement = { name: "read observations", text: READ_OBSERVATIONS, timeoutMs: HISTORY_TIMEOUT_MS };
    return (await this.reads.query<ObservationRow>(statement, arraysOf(SINCE, wanted))).map((row) =>
      decodeObservation(this.decoder, row),
    );
  }

  async readSeries(wanted: readonly (TimeRange & { encounterId: string })[]): Promise<StoredSeries[]> {
    if (wanted.length === 0) return [];
    const statement = { name: "read series", text: READ_SERIES, timeoutMs: HISTORY_TIMEOUT_MS };
    return (await this.reads.query<SeriesRow>(statement, arraysOf(RANGES, wanted))).flatMap((row) =>
      decodeSeries(this.decoder, row),
    );
  }

  async readSamples(
    { encounterId, code, from, to }: SampleQuery,
    maxSamples: number,
  ): Promise<StoredSeries[] | undefined> {
    const rows = await this.reads.query<SeriesRow & { isTooMany: boolean }>(
      { text: READ_SAMPLES_OF_CODE, timeoutMs: HISTORY_TIMEOUT_MS },
      [encounterId, code, from, to, to + LONGEST_STORED_SERIES_MS, maxSamples],
    );
    if (rows[0]?.isTooMany) return undefined;
    return (await runInSlices(mapInSteps(rows, (row) => decodeSeries(this.decoder, row)))).flat();
  }

  async readOriginals(wanted: readonly { source: string; senderId: string }[]): Promise<StoredObservation[]> {
    if (wanted.length === 0) return [];
    const keys = [wanted.map(({ source }) => source), wanted.map(({ senderId }) => senderId)];
    return (
      await this.reads.query<ObservationRow>({ name: "read originals", text: READ_ORIGINALS }, keys)
    ).map((row) => decodeObservation(this.decoder, row));
  }

  async readSilences(): Promise<SilenceNotification[]> {
    const alerts = await toAlerts(this.reads, this.decoder, await this.reads.query<AlertRow>(READ_SILENCES));
    return alerts.flatMap((alert) => silenceNotificationOf(alert) ?? []);
  }

  readDue(
    now: number,
    { policy, rota }: Revisions,
    except: readonly string[],
    limit: number,
  ): Promise<{ id: string; dueAt: number }[]> {
    return this.reads.query({ name: "read due", text: READ_DUE }, [now, policy, limit, except, rota]);
  }
}
