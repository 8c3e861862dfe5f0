import { type Columns, namesOf, selectRows, unnest } from "../columns.js";
import {
  ENCOUNTERS,
  EVENT_COLUMNS,
  PARTS,
  type Rows,
  STAMP,
  type StatementPart,
  WON,
} from "./commit-tables.js";

const IF_FREE = "FOR NO KEY UPDATE SKIP LOCKED";
const EXPECTED = `SELECT ${unnest(3, "text")} AS id, ${unnest(4, "bigint")} AS stamp`;

const TAKEN = `
  SELECT id FROM (${EXPECTED}) r WHERE (SELECT true FROM encounters WHERE id = r.id AND stamp = r.stamp ${IF_FREE})`;

function blockedIn({ table, condition }: NonNullable<StatementPart<never>["changes"]>, rows: string): string {
  const stored = `SELECT true FROM ${table} t WHERE ${condition} LIMIT 1`;
  return `
    SELECT encounter_id FROM (${rows}) r WHERE CASE
      WHEN (r.encounter_id IN (SELECT id FROM taken)) IS TRUE AND (${stored}) THEN (${stored} ${IF_FREE}) IS NULL END`;
}

/** The view `pg_stat_activity` adds joins to this function, and every commit would pay for setting them up. */
const COMMITS_OF_OTHER_REPLICAS = `
  SELECT backend_xid FROM pg_stat_get_activity(NULL)
  WHERE pid <> pg_backend_pid() AND application_name = current_setting('application_name')`;

/** An encounter that was not won, though it has the expected stamp, was locked. `xmax` names who locked its row. */
const LOST = `
  SELECT json_agg(json_build_object('id', id, 'lockHolder', (
    SELECT CASE WHEN e.xmax = ANY (ARRAY(${COMMITS_OF_OTHER_REPLICAS})) THEN 'replica' ELSE 'other' END
    FROM encounters e WHERE e.id = r.id AND e.stamp = r.stamp)))
  FROM (${EXPECTED}) r WHERE (id IN (SELECT id FROM won)) IS NOT TRUE`;

/** Counting the other parts' rows makes them run before the head is locked. */
export function appendToLog(rows: string, earlierParts: readonly string[]): string {
  return `
    fresh AS (SELECT row_number() OVER () AS place, r.* FROM (${rows}) r WHERE r.encounter_id IS NULL OR ${WON}),
    head AS (
      UPDATE log_head SET seq = seq + (SELECT count(*) FROM fresh), previous_stamp = stamp, stamp = ${STAMP}
      WHERE ${["won", ...earlierParts].map((part) => `(SELECT count(*) FROM ${part})`).join(" + ")} > 0 AND EXISTS (SELECT FROM fresh)
      RETURNING seq - (SELECT count(*) FROM fresh) AS seq, previous_stamp AS stamp),
    logged AS (
      INSERT INTO events (seq, stamp, ${namesOf(EVENT_COLUMNS)})
      SELECT head.seq + place, ${STAMP}, ${namesOf(EVENT_COLUMNS)} FROM fresh, head)`;
}

const STATEMENTS = new Map<string, string>();

/** A statement holds only the parts that have rows, since even an empty part costs its set-up. */
export function statementFor(
  names: readonly (keyof Rows)[],
  hasEvents: boolean,
): { name: string; text: string } {
  const name = `commit ${names.map((part) => part.slice(0, 3)).join(" ")}${hasEvents ? " log" : ""}`;
  let text = STATEMENTS.get(name);
  if (text === undefined) {
    let parameter = 3;
    const rowsOf = (columns: Columns<never>): string => {
      parameter += Object.keys(columns).length;
      return selectRows(columns, parameter - Object.keys(columns).length);
    };
    const won = `won AS (${ENCOUNTERS.sql(rowsOf(ENCOUNTERS.columns))})`;
    const blocked = ["SELECT ''::text WHERE false"];
    const clauses = names.map((part) => {
      const { columns, sql, changes } = PARTS[part];
      const rows = rowsOf(columns);
      if (changes) blocked.push(blockedIn(changes, rows));
      return `${part} AS (${sql(rows)})`;
    });
    if (hasEvents) clauses.push(appendToLog(rowsOf(EVENT_COLUMNS), names));
    text = `WITH taken AS MATERIALIZED (${TAKEN}), blocked AS (${blocked.join(" UNION ALL ")}), ${[won, ...clauses].join(", ")}
      SELECT (${LOST}) AS lost,
        ${hasEvents ? "(SELECT to_json(head) FROM head)" : "NULL"} AS after`;
    STATEMENTS.set(name, text);
  }
  return { name, text };
}
