/** These tests share one hospital, whose clock stands still. Each has its own wards and webhooks. */
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { Code, MovementKind, Severity } from "../../src/client/index.js";
import { wardwatch } from "../cli/run.js";
import { listenTo } from "../support/listener.js";
import { normalSet } from "../support/readings.js";
import { refusalOf } from "../wards/fixtures.js";
import { QUICK, startPagingHospital, startWebhooks, summaryOf, type Webhooks } from "./fixtures.js";

let webhooks: Webhooks;
let elsewhere: Webhooks;
let ward: Awaited<ReturnType<typeof startPagingHospital>>;

const ownWard = (...names: string[]) => Object.fromEntries(names.map((name) => [name, { wards: [name] }]));
const withFallback = (name: string) => ({
  [name]: { wards: [name], fallback: `${name}-spare` },
  [`${name}-spare`]: { fallback_only: true },
});

beforeAll(async () => {
  [webhooks, elsewhere] = await Promise.all([startWebhooks(), startWebhooks()]);
  const entries = {
    ...ownWard(
      "plain",
      "flaky",
      "poison",
      "throttled",
      "wrong-key",
      "picky",
      "old",
      "new",
      "tested",
      "moved-on",
    ),
    ...withFallback("refusing"),
    ...withFallback("down"),
    ...withFallback("hanging"),
    named: { wards: ["plain"], patient_name: true },
    critical: { wards: ["chosen"], min_severity: "critical" },
    rapid: { wards: ["chosen", "high"], min_level: "rapid-response" },
    idle: { wards: ["idle"], url: `${elsewhere.url}/idle` },
    first: { wards: ["shared"], fallback: "second" },
    second: { wards: ["shared"] },
  };
  const deliveryTimings = { ...QUICK, attemptMs: 120_000, checkMs: 300, stalledAfterMs: 300 };
  ward = await startPagingHospital(webhooks, entries, { deliveryTimings });
  const states = async () =>
    Promise.all(Object.keys(entries).map(async (name) => (await ward.status(name))?.state));
  await vi.waitUntil(async () => (await states()).every((state) => state === "working"), { timeout: 60_000 });
});

afterAll(async () => {
  await ward.stop();
  webhooks.close();
  elsewhere.close();
  expect(ward.first.errors.filter(({ stack }) => stack)).toEqual([]);
});

describe.concurrent("a webhook", () => {
  test("gets a signed page, then its acknowledgement and closing, and the name only if it is set to", async ({
    expect,
  }) => {
    await ward.client.encounters.admitEncounter({
      encounterId: "a",
      wardId: "plain",
      patientName: "Ann Example",
    });
    await ward.report("a", "plain");
    await ward.acknowledge("a");
    await ward.report("a", "plain", 4);
    for (const name of ["plain", "named"])
      await expect.poll(() => webhooks.took(name)).toEqual(["a raised!", "a acknowledged", "a closed"]);
    const [page] = webhooks.tried("plain");
    expect(page).toMatchObject({ recipients: [], event: { alert: { severity: Severity.CRITICAL } } });
    expect(page).not.toHaveProperty("patientName");
    expect(webhooks.tried("named")[0]?.patientName).toBe("Ann Example");
    await expect
      .poll(async () => (await ward.deliveries("a")).sort())
      .toEqual(["named -> named", "plain -> plain"]);
  });

  test("is sent, and covers, only the severities and levels that it takes", async ({ expect }) => {
    await ward.report("mild", "chosen", 5.7);
    await ward.report("doctor's", "high");
    await ward.report("grave", "chosen");
    const collapse = normalSet({ encounterId: "collapsed", wardId: "high" }, ward.clock(), {
      SYSTOLIC_BP: 70,
      SPO2: 80,
      RESP_RATE: 30,
    });
    await ward.client.scoring.ingest({ observations: collapse });
    await expect.poll(() => webhooks.took("critical")).toEqual(["grave raised!"]);
    await expect.poll(() => webhooks.took("rapid")).toEqual(["collapsed raised!"]);
    await expect
      .poll(() => Promise.all(["mild", "doctor's", "grave"].map(ward.nobodyReceiving)))
      .toEqual([true, true, false]);
  });

  test("that fails, or loses its reply, gets the same id again, and a patient's pages in order", async ({
    expect,
  }) => {
    let attempts = 0;
    webhooks.answer("flaky", (_, response) =>
      ++attempts === 1 ? void response.destroy() : attempts === 2 ? 500 : 204,
    );
    await ward.report("b", "flaky", 5.7);
    await ward.report("b", "flaky");
    await expect.poll(() => webhooks.took("flaky")).toEqual(["b raised!", "b worsened!"]);
    const [first, , , last] = webhooks.tried("flaky").map(({ id }) => id);
    expect(webhooks.tried("flaky").map(({ id }) => id)).toEqual([first, first, first, last]);
    expect(last).not.toBe(first);
  });

  test("that cannot take one patient's page takes the others', and is no cover for that one", async ({
    expect,
  }) => {
    webhooks.answer("poison", ({ event }) => (event.alert?.encounterId === "c1" ? 500 : 204));
    await ward.report("c1", "poison");
    await expect.poll(() => webhooks.tried("poison").length).toBeGreaterThan(0);
    await ward.report("c2", "poison");
    await expect.poll(() => webhooks.took("poison")).toEqual(["c2 raised!"]);
    await expect.poll(() => Promise.all(["c1", "c2"].map(ward.nobodyReceiving))).toEqual([true, false]);
    expect(await ward.status("poison")).toMatchObject({ state: "working", waiting: 1 });
  });

  test("that asks for a pause is given it", async ({ expect }) => {
    webhooks.answer("throttled", (_, response) => {
      webhooks.answer("throttled", 204);
      response.writeHead(429, { "retry-after": "1" }).end();
    });
    await ward.report("d", "throttled");
    await expect.poll(() => webhooks.took("throttled")).toEqual(["d raised!"]);
    const [first, second] = webhooks.tried("throttled");
    expect(second!.atMs - first!.atMs).toBeGreaterThan(990);
  });

  test("that refuses a page leaves it to the fallback and the timeline, and gets the next", async ({
    expect,
  }) => {
    webhooks.answer("refusing", ({ event }) => (event.alert?.severity === Severity.WARNING ? 422 : 204));
    await ward.report("e", "refusing", 5.7);
    await expect.poll(() => webhooks.took("refusing-spare")).toEqual(["e raised!"]);
    await ward.report("e", "refusing");
    await ward.acknowledge("e");
    await expect.poll(() => webhooks.took("refusing")).toEqual(["e worsened!", "e acknowledged"]);
    await expect.poll(() => webhooks.took("refusing-spare")).toContain("e acknowledged");
    await expect
      .poll(() => ward.deliveries("e"))
      .toEqual(
        expect.arrayContaining([
          "refusing -> refusing refused: HTTP 422",
          "refusing -> refusing-spare",
          "refusing -> refusing",
        ]),
      );
  });

  test("that answers 401, 404 or a redirect loses no page, and is no cover until it is mended", async ({
    expect,
  }) => {
    webhooks.answer("wrong-key", 401);
    await ward.report("f", "wrong-key");
    await expect.poll(() => ward.status("wrong-key")).toMatchObject({ state: "failing", cause: "HTTP 401" });
    await expect.poll(() => ward.nobodyReceiving("f")).toBe(true);
    const metrics = await (await fetch(`${ward.first.url}/metrics`)).text();
    expect(metrics).toContain('wardwatch_destination_failing{destination="wrong-key"} 1');
    webhooks.answer("wrong-key", 404);
    await expect.poll(() => ward.status("wrong-key")).toMatchObject({ cause: "HTTP 404", waiting: 1 });
    webhooks.answer("wrong-key", (_, response) => void response.writeHead(307, { location: "/lured" }).end());
    await expect.poll(async () => (await ward.status("wrong-key"))?.cause).toMatch(/307.*not followed/);

    webhooks.answer("wrong-key", 204);
    await expect.poll(() => ward.nobodyReceiving("f")).toBe(false);
    expect([webhooks.took("wrong-key"), webhooks.tried("lured")]).toEqual([["f raised!"], []]);
  });

  test("that refuses everything is failing, until a test page gets through", async ({ expect }) => {
    webhooks.answer("picky", 400);
    await ward.report("g1", "picky");
    await expect.poll(() => ward.nobodyReceiving("g1")).toBe(true);
    expect((await ward.status("picky"))?.state).toBe("working");
    for (const id of ["g2", "g3"]) await ward.report(id, "picky");
    await expect
      .poll(() => ward.status("picky"))
      .toMatchObject({ state: "failing", cause: "HTTP 400", waiting: 0 });
    webhooks.answer("picky", 204);
    await ward.client.destinations.testDestination({ name: "picky" });
    expect((await ward.status("picky"))?.state).toBe("working");
    expect(await ward.nobodyReceiving("g1")).toBe(true);
  });

  test("that is failing has its pages taken by the fallback, and the board still says so", async ({
    expect,
  }) => {
    webhooks.answer("down", 503);
    await ward.report("h1", "down");
    await expect.poll(() => webhooks.took("down-spare")).toEqual(["h1 raised!"]);
    await ward.report("h2", "down");
    await ward.acknowledge("h2");
    await expect
      .poll(() => webhooks.took("down-spare"))
      .toEqual(["h1 raised!", "h2 raised!", "h2 acknowledged"]);
    await expect.poll(() => ward.nobodyReceiving("h1")).toBe(true);

    webhooks.answer("down-spare", 503);
    await ward.report("h3", "down");
    webhooks.answer("down", 204);
    await expect
      .poll(() => webhooks.took("down").sort())
      .toEqual(["h1 raised!", "h2 acknowledged", "h2 raised!", "h3 raised!"]);
    await expect.poll(() => ward.nobodyReceiving("h1")).toBe(false);
  });

  test("that hangs holds up no other patient's page, and no fallback", async ({ expect }) => {
    webhooks.answer("hanging", ({ event }) => (event.alert?.encounterId === "i1" ? undefined : 204));
    await ward.report("i1", "hanging");
    await ward.report("i2", "hanging");
    await expect.poll(() => webhooks.took("hanging")).toEqual(["i2 raised!"]);
    await expect.poll(() => webhooks.took("hanging-spare")).toContain("i1 raised!");
    expect(webhooks.tried("hanging").map(summaryOf).sort()).toEqual(["i1 raised!", "i2 raised!"]);
  });

  test("that is a fallback, and also selects the page, gets it once", async ({ expect }) => {
    webhooks.answer("first", 400);
    await ward.report("j", "shared");
    await expect.poll(() => ward.deliveries("j")).toHaveLength(2);
    await ward.acknowledge("j");
    await expect.poll(() => webhooks.took("second")).toEqual(["j raised!", "j acknowledged"]);
  });

  test("that goes away while it is idle is found out, and is cover again when it returns", async ({
    expect,
  }) => {
    await ward.report("k", "idle");
    await expect.poll(() => ward.deliveries("k")).toEqual(["idle -> idle"]);
    elsewhere.close();
    await expect.poll(() => ward.nobodyReceiving("k")).toBe(true);
    expect((await ward.status("idle"))?.cause).toMatch(/ECONNREFUSED/);
    await elsewhere.reopen();
    await expect.poll(() => ward.nobodyReceiving("k")).toBe(false);
    expect(elsewhere.tried("idle")).toHaveLength(1);
  });

  test("of the ward that a patient has left is told, and the new ward's is paged", async ({ expect }) => {
    await ward.report("l", "old");
    await ward.client.encounters.transferEncounter({ encounterId: "l", wardId: "new" });
    await ward.acknowledge("l");
    await expect.poll(() => webhooks.took("old")).toEqual(["l raised!", "l transferred", "l acknowledged"]);
    await expect.poll(() => webhooks.took("new")).toEqual(["l transferred!", "l acknowledged"]);
  });

  test("and a subscriber, of a ward that messages have put the patient on, are paged too", async ({
    expect,
  }) => {
    const subscriber = await listenTo(ward.client, { wardIds: ["moved-on"] });
    await ward.client.encounters.admitEncounter({ encounterId: "m", wardId: "admitting" });
    await ward.client.encounters.reportMovement({
      kind: MovementKind.UPDATE,
      encounterId: "m",
      wardId: "moved-on",
    });
    await ward.report("m", "admitting");
    await expect.poll(() => webhooks.took("moved-on")).toEqual(["m raised!"]);
    await expect.poll(subscriber.events).toMatchObject([{ notify: true, alert: { wardId: "admitting" } }]);
    subscriber.close();
  });

  test("has a subscription that no caller can see, take, confirm or delete", async ({ expect }) => {
    const { scoring } = ward.client;
    expect(
      (await scoring.listSubscriptions({})).subscriptions.filter(({ name }) => name !== "worker"),
    ).toEqual([]);
    const observer = await listenTo(ward.client, { observer: true });
    observer.close();
    const name = "destination\tplain";
    const refusals = [
      (await listenTo(ward.client, { name })).error,
      await refusalOf(scoring.confirmEvents({ name, cursor: observer.cursor() })),
      await refusalOf(scoring.deleteSubscription({ name })),
      await refusalOf(scoring.deleteSubscription({ name: "plain" })),
    ];
    expect(refusals.map((error) => error?.code)).toEqual([
      ...Array(3).fill(Code.InvalidArgument),
      Code.NotFound,
    ]);
  });

  test("is not needed where a named worker confirms, but one that confirms nothing is no cover", async ({
    expect,
  }) => {
    const worker = await listenTo(ward.client, { name: "worker", wardIds: ["worked"] });
    await ward.report("n", "worked");
    await expect.poll(() => ward.nobodyReceiving("n")).toBe(true);
    expect(await (await fetch(`${ward.first.url}/metrics`)).text()).toContain("wardwatch_stalled_workers 1");
    await ward.client.scoring.confirmEvents({ name: "worker", cursor: worker.cursor() });
    await expect.poll(() => ward.nobodyReceiving("n")).toBe(false);
    worker.close();
  });
});

test("the command lists the destinations, and sends a test page that says what it is", async () => {
  const command = (...args: string[]) => wardwatch("destinations", ...args, "--address", ward.first.address);
  expect((await command()).stdout).toMatch(/^tested +webhook +tested +.*working/m);
  expect(await command("test", "tested")).toMatchObject({
    status: 0,
    stdout: "tested took the test page.\n",
  });
  expect(webhooks.took("tested")).toEqual([" raised!", " closed"]);
  expect(webhooks.tried("tested")[0]).toMatchObject({ test: true, event: { alert: { rule: "test" } } });
  webhooks.answer("tested", 403);
  expect(await command("test", "tested")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("HTTP 403"),
  });
  expect((await command("test", "unknown")).stderr).toContain("no such destination");
});
