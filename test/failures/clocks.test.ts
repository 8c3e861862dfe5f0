import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { pino } from "pino";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { AlertEventKind, connect, Role } from "../../src/client/index.js";
import { CLOCK_TOLERANCE_MS, type ClockRecord, DatabaseClock } from "../../src/engine/database-clock.js";
import { query } from "../storage/fixtures.js";
import { makeDatabaseClockShiftable, shiftDatabaseClock } from "../support/clocks.js";
import { eventually, listenTo } from "../support/listener.js";
import { DAY, HOUR, MINUTE, readings, SECOND, samples } from "../support/readings.js";
import { createMigratedStores } from "../support/servers.js";
import { type Replica, startHospital, startReplica } from "../support/service.js";

const YEAR = 365 * DAY;
const ADMIN_KEY = "a".repeat(32);
const trueNow = Date.now;

afterEach(() => {
  vi.restoreAllMocks();
});

function shiftOwnClock(shiftMs: number) {
  vi.spyOn(Date, "now").mockImplementation(() => trueNow() + shiftMs);
}

/** A ward on the real clock, with a monitored patient who has a critical alert, and an item that is held. */
async function openWard() {
  const stores = await createMigratedStores();
  const replicas: Replica[] = [];
  onTestFinished(async () => {
    for (const replica of replicas) await replica.stop();
    await stores.drop();
  });
  await makeDatabaseClockShiftable(stores.databaseUrl);
  async function addReplica() {
    const replica = await startReplica(stores, { retentionMs: DAY, adminKey: ADMIN_KEY });
    replicas.push(replica);
    return replica;
  }
  const first = await addReplica();
  await first.client.scoring.ingest({
    observations: [
      ...readings("p", trueNow(), { POTASSIUM: 7.5 }, { unit: "mmol/L" }),
      ...readings({ wardId: "north", bed: "9" }, trueNow(), { HEART_RATE: 70 }),
    ],
    series: [samples("p", "HEART_RATE", trueNow() - 10 * MINUTE, 600, 70)],
  });
  const stored = async () =>
    (
      await query(
        stores.databaseUrl,
        `SELECT (SELECT count(*) FROM samples) AS samples, (SELECT count(*) FROM held_items) AS held,
          (SELECT oldest_seq FROM log_head) AS oldest, (SELECT string_agg(rule, ' ' ORDER BY rule) FROM alerts WHERE open) AS alerts`,
      )
    )[0];
  return { first, addReplica, stored, databaseUrl: stores.databaseUrl };
}

async function catchUp({ databaseClock, engine }: Replica) {
  await databaseClock.synchronise();
  await engine.runDueTimers();
  await engine.runHousekeeping();
}

const healthOf = async ({ url }: Replica) => (await fetch(`${url}/health/ready`)).json();
const errorOf = ({ engine }: Replica) => Math.abs(engine.now() - trueNow());

describe("a replica whose own clock is wrong", () => {
  it("keeps PostgreSQL's time, deletes and raises nothing, and says so", async () => {
    const { first, stored } = await openWard();
    const { secret } = await first.client.access.createKey({
      name: "reader",
      roles: [Role.READ],
      expiresAt: timestampFromMs(trueNow() + HOUR),
    });
    const reader = connect({ address: first.address, token: secret });
    onTestFinished(() => reader.close());
    const before = await stored();
    expect(before).toMatchObject({ held: "1", alerts: "threshold:POTASSIUM:high" });

    for (const shiftMs of [YEAR, -YEAR, 90 * SECOND]) {
      shiftOwnClock(shiftMs);
      await catchUp(first);
      expect(await stored()).toEqual(before);
      const observations = readings("q", trueNow(), { TEMPERATURE: 37 });
      expect(await first.client.scoring.ingest({ observations })).toMatchObject({ accepted: 1 });
      await reader.scoring.getScores({ encounterId: "q" });
    }
    await eventually(() => healthOf(first)).toEqual({
      status: "ok",
      clock: expect.stringMatching(/^this machine's clock is (89|9\d) s ahead of PostgreSQL's$/),
    });
    const metrics = await fetch(`${first.url}/metrics`, { headers: { authorization: `Bearer ${secret}` } });
    expect(await metrics.text()).toMatch(/^wardwatch_clock_skew_seconds (89|9\d)\b/m);
  });
});

describe("a jump of PostgreSQL's clock", () => {
  it("changes nothing, on running replicas or a new one, and is reported until it is put right", async () => {
    const { first, addReplica, stored, databaseUrl } = await openWard();
    const before = await stored();
    const replicas = [first];
    for (const shiftMs of [YEAR, -YEAR]) {
      await shiftDatabaseClock(databaseUrl, shiftMs);
      const direction = shiftMs > 0 ? "ahead of" : "behind";
      await eventually(async () => {
        await catchUp(first);
        return (await healthOf(first)).clock;
      }).toMatch(new RegExp(`^PostgreSQL's clock has jumped, and is 315\\d{5} s ${direction}`));
      await eventually(async () => {
        const [{ shift }] = await query(databaseUrl, "SELECT -correction_ms::float8 AS shift FROM clock");
        return Math.round(shift / YEAR);
      }).toBe(shiftMs / YEAR);
      replicas.push(await addReplica());
      for (const replica of replicas) await catchUp(replica);
      expect(Math.max(...replicas.map(errorOf))).toBeLessThan(10 * SECOND);
      expect(await stored()).toEqual(before);
    }
    await shiftDatabaseClock(databaseUrl, 0);
    for (const replica of replicas) await eventually(() => healthOf(replica)).toEqual({ status: "ok" });
    expect(first.errors.map(({ msg }) => msg)).toEqual(["a clock is wrong"]);
  });

  it("deletes nothing and stops no reminder, even if no replica was running to see it", async () => {
    const { first, addReplica, stored, databaseUrl } = await openWard();
    const { alerts: _, ...before } = await stored();
    await first.stop();
    await shiftDatabaseClock(databaseUrl, YEAR);
    const misled = await addReplica();
    await catchUp(misled);
    expect(errorOf(misled)).toBeGreaterThan(YEAR - MINUTE);
    expect(await stored()).toMatchObject(before);

    await shiftDatabaseClock(databaseUrl, 0);
    const dueSoon = "SELECT due_at < pg_catalog.now() + '1 hour' AS soon FROM encounters WHERE id = 'p'";
    await eventually(() => query(databaseUrl, dueSoon)).toEqual([{ soon: true }]);
    await catchUp(misled);
    expect(await stored()).toMatchObject(before);
  });
});

describe("when the time goes back", () => {
  it("an unanswered alert goes on escalating, and a review ends after its length", async () => {
    let now = trueNow() + YEAR;
    const hospital = await startHospital({ clock: () => now });
    onTestFinished(() => hospital.stop());
    const { client, first } = hospital;
    for (const id of ["unanswered", "reviewed"])
      await client.scoring.ingest({
        observations: readings(id, now, { POTASSIUM: 7.5 }, { unit: "mmol/L" }),
      });
    const until = timestampFromMs(now + HOUR);
    await client.scoring.reviewPatient({ encounterId: "reviewed", note: "treating", until });
    const listener = await listenTo(client);
    onTestFinished(listener.close);
    const pagesOf = (id: string) =>
      listener.events().filter(({ notify, alert }) => notify && alert?.encounterId === id);

    now -= YEAR;
    const wentBackTo = now;
    first.engine.noteClockJump();
    await eventually(() => listener.events().length).toBe(2);
    now += 2 * HOUR;
    await first.engine.runDueTimers();
    await eventually(() => pagesOf("unanswered")[0]?.kind).toBe(AlertEventKind.ESCALATED);
    await eventually(() => pagesOf("reviewed").map(({ at }) => timestampMs(at!))[0]).toBe(wentBackTo + HOUR);
  });
});

it("samples that lie in the future are withdrawn, not deleted, and live ones take their place", async () => {
  let now = Math.floor(trueNow() / MINUTE) * MINUTE;
  const hospital = await startHospital({ clock: () => now });
  onTestFinished(() => hospital.stop());
  const { client, stores } = hospital;
  await client.scoring.ingest({ series: [samples("p", "SPO2", now - 10 * MINUTE, 600, 97)] });
  now -= 8 * MINUTE;
  for (let sent = 0; sent < 2; sent++) {
    now += 10 * SECOND;
    await client.scoring.ingest({ series: [samples("p", "SPO2", now - 10 * SECOND, 10, 80)] });
  }
  expect((await client.scoring.listAlerts({})).alerts).toMatchObject([{ rule: "threshold:SPO2:low" }]);
  const counts = "SELECT count(*)::int FROM samples GROUP BY withdrawn ORDER BY withdrawn";
  expect(await query(stores.databaseUrl, counts)).toEqual([{ count: 4 }, { count: 8 }]);
});

describe("DatabaseClock", () => {
  /** Every clock here stands still until the test moves it. `shift` is how far each is from the true time. */
  function world() {
    const state = {
      now: trueNow(),
      serverShift: 0,
      isDown: false,
      takesWrites: true,
      record: undefined as ClockRecord | undefined,
    };
    const store = {
      async read() {
        if (state.isDown) throw new Error("down");
        return { serverAt: state.now + state.serverShift, record: state.record };
      },
      async write(next: ClockRecord) {
        if (state.takesWrites) state.record = next;
      },
    };
    async function replica(wallShift = 0) {
      const machine = { wallShift, pausedMs: 0 };
      const clock = new DatabaseClock(store, pino({ level: "silent" }), {
        monotonicMs: () => state.now - machine.pausedMs,
        wallMs: () => state.now + machine.wallShift,
      });
      await clock.synchronise();
      return { machine, clock, error: () => clock.now() - state.now };
    }
    async function run(durationMs: number, ...replicas: { clock: DatabaseClock }[]) {
      for (const end = state.now + durationMs; state.now < end; ) {
        state.now += 4 * SECOND;
        for (const { clock } of replicas) await clock.synchronise().catch(() => {});
      }
    }
    return { state, replica, run };
  }

  it("keeps time through an outage, and a failover to a server with another time", async () => {
    const { state, replica, run } = world();
    const a = await replica();
    state.isDown = true;
    await run(10 * MINUTE, a);
    expect(a.error()).toBe(0);
    Object.assign(state, { isDown: false, serverShift: -90 * SECOND });
    await run(2 * HOUR, a);
    expect([a.error(), (await replica()).error()]).toEqual([0, 0]);
    state.now += 10 * MINUTE;
    expect((await replica()).error()).toBe(0);
  });

  it("keeps time when PostgreSQL's machine is paused, and its clock goes on from where it stopped", async () => {
    const { state, replica, run } = world();
    const [a, b] = [await replica(), await replica(90 * SECOND)];
    await run(MINUTE, a, b);
    state.now += 10 * MINUTE;
    Object.assign(state, { serverShift: -10 * MINUTE, takesWrites: false });
    for (const { clock } of [a, b, a, b]) await clock.synchronise();
    state.takesWrites = true;
    await run(MINUTE, a, b);
    expect([a.error(), b.error(), (await replica()).error()]).toEqual([0, 0, 0]);
  });

  it.each([10 * MINUTE, -10 * MINUTE])(
    "keeps time while NTP slews %i ms away, past a replica's wrong clock",
    async (jumpMs) => {
      const { state, replica, run } = world();
      const [a, b] = [await replica(), await replica(jumpMs / 6)];
      const errors: number[] = [];
      for (let left = 1; left >= 0; left -= 1 / 2048) {
        state.serverShift = left * jumpMs;
        await run(SECOND, a, b);
        errors.push(Math.abs(a.error()), Math.abs(b.error()));
      }
      expect(Math.max(...errors)).toBeLessThanOrEqual(CLOCK_TOLERANCE_MS);
      expect([a.clock.correctionMs, b.clock.correctionMs, a.error(), b.error()]).toEqual([0, 0, 0, 0]);
    },
  );

  it("follows a jump back that one replica's own clock confirms, on every replica", async () => {
    const { state, replica, run } = world();
    state.serverShift = HOUR;
    const [right, wrong] = [await replica(), await replica(HOUR)];
    for (const order of [
      [right, wrong],
      [wrong, right],
    ]) {
      state.serverShift -= HOUR;
      right.machine.wallShift = state.serverShift;
      await run(8 * SECOND, ...order);
      expect([right.error(), wrong.error()]).toEqual([state.serverShift, state.serverShift]);
    }
  });

  it("catches up after a suspension, by its own clock or by another replica", async () => {
    const { replica, run } = world();
    const a = await replica();
    await run(HOUR);
    a.machine.pausedMs += HOUR;
    await run(SECOND, a);
    expect(a.error()).toBe(0);

    const b = await replica();
    await run(HOUR, b);
    Object.assign(a.machine, { pausedMs: 2 * HOUR, wallShift: -HOUR });
    await run(SECOND, a, b);
    expect([a.error(), b.error()]).toEqual([0, 0]);
  });

  it("waits an hour before it believes a year's jump of both clocks, and a day more before that ages anything", async () => {
    const { state, replica, run } = world();
    const a = await replica();
    state.serverShift = a.machine.wallShift = YEAR;
    await run(MINUTE, a);
    const b = await replica(YEAR);
    await run(58 * MINUTE, a, b);
    expect([a.error(), b.error()]).toEqual([0, 0]);
    await run(2 * MINUTE, a, b);
    expect([a.error(), b.error()]).toEqual([YEAR, YEAR]);
    await run(23 * HOUR, a);
    expect(a.clock.unseenMs).toBeGreaterThanOrEqual(YEAR);
    await run(HOUR, a);
    expect(a.clock.unseenMs).toBe(0);
  });
});
