import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import type { JwtSettings } from "../../src/api/access/jwt.js";
import { parseRoleMap } from "../../src/api/access/role-map-file.js";
import { drain, opened, outcome, PORTS, scoring } from "../transport/fixtures.js";
import { ADMIN_KEY, access, createKey, migratedDatabase, replica } from "./fixtures.js";

const { publicKey, privateKey } = await generateKeyPair("ES256");
const HOUR_SECONDS = 3600;

function claims(more: object) {
  const exp = Math.floor(Date.now() / 1000) + HOUR_SECONDS;
  return { iss: "idp", aud: "wardwatch", sub: "nurse-1", exp, roles: ["read"], wards: "*", ...more };
}

function sign(more: object = {}, key = privateKey) {
  return new SignJWT(claims(more)).setProtectedHeader({ alg: "ES256" }).sign(key);
}

async function withProvider(
  settings: JwtSettings = {},
  provider: { up: boolean; key?: object } = { up: true },
  options = {},
) {
  provider.key = await exportJWK(publicKey);
  const jwks = createServer((_request, response) =>
    response.writeHead(provider.up ? 200 : 503).end(JSON.stringify({ keys: [provider.key] })),
  );
  await once(jwks.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void jwks.close());
  const jwksUrl = `http://127.0.0.1:${(jwks.address() as AddressInfo).port}`;
  return replica(await migratedDatabase(), {
    ...options,
    jwt: { jwksUrl, issuer: "idp", audience: "wardwatch", ...settings },
  });
}

function skipAhead(seconds: number) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => void vi.useRealTimers());
}

test.each(PORTS)("%s: a JWT gives its subject, roles and wards, until it expires", async (protocol) => {
  const server = await withProvider();
  const token = await sign({ roles: ["read", "porter"], wards: ["icu"] });
  expect(await access(server, token, protocol).getCaller({})).toMatchObject({
    name: "nurse-1",
    roles: [Role.READ],
    wardIds: ["icu"],
  });
  const client = scoring(server, protocol, { token });
  const stream = await opened(client.subscribeAlerts({}));
  skipAhead(HOUR_SECONDS);
  expect(await outcome(drain(stream))).toBe("Unauthenticated: the credential has expired");
  expect(await outcome(client.listCodes({}))).toMatch(/^Unauthenticated/);
});

test("a JWT that is not the provider's, for this service, now, is refused", async () => {
  const server = await withProvider();
  const tokens = {
    none: undefined,
    "other issuer": await sign({ iss: "other" }),
    "other audience": await sign({ aud: "other" }),
    "just expired": await sign({ exp: Math.floor(Date.now() / 1000) - 1 }),
    "not yet": await sign({ nbf: Math.floor(Date.now() / 1000) + 600 }),
    "no expiry": await sign({ exp: undefined }),
    "no subject": await sign({ sub: undefined }),
    "NUL in subject": await sign({ sub: "a\0" }),
    "other signer": await sign({}, (await generateKeyPair("ES256")).privateKey),
    unsigned: new UnsecuredJWT(claims({})).encode(),
    malformed: "a.b.c",
  };
  for (const [fault, token] of Object.entries(tokens))
    expect(await outcome(access(server, token).getCaller({})), fault).toMatch(/^Unauthenticated/);
});

test("claims can be named by a path or a URL, and a named wards claim must be there", async () => {
  const wardsClaim = "https://hospital.test/wards";
  const server = await withProvider({ rolesClaim: "realm_access.roles", wardsClaim });
  const caller = async (wards: unknown) =>
    access(server, await sign({ realm_access: { roles: ["ingest"] }, [wardsClaim]: wards })).getCaller({});
  expect(await caller("ward 4")).toMatchObject({ roles: [Role.INGEST], wardIds: ["ward 4"] });
  expect(await caller(["*"])).toMatchObject({ wardIds: [] });
  for (const wards of [undefined, [], null, 4])
    expect(await outcome(caller(wards))).toMatch(/^PermissionDenied.*names no ward/);
});

test("a provider that is away is UNAVAILABLE until its keys are known, and no trouble afterwards", async () => {
  const provider = { up: false };
  const server = await withProvider({}, provider);
  const signIn = async () => outcome(access(server, await sign()).getCaller({}));
  expect(await signIn()).toMatch(/^Unavailable/);
  provider.up = true;
  expect(await signIn()).toBe("ok");
  provider.up = false;
  skipAhead(24 * HOUR_SECONDS);
  expect(await signIn()).toBe("ok");
});

test("a role or a ward is a whole name", async () => {
  const server = await withProvider();
  const caller = async (more: object) => access(server, await sign(more)).getCaller({});
  for (const roles of [["parking admin"], ["ward admin"], "ward admin", "read,admin", [" admin"], ["Admin"]])
    expect((await caller({ roles })).roles, String(roles)).toEqual([]);
  expect((await caller({ roles: ["ward admin", "read"] })).roles).toEqual([Role.READ]);
  expect((await caller({ roles: "ingest" })).roles).toEqual([Role.INGEST]);
  expect((await caller({ wards: ["icu *", "day unit"] })).wardIds).toEqual(["icu *", "day unit"]);
  const token = await sign({ roles: ["parking admin"] });
  expect(await outcome(access(server, token).listKeys({}))).toMatch(/^PermissionDenied/);
});

test("a token that names no ward covers none, and its refusal names the setting", async () => {
  const server = await withProvider();
  for (const wards of [undefined, [], "", [""], null, {}]) {
    const client = scoring(server, "grpc", { token: await sign({ roles: ["admin"], wards }) });
    for (const call of [() => client.listAlerts({}), () => drain(client.subscribeAlerts({}))])
      expect(await outcome(call())).toMatch(/^PermissionDenied.*names no ward.*WARDWATCH_JWT_ALL_WARDS/);
  }
});

test("where tokens are not limited by ward, only one with no wards claim covers them all", async () => {
  const server = await withProvider({ allWards: true });
  const wardsRead = async (wards: unknown) =>
    (await scoring(server, "grpc", { token: await sign({ wards }) }).listAlerts({})).nextPageToken;
  expect(await wardsRead(undefined)).toBe("all");
  expect(await wardsRead(["icu"])).toBe("icu");
  expect(await outcome(wardsRead([]))).toMatch(/^PermissionDenied/);
  await expect(withProvider({ allWards: true, wardsClaim: "units" })).rejects.toThrow("unset one");
});

test("a changed signing key works at once, with a new id or with none", async () => {
  const provider = { up: true, key: {} };
  const server = await withProvider({}, provider);
  expect(await outcome(access(server, await sign()).getCaller({}))).toBe("ok");
  for (const kid of [undefined, "next"]) {
    const pair = await generateKeyPair("ES256");
    provider.key = { ...(await exportJWK(pair.publicKey)), kid };
    const token = await new SignJWT(claims({}))
      .setProtectedHeader({ alg: "ES256", kid })
      .sign(pair.privateKey);
    expect(await outcome(access(server, token).getCaller({}))).toBe("ok");
  }
});

test("the role map reads a token that it gives a role, and no token passes for a key or the service", async () => {
  const roleMap = parseRoleMap(
    "{ claims: { id: oid }, groups: { Ward Staff: { role: read, wards: [7b] } } }",
  );
  const server = await withProvider({}, undefined, { roleMap, adminKey: ADMIN_KEY });
  const caller = async (more: object) => access(server, await sign({ oid: "o1", ...more })).getCaller({});
  expect(await caller({ roles: ["Ward Staff"], name: "Ada Obi" })).toMatchObject({
    name: "o1",
    personName: "Ada Obi",
    roles: [Role.READ],
    wardIds: ["7b"],
  });
  expect(await caller({ roles: ["ingest"] })).toMatchObject({
    name: "nurse-1",
    roles: [Role.INGEST],
    wardIds: [],
  });
  await createKey(server, "gateway", Role.INGEST);
  for (const sub of ["gateway", "wardwatch"]) expect((await caller({ sub })).name).toBe(`jwt:${sub}`);
});
