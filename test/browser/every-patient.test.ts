import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { button, expectAccessible, hasBand, newPage, order, row, startBrowser } from "./browser.js";
import { chart, ILL, observationsOf, WELL } from "./patients.js";
import { type ServiceProcess, startServiceProcess } from "./service-process.js";

/** PEWS 0 before the first birthday. NEWS2 would give it 9. */
const WELL_INFANT = {
  ...WELL,
  RESP_RATE: 40,
  HEART_RATE: 140,
  SYSTOLIC_BP: 80,
  RESP_DISTRESS: "none",
  CAPILLARY_REFILL: 1,
};
const WELL_MOTHER = { ...WELL, DIASTOLIC_BP: 70 };

let browser: Browser;
let service: ServiceProcess;
beforeAll(async () => {
  [service, browser] = await Promise.all([startServiceProcess(), startBrowser()]);
});
afterAll(() => Promise.all([browser?.close(), service?.stop()]));

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

async function admit(wardId: string, encounterId: string, facts: object, vitals = {}) {
  await service.client.encounters.admitEncounter({ encounterId, wardId, ...facts });
  if (Object.keys(vitals).length > 0) await chart(service.client, encounterId, vitals, 40);
}

async function open(hash: string) {
  const page = await newPage(browser, service.origin);
  await page.goto(`/#${hash}`);
  await page.getByText("Live", { exact: true }).waitFor();
  return page;
}

async function fill(page: Page, typed: Record<string, string>) {
  for (const [name, value] of Object.entries(typed))
    await page.getByRole("textbox", { name: new RegExp(`^${name}`) }).fill(value);
}

const lead = (page: Page, name: string) => row(page, name).locator(".lead").innerText();
const preview = (page: Page) => expect.poll(() => page.locator("output").innerText());
const parts = (page: Page, label: string) =>
  expect.poll(() => page.getByRole("table", { name: `Parts of ${label}` }).innerText());
const marked = (page: Page, name: string, mark: string) =>
  row(page, name)
    .locator(`td:has(${mark})`)
    .evaluateAll((cells) => cells.map((cell) => cell.dataset.label));

/** The codes that the form asks for beyond an adult's. */
async function furtherFields(page: Page) {
  const names = await page
    .locator("dialog [name]")
    .evaluateAll((fields) => fields.map((field) => field.getAttribute("name")!));
  const usual = [...Object.keys(WELL), "O2_FLOW", "DIASTOLIC_BP", "ago"];
  return names.filter((name) => !usual.includes(name) && !name.startsWith("absent"));
}

test("children are shown with their ages, and tinted by the bands for them", async () => {
  await admit("K", "newborn", { birthDate: daysAgo(12) }, WELL_INFANT);
  await admit("K", "infant", { birthDate: daysAgo(200) }, WELL_INFANT);
  await admit(
    "K",
    "teenager",
    { birthDate: daysAgo(14 * 366) },
    { ...WELL_INFANT, HEART_RATE: 125, SPO2: 93 },
  );
  await admit("K", "toddler", { birthDate: daysAgo(800) }, { HEART_RATE: 120, ACVPU: "U" });
  const page = await open("ward=K");
  await expect.poll(() => order(page)).toEqual(["toddler", "teenager", "infant", "newborn"]);
  expect(await page.locator(".patient-details").allTextContents()).toEqual([
    "2 years",
    "14 years",
    "6 months",
    "12 days",
  ]);
  expect(await lead(page, "toddler")).toMatch(/^PEWS\s+≥0\s+Emergency/);
  expect(await marked(page, "toddler", ".alerted-critical")).toEqual(["ACVPU"]);
  expect(await lead(page, "teenager")).toMatch(/^PEWS\s+9\s+High/);
  const colour = (name: string) =>
    row(page, name)
      .locator(".lead .score")
      .evaluate((mark) => getComputedStyle(mark).backgroundColor);
  expect(new Set(await Promise.all(["toddler", "teenager", "infant"].map(colour))).size).toBe(3);
  expect(await marked(page, "infant", ".pips")).toEqual([]);
  expect(await marked(page, "teenager", ".pips")).toEqual(["Breaths", "SpO₂", "Pressure", "Pulse"]);
  await expectAccessible(page);

  await row(page, "infant").getByRole("link").click();
  await parts(page, "PEWS").toMatch(/Pulse\s+140\/min 0 to 11 months/);
  await page.getByText("/min, 0 to 11 months").first().waitFor();
  await expect.poll(() => hasBand(page, "Pulse", 3)).toBe(true);
  expect(await hasBand(page, "Temperature", 1)).toBe(false);
});

test("the form takes a child's set, and its preview is the score that is saved", async () => {
  await admit("L", "l1", { birthDate: daysAgo(800) });
  const page = await open("ward=L&patient=l1");
  await button(page, "Enter observations").click();
  await expect
    .poll(() => furtherFields(page))
    .toEqual(["O2_DEVICE", "FIO2", "RESP_DISTRESS", "CAPILLARY_REFILL"]);
  await fill(page, { Breaths: "45", "SpO₂": "96", Pulse: "120", "Capillary refill": "3", "FiO₂": "35" });
  await page.getByLabel("Respiratory distress").selectOption("moderate");
  await page.getByLabel("Oxygen device").selectOption("high-flow");
  for (const name of ["Air", "Asleep"]) await page.getByRole("radio", { name }).check();
  await preview(page).toMatch(/A device means oxygen, but air is chosen/);
  await page.getByRole("radio", { name: "Oxygen" }).check();
  // Breaths 1, distress 2, high-flow 4 and refill 2.
  await preview(page).toMatch(
    /^≥9\s+PEWS of this set: at least high risk.*Missing: Systolic, Consciousness/s,
  );
  await expectAccessible(page);
  await button(page, "Save").click();
  await button(page, "Done").click();
  await expect.poll(() => page.locator(".patient-heading .score").textContent()).toBe("≥9");
  await page.locator(".timeline").getByText("consciousness asleep").waitFor();

  // The device stands until another is charted. On its own, this FiO2 would score 1.
  await button(page, "Enter observations").click();
  await fill(page, { "FiO₂": "25" });
  await preview(page).toMatch(/^≥4\s+PEWS/);
});

test("a maternity warning with no points does not look well, and the form takes a maternity set", async () => {
  const pregnant = { pregnant: true, birthDate: "1995-05-05" };
  await admit("M", "fever", pregnant, { ...WELL_MOTHER, TEMPERATURE: 38.4 });
  await admit("M", "raised", pregnant, { ...WELL_MOTHER, SYSTOLIC_BP: 142, DIASTOLIC_BP: 88 });
  await admit("M", "severe", pregnant, { ...WELL_MOTHER, DIASTOLIC_BP: 112, SPO2: 94 });
  await admit("M", "well", { birthDate: "1995-05-05", gaveBirthOn: daysAgo(3) }, WELL_MOTHER);
  await chart(service.client, "well", { URINE_OUTPUT: 200 }, 180);
  const page = await open("ward=M");
  await expect.poll(() => order(page)).toEqual(["severe", "fever", "raised", "well"]);
  expect(await row(page, "fever").innerText()).toContain("pregnant");
  expect(await row(page, "well").innerText()).toContain("gave birth");
  expect(await lead(page, "fever")).toMatch(/^Maternity\s+0\s+Medium/);
  expect(await marked(page, "fever", ".alerted-warning")).toEqual(["Temp"]);
  expect(await lead(page, "raised")).toMatch(/^Maternity\s+0\s+Low-medium/);
  expect(await marked(page, "raised", ".alerted-warning")).toEqual(["Pressure"]);
  expect(await marked(page, "severe", ".pips")).toEqual(["SpO₂", "Pressure"]);
  await expectAccessible(page);

  await row(page, "well").getByRole("link").click();
  await page
    .getByText(
      `gave birth on ${new Date(daysAgo(3)).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" })}`,
    )
    .waitFor();
  await button(page, "Enter observations").click();
  await expect.poll(() => furtherFields(page)).toEqual(["URINE_OUTPUT"]);
  await fill(page, { Systolic: "130", Diastolic: "104", Urine: "60" });
  await preview(page).toMatch(/^≥2\s+Maternity of this set: at least high risk\s+Diastolic 1 · Urine 1/);
  await button(page, "Save").click();
  await button(page, "Done").click();
  await parts(page, "Maternity").toMatch(/Diastolic\s+104.*urine 20 mL\/h for 2 h/s);
});

test("kidney injury is shown with its baseline, and an adult's form asks for nothing more", async () => {
  await admit("N", "n1", { birthDate: "1950-01-01" }, WELL);
  const observations = [
    ...observationsOf("n1", { CREATININE: 80 }, 24 * 60),
    ...observationsOf("n1", { CREATININE: 250 }),
  ];
  await service.client.ingest({ observations: observations.map((each) => ({ ...each, unit: "umol/L" })) });
  const page = await open("ward=N");
  await expect.poll(() => row(page, "n1").locator("[data-label=AKI]").innerText()).toContain("3");
  await row(page, "n1").getByRole("link").click();
  await parts(page, "AKI").toMatch(/from a baseline of 80/);
  await button(page, "Enter observations").click();
  await fill(page, { Pulse: "70" });
  await preview(page).toMatch(/NEWS2 of this set/);
  expect(await furtherFields(page)).toEqual([]);
  expect(await page.getByRole("radio", { name: "Asleep" }).count()).toBe(0);
  await button(page, "Cancel").click();
  await button(page, "Discard").click();

  await chart(service.client, "n1", { DIALYSIS: 1 });
  await page.getByText(/Not for this patient: .*AKI/).waitFor();
});

test("a discharged patient stays until their critical alert is answered, and a death is shown", async () => {
  for (const name of ["left", "died"]) await admit("P", name, {}, ILL);
  const page = await open("ward=P");
  await service.client.encounters.dischargeEncounter({ encounterId: "left" });
  await service.client.encounters.dischargeEncounter({ encounterId: "died", died: true });
  await row(page, "left").getByText("Discharged").waitFor();
  await expect.poll(() => order(page)).toEqual(["left"]);
  await button(row(page, "left"), /^Acknowledge/).click();
  await button(page.getByRole("dialog"), "Acknowledge").click();
  await page.getByText("0 patients").waitFor();

  await page.goto("/#ward=P&patient=died");
  await page.locator(".stay-ended").getByText("Died").waitFor();
});
