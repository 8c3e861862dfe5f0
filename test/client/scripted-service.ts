import { once } from "node:events";
import { createSecureServer, createServer, type Http2Session, type SecureServerOptions } from "node:http2";
import type { AddressInfo } from "node:net";
import type { ServiceImpl } from "@connectrpc/connect";
import { connectNodeAdapter } from "@connectrpc/connect-node";
import { onTestFinished } from "vitest";
import { type ConnectOptions, connect, EncounterService, ScoringService } from "../../src/client/index.js";
import { startProxy } from "./proxy.js";

interface Script {
  scoring?: Partial<ServiceImpl<typeof ScoringService>>;
  encounters?: Partial<ServiceImpl<typeof EncounterService>>;
  tls?: SecureServerOptions;
}

/** A gRPC server for answers that the real service gives too rarely to provoke. It returns its port. */
export async function startScripted({ scoring = {}, encounters = {}, tls }: Script) {
  const handler = connectNodeAdapter({
    // Tests find their place in a reply by its text.
    acceptCompression: [],
    routes: (router) => router.service(ScoringService, scoring).service(EncounterService, encounters),
  });
  const server = tls ? createSecureServer(tls, handler) : createServer(handler);
  const sessions: Http2Session[] = [];
  server.on("session", (session) => sessions.push(session));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const session of sessions) session.destroy();
  });
  return (server.address() as AddressInfo).port;
}

export function clientOf(options: ConnectOptions) {
  const client = connect(options);
  onTestFinished(() => client.close());
  return client;
}

export async function proxyTo(port: number) {
  const proxy = await startProxy(port);
  onTestFinished(() => proxy.close());
  return proxy;
}

/** Reads up to the next update of a type, and leaves the stream open. */
export async function nextOf<Update extends { type: string }, Type extends Update["type"]>(
  updates: AsyncIterator<Update>,
  type: Type,
  passed: Update[] = [],
) {
  for (;;) {
    const { done, value } = await updates.next();
    if (done) throw new Error(`the stream ended before a ${type}`);
    if (value.type === type) return value as Extract<Update, { type: Type }>;
    passed.push(value);
  }
}
