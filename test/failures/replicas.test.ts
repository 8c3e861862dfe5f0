import { Code, ConnectError } from "@connectrpc/connect";
import { pino } from "pino";
import { describe, expect, test } from "vitest";
import { connect } from "../../src/client/index.js";
import { eventually, listenTo } from "../support/listener.js";
import { normalSet, readings } from "../support/readings.js";
import { startFragileHospital, told } from "./fixtures.js";

describe("Gapless", () => {
  test("a replica that is stopped ends its streams, and they resume on another with nothing missed", async () => {
    const { a, b, addReplica, clock } = await startFragileHospital();
    const raise = (id: string) =>
      b.client.scoring.ingest({ observations: readings(id, clock(), { POTASSIUM: 7 }) });
    const client = connect({ address: a.address });
    const before = await listenTo(client);
    await raise("e1");
    await eventually(() => told(before)).toHaveLength(1);
    await a.stop();
    await eventually(() => before.error?.code).toBe(Code.Unavailable);
    client.close();
    await raise("e2");
    for (const replica of [b, await addReplica()]) {
      const after = await listenTo(replica.client, { cursor: before.cursor() });
      await eventually(() => told(after)).toEqual(["recorded raised e2 threshold:POTASSIUM:high"]);
    }
  });

  test("a subscriber that stops reading is told why it was dropped, delays nobody, and can resume", async () => {
    const { a, addReplica, clock } = await startFragileHospital();
    const warnings: string[] = [];
    const log = pino({ level: "info" }, { write: (line) => warnings.push(line) });
    const strict = await addReplica({ stallMs: 300, log });
    const healthy = await listenTo(a.client, { includeScores: true });
    const stream = strict.client.scoring.subscribeAlerts({ includeScores: true })[Symbol.asyncIterator]();
    await stream.next();
    const patients = Array.from({ length: 1000 }, (_, index) => `e${index}`);
    await a.client.ingest({
      observations: patients.flatMap((id) => normalSet(id, clock())),
      omitScores: true,
    });
    const scoreCursors = (messages: typeof healthy.messages) =>
      messages.filter(({ message }) => message.case === "scores").map(({ cursor }) => cursor);
    await eventually(() => scoreCursors(healthy.messages).length).toBe(patients.length);
    await eventually(() => warnings.join()).toMatch(/stopped reading/);

    const read: typeof healthy.messages = [];
    const error = await (async () => {
      for (let next = await stream.next(); !next.done; next = await stream.next()) read.push(next.value);
    })().catch(ConnectError.from);
    expect(error).toMatchObject({
      code: Code.ResourceExhausted,
      rawMessage: expect.stringContaining("unread"),
    });
    const resumed = await listenTo(a.client, { includeScores: true, cursor: read.at(-1)!.cursor });
    await eventually(() => scoreCursors([...read, ...resumed.messages])).toEqual(
      scoreCursors(healthy.messages),
    );
  });
});
