import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../src/postgres/database.js";
import { PostgresHousekeeping } from "../../src/postgres/housekeeping.js";
import { Partitions } from "../../src/postgres/partitions.js";
import { sql } from "../failures/fixtures.js";
import { DAY, normalSet } from "../support/readings.js";
import { startHospital } from "../support/service.js";

const COPIES = 12_000;

test("a patient who is never discharged keeps a whole timeline, and adds nothing to the cost of trimming others", async () => {
  const hospital = await startHospital();
  onTestFinished(hospital.stop);
  const { client, clock, stores } = hospital;
  for (const id of ["stays", "leaves"]) await client.scoring.ingest({ observations: normalSet(id, clock()) });
  await client.encounters.dischargeEncounter({ encounterId: "leaves" });
  await hospital.first.stop();

  const query = (text: string) => sql(stores.databaseUrl, text);
  const addEvents = (id: string, count: number, at: number) =>
    query(`
      WITH head AS (UPDATE log_head SET seq = seq + ${count} RETURNING seq, stamp)
      INSERT INTO events (seq, stamp, at, type, encounter_id, event)
      SELECT seq - n + 1, stamp, to_timestamp(${at / 1000}), 'scores', '${id}', '{}' FROM head, generate_series(1, ${count}) n`);
  const countOf = async (id: string) =>
    (await query(`SELECT FROM events WHERE encounter_id = '${id}'`)).length;

  const database = Database.open(stores.databaseUrl, pino({ level: "silent" }), 1);
  onTestFinished(() => database.close());
  const housekeeping = new PostgresHousekeeping(database, new Partitions(database));
  const eventsRead = async () =>
    (
      await database.query<{ rows: number }>(
        "SELECT seq_tup_read + idx_tup_fetch AS rows FROM pg_stat_xact_user_tables WHERE relname = 'events'",
      )
    )[0]!.rows;
  /** Returns how many rows of the log it read, which PostgreSQL counts exactly within a transaction. */
  async function expireBefore(at: number) {
    await database.query("BEGIN");
    const before = await eventsRead();
    await housekeeping.expireBefore(at, at + DAY);
    const read = (await eventsRead()) - before;
    await database.query("COMMIT");
    return read;
  }

  await addEvents("stays", COPIES, clock());
  await addEvents("leaves", 50, clock());
  await addEvents("other", 1, clock());
  const whole = await countOf("stays");
  await expireBefore(clock() + DAY);
  expect([await countOf("stays"), await countOf("leaves")]).toEqual([whole, 0]);

  await addEvents("leaves", 50, clock() + DAY);
  await addEvents("other", 1, clock() + DAY);
  await addEvents("stays", 3, clock() + 3 * DAY);
  expect(await expireBefore(clock() + 2 * DAY)).toBeLessThan(200);
  expect([await countOf("stays"), await countOf("leaves")]).toEqual([whole + 3, 0]);

  await query("UPDATE encounters SET on_board = false WHERE id = 'stays'");
  await expireBefore(clock() + 2 * DAY);
  expect(await countOf("stays")).toBe(3);
  expect(await query("TABLE kept_timelines")).toEqual([]);

  // An event that is dated in the future stalls nothing, and is kept until a later one has expired.
  await addEvents("ahead", 1, clock() + 365 * DAY);
  await addEvents("leaves", 5, clock() + 3 * DAY);
  await addEvents("other", 1, clock() + 3 * DAY);
  await addEvents("lately ahead", 2, clock() + 365 * DAY);
  await addEvents("other", 1, clock() + 5 * DAY);
  await expireBefore(clock() + 4 * DAY);
  expect([await countOf("ahead"), await countOf("leaves"), await countOf("lately ahead")]).toEqual([0, 0, 2]);
});
