import { expect, onTestFinished, test } from "vitest";
import type { AlertDestination, ScoresDestination } from "../../src/destinations/destination.js";
import { DELIVERED, type OpenAlert, type ScoresMessage } from "../../src/destinations/kind.js";
import { databaseLink } from "../access/fixtures.js";
import { eventually } from "../support/listener.js";
import { HOUR, normalSet } from "../support/readings.js";
import { startHospital } from "../support/service.js";
import { refusalOf, sql } from "../wards/fixtures.js";
import { QUICK, staffOf, startPagingHospital, startWebhooks, summaryOf } from "./fixtures.js";

/** The first replica has no destinations, so it serves the staff while the others come and go. */
async function open() {
  const webhooks = await startWebhooks();
  const hospital = await startPagingHospital(webhooks, {});
  onTestFinished(() => hospital.stop().then(webhooks.close));
  const deliverer = (entries: Record<string, object>, options = {}) =>
    hospital.addReplica({ destinations: webhooks.destinations(entries), ...options });
  const isIdle = (name: string) =>
    eventually(() => hospital.status(name)).toMatchObject({ state: "working", waiting: 0 });
  return { ...hospital, webhooks, deliverer, isIdle };
}

test("another replica takes over, repeats only what was not taken, and under the same id", async () => {
  const { webhooks, deliverer, report, acknowledge, status, deliveries, isIdle } = await open();
  const first = await deliverer({ pager: {} });
  await isIdle("pager");
  await deliverer({ pager: {} });
  webhooks.answer("pager", ({ event }) => (event.alert?.encounterId === "stuck" ? 500 : 204));
  await report("stuck", "north");
  await report("taken", "north");
  await eventually(() => deliveries("taken")).toEqual(["pager -> pager"]);
  expect(await status("pager")).toMatchObject({ filesDiffer: true });

  await first.stop();
  await report("between", "north");
  await acknowledge("between");
  await acknowledge("taken");
  webhooks.answer("pager", 204);
  await eventually(() => webhooks.took("pager").sort()).toEqual([
    "between acknowledged",
    "between raised!",
    "stuck raised!",
    "taken acknowledged",
    "taken raised!",
  ]);
  const ids = webhooks.tried("pager").flatMap((call) => (summaryOf(call) === "stuck raised!" ? call.id : []));
  expect([ids.length > 1, new Set(ids).size]).toEqual([true, 1]);
});

test("a receiver that fails from a replica's start gives no coverage, without the usual wait", async () => {
  const { webhooks, deliverer, report, nobodyReceiving } = await open();
  webhooks.answer("pager", 500);
  await report("broken", "north");
  await report("working", "south");
  const deliveryTimings = { ...QUICK, failingAfterMs: HOUR };
  await deliverer({ pager: { wards: ["north"] }, other: { wards: ["south"] } }, { deliveryTimings });
  await eventually(() => webhooks.tried("pager").length).toBeGreaterThan(3);
  await eventually(() => Promise.all(["broken", "working"].map(nobodyReceiving))).toEqual([true, false]);

  webhooks.answer("pager", 204);
  await eventually(() => nobodyReceiving("broken")).toBe(false);
});

test("a refused page reaches the fallback after a takeover, though it has been answered meanwhile", async () => {
  const { webhooks, deliverer, report, acknowledge, isIdle } = await open();
  const settings = { pager: { fallback: "spare" }, spare: { fallback_only: true } };
  const first = await deliverer(settings);
  await isIdle("pager");
  // The first attempt may have arrived, so the receiver is also told of the answer.
  const statuses = [500, 422];
  webhooks.answer("pager", () => statuses.shift() ?? 204);
  webhooks.answer("spare", 500);
  await report("refused", "north");
  await eventually(() => webhooks.tried("spare").length).toBeGreaterThan(0);
  await acknowledge("refused");
  await eventually(() => webhooks.tried("pager").map(summaryOf)).toContain("refused acknowledged");
  await isIdle("pager");
  await first.stop();

  webhooks.answer("spare", 204);
  await deliverer(settings);
  await eventually(() => webhooks.took("spare")).toEqual(["refused raised!", "refused acknowledged"]);
});

test.each(["the receiver", "every replica", "every replica, and the log has lost the cursor"])(
  "after an hour without %s, the receiver gets what still matters, and the closing of what it had",
  async (away) => {
    const hospital = await open();
    const { webhooks, deliverer, report, acknowledge, advance, deliveries, isIdle } = hospital;
    const settings = { pager: { min_severity: "critical" } };
    const first = await deliverer(settings);
    await report("known", "north");
    await eventually(() => deliveries("known")).toHaveLength(1);
    if (away === "the receiver") webhooks.answer("pager", 503);
    else await first.stop();

    await report("waiting", "north");
    if (away === "the receiver") await eventually(() => webhooks.tried("pager").length).toBeGreaterThan(1);
    await report("over", "north");
    for (const id of ["known", "over"]) {
      await acknowledge(id);
      await report(id, "north", 4);
    }
    for (let quarter = 0; quarter < 4; quarter++) await advance(HOUR / 4);
    const { entries } = await hospital.client.encounters.getTimeline({ encounterId: "waiting" });
    const pages = entries.flatMap(({ entry }) =>
      entry.case === "alertEvent" && entry.value.notify ? entry.value : [],
    );
    expect(pages.length).toBeGreaterThan(2);
    await advance(61_000);

    if (away.includes("lost")) await sql(hospital, "UPDATE subscriptions SET stamp = stamp + 1");
    if (away === "the receiver") {
      await first.engine.eventLog.catchUp();
      await eventually(
        async () => (await staffOf(first.client, hospital.clock).status("pager"))?.waiting,
      ).toBeLessThan(5);
      webhooks.answer("pager", 204);
    } else await deliverer(settings);
    const taken = () =>
      webhooks
        .tried("pager")
        .filter(({ status }) => status === 204)
        .slice(1);
    await eventually(() => taken().length).toBeGreaterThan(1);
    await isIdle("pager");
    expect(taken().map(summaryOf).sort()).toEqual(["known closed", expect.stringMatching(/^waiting \w+!$/)]);
    expect(taken().find(({ event }) => event.notify)?.event.alert?.version).toBeGreaterThanOrEqual(
      pages.at(-1)!.alert!.version,
    );
  },
);

test("a destination that is new, widened or moved is paged for what waits, with each page's own id", async () => {
  const { webhooks, deliverer, report, acknowledge, isIdle, status } = await open();
  for (const ward of ["north", "south"]) await report(ward, ward);
  await report("answered", "north");
  await acknowledge("answered");
  const run = async (keys: object, name: string, expected: string[]) => {
    const replica = await deliverer({ pager: keys });
    await eventually(() => webhooks.took(name).sort()).toEqual(expected);
    await isIdle("pager");
    await replica.stop();
  };
  await run({ wards: ["north"] }, "pager", ["north raised!"]);
  await run({}, "pager", ["north raised!", "south raised!"]);
  await run({ url: `${webhooks.url}/moved` }, "moved", ["north raised!", "south raised!"]);
  const ids = (name: string) => new Set(webhooks.tried(name).map(({ id }) => id));
  expect(ids("moved")).toEqual(ids("pager"));
  await eventually(() => status("pager")).toBeUndefined();
});

test("a provisional alert goes out from a replica that has no database and no lease, and is then closed", async () => {
  const { webhooks, deliverer, stores, clock, isIdle, deliveries, report } = await open();
  await deliverer({ pager: {} }, { redisUrl: undefined });
  await isIdle("pager");
  const link = await databaseLink(stores.databaseUrl);
  const cutOff = await deliverer({ pager: {} }, { databaseUrl: link.url, redisUrl: undefined });
  link.cut();
  await refusalOf(staffOf(cutOff.client, clock).report("p", "north"));
  await eventually(() => webhooks.tried("pager")).toMatchObject([
    { event: { notify: true, alert: { provisional: true } } },
  ]);
  link.mend();
  // The sender tries again, which is sooner than the replica would file the reading itself.
  await report("p", "north");
  await eventually(() => webhooks.took("pager").sort()).toEqual(["p raised!", "p raised!", "p withdrawn"]);
  await eventually(() => deliveries("p")).toHaveLength(2);
});

test("after a takeover, a kind that forgets is refreshed with its pages' versions, and no score is lost", async () => {
  const refreshed: OpenAlert[][] = [];
  const scores: ScoresMessage[] = [];
  let takesScores = true;
  const settings = {
    kind: "own",
    fallback: undefined,
    needsPatient: false,
    patientName: false,
    fingerprint: "",
    addressFingerprint: "",
  };
  const sender = { check: async () => DELIVERED, close() {} };
  const forgetful: AlertDestination = {
    ...settings,
    name: "forgetful",
    takes: "alerts",
    scope: { wardIds: ["north"], criticalOnly: false, minLevel: 0 },
    open: () => ({
      ...sender,
      send: async () => DELIVERED,
      async refresh(alerts) {
        refreshed.push([...alerts]);
        return DELIVERED;
      },
    }),
  };
  const chart: ScoresDestination = {
    ...settings,
    name: "chart",
    takes: "scores",
    scope: { criticalOnly: false },
    open: () => ({
      ...sender,
      async send(message) {
        if (!takesScores) return { result: "retry", cause: "away" };
        scores.push(message);
        return DELIVERED;
      },
    }),
  };
  const hospital = await startHospital({ destinations: [forgetful, chart], deliveryTimings: QUICK });
  onTestFinished(hospital.stop);
  const { report, deliveries, status, nobodyReceiving } = staffOf(hospital.client, hospital.clock);
  await eventually(() => status("chart")).toMatchObject({ state: "working" });
  await report("a", "north", 5.7);
  await report("a", "north");
  await eventually(() => deliveries("a")).toHaveLength(2);
  await hospital.client.encounters.admitEncounter({
    encounterId: "b",
    wardId: "south",
    bed: "4",
    patientId: "P1",
    patientName: "Ann Example",
  });
  const chartPulse = async (HEART_RATE: number) => {
    await hospital.advance(1000);
    await hospital.client.scoring.ingest({ observations: normalSet("b", hospital.clock(), { HEART_RATE }) });
  };
  await chartPulse(70);
  await eventually(() => scores.length).toBe(1);
  takesScores = false;
  for (const pulse of [100, 120, 140]) await chartPulse(pulse);
  expect(await nobodyReceiving("b")).toBe(true);

  await hospital.first.stop();
  takesScores = true;
  await hospital.addReplica();
  await eventually(() => refreshed).toMatchObject([[{ alert: { encounterId: "a" }, pagedVersions: [1, 2] }]]);
  await eventually(() =>
    scores.map(({ event }) => event.scores.all.find(({ name }) => name === "news2")?.total),
  ).toEqual([0, 1, 2, 3]);
  expect(scores[0]).toMatchObject({ bed: "4", patient: { patientId: "P1" } });
  expect(scores[0]?.patient).not.toHaveProperty("name");
});
