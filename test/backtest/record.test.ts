import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { historyOf } from "../../src/backtest/journal.js";
import { playHistory } from "../../src/backtest/play-history.js";
import { JournalReader } from "../../src/postgres/journal.js";
import { fileOf, scratchFolder } from "../cli/run.js";
import { DAY, HOUR, MINUTE, normalSet, readings, SECOND, samples } from "../support/readings.js";
import { createStores } from "../support/servers.js";
import { startHospital } from "../support/service.js";
import { BusyWard } from "./busy-ward.js";
import { backtest, countsByRule, figures } from "./run.js";

const SEEDS = (process.env.BACKTEST_SEEDS ?? "11,2024").split(",").map(Number);
const iso = (at: number) => new Date(at).toISOString();

/** The clock starts in the past, because a backtest stops at the present. */
async function openWard(seed = 1) {
  const start = Math.floor(Date.now() / DAY) * DAY - 3 * DAY;
  const clock = { now: start };
  const hospital = await startHospital({ clock: () => clock.now });
  const url = hospital.stores.databaseUrl;
  async function sql(text: string) {
    const client = new pg.Client({ connectionString: url });
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  const ward = new BusyWard(hospital.first, clock, seed);
  const alertEvents = async () =>
    (await sql("SELECT event FROM events WHERE type = 'alert' ORDER BY seq")).map(({ event }) => event);
  return { ...hospital, ward, start, clock, url, sql, alertEvents, record: ["--database-url", url] };
}

describe.each(SEEDS)("a busy ward's record, seed %i", (seed) => {
  let it: Awaited<ReturnType<typeof openWard>>;
  beforeAll(async () => {
    it = await openWard(seed);
    await it.ward.play(4);
  });
  afterAll(() => it.stop());

  test("holds every kind of thing that can happen", async () => {
    const distinct = async (text: string) => (await it.sql(text)).map(({ kind }) => kind);
    expect(await distinct("SELECT DISTINCT command->>'kind' AS kind FROM actions")).toEqual(
      expect.arrayContaining(
        "admit observe acknowledge transfer vacate amend retract move close-alert review end-review override tick discharge".split(
          " ",
        ),
      ),
    );
    expect(await distinct("SELECT DISTINCT event->>'kind' AS kind FROM events WHERE type = 'alert'")).toEqual(
      expect.arrayContaining(
        "raised worsened escalated reminded acknowledged withdrawn transferred closed".split(" "),
      ),
    );
    expect(
      await distinct("SELECT DISTINCT concat(event->>'reason', event->>'heldBack') AS kind FROM events"),
    ).toEqual(expect.arrayContaining(["new", "worse", "unanswered", "review-lapsed", "reviewed"]));
    expect(await distinct("SELECT DISTINCT origin AS kind FROM observations ORDER BY 1")).toEqual([
      "amendment",
      "bed",
      "median",
      "sent",
    ]);
    expect(await distinct("SELECT DISTINCT withdrawn AS kind FROM samples ORDER BY 1")).toEqual([
      false,
      true,
    ]);
    expect(it.first.errors).toEqual([]);
  });

  test("played as it happened, gives the service's alerts, event by event", async () => {
    const reader = await JournalReader.open(it.url);
    onTestFinished(() => reader.close());
    const essence = ({ at, kind, notify, reason, heldBack, wardId, companions, alert }: any) => {
      const { patientId, policyRevision, notifiedAt, ...rest } = alert;
      return JSON.parse(
        JSON.stringify({
          at,
          kind,
          wardId,
          ...rest,
          ...(alert.silence ? {} : { notify, reason, heldBack, companions }),
        }),
      );
    };
    const live = await it.alertEvents();
    expect(live.length).toBeGreaterThan(500);
    for (const id of ["a", "b", "c", "d", "e"]) {
      const history = historyOf((await reader.read(id))!, it.clock.now + 1);
      const { events, refusals } = playHistory(
        history,
        { policy: undefined, acknowledgeAfterMs: undefined },
        {},
      );
      const own = live.filter(({ encounterId }) => encounterId === id);
      for (const [index, event] of own.entries())
        expect(events[index] && essence(events[index]), `${id} ${index}`).toEqual(essence(event));
      expect([events.length, refusals]).toEqual([own.length, 0]);
    }
  });

  test("for a ward and period, counts what the service paged there and then", async () => {
    const [since, until] = [it.start + HOUR, it.clock.now - HOUR];
    const live = (await it.alertEvents()).filter(
      ({ wardId, at }) => wardId === "north" && at >= since && at < until,
    );
    const report = await figures(
      ...it.record,
      "--ward",
      "north",
      "--since",
      iso(since),
      "--until",
      iso(until),
    );
    expect(report.fidelity).toMatchObject({ same: true, events_compared: live.length });
    expect(report.acknowledgement).toBe("as recorded");
    expect(report.before.by_ward).toMatchObject([
      { ward_id: "north", notifications: live.filter(({ notify }) => notify).length },
    ]);
  });

  test("under a proposed policy, assumes the acknowledgements on both sides, and writes nothing", async () => {
    const everything = () =>
      it.sql("SELECT (SELECT json_agg(e ORDER BY id) FROM encounters e) AS encounters, seq FROM log_head");
    const before = await everything();
    const policy = fileOf("hospital: { alerts: { threshold:HEART_RATE: false } }");
    const report = await figures(...it.record, "--policy", policy);
    expect(report).toMatchObject({ acknowledge_after_seconds: 120, fidelity: { same: true } });
    expect(report.before.notifications).toBe(
      (await figures(...it.record, "--acknowledge-after", "2m")).before.notifications,
    );
    expect(countsByRule(report.after)["threshold:HEART_RATE:high"]).toBeUndefined();
    expect(report.affected).toContainEqual(expect.objectContaining({ encounter_id: "d", patient_id: "p-d" }));
    const same = await figures(...it.record, "--policy", policy, "--baseline", policy);
    expect(same.affected).toEqual([]);
    expect(await everything()).toEqual(before);
  });
});

describe("a small record", () => {
  async function smallWard() {
    const it = await openWard();
    onTestFinished(() => it.stop());
    for (const encounterId of ["a", "b"])
      await it.client.encounters.admitEncounter({ encounterId, wardId: "north", bed: encounterId });
    await it.ward.wait(2 * MINUTE);
    const series = ["a", "b"].map((id) =>
      samples(id, "SPO2", it.clock.now - 90 * SECOND, 90, id === "a" ? 80 : 97),
    );
    await it.client.ingest({ observations: normalSet("b", it.clock.now, { HEART_RATE: 130 }), series });
    await it.ward.wait(4 * MINUTE);
    return { ...it, record: [...it.record, "--until", iso(it.clock.now + 1)] };
  }

  test("a source that falls silent for the whole ward is one page, as it was live", async () => {
    const it = await smallWard();
    const lost = (await it.alertEvents()).filter(({ alert }) => alert.rule === "signal-lost:SPO2");
    expect(lost.map(({ notify }) => notify).sort()).toEqual([false, true]);
    const report = await figures(...it.record);
    expect(countsByRule(report.before)["signal-lost:SPO2"]).toBe(1);
    expect(report.patient_days).toBeCloseTo((2 * 6 * MINUTE) / DAY, 6);
  });

  test("the report says so, and where, when the record gives other alerts", async () => {
    const it = await smallWard();
    await it.sql("UPDATE observations SET value = 70 WHERE code = 'HEART_RATE'");
    const { stdout } = await backtest(...it.record);
    expect(stdout).toContain("gives other alerts than the service did for 1 encounter");
    expect(stdout).toMatch(/^b: the service gave threshold:HEART_RATE:high raised/m);
  });

  test("a concern that was reworded pages once, as it did live", async () => {
    const it = await openWard();
    onTestFinished(() => it.stop());
    await it.client.encounters.admitEncounter({ encounterId: "a", wardId: "north" });
    for (const reason of ["Grey", "Grey and clammy"])
      await it.client.scoring.raiseConcern({ encounterId: "a", reason, requestId: "1" });
    const report = await figures(...it.record, "--until", iso(it.clock.now + 1));
    expect([report.fidelity.same, countsByRule(report.before).concern]).toEqual([true, 1]);
  });

  test("a set's retraction passes over a reading that was moved away and back, as it did live", async () => {
    const it = await openWard();
    onTestFinished(() => it.stop());
    const { encounters } = it.client;
    const reason = "a test";
    await it.client.ingest({ observations: readings("a", it.clock.now, { HEART_RATE: 155, RESP_RATE: 16 }) });
    await encounters.admitEncounter({ encounterId: "b", wardId: "north" });
    await encounters.moveObservation({ observationId: "a/1", toEncounterId: "b", reason });
    await it.ward.wait(MINUTE);
    await encounters.moveObservation({ observationId: "b/1", toEncounterId: "a", reason });
    await it.ward.wait(MINUTE);
    await encounters.retractObservation({ observationId: "a/2", companionIds: ["a/1"], reason });
    const report = await figures(...it.record, "--until", iso(it.clock.now + 1));
    expect(report.fidelity.divergences).toEqual([]);
  });

  test("samples that have expired are told of", async () => {
    const it = await smallWard();
    await it.sql("DELETE FROM samples WHERE encounter_id = 'a'");
    const report = await figures(...it.record);
    expect(report.fidelity).toMatchObject({ same: false, encounters_lacking_samples: 1 });
    expect(report.cautions[0]).toMatch(/1 encounter played without monitor samples/);
  });

  test("recorded reviews are kept beside assumed acknowledgements, and give way to assumed reviews", async () => {
    const it = await openWard();
    onTestFinished(() => it.stop());
    await it.client.ingest({ observations: readings("k", it.clock.now, { POTASSIUM: 7 }) });
    await it.ward.wait(6 * MINUTE);
    const seen = {
      alerts: (await it.client.scoring.listAlerts({})).alerts.map(({ id, version }) => ({
        alertId: id,
        version,
      })),
    };
    await it.client.scoring.reviewPatient({
      encounterId: "k",
      note: "Treating",
      until: timestampFromMs(it.start + HOUR),
      seen,
    });
    await it.ward.wait(56 * MINUTE);
    const reasons = async (...flags: string[]) => {
      const { before, fidelity } = await figures(...it.record, "--until", iso(it.clock.now), ...flags);
      expect([fidelity.same, before.refused_commands]).toEqual([true, 0]);
      return before.by_reason.map(({ reason, notifications }: any) => `${reason} ${notifications}`).sort();
    };
    expect(await reasons()).toEqual(["new 1", "review-lapsed 1", "unanswered 1"]);
    expect(await reasons("--acknowledge-after", "1m")).toEqual(["new 1", "review-lapsed 1"]);
    expect(await reasons("--review-after", "30m")).toEqual(["new 1"]);
    expect(await reasons("--review-after", "never", "--acknowledge-after", "never")).toEqual([
      "new 1",
      "unanswered 12",
    ]);
  });

  test("a sweep of a ward's limit is laid over the live policy", async () => {
    const it = await smallWard();
    const report = await figures(...it.record, "--sweep", "wards.north.limits.SPO2.critical_low=79,85");
    expect(report.sweep.points.map(({ critical }: any) => critical.notifications)).toEqual([0, 1]);
  });
});

test("with no record to read, it says what to do", async () => {
  expect(await backtest("--database-url", "", "--data-dir", scratchFolder())).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/no service is running in .*DATABASE_URL/),
  });
  const stores = await createStores();
  onTestFinished(() => stores.drop());
  expect((await backtest("--database-url", stores.databaseUrl)).stderr).toContain(
    "holds no Wardwatch record",
  );
});
