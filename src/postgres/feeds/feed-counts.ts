import { MAX_PASSED_OVER_KINDS } from "../../clinical/passed-over.js";
import type { FeedCounts, FeedStore, SourcePassedOver } from "../../engine/feeds/store.js";
import { arraysOf, asMs, type Columns, namesOf, selectRows } from "../columns.js";
import type { Database } from "../database.js";

const MAX_SOURCES = 10_000;
const MAX_KINDS_IN_ALL = 100_000;
const SLOW_MS = 60_000;

const FEED_COLUMNS: Columns<FeedCounts> = {
  source: ["text", (row) => row.source],
  last_heard_at: ["timestamptz", (row) => row.lastHeardAt],
  last_accepted_at: ["timestamptz", (row) => row.lastAcceptedAt],
  messages: ["bigint", (row) => row.messages],
  refused_messages: ["bigint", (row) => row.refusedMessages],
  stored: ["bigint", (row) => row.stored],
  duplicates: ["bigint", (row) => row.duplicates],
  held: ["bigint", (row) => row.held],
  refused: ["bigint", (row) => row.refused],
  passed_over: ["bigint", (row) => row.passedOver],
};

const KIND_COLUMNS: Columns<SourcePassedOver> = {
  source: ["text", (row) => row.source],
  reason: ["text", (row) => row.reason],
  name: ["text", (row) => row.name],
  code: ["text", (row) => row.code],
  unit: ["text", (row) => row.unit],
  label: ["text", (row) => row.label],
  form: ["text", (row) => row.form],
  count: ["bigint", (row) => row.count],
  last_at: ["timestamptz", (row) => row.lastAt],
};

/** A time in the future was stored before the clock went back, and gives way to the new one. */
function later(column: string): string {
  return `CASE WHEN f.${column} > greatest(now(), excluded.${column}) + '1 minute' THEN excluded.${column}
    ELSE greatest(f.${column}, excluded.${column}) END`;
}

/** Sources are taken in order, and a source's kinds only after its own row, so that two replicas cannot deadlock. */
const ADD = `
  WITH counted AS (
    INSERT INTO feeds AS f (${namesOf(FEED_COLUMNS)}) SELECT * FROM (${selectRows(FEED_COLUMNS)}) r ORDER BY source COLLATE "C"
    ON CONFLICT (source) DO UPDATE SET
      last_heard_at = ${later("last_heard_at")},
      last_accepted_at = ${later("last_accepted_at")},
      messages = f.messages + excluded.messages, refused_messages = f.refused_messages + excluded.refused_messages,
      stored = f.stored + excluded.stored, duplicates = f.duplicates + excluded.duplicates, held = f.held + excluded.held,
      refused = f.refused + excluded.refused, passed_over = f.passed_over + excluded.passed_over
    RETURNING 1)
  INSERT INTO passed_over_counts AS p (${namesOf(KIND_COLUMNS)})
  SELECT * FROM (${selectRows(KIND_COLUMNS, Object.keys(FEED_COLUMNS).length + 1)}) r WHERE (SELECT count(*) FROM counted) > 0
  ON CONFLICT (source, reason, name, code, unit) DO UPDATE SET
    label = coalesce(nullif(excluded.label, ''), p.label), form = coalesce(excluded.form, p.form),
    count = p.count + excluded.count, last_at = greatest(p.last_at, excluded.last_at)`;

const FEED_FIELDS = `
  source, ${asMs("last_heard_at")} AS "lastHeardAt", ${asMs("last_accepted_at")} AS "lastAcceptedAt", messages,
  refused_messages AS "refusedMessages", stored, duplicates, held, refused, greatest(passed_over, 0) AS "passedOver"`;

const READ_PASSED_OVER = `
  WITH kept AS (
    SELECT source, place.value AS code, count(DISTINCT id) AS messages
    FROM kept_messages, json_each_text(unmapped) place WHERE unmapped IS NOT NULL AND source = ANY ($1) GROUP BY 1, 2)
  SELECT p.source, reason, name, p.code, unit, label, form, count, ${asMs("last_at")} AS "lastAt", coalesce(kept.messages, 0) AS "keptMessages"
  FROM passed_over_counts p LEFT JOIN kept ON (kept.source, kept.code) = (p.source, p.code) AND reason = 'unmapped'
  WHERE p.source = ANY ($1) ORDER BY count DESC, name, p.code, unit`;

const TRIM_SOURCES = `
  DELETE FROM feeds WHERE source <> ALL ($1) AND source IN (
    SELECT source FROM feeds ORDER BY last_heard_at DESC NULLS LAST OFFSET ${MAX_SOURCES})`;

const TRIM_KINDS = `
  DELETE FROM passed_over_counts WHERE (source, reason, name, code, unit) IN (
    SELECT source, reason, name, code, unit FROM (
      SELECT *, row_number() OVER (PARTITION BY source ORDER BY last_at DESC, count DESC) AS of_source,
        row_number() OVER (ORDER BY last_at DESC) AS of_all
      FROM passed_over_counts) ranked
    WHERE of_source > ${MAX_PASSED_OVER_KINDS} OR of_all > ${MAX_KINDS_IN_ALL})`;

type Times = "lastHeardAt" | "lastAcceptedAt";
type FeedRow = Omit<FeedCounts, Times> & Record<Times, number | null>;

function toCounts(row: FeedRow): FeedCounts {
  return {
    ...row,
    lastHeardAt: row.lastHeardAt ?? undefined,
    lastAcceptedAt: row.lastAcceptedAt ?? undefined,
  };
}

export class PostgresFeedCounts implements FeedStore {
  constructor(private readonly database: Database) {}

  async add(feeds: readonly FeedCounts[], passedOver: readonly SourcePassedOver[]): Promise<void> {
    const values = [...arraysOf(FEED_COLUMNS, feeds), ...arraysOf(KIND_COLUMNS, passedOver)];
    await this.database.query({ name: "count feeds", text: ADD }, values);
  }

  async list(afterSource: string, limit: number): Promise<FeedCounts[]> {
    const sql = `SELECT ${FEED_FIELDS} FROM feeds WHERE source > $1 ORDER BY source LIMIT $2`;
    return (await this.database.query<FeedRow>(sql, [afterSource, limit])).map(toCounts);
  }

  async read(sources: readonly string[]): Promise<FeedCounts[]> {
    const sql = `SELECT ${FEED_FIELDS} FROM feeds WHERE source = ANY ($1)`;
    return (await this.database.query<FeedRow>(sql, [sources])).map(toCounts);
  }

  readPassedOver(sources: readonly string[]): Promise<(SourcePassedOver & { keptMessages: number })[]> {
    return this.database.query({ text: READ_PASSED_OVER, timeoutMs: SLOW_MS }, [sources]);
  }

  async trim(expected: readonly string[]): Promise<void> {
    await this.database.query({ text: TRIM_SOURCES, timeoutMs: SLOW_MS }, [expected]);
    await this.database.query({ text: TRIM_KINDS, timeoutMs: SLOW_MS });
  }
}
