import type { Page } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { Escalation, timestampFromDate } from "../../src/client/index.js";
import { listenTo } from "../support/listener.js";
import { HOUR } from "../support/readings.js";
import { button, expectAccessible, order, row, SIZES } from "./browser.js";
import { chart, fillWard, ILL, OFF_COLOUR, observationsOf, UNWELL, WELL } from "./patients.js";
import { useBoard } from "./use-board.js";

const LONG_NAME = "Featherstonehaugh-Wolfeschlegelstein, Alexandria Philomena";
const LONG_NUMBER = "urn:oid:2.16.840.1.113883.2.1.4.1-9434765919";
const CONCERN =
  "Alexandria is not herself, says her daughter: grey and clammy since lunch, and she has not passed urine all day";
const VERY_ILL = {
  ...ILL,
  RESP_RATE: 32,
  SYSTOLIC_BP: 84,
  DIASTOLIC_BP: 48,
  HEART_RATE: 135,
  ACVPU: "C",
  TEMPERATURE: 39.2,
};
/** By bed. Everyone else is well. */
const UNWELL_BEDS: Record<number, Record<string, number | string>> = {
  4: VERY_ILL,
  9: ILL,
  17: UNWELL,
  23: UNWELL,
};

const board = useBoard();

async function result(encounterId: string, code: string, value: number) {
  const observations = observationsOf(encounterId, { [code]: value }).map((each) => ({
    ...each,
    unit: "mmol/L",
  }));
  expect((await board.client.ingest({ observations })).rejections).toEqual([]);
}

const alertsOf = async (encounterId: string) =>
  (await board.client.encounters.getEncounter({ encounterId })).entry!.alerts;

async function acknowledge(encounterId: string) {
  for (const { id, version } of await alertsOf(encounterId))
    await board.client.scoring.acknowledgeAlert({ alertId: id, version });
}

/** The text in rows that is clipped, or that runs out of its cell. */
const cutOff = (page: Page) =>
  page
    .locator(".board tbody :is(th, td, th *, .alerts *):not(.unseen, svg, svg *):visible")
    .evaluateAll((all) =>
      all
        .filter((each) => each.clientWidth > 0 && each.scrollWidth > each.clientWidth + 1)
        .map((each) => each.textContent),
    );

/** How many rows can be seen whole without scrolling. */
const rowsInView = (page: Page) =>
  page
    .locator(".board tbody tr")
    .evaluateAll((rows) => rows.filter((each) => each.getBoundingClientRect().bottom <= innerHeight).length);

const topOf = async (page: Page, name: string) => (await row(page, name).boundingBox())!.y;

beforeAll(async () => {
  const beds = Array.from({ length: 30 }, (_, index) => index + 1);
  await Promise.all(
    beds.map(async (bed) => {
      await board.client.encounters.admitEncounter({
        encounterId: `w${bed}`,
        wardId: "W",
        bed: `${bed}`,
        patientId: bed === 4 ? LONG_NUMBER : `${4471900 + bed}`,
        patientName: bed === 4 ? LONG_NAME : `Okafor, Ann ${bed}`,
        birthDate: `${new Date().getFullYear() - 72}-01-01`,
      });
      await chart(board.client, `w${bed}`, UNWELL_BEDS[bed] ?? WELL, 5);
    }),
  );
  await result("w4", "POTASSIUM", 7.3);
  await result("w9", "POTASSIUM", 7.3);
  await board.client.scoring.raiseConcern({ encounterId: "w4", reason: CONCERN });
  await board.client.scoring.raiseConcern({ encounterId: "w4", reason: "Now drowsy" });
});

test("a row shows every finding whole, with the patient's name, number and age, on every screen", async () => {
  const page = await board.open("ward=W");
  const [nine, four] = [row(page, "Okafor, Ann 9"), row(page, LONG_NAME)];
  await nine.waitFor();
  expect(await nine.innerText()).toMatch(/4471909 · 72 years/);
  for (const finding of ["NEWS2 8", "Potassium 7.3"]) expect(await nine.innerText()).toContain(finding);
  const alerts = await alertsOf("w4");
  expect(alerts.length).toBeGreaterThanOrEqual(7);
  const text = await four.innerText();
  for (const finding of alerts.flatMap(({ message }) => message.split(" | ")))
    expect(text).toContain(finding);

  for (const [width, height] of [
    [1440, 810],
    [1180, 820],
    [1024, 768],
    [820, 1180],
    [390, 844],
  ] as const) {
    await page.setViewportSize({ width, height });
    expect(await cutOff(page), `at ${width}`).toEqual([]);
    expect(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
    for (const words of [LONG_NUMBER, CONCERN, "Now drowsy", "Potassium 7.3"])
      expect(await four.innerText()).toContain(words);
  }
});

test("a wall fits 30 beds with all their findings, and has no name, number or typed word", async () => {
  const page = await board.open("ward=W", SIZES.wall);
  const expectNobodyKnown = async () =>
    expect(await page.content()).not.toMatch(/Okafor|Alexandria|Featherstone|44719|9434765|clammy|drowsy/);
  await row(page, LONG_NAME).waitFor();
  await page.getByRole("link", { name: "Wall mode" }).click();
  await page.reload();
  await expect.poll(() => rowsInView(page)).toBe(30);
  expect(await page.locator("main").evaluate((main) => main.scrollHeight - main.clientHeight)).toBe(0);
  expect(await page.evaluate("parseFloat(document.documentElement.style.fontSize)")).toBeGreaterThanOrEqual(
    14,
  );
  expect(await cutOff(page)).toEqual([]);
  const four = page.getByRole("row").filter({ hasText: "Concern raised by local" });
  expect(await four.locator(".finding:visible").count()).toBe((await alertsOf("w4")).length);
  await expectNobodyKnown();
  await expectAccessible(page);

  await page.goto("/#view=hospital&wall");
  await page.locator(".ward-card").getByText("Concern raised by local").waitFor();
  await expectNobodyKnown();
  for (const address of ["patient=w4", "view=handover"]) {
    await page.goto(`/#ward=W&${address}&wall`);
    await four.waitFor();
    await expectNobodyKnown();
  }
  await page.getByRole("link", { name: "Leave wall mode" }).click();
  await row(page, LONG_NAME).waitFor();

  await board.client.encounters.admitEncounter({ encounterId: "chair", wardId: "X", patientId: "4471999" });
  await page.goto("/#ward=X&wall");
  await page.getByText("Number ending 1999").waitFor();
  await expectNobodyKnown();
});

test("the whole hospital gives every concern in full", async () => {
  const page = await board.open("view=hospital");
  const four = page.locator(".sick-patient").filter({ hasText: LONG_NAME });
  for (const words of [CONCERN, "Now drowsy", "Potassium 7.3"]) await four.getByText(words).waitFor();
});

test("a phone shows six patients who have three alerts each", async () => {
  for (const bed of ["1", "2", "3", "4", "5", "6"]) {
    const encounterId = `q${bed}`;
    const patientName = "Lindqvist, Margaret";
    await board.client.encounters.admitEncounter({ encounterId, wardId: "Q", bed, patientName });
    await chart(board.client, encounterId, ILL, 5);
    await result(encounterId, "POTASSIUM", 5.7);
    await result(encounterId, "GLUCOSE", 3.5);
    expect(await alertsOf(encounterId)).toHaveLength(3);
  }
  // A ward with no pager has a further notice at the top.
  onTestFinished((await listenTo(board.client, { wardIds: ["Q"] })).close);
  const page = await board.open("ward=Q", SIZES.phone);
  await expect.poll(() => rowsInView(page)).toBe(6);
  expect(await page.locator(".finding:visible").count()).toBe(18);
  expect(await cutOff(page)).toEqual([]);

  await button(page, "Menu").tap();
  await page.getByLabel("Show", { exact: true }).selectOption("High risk");
  await button(page, "Menu").tap();
  await page.locator(".filtering").waitFor();
});

test("a phone shows six patients, says that a warning waits behind an acknowledged alert, and keeps a touched row still", async () => {
  const others = Object.fromEntries([3, 4, 5, 6, 7].map((bed) => [`p${bed}`, WELL]));
  await fillWard(board.client, "P", { p1: WELL, p2: OFF_COLOUR, ...others });
  for (const bed of [1, 2, 3, 4, 5, 6, 7])
    await board.client.encounters.updateEncounter({
      encounterId: `p${bed}`,
      patientName: `Nwosu, Ada ${bed}`,
    });
  await chart(board.client, "p1", ILL);
  const page = await board.open("ward=P", SIZES.phone);
  const first = row(page, "Nwosu, Ada 1");
  await first.getByText("Waiting").first().waitFor();
  expect(await rowsInView(page)).toBeGreaterThanOrEqual(6);

  // The finger comes down on a row and stays, while the row above it shrinks and then grows.
  await row(page, "Nwosu, Ada 3").dispatchEvent("pointerdown", { pointerType: "touch" });
  const top = await topOf(page, "Nwosu, Ada 3");
  const staysPut = async () => {
    await row(page, "Nwosu, Ada 3").dispatchEvent("pointermove", { pointerType: "touch" });
    expect(Math.abs((await topOf(page, "Nwosu, Ada 3")) - top)).toBeLessThan(2);
  };
  await acknowledge("p1");
  await first.getByText("Waiting").first().waitFor({ state: "detached" });
  await staysPut();
  await result("p1", "POTASSIUM", 5.7);
  await first
    .getByRole("listitem")
    .filter({ hasText: /Warning.*Potassium 5\.7.*Waiting/ })
    .waitFor();
  await staysPut();

  expect(await first.innerText()).toMatch(/Critical.*NEWS2 8.*Acknowledged by local/s);
  expect(await first.getAttribute("class")).toContain("waiting-warning");
  await button(first, /^Acknowledge/).waitFor();
  await page.getByRole("link", { name: "1 waiting" }).waitFor();
  await expectAccessible(page);
});

test("rows sort and filter by the address, and a filter says which critical alerts it hides", async () => {
  const { client } = board;
  const [startsAt, endsAt] = [-HOUR, HOUR].map((afterMs) =>
    timestampFromDate(new Date(Date.now() + afterMs)),
  );
  const shift = { wardIds: ["F"], level: Escalation.NURSE, startsAt, endsAt };
  const others = [Escalation.NURSE, Escalation.DOCTOR, Escalation.RAPID_RESPONSE];
  await client.rota.setShifts({
    shifts: others.map((level) => ({ ...shift, level, personId: `other ${level}` })),
  });
  await fillWard(client, "F", { f1: WELL, f2: UNWELL, f3: WELL });
  await chart(client, "f3", ILL, 25);
  await client.encounters.admitEncounter({ encounterId: "f10", wardId: "F", bed: "10" });
  await chart(client, "f10", OFF_COLOUR, 7 * 60);
  const page = await board.open("ward=F");
  const listed = () => expect.poll(() => order(page));
  const show = (label: string) => page.getByLabel("Show", { exact: true }).selectOption({ label });
  const hidden = page.getByRole("link", {
    name: "1 patient with an unacknowledged critical alert is hidden",
  });
  await listed().toEqual(["f3", "f2", "f10", "f1"]);
  await page.getByLabel("Sort").selectOption("Next set due");
  await listed().toEqual(["f10", "f3", "f2", "f1"]);
  await page.getByLabel("Sort").selectOption("By bed");
  await listed().toEqual(["f1", "f2", "f3", "f10"]);

  await show("Medium or high");
  await listed().toEqual(["f2", "f3"]);
  expect(await hidden.count()).toBe(0);
  await page.getByRole("link", { name: "1 overdue" }).click();
  await listed().toEqual(["f10"]);
  await page.reload();
  await hidden.waitFor();
  await listed().toEqual(["f10"]);
  await expectAccessible(page);
  await page.goBack();
  await listed().toEqual(["f2", "f3"]);
  await row(page, "f2").getByRole("link").click();
  await page.getByRole("link", { name: "Board", exact: true }).click();
  await page.mouse.move(0, 0);
  await listed().toEqual(["f2", "f3"]);

  await show("My patients");
  await page.getByText("You are not on duty for any of these patients").waitFor();
  await hidden.click();
  await listed().toEqual(["f3"]);

  await client.rota.setShifts({ shifts: [{ ...shift, personId: "local", beds: ["01"] }] });
  await show("My patients");
  await listed().toEqual(["f1"]);
  const [{ id: alertId, version }] = await alertsOf("f2");
  await client.scoring.acceptAlert({ alertId, version });
  await listed().toEqual(["f2", "f1"]);
});

test("a set that falls due is counted with no word from the service", async () => {
  await fillWard(board.client, "T", { t1: WELL });
  const page = await board.open("ward=T&filter=overdue");
  await page.clock.install();
  await page.reload();
  await page.getByText("Showing 0 of 1.").waitFor();
  await page.route("**/wardwatch.v1.*/*", (route) => route.abort());
  await page.clock.fastForward(13 * HOUR);
  await page.getByRole("link", { name: "1 overdue" }).waitFor();
  await row(page, "t1").getByText("Overdue").waitFor();
});

test("every patient can be reached, beyond the first 200", async () => {
  const beds = Array.from({ length: 205 }, (_, index) => `${index + 1}`);
  await Promise.all(
    beds.map((bed) => board.client.encounters.admitEncounter({ encounterId: `m${bed}`, wardId: "M", bed })),
  );
  await chart(board.client, "m205", ILL);

  // The stream breaks after its first part, which has the worst patients.
  const page = await board.open("ward=W");
  await page.route("**/WatchBoard", async (route) => {
    const request = route.request();
    const headers = { "content-type": request.headers()["content-type"]! };
    const reply = await fetch(request.url(), { method: "POST", headers, body: request.postDataBuffer() });
    let body = Buffer.alloc(0);
    const end = () => (body.length < 5 ? Infinity : 5 + body.readUInt32BE(1));
    for await (const chunk of reply.body!) {
      body = Buffer.concat([body, chunk]);
      if (body.length >= end()) break;
    }
    await route.fulfill({ headers, body: body.subarray(0, end()) });
  });
  await page.goto("/#ward=M");
  await row(page, "m205").waitFor();
  await page.getByText("Loading the other patients").waitFor();
  expect(await page.title()).toContain("NOT LIVE");
  await page.unrouteAll({ behavior: "ignoreErrors" });

  await page.getByLabel("Sort").selectOption("By bed");
  await page.getByText("1 patient with an unacknowledged critical alert is on another page").waitFor();
  await button(page, "Next").click();
  await expect.poll(async () => (await order(page))[0]).toBe("m101");
  await button(page, "Next").click();
  await expect.poll(() => order(page)).toEqual(["m201", "m202", "m203", "m204", "m205"]);
});
