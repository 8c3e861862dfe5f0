import { expect, test } from "vitest";
import { RejectionReason } from "../../src/client/index.js";
import { eventually, listenTo } from "../support/listener.js";
import { MINUTE, normalSet, readings } from "../support/readings.js";
import { sql, startFragileHospital, storedValues, told } from "./fixtures.js";

const patients = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, index) => `${prefix}${index}`);

async function metric({ url }, name: string) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n");
  return Number(lines.find((line) => line.startsWith(`wardwatch_${name} `))?.split(" ")[1]);
}

/** Sends the same patients to each replica in turn, until the conflicts have made them divide the work. */
async function startForwarding() {
  const hospital = await startFragileHospital();
  const { a, b, advance } = hospital;
  let turn = 0;
  await eventually(async () => {
    const at = advance(1000);
    const observations = patients("busy", 150).flatMap((id) => readings(id, at, { POTASSIUM: 4 }));
    await [a, b][turn++ % 2].client.scoring.ingest({ observations, omitScores: true });
    return [a, b].every(({ engine }) => engine.parts.forwarder.owners.areAssigned);
  }).toBe(true);
  const { owners, channel } = a.engine.parts.forwarder;
  let next = 0;
  /** Gives a new id that a keeps for itself, or one that it passes to b. */
  const idOwnedBy = async (replica) => {
    let id: string;
    await eventually(() => {
      id = `p${next++}`;
      return owners.areAssigned && (owners.ownerOf(id) === channel.replicaId) === (replica === a);
    }).toBe(true);
    return id;
  };
  return { ...hospital, idOwnedBy };
}

test("replicas that keep colliding pass readings to an owner, and the sender's answer is the same", async () => {
  const { a, b, clock, idOwnedBy } = await startForwarding();
  const [own, passed] = [await idOwnedBy(a), await idOwnedBy(b)];
  const request = (first: string, second: string) => ({
    observations: [
      ...normalSet(first, clock(), { HEART_RATE: 150 }),
      ...readings(second, clock(), { SPO2: 400, POTASSIUM: 7 }),
      ...readings(first, clock(), { HEART_RATE: 150, NO_SUCH_CODE: 1 }),
    ],
  });
  const summary = ({ accepted, duplicates, rejections, scores, alerts }, first: string) => ({
    accepted,
    duplicates,
    rejections: rejections.map(({ index, reason }) => [index, RejectionReason[reason]]),
    scores: scores.map(({ encounterId, news2 }) => `${encounterId === first} ${news2?.total}`).sort(),
    alerts: alerts.map(({ encounterId, rule }) => `${encounterId === first} ${rule}`).sort(),
  });

  const forwarded = summary(await a.client.scoring.ingest(request(passed, own)), passed);
  expect(await metric(a, 'forwarded_requests_total{outcome="answered"}')).toBeGreaterThan(0);
  a.engine.parts.forwarder.stop();
  expect(forwarded).toEqual(summary(await a.client.scoring.ingest(request("x", "y")), "x"));
  expect(forwarded).toMatchObject({
    accepted: 8,
    duplicates: 1,
    rejections: [
      [7, "OUT_OF_RANGE"],
      [10, "UNKNOWN_CODE"],
    ],
  });
  expect(forwarded.alerts).toContain("true threshold:HEART_RATE:high");
});

test("a credential's wards still limit a reading that is forwarded", async () => {
  const { a, b, clock, idOwnedBy } = await startForwarding();
  const encounterId = await idOwnedBy(b);
  await b.client.encounters.admitEncounter({ encounterId, wardId: "north" });
  const { rejections } = await a.engine.ingest(
    { observations: [{ encounterId, code: "POTASSIUM", value: 7, observedAt: clock() }] },
    { actor: "south's feed", wards: ["south"], isClinician: false },
  );
  expect(rejections).toMatchObject([{ reason: "forbidden" }]);
});

test("Once: a reading with no time is stored once and alerts, though its owner's answer is lost", async () => {
  const { a, b, stores, advance, idOwnedBy } = await startForwarding();
  const pager = await listenTo(a.client);
  const encounterId = await idOwnedBy(b);
  b.engine.parts.forwarder.channel.send = () => advance(MINUTE);

  await a.client.scoring.ingest({
    observations: [{ encounterId, code: "POTASSIUM", result: { case: "value", value: 7 } }],
  });
  expect(await metric(a, 'forwarded_requests_total{outcome="taken-back"}')).toBeGreaterThan(0);
  expect(await storedValues(a, encounterId)).toEqual([7]);
  await eventually(() => told(pager)).toEqual([`recorded raised ${encounterId} threshold:POTASSIUM:high`]);
  expect(await sql(stores.databaseUrl, "SELECT id FROM alerts")).toHaveLength(1);
});

test("Cache-free: readings are taken where they arrive when Redis fails during forwarding", async () => {
  const { a, b, redis, clock, idOwnedBy } = await startForwarding();
  const encounterId = await idOwnedBy(b);
  redis.cut();
  const reply = await a.client.scoring.ingest({
    observations: readings(encounterId, clock(), { POTASSIUM: 7 }),
  });
  expect(reply).toMatchObject({ accepted: 1, alerts: [{ rule: "threshold:POTASSIUM:high" }] });
  await eventually(() => a.engine.parts.forwarder.owners.areAssigned).toBe(false);
});
