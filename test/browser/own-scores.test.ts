import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { button, expectAccessible, hasBand, newPage, order, row, startBrowser } from "./browser.js";
import { chart, fillWard, OFF_COLOUR, WELL } from "./patients.js";
import { type ServiceProcess, startServiceProcess } from "./service-process.js";

const CELLS = "<i>White</i> cells";
const SAYS = "<img src=x> Review for sepsis";
const POLICY = `
inputs:
  WHITE_CELLS: { label: "${CELLS}", unit: 10*9/L, range: [0, 500] }
scores:
  local:
    label: Local score
    applies_to: { wards: [A, B], from_age: 16, pregnant: false }
    parts:
      HEART_RATE: { "<=60": 1, "61-80": 0, "81-99": 2, ">=100": 5 }
      WHITE_CELLS: { "<=12": 0, ">12": 1 }
    alert: { warning: 2, critical: 6 }
  child:
    label: Child score
    applies_to: { under_age: 16 }
    parts:
      HEART_RATE: { "<=130": 0, ">130": 2 }
    alert: { warning: 2 }
  shock: { label: Shock index, formula: HEART_RATE / SYSTOLIC_BP, decimals: 2, alert: { warning: 0.9 } }
  pressure: { label: Pulse pressure, formula: SYSTOLIC_BP - DIASTOLIC_BP, decimals: 0 }
  product: { label: Rate-pressure product, formula: HEART_RATE * SYSTOLIC_BP, decimals: 0 }
rules:
  sepsis-review: { when: "news2 >= 2 && WHITE_CELLS > 20", severity: warning, says: "${SAYS}" }
hospital:
  alerts: { shock: silent }
wards:
  A: { primary: local, alerts: { local: false } }
  B: { primary: local }
  K: { primary: child }
`;

let browser: Browser;
let service: ServiceProcess;
beforeAll(async () => {
  [service, browser] = await Promise.all([startServiceProcess(), startBrowser()]);
  await setPolicy(POLICY);
});
afterAll(() => Promise.all([browser?.close(), service?.stop()]));

async function setPolicy(yaml: string) {
  const { policy } = await service.client.policy.getPolicy({});
  await service.client.policy.updatePolicy({ yaml, baseRevision: policy!.revision, reason: "A test" });
}

async function open(hash: string) {
  const page = await newPage(browser, service.origin);
  await page.goto(`/#${hash}`);
  await page.getByText("Live", { exact: true }).waitFor();
  return page;
}

const lead = (page: Page, name: string) => row(page, name).locator(".lead").innerText();
const parts = (page: Page, label: string) =>
  page.getByRole("table", { name: `Parts of ${label}` }).innerText();
const measure = (page: Page, label: string) => page.getByRole("textbox", { name: label });

test("each row leads with its own primary score, in the service's order, on a wall and on a phone", async () => {
  const { client } = service;
  await fillWard(client, "A", {
    a1: { ...WELL, WHITE_CELLS: 7 },
    // NEWS2 4 is a low risk, and so comes after a local score of 2, which is a medium one.
    a2: { ...OFF_COLOUR, RESP_RATE: 22 },
    a3: { ...WELL, HEART_RATE: 105, WHITE_CELLS: 7 },
  });
  await client.policy.setPatientPolicy({
    encounterId: "a2",
    settings: "primary: news2",
    endsAt: { seconds: BigInt(Math.floor(Date.now() / 1000) + 3600) },
    reason: "A test",
  });
  await chart(client, "a3", { ...WELL, HEART_RATE: 85, RESP_RATE: 10, WHITE_CELLS: 7 });

  const page = await open("ward=A");
  await expect.poll(() => order(page)).toEqual(["a3", "a2", "a1"]);
  const { entries } = await client.encounters.listBoard({ wardIds: ["A"] });
  expect(entries.map((entry) => entry.encounterId)).toEqual(["a3", "a2", "a1"]);
  expect(entries.flatMap((entry) => entry.alerts)).toEqual([]);
  expect(await lead(page, "a3")).toMatch(/^Local score\s+peak 5\s+2\s+Medium\s+down from 5$/);
  expect(await lead(page, "a2")).toMatch(/^NEWS2\s+4\s+Low/);
  // NEWS2 would give this pulse nothing and these breaths a point.
  expect(await row(page, "a3").locator(".pips").count()).toBe(1);
  await row(page, "a3")
    .locator("[data-label=Pulse]")
    .getByRole("img", { name: "2 Local score points" })
    .waitFor();
  expect(await row(page, "a3").locator(".second-line").innerText()).toMatch(
    /Shock index 0\.69.*product 10540/s,
  );

  for (const width of [1440, 820, 390]) {
    await page.setViewportSize({ width, height: 900 });
    expect(await page.evaluate("document.querySelector('main').scrollWidth")).toBe(width);
  }
  await expectAccessible(page);
});

test("the form asks for a hospital's input, and the page explains a table, a formula and a rule", async () => {
  await fillWard(service.client, "B", { b1: WELL });
  const page = await open("ward=B&patient=b1");
  await button(page, "Enter observations").click();
  await measure(page, CELLS).fill("600");
  await page.locator("output").getByText(`${CELLS} 600`).waitFor();
  await measure(page, "Pulse").fill("120");
  await measure(page, CELLS).fill("23,5");
  await expect
    .poll(() => page.locator("output").innerText())
    .toMatch(/^6\s+Local score of this set: high risk\s+Pulse 5 · <i>White<\/i> cells 1$/);
  await button(page, "Save").click();
  await button(page, "Done").click();

  await expect
    .poll(() => parts(page, "Local score"))
    .toMatch(/Pulse\s+120.*5\s+<i>White<\/i> cells\s+23\.5.*1/s);
  expect(await parts(page, "Shock index")).toMatch(/Pulse\s+120\/min.*Systolic pressure\s+124 mmHg/s);
  expect(await parts(page, "sepsis-review")).toMatch(/NEWS2 2.*<i>White<\/i> cells\s+23\.5/s);
  await page.locator(".open-alerts").getByText(SAYS).waitFor();

  await page.getByRole("img", { name: "Local score chart: lowest 0, highest 6, 1 alert marked" }).waitFor();
  await page
    .getByRole("img", { name: "Shock index chart: lowest 0.58, highest 0.97, 0 alerts marked" })
    .waitFor();
  await expect.poll(() => hasBand(page, "Pulse", 3)).toBe(true);
  expect(await hasBand(page, "Breaths", 3)).toBe(false);

  const timeline = await page.locator(".timeline").innerText();
  expect(timeline).toMatch(/<i>White<\/i> cells 23\.5 \S*10/);
  expect(timeline).toMatch(/Silent warning\s+Raised: Shock index 0\.97/);
  expect(await page.locator(".open-alerts").innerText()).not.toContain("Shock index");
  expect(await page.locator("main img, main i").count()).toBe(0);
  await expectAccessible(page);
});

test("a child gets their own score's bands and preview, and a change of policy shows without a reload", async () => {
  const birthDate = `${new Date().getFullYear() - 6}-01-01`;
  await service.client.encounters.admitEncounter({ encounterId: "k1", wardId: "K", birthDate });
  await chart(service.client, "k1", { HEART_RATE: 120, RESP_RATE: 26 });
  const page = await open("ward=K&patient=k1");
  await expect.poll(() => hasBand(page, "Pulse", 2)).toBe(true);
  expect([await hasBand(page, "Pulse", 3), await hasBand(page, "Breaths", 3)]).toEqual([false, false]);
  await page.getByText("Not for this patient: NEWS2").waitFor();

  await button(page, "Enter observations").click();
  await measure(page, "Pulse").fill("140");
  await expect.poll(() => page.locator("output").innerText()).toMatch(/^2\s+Child score of this set/);
  await button(page, "Cancel").click();
  await button(page, "Discard").click();

  await setPolicy(POLICY.replace("Child score", "Ward score").replace('">130": 2', '">130": 3'));
  await page.locator(".patient-heading").getByText("Ward score").waitFor();
  await expect.poll(() => hasBand(page, "Pulse", 3)).toBe(true);
});

test("a monitor's reading is tinted by the patient's own bands when the score rests on a worse charted one", async () => {
  await fillWard(service.client, "C", { c1: { ...WELL, SPO2_SCALE: 2 } });
  await chart(service.client, "c1", { SPO2: 83 }, 5);
  const start = { seconds: BigInt(Math.floor(Date.now() / 1000) - 180) };
  await service.client.ingest({
    series: [
      { encounterId: "c1", code: "SPO2", start, period: { seconds: 1n }, values: Array(180).fill(86) },
    ],
  });
  const page = await open("ward=C");
  // On scale 1, 86 would have 3 points, as the charted 83 has on either scale.
  await row(page, "c1").locator("[data-label=SpO₂]").getByRole("img", { name: "1 NEWS2 point" }).waitFor();
  expect(await lead(page, "c1")).toMatch(/\s3\s+Low-medium/);
});
