import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect as connectTcp, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { onTestFinished } from "vitest";
import { AccessService, type Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { ScoringService } from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { narrowWards, requireWard } from "../../src/api/access/caller.js";
import { type ApiOptions, serveApi } from "../../src/api/access/serve-api.js";
import { implement, type Route } from "../../src/api/rpc.js";
import type { Listener } from "../../src/api/transport/listen.js";
import { Tls, type TlsFiles } from "../../src/api/transport/tls.js";
import { PostgresAccessLog } from "../../src/postgres/access-log.js";
import { Database } from "../../src/postgres/database.js";
import { PostgresKeys } from "../../src/postgres/keys.js";
import { createMigratedStores } from "../support/servers.js";
import { connect, idleStream, type Protocol, recordingLog } from "../transport/fixtures.js";

export const ADMIN_KEY = "a-test-key-of-at-least-32-characters";

const done = async () => ({});
const rpcs = implement(ScoringService, {
  ingest: { role: "ingest", handle: done },
  closeAlert: { role: "clinician", handle: done },
  calculate: { role: ["ingest", "read"], handle: done },
  listCodes: { role: "any", handle: done },
  listRejections: { role: "read", allWards: true, handle: done },
  subscribeAlerts: { role: "read", handle: idleStream },
  getScores: {
    role: "read",
    async handle({ encounterId }, call) {
      requireWard(call.caller, encounterId.split("/")[0]!);
      call.noteRead(encounterId);
      return {};
    },
  },
  listAlerts: {
    role: "read",
    async handle({ wardIds }, call) {
      const wards = narrowWards(call.caller, wardIds);
      call.noteRead(wards);
      return { nextPageToken: wards?.join() ?? "all" };
    },
  },
});

const routes: Route[] = [
  { method: "GET", path: "/public", role: "public", handle: (_request, response) => void response.end() },
  {
    method: "GET",
    path: "/patient/*",
    role: "read",
    handle(request, response, call) {
      call.noteRead(decodeURIComponent(request.url!.slice("/patient/".length)));
      response.end(call.caller.name);
    },
  },
];

export async function migratedDatabase() {
  const stores = await createMigratedStores();
  onTestFinished(() => stores.drop());
  return stores.databaseUrl;
}

export function openDatabase(url: string) {
  const database = Database.open(url, recordingLog().log);
  onTestFinished(() => database.close());
  return database;
}

/** A replica with small handlers, whose encounter ids are "WARD/NUMBER". */
export async function replica(
  databaseUrl: string,
  options: Partial<Omit<ApiOptions, "tls">> & { tls?: TlsFiles } = { adminKey: ADMIN_KEY },
) {
  const { lines, log } = recordingLog();
  const database = openDatabase(databaseUrl);
  const tls = await Tls.open(options.tls, log);
  onTestFinished(() => tls?.close());
  const listener = await serveApi({
    host: "127.0.0.1",
    grpcPort: 0,
    httpPort: 0,
    graceMs: 100,
    clock: () => Date.now(),
    keys: new PostgresKeys(database),
    accessLog: new PostgresAccessLog(database),
    rpcs,
    routes,
    log,
    ...options,
    tls,
  });
  onTestFinished(() => listener.close());
  return { ...listener, lines };
}

export function access(listener: Listener, token?: string, protocol: Protocol = "grpc") {
  return connect(AccessService, listener, protocol, { token });
}

export async function createKey(listener: Listener, name: string, role: Role, wardIds: string[] = []) {
  return (await access(listener, ADMIN_KEY).createKey({ name, roles: [role], wardIds })).secret;
}

export function roleMapFile(content: string | Buffer = "groups: { Nurses: { role: read, wards: all } }") {
  const folder = mkdtempSync(join(tmpdir(), "wardwatch-role-map-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "roles.yaml"), content);
  return join(folder, "roles.yaml");
}

/** A way to the database that can be cut and mended. */
export async function databaseLink(databaseUrl: string) {
  const { host, port, user, password, database } = new pg.Client({ connectionString: databaseUrl });
  const sockets = new Set<Socket>();
  let up = true;
  const server = createServer((near) => {
    if (!up) return void near.destroy();
    const far = connectTcp(host.startsWith("/") ? { path: `${host}/.s.PGSQL.${port}` } : { host, port });
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    up = false;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `postgres://${user}:${encodeURIComponent(password ?? "")}@${address}/${database}`,
    cut,
    mend: () => {
      up = true;
    },
  };
}
