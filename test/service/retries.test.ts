import { afterAll, beforeAll, expect, it } from "vitest";
import { Code, timestampFromDate } from "../../src/client/index.js";
import { sql } from "../failures/fixtures.js";
import { HOUR, MINUTE, readings } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";

let hospital: Hospital;
beforeAll(async () => {
  hospital = await startHospital();
});
afterAll(async () => {
  expect(hospital.first.errors).toEqual([]);
  await hospital.stop();
});

const reason = "as the ward asked";
const inAnHour = () => timestampFromDate(new Date(hospital.clock() + HOUR));

async function admit(encounterId: string, values = { HEART_RATE: 70, RESP_RATE: 16 }) {
  await hospital.client.encounters.admitEncounter({ encounterId, wardId: "a" });
  return hospital.client.scoring.ingest({ observations: readings(encounterId, hospital.clock(), values) });
}

const COUNTS = `
  SELECT (SELECT count(*) FROM observations) AS observations, (SELECT count(*) FROM actions) AS actions,
    (SELECT count(*) FROM events) AS events, (SELECT count(*) FROM policies) AS policies`;

/** Sends a request, and then again a little later. */
async function twice(send) {
  const withoutTimes = ({ scores, fromScores, toScores, ...rest }) => ({
    ...rest,
    totals: [scores, fromScores, toScores].map((each) => each?.news2?.total),
  });
  const first = await send();
  await hospital.advance(5000);
  const before = await sql(hospital.stores.databaseUrl, COUNTS);
  expect(withoutTimes(await send())).toEqual(withoutTimes(first));
  expect(await sql(hospital.stores.databaseUrl, COUNTS)).toEqual(before);
  return first;
}

it("answers a retried amendment with the same id, however much has happened since", async () => {
  const { encounters, scoring } = hospital.client;
  await admit("amended");
  const request = { observationId: "amended/1", result: { case: "value", value: 95 }, reason };
  const { observationId } = await twice(() => encounters.amendObservation(request));
  await hospital.advance(HOUR);
  await scoring.ingest({ observations: readings("amended", hospital.clock(), { HEART_RATE: 80 }) });
  await encounters.amendObservation({ ...request, observationId, result: { case: "value", value: 96 } });
  expect(await encounters.amendObservation(request)).toMatchObject({ observationId: "amended/3" });
  for (const other of [{ result: { case: "value", value: 97 } }, { reason: "another" }])
    await expect(encounters.amendObservation({ ...request, ...other })).rejects.toMatchObject({
      code: Code.FailedPrecondition,
    });
});

it("answers a retried move or retraction, and refuses a move to somewhere else", async () => {
  const { encounters } = hospital.client;
  await Promise.all([admit("from"), admit("to", { SPO2: 97 }), admit("elsewhere")]);
  const request = { observationId: "from/1", toEncounterId: "to", reason };
  await twice(() => encounters.moveObservation(request));
  await twice(() => encounters.retractObservation({ observationId: "from/2", reason }));
  for (const other of [{ toEncounterId: "elsewhere" }, { observationId: "from/2" }])
    await expect(encounters.moveObservation({ ...request, ...other })).rejects.toMatchObject({
      code: Code.FailedPrecondition,
    });
});

it("pages once for a retried concern, and again for the same concern some minutes later", async () => {
  const { scoring } = hospital.client;
  await admit("worried");
  const raise = () => scoring.raiseConcern({ encounterId: "worried", reason });
  const { alert } = await twice(raise);
  await scoring.acknowledgeAlert({ alertId: alert.id, version: alert.version });
  expect((await raise()).alert.acknowledged).toBeDefined();
  await hospital.advance(2 * MINUTE);
  expect((await raise()).alert.acknowledged).toBeUndefined();
});

it("answers a retried lifting of a suppression", async () => {
  const { scoring } = hospital.client;
  const [{ id: alertId, version }] = (await admit("quiet", { POTASSIUM: 5.7 })).alerts;
  await scoring.acknowledgeAlert({ alertId, version });
  await twice(() => scoring.liftSuppression({ alertId, reason }));
});

it("changes no plan on a retry, and takes the same command as new once it has been undone", async () => {
  const { encounters, policy: policies } = hospital.client;
  const request = { encounterId: "planned", reason };
  await admit("planned");
  await twice(() => encounters.pauseMonitoring(request));
  await encounters.resumeMonitoring(request);
  const { encounter } = await encounters.pauseMonitoring(request);
  expect(Number(encounter.pausedUntil.seconds) * 1000).toBeGreaterThan(hospital.clock());
  const [reviewAt, endsAt] = [inAnHour(), inAnHour()];
  await twice(() => encounters.setComfortCare({ ...request, mutedRules: ["news2"], reviewAt }));
  await twice(() => policies.setPatientPolicy({ ...request, settings: "alerts: { qsofa: false }", endsAt }));
});

it("answers a retried transfer to a bed, which the first try has filled", async () => {
  await admit("bedded");
  await twice(() =>
    hospital.client.encounters.transferEncounter({ encounterId: "bedded", wardId: "b", bed: "7" }),
  );
});

it("answers a retried transfer that took the patient out of the caller's wards", async () => {
  await admit("sent away");
  const command = { kind: "transfer", wardId: "b", bed: "", actor: "nurse", wards: ["a"], reason };
  const transfer = (own = {}) => hospital.first.engine.execute("sent away", { ...command, ...own });
  await transfer();
  expect((await transfer()).changes.actions).toEqual([]);
  await expect(transfer({ actor: "another" })).rejects.toMatchObject({ kind: "forbidden" });
});

it("answers a retried change of policy with the revision that it made", async () => {
  const { policy: policies } = hospital.client;
  const request = { yaml: "hospital: { alerts: { qsofa: false } }", baseRevision: 1, reason };
  const { policy } = await policies.updatePolicy(request);
  await hospital.advance(5000);
  expect(await policies.updatePolicy(request)).toMatchObject({ policy });
  await expect(policies.updatePolicy({ ...request, yaml: "{}" })).rejects.toMatchObject({
    code: Code.Aborted,
  });
});
