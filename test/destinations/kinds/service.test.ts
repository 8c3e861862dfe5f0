/** One service sends to all four kinds, from a destinations file. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { Correction } from "../../../src/client/index.js";
import { readDestinations } from "../../../src/destinations/file.js";
import { databaseLink } from "../../access/fixtures.js";
import { mllp } from "../../integrations/fixtures.js";
import { eventually } from "../../support/listener.js";
import { MINUTE, normalSet, readings, samples } from "../../support/readings.js";
import { type Hospital, type Replica, startHospital } from "../../support/service.js";
import {
  fields,
  hasAlertmanager,
  hasPythonHl7,
  ROUTING_KEY,
  readWithPython,
  startAlertmanager,
  startMllpReceiver,
  startPagerDuty,
} from "./receivers.js";

const OWN_SCORE = `scores:
  shock: { label: Shock index, formula: HEART_RATE / SYSTOLIC_BP, decimals: 2, snomed: "123456" }
`;

let hospital: Hospital;
let replica: Replica;
let alertmanager: Awaited<ReturnType<typeof startAlertmanager>>;
let pagerDuty: Awaited<ReturnType<typeof startPagerDuty>>;
let alarms: Awaited<ReturnType<typeof startMllpReceiver>>;
let record: Awaited<ReturnType<typeof startMllpReceiver>>;

beforeAll(async () => {
  [pagerDuty, alarms, record] = await Promise.all([
    startPagerDuty(),
    startMllpReceiver(),
    startMllpReceiver(),
  ]);
  if (hasAlertmanager) alertmanager = await startAlertmanager();
  const file = `destinations:
  on-call: { kind: pagerduty, url: "${pagerDuty.url}", routing_key_env: KEY, wards: [pd, outage] }
  alarms: { kind: pcd04, host: 127.0.0.1, port: ${alarms.port}, wards: [hl7, outage], patient_name: true }
  record: { kind: hl7-scores, host: 127.0.0.1, port: ${record.port}, wards: [hl7, sets, monitored, next], receiving_application: EHR }
  ${alertmanager ? `alerts: { kind: alertmanager, url: "${alertmanager.url}", wards: [am] }` : ""}
`;
  const { value: destinations, mistakes } = readDestinations(file, { KEY: ROUTING_KEY }) as any;
  expect(mistakes).toBeUndefined();
  hospital = await startHospital({
    destinations,
    mllp: { port: 0 },
    deliveryTimings: { refreshMs: 200, tickMs: 50, announceMs: 40 },
  });
  replica = hospital.first;
  const { policy } = await replica.client.policy.getPolicy({});
  await replica.client.policy.updatePolicy({
    yaml: OWN_SCORE,
    baseRevision: policy!.revision,
    reason: "a formula",
  });
});
afterAll(async () => {
  await hospital.stop();
  await Promise.all([alertmanager, pagerDuty, alarms, record].map((receiver) => receiver?.stop()));
  expect([...hospital.first.errors, ...replica.errors]).toEqual([]);
});

/** The encounter has the name of its ward. */
async function admit(wardId: string) {
  await replica.client.encounters.admitEncounter({
    encounterId: wardId,
    wardId,
    bed: "4",
    patientId: `P-${wardId}`,
    patientIdentifiers: [{ value: `P-${wardId}`, authority: "RX1", type: "MR" }],
    patientName: "Müller, Zoë",
    birthDate: "1950-03-04",
  });
}

async function potassium(encounterId: string, value: number) {
  await hospital.advance(MINUTE / 2);
  const observations = readings(encounterId, hospital.clock(), { POTASSIUM: value }, { unit: "mmol/L" });
  expect((await replica.client.scoring.ingest({ observations })).rejections).toEqual([]);
}

async function acknowledge(alertId: string) {
  const { alert } = await replica.client.scoring.getAlert({ alertId });
  await replica.client.scoring.acknowledgeAlert({ alertId, version: alert!.version });
}

async function takeOver() {
  const last = replica;
  replica = await hospital.addReplica();
  await last.stop();
}

test("python-hl7 and Medplum read an alarm and the scores, and an echo of the scores is not scored", async () => {
  await admit("hl7");
  const ill = { HEART_RATE: 135, RESP_RATE: 26, SPO2: 90, GCS_EYE: 4, GCS_VERBAL: 5, GCS_MOTOR: 6 };
  await replica.client.scoring.ingest({ observations: normalSet("hl7", hospital.clock(), ill) });
  await eventually(() => [alarms.received.length, record.received.length]).toEqual([1, 1]);

  const [[alarm], [scores]] = [alarms.messages(), record.messages()];
  expect(alarm.header.getField(9).toString()).toBe("ORU^R40^ORU_R40");
  expect(alarm.getSegment("PID")!.toString()).toBe("PID|1||P-hl7^^^RX1^MR||Müller^Zoë||19500304");
  expect(fields(alarm, "OBX", 5)).toEqual([
    expect.stringMatching(
      /^CRITICAL ward hl7, bed 4, Müller, Zoë, patient P-hl7: NEWS2 9.*Also: .*threshold/,
    ),
    ...["9", "start", "active", "enabled", "PH", "SP"],
  ]);
  expect(fields(alarm, "NTE", 3)).toContain("level: rapid-response");
  expect(scores.getSegment("PID")!.toString()).toBe("PID|1||P-hl7^^^RX1^MR||^^^^^^U");
  const results = scores
    .getAllSegments("OBX")
    .map((obx) => [obx.getComponent(3, 1), obx.getComponent(3, 3), `${obx.getField(5)}`]);
  expect(results).toEqual(
    expect.arrayContaining([
      ["1104051000000101", "SCT", "9"],
      ["9269-2", "LN", "15"],
      ["123456", "SCT", "1.13"],
    ]),
  );
  if (hasPythonHl7) {
    const places = ["MSH.F9.R1.C2", "PID.F3.R1.C1", "PV1.F19", "OBR.F4.R1.C1"];
    expect(readWithPython(alarms.received[0], places)).toEqual(["R40", "P-hl7", "hl7", "196616"]);
    expect(readWithPython(record.received[0], places)).toEqual(["R01", "P-hl7", "hl7", "1104051000000101"]);
  }

  const timeline = () => replica.client.scoring.getScores({ encounterId: "hl7" });
  const before = await timeline();
  const echo = record.received[0].toString().replace("|WARDWATCH|", "|EHR|").replace("|15|", "|3|");
  expect(await (await mllp(replica)).exchange(echo)).toMatch(/\rMSA\|AA\|\w+\r$/);
  expect(await timeline()).toEqual(before);
});

/** Each NEWS2 result is given as its number among the distinct OBR-3s, its status and its value. */
function news2Of(encounterId: string) {
  const results = record
    .messages()
    .filter((message) => fields(message, "PV1", 19)[0] === encounterId)
    .flatMap((message) =>
      fields(message, "OBX", 3).flatMap((code, index) => {
        const [id, status, value] = [
          fields(message, "OBR", 3),
          fields(message, "OBX", 11),
          fields(message, "OBX", 5),
        ].map((all) => all[index]);
        return code.includes("^news2^") ? { id, text: `${status} ${value}` } : [];
      }),
    );
  const ids = [...new Set(results.map(({ id }) => id))];
  return results.map(({ id, text }) => `${ids.indexOf(id) + 1} ${text}`);
}

test("every charted set has its score, though the total is the same or the set is late, until it is withdrawn", async () => {
  await admit("sets");
  const start = hospital.clock();
  await hospital.advance(10 * MINUTE);
  const set = (minute: number, values = {}) => normalSet("sets", start + minute * MINUTE, values);
  const expected: string[] = [];
  async function chart(observations: any[], ...results: string[]) {
    expect((await replica.client.scoring.ingest({ observations })).rejections).toEqual([]);
    expected.push(...results);
    await eventually(() => news2Of("sets")).toEqual(expected);
  }
  await chart(set(1).slice(0, 1), "1 P >=^0");
  await chart(set(1), "1 F 0");
  await chart([...set(3), ...set(4)], "2 F 0", "3 F 0");
  await chart(set(2, { HEART_RATE: 95 }), "4 F 1");
  await chart(readings("sets", start + 5 * MINUTE, { POTASSIUM: 4 }, { unit: "mmol/L" }));
  await chart(set(6), "5 F 0");
  const retraction = set(6).map((reading) => ({ ...reading, correction: Correction.RETRACTED }));
  await chart(retraction, '5 W ""');
});

test("in PagerDuty a worsening pages after an acknowledgement and a takeover, and closing leaves nothing open", async () => {
  await admit("pd");
  await potassium("pd", 6.6);
  await eventually(pagerDuty.statuses).toEqual(["triggered"]);
  const alertId = pagerDuty.incidents[0].payload.custom_details.alert_id;
  await acknowledge(alertId);
  await eventually(pagerDuty.statuses).toEqual(["acknowledged"]);

  await takeOver();
  await potassium("pd", 7.8);
  await eventually(pagerDuty.statuses).toEqual(["resolved", "triggered"]);
  expect(pagerDuty.incidents[1].payload).toMatchObject({
    summary: expect.stringMatching(/^CRITICAL \(worse\) ward pd, bed 4, patient P-pd: .*7\.8/),
    severity: "critical",
    component: "doctor",
  });

  await acknowledge(alertId);
  await potassium("pd", 4);
  await eventually(pagerDuty.statuses).toEqual(["resolved", "resolved"]);
  expect(JSON.stringify(pagerDuty.calls)).not.toContain("Müller");
});

test("a monitor's change that is waiting out its interval is written by the replica that takes over", async () => {
  await admit("monitored");
  await replica.client.scoring.ingest({ observations: normalSet("monitored", hospital.clock()) });
  await eventually(() => news2Of("monitored")).toEqual(["1 F 0"]);
  const start = hospital.clock();
  await hospital.advance(3 * MINUTE);
  await replica.client.scoring.ingest({ series: [samples("monitored", "HEART_RATE", start, 180, 95)] });
  const waiting = async () =>
    (await replica.client.destinations.listDestinations({})).destinations.map(({ waiting }) => waiting);
  // The log is read in order, so once this set is written the monitor's change has been put off.
  await admit("next");
  await replica.client.scoring.ingest({ observations: normalSet("next", hospital.clock()) });
  await eventually(() => news2Of("next")).toEqual(["1 F 0"]);
  await eventually(async () => Math.max(...(await waiting()))).toBe(0);
  expect(news2Of("monitored")).toEqual(["1 F 0"]);
  await takeOver();
  await eventually(() => news2Of("monitored")).toEqual(["1 F 0", "2 F 1"]);
});

test.skipIf(!hasAlertmanager)(
  "Alertmanager notifies of each page, and resolves the alert only when it closes",
  async () => {
    await admit("am");
    await potassium("am", 6.6);
    const [{ id }] = (await replica.client.scoring.listAlerts({ encounterId: "am" })).alerts;
    const notified = () => alertmanager.notified(id).map(({ status }) => status);
    await eventually(notified).toEqual(["firing"]);

    // This Alertmanager resolves an alert that has no end of its own after a second.
    const [first] = await alertmanager.firing(id);
    await acknowledge(id);
    await takeOver();
    const sinceFirstSent = async () =>
      Date.parse((await alertmanager.firing(id))[0].updatedAt) - Date.parse(first.updatedAt);
    await eventually(sinceFirstSent).toBeGreaterThan(1500);
    expect(notified()).toEqual(["firing"]);

    await potassium("am", 7.8);
    await eventually(notified).toEqual(["firing", "firing"]);
    expect((await alertmanager.firing(id)).map(({ annotations }) => annotations.reason)).toHaveLength(1);

    await acknowledge(id);
    await potassium("am", 4);
    await eventually(notified).toEqual(["firing", "firing", "resolved"]);
    expect(await alertmanager.firing(id)).toEqual([]);
    expect(JSON.stringify(alertmanager.notified(id))).not.toContain("Müller");
  },
);

test("a provisional alert pages in an outage, and gives way to the recorded one", async () => {
  await admit("outage");
  const link = await databaseLink(hospital.stores.databaseUrl);
  const cutOff = await hospital.addReplica({ databaseUrl: link.url, redisUrl: undefined });
  const incidents = () =>
    pagerDuty.incidents
      .filter(({ payload }) => payload.group === "outage")
      .map(({ status, payload }) => `${status} ${payload.summary.split(" ward")[0]}`);
  const reports = () =>
    alarms
      .messages()
      .map((message) => fields(message, "OBX", 5))
      .filter(([text]) => text.includes("ward outage"))
      .map(([text, , phase]) => `${phase} ${text.split(" ward")[0]}`);

  link.cut();
  const observations = readings(
    { encounterId: "outage", wardId: "outage" },
    hospital.clock(),
    { POTASSIUM: 7 },
    { unit: "mmol/L" },
  );
  await expect(cutOff.client.scoring.ingest({ observations })).rejects.toThrow("unavailable");
  await eventually(incidents).toEqual(["triggered CRITICAL (provisional)"]);
  await eventually(reports).toEqual(["start CRITICAL (provisional)"]);

  link.mend();
  await replica.client.scoring.ingest({ observations });
  await eventually(incidents).toEqual(["resolved CRITICAL (provisional)", "triggered CRITICAL"]);
  await eventually(() => reports().sort()).toEqual([
    expect.stringMatching(/^end CRITICAL \(provisional, ended: .*record/),
    "start CRITICAL",
    "start CRITICAL (provisional)",
  ]);
  await cutOff.stop();
});
