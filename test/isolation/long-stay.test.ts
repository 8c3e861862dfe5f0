import { EventEmitter, once } from "node:events";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import pg from "pg";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { makeLongStay, setAt } from "../../bench/long-stay.js";
import { PARTS } from "../../src/postgres/commit/commit-tables.js";
import { Database } from "../../src/postgres/database.js";
import { eventually, listenTo } from "../support/listener.js";
import { HOUR, MINUTE, readings } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";

const DAY = 24 * HOUR;
const reason = "charted wrongly";
/** The old readings of both stays are a day after admission, so only the time since then differs. */
const STAYS = { short: 4, long: 12 };

let hospital: Hospital;
beforeAll(async () => {
  hospital = await startHospital();
  const database = new pg.Client(hospital.stores.databaseUrl);
  await database.connect();
  for (const [encounterId, days] of Object.entries(STAYS)) {
    const stay = { encounterId, days, now: hospital.clock(), signals: ["MAP"] as const };
    await makeLongStay(hospital.client, (text, values) => database.query(text, values), stay);
    await hospital.client.encounters.updateEncounter({ encounterId, patientId: encounterId });
  }
  await database.end();
});
afterEach(() => void vi.restoreAllMocks());
afterAll(async () => {
  expect(hospital.first.errors).toEqual([]);
  await hospital.stop();
});

/** Passes the service the observations of each query only once `onRows` has resolved. */
function watchObservations(onRows: (rows: { encounterId: string; at: number }[]) => unknown): void {
  const { query } = Database.prototype;
  vi.spyOn(Database.prototype, "query").mockImplementation(async function (...args) {
    const rows = await query.apply(this, args);
    if (rows[0]?.origin) await onRows(rows);
    return rows;
  });
}

async function sqlResults(statements: string) {
  const session = new pg.Client(hospital.stores.databaseUrl);
  await session.connect();
  return session.query(statements).finally(() => session.end());
}

const agoMs = (ageMs: number) => hospital.clock() - ageMs;
const oldAt = (id: string) => agoMs((STAYS[id] - 1) * DAY);
const ingest = (observations) => hospital.client.scoring.ingest({ observations });

async function idOfOld(encounterId: string, code: string) {
  const request = { encounterId, codes: [code], since: timestampFromMs(oldAt(encounterId)), pageSize: 1 };
  return (await hospital.client.encounters.listObservations(request)).observations[0].observationId;
}

const ACTS = {
  "a set that is six hours late": (id) => ingest(setAt(id, agoMs(6 * HOUR))),
  "a set from its second day": (id) => ingest(setAt(id, oldAt(id) + 7 * MINUTE)),
  "a repeat of that set": (id) => ingest(setAt(id, oldAt(id) + 7 * MINUTE)),
  "a repeat of its first and last sets together": async (id) => {
    const [first, last] = [agoMs(STAYS[id] * DAY), agoMs(4 * HOUR)].map((at) => setAt(id, at + 1000));
    expect((await ingest([...first, ...last])).accepted).toBe(0);
  },
  "a sender's correction of the late set": async (id) => {
    const [first] = setAt(id, oldAt(id) + 7 * MINUTE);
    const { accepted } = await ingest([{ ...first, result: { case: "value", value: 19 }, correction: 1 }]);
    expect(accepted).toBe(1);
  },
  "an amendment": async (id, code = "HEART_RATE", value = 88) =>
    hospital.client.encounters.amendObservation({
      observationId: await idOfOld(id, code),
      result: { case: "value", value },
      reason,
    }),
  "a change of windows": (encounterId) =>
    hospital.client.policy.setPatientPolicy({
      encounterId,
      settings: "windows: { trend_longest: 1h }",
      endsAt: timestampFromMs(hospital.clock() + DAY),
      reason,
    }),
  "a page of scores": async (encounterId) => {
    const { scores } = await hospital.client.scoring.listScores({
      encounterId,
      since: timestampFromMs(agoMs(DAY)),
    });
    expect(scores).toHaveLength(100);
  },
  "the scores as known yesterday": (encounterId) =>
    hospital.client.scoring.getScores({ encounterId, knownAt: timestampFromMs(agoMs(DAY)) }),
  "a start with no cache": async (encounterId) => {
    const cold = await hospital.addReplica({ redisUrl: undefined });
    const { scores } = await hospital.client.scoring.getScores({ encounterId });
    expect((await cold.client.scoring.getScores({ encounterId })).scores).toEqual(scores);
    await cold.stop();
  },
};

describe("Isolated", () => {
  async function expectSameCost(act: (encounterId: string) => Promise<unknown>) {
    // Both states are then cached, whatever an earlier test did.
    await hospital.first.engine.readStates(Object.keys(STAYS));
    const read = { short: 0, long: 0 };
    let mostAtOnce = 0;
    watchObservations((rows) => {
      if (rows[0].encounterId in read) read[rows[0].encounterId] += rows.length;
      mostAtOnce = Math.max(mostAtOnce, rows.length);
    });
    await act("short");
    await act("long");
    expect(read.short).toBeGreaterThan(0);
    expect(read.long).toBeLessThan(1.1 * read.short);
    expect(mostAtOnce).toBeLessThanOrEqual(500);
  }

  it.each(Object.entries(ACTS))("%s reads no more of a stay three times as long", (_, act) =>
    expectSameCost(act),
  );

  it("a commit finds a row to retract without passing the stay's other readings of that code", async () => {
    const blocksRead = async (id: string) => {
      const newest = `SELECT encounter_id, code, observed_at, ordinal FROM observations
        WHERE encounter_id = '${id}' AND origin = 'median' ORDER BY ordinal DESC LIMIT 1`;
      const [, , { rows }] = await sqlResults(`
        CREATE TEMP TABLE r AS ${newest}; SET enable_seqscan = off;
        EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON)
        SELECT (SELECT true FROM observations t WHERE ${PARTS.retracted.changes.condition} LIMIT 1) FROM r`);
      const [{ Plan }] = rows[0]["QUERY PLAN"];
      return Plan["Shared Hit Blocks"] + Plan["Shared Read Blocks"];
    };
    expect(await blocksRead("long")).toBeLessThan(1.5 * (await blocksRead("short")));
  });

  it("a critical result reaches its subscriber while a long stay's history is held up", async () => {
    await ingest(readings("other", hospital.clock(), { POTASSIUM: 4 }, { wardId: "a" }));
    const cold = await hospital.addReplica({ redisUrl: undefined });
    const listener = await listenTo(cold.client, { wardIds: ["a"] });
    const gate = new EventEmitter();
    const [reached, released] = [once(gate, "reached"), once(gate, "released")];
    watchObservations(([{ encounterId }]) => {
      if (encounterId !== "long") return undefined;
      gate.emit("reached");
      return released;
    });
    const late = cold.client.ingest({ observations: setAt("long", agoMs(5 * HOUR)) });
    await reached;
    // This one is late and its state is not cached, so it needs both kinds of load.
    await cold.client.scoring.ingest({ observations: readings("other", agoMs(MINUTE), { POTASSIUM: 7 }) });
    await eventually(() => expect(listener.events()[0].alert.rule).toBe("threshold:POTASSIUM:high"));
    gate.emit("released");
    expect((await late).rejections).toEqual([]);
    await cold.stop();
  });

  it("an amendment gets through while another replica commits for the patient during its rebuilds", async () => {
    const other = await hospital.addReplica();
    let commits = 0;
    watchObservations(async (rows) => {
      // Only the amendment's rebuilds have full pages that end so long ago. Finding the state must not be disturbed.
      if (rows.length < 500 || rows.at(-1).at > agoMs(DAY) || rows.at(-1).at < agoMs(2 * DAY)) return;
      await other.client.encounters.resumeMonitoring({ encounterId: "long" });
      commits++;
    });
    await ACTS["an amendment"]("long", "TEMPERATURE", 37);
    expect(commits).toBeGreaterThan(1);
    await other.stop();
  });

  it("a hand-over reads no more of a stay three times as long, and copies what follows the patient", async () => {
    const { encounters } = hospital.client;
    await expectSameCost(async (id) => {
      await ingest(readings(id, oldAt(id), { WEIGHT: 70 }, { unit: "kg" }));
      await encounters.dischargeEncounter({ encounterId: id });
      await encounters.admitEncounter({ encounterId: `${id} again`, patientId: id, wardId: "a" });
    });
    const copied = await encounters.listObservations({ encounterId: "long again", pageSize: 2 });
    expect(copied.observations.map(({ observation }) => observation.code)).toEqual(["WEIGHT", "MAP"]);
  });
});

it("gives the same scores page by page as in one page", async () => {
  const request = { encounterId: "long", since: timestampFromMs(oldAt("long") - 10 * MINUTE) };
  const { scores } = await hospital.client.scoring.listScores({ ...request, pageSize: 30 });
  const paged = [];
  for (let pageToken = ""; paged.length < 30; ) {
    const page = await hospital.client.scoring.listScores({ ...request, pageSize: 10, pageToken });
    paged.push(...page.scores);
    pageToken = page.nextPageToken;
  }
  expect(paged).toEqual(scores);
});

it("leaves later results and corrections out of what was known at a moment", async () => {
  const { scoring, encounters } = hospital.client;
  const [encounterId, at] = ["known", hospital.clock()];
  await ingest(readings(encounterId, at, { HEART_RATE: 135 }));
  await hospital.advance(HOUR);
  await ingest(readings(encounterId, at, { SPO2: 93 }));
  await encounters.retractObservation({ observationId: "known/1", reason });
  const known = await scoring.getScores({ encounterId, knownAt: timestampFromMs(at + MINUTE) });
  expect(known.scores.news2.total).toBe(3);
  expect((await scoring.listScores({ encounterId })).scores).toMatchObject([
    { at: timestampFromMs(at), news2: { total: 2 } },
  ]);
});
