import { ConnectError } from "@connectrpc/connect";
import { expect, vi } from "vitest";
import type { SubscribeAlertsResponse, WardwatchClient } from "../../src/client/index.js";

type Request = Parameters<WardwatchClient["scoring"]["subscribeAlerts"]>[0];

const WAITING = { timeout: 20_000, interval: 10 };

/** Collects one SubscribeAlerts stream as it comes, with no retries. Resolves on its first message, or its failure. */
export async function listenTo(client: WardwatchClient, request: Request = {}) {
  const messages: SubscribeAlertsResponse[] = [];
  const abort = new AbortController();
  const listener = {
    messages,
    error: undefined as ConnectError | undefined,
    events: () => messages.flatMap(({ message }) => (message.case === "event" ? [message.value] : [])),
    snapshot: () =>
      messages.flatMap(({ message }) => (message.case === "snapshot" ? message.value.alerts : [])),
    heartbeats: () =>
      messages.flatMap(({ message }) => (message.case === "heartbeat" ? [message.value] : [])),
    cursor: () => messages.findLast(({ cursor }) => cursor !== "")?.cursor ?? "",
    close: () => abort.abort(),
  };
  void (async () => {
    try {
      for await (const message of client.scoring.subscribeAlerts(request, { signal: abort.signal }))
        messages.push(message);
    } catch (error) {
      listener.error = ConnectError.from(error);
    }
  })();
  // The global `expect.poll` fails in concurrent tests, once any of them has ended.
  await vi.waitUntil(() => messages.length > 0 || listener.error !== undefined, WAITING);
  return listener;
}

export function eventually<Value>(read: () => Value | Promise<Value>) {
  return expect.poll(read, WAITING);
}
