import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { Code, Escalation, Role, Severity } from "../../src/client/index.js";
import { Coverage } from "../../src/delivery/coverage.js";
import { LeaseCoordinator } from "../../src/delivery/lease-coordinator.js";
import { Subscribers } from "../../src/delivery/subscribers.js";
import { filterFor } from "../../src/delivery/subscription-scope.js";
import { Worker } from "../../src/delivery/worker.js";
import { Refusal } from "../../src/encounter/refusal.js";
import { NO_TELEMETRY } from "../../src/engine/context.js";
import { Database } from "../../src/postgres/database.js";
import { PostgresSubscribers } from "../../src/postgres/delivery/subscribers.js";
import { startBoardAndDelivery } from "../../src/service/board-and-delivery.js";
import { databaseLink } from "../access/fixtures.js";
import { eventually, listenTo } from "../support/listener.js";
import { MINUTE, readings } from "../support/readings.js";
import { ADMIN_KEY, openHospital, refusalOf, signIn, sql, watch } from "./fixtures.js";

type Listener = Awaited<ReturnType<typeof listenTo>>;

const PAGER = { name: "pager", wardIds: ["north"] };
const told = (listener: Listener) => listener.events().map(({ alert }) => alert?.encounterId);
const cursorsOfEvents = ({ messages }: Listener) =>
  messages.flatMap(({ message, cursor }) => (message.case === "event" ? [cursor] : []));
const hasSnapshot = ({ messages }: Listener) => messages.some(({ message }) => message.case === "snapshot");

test("a name starts with a snapshot until something is confirmed, and then gets what it has not confirmed", async () => {
  const { client, alarm, addReplica } = await openHospital();
  await alarm("before", "north");
  const unconfirmed = await listenTo(client, PAGER);
  expect(unconfirmed.snapshot()).toMatchObject([{ encounterId: "before" }]);
  unconfirmed.close();

  const crashing = await listenTo(client, PAGER);
  await eventually(crashing.snapshot).toHaveLength(1);
  await alarm("elsewhere", "south");
  for (const id of ["a", "b", "c"]) await alarm(id, "north");
  await eventually(() => told(crashing)).toEqual(["a", "b", "c"]);
  const [a, b] = cursorsOfEvents(crashing);
  for (const cursor of [b, a, b]) await client.scoring.confirmEvents({ name: "pager", cursor });
  crashing.close();
  await alarm("d", "north");
  const listed = async () => (await client.scoring.listSubscriptions({})).subscriptions;
  await eventually(listed).toMatchObject([{ ...PAGER, connected: false, behind: 5n }]);

  const resumed = await listenTo((await addReplica()).client, PAGER);
  await eventually(() => told(resumed)).toEqual(["c", "d"]);
  expect(hasSnapshot(resumed)).toBe(false);
  expect(await listed()).toMatchObject([{ connected: true }]);

  const deliveries = [];
  for (const encounterId of ["before", "elsewhere", "a", "b", "c"]) {
    const { entries } = await client.encounters.getTimeline({ encounterId });
    deliveries.push(entries.filter(({ entry }) => entry.case === "delivery").length);
  }
  expect(deliveries).toEqual([0, 0, 1, 1, 0]);
});

test("one worker gets the events, and a standby takes over when its replica stops", async () => {
  const { client, alarm, addReplica } = await openHospital();
  const other = await addReplica();
  const active = await listenTo(other.client, PAGER);
  const standbys = [await listenTo(other.client, PAGER), await listenTo(client, PAGER)] as const;
  await client.scoring.confirmEvents({ name: "pager", cursor: active.cursor() });
  await alarm("a", "north");
  await eventually(() => told(active)).toEqual(["a"]);
  for (const standby of standbys) {
    const heard = standby.heartbeats().length;
    await eventually(() => standby.heartbeats().length).toBeGreaterThan(heard + 1);
    expect([told(standby), standby.cursor()]).toEqual([[], ""]);
  }

  await other.stop();
  await eventually(() => told(standbys[1])).toEqual(["a"]);
});

test("a worker that is cut off from PostgreSQL goes on, loses its lease, and stands by when it is back", async () => {
  const { client, stores, alarm, addReplica, clock } = await openHospital();
  const link = await databaseLink(stores.databaseUrl);
  const cutOff = await addReplica({ databaseUrl: link.url });
  const first = await listenTo(cutOff.client, PAGER);
  await client.scoring.confirmEvents({ name: "pager", cursor: first.cursor() });
  const second = await listenTo(client, PAGER);

  link.cut();
  await eventually(() => first.heartbeats().at(-1)?.degraded).toBe(true);
  expect(first.messages.at(-1)?.cursor).not.toBe("");
  const late = await listenTo(cutOff.client, { name: "new", wardIds: ["north"] });
  const observations = readings({ encounterId: "p", wardId: "north" }, clock(), { POTASSIUM: 7 });
  await refusalOf(cutOff.client.scoring.ingest({ observations }));
  for (const worker of [first, late])
    await eventually(() => worker.events()[0]?.alert).toMatchObject({ encounterId: "p", provisional: true });
  expect(late.cursor()).toBe("");

  await alarm("a", "north");
  await eventually(() => told(second)).toContain("a");
  link.mend();
  await eventually(() => [first.heartbeats().at(-1)?.degraded, first.messages.at(-1)?.cursor]).toEqual([
    false,
    "",
  ]);
  await eventually(() => hasSnapshot(late)).toBe(true);
  await alarm("b", "north");
  await eventually(() => [told(second), told(late)].map((ids) => ids.includes("b"))).toEqual([true, true]);
  expect(told(first)).not.toContain("b");
});

test("a cursor that the log has lost is refused once, and then the name starts afresh", async () => {
  const hospital = await openHospital();
  const { client, alarm, addReplica } = hospital;
  const first = await listenTo(client, PAGER);
  const cursor = first.cursor();
  await client.scoring.confirmEvents({ name: "pager", cursor });
  first.close();
  const invented = await refusalOf(client.scoring.confirmEvents({ name: "pager", cursor: "zzzz-1" }));
  expect(invented?.code).toBe(Code.OutOfRange);
  await alarm("a", "north");
  await sql(hospital, "UPDATE log_head SET oldest_seq = seq");

  const fresh = await addReplica();
  const refused = await listenTo(fresh.client, PAGER);
  await eventually(() => refused.error?.code).toBe(Code.OutOfRange);
  const again = await listenTo(fresh.client, PAGER);
  await eventually(again.snapshot).toMatchObject([{ encounterId: "a" }]);
});

test("only its owner uses or confirms a name, and only its owner or an admin of its wards deletes it", async () => {
  const { client, first } = await openHospital({ adminKey: ADMIN_KEY });
  const owner = await signIn(first, Role.READ, ["north"]);
  const pager = await listenTo(owner, { name: "pager" });
  const request = { name: "pager", cursor: pager.cursor() };
  const neighbour = await signIn(first, Role.READ, ["north"]);
  const southAdmin = await signIn(first, Role.ADMIN, ["south"]);

  for (const other of [neighbour, southAdmin]) {
    const refusals = [
      (await listenTo(other, { name: "pager" })).error,
      await refusalOf(other.scoring.confirmEvents(request)),
      await refusalOf(other.scoring.deleteSubscription({ name: "pager" })),
    ];
    expect(refusals.map((error) => error?.code)).toEqual(Array(3).fill(Code.PermissionDenied));
  }
  expect((await refusalOf(client.scoring.confirmEvents(request)))?.code).toBe(Code.PermissionDenied);
  expect((await southAdmin.scoring.listSubscriptions({})).subscriptions).toEqual([]);
  expect((await neighbour.scoring.listSubscriptions({})).subscriptions).toMatchObject([PAGER]);

  expect((await listenTo(owner, { ...PAGER, minSeverity: Severity.CRITICAL })).error?.code).toBe(
    Code.FailedPrecondition,
  );
  expect((await listenTo(owner, request)).error?.code).toBe(Code.InvalidArgument);
  expect((await listenTo(owner, { ...PAGER, observer: true })).error?.code).toBe(Code.InvalidArgument);

  await owner.scoring.confirmEvents(request);
  await client.scoring.deleteSubscription({ name: "pager" });
  await eventually(() => pager.error?.code).toBe(Code.Unavailable);
  expect((await refusalOf(owner.scoring.confirmEvents(request)))?.code).toBe(Code.NotFound);
  expect(hasSnapshot(await listenTo(neighbour, PAGER))).toBe(true);
});

function contextOf({ engine }) {
  const { availability } = engine;
  const clock = () => engine.now();
  return {
    clock,
    realClock: Date.now,
    retentionClock: clock,
    log: pino({ level: "silent" }),
    telemetry: NO_TELEMETRY,
    availability,
  };
}

test("an alert with no receiver still escalates, and the board and the metric say so", async () => {
  const { client, first, stores, admit, advance, addReplica } = await openHospital();
  const database = Database.open(stores.databaseUrl, pino({ level: "silent" }), 1);
  const metrics = await startBoardAndDelivery({
    engine: first.engine,
    context: contextOf(first),
    database,
    leases: database,
    redis: undefined,
    heartbeatMs: MINUTE,
  });
  onTestFinished(() => metrics.stop().then(database.close.bind(database)));
  const other = await addReplica();
  const screen = await watch(client, ["north"]);
  await listenTo(client, { observer: true });
  await listenTo(client, { wardIds: ["south"] });
  await listenTo(client, { encounterIds: ["someone else"] });

  await admit("well", "north");
  await admit("e", "north", { SYSTOLIC_BP: 70 });
  await advance(5 * MINUTE);
  const { entries } = await client.encounters.listBoard({});
  expect(entries).toMatchObject([{ nobodyReceiving: true }, { nobodyReceiving: false }]);
  expect(entries[0]?.alerts).toMatchObject([
    { escalation: Escalation.RAPID_RESPONSE },
    { severity: Severity.WARNING },
  ]);
  const shown = () => [screen.entries.get("e")?.nobodyReceiving, metrics.uncoveredAlerts()];
  await eventually(shown).toEqual([true, 2]);

  await listenTo(other.client, { minSeverity: Severity.CRITICAL });
  await eventually(shown).toEqual([true, 1]);
  const pager = await listenTo(other.client, PAGER);
  await eventually(shown).toEqual([false, 0]);
  pager.close();
  await eventually(shown).toEqual([true, 1]);
  await other.stop();
  await eventually(shown).toEqual([true, 2]);

  await client.encounters.admitEncounter({ encounterId: "a move and a board entry", wardId: "south" });
  await eventually(metrics.subscriberLag).toBe(2);
});

test("a stream that is not being read shows as lag, and one that only skips other wards does not", async () => {
  const { first, stores, alarm } = await openHospital();
  const database = Database.open(stores.databaseUrl, pino({ level: "silent" }), 1);
  onTestFinished(() => database.close());
  const store = new PostgresSubscribers(database);
  const subscribers = new Subscribers(
    first.engine,
    contextOf(first),
    { callers: store, leases: store },
    MINUTE,
    () => {},
  );
  const abort = new AbortController();
  const filter = filterFor({ wardIds: ["north"], criticalOnly: false });
  const stream = subscribers.stream({ filter, signal: abort.signal }, undefined, false);
  await stream.next();
  const next = stream.next();
  await alarm("elsewhere", "south");
  expect([subscribers.count, subscribers.lag]).toEqual([1, 0]);

  await alarm("a", "north");
  const { entry } = (await next).value;
  await alarm("b", "north");
  expect(subscribers.lag).toBe(first.engine.eventLog.head.seq - entry.seq);
  abort.abort();
  expect([subscribers.count, subscribers.lag]).toEqual([0, 0]);
});

test("a stream that cannot read what it is behind ends, and does not seem healthy", async () => {
  const { client, alarm, addReplica } = await openHospital();
  const cursor = (await listenTo(client)).cursor();
  await alarm("a", "north");
  const fresh = await addReplica();
  vi.spyOn(fresh.engine.options.stores.backlog, "readAfter").mockRejectedValue(
    new Refusal("unavailable", "busy"),
  );
  const behind = await listenTo(fresh.client, { cursor });
  expect([behind.error?.code, behind.messages]).toEqual([Code.Unavailable, []]);
});

test("after a crash has emptied the list of replicas, a lease's holder has time to come back", async () => {
  const hospital = await openHospital();
  const database = Database.open(hospital.stores.databaseUrl, pino({ level: "silent" }), 1);
  onTestFinished(() => database.close());
  const store = new PostgresSubscribers(database);
  await store.create("pager", "local", { criticalOnly: false }, 1);
  await sql(hospital, "UPDATE subscriptions SET worker = gen_random_uuid()");
  const leaseCoordinator = new LeaseCoordinator(store, new Coverage(() => {}), contextOf(hospital.first));
  const standby = new Worker(async () => (await store.find("pager"))!.id);
  leaseCoordinator.add(standby, new AbortController().signal);
  const now = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  onTestFinished(() => now.mockRestore());

  vi.spyOn(store, "announce").mockRejectedValueOnce(new Refusal("unavailable", "away"));
  await expect(leaseCoordinator.run()).rejects.toThrow("away");
  await leaseCoordinator.run();
  expect(standby.status.kind).toBe("standby");
  now.mockReturnValue(performance.now() + 6000);
  await leaseCoordinator.run();
  expect(standby.status.kind).toBe("active");
});

test("a stream stays open if its read is refused just before an outage ends", async () => {
  const { client, alarm, addReplica } = await openHospital();
  const cursor = (await listenTo(client)).cursor();
  await alarm("a", "north");
  const fresh = await addReplica();
  vi.spyOn(fresh.engine.eventLog, "readAfter").mockRejectedValueOnce(new Refusal("unavailable", "away"));
  const resumed = await listenTo(fresh.client, { cursor });
  await eventually(() => resumed.events()).toMatchObject([{ alert: { encounterId: "a" } }]);
  expect(resumed.error).toBeUndefined();
});
