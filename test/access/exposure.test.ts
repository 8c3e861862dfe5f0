import { afterAll, describe, expect, test } from "vitest";
import { AccessService, Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { isLoopback, requireDirectLoopback } from "../../src/api/access/loopback.js";
import { createCertificates } from "../support/certificates.js";
import { connect, drain, opened, outcome, PORTS, scoring } from "../transport/fixtures.js";
import { ADMIN_KEY, access, migratedDatabase, replica } from "./fixtures.js";

const ours = createCertificates();
const foreign = createCertificates();
afterAll(() => {
  ours.remove();
  foreign.remove();
});

describe.each(PORTS)("%s", (protocol) => {
  test("with no credentials, a direct caller is local and a forwarded one is refused", async () => {
    const server = await replica(await migratedDatabase(), {});
    expect(await access(server, undefined, protocol).getCaller({})).toMatchObject({
      name: "local",
      roles: [Role.INGEST, Role.READ, Role.CLINICIAN, Role.ADMIN, Role.PAGER, Role.METRICS],
      local: true,
    });
    for (const name of ["forwarded", "x-forwarded-for", "x-real-ip", "via"]) {
      const client = scoring(server, protocol, { headers: { [name]: "127.0.0.1" } });
      expect(await outcome(client.listCodes({})), name).toMatch(/^PermissionDenied.*WARDWATCH_ADMIN_KEY/);
    }
  });

  test("the first key shuts local callers out on every replica, and revoking it does not let them back", async () => {
    const url = await migratedDatabase();
    const [here, there] = [await replica(url, {}), await replica(url, {})];
    const stream = await opened(scoring(there, protocol).subscribeAlerts({}));
    const { secret } = await access(here).createKey({ name: "first", roles: [Role.ADMIN] });
    expect(await outcome(scoring(here, protocol).listCodes({}))).toMatch(/^Unauthenticated/);
    expect(await outcome(drain(stream))).toMatch(/^Unauthenticated: a key has been created/);
    await access(here, secret).revokeKey({ key: "first" });
    for (const server of [here, there, await replica(url, {})])
      expect(await outcome(scoring(server, protocol).listCodes({}))).toMatch(/^Unauthenticated/);
  });

  test("with TLS, the port serves nothing in the clear", async () => {
    const server = await replica(await migratedDatabase(), { adminKey: ADMIN_KEY, tls: ours.server });
    const call = (tls?: object) =>
      outcome(connect(AccessService, server, protocol, { token: ADMIN_KEY, tls }).getCaller({}));
    expect(await call({ ca: ours.ca.cert })).toBe("ok");
    expect(await call()).not.toBe("ok");
  });

  test("with TLS and no credentials, a direct caller is still local", async () => {
    const server = await replica(await migratedDatabase(), { tls: ours.server });
    const client = connect(AccessService, server, protocol, { tls: { ca: ours.ca.cert } });
    expect((await client.getCaller({})).name).toBe("local");
  });

  test("with a client authority, a caller needs its certificate and a token", async () => {
    const tls = { ...ours.server, clientCaFile: ours.ca.certFile };
    const server = await replica(await migratedDatabase(), { adminKey: ADMIN_KEY, tls });
    const call = (identity: object, token?: string) =>
      outcome(
        connect(AccessService, server, protocol, { token, tls: { ca: ours.ca.cert, ...identity } }).getCaller(
          {},
        ),
      );
    expect(await call(ours.client, ADMIN_KEY)).toBe("ok");
    expect(await call(ours.client)).toMatch(/^Unauthenticated/);
    expect(await call({}, ADMIN_KEY)).not.toBe("ok");
    expect(await call(foreign.client, ADMIN_KEY)).not.toBe("ok");
  });
});

test("only this machine's addresses count as loopback", () => {
  const loopback = ["127.0.0.1", "127.8.0.1", "::1", "::ffff:127.0.0.1", "localhost"];
  const others = ["", "0.0.0.0", "::", "192.0.2.1", "::ffff:192.0.2.1", "127.example.test"];
  expect([...loopback, ...others].filter(isLoopback)).toEqual(loopback);
  expect(() => requireDirectLoopback({ address: "192.0.2.1", header: () => undefined })).toThrow(
    "only direct calls",
  );
});

test("an unsafe or mistaken set-up does not start, and names the setting to change", async () => {
  const url = await migratedDatabase();
  const jwt = { jwksUrl: "http://idp.test/keys", issuer: "idp", audience: "wardwatch" };
  const refusals: [object, RegExp][] = [
    [{ host: "0.0.0.0", tls: ours.server }, /without credentials.*WARDWATCH_ADMIN_KEY/],
    [{ host: "0.0.0.0", adminKey: "" }, /without credentials/],
    [{ behindTlsProxy: true }, /behind a proxy without credentials/],
    [{ host: "0.0.0.0", adminKey: ADMIN_KEY }, /without TLS.*WARDWATCH_BEHIND_TLS_PROXY/],
    [{ adminKey: "x".repeat(31) }, /WARDWATCH_ADMIN_KEY needs at least 32/],
    [{ tls: { certFile: ours.server.certFile } }, /WARDWATCH_TLS_KEY/],
    [{ tls: { ...ours.server, keyFile: foreign.server.keyFile } }, /WARDWATCH_TLS_KEY is not the key/],
    [{ tls: { ...ours.server, clientCaFile: ours.ca.keyFile } }, /WARDWATCH_TLS_CLIENT_CA: cannot use/],
    [{ jwt: { ...jwt, audience: undefined } }, /WARDWATCH_JWT_AUDIENCE/],
    [{ jwt }, /WARDWATCH_JWKS_URL must be an https URL/],
    [{ allowedHosts: ["*"] }, /WARDWATCH_ALLOWED_HOSTS/],
  ];
  for (const [options, message] of refusals) await expect(replica(url, options)).rejects.toThrow(message);
  const proxied = await replica(url, { adminKey: ADMIN_KEY, behindTlsProxy: true });
  const client = scoring(proxied, "grpc", { token: ADMIN_KEY, headers: { "x-forwarded-for": "192.0.2.1" } });
  expect(await outcome(client.listCodes({}))).toBe("ok");
});
