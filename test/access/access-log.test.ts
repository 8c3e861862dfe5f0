import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test, vi } from "vitest";
import { type AccessEntry, AccessKind, Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { callerWith } from "../../src/api/access/caller.js";
import { ReadAudit } from "../../src/api/access/read-audit.js";
import { PostgresAccessLog } from "../../src/postgres/access-log.js";
import { http, outcome, recordingLog, scoring } from "../transport/fixtures.js";
import {
  ADMIN_KEY,
  access,
  createKey,
  databaseLink,
  migratedDatabase,
  openDatabase,
  replica,
} from "./fixtures.js";

const brief = ({ entries }: { entries: AccessEntry[] }) =>
  entries
    .map(({ kind, actor, subject, count }) => `${actor} ${AccessKind[kind]} ${subject} x${count}`)
    .sort();

test("it records who read which patient or ward, and who changed which key", async () => {
  const server = await replica(await migratedDatabase());
  const admin = access(server, ADMIN_KEY);
  const token = await createKey(server, "nurse", Role.READ, ["icu", "4a"]);
  await scoring(server, "grpc", { token }).getScores({ encounterId: "icu/1" });
  await scoring(server, "grpc-web", { token }).listAlerts({});
  await http(server, "/patient/a%00", { headers: { authorization: `Bearer ${token}` } });
  await scoring(server, "grpc", { token: ADMIN_KEY }).listAlerts({});
  await admin.revokeKey({ key: "nurse" });
  await admin.revokeKey({ key: "nurse" });
  expect(brief(await admin.listAccessLog({}))).toEqual([
    "admin-key KEY_CREATED nurse x1",
    "admin-key KEY_REVOKED nurse x1",
    "admin-key READ_ALL_WARDS  x1",
    "nurse READ_ENCOUNTER a\ufffd x1",
    "nurse READ_ENCOUNTER icu/1 x1",
    "nurse READ_WARD 4a x1",
    "nurse READ_WARD icu x1",
  ]);
  expect((await admin.listAccessLog({ encounterId: "icu/1" })).entries).toMatchObject([
    { method: "ScoringService/GetScores", credential: expect.stringMatching(/^key:/) },
  ]);
  expect(brief(await admin.listAccessLog({ wardId: "icu" }))).toEqual([
    "admin-key READ_ALL_WARDS  x1",
    "nurse READ_WARD icu x1",
  ]);
  expect((await admin.listAccessLog({ actor: "nurse" })).entries).toHaveLength(4);
});

test("repeats within a minute fold into one entry, across writes, and pages give each entry once", async () => {
  const server = await replica(await migratedDatabase());
  const admin = access(server, ADMIN_KEY);
  const read = (encounterId: string) =>
    scoring(server, "grpc", { token: ADMIN_KEY }).getScores({ encounterId });
  const startMs = Date.now();
  onTestFinished(() => void vi.useRealTimers());
  for (const afterMs of [0, 1000, 59_999, 60_000]) {
    vi.setSystemTime(startMs + afterMs);
    await read("icu/1");
    await admin.listAccessLog({});
  }
  expect((await admin.listAccessLog({})).entries).toMatchObject([
    { count: 1 },
    { count: 3, firstAt: timestampFromMs(startMs), lastAt: timestampFromMs(startMs + 59_999) },
  ]);
  const edge = timestampFromMs(startMs + 60_000);
  expect((await admin.listAccessLog({ until: edge })).entries).toMatchObject([{ count: 3 }]);

  for (const encounterId of ["icu/2", "icu/3"]) await read(encounterId);
  const first = await admin.listAccessLog({ since: edge, pageSize: 2 });
  const second = await admin.listAccessLog({ since: edge, pageSize: 2, pageToken: first.nextPageToken });
  expect([...first.entries, ...second.entries].map(({ subject }) => subject).sort()).toEqual([
    "icu/1",
    "icu/2",
    "icu/3",
  ]);
  expect(second.nextPageToken).toBe("");
  expect(await outcome(admin.listAccessLog({ pageToken: "x" }))).toMatch(/^InvalidArgument: page_token/);
});

test("reads made while PostgreSQL is away are written when it returns, and the last ones at the stop", async () => {
  const url = await migratedDatabase();
  const link = await databaseLink(url);
  const server = await replica(link.url, { adminKey: ADMIN_KEY, isDegraded: () => true });
  const database = openDatabase(url);
  const client = scoring(server, "grpc", { token: ADMIN_KEY });
  const subjects = () => database.query("SELECT subject FROM access_log ORDER BY subject");
  link.cut();
  await client.getScores({ encounterId: "icu/1" });
  await expect.poll(() => server.lines.join()).toContain("cannot write the access log");
  link.mend();
  await expect.poll(subjects).toEqual([{ subject: "icu/1" }]);
  await client.getScores({ encounterId: "icu/2" });
  await server.close();
  expect(await subjects()).toEqual([{ subject: "icu/1" }, { subject: "icu/2" }]);
  expect(server.lines.join()).not.toContain("icu/");
});

test("a read whose entry finds no connection is refused, unless the replica is degraded", async () => {
  const url = await migratedDatabase();
  const link = await databaseLink(url);
  const accessLog = new PostgresAccessLog(openDatabase(link.url));
  let degraded = false;
  const server = await replica(url, { adminKey: ADMIN_KEY, accessLog, isDegraded: () => degraded });
  const read = () =>
    outcome(scoring(server, "grpc", { token: ADMIN_KEY }).getScores({ encounterId: "icu/1" }));
  link.cut();
  expect(await read()).toMatch(/^Unavailable: the access log cannot be written/);
  degraded = true;
  await expect.poll(read).toMatch(/^ok$/i);
});

test("a full buffer keeps what it has, and records how many reads it missed", async () => {
  const database = openDatabase(await migratedDatabase());
  const audit = new ReadAudit(new PostgresAccessLog(database), Date.now, recordingLog().log, () => false, 2);
  for (const id of ["1", "2", "3", "4", "1", "5"])
    audit.note({ id: "a", caller: callerWith("a", []) }, "Read", id);
  await audit.stop();
  expect(await database.query("SELECT kind, subject, count FROM access_log ORDER BY subject")).toEqual([
    { kind: "reads-lost", subject: "", count: 3 },
    { kind: "read-encounter", subject: "1", count: 2 },
    { kind: "read-encounter", subject: "2", count: 1 },
  ]);
});
