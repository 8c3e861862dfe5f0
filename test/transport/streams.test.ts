import { once } from "node:events";
import { create, toBinary } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import {
  IngestStreamRequestSchema,
  SubscribeAlertsResponseSchema,
} from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import type { Call } from "../../src/api/rpc.js";
import { Refusal } from "../../src/encounter/refusal.js";
import {
  asBytes,
  drain,
  idleStream,
  opened,
  outcome,
  PORTS,
  PROTOCOLS,
  rawGrpc,
  scoring,
  serve,
} from "./fixtures.js";

function idle(signals: AbortSignal[]) {
  const handle = (_request: unknown, { signal }: Call) => {
    signals.push(signal);
    return idleStream();
  };
  return { subscribeAlerts: { role: "read", handle } } as const;
}

test.each(PROTOCOLS)("%s: a stream gives its messages in order, and then its status", async (protocol) => {
  const server = await serve({
    subscribeAlerts: {
      role: "read",
      async *handle({ cursor }) {
        for (let index = 0; index < 1000; index++) yield { cursor: String(index) };
        if (cursor) throw new Refusal("out-of-range", "start again");
      },
    },
  });
  const client = scoring(server, protocol);
  const cursors = (await drain(client.subscribeAlerts({}))).map(({ cursor }) => Number(cursor));
  expect(cursors).toEqual([...Array(1000).keys()]);
  expect(await outcome(drain(client.subscribeAlerts({ cursor: "old" })))).toBe("OutOfRange: start again");
  expect(await outcome(drain(client.subscribeAlerts({ cursor: "\0" })))).toMatch(/^InvalidArgument: cursor/);
});

describe.each(PORTS)("%s", (protocol) => {
  test("a client that leaves aborts the signal and frees its place", async () => {
    const signals: AbortSignal[] = [];
    const server = await serve(idle(signals), { maxStreams: 1 });
    const client = scoring(server, protocol);
    const leave = new AbortController();
    const first = await opened(client.subscribeAlerts({}, { signal: leave.signal }));
    expect(await outcome(opened(client.subscribeAlerts({})))).toBe(
      "ResourceExhausted: a credential may hold 1 streams open",
    );
    expect(signals[0]!.aborted).toBe(false);
    leave.abort();
    await outcome(drain(first));
    await expect.poll(() => signals[0]!.aborted).toBe(true);
    expect(await outcome(opened(client.subscribeAlerts({})))).toBe("ok");
    expect(server.calls).toContain("ScoringService/SubscribeAlerts canceled");
  });

  test("a handler that gives up on its signal is not logged as a bug", async () => {
    const server = await serve({
      subscribeAlerts: {
        role: "read",
        async *handle(_request, { signal }) {
          yield {};
          await once(process, "never", { signal });
        },
      },
    });
    const ended = outcome(drain(await opened(scoring(server, protocol).subscribeAlerts({}))));
    await server.close();
    expect(await ended).toMatch(/^Unavailable/);
    expect(server.lines).toEqual([]);
  });

  test("a client that stops reading holds the handler back, and is dropped with a clear status", async () => {
    const message = { cursor: "x".repeat(10_000) };
    let yielded = 0;
    let cleanedUp = false;
    async function* handle() {
      try {
        for (; yielded < 20_000; yielded++) yield message;
      } finally {
        cleanedUp = true;
      }
    }
    const server = await serve({ subscribeAlerts: { role: "read", handle } }, { stallMs: 300 });
    const stream = await opened(scoring(server, protocol).subscribeAlerts({}));
    await expect.poll(() => cleanedUp).toBe(true);
    // Over HTTP/1.1 the kernel's socket buffers take some megabytes first.
    expect(yielded).toBeLessThan(protocol === "grpc" ? 100 : 5000);
    expect(await outcome(drain(stream))).toMatch(/^ResourceExhausted: the stream went unread/);
  });

  test("closing ends streams with UNAVAILABLE and lets a unary call finish", async () => {
    const signals: AbortSignal[] = [];
    let finish: ((response: object) => void) | undefined;
    const handle = () =>
      new Promise<object>((resolve) => {
        finish = resolve;
      });
    const server = await serve(
      { ...idle(signals), listCodes: { role: "read", handle } },
      { graceMs: 600_000 },
    );
    const client = scoring(server, protocol);
    const stream = await opened(client.subscribeAlerts({}));
    const unary = outcome(client.listCodes({}));
    await expect.poll(() => finish).toBeDefined();
    const closed = server.close();
    expect(await outcome(drain(stream))).toBe("Unavailable: this replica is stopping; try again");
    expect(signals[0]!.aborted).toBe(true);
    finish!({});
    expect(await unary).toBe("ok");
    await closed;
  });

  test("closing cuts off a call that outlasts the grace", async () => {
    let started = false;
    const handle = () =>
      new Promise<object>(() => {
        started = true;
      });
    const server = await serve({ listCodes: { role: "read", handle } });
    const unary = outcome(scoring(server, protocol).listCodes({}));
    await expect.poll(() => started).toBe(true);
    await server.close();
    expect(await unary).not.toBe("ok");
  });
});

test("a message shared by many subscribers is serialised once", async () => {
  const shared = { cursor: "shared" };
  let encoded = 0;
  const server = await serve({
    subscribeAlerts: {
      role: "read",
      async *handle() {
        yield shared;
      },
      encode(response) {
        encoded++;
        return toBinary(SubscribeAlertsResponseSchema, create(SubscribeAlertsResponseSchema, response));
      },
    },
  });
  const client = scoring(server, "grpc");
  const received = await Promise.all(Array.from({ length: 50 }, () => drain(client.subscribeAlerts({}))));
  expect(received.flat().map(({ cursor }) => cursor)).toEqual(Array(50).fill("shared"));
  expect(encoded).toBe(1);
});

test("a bidirectional stream is read no faster than its handler takes it, and loses nothing", async () => {
  let resume!: () => void;
  const resumed = new Promise<void>((resolve) => {
    resume = resolve;
  });
  const server = await serve({
    listCodes: { role: "read", handle: async () => ({}) },
    ingestStream: {
      role: "ingest",
      async *handle(requests) {
        for await (const { sequence } of requests) {
          yield { sequence };
          await resumed;
        }
      },
    },
  });
  const client = rawGrpc(server);
  const stream = client.makeBidiStreamRequest("/wardwatch.v1.ScoringService/IngestStream", asBytes, asBytes);
  const batch = create(IngestStreamRequestSchema, { observations: [{ code: "x".repeat(50_000) }] });
  let written = 0;
  for (let index = 0; index < 100; index++)
    stream.write(Buffer.from(toBinary(IngestStreamRequestSchema, batch)), () => written++);
  stream.end();
  await once(stream, "readable");
  // Each round trip on the same connection is a chance for more batches to get through.
  for (let trip = 0; trip < 100; trip++)
    await new Promise((resolve) =>
      client.makeUnaryRequest(
        "/wardwatch.v1.ScoringService/ListCodes",
        asBytes,
        asBytes,
        Buffer.alloc(0),
        resolve,
      ),
    );
  expect(written).toBeLessThan(10);
  resume();
  expect(await drain(stream[Symbol.asyncIterator]())).toHaveLength(100);
});

test("closing ends a gateway's open stream without waiting for it", async () => {
  let cleanedUp = false;
  async function* handle(requests: AsyncIterable<unknown>) {
    try {
      for await (const _ of requests) yield {};
    } finally {
      cleanedUp = true;
    }
  }
  const server = await serve({ ingestStream: { role: "ingest", handle } }, { graceMs: 600_000 });
  const stream = rawGrpc(server).makeBidiStreamRequest(
    "/wardwatch.v1.ScoringService/IngestStream",
    asBytes,
    asBytes,
  );
  stream.write(Buffer.alloc(0));
  await once(stream, "data");
  const failed = once(stream, "error");
  await server.close();
  expect(await failed).toMatchObject([{ code: 14, details: "this replica is stopping; try again" }]);
  expect(cleanedUp).toBe(true);
});
