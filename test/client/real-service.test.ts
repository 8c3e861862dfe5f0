import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { durationFromMs, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { AlertEventKind, Code, RejectionReason } from "../../src/client/index.js";
import { type Hospital, startHospital } from "../support/service.js";
import { clientOf, nextOf, proxyTo } from "./scripted-service.js";

let hospital: Hospital;
beforeAll(async () => {
  hospital = await startHospital({ clock: Date.now });
});
afterAll(() => hospital.stop());

/** A ward of the test's own, one client behind a proxy and one that reaches the service directly. */
async function setUp() {
  const proxy = await proxyTo(hospital.first.grpcPort);
  const wardId = randomUUID();
  const { address } = hospital.first;
  const direct = clientOf({ address });
  const reading = (patient: string, value: number, code = "HEART_RATE") => ({
    encounterId: `${wardId}-${patient}`,
    wardId,
    code,
    result: { case: "value" as const, value },
  });
  const raise = async (patient: string) => {
    const { encounterId } = reading(patient, 80);
    await direct.ingest({ observations: [reading(patient, 80)] });
    return (await direct.scoring.raiseConcern({ encounterId, reason: patient })).alert;
  };
  return {
    proxy,
    address,
    direct,
    client: clientOf({ address: proxy.address }),
    wardIds: [wardId],
    reading,
    raise,
  };
}

describe("ingest", () => {
  test("Once: a request whose reply was lost is stored once", async () => {
    const { proxy, client, reading } = await setUp();
    const pulse = reading("a", 80);
    proxy.cutAt("service", pulse.encounterId);
    expect(await client.ingest({ observations: [pulse] })).toMatchObject({ accepted: 0, duplicates: 1 });
    expect(
      (await client.encounters.listObservations({ encounterId: pulse.encounterId })).observations,
    ).toHaveLength(1);
  });

  test("it waits out an outage, but only for as long as it was told", async () => {
    const { proxy, client, reading } = await setUp();
    const request = { observations: [reading("a", 80)] };
    proxy.refuse();
    await expect(client.ingest(request, { retryForMs: 200 })).rejects.toMatchObject({
      code: Code.Unavailable,
      rawMessage: expect.stringContaining(proxy.address),
    });
    expect((await client.ingest(request, { onRetry: proxy.restore })).accepted).toBe(1);
  });

  test("past the limits of one request, rejections still index the caller's arrays", async () => {
    const { client, reading } = await setUp();
    const now = Date.now();
    const observations = Array.from({ length: 10_500 }, (_, i) => ({
      ...reading(`p${i % 500}`, i === 3 || i === 10_400 ? -1 : 80),
      observedAt: timestampFromMs(now - 1000 * Math.floor(i / 500)),
    }));
    const { result, ...signal } = reading("p0", 80);
    const samples = {
      ...signal,
      start: timestampFromMs(now - 600_000),
      period: durationFromMs(1000),
      values: [80],
    };
    const series = [
      { ...samples, values: Array(600_000).fill(80) },
      samples,
      { ...samples, code: "NONSENSE" },
    ];
    const response = await client.ingest({ observations, series });
    expect(response.rejections.map(({ inSeries, index }) => [inSeries, index])).toEqual([
      [false, 3],
      [false, 10_400],
      [true, 0],
      [true, 2],
    ]);
    expect(response.accepted).toBe(10_499);
    expect(response.scores).toHaveLength(500);
  });

  test.each([1, 2000])("%i bad items and no good one come back as rejections", async (count) => {
    const { client, reading } = await setUp();
    const observations = Array.from({ length: count }, (_, i) => reading("a", -1 - i));
    const { accepted, rejections } = await client.ingest({ observations });
    expect(accepted).toBe(0);
    expect(rejections.map(({ index, reason }) => [index, reason])).toEqual(
      observations.map((_, i) => [i, RejectionReason.OUT_OF_RANGE]),
    );
  });
});

test("an acknowledgement whose reply was lost is sent again", async () => {
  const { proxy, client, raise } = await setUp();
  const { id, version } = await raise("a");
  proxy.cutAt("service", "On my way");
  const { alert } = await client.acknowledge({ alertId: id, version, note: "On my way" });
  expect([proxy.cuts(), alert.acknowledged.reason, alert.version]).toEqual([1, "On my way", version + 1]);
});

describe("subscribe", () => {
  test("Gapless: events raised during an outage arrive once, in order, with no new snapshot", async () => {
    const { proxy, client, wardIds, raise } = await setUp();
    const updates = client.subscribe({ wardIds });
    await nextOf(updates, "snapshot");
    const first = await raise("a");
    expect((await nextOf(updates, "event")).event).toMatchObject({
      kind: AlertEventKind.RAISED,
      alert: { id: first.id },
    });
    proxy.refuse();
    const missed = [await raise("b"), await raise("c")];
    expect(await nextOf(updates, "connection")).toMatchObject({
      state: "lost",
      error: { code: Code.Unavailable },
    });
    proxy.restore();
    const between = [];
    for (const { id } of missed) expect((await nextOf(updates, "event", between)).event.alert.id).toBe(id);
    expect(between.filter(({ type }) => type !== "heartbeat")).toEqual([
      { type: "connection", state: "connected" },
    ]);
  });

  test("a connection that falls silent is replaced", async () => {
    const { proxy, client, wardIds, raise } = await setUp();
    const updates = client.subscribe({ wardIds }, { silenceLimitMs: 1000 });
    await nextOf(updates, "snapshot");
    proxy.freeze();
    const { id } = await raise("a");
    const between = [];
    expect((await nextOf(updates, "event", between)).event.alert.id).toBe(id);
    expect(between.find(({ state }) => state === "lost").error.message).toContain("no heartbeat");
  });

  test("it fails over to the next address", async () => {
    const { proxy, address, wardIds, raise } = await setUp();
    const updates = clientOf({ address: [proxy.address, address] }).subscribe({ wardIds });
    await nextOf(updates, "snapshot");
    proxy.refuse();
    const { id } = await raise("a");
    const between = [];
    expect((await nextOf(updates, "event", between)).event.alert.id).toBe(id);
    expect(between).toContainEqual(expect.objectContaining({ state: "lost" }));
  });

  test("a cursor of another database is reported, and a snapshot follows", async () => {
    const { client, wardIds, raise } = await setUp();
    const other = await startHospital();
    const elsewhere = other.client;
    await elsewhere.encounters.admitEncounter({ encounterId: "a", wardId: "w" });
    await elsewhere.scoring.raiseConcern({ encounterId: "a", reason: "pale" });
    const { cursor } = await nextOf(elsewhere.subscribe(), "snapshot");
    await other.stop();
    const { id } = await raise("a");
    const before = [];
    const { alerts } = await nextOf(client.subscribe({ wardIds, cursor }), "snapshot", before);
    expect(before[0]).toMatchObject({ type: "restart", error: { code: Code.OutOfRange } });
    expect(alerts.map((alert) => alert.id)).toEqual([id]);
  });

  test("a request that can never succeed throws", async () => {
    const { client } = await setUp();
    await expect(client.subscribe({ wardIds: ["\0"] }).next()).rejects.toMatchObject({
      code: Code.InvalidArgument,
    });
  });

  test("a named subscription repeats what was not handled, and nothing else", async () => {
    const { proxy, client, direct, wardIds, raise } = await setUp();
    const request = { wardIds, name: wardIds[0] };
    const updates = client.subscribe(request);
    await nextOf(updates, "snapshot");
    const [handled, dropped] = [await raise("a"), await raise("b")];
    expect((await nextOf(updates, "event")).event.alert.id).toBe(handled.id);
    // This loses the first event's confirmation.
    proxy.cut();
    expect((await nextOf(updates, "event")).event.alert.id).toBe(dropped.id);
    await updates.return();
    const before = [];
    expect((await nextOf(direct.subscribe(request), "event", before)).event.alert.id).toBe(dropped.id);
    expect(before.map(({ type }) => type)).not.toContain("snapshot");
  });

  test("a signal ends the loop quietly, even during an outage", async () => {
    const { proxy, client, wardIds } = await setUp();
    const stop = new AbortController();
    const updates = client.subscribe({ wardIds }, { signal: stop.signal });
    proxy.refuse();
    await nextOf(updates, "connection");
    const next = updates.next();
    stop.abort();
    expect((await next).done).toBe(true);
  });
});

test("the board is whole again after an outage", async () => {
  const { proxy, client, direct, wardIds, reading } = await setUp();
  const [gone, stays, comes] = ["a", "b", "c"].map((patient) => reading(patient, 80));
  await direct.ingest({ observations: [gone, stays] });
  const updates = client.watchBoard({ wardIds });
  const ids = async () => (await nextOf(updates, "board")).entries.map((entry) => entry.encounterId).sort();
  expect(await ids()).toEqual([gone.encounterId, stays.encounterId]);
  proxy.refuse();
  expect((await nextOf(updates, "connection")).state).toBe("lost");
  await direct.encounters.dischargeEncounter({ encounterId: gone.encounterId });
  await direct.ingest({ observations: [comes] });
  proxy.restore();
  await expect.poll(ids).toEqual([stays.encounterId, comes.encounterId]);
});

test("close ends an open loop and lets the process exit", async () => {
  const { address } = await setUp();
  const program = `
    import { connect } from "./src/client/index.ts";
    const client = connect({ address: "${address}" });
    for await (const update of client.subscribe()) if (update.type === "snapshot") setImmediate(client.close);
    console.log(await client.scoring.listCodes({}).catch((error) => error.rawMessage));`;
  const args = ["--import", "tsx", "--input-type", "module", "--eval", program];
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 100_000 });
  expect(stdout).toBe("the client is closed\n");
});
