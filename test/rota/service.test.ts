import { timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Code, connect, Escalation, Role, type WardwatchClient } from "../../src/client/index.js";
import { ADMIN_KEY } from "../access/fixtures.js";
import { fileOf, rowsOf, wardwatch } from "../cli/run.js";
import { HOUR } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";

const { NURSE, NURSE_IN_CHARGE, DOCTOR, RAPID_RESPONSE } = Escalation;

let hospital: Hospital;
let rota: WardwatchClient["rota"];
let start: number;
const clients: WardwatchClient[] = [];

beforeAll(async () => {
  hospital = await startHospital({ adminKey: ADMIN_KEY });
  rota = hospital.client.rota;
  start = hospital.clock();
});
afterAll(async () => {
  for (const client of clients) client.close();
  await hospital.stop();
  expect(hospital.first.errors).toEqual([]);
});

const at = (hours: number) => timestampFromMs(start + hours * HOUR);
const hoursOf = ({ startsAt, endsAt }: any) =>
  [startsAt, endsAt].map((time) => Math.round((timestampMs(time) - start) / HOUR)).join("-");

function shift(personId: string, ward: string, level: Escalation, from: number, until: number, more = {}) {
  return { personId, wardIds: ward.split(","), level, startsAt: at(from), endsAt: at(until), ...more };
}

async function listed(ward: string, more = {}) {
  const { shifts } = await rota.listShifts({ wardIds: [ward], since: at(-24), until: at(48), ...more });
  return shifts.map((each) => `${each.personId} ${hoursOf(each)}`);
}

async function gapsOf(ward: string) {
  const { gaps } = await rota.listRotaGaps({ wardIds: [ward], until: at(24) });
  return gaps.map((gap) => `${gap.wardId} ${Escalation[gap.level]} ${hoursOf(gap)} ${gap.beds}`.trim());
}

async function signIn(name: string, role: Role, wardIds: string[]) {
  const { secret } = await hospital.client.access.createKey({ name, roles: [role], wardIds });
  clients.push(connect({ address: hospital.first.address, token: secret }));
  return clients.at(-1)!.rota;
}

const hasRota = (ward: string, hours: number) =>
  hospital.first.engine.rota.hasRota(ward, start + hours * HOUR);
const replacing = (wardId: string) => [{ wardId, since: at(-24), until: at(24) }];

test("a bad shift is rejected alone, and a repeat or a dry run changes nothing", async () => {
  const shifts = [
    shift("ann", "a", NURSE, 0, 8),
    shift("bob", "a", NURSE, 8, 8),
    shift("", "a", NURSE, 0, 8),
    shift("cy", "a", Escalation.UNSPECIFIED, 0, 8),
    shift("di", "a,b", NURSE, 0, 8, { beds: ["1"] }),
    shift("ed", "a", NURSE, 0, 8, { name: "E\u0007d" }),
  ];
  expect((await rota.setShifts({ shifts, dryRun: true })).addedCount).toBe(1);
  expect(await listed("a")).toEqual([]);
  const { rejections } = await rota.setShifts({ shifts });
  expect(rejections.map(({ index, field }) => `${index} ${field}`)).toEqual([
    "1 ends_at",
    "2 person_id",
    "3 level",
    "4 beds",
    "5 name",
  ]);
  const { revision } = hospital.first.engine.rota;
  expect(await rota.setShifts({ shifts })).toMatchObject({ addedCount: 0, correctedCount: 0 });
  expect(hospital.first.engine.rota.revision).toBe(revision);
  expect(await listed("a")).toEqual(["ann 0-8"]);
});

test("a corrected rota replaces its own levels, and keeps hand-overs and the shifts of a rejected row", async () => {
  const fay = await signIn("fay", Role.CLINICIAN, ["c"]);
  const nurses = [
    shift("fay", "c", NURSE, -1, 8),
    shift("gus", "c", NURSE, 8, 16),
    shift("hal", "c", NURSE, 16, 24),
  ];
  await rota.setShifts({
    shifts: [...nurses, shift("doc", "c", DOCTOR, 0, 24), shift("ivy", "c", NURSE, 24, 32)],
  });
  const request = { toPersonId: "gus", startsAt: at(4) };
  expect(await fay.handOverShift(request)).toEqual(await fay.handOverShift(request));
  const corrected = [
    shift("fay", "c", NURSE, -2, 9),
    shift("jo", "c", NURSE, 9, 16),
    shift("hal", "c", NURSE, 16, 16),
  ];
  const reply = await rota.setShifts({ shifts: corrected, replace: replacing("c") });
  expect(reply).toMatchObject({ addedCount: 1, correctedCount: 1, removedCount: 1 });
  expect(await listed("c")).toEqual(["fay -2-4", "doc 0-24", "gus 4-8", "jo 9-16", "hal 16-24", "ivy 24-32"]);
  expect(await gapsOf("c")).toEqual(["c NURSE 8-9"]);
});

test("a hand-over needs someone who can be reached, can be for a break, and can be handed back", async () => {
  const [kim, lee] = [await signIn("kim", Role.CLINICIAN, ["d"]), await signIn("lee", Role.CLINICIAN, ["d"])];
  const { entered } = await rota.setShifts({ shifts: [shift("kim", "d", NURSE, 0, 24, { contact: "101" })] });
  const shiftId = entered[0]!.id;
  await expect(kim.handOverShift({ toPersonId: "lea" })).rejects.toThrow(
    /to_name: "lea" is not on this ward's rota/,
  );
  await expect(kim.handOverShift({ toPersonId: "lee", toName: "Lee" })).rejects.toThrow(/to_contact/);
  const toLee = { toPersonId: "lee", toName: "Lee", toContact: "102" };
  for (const attempt of [() => lee.handOverShift({ ...toLee, shiftId }), () => kim.removeShift({ shiftId })])
    await expect(attempt()).rejects.toMatchObject({ code: Code.PermissionDenied });
  await kim.handOverShift({ ...toLee, startsAt: at(2), endsAt: at(3) });
  await kim.handOverShift({ toPersonId: "lee", startsAt: at(6) });
  const { shifts } = await lee.handOverShift({ toPersonId: "kim", startsAt: at(10) });
  expect(shifts).toMatchObject([{ contact: "101", entered: { actor: "lee" } }]);
  expect(await listed("d")).toEqual(["kim 0-2", "lee 2-3", "kim 3-6", "lee 6-10", "kim 10-24"]);
  expect(await gapsOf("d")).toEqual([]);
  await rota.removeShift({ shiftId: shifts[0]!.id });
  expect((await listed("d")).at(-1)).toBe("lee 6-24");
});

test("a taken shift gives a ward no rota, and an entered one does until it is ended", async () => {
  const mo = await signIn("mo", Role.CLINICIAN, ["e"]);
  await mo.takeShift({ wardIds: ["e"], level: NURSE, endsAt: at(4) });
  await mo.takeShift({ wardIds: ["e"], level: NURSE, endsAt: at(6) });
  await expect(mo.takeShift({ wardIds: ["e"], level: NURSE, endsAt: at(30) })).rejects.toThrow(/26 hours/);
  expect(await listed("e")).toEqual(["mo 0-6"]);
  expect([hasRota("e", 5), await gapsOf("e")]).toEqual([false, []]);

  await rota.setShifts({ shifts: [shift("ned", "e", NURSE_IN_CHARGE, 8, 12)] });
  expect([hasRota("e", 7), hasRota("e", 100)]).toEqual([false, true]);
  expect(await gapsOf("e")).toEqual(["e NURSE_IN_CHARGE 12-24"]);
  const metrics = await fetch(`${hospital.first.url}/metrics`, {
    headers: { authorization: `Bearer ${ADMIN_KEY}` },
  });
  expect(await metrics.text()).toContain(
    'wardwatch_rota_next_gap_seconds{ward="e",level="nurse-in-charge"} 43200\n',
  );

  await rota.endRota({ wardId: "e", reason: "closed" });
  expect([hasRota("e", 1), hasRota("e", 100), await gapsOf("e")]).toEqual([false, false, []]);
});

test("a rota with only nurses, or only doctors, is entered with a warning of where its pages will go", async () => {
  const lacking = async (...shifts) =>
    (await rota.setShifts({ shifts, dryRun: true })).warnings.flatMap(
      (text) => /has no (\w+) on its rota/.exec(text)?.[1] ?? [],
    );
  const nurse = shift("uma", "w", NURSE, 0, 8);
  expect(await lacking(nurse)).toEqual(["doctors"]);
  expect(await lacking(shift("val", "w", DOCTOR, 0, 8))).toEqual(["nurses"]);
  expect(await lacking(nurse, shift("val", "*", DOCTOR, 0, 8))).toEqual([]);
});

test("a bed that no shift lists is a gap, and a patient with no bed is everyone's", async () => {
  for (const bed of ["02", "9"])
    await hospital.client.encounters.admitEncounter({ encounterId: bed, wardId: "7b", bed });
  await rota.setShifts({
    shifts: [
      shift("ola", "Ward 7B", NURSE, 0, 24, { beds: ["1", "2"] }),
      shift("pat", "7b", NURSE, 0, 8, { beds: ["3"] }),
    ],
  });
  const onDuty = (bed: string) =>
    hospital.first.engine.rota
      .onDuty("7b", bed, start)
      .map(({ personId }) => personId)
      .sort();
  expect([onDuty("02"), onDuty("9"), onDuty("")]).toEqual([["ola"], [], ["ola", "pat"]]);
  expect(await gapsOf("7b")).toEqual(["7b NURSE 0-8 9", "7b NURSE 8-24 3,9"]);
});

test("shifts for several wards or all of them give no ward a rota, and show only their own gaps", async () => {
  await rota.setShifts({
    shifts: [shift("reg", "f,g", DOCTOR, 0, 12), shift("team", "*", RAPID_RESPONSE, 0, 20)],
  });
  expect(hasRota("f", 1)).toBe(false);
  expect(await listed("g")).toEqual(["reg 0-12", "team 0-20"]);
  expect(await gapsOf("f")).toEqual(["f DOCTOR 12-24", "* RAPID_RESPONSE 20-24"]);
  await rota.endRota({ wardId: "*", reason: "a test" });
});

test("a credential changes nothing beyond its wards, whether by ward, by id or by replacing", async () => {
  await rota.setShifts({ shifts: [shift("quin", "h", NURSE, 0, 8, { id: "theirs" })], source: "s" });
  const manager = await signIn("manager", Role.ADMIN, ["i", "*"]);
  const { rejections } = await manager.setShifts({
    shifts: [
      shift("x", "i", NURSE, 0, 8, { id: "theirs" }),
      shift("x", "i,h", NURSE, 0, 8),
      shift("x", "*", NURSE, 0, 8),
    ],
    replace: replacing("h"),
    source: "s",
  });
  expect(rejections.map(({ field }) => field)).toEqual(["id", "ward_ids", "ward_ids"]);
  expect([await listed("h"), await listed("i")]).toEqual([["quin 0-8"], []]);
});

test("the command imports a file, corrects it by its days, and reads back what it lists", async () => {
  const run = (...args: string[]) =>
    wardwatch("rota", ...args, "--address", hospital.first.address, "--token", ADMIN_KEY);
  const date = (days: number) => new Date(start + days * 24 * HOUR).toISOString().slice(0, 10);
  const enter = (...rows: string[]) =>
    run(
      "import",
      fileOf(["name,role,date,time", ...rows].join("\n")),
      "--ward",
      "j",
      "--timezone",
      "Asia/Tokyo",
    );
  const list = async () => (await run("list", "--ward", "j", "--until", date(10), "--format", "csv")).stdout;
  await enter(`Next,RN,${date(4)},0730-2000`);
  await enter(`Al,RN,${date(2)},0730-2000`, `=Bea,RN,${date(2)},1930-0800`, `Col,RN,${date(3)},1930-0800`);
  const outcome = await enter(
    `Al,RN,${date(2)},0800-2000`,
    `=Bea,Wizard,${date(2)},1930-0800`,
    `TBC,RN,${date(3)},1930-0800`,
  );
  expect(outcome.status).toBe(1);
  expect(outcome.stderr).toContain("Added 0 shifts, corrected 1 and removed 1.");
  expect(outcome.stderr).toContain('line 3: the role "Wizard" is not known');
  expect(outcome.stderr).toContain("Gap: j has no nurse from");
  expect(rowsOf(await list()).map(({ name }) => name)).toEqual(["Al", "'=Bea", "Next"]);
  const again = await run("import", fileOf(await list()), "--dry-run");
  expect(again.stderr).toContain("This would add 0 shifts, correct 0 and remove 0.");
  expect((await run("gaps", "--ward", "j", "--check")).status).toBe(1);
});

test("changes at two replicas at once are all kept, each replica follows, and every version can be read", async () => {
  const second = await hospital.addReplica({ redisUrl: undefined });
  const people = ["p1", "p2", "p3", "p4", "p5", "p6"];
  await Promise.all(
    people.map((person, index) =>
      (index % 2 ? rota : second.client.rota).setShifts({ shifts: [shift(person, "k", NURSE, 0, 8)] }),
    ),
  );
  await hospital.advance(HOUR);
  await rota.setShifts({ shifts: [shift("p1", "k", NURSE, 0, 9)], replace: replacing("k") });
  await expect
    .poll(() => second.engine.rota.onDuty("k", "", start), { timeout: 20_000 })
    .toMatchObject([{ personId: "p1" }]);
  expect((await listed("k", { knownAt: at(0.5) })).sort()).toEqual(people.map((person) => `${person} 0-8`));
  expect(await listed("k", { knownAt: at(1) })).toEqual(["p1 0-9"]);
});
