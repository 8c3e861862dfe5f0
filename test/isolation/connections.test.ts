import pg from "pg";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { PostgresHosts } from "../../src/postgres/connect.js";
import { Database } from "../../src/postgres/database.js";
import { ConnectionPool } from "../../src/postgres/pool.js";
import { sql, statusOf, told } from "../failures/fixtures.js";
import { eventually, listenTo } from "../support/listener.js";
import { readings } from "../support/readings.js";
import { createStores } from "../support/servers.js";
import { startHospital } from "../support/service.js";

/** Returns a function that lets go of the lock. */
async function hold(databaseUrl: string, lock: string) {
  const holder = new pg.Client({ connectionString: databaseUrl });
  await holder.connect();
  onTestFinished(() => holder.end());
  await holder.query(`BEGIN; ${lock}`);
  return () => holder.query("COMMIT");
}

test("Isolated: when connections are scarce, slow readers leave one for commits", async () => {
  const { databaseUrl, drop } = await createStores();
  onTestFinished(drop);
  const hosts = new PostgresHosts(databaseUrl);
  let room = 3;
  const connect = () => (room-- > 0 ? hosts.connect() : Promise.reject(new Error("too many clients")));
  const pool = new ConnectionPool(connect, pino({ level: "silent" }));
  onTestFinished(() => pool.close());
  const commits = new Database(pool, { connections: 3, urgent: true });
  const readers = new Database(pool, { connections: 5, urgent: false });
  await Promise.all([1, 2, 3].map(() => commits.query("SELECT pg_sleep(0.05)")));

  const release = await hold(databaseUrl, "SELECT pg_advisory_xact_lock(1)");
  const reads = [1, 2, 3, 4].map(() => readers.query("SELECT pg_advisory_xact_lock_shared(1)"));
  const settled = Promise.allSettled(reads);
  await expect(commits.query("SELECT 1 / 0")).rejects.toThrow("22012");
  expect(await commits.query("SELECT 1 AS one")).toEqual([{ one: 1 }]);
  await release();
  await settled;
  await reads[0];
});

test("Isolated: while the access log is locked a read is refused, and readings and alerts still pass", async () => {
  const hospital = await startHospital();
  onTestFinished(hospital.stop);
  const { client, clock, stores, first } = hospital;
  await client.encounters.admitEncounter({ encounterId: "e1", wardId: "north" });
  const release = await hold(stores.databaseUrl, "LOCK access_log IN EXCLUSIVE MODE");
  expect(await statusOf(client.scoring.getScores({ encounterId: "e1" }))).toBe("Unavailable");
  const listener = await listenTo(client);
  await client.scoring.ingest({ observations: readings("e2", clock(), { POTASSIUM: 7 }) });
  await eventually(() => told(listener)).toEqual(["recorded raised e2 threshold:POTASSIUM:high"]);
  expect(first.engine.availability.degraded).toBe(false);
  await release();
  await eventually(() => sql(stores.databaseUrl, "SELECT method FROM access_log ORDER BY method")).toEqual(
    ["GetScores", "Ingest", "SubscribeAlerts"].map((method) => ({ method: `ScoringService/${method}` })),
  );
});

test("Isolated: looking up a batch's new patients leaves connections for another patient's result", async () => {
  const hospital = await startHospital();
  onTestFinished(hospital.stop);
  const { client, clock, stores } = hospital;
  const release = await hold(stores.databaseUrl, "LOCK patients");
  const observations = Array.from({ length: 100 }, (_, index) =>
    readings({ encounterId: `e${index}`, patientId: `p${index}` }, clock(), { HEART_RATE: 70 }),
  ).flat();
  const batch = statusOf(client.scoring.ingest({ observations }));
  const waiting = () =>
    sql(stores.databaseUrl, "SELECT FROM pg_locks WHERE relation = 'patients'::regclass AND NOT granted");
  await eventually(async () => (await waiting()).length).toBeGreaterThan(0);
  const result = client.scoring.ingest({ observations: readings("sick", clock(), { POTASSIUM: 7 }) });
  expect(await statusOf(result)).toBe("OK");
  await release();
  await batch;
});
