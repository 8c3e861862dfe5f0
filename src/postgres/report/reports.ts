/** A report is one statement, so that all its figures are of one moment. PostgreSQL does the counting. */

import { Refusal } from "../../encounter/refusal.js";
import type { ReportQuery, ReportStore } from "../../report/report.js";
import { asMs } from "../columns.js";
import type { Database } from "../database.js";
import { REACH_LISTS, REACH_SOURCES } from "./reach.js";
import { countOf, DAY_STARTS, inPeriod, LIST_SIZE, NOW, ON_WARDS, SINCE, UNTIL } from "./terms.js";

const TIMEOUT_SECONDS = 120;
const QUERY_CANCELED = "57014";

/** A report reads much of a table, which other statements never do, and must leave the other cores to commits. */
const SETTINGS = `
  SET LOCAL statement_timeout = '${TIMEOUT_SECONDS}s';
  SET LOCAL enable_seqscan = on;
  SET LOCAL max_parallel_workers_per_gather = 0;
  SET LOCAL work_mem = '64MB'`;

const DAY_ENDS = `(${DAY_STARTS})[2:] || ${UNTIL}`;

const dayOf = (column: string): string => `width_bucket(${column}, ${DAY_STARTS}) - 1`;
const msFrom = (from: string, until: string): string =>
  `greatest(date_part('epoch', ${until} - ${from}) * 1000, 0)`;

const IS_RAISED = "version = 1 AND NOT silent";
/** An event that another page carried has no reason of its own, and neither has one of release 0.1.0. */
const IS_NEWS = "(reason IN ('new', 'worse', 'moved') OR kind IN ('worsened', 'transferred'))";

const SOURCES = {
  // A set can be a few minutes older than its period.
  periods: `
    SELECT ward_id, from_at, least(until_at, ${NOW}) AS until_at, due_at, interval_ms, taken_at, missing FROM all_set_periods
    WHERE until_at >= ${SINCE} AND from_at < ${UNTIL} + interval '1 hour' AND ${ON_WARDS}`,
  sets: `
    SELECT ward_id, least(s.due_at, taken_at) AS at, outcome, CASE WHEN outcome <> 'missed' THEN missing END AS missing
    FROM periods p, sets_due(p.due_at, interval_ms, taken_at, until_at) s WHERE ${inPeriod("least(s.due_at, taken_at)")}`,
  happened: `
    SELECT alert_id, version, encounter_id, ward_id, at, rule, kind, severity, level, reason, silent, paged, asked, awaits_recheck
    FROM alert_history WHERE (paged OR asked OR awaits_recheck OR kind IN ('raised', 'worsened')) AND ${inPeriod("at")} AND ${ON_WARDS}`,
  // As an array, the alerts' ids can be applied inside the view, which then sorts no others.
  waits: `
    SELECT alert_id, encounter_id, ward_id, rule, awaited, ordinal, severity, asked_at, response, seconds, waiting
    FROM report_responses
    WHERE alert_id = ANY (ARRAY(SELECT DISTINCT alert_id FROM happened WHERE asked OR awaits_recheck))
      AND ${inPeriod("asked_at")} AND ${ON_WARDS}`,
  // An answer covers what staff knew. So an ignored reminder leaves the alert answered, but ignored news does not.
  unanswered: `
    SELECT w.*, news.level FROM waits w, LATERAL (
      SELECT level FROM alert_history h
      WHERE (h.alert_id, h.ward_id) = (w.alert_id, w.ward_id) AND asked AND at >= w.asked_at AND (w.ordinal = 1 OR ${IS_NEWS})
      ORDER BY version LIMIT 1) news
    WHERE awaited = 'acknowledgement' AND response IS NULL`,
};

/** Each of these gives some of the counts, by ward and day. */
const COUNTS = [
  `SELECT ward_id AS "wardId", day - 1 AS day,
     sum(${msFrom("greatest(from_at, starts_at)", "least(until_at, ends_at)")}) AS "watchedMs",
     sum(${msFrom("greatest(from_at, starts_at, coalesce(due_at, until_at))", "least(until_at, ends_at)")}) AS "overdueMs"
   FROM (
     SELECT *, (${DAY_STARTS})[day] AS starts_at, (${DAY_ENDS})[day] AS ends_at FROM (
       SELECT ward_id, from_at, until_at, due_at,
         generate_series(greatest(width_bucket(from_at, ${DAY_STARTS}), 1), width_bucket(until_at, ${DAY_STARTS})) AS day
       FROM periods WHERE from_at < ${UNTIL} AND until_at > greatest(from_at, ${SINCE})) spread) days
   GROUP BY 1, 2`,
  `SELECT ward_id AS "wardId", ${dayOf("at")} AS day, ${countOf("outcome = 'on-time'")} AS "setsOnTime",
     ${countOf("outcome = 'late'")} AS "setsLate", ${countOf("outcome = 'missed'")} AS "setsMissed",
     ${countOf("missing = '{}'")} AS "setsComplete", ${countOf("outcome = 'on-time' AND missing = '{}'")} AS "setsOnTimeAndComplete"
   FROM sets GROUP BY 1, 2`,
  `SELECT ward_id AS "wardId", ${dayOf("at")} AS day, ${countOf(IS_RAISED)} AS alerts, ${countOf("paged")} AS pages
   FROM happened GROUP BY 1, 2`,
  `SELECT ward_id AS "wardId", ${dayOf("asked_at")} AS day, ${countOf("NOT waiting")} AS "neverAnswered",
     ${countOf("NOT waiting AND severity = 'critical'")} AS "criticalNeverAnswered", ${countOf("waiting")} AS "stillUnanswered"
   FROM unanswered GROUP BY 1, 2`,
];

const PATIENT = `ward_id AS "wardId", encounter_id AS "encounterId", (SELECT patient_id FROM encounters WHERE id = encounter_id) AS "patientId"`;

/** A review or a closure is as good as an acknowledgement, but is no recheck. */
const IS_AS_AWAITED = "response = awaited OR (awaited = 'acknowledgement' AND response IS NOT NULL)";

const LISTS = {
  rules: `
    SELECT ward_id AS "wardId", rule, level, sum(raised) AS alerts, sum(paged) AS pages, sum(never) AS "neverAnswered" FROM (
      SELECT ward_id, rule, level, (${IS_RAISED})::integer AS raised, paged::integer, 0 AS never FROM happened WHERE paged OR ${IS_RAISED}
      UNION ALL
      SELECT ward_id, rule, level, 0, 0, 1 FROM unanswered WHERE NOT waiting) counted
    GROUP BY 1, 2, 3 ORDER BY 1, 2, array_position('{nurse,nurse-in-charge,doctor,rapid-response}', level)`,
  reasons: `SELECT ward_id AS "wardId", reason, count(*) AS pages FROM happened WHERE paged GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2`,
  missingInputs: `
    SELECT ward_id AS "wardId", input, count(*) AS sets FROM sets, unnest(missing) input
    WHERE missing <> '{}' GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2`,
  responses: `
    SELECT "wardId", awaited, severity, asked, responded, asked - responded - "noResponse" - waiting AS "otherResponse",
      "noResponse", waiting, seconds[1] AS "medianSeconds", seconds[2] AS "p90Seconds"
    FROM (
      SELECT ward_id AS "wardId", awaited, severity, count(*) AS asked, ${countOf(IS_AS_AWAITED)} AS responded,
        ${countOf("response IS NULL AND NOT waiting")} AS "noResponse", ${countOf("waiting")} AS waiting,
        percentile_cont(ARRAY[0.5, 0.9]) WITHIN GROUP (ORDER BY seconds) FILTER (WHERE ${IS_AS_AWAITED}) AS seconds
      FROM waits GROUP BY awaited, CUBE (ward_id, severity)) grouped
    ORDER BY 1 NULLS FIRST, 2, 3 NULLS FIRST`,
  unansweredAlerts: `
    SELECT ${PATIENT}, alert_id AS "alertId", rule, severity, ${asMs("asked_at")} AS "pagedAt" FROM (
      SELECT *, row_number() OVER (PARTITION BY ward_id ORDER BY severity = 'critical' DESC, asked_at DESC, alert_id) AS place
      FROM unanswered WHERE NOT waiting) ranked
    WHERE place <= ${LIST_SIZE} ORDER BY ward_id, place`,
  patients: `
    SELECT ${PATIENT}, pages, "topRule" FROM (
      SELECT ward_id, encounter_id, sum(pages) AS pages, (array_agg(rule ORDER BY pages DESC, rule))[1] AS "topRule",
        row_number() OVER (PARTITION BY ward_id ORDER BY sum(pages) DESC, encounter_id) AS place
      FROM (
        SELECT ward_id, encounter_id, rule, count(*) AS pages FROM happened WHERE paged AND encounter_id <> '' GROUP BY 1, 2, 3) by_rule
      GROUP BY 1, 2) ranked
    WHERE place <= ${LIST_SIZE} ORDER BY pages DESC, ward_id, encounter_id`,
  silentRules: `
    SELECT ward_id AS "wardId", rule, ${countOf("version = 1")} AS alerts,
      count(DISTINCT alert_id) FILTER (WHERE severity = 'critical') AS "criticalAlerts",
      count(DISTINCT encounter_id) AS patients, count(*) AS "leastPages",
      ${countOf(`version = 1 AND NOT EXISTS (
        SELECT FROM alerts a WHERE a.encounter_id = s.encounter_id AND NOT a.silent AND a.raised_at <= s.at
          AND (SELECT closed_how IS NULL FROM alert_history WHERE alert_id = a.id AND at <= s.at ORDER BY version DESC LIMIT 1))`)} AS "alertsAlone"
    FROM happened s WHERE silent AND kind IN ('raised', 'worsened') GROUP BY 1, 2 ORDER BY 1, 2`,
};

const COVERAGE = `
  SELECT ${asMs("sets_since")} AS "setsSince", ${asMs("events_since")} AS "eventsSince", copied_alert_id IS NOT NULL AS "isCopying"
  FROM report_backfill WHERE sets_since > ${SINCE}`;

const asList = (query: string): string => `(SELECT coalesce(jsonb_agg(r), '[]') FROM (${query}) r)`;

const READ_REPORT = `
  WITH ${Object.entries({ ...SOURCES, ...REACH_SOURCES }).map(([name, query]) => `${name} AS MATERIALIZED (${query})`)}
  SELECT jsonb_strip_nulls(jsonb_build_object(
    'counts', ${COUNTS.map(asList).join(" || ")},
    'coverage', (SELECT to_jsonb(r) FROM (${COVERAGE}) r),
    ${Object.entries({ ...LISTS, ...REACH_LISTS }).map(([name, query]) => `'${name}', ${asList(query)}`)})) AS report`;

type Found = Awaited<ReturnType<ReportStore["read"]>>;

export class PostgresReports implements ReportStore {
  constructor(private readonly database: Database) {}

  async read(
    { since, until, now, wardIds, listSize }: ReportQuery,
    dayStarts: readonly number[],
  ): Promise<Found> {
    const statement = { text: READ_REPORT, settings: SETTINGS, timeoutMs: (TIMEOUT_SECONDS + 5) * 1000 };
    const values = [since, until, now, wardIds, listSize, dayStarts.map((at) => new Date(at).toISOString())];
    try {
      const [row] = await this.database.query<{ report: Found }>(statement, values);
      return row?.report as Found;
    } catch (error) {
      if (((error as Error).cause as { code?: string } | undefined)?.code !== QUERY_CANCELED) throw error;
      throw new Refusal(
        "exhausted",
        `the report took over ${TIMEOUT_SECONDS} s; ask for a shorter period or fewer wards`,
      );
    }
  }
}
