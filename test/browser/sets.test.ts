import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { Locator, Page, Request } from "playwright-core";
import { expect, test } from "vitest";
import { AbsentReason } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { MINUTE } from "../support/readings.js";
import { button, expectAccessible, loseReply, SIZES } from "./browser.js";
import { fillWard, WELL } from "./patients.js";
import { useBoard } from "./use-board.js";

const board = useBoard();

const field = (page: Page, name: string) => page.getByRole("textbox", { name: new RegExp(`^${name}`) });
const says = (page: Page, pattern: RegExp) =>
  expect.poll(() => page.getByRole("dialog").innerText()).toMatch(pattern);
const press = (page: Page, name: string) => button(page, name).click();

async function fill(page: Page, typed: Record<string, string>) {
  for (const [name, value] of Object.entries(typed)) await field(page, name).fill(value);
}

async function fromBoard(encounterId: string) {
  const { observations } = await board.client.encounters.listObservations({
    encounterId,
    omitRetracted: true,
  });
  return observations.map((stored) => stored.observation!).filter(({ source }) => source === "ward-board");
}

const charted = async (encounterId: string) =>
  (await fromBoard(encounterId))
    .map(({ code, result, unit }) =>
      `${code} ${result.case === "absentReason" ? AbsentReason[result.value] : `${result.value} ${unit}`}`.trim(),
    )
    .sort();

async function done(page: Page) {
  await press(page, "Done");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

test("a full set is entered by keyboard alone, with one question for all its doubts", async () => {
  await fillWard(board.client, "A", { a1: { ...WELL, SPO2_SCALE: 2 } });
  const page = await board.open("ward=A&patient=a1");
  const { keyboard } = page;
  await button(page, "Enter observations").press("Enter");
  await keyboard.type("22\n90\na\n");
  // On scale 1, an SpO2 of 90 would add 3.
  await says(page, /≥2\s+NEWS2 of this set.*Missing: Systolic/s);
  await keyboard.type("\n60/104\n11.8\n83.4\nv\n\n");
  await keyboard.press("Escape");
  await says(page, /Discard what you have entered/);
  await keyboard.press("Escape");
  await button(page, "Save").press("Enter");
  await says(
    page,
    /Not saved.\nTemperature 83.4 °C is not possible.*\nPulse 11.8\/min is not a whole.*\nPressure 60\/104/,
  );

  // The focus is on the impossible value. The last Enter is one too many.
  await keyboard.press("Control+a");
  await keyboard.type("28,4\n\n\n\n");
  await says(page, /Please check:\s+Pulse 11.8.*\nTemperature 28.4 °C is extremely low.\nPressure 60\/104/);
  await keyboard.press("Enter");
  await expectAccessible(page);
  expect(await charted("a1")).toEqual([]);

  await field(page, "Systolic").press("Control+a");
  await keyboard.type("104/60\n118\n\n\n\n\n");
  await says(page, /Please check:\s+Temperature 28.4 °C is extremely low.\s+Cancel/);
  for (const key of ["Tab", "Tab", "Enter"]) await keyboard.press(key);
  await says(
    page,
    /Saved.*11\s+NEWS2 of this set: high risk.*rapid response team.*Call them yourself.*next set is due at/s,
  );
  await expectAccessible(page);
  await keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await charted("a1")).toEqual([
    "ACVPU V",
    "DIASTOLIC_BP 60 mm[Hg]",
    "HEART_RATE 118 /min",
    "RESP_RATE 22 /min",
    "SPO2 90 %",
    "SUPPLEMENTAL_O2 air",
    "SYSTOLIC_BP 104 mm[Hg]",
    "TEMPERATURE 28.4 Cel",
  ]);
});

test("a sick patient's set is entered by touch alone on a phone, with no question, and then a refusal", async () => {
  await fillWard(board.client, "B", { b1: WELL, b2: WELL });
  const pager = new AbortController();
  const stream = board.client.scoring.subscribeAlerts({ wardIds: ["B"] }, { signal: pager.signal });
  await stream[Symbol.asyncIterator]().next();
  const page = await board.open("ward=B&patient=b1", SIZES.phone);
  const isInView = async (target: Locator) => {
    const { y, height } = (await target.boundingBox())!;
    return y >= 0 && y + height <= page.viewportSize()!.height;
  };
  await button(page, "Enter observations").tap();
  for (const control of await page.locator("dialog :is(input, select, button)").all()) {
    const { width, height } = (await control.boundingBox())!;
    expect(Math.min(width, height), await control.evaluate((each) => each.outerHTML)).toBeGreaterThanOrEqual(
      44,
    );
  }
  // This is what a phone leaves above its keypad.
  await page.setViewportSize({ width: 390, height: 480 });
  const typed = {
    Breaths: "38",
    "SpO₂": "79",
    "Oxygen flow": "15",
    Systolic: "62",
    Diastolic: "30",
    Pulse: "172",
    Temp: "40,9",
  };
  for (const [name, value] of Object.entries(typed)) {
    await field(page, name).tap();
    expect(await field(page, name).getAttribute("inputmode")).toBe("decimal");
    await page.keyboard.insertText(value);
    expect(await isInView(button(page, "Save"))).toBe(true);
  }
  for (const name of ["Oxygen", "Pain"]) await page.getByRole("radio", { name }).tap();
  await button(page, "Save").tap();
  await says(page, /19\s+NEWS2 of this set: high risk.*Paging the rapid response team\./s);
  await button(page, "Done").tap();
  expect(await charted("b1")).toHaveLength(9);

  await button(page, "Enter observations").tap();
  await fill(page, { Pulse: "170" });
  await button(page, "Save").tap();
  await says(page, /From earlier readings: Breaths.*Nobody is being paged: no worse than when paged/s);

  await page.goto("/#ward=B&patient=b2");
  await button(page, "Enter observations").tap();
  await page.getByLabel("Refused / not taken").selectOption({ label: "Refused by the patient" });
  await fill(page, { Breaths: "18", Pulse: "7" });
  await page.getByLabel("Why there is no reading: Pulse").selectOption(`${AbsentReason.UNOBTAINABLE}`);
  await button(page, "Save").tap();
  await says(page, /≥0.*Paging the rapid response team.*is still due.*Pulse could not be obtained/s);
  expect(await charted("b2")).toEqual([
    "HEART_RATE UNOBTAINABLE",
    "RESP_RATE 18 /min",
    "SPO2 REFUSED",
    "SYSTOLIC_BP REFUSED",
    "TEMPERATURE REFUSED",
  ]);
  pager.abort();
});

test("a set that is changed after an unconfirmed save is charted once, as it was last sent", async () => {
  await fillWard(board.client, "C", { lost: WELL, late: WELL, never: WELL });
  const page = await board.open("ward=C");
  for (const encounterId of ["lost", "late", "never"]) {
    await page.goto(`/#ward=C&patient=${encounterId}`);
    await page.getByRole("heading", { name: encounterId }).waitFor();
    await press(page, "Enter observations");
    await fill(page, { Breaths: "18", Pulse: "88", Temp: "37" });
    let held: Request | undefined;
    if (encounterId === "lost") await loseReply(page, "Ingest");
    else
      await page.route(
        "**/Ingest",
        (route) => {
          held = route.request();
          return route.abort();
        },
        { times: 1 },
      );
    await press(page, "Save");
    await says(page, /did not confirm/);

    await fill(page, { Pulse: "68", Temp: "" });
    await loseReply(page, "Ingest");
    await Promise.all([
      page.waitForEvent("requestfailed", (request) => request.url().endsWith("/Ingest")),
      press(page, "Save"),
    ]);
    await says(page, /did not confirm/);
    expect(await charted(encounterId)).toEqual(["HEART_RATE 68 /min", "RESP_RATE 18 /min"]);

    await page.getByLabel(/^Taken/).selectOption("10");
    await press(page, "Save");
    await says(page, /Breaths 18\/min · Pulse 68\/min\n.*Nobody is being paged: this set raises no alert/s);
    await done(page);
    if (encounterId === "late") expect((await page.request.fetch(held!)).status()).toBe(200);
    expect(await charted(encounterId)).toEqual(["HEART_RATE 68 /min", "RESP_RATE 18 /min"]);
    for (const { observedAt } of await fromBoard(encounterId))
      expect(timestampMs(observedAt!)).toBeLessThan(Date.now() - 10 * MINUTE);
  }
});

test("a set takes its exact time from the service's clock, and warns of a stay that has changed", async () => {
  const { encounters } = board.client;
  await fillWard(board.client, "D", { d1: WELL });
  const page = await board.open("ward=D&patient=d1", { timezoneId: "UTC" });
  await page.clock.setFixedTime(Date.now() + 600 * MINUTE);
  await page.reload();
  const clockAt = (at: number) => new Date(at).toISOString().slice(11, 16);
  await press(page, "Enter observations");
  await page.getByLabel(/^Taken/).selectOption("exact");
  await fill(page, { Pulse: "70", Time: clockAt(Date.now() + 10 * MINUTE) });
  await press(page, "Save");
  await says(page, /that time is in the future/);

  const takenAt = Math.floor(Date.now() / MINUTE - 23) * MINUTE;
  await fill(page, { Time: clockAt(takenAt).replace(":", "") });
  await encounters.transferEncounter({ encounterId: "d1", wardId: "E", bed: "9" });
  await press(page, "Save");
  await says(page, /Please check:\s+This patient has been moved to ward E, bed 9/);
  // An answer covers only what was asked.
  await encounters.dischargeEncounter({ encounterId: "d1" });
  await press(page, "It is right: save");
  await says(page, /Please check:\s+This patient was discharged at/);
  expect(await charted("d1")).toEqual([]);
  await press(page, "It is right: save");
  await says(page, /after discharge, only a critical finding alerts.*No further set is due/s);
  expect((await fromBoard("d1")).map(({ observedAt }) => timestampMs(observedAt!))).toEqual([takenAt]);
  await done(page);

  await press(page, "Enter observations");
  await says(page, /This patient was discharged at .*Breaths/s);
  await fill(page, { Pulse: "20.5" });
  await encounters.dischargeEncounter({ encounterId: "d1", died: true });
  await press(page, "Save");
  await says(page, /Please check:\s+This patient has died.*\nPulse 20.5/);
  expect(await charted("d1")).toHaveLength(1);
});
