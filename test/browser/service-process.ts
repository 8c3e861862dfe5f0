import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect as connectSocket, createServer, type Socket } from "node:net";
import { setTimeout } from "node:timers/promises";
import { inject } from "vitest";
import { connect } from "../../src/client/index.js";
import { createMigratedStores } from "../support/servers.js";

const POLL_MS = 100;

async function listen(server: ReturnType<typeof createServer>) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

async function freePorts() {
  const servers = [createServer(), createServer()];
  const ports = await Promise.all(servers.map(listen));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Stands between the service and PostgreSQL, so that one service can lose it and other tests keep it. */
async function relayTo(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const [host, port] = [decodeURIComponent(url.hostname), Number(url.port)];
  const target = host.startsWith("/") ? { path: `${host}/.s.PGSQL.${port}` } : { host, port };
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connectSocket(target);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from.on("error", () => {}).on("close", () => to.destroy()));
      from.pipe(to);
    }
  });

  url.host = `127.0.0.1:${await listen(server)}`;
  function setCut(cut: boolean) {
    isCut = cut;
    if (cut) for (const socket of sockets) socket.destroy();
  }
  return { url: url.href, setCut, close: () => server.close() };
}

/** `wardwatch serve` as a process of its own, on a new database and on ports that outlast a restart. */
export async function startServiceProcess(adminKey?: string) {
  const stores = await createMigratedStores();
  const relay = await relayTo(stores.databaseUrl);
  const [grpcPort, httpPort] = await freePorts();
  const origin = `http://127.0.0.1:${httpPort}`;
  const client = connect({ address: `127.0.0.1:${grpcPort}`, token: adminKey });
  const env = {
    PATH: process.env.PATH,
    DATABASE_URL: relay.url,
    REDIS_URL: stores.redisUrl,
    WARDWATCH_REDIS_PREFIX: stores.redisPrefix,
    WARDWATCH_GRPC_PORT: `${grpcPort}`,
    WARDWATCH_HTTP_PORT: `${httpPort}`,
    WARDWATCH_ADMIN_KEY: adminKey,
  };
  let child: ChildProcess;
  const hasExited = () => child.exitCode !== null || child.signalCode !== null;

  async function start() {
    let output = "";
    child = spawn(process.execPath, [...inject("command"), "serve"], { env });
    for (const stream of [child.stdout!, child.stderr!]) stream.on("data", (text) => (output += text));
    while (!(await fetch(`${origin}/health/ready`).catch(() => undefined))?.ok) {
      if (hasExited()) throw new Error(`The service did not start:\n${output}`);
      await setTimeout(POLL_MS);
    }
  }

  async function kill() {
    if (hasExited()) return;
    child.kill("SIGKILL");
    await once(child, "exit");
  }

  await start();
  return {
    origin,
    client,
    start,
    kill,
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),
    cutDatabase: () => relay.setCut(true),
    restoreDatabase: () => relay.setCut(false),
    async stop() {
      client.close();
      await kill();
      relay.close();
      await stores.drop();
    },
  };
}

export type ServiceProcess = Awaited<ReturnType<typeof startServiceProcess>>;
