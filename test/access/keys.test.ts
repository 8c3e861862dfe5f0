import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { type ClientWritableStream, Metadata } from "@grpc/grpc-js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import {
  asBytes,
  drain,
  http,
  opened,
  outcome,
  PORTS,
  PROTOCOLS,
  rawGrpc,
  scoring,
} from "../transport/fixtures.js";
import {
  ADMIN_KEY,
  access,
  createKey,
  databaseLink,
  migratedDatabase,
  openDatabase,
  replica,
} from "./fixtures.js";

test("each role may call what it includes and nothing else, by every protocol", async () => {
  const server = await replica(await migratedDatabase());
  const table: [string | undefined, string][] = [
    [undefined, "? ? ? ? ? ? ? ?"],
    [`ww_${"x".repeat(43)}`, "? ? ? ? ? ? ? ?"],
    [await createKey(server, "gateway", Role.INGEST), "y y y - - - - -"],
    [await createKey(server, "board", Role.READ), "y y - y y y - -"],
    [await createKey(server, "nurse", Role.CLINICIAN), "y y y y y y y -"],
    [await createKey(server, "icu nurse", Role.CLINICIAN, ["icu"]), "y y y y y - y -"],
    [await createKey(server, "operator", Role.ADMIN), "y y y y y y y y"],
  ];
  const marks: Record<string, string> = { ok: "y", PermissionDenied: "-", Unauthenticated: "?" };
  for (const protocol of PROTOCOLS)
    for (const [token, expected] of table) {
      const client = scoring(server, protocol, { token });
      const calls = [
        client.listCodes({}),
        client.calculate({}),
        client.ingest({}),
        client.listAlerts({}),
        opened(client.subscribeAlerts({})),
        client.listRejections({}),
        client.closeAlert({}),
        access(server, token, protocol).listKeys({}),
      ];
      const answers = await Promise.all(calls.map(outcome));
      expect(answers.map((answer) => marks[answer.split(":")[0]!] ?? answer).join(" "), protocol).toBe(
        expected,
      );
    }
});

test("a route takes the same credentials", async () => {
  const server = await replica(await migratedDatabase());
  const get = async (role: Role) =>
    http(server, "/patient/1", {
      headers: { authorization: `bearer ${await createKey(server, Role[role], role)}` },
    });
  expect(await http(server, "/public")).toMatchObject({ status: 200 });
  expect(await http(server, "/patient/1")).toMatchObject({
    status: 401,
    headers: { "www-authenticate": "Bearer" },
  });
  expect(await get(Role.INGEST)).toMatchObject({ status: 403 });
  expect(await get(Role.READ)).toMatchObject({ status: 200, body: "READ" });
});

test("a caller with no credential is refused before its request is parsed", async () => {
  const server = await replica(await migratedDatabase());
  const request = { headers: { "content-type": "application/json" }, body: "not JSON" };
  expect(await http(server, "/wardwatch.v1.ScoringService/Ingest", request)).toMatchObject({ status: 401 });
});

test("a ward limit narrows a request or refuses it", async () => {
  const server = await replica(await migratedDatabase());
  const token = await createKey(server, "nurse", Role.CLINICIAN, ["icu", "4a"]);
  const client = scoring(server, "grpc", { token });
  expect((await client.listAlerts({})).nextPageToken).toBe("icu,4a");
  expect((await client.listAlerts({ wardIds: ["4a"] })).nextPageToken).toBe("4a");
  expect(await outcome(client.listAlerts({ wardIds: ["4a", "5b"] }))).toMatch(
    /^PermissionDenied: ward_ids.*"5b"/,
  );
  expect(await outcome(client.getScores({ encounterId: "5b/1" }))).toMatch(/^PermissionDenied/);
  expect(await access(server, token).getCaller({})).toMatchObject({
    name: "nurse",
    roles: [Role.INGEST, Role.READ, Role.CLINICIAN],
    wardIds: ["icu", "4a"],
    local: false,
  });
});

test("an admin of some wards can make, see and revoke keys only within them", async () => {
  const server = await replica(await migratedDatabase());
  await createKey(server, "everywhere", Role.READ);
  const admin = access(server, await createKey(server, "icu admin", Role.ADMIN, ["icu"]));
  const make = (wardIds: string[]) => outcome(admin.createKey({ name: "new", roles: [Role.READ], wardIds }));
  expect(await make([])).toMatch(/^PermissionDenied/);
  expect(await make(["icu", "4a"])).toMatch(/^PermissionDenied/);
  expect(await make(["icu"])).toBe("ok");
  expect((await admin.listKeys({})).keys.map(({ name }) => name)).toEqual(["new", "icu admin"]);
  expect(await outcome(admin.revokeKey({ key: "everywhere" }))).toMatch(/^NotFound/);
  expect(await outcome(admin.listAccessLog({}))).toMatch(/^PermissionDenied/);
});

test("a bad key request names its field", async () => {
  const admin = access(await replica(await migratedDatabase()), ADMIN_KEY);
  const make = (more: object) => outcome(admin.createKey({ name: "a", roles: [Role.READ], ...more }));
  for (const name of ["", " a", "a\nb", "local", "x".repeat(201)])
    expect(await make({ name })).toMatch(/^InvalidArgument: name/);
  for (const roles of [[], [Role.READ, Role.UNSPECIFIED]])
    expect(await make({ roles })).toMatch(/^InvalidArgument: roles/);
  expect(await make({ wardIds: [""] })).toMatch(/^InvalidArgument: ward_ids/);
  for (const seconds of [1n, 2n ** 60n])
    expect(await make({ expiresAt: { seconds } })).toMatch(/^InvalidArgument: expires_at/);
  expect(await make({})).toBe("ok");
  expect(await make({})).toMatch(/^AlreadyExists/);
  await admin.revokeKey({ key: "a" });
  expect(await make({})).toBe("ok");
});

test("keys are listed in pages, and no secret is stored or logged", async () => {
  const url = await migratedDatabase();
  const server = await replica(url);
  const admin = access(server, ADMIN_KEY);
  const secret = await createKey(server, "a", Role.READ);
  for (const name of ["b", "c"]) await createKey(server, name, Role.READ);
  const revoked = await admin.revokeKey({ key: "b" });
  expect(await admin.revokeKey({ key: revoked.key!.id })).toEqual(revoked);
  const first = await admin.listKeys({ pageSize: 1 });
  expect(first.keys).toMatchObject([{ name: "c", createdBy: "admin-key" }]);
  expect(await admin.listKeys({ pageToken: first.nextPageToken })).toMatchObject({
    keys: [{ name: "a" }],
    nextPageToken: "",
  });
  expect((await admin.listKeys({ includeRevoked: true })).keys).toHaveLength(3);
  const kept = JSON.stringify([
    await openDatabase(url).query("SELECT * FROM api_keys, access_log"),
    server.lines,
  ]);
  expect(kept).not.toContain(secret.slice(3));
  expect(kept).not.toContain(ADMIN_KEY);
});

describe.each(PORTS)("%s", (protocol) => {
  test("a key works at once on another replica, where revoking it ends its streams and no others", async () => {
    const url = await migratedDatabase();
    const [here, there] = [await replica(url), await replica(url)];
    const client = scoring(there, protocol, { token: await createKey(here, "pager", Role.READ) });
    const stream = await opened(client.subscribeAlerts({}));
    const other = await opened(
      scoring(there, protocol, { token: await createKey(here, "board", Role.READ) }).subscribeAlerts({}),
    );
    await access(here, ADMIN_KEY).revokeKey({ key: "pager" });
    expect(await outcome(drain(stream))).toBe("Unauthenticated: the key has been revoked");
    expect(await outcome(client.listCodes({}))).toBe("Unauthenticated: the key has been revoked");
    await there.close();
    expect(await outcome(drain(other))).toMatch(/^Unavailable/);
  });

  test("a key that expires ends its streams", async () => {
    const server = await replica(await migratedDatabase());
    const expiresAtMs = Date.now() + 3_600_000;
    const key = { name: "locum", roles: [Role.READ], expiresAt: timestampFromMs(expiresAtMs) };
    const client = scoring(server, protocol, {
      token: (await access(server, ADMIN_KEY).createKey(key)).secret,
    });
    const stream = await opened(client.subscribeAlerts({}));
    vi.setSystemTime(expiresAtMs);
    onTestFinished(() => void vi.useRealTimers());
    expect(await outcome(drain(stream))).toBe("Unauthenticated: the credential has expired");
    expect(await outcome(client.listCodes({}))).toMatch(/^Unauthenticated/);
  });
});

test("a call that was begun before its key was revoked is refused when its request arrives", async () => {
  const server = await replica(await migratedDatabase());
  const metadata = new Metadata();
  metadata.set("authorization", `Bearer ${await createKey(server, "slow", Role.READ)}`);
  const client = rawGrpc(server);
  const begin = () => {
    let stream!: ClientWritableStream<Buffer>;
    const error = new Promise((resolve) => {
      stream = client.makeClientStreamRequest(
        "/wardwatch.v1.ScoringService/ListCodes",
        asBytes,
        asBytes,
        metadata,
        resolve,
      );
    });
    return () => stream.end(Buffer.alloc(0)) && error;
  };
  const finishSlowCall = begin();
  expect(await begin()()).toBeNull();
  await access(server, ADMIN_KEY).revokeKey({ key: "slow" });
  expect(await finishSlowCall()).toMatchObject({ code: 16 });
});

test("known keys work while PostgreSQL is away, revoked ones do not, and unknown ones are told to retry", async () => {
  const link = await databaseLink(await migratedDatabase());
  const server = await replica(link.url);
  const known = await createKey(server, "known", Role.READ);
  const revoked = await createKey(server, "revoked", Role.READ);
  await access(server, ADMIN_KEY).revokeKey({ key: "revoked" });
  link.cut();
  await expect.poll(() => server.lines.join()).toContain("cannot refresh the keys");
  const subscribe = (token: string) =>
    outcome(opened(scoring(server, "grpc", { token }).subscribeAlerts({})));
  expect(await subscribe(known)).toBe("ok");
  expect(await subscribe(revoked)).toMatch(/^Unauthenticated/);
  expect(await subscribe(`ww_${"x".repeat(43)}`)).toMatch(/^Unavailable/);
  await expect(replica(link.url, {})).rejects.toThrow("PostgreSQL is unavailable");
});
