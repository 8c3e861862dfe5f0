import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { AlertEventKind, Code, ConnectError, Severity } from "../../src/client/index.js";
import { eventually, listenTo } from "../support/listener.js";
import { HOUR, MINUTE, normalSet, readings } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";

let hospital: Hospital;
beforeEach(async () => {
  hospital = await startHospital({ heartbeatMs: 50 });
});
afterEach(async () => {
  expect(hospital.first.errors).toEqual([]);
  await hospital.stop();
});

const potassium = (encounterId, value, wardId = "a") =>
  readings(encounterId, hospital.clock(), { POTASSIUM: value }, { wardId });
const send = async (observations, { scoring } = hospital.client) =>
  (await scoring.ingest({ observations })).alerts;
const patientsIn = (listener) => listener.events().map(({ alert }) => alert.encounterId);
const codeOf = (call) =>
  call.then(
    () => "ok",
    (error) => ConnectError.from(error).code,
  );

describe("Gapless", () => {
  it("resumes on another replica with the events that were missed, once and in order", async () => {
    const second = await hospital.addReplica();
    const before = await listenTo(hospital.client);
    for (let patient = 1; patient <= 10; patient++) await send(potassium(`p${patient}`, 6.8));
    await eventually(() => before.events().length).toBe(10);
    before.close();
    for (const patient of [11, 12, 13])
      await send(potassium(`p${patient}`, 6.8), (patient === 12 ? second : hospital).client);

    const after = await listenTo(second.client, { cursor: before.cursor() });
    await send(potassium("p14", 6.8));
    await eventually(() => patientsIn(after)).toEqual(["p11", "p12", "p13", "p14"]);
    expect(after.snapshot()).toEqual([]);
  });

  it("leaves nothing between a snapshot and the events, while two replicas commit", async () => {
    const second = await hospital.addReplica({ redisUrl: undefined });
    const patients = Array.from({ length: 120 }, (_, index) => `p${index}`);
    const listeners = [];
    await Promise.all(
      [hospital.client, second.client].map(async (client, half) => {
        for (const [index, patient] of patients.slice(half * 60, half * 60 + 60).entries()) {
          if (index % 15 === 0) listeners.push(listenTo(client));
          await send(potassium(patient, 6.8), client);
        }
      }),
    );
    for (const listener of await Promise.all(listeners)) {
      await eventually(() =>
        [...listener.snapshot().map(({ encounterId }) => encounterId), ...patientsIn(listener)].sort(),
      ).toEqual(patients.toSorted());
    }
  });

  it("serves a cursor from far behind out of PostgreSQL, on a replica that has just started", async () => {
    const early = await listenTo(hospital.client);
    early.close();
    const patients = Array.from({ length: 1200 }, (_, index) => `p${index}`);
    await send(patients.flatMap((patient) => potassium(patient, 6.8)));
    const fresh = await hospital.addReplica();
    const resumed = await listenTo(fresh.client, { cursor: early.cursor() });
    await eventually(() => patientsIn(resumed).sort()).toEqual(patients.toSorted());

    const { messages, snapshot } = await listenTo(fresh.client);
    await eventually(() => snapshot().length).toBe(1200);
    expect(messages.slice(0, 3).map(({ cursor, message }) => [cursor !== "", message.value.more])).toEqual([
      [false, true],
      [false, true],
      [true, false],
    ]);
  });

  it("moves a heartbeat's cursor past the events of other wards", async () => {
    const listener = await listenTo(hospital.client, { wardIds: ["a"] });
    const start = listener.cursor();
    await send(potassium("elsewhere", 6.8, "b"));
    await eventually(() => listener.cursor()).not.toBe(start);
    expect(listener.events()).toEqual([]);
    const unfiltered = await listenTo(hospital.client, { cursor: listener.cursor() });
    await send(potassium("here", 6.8));
    await eventually(() => patientsIn(unfiltered)).toEqual(["here"]);
  });

  it("refuses a cursor of another database, and one that is no cursor", async () => {
    const other = await startHospital();
    const foreign = await listenTo(other.client);
    await other.stop();
    expect((await listenTo(hospital.client, { cursor: foreign.cursor() })).error.code).toBe(Code.OutOfRange);
    expect((await listenTo(hospital.client, { cursor: "yesterday" })).error.code).toBe(Code.InvalidArgument);
  });
});

describe("a subscription's filters", () => {
  it("follows a critical alert to its end, and sends scores only when asked", async () => {
    const critical = await listenTo(hospital.client, { minSeverity: Severity.CRITICAL });
    const withScores = await listenTo(hospital.client, { includeScores: true });
    await send(potassium("mild", 5.7));
    const [alert] = await send(potassium("grave", 6.8));
    await hospital.client.scoring.acknowledgeAlert({ alertId: alert.id, version: alert.version });
    for (const value of [5.7, 4]) {
      await hospital.advance(MINUTE);
      await send(potassium("grave", value));
    }
    await eventually(() => critical.events().map(({ kind }) => AlertEventKind[kind])).toEqual([
      "RAISED",
      "ACKNOWLEDGED",
      "UPDATED",
      "CLOSED",
    ]);

    await send(normalSet("mild", hospital.clock(), { HEART_RATE: 95 }));
    await eventually(
      () => withScores.messages.find(({ message }) => message.case === "scores")?.message.value,
    ).toMatchObject({ news2: { total: 1 } });
    expect(critical.messages.some(({ message }) => message.case === "scores")).toBe(false);
  });
});

describe("Worsening gets through", () => {
  it("refuses an acknowledgement of an older version, companions and all", async () => {
    const { scoring } = hospital.client;
    const [news2, pulse] = await send(readings("p", hospital.clock(), { HEART_RATE: 135 }));
    await hospital.advance(MINUTE);
    const worse = (await send(readings("p", hospital.clock(), { HEART_RATE: 160 }))).find(
      ({ id }) => id === pulse.id,
    );
    const both = (version) =>
      scoring.acknowledgeAlert({
        alertId: news2.id,
        version: news2.version,
        note: "seen",
        companions: [{ alertId: pulse.id, version }],
      });

    expect(await codeOf(both(pulse.version))).toBe(Code.FailedPrecondition);
    expect(
      (await scoring.listAlerts({ encounterId: "p" })).alerts.map(({ acknowledged }) => acknowledged),
    ).toEqual([undefined, undefined]);
    const acknowledged = { acknowledged: { actor: "local", reason: "seen" } };
    expect(await both(worse.version)).toMatchObject({ alert: acknowledged, companions: [acknowledged] });
  });

  it("refuses an acknowledgement with no version, too long a suppression, or no such alert", async () => {
    const [{ id: alertId }] = await send(potassium("p", 5.7));
    const acknowledge = (request) => codeOf(hospital.client.scoring.acknowledgeAlert(request));
    expect(await acknowledge({ alertId })).toBe(Code.InvalidArgument);
    expect(await acknowledge({ alertId, version: 1, suppressFor: { seconds: 5n * 3600n } })).toBe(
      Code.InvalidArgument,
    );
    expect(await acknowledge({ alertId: "nothing", version: 1 })).toBe(Code.NotFound);
  });
});

describe("timers", () => {
  it("end a suppression once, after a restart, with two replicas running", async () => {
    const [alert] = await send(potassium("p", 5.7));
    await hospital.client.scoring.acknowledgeAlert({ alertId: alert.id, version: alert.version });
    await hospital.advance(MINUTE);
    await send(potassium("p", 5.6));
    await hospital.first.stop();
    const [{ client }] = await Promise.all([hospital.addReplica(), hospital.addReplica()]);
    const listener = await listenTo(client);

    await hospital.advance(28 * MINUTE);
    await hospital.advance(MINUTE);
    await send(potassium("marker", 6.8), client);
    await eventually(() =>
      listener.events().map(({ kind, notify, alert }) => [alert.encounterId, AlertEventKind[kind], notify]),
    ).toEqual([
      ["p", "REMINDED", true],
      ["marker", "RAISED", true],
    ]);
  });

  it("count a drug when its first hour is up, with no input", async () => {
    const listener = await listenTo(hospital.client);
    await send([
      ...normalSet("p", hospital.clock()),
      ...readings("p", hospital.clock(), { NOREPINEPHRINE: 0.2 }, { unit: "mcg/kg/min" }),
    ]);
    await hospital.advance(HOUR);
    await eventually(() => listener.events()).toMatchObject([
      { notify: true, alert: { rule: "sofa", evidence: { score: { total: 4 } } } },
    ]);
  });
});

describe("ListAlerts", () => {
  it("pages through open alerts by ward, and shows closed ones when asked", async () => {
    const { scoring } = hospital.client;
    const [first] = await send(["p1", "p2", "p3", "p4"].flatMap((patient) => potassium(patient, 6.8)));
    await send(potassium("elsewhere", 6.8, "b"));
    await scoring.closeAlert({ alertId: first.id, reason: "haemolysed sample" });
    const page = await scoring.listAlerts({ wardIds: ["a"], pageSize: 2 });
    const rest = await scoring.listAlerts({ wardIds: ["a"], pageToken: page.nextPageToken });
    expect(new Set([...page.alerts, ...rest.alerts].map(({ encounterId }) => encounterId))).toEqual(
      new Set(["p1", "p2", "p3", "p4"].filter((id) => id !== first.encounterId)),
    );
    expect(
      (await scoring.listAlerts({ encounterId: first.encounterId, includeClosed: true })).alerts,
    ).toMatchObject([{ open: false, closed: { reason: "haemolysed sample" } }]);
  });
});
