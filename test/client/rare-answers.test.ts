import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { Code, ConnectError, connect } from "../../src/client/index.js";
import { createCertificates } from "../support/certificates.js";
import { clientOf, nextOf, proxyTo, startScripted } from "./scripted-service.js";

const pulse = { observations: [{ encounterId: "e", code: "HEART_RATE" }] };
const part = (ids: string[], cursor = "") => ({
  cursor,
  message: { case: "snapshot" as const, value: { alerts: ids.map((id) => ({ id })), more: !cursor } },
});
const heartbeat = (degraded: boolean) => ({ message: { case: "heartbeat" as const, value: { degraded } } });

async function scripted(script, options = {}) {
  return clientOf({ address: `127.0.0.1:${await startScripted(script)}`, ...options });
}

test("a full queue and UNAVAILABLE are retried with the same time, and the caller's objects are untouched", async () => {
  const refusals = [Code.ResourceExhausted, Code.Unavailable];
  const times = [];
  const ingest = ({ observations }) => {
    times.push(observations[0].observedAt);
    if (refusals.length > 0) throw new ConnectError("busy", refusals.shift());
    return { accepted: 1 };
  };
  const client = await scripted({ scoring: { ingest } });
  expect((await client.ingest(pulse)).accepted).toBe(1);
  expect(times[0]).toBeDefined();
  expect(times).toEqual([times[0], times[0], times[0]]);
  expect(pulse.observations[0]).not.toHaveProperty("observedAt");
});

test.each([Code.PermissionDenied, Code.InvalidArgument, Code.Internal])(
  "ingest does not retry status %i",
  async (code) => {
    let calls = 0;
    const ingest = () => {
      calls++;
      throw new ConnectError("no", code);
    };
    const client = await scripted({ scoring: { ingest } });
    await expect(client.ingest(pulse)).rejects.toMatchObject({ code, rawMessage: "no" });
    expect(calls).toBe(1);
  },
);

test("a snapshot's parts are joined, and those of one that broke off are dropped", async () => {
  let calls = 0;
  async function* subscribeAlerts() {
    if (calls++ === 0) {
      yield part(["stale"]);
      throw new ConnectError("shutting down", Code.Unavailable);
    }
    yield* [part(["a", "b"]), part(["c"], "c1")];
  }
  const client = await scripted({ scoring: { subscribeAlerts } });
  const { alerts, cursor } = await nextOf(client.subscribe(), "snapshot");
  expect([alerts.map((alert) => alert.id), cursor]).toEqual([["a", "b", "c"], "c1"]);
});

test("a board's parts are joined, and a new stream starts it afresh", async () => {
  const change = (ids, rest) => ({
    message: { case: "change", value: { entries: ids.map((encounterId) => ({ encounterId })), ...rest } },
  });
  const streams = [
    [
      change(["a"], { reset: true, more: true }),
      change(["b"], {}),
      change(["c"], { removedEncounterIds: ["a"] }),
    ],
    [change(["d"], { reset: true })],
  ];
  async function* watchBoard() {
    yield* streams.shift() ?? [];
  }
  const updates = (await scripted({ encounters: { watchBoard } })).watchBoard();
  for (const ids of [["a", "b"], ["b", "c"], ["d"]]) {
    expect((await nextOf(updates, "board")).entries.map((entry) => entry.encounterId)).toEqual(ids);
  }
});

test("each change of connection state is reported once", async () => {
  async function* subscribeAlerts() {
    yield* [part([], "c1"), heartbeat(true), heartbeat(true), heartbeat(false)];
  }
  const updates = (await scripted({ scoring: { subscribeAlerts } })).subscribe();
  for (const state of ["connected", "degraded", "connected", "lost", "connected"]) {
    expect((await nextOf(updates, "connection")).state).toBe(state);
  }
});

test("a token that expires in mid-stream is asked for again, and a refused one ends the loop", async () => {
  const seen = [];
  async function* subscribeAlerts(_request, { requestHeader }) {
    if (seen.push(requestHeader.get("authorization")) === 1) yield part([], "c1");
    throw new ConnectError("expired", Code.Unauthenticated);
  }
  const client = await scripted({ scoring: { subscribeAlerts } }, { token: async () => `t${seen.length}` });
  await expect(nextOf(client.subscribe(), "event")).rejects.toMatchObject({ code: Code.Unauthenticated });
  expect(seen).toEqual(["Bearer t0", "Bearer t1"]);
});

test("a named subscription whose confirmation is out of range starts again with a snapshot", async () => {
  let forgotten = false;
  async function* subscribeAlerts(_request, { signal }) {
    yield forgotten ? part(["a"], "c2") : { ...heartbeat(false), cursor: "c1" };
    await once(signal, "abort");
  }
  const confirmEvents = () => {
    throw new ConnectError("restored", Code.OutOfRange);
  };
  const deleteSubscription = ({ name }) => {
    forgotten = name === "pager";
    return {};
  };
  const client = await scripted({ scoring: { subscribeAlerts, confirmEvents, deleteSubscription } });
  const before = [];
  await nextOf(client.subscribe({ name: "pager" }), "snapshot", before);
  expect(before.map((update) => update.type)).toEqual(["connection", "heartbeat", "restart", "connection"]);
});

test("a named subscription gets provisional alerts while confirmations cannot be recorded", async () => {
  async function* subscribeAlerts(_request, { signal }) {
    yield { ...heartbeat(true), cursor: "c1" };
    yield { message: { case: "event", value: { alert: { provisional: true } } } };
    await once(signal, "abort");
  }
  const confirmEvents = () => {
    throw new ConnectError("the database is down", Code.Unavailable);
  };
  const client = await scripted({ scoring: { subscribeAlerts, confirmEvents } });
  const { event } = await nextOf(client.subscribe({ name: "pager" }), "event");
  expect(event.alert.provisional).toBe(true);
});

test("a connection cut inside a message is retried", async () => {
  const rejections = [{ message: `${"x".repeat(200_000)}the end` }];
  const proxy = await proxyTo(await startScripted({ scoring: { ingest: () => ({ rejections }) } }));
  proxy.cutAt("service", "the end");
  const response = await clientOf({ address: proxy.address }).ingest(pulse);
  expect([proxy.cuts(), response.rejections.length]).toEqual([1, 1]);
});

test("mutual TLS works, and a certificate that is not trusted fails without a retry", async () => {
  const { ca, server, client, remove } = createCertificates();
  onTestFinished(remove);
  const tls = { ca: ca.cert, cert: client.cert, key: client.key };
  const port = await startScripted({
    scoring: { ingest: () => ({ accepted: 1 }) },
    tls: { ca: ca.cert, cert: server.cert, key: server.key, requestCert: true, rejectUnauthorized: true },
  });
  const address = `127.0.0.1:${port}`;
  expect((await clientOf({ address, tls }).ingest(pulse)).accepted).toBe(1);
  const retries = [];
  const untrusting = clientOf({ address, tls: true }).ingest(pulse, {
    onRetry: (error) => retries.push(error),
  });
  await expect(untrusting).rejects.toThrow(/certificate/);
  expect(retries).toEqual([]);
});

test("a bad address or token is named, and the token is not repeated", async () => {
  for (const address of ["http://127.0.0.1:50051", "127.0.0.1", "", []]) {
    expect(() => connect({ address })).toThrow(/^address: /);
  }
  const client = await scripted({}, { token: "sec\nret" });
  await expect(client.ingest(pulse)).rejects.toMatchObject({
    rawMessage: "token: expected printable ASCII with no spaces",
  });
});
