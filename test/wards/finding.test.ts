import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { RoleMap } from "../../src/api/access/role-map.js";
import { fitOf, parseQuery } from "../../src/board/search-match.js";
import { connect, Escalation, Role } from "../../src/client/index.js";
import { ADMIN_KEY } from "../access/fixtures.js";
import { start, wardwatch } from "../cli/run.js";
import { DAY, HOUR } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";

let hospital: Hospital;

beforeAll(async () => {
  const groups = new Map([["Nurses", { role: "read" as const, wards: ["of-role-map", "*"] }]]);
  const roleMap = new RoleMap({ id: "sub", name: "name", groups: ["groups"] }, groups);
  hospital = await startHospital({ adminKey: ADMIN_KEY, roleMap });
});
afterAll(async () => {
  await hospital.stop();
  expect(hospital.first.errors).toEqual([]);
});

async function readerOf(name: string, ...wardIds: string[]) {
  const { secret } = await hospital.client.access.createKey({ name, roles: [Role.READ], wardIds });
  const client = connect({ address: hospital.first.address, token: secret });
  onTestFinished(() => client.close());
  return client;
}

test("a ward exists once the policy, a credential, the rota or a stay names it, and a limited caller sees only their own", async () => {
  const { encounters, policy, rota, access } = hospital.client;
  const listed = async (client = hospital.client) =>
    (await client.encounters.listWards({})).wards.map((ward) => ward.wardId + (ward.hasPatients ? "!" : ""));
  expect(await listed()).toEqual(["of-role-map", "unassigned"]);

  const yaml = `
    wards: { of-policy: {} }
    feeds: { LAB: { wards: [of-feed] } }
    places: { wards: { W12: 12 }, beds: { X/1: { ward: of-bed, bed: 1 } } }`;
  await policy.updatePolicy({
    yaml,
    baseRevision: (await policy.getPolicy({})).policy!.revision,
    reason: "test",
  });
  const [startsAt, endsAt] = [100 * DAY, 100 * DAY + HOUR].map((ms) =>
    timestampFromMs(hospital.clock() + ms),
  );
  const shift = { personId: "n", level: Escalation.NURSE, startsAt, endsAt };
  await rota.setShifts({ shifts: [["of-rota"], ["*"]].map((wardIds) => ({ ...shift, wardIds })) });
  await encounters.admitEncounter({ encounterId: "moved", wardId: "left" });
  await encounters.transferEncounter({ encounterId: "moved", wardId: "7b" });
  await encounters.admitEncounter({ encounterId: "gone", wardId: "emptied" });
  await encounters.dischargeEncounter({ encounterId: "gone" });
  const limited = await readerOf("limited", "of-key", "7b");
  await readerOf("mistyped", "of-revoked-key");
  await access.revokeKey({ key: "mistyped" });

  expect((await listed()).join(" ")).toBe(
    "12 7b! emptied left of-bed of-feed of-key of-policy of-role-map of-rota unassigned",
  );
  expect(await listed(limited)).toEqual(["7b!", "of-key"]);
  await expect(limited.encounters.listWards({ includeOthers: true })).rejects.toThrow(
    "needs the role ingest",
  );
  const { nextPageToken: pageToken } = await encounters.listWards({ pageSize: 2 });
  expect((await encounters.listWards({ pageSize: 1, pageToken })).wards).toMatchObject([
    { wardId: "emptied" },
  ]);
});

test("the command says when a ward does not exist, and still shows the wards that do", async () => {
  await hospital.client.encounters.admitEncounter({ encounterId: "here", wardId: "7b" });
  const service = ["--address", hospital.first.address, "--token", ADMIN_KEY];
  expect(await wardwatch("board", "--ward", "7B", ...service)).toEqual({
    status: 1,
    stdout: "",
    stderr: 'error: no such ward: "7B"; did you mean "7b"?\n',
  });
  expect(await wardwatch("board", "--ward", "7b,7bb", ...service)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("here"),
    stderr: expect.stringMatching(/no such ward: "7bb"; the wards are .*7b/),
  });
  expect(await wardwatch("board", "--ward", "of-role-map", ...service)).toMatchObject({ status: 0 });
  expect(await wardwatch("alerts", "--ward", "7bb", ...service)).toMatchObject({ status: 1 });

  const watch = start(["watch", "--ward", "new", ...service]);
  const board = start(["board", "--watch", "--ward", "new", ...service]);
  await expect.poll(() => watch.stderr).toContain('warning: no such ward: "new"');
  await expect.poll(() => board.stdout).toContain('Warning: no such ward: "new"');
  expect(board.stdout).not.toContain("No patients");
  const result = { case: "value" as const, value: 6.8 };
  await hospital.client.ingest({
    observations: [{ encounterId: "first", wardId: "new", code: "POTASSIUM", result }],
  });
  await expect.poll(() => watch.stdout).toContain("Potassium 6.8");
  await expect.poll(() => board.stdout).toContain("first");
  expect(board.stdout.slice(board.stdout.lastIndexOf("Connected"))).not.toContain("no such ward");
});

test.each([
  ["MÜLLER", "Muller, Zoë"],
  ["zoe muller", "Müller, Zoë"],
  ["Mueller", "Mu\u0308ller, Zoë"],
  ["muller,zo", "Zoë Müller"],
  ["obrien", "O’Brien, Seán"],
  ["o'brien sean", "OBRIEN^SEAN"],
  ["smith-jones", "Smith Jones, Amy"],
  ["jones", "Smith-Jones, Amy"],
  ["lukasz soren strauss", "Łukasz Søren Strauß"],
  ["isik", "IŞIK"],
  ["nguyen duc", "Nguyễn Văn Đức"],
  ["οδυσσευς", "ΟΔΥΣΣΕΎΣ"],
  ["小明", "王小明"],
  ["ward", "Ward, Tom"],
  ["bed", "Bedford, Al"],
])("typing %s finds %s", (typed, patientName) => {
  const stay = { id: "e1", patientId: "p1", patientName, wardId: "w", bed: "1" };
  expect(fitOf(parseQuery(typed), stay)).toBeGreaterThan(0);
  expect(fitOf(parseQuery(typed), { ...stay, patientName: "Ada Lovelace" })).toBe(0);
});

test("a search finds by name, number and bed, within the caller's wards, and logs whom it showed", async () => {
  const { encounters, access } = hospital.client;
  const admit = (encounterId: string, wardId: string, bed: string, patientName: string, more = {}) =>
    encounters.admitEncounter({
      encounterId,
      wardId,
      bed,
      patientName,
      patientId: `MRN-${encounterId}`,
      ...more,
    });
  const found = async (query: string, preferredWardId = "", client = hospital.client) =>
    (await client.encounters.searchEncounters({ query, preferredWardId })).encounters.map(
      (each) => each.encounterId,
    );
  await admit("old", "a", "12", "Patel, Old", { patientId: "4711" });
  await encounters.dischargeEncounter({ encounterId: "old" });
  await hospital.advance(8 * DAY);
  await admit("home", "a", "12", "Patel, Home");
  await encounters.dischargeEncounter({ encounterId: "home" });
  const patientIdentifiers = [{ value: "MRN-rina" }, { value: "9434765919", authority: "NHS" }];
  await admit("rina", "a", "012", "Patel, Rina", { patientIdentifiers });
  await admit("sam", "b", "12", "Patelson, Sam");
  await admit("al", "b", "112", "Al Mistyped");
  await encounters.updateEncounter({ encounterId: "al", patientName: "Al Right" });

  expect(await found("patel")).toEqual(["rina", "home", "sam"]);
  expect(await found(" rina\tPATEL ")).toEqual(["rina"]);
  expect([await found("right"), await found("mistyped"), await found("%")]).toEqual([["al"], [], []]);
  expect(await found("bed 12")).toEqual(["rina", "sam"]);
  expect(await found("12", "b")).toEqual(["sam", "rina"]);
  expect(await found("b bed 12")).toEqual(["sam"]);
  expect(await found("mrn sam")).toEqual(["sam"]);
  expect(await found("943 476 5919")).toEqual(["rina"]);
  expect(await found("4711")).toEqual(["old"]);
  await expect(found(" ")).rejects.toThrow("query: is required");
  await expect(found("x".repeat(201))).rejects.toThrow("the limit is 200");

  const limited = await readerOf("of b", "b");
  expect(await found("patel", "a", limited)).toEqual(["sam"]);
  expect(await found("9434765919", "a", limited)).toEqual([]);
  const { entries } = await access.listAccessLog({ actor: "of b" });
  expect(entries).toMatchObject([{ subject: "sam", method: "EncounterService/SearchEncounters" }]);

  await Promise.all(Array.from({ length: 21 }, (_, n) => admit(`many${n}`, "c", `${n}`, "Smith")));
  const many = await encounters.searchEncounters({ query: "smith" });
  expect([many.encounters.length, many.more]).toEqual([20, true]);
});
