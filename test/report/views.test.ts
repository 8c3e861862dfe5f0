import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, normalSet } from "../support/readings.js";
import { openHospital, sql } from "../wards/fixtures.js";

/** Hospitals' tools rely on these. A release may add a column at the end of a view, and change nothing else. */
const COLUMNS = {
  report_alerts: `alert_id:text encounter_id:text patient_id:text ward_id:text rule:text silent:bool raised_at:timestamptz
    level:text message:text severity:text pages:int4 first_paged_at:timestamptz first_answered_at:timestamptz
    closed_at:timestamptz closed_how:text`,
  report_observations: `observation_id:text encounter_id:text patient_id:text ward_id:text observed_at:timestamptz
    received_at:timestamptz code:text value:float8 unit:text text:text absent_reason:text source:text origin:text
    replaces:text retracted:bool entered_by:text entered_by_name:text`,
  report_pages: `alert_id:text version:int4 encounter_id:text patient_id:text ward_id:text rule:text paged_at:timestamptz
    severity:text level:text reason:text recipient_ids:_text recipient_names:_text no_responder:text delivered_at:timestamptz`,
  report_responses: `alert_id:text encounter_id:text patient_id:text ward_id:text rule:text awaited:text ordinal:int4
    severity:text asked_at:timestamptz response:text responded_at:timestamptz responded_by:text seconds:float8 waiting:bool`,
  report_scores: `change_id:int8 encounter_id:text patient_id:text ward_id:text scored_at:timestamptz observed_at:timestamptz
    score:text total:float8 complete:bool is_primary:bool risk:text policy_revision:int4`,
  report_sets: `encounter_id:text patient_id:text ward_id:text due_at:timestamptz outcome:text taken_at:timestamptz
    complete:bool missing:_text`,
};

const DOC = readFileSync(new URL("../../docs/sql.md", import.meta.url), "utf8");

test("the views keep their columns, and the docs describe each one", async () => {
  const found = await sql(
    await openHospital(),
    `SELECT table_name, array_agg(column_name || ':' || udt_name ORDER BY ordinal_position) AS columns
     FROM information_schema.columns JOIN information_schema.views USING (table_schema, table_name)
     WHERE table_name LIKE 'report%' GROUP BY 1 ORDER BY 1`,
  );
  expect(found.map(({ table_name, columns }) => [table_name, columns])).toEqual(
    Object.entries(COLUMNS).map(([view, columns]) => [view, columns.split(/\s+/)]),
  );
  const common = DOC.split("\n## ")[0];
  for (const { table_name, columns } of found) {
    const section = DOC.split("\n## ").find((each) => each.startsWith(`\`${table_name}\``));
    for (const column of columns)
      expect(`${common}${section}`, table_name).toContain(`\`${column.split(":")[0]}\``);
  }
});

test("the views and the report show a stay, and lose none of it to retention", async () => {
  const hospital = await openHospital({ retentionMs: DAY });
  const { client, clock, advance, first } = hospital;
  const [encounterId, start] = ["e1", clock()];
  const at = (minutes: number) => new Date(start + minutes * MINUTE);
  await client.encounters.admitEncounter({ encounterId, wardId: "7b", patientId: "p1" });
  const { alerts } = await client.scoring.ingest({
    observations: normalSet(encounterId, start, { POTASSIUM: 7 }),
  });
  await advance(3 * MINUTE);
  await client.acknowledge({ alertId: alerts[0]!.id, version: alerts[0]!.version });
  await advance(7 * MINUTE);
  await client.scoring.closeAlert({ alertId: alerts[0]!.id, reason: "haemolysed" });
  await client.encounters.transferEncounter({ encounterId, wardId: "icu" });
  await advance(20 * MINUTE);
  await client.scoring.ingest({
    observations: normalSet(encounterId, clock(), { HEART_RATE: 75, TEMPERATURE: 38.1 }),
  });
  await advance(HOUR);
  await client.encounters.dischargeEncounter({ encounterId });
  await advance(2 * DAY);
  await first.engine.runHousekeeping();
  expect(await sql(hospital, "SELECT FROM events WHERE type = 'alert'")).toEqual([]);

  const rows = (text: string) => sql(hospital, text);
  const alert = {
    alert_id: alerts[0]!.id,
    encounter_id: "e1",
    patient_id: "p1",
    ward_id: "7b",
    rule: "threshold:POTASSIUM:high",
    severity: "critical",
  };
  expect(
    await rows("SELECT * FROM report_observations WHERE code = 'HEART_RATE' ORDER BY observed_at"),
  ).toMatchObject([
    { patient_id: "p1", ward_id: "7b", value: 70, unit: "/min", observed_at: at(0), retracted: false },
    { patient_id: "p1", ward_id: "icu", value: 75, observed_at: at(30) },
  ]);
  expect(
    await rows("SELECT * FROM report_scores WHERE is_primary AND scored_at = observed_at ORDER BY change_id"),
  ).toMatchObject([
    { ward_id: "7b", score: "news2", total: 0, complete: true, risk: "low", observed_at: at(0) },
    { ward_id: "icu", score: "news2", total: 1, scored_at: at(30) },
  ]);
  expect(await rows("SELECT * FROM report_sets ORDER BY taken_at")).toMatchObject([
    { ward_id: "7b", due_at: at(60), taken_at: at(0), outcome: "on-time", complete: true, missing: [] },
    { ward_id: "icu", due_at: at(720), taken_at: at(30) },
  ]);
  expect(await rows("TABLE report_alerts")).toMatchObject([
    {
      ...alert,
      message: alerts[0]!.message,
      pages: 1,
      first_paged_at: at(0),
      first_answered_at: at(3),
      closed_at: at(10),
      closed_how: "by-clinician",
    },
  ]);
  expect(await rows("TABLE report_pages")).toMatchObject([{ ...alert, paged_at: at(0) }]);
  expect(await rows("SELECT * FROM report_responses WHERE response = 'acknowledgement'")).toMatchObject([
    {
      ...alert,
      awaited: "acknowledgement",
      ordinal: 1,
      asked_at: at(0),
      responded_by: "local",
      seconds: 180,
      waiting: false,
    },
  ]);
  expect((await client.reports.getReport({})).total).toMatchObject({ setsOnTime: 2, alerts: 1, pages: 1 });
});

test("every example in the docs runs, for a role that may read only the views", async () => {
  const hospital = await openHospital();
  await hospital.admit("e1", "7b", { POTASSIUM: 7 });
  const examples = [...DOC.matchAll(/```sql\n(.*?)```/gs)].map(([, text]) => text!);
  const [grant, ...queries] = examples;
  expect(queries.length).toBeGreaterThan(2);
  const everyView = Object.keys(COLUMNS).map((view) => `TABLE ${view};`);
  // Roles belong to the whole server, so this one is never committed.
  const asAnalyst = (text: string) => sql(hospital, `BEGIN; ${grant} SET ROLE analyst; ${text} ROLLBACK`);
  await asAnalyst([...everyView, ...queries].join(""));
  await expect(asAnalyst("TABLE api_keys;")).rejects.toThrow("permission denied");
});
