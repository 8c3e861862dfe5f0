import { afterAll, beforeAll, expect, test } from "vitest";
import { type Hospital, startHospital } from "../support/service.js";
import { fileOf, rowsOf, wardwatch } from "./run.js";

let hospital: Hospital;
beforeAll(async () => {
  hospital = await startHospital();
});
afterAll(() => hospital.stop());

const run = (...args: string[]) => wardwatch(...args, "--address", hospital.first.address);

async function succeed(...args: string[]) {
  const { status, stdout, stderr } = await run(...args);
  expect(status, stderr).toBe(0);
  return stdout;
}

const rows = async (...args: string[]) => rowsOf(await succeed(...args, "--format", "csv"));
const json = async (...args: string[]) => JSON.parse(await succeed(...args, "--format", "json"));
const now = (offsetMs = 0) => new Date(hospital.clock() + offsetMs).toISOString();

async function chart(encounter: string, readings: Record<string, number>) {
  const lines = Object.entries(readings).map(([code, value]) => `${encounter},${now()},${code},${value}\n`);
  await succeed("send", fileOf(`encounter_id,observed_at,code,value\n${lines.join("")}`), "--strict");
}

test("a stay is admitted, updated, transferred, discharged and brought back", async () => {
  const admitted = await json(
    "admit",
    "S",
    "--ward",
    "7b",
    "--bed",
    "1",
    "--patient",
    "P",
    "--pregnant",
    "--at",
    now(-60_000),
  );
  expect(admitted).toMatchObject({ ward_id: "7b", bed: "1", patient_id: "P", pregnant: true });
  expect(Date.parse(admitted.admitted_at)).toBe(hospital.clock() - 60_000);
  expect(await json("update", "S", "--birth-date", "1990-01-02")).toMatchObject({
    birth_date: "1990-01-02",
    pregnant: true,
  });
  expect(await json("update", "S", "--no-pregnant")).toMatchObject({
    birth_date: "1990-01-02",
    pregnant: false,
  });
  expect(await succeed("update", "S", "--no-pregnant")).toContain("pregnancy ended");
  expect(await succeed("update", "S", "--no-pregnant", "--gave-birth-on", "")).not.toContain(
    "pregnancy ended",
  );
  expect(await rows("transfer", "S", "--ward", "icu", "--bed", "3")).toMatchObject([
    { ward_id: "icu", bed: "3" },
  ]);
  expect(await rows("discharge", "S")).toMatchObject([{ remarks: "discharged" }]);
  expect(await rows("discharge", "S", "--undo")).toMatchObject([{ ward_id: "icu", discharged_at: "" }]);
});

test("monitoring is paused, resumed and ended, and rules are muted or overridden for a time", async () => {
  await succeed("admit", "C", "--ward", "care");
  const paused = await json("pause", "C", "--for", "45m", "--reason", "X-ray");
  expect(Date.parse(paused.paused_until)).toBe(hospital.clock() + 45 * 60_000);
  expect(Date.parse((await json("resume", "C")).paused_until ?? now())).toBeLessThanOrEqual(hospital.clock());
  await succeed("end-monitoring", "C", "--code", "SPO2", "--reason", "Stable");
  expect(
    await succeed(
      "comfort-care",
      "C",
      "--mute",
      "news2,threshold:MAP",
      "--review",
      "in 2d",
      "--reason",
      "Agreed",
    ),
  ).toContain("news2, threshold:MAP muted until");
  expect(await json("comfort-care", "C", "--end", "--reason", "Better")).not.toHaveProperty("comfort_care");

  await succeed(
    "policy",
    "override",
    "C",
    "--settings",
    "limits: { HEART_RATE: { warning_high: 128 } }",
    "--until",
    "in 1d",
    "--reason",
    "AF",
  );
  await chart("C", { HEART_RATE: 125 });
  expect(await rows("alerts", "C")).toEqual([]);
  await succeed("policy", "override", "C", "--end", "--reason", "Converted");
  expect(await rows("alerts", "C")).toMatchObject([{ rule: "threshold:HEART_RATE:high" }]);
});

test("an alert is acknowledged as it stands, but not as it stood before it worsened", async () => {
  await succeed("admit", "A", "--ward", "acks");
  await chart("A", { POTASSIUM: 5.7 });
  const [first] = await rows("alerts", "--ward", "acks");
  const id = first!.alert_id!;
  const [quiet] = await json("ack", id, "--note", "Repeating it", "--suppress-for", "1h");
  expect([quiet.acknowledged.reason, Date.parse(quiet.suppressed_until)]).toEqual([
    "Repeating it",
    hospital.clock() + 3_600_000,
  ]);
  expect(Date.parse((await json("unsuppress", id)).suppressed_until ?? now())).toBeLessThanOrEqual(
    hospital.clock(),
  );

  await hospital.advance(60_000);
  await chart("A", { POTASSIUM: 6.6 });
  expect(await run("ack", id, "--version-seen", first!.version!)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("worsened"),
  });
  const concern = await json("concern", "A", "--reason", "Looks grey");
  expect(await succeed("ack", id, concern.id)).toMatch(
    /critical +\S+ +acknowledged by local.* +Potassium 6.6.*\n.*acknowledged by local.*Looks grey/,
  );
  expect(await rows("close", concern.id, "--reason", "Reviewed")).toMatchObject([{ state: "closed" }]);
  expect([(await rows("alerts", "A")).length, (await rows("alerts", "A", "--all")).length]).toEqual([1, 2]);
});

test("corrections change the scores, but not what was known before them", async () => {
  await succeed("admit", "Right", "--ward", "fixes");
  await chart("Wrong", { HEART_RATE: 181, RESP_RATE: 22, SPO2: 93 });
  const before = now();
  await hospital.advance(60_000);
  const idOf = async (code: string) =>
    (await rows("observations", "Wrong", "--code", code))[0]!.observation_id!;
  expect(await succeed("scores", "Wrong")).toMatch(
    /NEWS2 7, high risk, incomplete\n(.*\n)*pulse +3 +current +1 min +181\/min\n/,
  );

  expect(await rows("amend", await idOf("HEART_RATE"), "81", "--reason", "Typo")).toMatchObject([
    { news2: "4" },
  ]);
  expect(await rows("retract", await idOf("SPO2"), "--reason", "Cold hands")).toMatchObject([{ news2: "2" }]);
  expect(await rows("move", await idOf("RESP_RATE"), "Right", "--reason", "Next bed")).toMatchObject([
    { encounter_id: "Wrong", news2: "0" },
    { encounter_id: "Right", news2: "2" },
  ]);
  expect(await rows("observations", "Wrong")).toMatchObject([{ code: "HEART_RATE", value: "81" }]);
  expect(await succeed("observations", "Wrong", "--all")).toContain("retracted by local: Cold hands");
  expect(await rows("scores", "Wrong", "--known-at", before)).toMatchObject([{ news2: "7" }]);
  await chart("Wrong", { HEART_RATE: 100 });
  expect(await rows("scores", "Wrong", "--history")).toMatchObject([{ news2: "0" }, { news2: "1" }]);
  expect(await rows("scores", "Wrong", "--since", now())).toMatchObject([{ news2: "1" }]);
});

test("the timeline says who did what", async () => {
  await succeed("admit", "T", "--ward", "7b", "--bed", "9", "--reason", "From the clinic");
  await chart("T", { POTASSIUM: 6.6 });
  const text = await succeed("timeline", "T");
  for (const part of [
    "admit by local: From the clinic",
    "admitted, 7b/9",
    "POTASSIUM 6.6 mmol/L",
    "raised, critical, notified",
  ])
    expect(text).toContain(part);
});

test("the board puts the worst first, and takes an order and a limit", async () => {
  for (const [encounter, readings] of Object.entries({
    B1: { HEART_RATE: 80 },
    B2: { HEART_RATE: 160 },
    B3: { HEART_RATE: 115, RESP_RATE: 22 },
  })) {
    await succeed("admit", encounter, "--ward", "board", "--bed", encounter);
    await chart(encounter, readings);
  }
  const ids = async (...flags: string[]) =>
    (await rows("board", "--ward", "board", ...flags)).map((row) => row.encounter_id);
  expect(await ids()).toEqual(["B2", "B3", "B1"]);
  expect(await ids("--order", "news2", "--limit", "2")).toEqual(["B3", "B2"]);
  expect(await succeed("board", "--ward", "board")).toMatch(
    /^board\/B2 +B2 +3\+ .* 160 .* critical +threshold:HEART_RATE:high!/m,
  );
});

test("a long listing is read page after page", async () => {
  const lines = Array.from({ length: 2100 }, (_, index) => `L,${now(-1000 * index)},URINE_OUTPUT,1\n`);
  await succeed("send", fileOf(`encounter_id,observed_at,code,value\n${lines.join("")}`));
  expect(new Set((await json("observations", "L")).map((each: any) => each.observation_id)).size).toBe(2100);
  expect(await rows("observations", "L", "--limit", "1001")).toHaveLength(1001);
});

test("codes and rejections are listed", async () => {
  expect(await rows("codes")).toContainEqual(
    expect.objectContaining({ code: "HEART_RATE", loinc: "8867-4", max: "350" }),
  );
  await run("send", fileOf(`encounter_id,observed_at,code,value,source\nR,${now()},SPO2,140,probe\n`));
  await expect
    .poll(() => rows("rejections", "--source", "probe"))
    .toMatchObject([{ field: "value", reason: "out-of-range" }]);
});

test("what staff typed cannot act on a terminal", async () => {
  await succeed("admit", "X\u202e", "--ward", "text");
  await succeed("concern", "X\u202e", "--reason", "a\u202eb");
  for (const format of ["table", "csv", "json"])
    expect(await succeed("alerts", "--ward", "text", "--format", format)).toMatch(
      /^[^\u202e]*a(\ufffd|\\u202e)b[^\u202e]*$/,
    );
});
