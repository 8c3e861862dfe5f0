import { expect, onTestFinished, test } from "vitest";
import { eventually, listenTo } from "../support/listener.js";
import { readings } from "../support/readings.js";
import { startHospital } from "../support/service.js";
import { expectUnavailable, startFragileHospital, told } from "./fixtures.js";

/** Redis delivers in order, so a replica that has heard this has heard all that was published before. */
async function hearFromItself({ engine }) {
  const { channel } = engine.parts.forwarder;
  await eventually(() => channel.subscriber.status).toBe("ready");
  let isHeard = false;
  channel.onBroadcast((text) => (isHeard ||= text === "marker"));
  await eventually(() => {
    channel.broadcast("marker");
    return isHeard;
  }).toBe(true);
}

test("Durable: no reading is forwarded to another deployment that has the same Redis and prefix", async () => {
  const { a, b, stores } = await startFragileHospital();
  const other = await startHospital({ redisPrefix: stores.redisPrefix });
  onTestFinished(() => other.stop());
  await Promise.all([a, b, other.first].map(hearFromItself));

  a.engine.parts.forwarder.channel.broadcast("begin");
  await eventually(() => a.engine.parts.forwarder.owners.areAssigned).toBe(true);
  await hearFromItself(other.first);
  expect(other.first.engine.parts.forwarder.owners.areAssigned).toBe(false);
});

test("no provisional alert reaches a deployment that has another database of the same Redis", async () => {
  const { a, b, stores, clock, losePostgres } = await startFragileHospital();
  const redisUrl = Object.assign(new URL(stores.redisUrl), { pathname: "/1" }).href;
  const other = await startHospital({ redisPrefix: stores.redisPrefix, redisUrl });
  onTestFinished(() => other.stop());
  const pager = await listenTo(b.client);
  const overheard: string[] = [];
  const { subscriber } = other.first.engine.parts.forwarder.channel;
  subscriber.on("message", (channel: string) => channel.endsWith("notices") && overheard.push(channel));
  await hearFromItself(other.first);

  await losePostgres();
  await expectUnavailable(a, { observations: readings("p", clock(), { POTASSIUM: 7 }) });
  await eventually(() => told(pager)).toEqual(["provisional raised p threshold:POTASSIUM:high"]);
  await hearFromItself(other.first);
  expect(overheard).toEqual([]);
});
