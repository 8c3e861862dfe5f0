import { Code, ConnectError } from "@connectrpc/connect";
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { TcpProxy } from "../../drill/stage/proxy.js";
import { AlertEventKind } from "../../src/client/index.js";
import { parseRedisUrl } from "../../src/redis/url.js";
import type { ServiceOptions } from "../../src/service/start.js";
import { eventually, type listenTo } from "../support/listener.js";
import { createMigratedStores } from "../support/servers.js";
import { type Replica, startReplica } from "../support/service.js";

export type Listener = Awaited<ReturnType<typeof listenTo>>;
type IngestRequest = Parameters<Replica["client"]["scoring"]["ingest"]>[0];

async function behindProxy(url: string, target: Parameters<typeof TcpProxy.to>[0]) {
  const proxy = await TcpProxy.to(target);
  const proxied = new URL(url);
  proxied.host = `127.0.0.1:${proxy.port}`;
  proxied.searchParams.delete("path");
  return { proxy, url: proxied.href };
}

/** Replicas in this process, on a clock that the test moves, with a network to PostgreSQL and Redis that it can break. */
export async function startFragileHospital(options: Partial<ServiceOptions> = {}) {
  const stores = await createMigratedStores();
  const { host, port } = new pg.Client({ connectionString: stores.databaseUrl });
  const postgres = await behindProxy(
    stores.databaseUrl,
    host.startsWith("/") ? { path: `${host}/.s.PGSQL.${port}` } : { host, port },
  );
  const address = parseRedisUrl(stores.redisUrl);
  const redis = await behindProxy(
    stores.redisUrl,
    address.path ? { path: address.path } : { host: address.host, port: address.port! },
  );
  const replicas: Replica[] = [];
  let now = Math.floor(Date.now() / 60_000) * 60_000;
  const clock = () => now;

  onTestFinished(async () => {
    await Promise.all(replicas.map((replica) => replica.stop()));
    postgres.proxy.close();
    redis.proxy.close();
    await stores.drop();
    expect(replicas.flatMap(({ errors }) => errors).filter((line) => "stack" in line)).toEqual([]);
  });

  async function addReplica(own: Partial<ServiceOptions> = {}) {
    const urls = { databaseUrl: postgres.url, redisUrl: redis.url, redisPrefix: stores.redisPrefix };
    const replica = await startReplica(urls, { clock, ...options, ...own });
    replicas.push(replica);
    return replica;
  }

  const allAre = (degraded: boolean, which: Replica[]) =>
    eventually(() => which.every(({ engine }) => engine.availability.degraded === degraded)).toBe(true);
  const [a, b] = await Promise.all([addReplica(), addReplica()]);
  return {
    a,
    b,
    stores,
    postgres: postgres.proxy,
    redis: redis.proxy,
    addReplica,
    clock,
    advance: (durationMs: number) => (now += durationMs),
    async losePostgres(which = [a, b]) {
      await Promise.all(which.map(({ engine }) => engine.eventLog.catchUp()));
      postgres.proxy.cut();
      await allAre(true, which);
    },
    async regainPostgres(which = [a, b]) {
      postgres.proxy.open();
      await allAre(false, which);
    },
  };
}

export function statusOf(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => "OK",
    (error) => Code[ConnectError.from(error).code],
  );
}

export async function expectUnavailable(replica: Pick<Replica, "client">, request: IngestRequest) {
  expect(await statusOf(replica.client.scoring.ingest(request))).toBe("Unavailable");
}

/** Such as "provisional raised e1 threshold:HEART_RATE:high". */
export function told(listener: Listener): string[] {
  return listener
    .events()
    .map(
      ({ kind, alert }) =>
        `${alert!.provisional ? "provisional" : "recorded"} ${AlertEventKind[kind].toLowerCase()} ${alert!.encounterId} ${alert!.rule}`,
    );
}

export async function storedValues(replica: Replica, encounterId: string) {
  const stored = await replica.history.listObservations({
    encounterId,
    filters: [{ from: -Infinity, to: Infinity }],
    after: { at: -Infinity, ordinal: 0 },
    limit: 1_000_000,
  });
  return stored.map(({ value }) => value).sort((x, y) => x! - y!);
}

export async function sql(connectionString: string, text: string) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}
