import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { Correction, RejectionReason } from "../../src/client/index.js";
import {
  expectUnavailable,
  sql,
  startFragileHospital,
  statusOf,
  storedValues,
  told,
} from "../failures/fixtures.js";
import { adt, mllp, oru } from "../integrations/fixtures.js";
import { eventually, listenTo } from "../support/listener.js";
import { MINUTE, readings, SECOND, samples } from "../support/readings.js";

const POTASSIUM = "threshold:POTASSIUM:high";

/** Runs the statement in a transaction that stays open, and returns the function that ends it. */
async function hold(databaseUrl: string, statement: string) {
  const session = new pg.Client(databaseUrl);
  session.on("error", () => {});
  await session.connect();
  await session.query(`BEGIN; ${statement}`);
  onTestFinished(() => session.end());
  return () => session.query("ROLLBACK");
}

async function startWard() {
  const hospital = await startFragileHospital();
  const { a, b, stores } = hospital;
  for (const [bed, encounterId] of ["locked", "other"].entries())
    await a.client.encounters.admitEncounter({ encounterId, wardId: "north", bed: `${bed + 1}` });
  const pager = await listenTo(b.client);
  const lock = (statement = "SELECT FROM encounters WHERE id = 'locked' FOR UPDATE") =>
    hold(stores.databaseUrl, statement);
  const potassium = (address, value = 7) => readings(address, hospital.clock(), { POTASSIUM: value });
  return { ...hospital, pager, lock, potassium };
}

const healthOf = async ({ url }) => (await fetch(`${url}/health/ready`)).json();

test("Isolated: only the patient whose row is locked waits, and their critical finding still goes out", async () => {
  const { a, pager, lock, potassium } = await startWard();
  const release = await lock();

  await expect(a.client.scoring.ingest({ observations: potassium("locked") })).rejects.toThrow(
    /\[unavailable\].*locked this patient's record/,
  );
  await eventually(() => told(pager)).toEqual([`provisional raised locked ${POTASSIUM}`]);
  expect((await a.client.scoring.ingest({ observations: potassium("other") })).accepted).toBe(1);
  await eventually(() => told(pager)).toContain(`recorded raised other ${POTASSIUM}`);
  expect(await healthOf(a)).toEqual({ status: "ok", lockedEncounters: 1 });
  expect(await (await fetch(`${a.url}/metrics`)).text()).toContain("wardwatch_locked_encounters 1");

  // The sender never tries again.
  await release();
  await eventually(() => told(pager)).toContain(`recorded raised locked ${POTASSIUM}`);
  expect(await storedValues(a, "locked")).toEqual([7]);
  await eventually(() => healthOf(a)).toEqual({ status: "ok" });
  expect(a.errors.map(({ msg }) => msg)).toEqual([expect.stringContaining("holding a lock")]);
});

test("Isolated: a batch or a stream goes on past a locked patient, whose items are held and filed once", async () => {
  const { a, stores, pager, lock, potassium, clock, advance } = await startWard();
  const release = await lock();
  advance(MINUTE);

  const batch = await a.client.scoring.ingest({
    observations: [...potassium("locked", 4), ...potassium("other", 4)],
  });
  expect(batch).toMatchObject({ accepted: 1, rejections: [{ index: 0, reason: RejectionReason.LOCKED }] });

  async function* requests() {
    yield { sequence: 1n, series: [samples({ wardId: "north", bed: "1" }, "SPO2", clock() - SECOND, 1, 97)] };
    yield { sequence: 2n, observations: readings("locked", clock(), { SODIUM: 110 }) };
    yield { sequence: 3n, observations: readings("other", clock(), { SODIUM: 110 }) };
  }
  const replies = [];
  for await (const { accepted, rejections } of a.client.scoring.ingestStream(requests()))
    replies.push([accepted, ...rejections.map(({ reason }) => RejectionReason[reason])]);
  expect(replies).toEqual([[0, "LOCKED"], [0, "LOCKED"], [1]]);
  await eventually(() => told(pager).sort()).toEqual([
    "provisional raised locked threshold:SODIUM:low",
    "recorded raised other threshold:SODIUM:low",
  ]);

  await release();
  await eventually(() => sql(stores.databaseUrl, "SELECT id FROM held_items")).toEqual([]);
  expect(await storedValues(a, "locked")).toEqual([4, 110]);
  expect(await sql(stores.databaseUrl, "SELECT encounter_id, via_bed FROM samples")).toEqual([
    { encounter_id: "locked", via_bed: true },
  ]);
});

test("a correction that puts a locked patient's result back is held with the correction that it undoes", async () => {
  const { a, stores, lock, clock } = await startWard();
  const version = (value: number, minute: number) =>
    readings(
      "locked",
      clock() - 10 * MINUTE,
      { POTASSIUM: value },
      {
        id: "k",
        correction: Correction.AMENDED,
        provenance: { issuedAt: timestampFromMs(clock() - (10 - minute) * MINUTE) },
      },
    );
  await a.client.scoring.ingest({ observations: version(4, 1) });
  const release = await lock();
  for (const correction of [version(5, 2), version(4, 3)])
    await a.client.scoring.ingest({
      observations: [...correction, ...readings("other", clock(), { SODIUM: 140 })],
    });

  await release();
  await eventually(() => sql(stores.databaseUrl, "SELECT id FROM held_items")).toEqual([]);
  const standing = await a.client.encounters.listObservations({ encounterId: "locked", omitRetracted: true });
  expect(standing.observations.map(({ observation }) => observation.result.value)).toEqual([4]);
});

test("Isolated: others are admitted without a locked patient's held items being tried, even into that patient's bed", async () => {
  const { a, pager, lock, potassium, clock } = await startWard();
  const { encounters, scoring } = a.client;
  const release = await lock();
  const byBed = readings({ wardId: "north", bed: "1" }, clock(), { SODIUM: 140 });
  await scoring.ingest({ observations: [...potassium("locked", 4), ...byBed, ...potassium("other", 4)] });

  const refile = vi.spyOn(a.engine.parts.intake, "refile");
  await encounters.admitEncounter({ encounterId: "elsewhere", wardId: "north", bed: "3" });
  expect(refile).not.toHaveBeenCalled();

  await encounters.admitEncounter({ encounterId: "next", wardId: "north", bed: "1" });
  await scoring.ingest({ observations: potassium({ wardId: "north", bed: "1" }) });
  await eventually(() => told(pager)).toEqual([`recorded raised next ${POTASSIUM}`]);
  await release();
  await eventually(async () => (await a.engine.readState("locked")).record.bed).toBe("");
  await eventually(() => storedValues(a, "locked")).toEqual([4]);
});

test("Isolated: a lock on an alert's row holds up one patient's escalation, and nobody else's", async () => {
  const { a, pager, lock, potassium, advance } = await startWard();
  await a.client.scoring.ingest({ observations: [...potassium("locked"), ...potassium("other")] });
  const release = await lock("UPDATE alerts SET rule = rule WHERE encounter_id = 'locked'");

  advance(16 * MINUTE);
  await eventually(() => told(pager)).toContain(`recorded escalated other ${POTASSIUM}`);
  await eventually(() => a.engine.locks.ids).toEqual(["locked"]);
  expect(told(pager)).not.toContain(`recorded escalated locked ${POTASSIUM}`);
  expect(a.engine.availability.degraded).toBe(false);

  await release();
  await eventually(() => told(pager)).toContain(`recorded escalated locked ${POTASSIUM}`);
});

test("Isolated: a locked patient's ADT messages are accepted, and another replica applies them in order", async () => {
  const { b, addReplica, stores, pager, lock, potassium, clock, advance } = await startWard();
  const receiver = await addReplica({ mllp: { port: 0 } });
  const sender = await mllp(receiver);
  const inBed = (bed: string) => ({ visit: "V1", patient: "P1", place: `north^^${bed}` });
  const ofV1 = async () => (await b.engine.readState("V1")).record;
  expect(await sender.send(adt("A01", clock(), inBed("5")))).toBe("AA");
  const release = await lock("SELECT FROM encounters WHERE id = 'V1' FOR UPDATE");

  advance(MINUTE);
  expect(await sender.exchange(adt("A02", clock(), inBed("6")))).toMatch(
    /MSA\|AA.*held until the lock ends/s,
  );
  // The visit is another patient's, so this one is refused when its turn comes.
  expect(await sender.send(adt("A02", clock(), { ...inBed("9"), patient: "P9" }))).toBe("AA");
  advance(MINUTE);
  const inNewBed = potassium({ wardId: "north", bed: "6" }, 4);
  await b.client.scoring.ingest({ observations: [...inNewBed, ...potassium("other", 4)] });
  advance(MINUTE);
  expect(await sender.send(adt("A02", clock(), inBed("7")))).toBe("AA");
  expect(await sender.send(oru(clock(), { visit: "V2", patient: "P2" }, { HEART_RATE: 170 }))).toBe("AA");
  await eventually(() => told(pager)).toContain("recorded raised V2 threshold:HEART_RATE:high");

  await receiver.stop();
  await sql(stores.databaseUrl, "UPDATE held_movements SET claimed_at = now()");
  await release();
  const discharge = { kind: "discharge", encounterId: "V1", at: clock() };
  await expect(b.engine.applyMovement(discharge, { actor: "feed" })).rejects.toThrow("locked");
  await sql(stores.databaseUrl, "UPDATE held_movements SET claimed_at = now() - interval '1 minute'");
  await eventually(() => sql(stores.databaseUrl, "SELECT id FROM held_movements")).toEqual([]);
  expect((await ofV1()).stays.map(({ bed }) => bed)).toEqual(["5", "6", "7"]);
  await eventually(() => storedValues(b, "V1")).toEqual([4]);
  expect((await b.client.feeds.listRefusedMessages({})).messages).toMatchObject([
    { cause: expect.stringContaining("another patient") },
  ]);
});

test("a lock is not held against the patient's monitor", async () => {
  const { a, b, lock, clock, advance } = await startWard();
  await b.stop();
  const beat = (encounterId) => samples(encounterId, "SPO2", clock() - SECOND, 1, 97);
  await a.client.scoring.ingest({ series: [beat("locked"), beat("other")] });
  const release = await lock();
  await expectUnavailable(a, { observations: readings("locked", clock(), { POTASSIUM: 4 }) });

  advance(10 * MINUTE);
  await expectUnavailable(a, { series: [beat("locked")] });
  await release();
  await eventually(() => a.engine.locks.ids).toEqual([]);
  await a.engine.runDueTimers();
  expect(a.engine.eventLog.openAlerts().map(({ encounterId, rule }) => `${encounterId} ${rule}`)).toEqual([
    "other signal-lost:SPO2",
  ]);
});

const FULL_DISK = `
  CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
  CREATE TRIGGER no_room BEFORE INSERT ON observations FOR EACH ROW EXECUTE FUNCTION no_room();
  CREATE FUNCTION no_room_for_tables() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
  CREATE EVENT TRIGGER no_room ON ddl_command_end WHEN TAG IN ('CREATE TABLE AS') EXECUTE FUNCTION no_room_for_tables()`;

test.each([
  ["a table is locked", (url) => hold(url, "LOCK TABLE observations IN SHARE MODE")],
  [
    "the disk is full",
    async (url) => {
      await sql(url, FULL_DISK);
      return () => sql(url, "DROP FUNCTION no_room, no_room_for_tables CASCADE");
    },
  ],
])("health says degraded for as long as %s", async (_, begin) => {
  const { a, stores, potassium } = await startWard();
  const changes: boolean[] = [];
  a.engine.availability.onChange(() => changes.push(a.engine.availability.degraded));
  const end = await begin(stores.databaseUrl);
  await expectUnavailable(a, { observations: potassium("other", 4) });

  await expect(a.engine.options.stores.encounters.probe()).rejects.toThrow("PostgreSQL is unavailable");
  expect(await healthOf(a)).toEqual({ status: "degraded" });
  expect(changes).toEqual([true]);

  await end();
  await eventually(() => statusOf(a.client.scoring.ingest({ observations: potassium("other", 4) }))).toBe(
    "OK",
  );
});
