import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { HOUR, MINUTE, NORMAL, normalSet, readings } from "../support/readings.js";
import { type Hospital, startHospital } from "../support/service.js";
import { fileOf, rowsOf, start, wardwatch } from "./run.js";

let hospital: Hospital;
// The command says what is due by its own clock, so the service keeps the same one.
beforeAll(async () => {
  hospital = await startHospital({ clock: Date.now });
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
/** Each patient has a ward of the same name. */
const at = (id: string) => ({ encounterId: id, wardId: id });
const potassium = (id: string, value: number, agoMs: number) =>
  hospital.client.ingest({ observations: readings(at(id), Date.now() - agoMs, { POTASSIUM: value }) });

test("every view follows a critical alert through its acknowledgement and review", async () => {
  await potassium("R", 6.5, 3 * MINUTE);
  const watch = start(["watch", "--ward", "R", "--address", hospital.first.address]);
  onTestFinished(() => void watch.child.kill());
  await expect.poll(() => watch.stdout).toMatch(/! critical +open .*paged doctor: unanswered/);
  const [alert] = await rows("alerts", "R");
  expect(alert).toMatchObject({ level: "doctor", state: "unacknowledged" });
  expect(await succeed("ack", alert!.alert_id!)).toMatch(
    /doctor +acknowledged by local, recheck by \d\d:\d\d/,
  );
  expect(await succeed("board", "--ward", "R")).toMatch(/doctor .*recheck by \d\d:\d\d/);

  expect(await succeed("review", "R", "--note", "Insulin and glucose", "--for", "6h")).toMatch(
    /R +local +.* Insulin and glucose\n.*reviewed until \d\d:\d\d +Potassium 6.5/s,
  );
  const [reviewed] = await rows("alerts", "R");
  expect((Date.parse(reviewed!.reviewed_until!) - Date.now()) / HOUR).toBeCloseTo(6, 1);
  expect(await succeed("board", "--ward", "R")).toMatch(/reviewed by local until /);
  await potassium("R", 6.4, 2 * MINUTE);
  expect(await json("review", "R", "--end", "--note", "No better")).not.toHaveProperty("review");

  const story =
    /recheck by .*reviewed until .*not paged: no worse than was reviewed.*paged doctor: review lapsed/s;
  await expect.poll(() => watch.stdout).toMatch(story);
  const timeline = await succeed("timeline", "R");
  expect(timeline).toMatch(story);
  expect(timeline).toMatch(
    /paged doctor: new.*review by local: Insulin and glucose \(until .*end-review by local: No better/s,
  );
});

test("a review is refused if the patient has worsened since what was seen", async () => {
  await potassium("S", 6.2, 3 * MINUTE);
  const [seen] = await rows("alerts", "S");
  await potassium("S", 7.4, 2 * MINUTE);
  for (const alerts of [`${seen!.alert_id}:${seen!.version}`, "none"]) {
    expect(await run("review", "S", "--note", "Watch", "--seen", alerts)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("worsened"),
    });
  }
  const [now] = await rows("alerts", "S");
  expect(
    await rows("review", "S", "--note", "Treat", "--seen", `${now!.alert_id}:${now!.version}`),
  ).toMatchObject([{ reviewed_by: "local", note: "Treat", rules: "threshold:POTASSIUM:high" }]);
});

test.each([
  [[], /give --note/],
  [["--note", "x", "--for", "1h", "--until", "in 2h"], /cannot be used with/],
  [["--note", "x", "--seen", "an-id"], /ALERT:VERSION/],
])("review %j is wrong usage", async (args, cause) => {
  expect(await run("review", "S", ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(cause),
  });
});

test("a concern takes its level and severity, and comfort care mutes all unless it names fewer", async () => {
  await potassium("C", 4, 0);
  expect(
    await rows("concern", "C", "--reason", "Stridor", "--critical", "--level", "rapid-response"),
  ).toMatchObject([{ severity: "critical", level: "rapid-response" }]);
  const encounter = await json("comfort-care", "C", "--review", "in 2d", "--reason", "Agreed");
  expect(encounter.comfort_care.muted_rules).toEqual(["all"]);
});

test("a set is shown as expired only once the next is due, and a late one waits for nobody at first", async () => {
  const chart = (id: string, agoMs: number) =>
    hospital.client.ingest({ observations: normalSet(at(id), Date.now() - agoMs) });
  await chart("due-later", 11 * HOUR);
  await chart("late", 12 * HOUR + 10 * MINUTE);
  const [expired] = await rows("board", "--ward", "due-later");
  expect(expired).toMatchObject({ news2: "", news2_with_expired: "0" });
  expect(await succeed("board", "--ward", "due-later")).toMatch(/due-later +due-later +0 [^(]*$/);
  const scores = await succeed("scores", "due-later");
  expect(scores).toContain("NEWS2 0, low risk\n");
  expect(scores).not.toContain("expired");
  expect(await succeed("scores", "late")).toContain("0 with expired inputs");

  await expect
    .poll(() => succeed("board", "--ward", "late"))
    .toMatch(/\(0\).* overdue +.*overdue not paged: not late enough yet/);
  expect(await rows("alerts", "late")).toMatchObject([{ state: "held-back", held_back: "grace" }]);
});

test("an input that the last set left out makes the score incomplete, however normal it was before", async () => {
  const { TEMPERATURE, ...others } = NORMAL;
  await hospital.client.ingest({
    observations: [
      ...normalSet(at("left-out"), Date.now() - 13 * HOUR),
      ...readings(at("left-out"), Date.now() - 6 * HOUR, others),
    ],
  });
  expect(await succeed("scores", "left-out")).toMatch(
    /NEWS2 0, low risk, incomplete\n.*temperature +0 +missing/s,
  );
});

test("replay says whom each page is for, and why", async () => {
  const file = fileOf("encounter_id,time,potassium\nA,2024-03-01T08:00Z,6.5\nA,2024-03-01T08:06Z,6.4\n");
  const replay = async (format: string) =>
    (await wardwatch("replay", file, "--alerts", "--format", format)).stdout;
  expect(await replay("csv")).toMatch(/^encounter_id,.*,message,level\r?\n.*,doctor\r?\n/);
  expect(JSON.parse(await replay("json"))).toMatchObject([
    { level: "doctor", reason: "new", held_back: null },
    { level: "rapid-response", reason: "unanswered" },
    { reason: null, held_back: "no-worse" },
  ]);
  expect(await replay("table")).toMatch(/doctor +new .*rapid-response +unanswered .*held back: no-worse/s);
});

test("a concern that was not confirmed can be repeated under its id, and pages once", async () => {
  await hospital.client.encounters.admitEncounter(at("Once"));
  const concern = ["concern", "Once", "--reason", "Grey", "--request-id", "first"];
  await hospital.client.raiseConcern({ encounterId: "Once", reason: "Grey", requestId: "first" });
  const [{ id }] = (await hospital.client.scoring.listAlerts({ encounterId: "Once" })).alerts;
  await hospital.client.scoring.closeAlert({ alertId: id, reason: "Seen" });
  expect(await rows(...concern)).toMatchObject([{ alert_id: id, state: "closed" }]);
});
