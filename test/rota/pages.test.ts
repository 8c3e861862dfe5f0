import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import pg from "pg";
import { expect, test } from "vitest";
import { Escalation } from "../../src/client/index.js";
import { readRotaHistory } from "../../src/postgres/rota.js";
import { startFragileHospital } from "../failures/fixtures.js";
import { eventually, listenTo } from "../support/listener.js";
import { HOUR, MINUTE, readings } from "../support/readings.js";

test("pages follow the rota through a change, the loss of a replica and an outage, and its history is kept", async () => {
  const hospital = await startFragileHospital();
  const { a, b, clock } = hospital;
  const began = clock();
  const enter = (personId: string, ward: string, level: Escalation) => {
    const [startsAt, endsAt] = [0, HOUR].map((afterMs) => timestampFromMs(began + afterMs));
    return a.client.rota.setShifts({
      shifts: [{ id: ward, personId, wardIds: [ward], level, startsAt, endsAt }],
    });
  };
  const chart = (encounterId: string, wardId: string, values: Record<string, number>) =>
    b.client.scoring.ingest({ observations: readings({ encounterId, wardId }, clock(), values) });
  const { events } = await listenTo(b.client);
  const paged = (wardId: string) =>
    events()
      .filter(({ notify, alert }) => notify && alert!.wardId === wardId)
      .map(({ recipients }) => recipients.map(({ personId }) => personId).join());

  await enter("first", "7b", Escalation.DOCTOR);
  await enter("everywhere", "*", Escalation.RAPID_RESPONSE);
  await eventually(() => b.engine.rota.revision).toBe(2);
  await chart("sick", "7b", { SYSTOLIC_BP: 60 });
  // A ward with no rota keeps its warnings to itself.
  await chart("warm", "icu", { TEMPERATURE: 39.5 });
  await eventually(() => [paged("7b"), paged("icu")]).toEqual([["first"], [""]]);

  hospital.advance(MINUTE);
  await enter("shared", "*", Escalation.NURSE);
  await eventually(() => [paged("7b").at(-1), paged("icu").at(-1)]).toEqual(["shared", "shared"]);
  const isIncomplete = (wardId: string) =>
    events().findLast(({ alert }) => alert!.wardId === wardId)!.alert!.recipientsIncomplete;
  expect([isIncomplete("7b"), isIncomplete("icu")]).toEqual([false, true]);
  await enter("second", "7b", Escalation.DOCTOR);
  await a.stop();
  await eventually(() => paged("7b")).toEqual(["first", "shared", "second"]);

  const client = new pg.Client({ connectionString: hospital.stores.databaseUrl });
  await client.connect();
  const query = async (text: string, values: unknown[]) => (await client.query(text, values)).rows;
  const history = await readRotaHistory(query, { from: began, until: began + HOUR }).finally(() =>
    client.end(),
  );
  const knownAt = (at: number) =>
    history
      .knownAt(at)
      .onDuty("7b", "", clock())
      .map(({ personId }) => personId);
  expect([began - 1, began, clock()].map(knownAt)).toEqual([
    [],
    ["first", "everywhere"],
    ["shared", "second"],
  ]);

  await hospital.losePostgres([b]);
  expect((await b.client.rota.listShifts({})).shifts.map(({ name }) => name)).toEqual(["shared", "second"]);
  await chart("unstored", "7b", { SYSTOLIC_BP: 60 }).catch(() => {});
  await eventually(() => events().find(({ alert }) => alert!.provisional)?.recipients[0]?.personId).toBe(
    "second",
  );
});
