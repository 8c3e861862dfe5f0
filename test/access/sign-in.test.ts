import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { AccessKind, AccessService, Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { ScoringService } from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { signInRoutes } from "../../src/api/access/sign-in/routes.js";
import type { SignInSettings } from "../../src/api/access/sign-in/settings.js";
import { examineSignIn } from "../../src/cli/doctor/sign-in.js";
import type { Context } from "../../src/engine/context.js";
import { PostgresHosts } from "../../src/postgres/connect.js";
import { migrate } from "../../src/postgres/migrate.js";
import { startSignIn } from "../../src/service/sign-in.js";
import { CLIENT, type IdentityProvider, startIdentityProvider } from "../support/identity-provider.js";
import { eventually } from "../support/listener.js";
import { HOUR, MINUTE } from "../support/readings.js";
import { createStores, type Stores } from "../support/servers.js";
import { drain, opened, outcome, recordingLog } from "../transport/fixtures.js";
import {
  ADMIN_KEY,
  access,
  createKey,
  databaseLink,
  openDatabase,
  replica,
  roleMapFile,
} from "./fixtures.js";
import { PUBLIC_URL, Visitor } from "./visitor.js";

const BOARD = `${PUBLIC_URL}/`;
const SESSION = "__Host-wardwatch-session";

let stores: Stores;
let provider: IdentityProvider;
let nowMs = Date.now();
let people = 0;

beforeAll(async () => {
  [stores, provider] = await Promise.all([createStores(), startIdentityProvider([PUBLIC_URL])]);
  await migrate(new PostgresHosts(stores.databaseUrl), recordingLog().log);
});
beforeEach(() => {
  Object.assign(provider.state, { failing: /^$/, givesRefreshTokens: true, refreshes: 0 });
});
afterAll(() => Promise.all([provider.stop(), stores.drop()]));

async function start(
  { url = stores.databaseUrl, ...own }: Partial<SignInSettings> & { url?: string } = {},
  options = {},
) {
  const { lines, log } = recordingLog();
  const clock = () => nowMs;
  const settings = { ...provider.settingsFor(PUBLIC_URL), ...own };
  const signIn = (await startSignIn(settings, openDatabase(url), { realClock: clock, log } as Context))!;
  onTestFinished(() => signIn.stop());
  const server = await replica(url, {
    adminKey: ADMIN_KEY,
    signIn,
    routes: signInRoutes(signIn),
    clock,
    ...options,
  });
  return { ...server, signIn, lines, sync: () => signIn.sessions.sync() };
}
type Server = Awaited<ReturnType<typeof start>>;

function newPerson(...groups: string[]) {
  const id = `staff-${++people}`;
  provider.setPerson(id, "Siân O'Brien", ...groups);
  return id;
}

async function nurseOn(server: Server) {
  const [id, visitor] = [newPerson("Ward A Nurses"), new Visitor()];
  expect(await visitor.signIn(server, id)).toBe(BOARD);
  const call = (on = server) => outcome(visitor.client(AccessService, on).getCaller({}));
  return { id, visitor, call };
}

const streamOf = async (visitor: Visitor, server: Server) => {
  const stream = await opened(visitor.client(ScoringService, server).subscribeAlerts({}));
  return { ending: outcome(drain(stream)) };
};

/** Moves the clock, and returns once the replicas have made the renewals that came due and heard of each other's. */
async function advance(durationMs: number, ...servers: Server[]) {
  nowMs += durationMs;
  await Promise.all(servers.map((server) => server.sync()));
  await Promise.all(servers.map((server) => server.signIn.sessions.renewer.settled()));
  await Promise.all(servers.map((server) => server.sync()));
}

test("a sign-in works on another replica, and neither its cookie nor its refresh token is stored", async () => {
  const [first, second] = [await start(), await start()];
  const { id, visitor } = await nurseOn(first);
  expect(await visitor.client(AccessService, second).getCaller({})).toMatchObject({
    name: id,
    personName: "Siân O'Brien",
    wardIds: ["A"],
  });
  const cookie = visitor.cookies.get(SESSION)!;
  expect(visitor.setCookies).toContain(`${SESSION}=${cookie}; Path=/; HttpOnly; SameSite=Lax; Secure`);
  const stored = JSON.stringify(await openDatabase(stores.databaseUrl).query("SELECT * FROM sign_ins"));
  const decoded = stored.split(/[^\w-]/).map((part) => Buffer.from(part, "base64url").toString());
  expect(stored).toContain(id);
  expect(provider.refreshTokensOf(id)).toHaveLength(1);
  for (const secret of [cookie, ...provider.refreshTokensOf(id)])
    expect(stored + decoded).not.toContain(secret);
});

test("only the board's own page can use the cookie, or end its sign-in", async () => {
  const sibling = "https://intranet.hospital.test";
  const server = await start({}, { allowedHosts: ["intranet.hospital.test"] });
  const { visitor, call } = await nurseOn(server);
  const { cookie } = visitor.headers;
  const callWith = (headers: object) =>
    outcome(visitor.client(AccessService, server, { cookie, ...headers }).getCaller({}));
  for (const headers of [
    {},
    { origin: sibling },
    { origin: "https://elsewhere.test" },
    { origin: "null" },
    { "sec-fetch-site": "same-site" },
    { "sec-fetch-site": "none" },
    { origin: PUBLIC_URL, "sec-fetch-site": "cross-site" },
  ]) {
    expect(await callWith(headers), JSON.stringify(headers)).toMatch(/^(Unauthenticated|PermissionDenied)/);
    expect((await visitor.post(server, "status", { cookie, ...headers })).session).toBeUndefined();
    await visitor.post(server, "end", { cookie, ...headers });
  }
  expect(visitor.cookies.has(SESSION)).toBe(true);
  expect([await call(), await callWith({ "sec-fetch-site": "same-origin" })]).toEqual(["ok", "ok"]);
});

test("the redirect address comes from the setting, whatever the request says", async () => {
  const { httpPort } = await start();
  const headers = { "x-forwarded-host": "elsewhere.test", forwarded: "host=elsewhere.test;proto=http" };
  const reply = await fetch(`http://127.0.0.1:${httpPort}/sign-in/start?return=//elsewhere.test`, {
    headers,
    redirect: "manual",
  });
  expect(Object.fromEntries(new URL(reply.headers.get("location")!).searchParams)).toMatchObject({
    redirect_uri: `${PUBLIC_URL}/sign-in/callback`,
    code_challenge_method: "S256",
    prompt: "login",
  });
  expect(reply.headers.get("location")).not.toContain("elsewhere");
});

test.each([
  ["state", /state=[\w-]+/, "stale"],
  ["nonce", /nonce=[\w-]+/, "provider"],
  ["code_challenge", /code_challenge=[\w-]+/, "provider"],
])("a changed %s signs nobody in", async (name, pattern, problem) => {
  const [server, visitor] = [await start(), new Visitor()];
  const edit = (url: string) => url.replace(pattern, `${name}=${"x".repeat(43)}`);
  expect(await visitor.signIn(server, newPerson("Informatics"), edit)).toBe(`${BOARD}?problem=${problem}`);
  expect(visitor.cookies.has(SESSION)).toBe(false);
});

test("a person's id and a key's name are never the same", async () => {
  const server = await start();
  await createKey(server, "gateway", Role.INGEST);
  for (const id of ["gateway", "Wardwatch", "admin-key", "mllp:10.0.0.1"]) {
    provider.setPerson(id, "A namesake", "Informatics");
    expect(await new Visitor().signIn(server, id), id).toBe(`${BOARD}?problem=id-taken`);
  }
  await access(server, ADMIN_KEY).revokeKey({ key: "gateway" });
  expect(await new Visitor().signIn(server, "gateway")).toBe(BOARD);
  expect(await outcome(createKey(server, "gateway", Role.READ))).toMatch(/^AlreadyExists.*someone's id/);
  expect(await outcome(createKey(server, "wardwatch", Role.READ))).toMatch(/^InvalidArgument.*reserved/);
});

test("two replicas renew once between them, and take up a change of groups and a removal", async () => {
  const servers = [await start(), await start()] as const;
  const { id, visitor, call } = await nurseOn(servers[0]);
  const stream = await streamOf(visitor, servers[1]);
  await call();
  for (const refreshes of [1, 2]) {
    await advance(5 * MINUTE, ...servers);
    expect(provider.state.refreshes).toBe(refreshes);
  }
  provider.setPerson(id, "Siân Jones", "Ward B Readers");
  await advance(5 * MINUTE, ...servers);
  expect(await stream.ending).toMatch(/^Unauthenticated: your roles have changed/);
  expect(await visitor.client(AccessService, servers[1]).getCaller({})).toMatchObject({
    personName: "Siân Jones",
    roles: [Role.READ],
    wardIds: ["B"],
  });
  provider.removePerson(id);
  await advance(5 * MINUTE, ...servers);
  for (const server of servers) expect(await call(server)).toBe("Unauthenticated: the sign-in has ended");
});

test("a replica that first meets a cookie after its renewal was due renews before it answers", async () => {
  const before = await start();
  const { id, call } = await nurseOn(before);
  await before.signIn.stop();
  provider.setPerson(id, "Siân O'Brien");
  nowMs += 6 * MINUTE;
  const after = await start();
  expect(await call(after)).toMatch(/^Unauthenticated/);
  expect(JSON.stringify(after.lines)).toContain("a person has no role at renewal");
});

test("use keeps a sign-in on every replica, but calls and streams do not", async () => {
  const servers = [await start(), await start()] as const;
  const { id, visitor, call } = await nurseOn(servers[0]);
  const stream = await streamOf(visitor, servers[1]);
  await advance(29 * MINUTE, ...servers);
  await visitor.post(servers[0], "use");
  await advance(0, ...servers);
  await advance(29 * MINUTE, ...servers);
  expect(await call(servers[1])).toBe("ok");
  expect((await visitor.post(servers[1], "status")).session?.idleInMs).toBe(MINUTE);
  await advance(MINUTE, ...servers);
  expect(await stream.ending).toBe("Unauthenticated: the sign-in has ended");
  expect((await visitor.post(servers[0], "use")).session).toBeUndefined();
  const { entries } = await access(servers[0], ADMIN_KEY).listAccessLog({ actor: id });
  expect(entries.map(({ kind, subject, actorName }) => [kind, subject, actorName])).toEqual([
    [AccessKind.SIGNED_OUT, "idle", "Siân O'Brien"],
    [AccessKind.SIGNED_IN, "", "Siân O'Brien"],
  ]);
});

test.each([
  ["its longest life", true, 13 * HOUR],
  ["its ID token, if the provider gives no refresh token", false, 10 * MINUTE],
])("a sign-in ends with %s", async (_, givesRefreshTokens, lastsMs) => {
  provider.state.givesRefreshTokens = givesRefreshTokens;
  const server = await start({ idleMs: 24 * HOUR });
  const { call } = await nurseOn(server);
  await advance(lastsMs - 1, server);
  expect(await call()).toBe("ok");
  nowMs += 1;
  expect(await call()).toMatch(/^Unauthenticated/);
});

test("signing out ends the streams on another replica, and revokes the refresh token", async () => {
  const [first, second] = [await start(), await start()];
  const { id, visitor } = await nurseOn(first);
  const stream = await streamOf(visitor, second);
  const copy = visitor.client(AccessService, first);
  await visitor.post(first, "end");
  expect(visitor.cookies.has(SESSION)).toBe(false);
  expect(await outcome(copy.getCaller({}))).toMatch(/^Unauthenticated/);
  await second.sync();
  expect(await stream.ending).toBe("Unauthenticated: the sign-in has ended");
  await eventually(() => provider.refreshTokensOf(id)).toEqual([]);
});

test.each([
  ["all of it", /./],
  ["its keys, after it has rotated the refresh token", /jwks/],
  ["UserInfo, after it has rotated the refresh token", /me$/],
])("people stay signed in while the provider fails: %s", async (_, failing) => {
  const server = await start();
  const { id, visitor, call } = await nurseOn(server);
  await call();
  provider.state.failing = failing;
  await advance(10 * MINUTE, server);
  expect([await call(), server.signIn.providerWorks]).toEqual(["ok", false]);
  provider.state.failing = /^$/;
  provider.setPerson(id, "Siân O'Brien", "Ward B Readers");
  await advance(MINUTE, server);
  expect((await visitor.client(AccessService, server).getCaller({})).wardIds).toEqual(["B"]);
  expect(server.signIn.providerWorks).toBe(true);
});

test("a failed renewal stops counting against the provider once its sign-in is over", async () => {
  const server = await start();
  const { visitor, call } = await nurseOn(server);
  await call();
  provider.state.failing = /token/;
  await advance(5 * MINUTE, server);
  await visitor.post(server, "end");
  expect(server.signIn.providerWorks).toBe(false);
  await advance(2 * MINUTE, server);
  expect(server.signIn.providerWorks).toBe(true);
});

test("a replica starts while the provider is down, and signs people in when it returns", async () => {
  provider.state.failing = /./;
  const server = await start();
  expect(await new Visitor().signIn(server, "anyone")).toBe(`${BOARD}?problem=provider`);
  provider.state.failing = /^$/;
  expect(await (await nurseOn(server)).call()).toBe("ok");
});

test("sign-ins outlast an outage of PostgreSQL, on every replica, and a sign-out during it holds", async () => {
  const link = await databaseLink(stores.databaseUrl);
  const servers = [await start({ url: link.url }), await start({ url: link.url })] as const;
  const [staying, leaving] = [await nurseOn(servers[0]), await nurseOn(servers[0])];
  const leaversCopy = leaving.visitor.client(AccessService, servers[1]);
  await advance(0, ...servers);
  link.cut();
  await advance(0, ...servers);
  await advance(HOUR, ...servers);
  await staying.visitor.post(servers[0], "use");
  await leaving.visitor.post(servers[0], "end");
  expect(await staying.call(servers[1])).toBe("ok");
  link.mend();
  await advance(0, servers[1]);
  await eventually(async () => {
    await advance(0, ...servers);
    return outcome(leaversCopy.getCaller({}));
  }).toMatch(/^Unauthenticated/);
  await advance(MINUTE, ...servers);
  for (const server of servers) expect(await staying.call(server)).toBe("ok");
});

test("sign-in counts as credentials, and needs an https address behind TLS", async () => {
  const server = await start(
    {},
    { adminKey: undefined, behindTlsProxy: true, keys: { version: async () => "", list: async () => [] } },
  );
  expect(await outcome(access(server).getCaller({}))).toMatch(/^Unauthenticated/);
  await expect(start({ publicUrl: new URL("http://localhost/") }, { behindTlsProxy: true })).rejects.toThrow(
    "WARDWATCH_PUBLIC_URL must be an https URL",
  );
});

test("the doctor checks the settings, the provider, its keys and the client", async () => {
  const settings = {
    WARDWATCH_PUBLIC_URL: PUBLIC_URL,
    WARDWATCH_OIDC_ISSUER: provider.issuer,
    WARDWATCH_OIDC_CLIENT_ID: CLIENT.id,
    WARDWATCH_OIDC_CLIENT_SECRET: CLIENT.secret,
    WARDWATCH_ROLE_MAP: roleMapFile(),
  };
  const examine = async (own = {}) =>
    (await examineSignIn({ ...settings, ...own })).map(({ status, found }) =>
      status === "ok" ? status : found,
    );
  expect(await examineSignIn({})).toEqual([]);
  expect(await examine()).toEqual(["ok", "ok", "ok"]);
  expect(await examine({ WARDWATCH_OIDC_CLIENT_SECRET: "wrong" })).toEqual([
    "ok",
    "ok",
    expect.stringContaining("invalid_client"),
  ]);
  expect(await examine({ WARDWATCH_ROLE_MAP: "" })).toEqual([
    "hospital sign-in also needs WARDWATCH_ROLE_MAP",
  ]);
  expect(await examine({ WARDWATCH_PUBLIC_URL: "http://board.hospital.test" })).toEqual([
    expect.stringContaining("must be an https URL"),
  ]);
  expect(await examine({ WARDWATCH_SIGN_IN_IDLE: "30" })).toEqual([expect.stringContaining("such as 30m")]);
  provider.state.failing = /./;
  expect(await examine()).toEqual([expect.stringContaining("503")]);
});
