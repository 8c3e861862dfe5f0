import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { Severity } from "../../src/client/index.js";
import { eventually, listenTo } from "../support/listener.js";
import { HOUR, MINUTE, normalSet, readings, samples } from "../support/readings.js";
import { idsOf, openHospital, sql } from "../wards/fixtures.js";

const SECRET = "Jane Doe";

/** Two patients with a critical alert each. The damage is done while no replica runs, and no cache survives it. */
async function damagedHospital(damage: string, prepare = async (_hospital) => {}) {
  const hospital = await openHospital({ redisUrl: undefined });
  const { client, clock } = hospital;
  for (const [encounterId, bed] of [
    ["bad", "1"],
    ["good", "2"],
  ]) {
    const at = timestampFromMs(clock() - HOUR);
    await client.encounters.admitEncounter({
      encounterId,
      wardId: "north",
      bed,
      patientId: `p-${encounterId}`,
      pregnant: true,
      gaveBirthOn: new Date(clock()).toISOString().slice(0, 10),
      at,
    });
    const [potassium] = readings(encounterId, clock() - MINUTE, { POTASSIUM: 7 });
    await client.scoring.ingest({
      observations: [{ ...potassium, patientDetails: { birthDate: "1990-01-01" } }],
    });
  }
  await prepare(hospital);
  const before = await listenTo(client);
  before.close();
  await hospital.first.stop();
  await sql(hospital, damage);
  const replica = await hospital.addReplica();
  return {
    hospital,
    replica,
    client: replica.client,
    clock,
    alertsBefore: before.snapshot(),
    cursor: before.cursor(),
  };
}

/** The patient is still watched, only they have a technical alert, and that alert is paged and on the board. */
async function expectOneEncounterToPay({ hospital, replica, client, clock, cursor }, table: string) {
  const listener = await listenTo(client, { cursor });
  const observations = ["bad", "good"].flatMap((id) => readings(id, clock(), { HEART_RATE: 170 }));
  expect(await client.scoring.ingest({ observations })).toMatchObject({ accepted: 2, rejections: [] });

  // The pulse may also worsen her maternity score, whose alert then leads the page that they share.
  const paged = (rule: RegExp) =>
    listener
      .events()
      .filter(
        ({ notify, alert, companions }) =>
          notify && [alert, ...companions].some((each) => rule.test(each.rule)),
      )
      .map(({ alert }) => alert.encounterId)
      .sort();
  await eventually(() => paged(/HEART_RATE/)).toEqual(["bad", "good"]);
  await eventually(() => paged(/technical/)).toEqual(["bad"]);
  const { entries } = await client.encounters.listBoard({});
  expect(idsOf(entries).sort()).toEqual(["bad", "good"]);
  expect(idsOf(entries.filter(({ alerts }) => alerts.some(({ rule }) => rule === "technical")))).toEqual([
    "bad",
  ]);

  expect(replica.errors).toMatchObject([{ table, msg: expect.stringContaining("unreadable_rows") }]);
  expect(JSON.stringify(replica.errors)).not.toMatch(/Jane|bad/);
  const [kept] = await sql(hospital, "SELECT content FROM unreadable_rows");
  return kept.content;
}

describe("Upgradable: a row that cannot be read costs one encounter", () => {
  test.each([
    ["garbage", `'"${SECRET}"'`],
    ["null", "'null'"],
    ["the wrong shape", `(record::jsonb || '{"stays": "${SECRET}"}')::json`],
    [
      "wrong deep inside",
      `(record::jsonb || '{"override":{"settings":{"signals":null},"endsAt":9e12,"set":{"actor":"","at":0,"reason":""}}}')::json`,
    ],
    ["short of a field", "(record::jsonb - 'steps')::json"],
  ])("a record that is %s is rebuilt, and its bytes are kept", async (_, value) => {
    const damaged = await damagedHospital(
      `UPDATE encounters SET record = ${value} WHERE id = 'bad'; CREATE TABLE broken AS SELECT record::text FROM encounters WHERE id = 'bad'`,
    );
    const { hospital, client, clock } = damaged;
    expect(idsOf((await client.encounters.listBoard({})).entries).sort()).toEqual(["bad", "good"]);
    const kept = await expectOneEncounterToPay(damaged, "encounters");
    expect([{ record: kept }]).toEqual(await sql(hospital, "TABLE broken"));

    expect((await client.encounters.getEncounter({ encounterId: "bad" })).entry.encounter).toMatchObject({
      wardId: "north",
      bed: "1",
      patientId: "p-bad",
      birthDate: "1990-01-01",
      pregnant: true,
      gaveBirthOn: new Date(clock()).toISOString().slice(0, 10),
      admittedAt: timestampFromMs(clock() - HOUR),
    });
    await client.scoring.ingest({
      observations: readings({ patientId: "p-bad" }, clock(), { TEMPERATURE: 37 }),
    });
    expect((await client.encounters.listObservations({ encounterId: "bad" })).observations).toHaveLength(3);
  });

  test("a rebuilt record has the patient's name as it was last corrected", async () => {
    const damage = "UPDATE encounters SET record = 'null' WHERE id = 'bad'";
    const { client } = await damagedHospital(damage, async ({ client: { encounters } }) => {
      const update = { encounterId: "bad", reason: "Spelling" };
      await encounters.updateEncounter({ ...update, patientId: "p-bad", patientName: "Smyth, Ann" });
      await encounters.updateEncounter({ ...update, patientName: "Smith, Ann" });
    });
    const { entry } = await client.encounters.getEncounter({ encounterId: "bad" });
    expect(entry.encounter.patientName).toBe("Smith, Ann");
  });

  test("a record that only a timer meets is reported, and the other patient's timers run", async () => {
    const { hospital, client } = await damagedHospital(
      "UPDATE encounters SET record = '{}' WHERE id = 'bad'",
    );
    const listener = await listenTo(client);
    await hospital.advance(HOUR);
    const alerts = () => listener.events().map(({ alert }) => alert);
    await eventually(() => alerts().find(({ rule }) => rule === "technical")?.encounterId).toBe("bad");
    const escalated = alerts().filter(({ rule, escalation }) => /POTASSIUM/.test(rule) && escalation > 1);
    expect(new Set(escalated.map(({ encounterId }) => encounterId))).toEqual(new Set(["bad", "good"]));
  });

  test("an open alert is recovered whole from its last event", async () => {
    const damaged = await damagedHospital(
      `UPDATE alerts SET alert = '["${SECRET}"]' WHERE encounter_id = 'bad'`,
    );
    const snapshot = (await listenTo(damaged.client)).snapshot().filter(({ rule }) => rule !== "technical");
    // Alerts that were raised at one instant come in no fixed order.
    const byId = (a, b) => a.id.localeCompare(b.id);
    expect(snapshot.toSorted(byId)).toEqual(damaged.alertsBefore.toSorted(byId));
    expect(await expectOneEncounterToPay(damaged, "alerts")).toBe(`["${SECRET}"]`);
  });

  test("an open alert whose event is unreadable too stays open as critical, and can be acknowledged", async () => {
    const { client } = await damagedHospital(`
      UPDATE alerts SET alert = '{}' WHERE encounter_id = 'bad';
      UPDATE events SET event = '{}' WHERE encounter_id = 'bad' AND type = 'alert'`);
    const { alerts } = await client.scoring.listAlerts({ encounterId: "bad" });
    const alert = alerts.find(({ rule }) => /POTASSIUM/.test(rule))!;
    expect(alert).toMatchObject({ severity: Severity.CRITICAL, wardId: "north" });
    await client.scoring.acknowledgeAlert({ alertId: alert.id, version: alert.version });
    expect(
      (await client.scoring.listAlerts({ encounterId: "bad" })).alerts.find(({ id }) => id === alert.id)
        ?.acknowledged,
    ).toBeDefined();
  });

  test("an event stops neither a subscriber who resumes before it nor the timeline", async () => {
    let early = "";
    const damaged = await damagedHospital(
      `UPDATE events SET event = '{"type":"alert"}' WHERE seq = (SELECT max(seq) FROM events WHERE encounter_id = 'bad' AND type = 'alert')`,
      async ({ client, clock }) => {
        early = (await listenTo(client)).cursor();
        await client.scoring.ingest({ observations: readings("bad", clock(), { POTASSIUM: 8 }) });
      },
    );
    await expectOneEncounterToPay({ ...damaged, cursor: early }, "events");

    const whole = await damaged.client.encounters.getTimeline({ encounterId: "bad" });
    const paged = [];
    let pageToken = "";
    do {
      const page = await damaged.client.encounters.getTimeline({
        encounterId: "bad",
        pageSize: 1,
        pageToken,
      });
      paged.push(...page.entries);
      pageToken = page.nextPageToken;
    } while (pageToken);
    expect(paged).toEqual(whole.entries);
    expect(paged.length).toBeGreaterThan(5);
  });

  test.each([["value = 'NaN'"], ["unit = 'furlong'"], [`retracted = '"${SECRET}"'`]])(
    "an observation with %s",
    async (change) => {
      const damaged = await damagedHospital(`UPDATE observations SET ${change} WHERE encounter_id = 'bad'`);
      await expectOneEncounterToPay(damaged, "observations");
      expect(
        (await damaged.client.encounters.listObservations({ encounterId: "bad" })).observations,
      ).toHaveLength(2);
    },
  );

  test("samples are left out, and the monitor is still judged", async () => {
    const damaged = await damagedHospital(
      "UPDATE samples SET packed = '\\x01ff' WHERE encounter_id = 'bad'",
      ({ client, clock }) =>
        client.scoring.ingest({
          series: ["bad", "good"].map((id) => samples(id, "SPO2", clock() - MINUTE, 10, 97)),
        }),
    );
    const { client, clock } = damaged;
    const series = ["bad", "good"].map((id) => samples(id, "SPO2", clock() - 50_000, 50, 60));
    await client.scoring.ingest({ series });
    const { alerts } = await client.scoring.listAlerts({});
    expect(alerts.filter(({ rule }) => /SPO2/.test(rule))).toHaveLength(2);
    expect(await expectOneEncounterToPay(damaged, "samples")).toContain("01ff");
  });

  test("a held item is reported to the patient whom it was waiting for, and the items beside it are filed", async () => {
    const damaged = await damagedHospital(
      `UPDATE held_items SET item = '{"observation":"${SECRET}"}' WHERE id = (SELECT min(id) FROM held_items)`,
      ({ client, clock }) =>
        client.scoring.ingest({
          observations: [
            ...normalSet({ wardId: "north", bed: "3" }, clock() - MINUTE),
            ...normalSet("good", clock() - MINUTE),
          ],
        }),
    );
    const { client, clock } = damaged;
    const at = timestampFromMs(clock() - 2 * MINUTE);
    await client.encounters.transferEncounter({ encounterId: "bad", wardId: "north", bed: "3", at });
    expect((await client.encounters.listObservations({ encounterId: "bad" })).observations).toHaveLength(
      1 + 6,
    );
    expect(await expectOneEncounterToPay(damaged, "held_items")).toContain(SECRET);
  });
});
