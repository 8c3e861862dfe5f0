import { DAY_MS } from "../clinical/time.js";
import type { TimeRange } from "../encounter/record/archive.js";
import type { HousekeepingStore } from "../engine/store.js";
import { fromMs } from "./columns.js";
import type { Database, Statement } from "./database.js";
import { dayOf, type Partitions } from "./partitions.js";

const HELD_FOR_MS = 2 * DAY_MS;
const MAX_HELD_SERIES = 200_000;
const MAX_HELD_ITEMS = 300_000;
const MAX_REJECTED_PER_SOURCE = 10_000;
const MAX_REJECTED = 200_000;
const EVENTS_PER_DELETE = 10_000;
const TIMELINES_PER_RUN = 1000;
const TIMEOUT_MS = 60_000;

/** An empty bed's monitor sends all day, so held samples have their own limit and never push out a charted result. */
const TRIM_HELD = `
  DELETE FROM held_items WHERE encounter_id IS NULL AND (
    held_at < ${fromMs("$1")}
    OR id <= (SELECT id FROM held_items ORDER BY id DESC OFFSET ${MAX_HELD_ITEMS} LIMIT 1)
    OR (last_at > first_at AND id <= (SELECT id FROM held_items WHERE last_at > first_at ORDER BY id DESC OFFSET ${MAX_HELD_SERIES} LIMIT 1)))`;

const TRIM_REJECTED = `
  DELETE FROM rejected_items WHERE id IN (
    SELECT id FROM (
      SELECT id, row_number() OVER (PARTITION BY source ORDER BY id DESC) AS of_source, row_number() OVER (ORDER BY id DESC) AS of_all
      FROM rejected_items) ranked
    WHERE of_source > ${MAX_REJECTED_PER_SOURCE} OR of_all > ${MAX_REJECTED})`;

/**
 * The last expired entry is kept, because a cursor that stands just before the kept entries names it. An entry that
 * is dated after the present, $2, has no known age, so it expires with the first one after it that does.
 */
const READ_OLDEST_TO_KEEP = `
  WITH head AS MATERIALIZED (
    SELECT oldest_seq, coalesce((
      SELECT seq FROM events WHERE seq > oldest_seq AND at BETWEEN ${fromMs("$1")} AND ${fromMs("$2")} ORDER BY seq LIMIT 1
    ), seq + 1) AS recent_seq FROM log_head)
  SELECT coalesce((
    SELECT seq FROM events WHERE seq > oldest_seq AND seq < recent_seq AND at < ${fromMs("$1")} ORDER BY seq DESC LIMIT 1
  ), oldest_seq) AS seq FROM head`;

/**
 * Looks at the next run of expired events, and gives no row if there is none or another replica is at work. A patient
 * who is still on the board keeps their whole timeline, and an upgrade first copies what reports need.
 */
const TRIM_EVENTS = `
  WITH run AS (
    SELECT trimmed_seq AS from_seq, least($1, trimmed_seq + ${EVENTS_PER_DELETE},
      (SELECT copied_seq + 1 FROM report_backfill WHERE copied_seq < last_seq)) AS until_seq
    FROM event_retention FOR UPDATE SKIP LOCKED
  ), expired AS MATERIALIZED (
    SELECT seq, encounter_id, coalesce((SELECT on_board FROM encounters WHERE id = encounter_id), false) AS is_kept
    FROM events WHERE seq >= (SELECT from_seq FROM run) AND seq < (SELECT until_seq FROM run)
  ), kept AS (
    INSERT INTO kept_timelines SELECT DISTINCT encounter_id FROM expired WHERE is_kept ON CONFLICT DO NOTHING
  ), deleted AS (
    DELETE FROM events WHERE seq = ANY (ARRAY(SELECT seq FROM expired WHERE NOT is_kept))
  )
  UPDATE event_retention SET trimmed_seq = until_seq FROM run WHERE until_seq > from_seq RETURNING 1`;

const READ_ENDED_TIMELINES = `
  SELECT encounter_id AS id FROM kept_timelines
  WHERE (SELECT on_board FROM encounters WHERE id = encounter_id) IS NOT TRUE LIMIT ${TIMELINES_PER_RUN}`;

/** Deletes some of the expired events of a patient who has left the board, and gives a row if there may be more. */
const TRIM_TIMELINE = `
  WITH run AS (
    SELECT trimmed_seq FROM event_retention
    WHERE NOT EXISTS (SELECT FROM encounters WHERE id = $1 AND on_board) FOR UPDATE SKIP LOCKED
  ), deleted AS (
    DELETE FROM events WHERE seq = ANY (ARRAY(
      SELECT seq FROM events WHERE encounter_id = $1 AND seq < (SELECT trimmed_seq FROM run) LIMIT ${EVENTS_PER_DELETE}))
    RETURNING 1
  ), finished AS (
    DELETE FROM kept_timelines WHERE encounter_id = $1 AND EXISTS (TABLE run) AND NOT EXISTS (TABLE deleted)
  )
  SELECT FROM deleted LIMIT 1`;

function slow(text: string): Statement {
  return { text, timeoutMs: TIMEOUT_MS };
}

export class PostgresHousekeeping implements HousekeepingStore {
  constructor(
    private readonly database: Database,
    private readonly partitions: Partitions,
  ) {}

  async prepareFor({ from, to }: TimeRange): Promise<void> {
    for (let day = dayOf(from); day <= dayOf(to); day++) await this.partitions.make(day);
  }

  async expireBefore(at: number, now: number): Promise<void> {
    const [oldest] = await this.database.query<{ seq: number }>(slow(READ_OLDEST_TO_KEEP), [at, now]);
    await this.database.query("UPDATE log_head SET oldest_seq = $1 WHERE oldest_seq < $1", [oldest?.seq]);
    await this.#repeat(TRIM_EVENTS, oldest?.seq);
    for (const { id } of await this.database.query<{ id: string }>(slow(READ_ENDED_TIMELINES)))
      await this.#repeat(TRIM_TIMELINE, id);
    await this.partitions.dropBefore(dayOf(at));
  }

  async trim(now: number): Promise<void> {
    await this.database.query(slow(TRIM_HELD), [now - HELD_FOR_MS]);
    await this.database.query(slow(TRIM_REJECTED));
  }

  /** Runs a statement until it gives no row. */
  async #repeat(text: string, value: unknown): Promise<void> {
    while ((await this.database.query(slow(text), [value])).length > 0);
  }
}
