import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { Role, timestampFromDate } from "../../src/client/index.js";
import { ADMIN_KEY } from "../access/fixtures.js";
import { button, expectAccessible, loseReply, SIZES } from "./browser.js";
import { chart, ILL } from "./patients.js";
import { useBoard } from "./use-board.js";

const board = useBoard({ adminKey: ADMIN_KEY });

/** Everything here is done with the key of one ward's staff. */
async function openAs(role: Role, wardId: string, hash: string, options = {}) {
  const { secret } = await board.client.access.createKey({
    name: `staff-${wardId}`,
    roles: [role],
    wardIds: [wardId],
  });
  const page = await board.open(hash, options);
  await page.locator("input[name=secret]").fill(secret);
  await page.keyboard.press("Enter");
  return page;
}

const dialog = (page: Page) => page.getByRole("dialog");
const field = (page: Page, label: string) => dialog(page).getByLabel(label, { exact: true });
const press = (page: Page, name: string) => button(dialog(page), name).click();
const told = (page: Page, text: string | RegExp) => dialog(page).getByText(text).waitFor();
const heading = (page: Page, text: string | RegExp) =>
  page.locator(".patient-heading").getByText(text).first().waitFor();
const stayOf = async (encounterId: string) =>
  (await board.client.encounters.getEncounter({ encounterId })).entry!.encounter!;

async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

async function choose(page: Page, action: string) {
  await button(page, "More").click();
  await button(page.locator(".more-actions"), action).click();
}

const checkedDialogs = new Set<string>();

/** Loses the reply and tries again. Each dialog is checked for accessibility the first time. */
async function sendTwice(page: Page, rpc: string, action: string, retry = action) {
  const kind = `${rpc} ${await dialog(page)
    .locator("h2")
    .evaluate((title) => title.firstChild!.textContent)}`;
  if (!checkedDialogs.has(kind)) await expectAccessible(page);
  checkedDialogs.add(kind);
  await loseReply(page, rpc);
  await press(page, action);
  await told(page, /did not confirm/);
  await press(page, retry);
  await dialog(page).waitFor({ state: "detached" });
}

async function actionsOf(encounterId: string) {
  const { entries } = await board.client.encounters.getTimeline({ encounterId, pageSize: 1000 });
  return entries.flatMap(({ entry }) =>
    entry.case === "action" && entry.value.by?.actor.startsWith("staff") ? entry.value.kind : [],
  );
}

test("a ward admits, corrects, moves and discharges, each once, and is stopped from harming another's record", async () => {
  const { encounters } = board.client;
  await encounters.admitEncounter({
    encounterId: "V1",
    wardId: "7b",
    bed: "4",
    patientId: "P1",
    patientName: "Okafor, Ann",
  });
  await encounters.admitEncounter({ encounterId: "V2", wardId: "icu", patientId: "P2" });
  const page = await openAs(Role.CLINICIAN, "7b", "ward=7b");

  await button(page, "Admit a patient").click();
  await fill(page, { "Patient number": "P1", Name: "Bell, Tom", "Date of birth": "1950-03-04", Bed: "04" });
  await press(page, "Admit");
  await told(page, /Already admitted: Okafor, Ann.*ward 7b, bed 4/);
  await fill(page, { "Patient number": "P3", "Visit number, if there is one": "V1" });
  await press(page, "Admit");
  await told(page, /That visit number belongs to Okafor/);
  await fill(page, { "Visit number, if there is one": "V2" });
  await press(page, "Admit");
  await told(page, /belongs to a stay on another ward/);
  await fill(page, { "Visit number, if there is one": "" });
  await press(page, "Admit");
  await told(page, /Bed 4 is taken by Okafor, Ann/);
  expect(await stayOf("V1")).toMatchObject({ bed: "4", patientName: "Okafor, Ann" });
  await sendTwice(page, "AdmitEncounter", "Admit anyway", "Admit");
  await heading(page, /^P3 · \d+ years · Ward 7b, bed 4$/);
  const { encounters: stays } = await encounters.listEncounters({ patientId: "P3" });
  expect([stays.length, (await stayOf("V1")).bed]).toEqual([1, ""]);
  const { encounterId } = stays[0]!;

  await choose(page, "Correct name or date of birth");
  await encounters.updateEncounter({ encounterId, patientName: "Bell, Thomas" });
  await fill(page, { "Date of birth": "1950-04-03" });
  await sendTwice(page, "UpdateEncounter", "Save");
  expect(await stayOf(encounterId)).toMatchObject({ patientName: "Bell, Thomas", birthDate: "1950-04-03" });
  await heading(page, "3 Apr 1950");

  await choose(page, "Move");
  await fill(page, { Ward: "7bb", Bed: "9" });
  await press(page, "Move");
  await told(page, "There is no ward “7bb”");
  await encounters.transferEncounter({ encounterId, wardId: "7b", bed: "5" });
  await fill(page, { Ward: "7B" });
  await press(page, "Move");
  await told(page, "It now says: ward 7b, bed 5.");
  await sendTwice(page, "TransferEncounter", "Move");
  await heading(page, "Ward 7b, bed 9");

  await choose(page, "Discharge");
  await told(page, "No alerts are open");
  await chart(board.client, encounterId, ILL);
  await press(page, "Discharge");
  await told(page, /NEWS2 8/);
  expect((await stayOf(encounterId)).dischargedAt).toBeUndefined();
  await sendTwice(page, "DischargeEncounter", "Discharge");
  await page.locator(".stay-ended").getByText("Discharged").waitFor();

  await choose(page, "Record a death");
  await press(page, "Record death");
  await sendTwice(page, "DischargeEncounter", "Yes, record the death", "Record death");
  await page.locator(".stay-ended").getByText("Died").waitFor();
  await choose(page, "Undo the record of death");
  await fill(page, { Reason: "Wrong patient" });
  await sendTwice(page, "UndoDischarge", "Undo the record of death");
  await heading(page, "Ward 7b, bed 9");

  await choose(page, "Move");
  await fill(page, { Ward: "icu", Bed: "1" });
  await press(page, "Move");
  await told(page, "Only the staff of ward icu can give out its beds");
  await fill(page, { Bed: "" });
  await sendTwice(page, "TransferEncounter", "Move");
  await page.getByRole("link", { name: "Okafor, Ann" }).waitFor();
  expect(await stayOf(encounterId)).toMatchObject({ wardId: "icu", died: false });
  expect(await actionsOf(encounterId)).toEqual([
    "admit",
    "update",
    "transfer",
    "discharge",
    "discharge",
    "undo-discharge",
    "transfer",
  ]);
});

test("on a phone, a ward sets and ends each plan once, and keeps the patient's other settings", async () => {
  const { encounters, policy } = board.client;
  const encounterId = "M1";
  await encounters.admitEncounter({ encounterId, wardId: "M", bed: "1", birthDate: "1993-06-18" });
  const endsAt = timestampFromDate(new Date(Date.now() + 3_600_000));
  const override = (settings: object) =>
    policy.setPatientPolicy({
      encounterId,
      settings: JSON.stringify(settings),
      endsAt,
      reason: "Set elsewhere",
    });
  const settings = async () => JSON.parse((await stayOf(encounterId)).patientPolicy!.settings);
  const primary = async () =>
    (await board.client.scoring.getScores({ encounterId })).scores!.all.find((score) => score.primary)!.name;
  const others = { alerts: { trend: false } };
  await override(others);
  const page = await openAs(Role.CLINICIAN, "M", "ward=M&patient=M1", SIZES.phone);

  await choose(page, "SpO₂ scale");
  await told(page, "The patient is on scale 1.");
  await dialog(page)
    .getByLabel(/^Scale 2/)
    .check();
  await sendTwice(page, "Ingest", "Set scale");
  expect((await encounters.listObservations({ encounterId })).observations).toMatchObject([
    { observation: { code: "SPO2_SCALE", result: { value: 2 } } },
  ]);

  await choose(page, "Own limits");
  await fill(page, {
    "Pulse, warning above": "155",
    "SpO₂ on scale 2, warning below": "85",
    Reason: "Known AF",
  });
  await press(page, "Save limits");
  await told(page, "Pulse: “warning above” (155) must be less than the ward's “critical above” (150)");
  await fill(page, { "Pulse, warning above": "135" });
  await override({ ...others, limits: { HEART_RATE: { warning_low: 45 } } });
  await press(page, "Save limits");
  await told(page, "the record has changed since you opened this");
  expect(await field(page, "Pulse, warning below").inputValue()).toBe("45");
  await sendTwice(page, "SetPatientPolicy", "Save limits");
  expect(await settings()).toEqual({
    ...others,
    limits: { HEART_RATE: { warning_low: 45, warning_high: 135 }, SPO2_ON_SCALE_2: { warning_low: 85 } },
  });
  await heading(page, /Pulse warning below 45, warning above 135.*Known AF/);
  await choose(page, "Clear own limits");
  await fill(page, { Reason: "Back in sinus rhythm" });
  await sendTwice(page, "SetPatientPolicy", "Clear own limits");
  expect(await settings()).toEqual(others);

  for (const [answer, shown, score] of [
    [/^Pregnant/, /years · pregnant/, "maternity"],
    [/^Has given birth/, /gave birth on/, "maternity"],
    [/^Not pregnant/, /years · Ward M/, "news2"],
  ] as const) {
    await choose(page, "Pregnancy and birth");
    await dialog(page).getByLabel(answer).check();
    await sendTwice(page, "UpdateEncounter", "Save");
    await heading(page, shown);
    expect(await primary()).toBe(score);
  }

  await choose(page, "Pause");
  await fill(page, { Reason: "In X-ray" });
  await sendTwice(page, "PauseMonitoring", "Pause");
  expect(Number((await stayOf(encounterId)).pausedUntil!.seconds) - Date.now() / 1000).toBeCloseTo(3600, -3);
  await choose(page, "End pause");
  await sendTwice(page, "ResumeMonitoring", "End pause");

  await choose(page, "Comfort care");
  await field(page, "Every alert").check();
  await fill(page, { Reason: "Agreed with the family" });
  await sendTwice(page, "SetComfortCare", "Start comfort care");
  expect((await stayOf(encounterId)).comfortCare).toMatchObject({ mutedRules: ["all"] });
  await choose(page, "End comfort care");
  await fill(page, { Reason: "Improving" });
  await sendTwice(page, "SetComfortCare", "End comfort care");
  const { pausedUntil, comfortCare } = await stayOf(encounterId);
  expect([pausedUntil, comfortCare]).toEqual([undefined, undefined]);
  expect(await actionsOf(encounterId)).toEqual(
    "override override update update update pause resume comfort-care comfort-care".split(" "),
  );
});

test("an admission takes over the stay that a patient's readings began, and a new ward is questioned", async () => {
  const result = { case: "value", value: 80 } as const;
  await board.client.ingest({
    observations: [{ encounterId: "U1", patientId: "P7", code: "HEART_RATE", result }],
  });
  await board.client.encounters.admitEncounter({ encounterId: "U2", wardId: "U" });
  const page = await board.open("ward=U");
  await page.locator("input[name=secret]").fill(ADMIN_KEY);
  await page.keyboard.press("Enter");
  await button(page, "Admit a patient").first().click();
  await fill(page, { "Patient number": "P7", Ward: "UU" });
  await press(page, "Admit");
  await told(page, /already has a stay for P7/);
  await told(page, "There is no ward “UU” yet");
  await sendTwice(page, "AdmitEncounter", "Admit anyway", "Admit");
  expect((await board.client.encounters.listEncounters({ patientId: "P7" })).encounters).toMatchObject([
    { encounterId: "U1", wardId: "UU" },
  ]);
  await button(page, "More").click();
  await expectAccessible(page);
});

test("a screen that only reads is offered none of this", async () => {
  await board.client.encounters.admitEncounter({ encounterId: "R1", wardId: "R" });
  const page = await openAs(Role.READ, "R", "ward=R");
  const link = page.getByRole("link", { name: "R1" });
  await link.waitFor();
  expect(await button(page, "Admit a patient").count()).toBe(0);
  await link.click();
  await heading(page, "Ward R, no bed");
  expect(await button(page, /More|Enter observations/).count()).toBe(0);
});
