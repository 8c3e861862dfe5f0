/**
 * Reads parts of one encounter's observations, at a cost that does not depend on the length of the stay. The index
 * keeps each code's rows of each kind together and in time order, so each query looks into each of those groups.
 */

import pLimit from "p-limit";
import type { StoredObservation } from "../encounter/record/archive.js";
import type { Span } from "../encounter/record/filters.js";
import type { NewestQuery, ObservationQuery, ObservationStore } from "../engine/store.js";
import { arraysOf, type Columns, fromMs, selectRows } from "./columns.js";
import type { Database } from "./database.js";
import type { RowDecoder } from "./decoding/row-decoder.js";
import { decodeObservation, KIND, MEDIAN_KIND, OBSERVATION_FIELDS, type ObservationRow } from "./rows.js";

/** Other reads then still find a connection, however many long stays are being read. */
const QUERIES_AT_ONCE = 2;

const SPANS: Columns<Span> = {
  from_at: ["timestamptz", (span) => span.from],
  to_at: ["timestamptz", (span) => span.to],
  code: ["text", (span) => span.code],
  omit_medians: ["boolean", (span) => span.omitMedians],
};

/** Finds the codes and kinds that encounter $1 has, by stepping through the index from each to the next. */
export const WITH_GROUPS = `
  WITH RECURSIVE groups (code, kind) AS (
    (SELECT code COLLATE "C", ${KIND} FROM observations WHERE encounter_id = $1 ORDER BY 1, 2 LIMIT 1)
    UNION ALL
    SELECT following.* FROM groups g, LATERAL (
      SELECT code COLLATE "C", ${KIND} FROM observations
      WHERE encounter_id = $1 AND (code COLLATE "C", ${KIND}) > (g.code, g.kind) ORDER BY 1, 2 LIMIT 1) following)`;

/** This picks the rows of the group `g`. */
export const IN_GROUP = `encounter_id = $1 AND code COLLATE "C" = g.code AND ${KIND} = g.kind`;

const ON_PAGE = `(observed_at > ${fromMs("$2")} OR ordinal > $3::bigint) AND NOT ($5 AND retracted IS NOT NULL)`;

// No index leads with the ordinal, so the search for one goes through the medians last.
const READ_PAGE = `${WITH_GROUPS}
  SELECT ${OBSERVATION_FIELDS} FROM (
    SELECT DISTINCT ON (observed_at, ordinal) * FROM (
      SELECT o.* FROM (${selectRows(SPANS, 9)}) w
      JOIN groups g ON (w.code IS NULL OR w.code = g.code) AND (w.omit_medians IS NULL OR g.kind <> ${MEDIAN_KIND}), LATERAL (
        SELECT * FROM observations
        WHERE ${IN_GROUP} AND observed_at >= greatest(w.from_at, ${fromMs("$2")}) AND observed_at < w.to_at AND ${ON_PAGE}
        ORDER BY observed_at, ordinal LIMIT $4) o
      UNION ALL
      SELECT o.* FROM unnest($6::integer[]) w (ordinal), LATERAL (
        SELECT o.* FROM (SELECT * FROM groups ORDER BY kind) g, LATERAL (
          SELECT * FROM observations WHERE ${IN_GROUP} AND ordinal = w.ordinal OFFSET 0) o
        LIMIT 1) o
      WHERE observed_at >= ${fromMs("$2")} AND (observed_at > ${fromMs("$2")} OR o.ordinal > $3)
      UNION ALL
      (SELECT * FROM observations
        WHERE $7 AND encounter_id = $1 AND replaces IS NOT NULL AND ($8 OR origin <> 'median')
          AND observed_at >= ${fromMs("$2")} AND ${ON_PAGE}
        ORDER BY observed_at, ordinal LIMIT $4)) found
    ORDER BY observed_at, ordinal LIMIT $4) o
  ORDER BY o.observed_at, o.ordinal`;

const IS_KNOWN = `observed_at < ${fromMs("$2")} AND received_at <= ${fromMs("$3")} AND ordinal <= $4::float8`;

const READ_NEWEST = `${WITH_GROUPS}
  SELECT ${OBSERVATION_FIELDS} FROM groups g, LATERAL (
    SELECT * FROM observations WHERE ${IN_GROUP} AND ${IS_KNOWN} AND observed_at >= coalesce((
      SELECT observed_at FROM observations
      WHERE ${IN_GROUP} AND ${IS_KNOWN} AND retracted IS NULL AND ordinal NOT IN (SELECT unnest($5::integer[]))
      ORDER BY observed_at DESC LIMIT 1), '-infinity')
    OFFSET 0) o`;

export class PostgresObservations implements ObservationStore {
  readonly #turns = pLimit(QUERIES_AT_ONCE);

  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async readPage(query: ObservationQuery): Promise<StoredObservation[]> {
    const { encounterId, filters, after, limit, omitRetracted = false } = query;
    const replacements = filters.filter((filter) => "replacements" in filter);
    const rows = await this.#query("read a page of observations", READ_PAGE, [
      encounterId,
      after.at,
      after.ordinal,
      limit,
      omitRetracted,
      filters.flatMap((filter) => ("ordinal" in filter ? filter.ordinal : [])),
      replacements.length > 0,
      replacements.some(({ omitMedians }) => !omitMedians),
      ...arraysOf(
        SPANS,
        filters.filter((filter) => "from" in filter),
      ),
    ]);
    return rows.map((row) => decodeObservation(this.decoder, row));
  }

  async readNewest(query: NewestQuery): Promise<StoredObservation[]> {
    const { encounterId, before, receivedBy = Infinity, lastOrdinal = Infinity, passOver } = query;
    const values = [encounterId, before, receivedBy, lastOrdinal, passOver];
    const rows = await this.#query("read newest observations", READ_NEWEST, values);
    const found = rows.map((row) => decodeObservation(this.decoder, row));
    // An unreadable row counts as an absence, so the chart needs the reading before it.
    const unreadable = found
      .filter(
        ({ value, ordinal }, index) => (value ?? null) !== rows[index]?.value && !passOver.includes(ordinal),
      )
      .map(({ ordinal }) => ordinal);
    return unreadable.length > 0
      ? this.readNewest({ ...query, passOver: [...passOver, ...unreadable] })
      : found;
  }

  #query(name: string, text: string, values: readonly unknown[]): Promise<ObservationRow[]> {
    return this.#turns(() => this.database.query<ObservationRow>({ name, text }, values));
  }
}
