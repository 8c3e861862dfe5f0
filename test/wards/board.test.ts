import { fromJsonString } from "@bufbuild/protobuf";
import { timestampMs } from "@bufbuild/protobuf/wkt";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { expect, test } from "vitest";
import { EncounterService } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { boardRpcs } from "../../src/api/handlers/board.js";
import { entryOf } from "../../src/board/entry.js";
import { BoardOrder, Code, ListBoardResponseSchema, PartStatus, Risk, Role } from "../../src/client/index.js";
import { databaseLink } from "../access/fixtures.js";
import { eventually } from "../support/listener.js";
import { HOUR, MINUTE, normalSet, readings, SECOND, samples } from "../support/readings.js";
import { ADMIN_KEY, idsOf, openHospital, refusalOf, signIn, sql, watch } from "./fixtures.js";

test("each order ranks, bounds, counts and pages the board", async () => {
  const { client, admit, alarm, advance, clock } = await openHospital();
  const start = clock();
  await admit("well", "north");
  await admit("tachycardic", "north", { HEART_RATE: 125 });
  await advance(MINUTE);
  await admit("septic", "south", { HEART_RATE: 115, RESP_RATE: 25, SYSTOLIC_BP: 100, PLATELETS: 90 });
  await advance(MINUTE);
  await admit("hyperkalaemic", "north");
  await alarm("hyperkalaemic", "north");
  await client.encounters.admitEncounter({ encounterId: "new", wardId: "north" });
  await client.scoring.ingest({ observations: readings("stray", clock(), { WEIGHT: 70 }, { unit: "kg" }) });
  const wardIds = ["south", "north", "north"];
  const list = async (request: object) =>
    idsOf((await client.encounters.listBoard({ wardIds, ...request })).entries);

  const worstFirst = ["septic", "hyperkalaemic", "tachycardic", "well", "new"];
  expect(await list({})).toEqual(worstFirst);
  expect(await list({ wardIds: ["south"] })).toEqual(["septic"]);
  expect(await list({ order: BoardOrder.NEWS2 })).toEqual(["septic", "tachycardic", "hyperkalaemic", "well"]);
  expect(await list({ order: BoardOrder.NEWS2, min: 0.5, max: 2 })).toEqual(["tachycardic"]);
  expect(await list({ order: BoardOrder.NEWS2, min: 3, max: 2 })).toEqual([]);
  expect(await list({ order: BoardOrder.RISK, min: Risk.HIGH, max: Infinity })).toEqual(["septic"]);
  expect(await list({ order: BoardOrder.SOFA, min: 2 })).toEqual(["septic"]);
  expect(await list({ order: BoardOrder.NEXT_DUE, max: start + 6 * HOUR })).toEqual([
    "septic",
    "new",
    "tachycardic",
  ]);
  expect(await list({ order: BoardOrder.UNACKNOWLEDGED })).toEqual([
    "tachycardic",
    "septic",
    "hyperkalaemic",
  ]);

  const paged: string[] = [];
  let pageToken = "";
  do {
    const page = await client.encounters.listBoard({ wardIds, pageSize: 2, pageToken });
    expect(page).toMatchObject({ count: 5, unassigned: 1 });
    paged.push(...idsOf(page.entries));
    pageToken = page.nextPageToken;
  } while (pageToken);
  expect(paged).toEqual(worstFirst);

  const { nextPageToken } = await client.encounters.listBoard({ pageSize: 1 });
  for (const [field, request] of Object.entries({
    order: { order: 99 as BoardOrder },
    min: { min: 3 },
    max: { order: BoardOrder.NEWS2, max: Number.NaN },
    page_token: { order: BoardOrder.SOFA, pageToken: nextPageToken },
    ward_ids: { wardIds: [""] },
  })) {
    expect(await refusalOf(client.encounters.listBoard(request))).toMatchObject({
      code: Code.InvalidArgument,
      rawMessage: expect.stringContaining(field),
    });
  }
});

test("an entry holds the peak, the direction, the newest vitals and the alerts, and outlasts discharge", async () => {
  const { client, admit, advance, clock } = await openHospital();
  await admit("e", "north", { HEART_RATE: 115, RESP_RATE: 22 });
  await advance(40 * MINUTE);
  await client.scoring.ingest({ observations: normalSet("e", clock(), { HEART_RATE: 95 }) });
  await advance(40 * MINUTE);
  await client.scoring.raiseConcern({ encounterId: "e", reason: "grey" });
  await client.scoring.ingest({ observations: normalSet("e", clock(), { POTASSIUM: 7 }) });

  const { entry } = await client.encounters.getEncounter({ encounterId: "e" });
  expect(entry).toMatchObject({ news2Peak: 4, news2Previous: 1, scores: { news2: { total: 0 } } });
  expect(entry?.vitals.find(({ code }) => code === "HEART_RATE")?.value).toBe(70);
  expect(entry?.alerts.map(({ rule }) => rule)).toEqual(["threshold:POTASSIUM:high", "concern"]);
  expect(entry?.nextSetDueAt && timestampMs(entry.nextSetDueAt)).toBe(clock() + 12 * HOUR);
  expect((await client.encounters.listBoard({})).entries).toEqual([entry]);

  await client.encounters.dischargeEncounter({ encounterId: "e" });
  expect((await client.encounters.listBoard({})).count).toBe(1);
  await client.scoring.closeAlert({ alertId: entry?.alerts[0]?.id, reason: "phoned at home" });
  expect((await client.encounters.listBoard({})).count).toBe(0);
  const discharged = await client.encounters.getEncounter({ encounterId: "e" });
  expect(discharged.entry?.encounter?.dischargedAt).toBeDefined();
  expect((await refusalOf(client.encounters.getEncounter({ encounterId: "x" })))?.code).toBe(Code.NotFound);

  const birthDate = new Date(clock() - 100 * HOUR).toISOString().slice(0, 10);
  await client.encounters.admitEncounter({ encounterId: "infant", wardId: "north", birthDate });
  const infant = await client.encounters.getEncounter({ encounterId: "infant" });
  expect(infant.entry?.scores?.all.find(({ primary }) => primary)?.name).toBe("pews");
});

test("a credential sees only its wards, and its reads are audited", async () => {
  const { client, first, admit, alarm } = await openHospital({ adminKey: ADMIN_KEY });
  await admit("n", "north");
  await admit("s", "south");
  await alarm("stray", "");
  const nurse = await signIn(first, Role.READ, ["north"]);
  // One credential's reads of one subject are folded into one entry of the access log.
  const reviewer = await signIn(first, Role.READ, ["north"]);

  expect(await nurse.encounters.listBoard({})).toMatchObject({
    entries: [{ encounterId: "n" }],
    count: 1,
    unassigned: 0,
  });
  const screen = await watch(reviewer);
  await eventually(() => screen.changes).toMatchObject([{ entries: [{ encounterId: "n" }], unassigned: 0 }]);
  await nurse.encounters.getEncounter({ encounterId: "n" });
  await reviewer.encounters.getTimeline({ encounterId: "n" });
  const refusals = [
    await refusalOf(nurse.encounters.listBoard({ wardIds: ["south"] })),
    await refusalOf(nurse.encounters.getEncounter({ encounterId: "s" })),
    await refusalOf(nurse.encounters.getTimeline({ encounterId: "s" })),
    (await watch(nurse, ["south"])).error,
  ];
  expect(refusals.map((error) => error?.code)).toEqual(Array(4).fill(Code.PermissionDenied));

  const methods = async () => (await client.access.listAccessLog({})).entries.map(({ method }) => method);
  const reads = ["ListBoard", "WatchBoard", "GetEncounter", "GetTimeline"];
  await eventually(methods).toEqual(expect.arrayContaining(reads.map((name) => `EncounterService/${name}`)));
});

test("a watcher follows another replica's admissions, transfers and discharges", async () => {
  const { client, addReplica, admit, alarm } = await openHospital();
  await admit("a", "north");
  await admit("b", "north", { HEART_RATE: 125 });
  const other = await addReplica();
  const [north, south] = [await watch(other.client, ["north"]), await watch(other.client, ["south"])];
  await eventually(() => north.changes[0]).toMatchObject({
    reset: true,
    entries: [{ encounterId: "b" }, { encounterId: "a" }],
  });
  await eventually(() => south.changes).toMatchObject([{ reset: true, entries: [] }]);

  await client.encounters.transferEncounter({ encounterId: "b", wardId: "south" });
  await eventually(() => [north.ids(), south.ids()]).toEqual([["a"], ["b"]]);
  await client.encounters.transferEncounter({ encounterId: "b", wardId: "theatre" });
  await client.encounters.dischargeEncounter({ encounterId: "a" });
  await eventually(() => [north.ids(), south.ids()]).toEqual([[], []]);
  await alarm("stray", "");
  await eventually(() => north.changes.at(-1)?.unassigned).toBe(1);
  expect(south.changes.flatMap((change) => change.removedEncounterIds)).toEqual(["b"]);
  expect(north.changes.filter(({ reset }) => reset)).toHaveLength(1);
});

test("a large board comes in parts", async () => {
  const { client, clock } = await openHospital();
  const ids = Array.from({ length: 170 }, (_, index) => `e${index}`);
  await client.scoring.ingest({
    observations: ids.flatMap((id) => readings(id, clock(), { HEART_RATE: 70 })),
  });
  const screen = await watch(client);
  await eventually(() => screen.entries.size).toBe(170);
  expect(screen.changes.map(({ reset, more }) => [reset, more])).toEqual([
    [true, true],
    [false, true],
    [false, true],
    [false, false],
  ]);
});

test("other work has a turn between the parts of a large board", async () => {
  const { first, admit, clock } = await openHospital();
  await admit("a", "north");
  const { engine } = first;
  const state = (await engine.readStates(["a"])).get("a")!;
  const entry = entryOf(state, { now: clock(), policy: engine.policy, reachesNobody: () => false });
  const live = {
    async *watch() {
      yield { type: "change", entries: Array(170).fill(entry), removedIds: [], silentFeeds: [] };
    },
  };
  const { handle } = boardRpcs(engine, undefined as never, live as never).find(
    ({ method }) => method.name === "WatchBoard",
  )!;
  const call = { caller: {}, noteRead() {} };

  const order: string[] = [];
  for await (const _ of handle({ wardIds: [] } as never, call as never) as AsyncIterable<object>) {
    order.push("part");
    setImmediate(() => order.push("other"));
  }
  expect(order.join(" ")).toBe("part other part other part other part");
});

test("a watcher gets the listed entries on either port and in JSON, with or without the named scores", async () => {
  const { client, first, admit } = await openHospital();
  await admit("a", "north", { SYSTOLIC_BP: 70 });
  await admit("b", "north");
  const { entries } = await client.encounters.listBoard({});
  const unnamed = entries.map(({ scores, ...entry }) => {
    const { news2, qsofa, gcs, sofa, ...others } = scores!;
    expect([news2, qsofa, gcs, sofa]).not.toContain(undefined);
    return { ...entry, scores: others };
  });
  const overHttp = [true, false].map((useBinaryFormat) =>
    createClient(
      EncounterService,
      createConnectTransport({ baseUrl: first.url, httpVersion: "1.1", useBinaryFormat }),
    ),
  );
  for (const encounters of [client.encounters, ...overHttp]) {
    for (const omitNamedScores of [false, true]) {
      const stop = new AbortController();
      const stream = encounters.watchBoard({ omitNamedScores }, { signal: stop.signal });
      const { value } = await stream[Symbol.asyncIterator]().next();
      stop.abort();
      expect(value.message.value.reset).toBe(true);
      expect(value.message.value.entries).toEqual(omitNamedScores ? unnamed : entries);
    }
  }
});

test("time alone makes a watcher's readings stale and a silent signal not ready", async () => {
  const { client, admit, advance, clock } = await openHospital();
  await admit("charted", "north");
  await admit("monitored", "north");
  const monitor = async (seconds: number) => {
    await advance(seconds * SECOND);
    await client.scoring.ingest({
      series: [samples("monitored", "SPO2", clock() - seconds * SECOND, seconds, 97)],
    });
  };
  await monitor(35);
  const screen = await watch(client);
  const ready = () => screen.entries.get("monitored")?.signals.map((signal) => signal.ready);
  await eventually(ready).toEqual([true]);
  await advance(40 * SECOND);
  await eventually(ready).toEqual([false]);

  const status = () => screen.entries.get("charted")?.scores?.news2?.parts[0]?.status;
  expect(status()).toBe(PartStatus.CURRENT);
  await advance(2 * HOUR);
  await eventually(status).toBe(PartStatus.STALE);
});

test("watchers stay open through an outage, and one that joins in it gets the board afterwards", async () => {
  const { stores, addReplica, admit } = await openHospital();
  await admit("a", "north");
  const link = await databaseLink(stores.databaseUrl);
  const { client } = await addReplica({ databaseUrl: link.url, heartbeatMs: HOUR });
  const old = await watch(client);

  link.cut();
  await eventually(() => old.heartbeats).toMatchObject([{ degraded: false }, { degraded: true }]);
  const joined = await watch(client);
  expect(joined).toMatchObject({ changes: [], heartbeats: [{ degraded: true }] });
  expect((await refusalOf(client.encounters.listBoard({})))?.code).toBe(Code.Unavailable);
  await admit("b", "north");

  link.mend();
  for (const screen of [old, joined]) {
    await eventually(screen.ids).toEqual(["a", "b"]);
    await eventually(() => screen.heartbeats.at(-1)?.degraded).toBe(false);
  }
});

test("a watcher starts afresh when the database is restored", async () => {
  const hospital = await openHospital();
  await hospital.admit("a", "north");
  await sql(hospital, "CREATE TABLE saved AS SELECT * FROM log_head");
  await hospital.admit("lost", "north");
  const screen = await watch(hospital.client);
  await eventually(screen.ids).toEqual(["a", "lost"]);

  await sql(
    hospital,
    `DELETE FROM encounters WHERE id = 'lost';
     DELETE FROM events WHERE seq > (SELECT seq FROM saved);
     UPDATE log_head SET (seq, stamp) = (SELECT seq, stamp FROM saved)`,
  );
  await eventually(screen.ids).toEqual(["a"]);
  expect(screen.changes.at(-1)?.reset).toBe(true);
});

test("both ports give the same board, as time passes with no commit", async () => {
  const { client, first, admit, advance } = await openHospital();
  await admit("a", "north", { SYSTOLIC_BP: 70 });
  await admit("b", "north");
  for (const durationMs of [0, SECOND, 20 * MINUTE, 2 * HOUR]) {
    await advance(durationMs);
    const response = await fetch(`${first.url}/wardwatch.v1.EncounterService/ListBoard`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: "{}",
    });
    const overHttp = fromJsonString(ListBoardResponseSchema, await response.text());
    expect(idsOf(overHttp.entries)).toEqual(["a", "b"]);
    expect(await client.encounters.listBoard({})).toEqual(overHttp);
  }
});
