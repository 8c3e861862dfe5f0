import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Escalation, timestampFromDate } from "../../src/client/index.js";
import { applyPolicy } from "../feeds/fixtures.js";
import { HOUR } from "../support/readings.js";
import { banner, button, expectAccessible, newPage, order, row, startBrowser } from "./browser.js";
import { chart, fillWard, ILL, OFF_COLOUR, observationsOf, UNWELL, WELL } from "./patients.js";
import { type ServiceProcess, startServiceProcess } from "./service-process.js";

let browser: Browser;
let service: ServiceProcess;
beforeAll(async () => {
  [service, browser] = await Promise.all([startServiceProcess(), startBrowser()]);
});
afterAll(() => Promise.all([browser?.close(), service?.stop()]));

async function open(hash: string) {
  const page = await newPage(browser, service.origin);
  await page.goto(`/#${hash}`);
  await page.getByText("Live", { exact: true }).waitFor();
  return page;
}

const jumpAndPause = async (page: Page, aheadMs: number) =>
  page.clock.pauseAt((await page.evaluate<number>("Date.now()")) + aheadMs);

const openAlerts = async (encounterId: string) =>
  (await service.client.scoring.listAlerts({ encounterId })).alerts;

test("a deteriorating patient rises and is acknowledged, and the board warns of a killed service and catches up", async () => {
  const note = '<img src="x" onerror="document.title = 1"> <b>Doctor called</b>';
  await fillWard(service.client, "A", { a1: OFF_COLOUR, a2: WELL, a3: WELL });
  const page = await open("ward=A");
  await expect.poll(() => order(page)).toEqual(["a1", "a2", "a3"]);

  await chart(service.client, "a3", ILL);
  await expect.poll(() => order(page)).toEqual(["a3", "a1", "a2"]);
  expect(await row(page, "a3").innerText()).toMatch(/8\s+High\s+up from 0.*Critical.*NEWS2/s);
  expect(await page.title()).toBe("1 critical · A · Wardwatch");
  await expectAccessible(page);

  await button(row(page, "a3"), /^Acknowledge/).click();
  await page.getByLabel("Note").fill(note);
  await expectAccessible(page);
  await button(page.getByRole("dialog"), "Acknowledge").click();
  await row(page, "a3").getByText("Acknowledged by local").waitFor();
  expect((await openAlerts("a3"))[0]?.acknowledged?.reason).toBe(note);

  await row(page, "a3").getByRole("link").click();
  await page.locator(".timeline q").first().waitFor();
  expect(await page.locator(".open-alerts q").first().textContent()).toBe(note);
  expect(await page.locator(".timeline q").allTextContents()).toContain(note);
  expect(await page.locator("main img, q *").count()).toBe(0);
  await page.getByRole("img", { name: "NEWS2 chart: lowest 0, highest 8, 1 alert marked" }).waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Board", exact: true }).click();

  await service.kill();
  await banner(page).getByText("Not live: connection lost").waitFor();
  expect(await page.title()).toContain("NOT LIVE");
  await expectAccessible(page);

  // The page is kept away until the change has been made, so it can learn of it only by catching up.
  await page.context().setOffline(true);
  await service.start();
  await chart(service.client, "a2", UNWELL);
  expect(await order(page)).toEqual(["a3", "a1", "a2"]);
  await page.context().setOffline(false);
  await expect.poll(() => order(page)).toEqual(["a3", "a2", "a1"]);
  expect(await banner(page).textContent()).toBe("");
  expect(await page.title()).toBe("A · Wardwatch");
});

test("a service that falls silent is noticed after two heartbeats", async () => {
  await fillWard(service.client, "B", { b1: WELL });
  const page = await newPage(browser, service.origin);
  await page.clock.install();
  await page.goto("/#ward=B");
  await row(page, "b1").waitFor();
  service.freeze();
  try {
    // The page's clock then stands still, so waiting longer cannot be what raises the warning.
    await jumpAndPause(page, 25_000);
    await banner(page).getByText("Not live: connection lost").waitFor();
  } finally {
    service.thaw();
  }
  await page.clock.resume();
  await page.getByText("Live", { exact: true }).waitFor();
});

test("without PostgreSQL the page says so, and shows a provisional alert until the recorded one comes", async () => {
  await fillWard(service.client, "C", { c1: OFF_COLOUR, c2: WELL });
  const page = await open("ward=C");
  const request = { observations: observationsOf("c2", { HEART_RATE: 30 }) };
  service.cutDatabase();
  try {
    await expect(service.client.scoring.ingest(request)).rejects.toThrow(/unavailable/);
    await banner(page).getByText("Not live: the service is degraded").waitFor();
    await row(page, "c2").getByText("Provisional").waitFor();
    expect(await order(page)).toEqual(["c2", "c1"]);
    expect(await row(page, "c2").getByRole("button").count()).toBe(0);
    await expectAccessible(page);
  } finally {
    service.restoreDatabase();
  }
  await service.client.ingest(request);
  await button(row(page, "c2"), /^Acknowledge/).waitFor();
  await page.getByText("Provisional").first().waitFor({ state: "detached" });
  await page.getByText("Live", { exact: true }).waitFor();
});

test("a service that says it is not ready is not shown as live", async () => {
  const page = await newPage(browser, service.origin);
  await page.route("**/health/ready", (route) => route.fulfill({ status: 503 }));
  await page.goto("/");
  await banner(page).getByText("Not live: the service is not ready").waitFor();
  expect(await page.title()).toContain("NOT LIVE");
});

test("a monitor's signal is charted, and a discharged patient's page stays open", async () => {
  await fillWard(service.client, "J", { j1: WELL });
  const start = timestampFromDate(new Date(Date.now() - 300_000));
  const values = Array(300).fill(88);
  await service.client.ingest({
    series: [{ encounterId: "j1", code: "HEART_RATE", start, period: { seconds: 1n }, values }],
  });
  const page = await open("ward=J&patient=j1");
  await page.getByRole("img", { name: "Pulse chart: lowest 72, highest 88" }).waitFor();
  await service.client.encounters.dischargeEncounter({ encounterId: "j1" });
  await page.locator(".stay-ended").getByText("Discharged").waitFor();
  await page.getByText("0 patients").waitFor();
});

test("rows stay put under the pointer, until it leaves or lies still", async () => {
  await fillWard(service.client, "D", { d1: OFF_COLOUR, d2: WELL, d3: WELL });
  const page = await newPage(browser, service.origin);
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(86_400_000);
  await page.goto("/#ward=D");
  await row(page, "d2").hover();
  const place = await row(page, "d2").boundingBox();
  await chart(service.client, "d3", UNWELL);
  await row(page, "d3").getByText("Warning").waitFor();
  expect(await order(page)).toEqual(["d1", "d2", "d3"]);
  expect(await row(page, "d2").boundingBox()).toEqual(place);
  await page.mouse.move(0, 0);
  await expect.poll(() => order(page)).toEqual(["d3", "d1", "d2"]);

  await row(page, "d1").hover();
  await chart(service.client, "d2", ILL);
  await page.getByText("Order held").waitFor();
  await page.clock.fastForward(10_000);
  await expect.poll(() => order(page)).toEqual(["d2", "d3", "d1"]);
});

test("an alert that worsens while its dialog is open must be read again, all by keyboard", async () => {
  await fillWard(service.client, "E", { e1: WELL });
  await chart(service.client, "e1", UNWELL, 1);
  const page = await open("ward=E");
  await row(page, "e1").waitFor();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  const dialog = page.getByRole("dialog");
  await dialog.getByText("Warning", { exact: true }).first().waitFor();

  await chart(service.client, "e1", ILL);
  await page.keyboard.type("Seen");
  await page.keyboard.press("Enter");
  await dialog.getByText("it has worsened").waitFor();
  expect(await dialog.innerText()).toMatch(/NEWS2.*8.*Critical/s);
  expect((await openAlerts("e1")).filter((alert) => alert.acknowledged)).toEqual([]);

  await page.keyboard.press("Enter");
  await dialog.waitFor({ state: "detached" });
  expect(new Set((await openAlerts("e1")).map((alert) => alert.acknowledged?.reason))).toEqual(
    new Set(["Seen"]),
  );
});

test("incomplete, expired and absent scores, and gaps in cover, are put in words", async () => {
  const { client } = service;
  await client.encounters.admitEncounter({ encounterId: "f-part", wardId: "F" });
  await chart(client, "f-part", { HEART_RATE: 115 });
  await client.encounters.admitEncounter({ encounterId: "f-old", wardId: "F" });
  await chart(client, "f-old", OFF_COLOUR, 7 * 60);
  const birthDate = `${new Date().getFullYear() - 6}-01-01`;
  await client.encounters.admitEncounter({ encounterId: "f-child", wardId: "F", birthDate });
  await chart(client, "f-stray", ILL);

  const page = await open("ward=F");
  await expect.poll(() => row(page, "f-part").innerText()).toMatch(/≥2\s+Incomplete/);
  await expect.poll(() => row(page, "f-old").innerText()).toMatch(/2\s+Expired.*Overdue/s);
  await expect.poll(() => row(page, "f-child").innerText()).toMatch(/6 years.*PEWS.*No set yet/s);
  expect(await row(page, "f-part").innerText()).toContain("age unknown");
  await expectAccessible(page);

  await page.getByRole("link", { name: "1 patient with no ward" }).click();
  await row(page, "f-stray").getByText("No receiver").waitFor();
  await page.getByText("Alerts are not reaching the usual pager for 1 patient").waitFor();
  await page.setViewportSize({ width: 820, height: 1180 });
  await expectAccessible(page);
  expect(await page.evaluate("document.querySelector('main').scrollWidth")).toBe(820);
});

test("a silent feed is named above its ward's board", async () => {
  await fillWard(service.client, "S", { s1: WELL });
  const page = await open("ward=S");
  await applyPolicy(service, "feeds: { LAB@ELM: { expect_within: 5s, wards: [S] } }");
  await banner(page).getByText("Nothing is arriving from LAB@ELM").waitFor({ timeout: 20_000 });
  await expectAccessible(page);
  await applyPolicy(service, "{}");
  await banner(page).getByText("Nothing is arriving").waitFor({ state: "detached" });
});

test("ages follow the service's clock on a tablet whose own is a day out", async () => {
  await fillWard(service.client, "G", { g1: WELL });
  const page = await newPage(browser, service.origin);
  await page.clock.install({ time: Date.now() - 86_400_000 });
  await page.goto("/#ward=G");
  await expect
    .poll(() => row(page, "g1").locator("[data-label=Pulse]").innerText())
    .toMatch(/72\s+(39|4\d) min/);
});

test("a critical alert sounds once sound is on", async () => {
  await fillWard(service.client, "H", { h1: WELL });
  const page = await open("ward=H");
  await page.evaluate(`{
    const start = OscillatorNode.prototype.start;
    window.beeps = 0;
    OscillatorNode.prototype.start = function (at) { window.beeps++; start.call(this, at); };
  }`);
  await button(page, "Sound is off").click();
  await button(page, "Sound is on").waitFor();
  expect(await page.evaluate("beeps")).toBe(1);
  await chart(service.client, "h1", ILL);
  await expect.poll(() => page.evaluate("beeps")).toBeGreaterThan(1);
});

test("more tabs than a browser has connections all work, because hidden ones let go", async () => {
  await fillWard(service.client, "I", { i1: WELL });
  const first = await open("ward=I");
  const setHidden = (hidden: boolean) =>
    `Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true }); document.dispatchEvent(new Event("visibilitychange"))`;
  let page = first;
  for (let tabs = 1; tabs < 7; tabs++) {
    await page.evaluate(setHidden(true));
    page = await first.context().newPage();
    await page.goto("/#ward=I");
    await row(page, "i1").waitFor();
  }
  expect(await first.title()).toContain("NOT LIVE");
  await chart(service.client, "i1", UNWELL);
  await first.evaluate(setHidden(false));
  await row(first, "i1").getByText("Warning").waitFor();
});

test("the page comes with a strict policy, and nothing but its own files is served", async () => {
  const { headers } = await fetch(service.origin);
  expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers.get("content-security-policy")).not.toMatch(/unsafe|\*|data:/);
  expect(headers.get("x-content-type-options")).toBe("nosniff");
  expect((await fetch(service.origin, { headers: { "if-none-match": headers.get("etag")! } })).status).toBe(
    304,
  );
  expect((await fetch(`${service.origin}/package.json`)).status).toBe(404);
  expect(await (await fetch(`${service.origin}/licences.txt`)).text()).toMatch(/^preact .*^uplot /ms);
});

test("a ward's board says who is on duty, and which beds have nobody", async () => {
  await fillWard(service.client, "R", { r1: WELL, r2: WELL, r3: WELL });
  const [startsAt, endsAt] = [-HOUR, HOUR].map((afterMs) =>
    timestampFromDate(new Date(Date.now() + afterMs)),
  );
  const shift = { wardIds: ["R"], startsAt, endsAt };
  await service.client.rota.setShifts({
    shifts: [
      { ...shift, personId: "n", name: "<b>Nia</b>", level: Escalation.NURSE, beds: ["1", "2"] },
      { ...shift, personId: "d", name: "Dr Oke", level: Escalation.DOCTOR, contact: "2041" },
    ],
  });
  const page = await open("ward=R");
  const line = page.getByRole("list", { name: "On duty" });
  await line.waitFor();
  expect((await line.getByRole("listitem").allTextContents()).map((text) => text.trim())).toEqual([
    "Nurse <b>Nia</b> (beds 1-2)",
    "Doctor Dr Oke (2041)",
    "No nurse for bed 3 now",
  ]);
  await expectAccessible(page);
});
