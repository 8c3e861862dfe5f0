import { afterAll, beforeAll, expect, it } from "vitest";
import { Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import { Code } from "../../src/client/index.js";
import { HOUR, normalSet, readings } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";

let hospital: Hospital;
beforeAll(async () => {
  hospital = await startHospital();
});
afterAll(async () => {
  expect(hospital.first.errors).toEqual([]);
  await hospital.stop();
});

const reason = "wrong patient";

/** Each set scores 4, on different signs, so half of the second on top of the first would score 8. */
async function chartTwoSets(encounterId: string) {
  const { client, clock } = hospital;
  await client.ingest({ observations: normalSet(encounterId, clock() - HOUR, { RESP_RATE: 22, SPO2: 93 }) });
  await client.ingest({
    observations: normalSet(encounterId, clock(), { HEART_RATE: 115, SYSTOLIC_BP: 98 }),
  });
  return [8, 9, 10, 11, 12, 13, 14].map((ordinal) => `${encounterId}/${ordinal}`);
}

const everyAlert = async (encounterId: string) =>
  (await hospital.client.scoring.listAlerts({ encounterId, includeClosed: true })).alerts;
const standing = async (encounterId: string) =>
  (await hospital.client.encounters.listObservations({ encounterId, omitRetracted: true })).observations;

it("retracts a set at once, without the false alert that one reading at a time raises", async () => {
  const { encounters } = hospital.client;
  for (const observationId of await chartTwoSets("singly"))
    await encounters.retractObservation({ observationId, reason });
  expect((await everyAlert("singly")).map(({ rule }) => rule)).toContain("news2");

  const [observationId, ...companionIds] = await chartTwoSets("together");
  const request = { observationId, companionIds, reason };
  for (const [other, code] of [
    ["singly/1", Code.InvalidArgument],
    ["together/99", Code.NotFound],
  ] as const) {
    const refused = encounters.retractObservation({ ...request, companionIds: [...companionIds, other] });
    await expect(refused).rejects.toMatchObject({
      code,
      rawMessage: expect.stringMatching(/^companion_ids/),
    });
  }
  expect(await standing("together")).toHaveLength(14);

  for (let tries = 0; tries < 2; tries++)
    expect((await encounters.retractObservation(request)).scores?.news2?.total).toBe(4);
  expect(await standing("together")).toHaveLength(7);
  expect(await everyAlert("together")).toEqual([]);
  const { entries } = await encounters.getTimeline({ encounterId: "together" });
  expect(
    entries.filter(({ entry }) => entry.case === "action" && entry.value.kind === "retract"),
  ).toHaveLength(1);
});

it("retracts the companions of a reading that the same person has already retracted", async () => {
  const [observationId, ...companionIds] = await chartTwoSets("rest");
  await hospital.client.encounters.retractObservation({ observationId, reason });
  await hospital.client.encounters.retractObservation({ observationId, companionIds, reason });
  expect(await standing("rest")).toHaveLength(7);
});

it("refuses to retract a version whose amendment would go on counting", async () => {
  const { encounters } = hospital.client;
  const [first, ...others] = await chartTwoSets("amended");
  let observationId = first;
  for (const value of [18, 19])
    ({ observationId } = await encounters.amendObservation({
      observationId,
      result: { case: "value", value },
      reason,
    }));
  for (const request of [{ observationId: first }, { observationId: others[0], companionIds: [first] }])
    await expect(encounters.retractObservation({ ...request, reason })).rejects.toMatchObject({
      code: Code.FailedPrecondition,
    });
  expect(await standing("amended")).toHaveLength(14);

  await encounters.retractObservation({ observationId, reason });
  await encounters.retractObservation({ observationId: first, companionIds: others, reason });
  expect(await standing("amended")).toHaveLength(7);
});

it("errs towards an alert for a feed's 83.4 with no unit, and for a diastolic above its systolic", async () => {
  const observations = readings("slips", hospital.clock(), {
    TEMPERATURE: 83.4,
    SYSTOLIC_BP: 60,
    DIASTOLIC_BP: 104,
  });
  const { alerts } = await hospital.client.scoring.ingest({ observations });
  const critical = alerts.filter(({ severity }) => severity === Severity.CRITICAL);
  expect(critical.find(({ rule }) => rule === "threshold:TEMPERATURE:low")?.message).toContain("83.4 °F");
  expect(critical.map(({ rule }) => rule)).toContain("threshold:SYSTOLIC_BP:low");
});
