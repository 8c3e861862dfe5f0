/** These parts of a report say whether pages reached anyone, and who answered. */

import { countOf, inPeriod, LIST_SIZE, ON_WARDS, SINCE } from "./terms.js";

export const REACH_SOURCES = {
  // A page can be delivered after the period, and to several destinations.
  sent: `
    SELECT ward_id, recipient_ids, recipient_names, no_responder, h.at, is_refused,
      date_part('epoch', delivered_at - least(h.at, delivered_at)) AS seconds
    FROM alert_history h LEFT JOIN (
      SELECT alert_id, version, min(at) FILTER (WHERE outcome = 'delivered') AS delivered_at,
        bool_and(outcome = 'refused') AS is_refused
      FROM deliveries WHERE at >= ${SINCE} GROUP BY 1, 2) d USING (alert_id, version)
    WHERE paged AND ${inPeriod("h.at")} AND ${ON_WARDS}`,
  // One answer to a page is a row for each of its alerts.
  answers: `
    SELECT DISTINCT ward_id, encounter_id, at, kind, actor, actor_name, via FROM alert_history
    WHERE kind IN ('accepted', 'declined', 'acknowledged') AND ${inPeriod("at")} AND ${ON_WARDS}`,
};

const ANSWER_COUNTS = ["accepted", "declined", "acknowledged"].map(
  (kind) => `${countOf(`kind = '${kind}'`)} AS ${kind}`,
);

export const REACH_LISTS = {
  reach: `
    SELECT ward_id AS "wardId", ${countOf("kind = 'page'")} AS pages, ${countOf("is_named")} AS named,
      ${countOf("no_responder IS NOT NULL")} AS "noResponder", ${countOf("seconds IS NOT NULL")} AS delivered,
      ${countOf("is_refused")} AS refused,
      percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds) AS "medianDeliverySeconds",
      percentile_cont(0.9) WITHIN GROUP (ORDER BY seconds) AS "p90DeliverySeconds",
      ${ANSWER_COUNTS}, ${countOf("via IS NOT NULL")} AS "onBehalf"
    FROM (
      SELECT ward_id, 'page' AS kind, recipient_ids <> '{}' AS is_named, no_responder, seconds, is_refused, NULL AS via FROM sent
      UNION ALL SELECT ward_id, kind, NULL, NULL, NULL, NULL, via FROM answers) counted
    GROUP BY ROLLUP (ward_id) HAVING count(*) > 0 ORDER BY 1`,
  people: `
    SELECT "wardId", "personId", name, pages, accepted, declined, acknowledged FROM (
      SELECT ward_id AS "wardId", id AS "personId", (array_agg(name ORDER BY at DESC) FILTER (WHERE name IS NOT NULL))[1] AS name,
        ${countOf("kind = 'page'")} AS pages, ${ANSWER_COUNTS},
        row_number() OVER (PARTITION BY ward_id ORDER BY ${countOf("kind = 'page'")} DESC, count(*) DESC, id) AS place
      FROM (
        SELECT ward_id, at, 'page' AS kind, id, name FROM sent, unnest(recipient_ids, recipient_names) r (id, name)
        UNION ALL SELECT ward_id, at, kind, actor, actor_name FROM answers WHERE actor IS NOT NULL) counted
      GROUP BY 1, 2) ranked
    WHERE place <= ${LIST_SIZE} ORDER BY 1, place`,
};
