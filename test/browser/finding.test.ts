import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { MINUTE } from "../support/readings.js";
import { button, expectAccessible, row, SIZES } from "./browser.js";
import { chart, fillWard, ILL, OFF_COLOUR, UNWELL, WELL } from "./patients.js";
import { useBoard } from "./use-board.js";

let aheadMs = 0;
const board = useBoard({ clock: () => Date.now() + aheadMs, heartbeatMs: 500 });

const heading = (page: Page, name: string) => page.getByRole("heading", { name }).waitFor();
const live = (page: Page) => page.getByText("Live", { exact: true });
const chooser = (page: Page) => page.getByRole("combobox", { name: "Ward", exact: true });
const link = (scope: Pick<Page, "getByRole">, name: string) => scope.getByRole("link", { name, exact: true });

test("an empty hospital says what to do, and a mistyped ward is never live", async () => {
  const { encounters, policy } = board.client;
  const page = await board.open();
  await page.getByText("wardwatch demo").waitFor();
  await expectAccessible(page);

  await button(page.locator("main"), "Admit a patient").click();
  await button(page.getByRole("dialog"), "Cancel").click();

  await encounters.admitEncounter({ encounterId: "first", wardId: "7b" });
  await page.route("**/ListWards", (route) => route.abort());
  await page.goto("/#ward=7bb");
  await page.getByText("Not live: connecting").waitFor();
  await page.unrouteAll();
  await heading(page, "No such ward");
  expect([await live(page).count(), await page.title()]).toEqual([0, expect.stringContaining("NOT LIVE")]);
  expect(await button(page, "Admit a patient").count()).toBe(0);
  await expectAccessible(page);

  const { revision: baseRevision } = (await policy.getPolicy({})).policy!;
  await policy.updatePolicy({ yaml: "wards: { 7bb: {}, 10a: {} }", baseRevision, reason: "New wards" });
  await heading(page, "There are no patients on 7bb");
  await live(page).waitFor();
  expect(await chooser(page).locator("option").allTextContents()).toEqual(["All wards", "7b", "7bb", "10a"]);

  await page.goto("/#ward=7B");
  await heading(page, "No such ward");
  await link(page.getByText("Did you mean"), "7b").click();
  await row(page, "first").waitFor();
  await chooser(page).selectOption("10a");
  await heading(page, "There are no patients on 10a");
  await button(page, "Admit a patient").waitFor();
});

test("the search finds patients of other wards, by keyboard and by touch, and puts no name in an address", async () => {
  const { encounters } = board.client;
  for (const [encounterId, wardId, patientName] of [
    ["zoe", "icu", "Müller, Zoë"],
    ["max", "7b", "Müllerson, Max"],
    ["left", "icu", "Müller, <b>Otto</b>"],
  ] as const)
    await encounters.admitEncounter({ encounterId, wardId, patientName, bed: `${encounterId}-9` });
  await encounters.dischargeEncounter({ encounterId: "left" });
  const page = await board.open("ward=7b", SIZES.phone);
  const addresses: string[] = [];
  page.on("request", (request) => addresses.push(request.url()));
  page.on("framenavigated", (frame) => addresses.push(frame.url()));
  const box = page.getByRole("combobox", { name: "Search" });
  const results = page.getByRole("listbox").getByRole("option");
  await live(page).waitFor();
  expect((await page.locator(".top").boundingBox())!.height).toBeLessThan(56);

  await box.fill("MULLER");
  await expect
    .poll(() => results.allInnerTexts())
    .toEqual([
      expect.stringMatching(/Müller, Zoë.*icu.*Bed zoe-9/s),
      expect.stringMatching(/Müller, <b>Otto<\/b>.*Discharged/s),
      expect.stringMatching(/Müllerson, Max/),
    ]);
  await expectAccessible(page);
  await box.press("ArrowDown");
  await box.press("Enter");
  await page.locator("main").getByText("Müller, <b>Otto</b>").first().waitFor();
  expect(await box.inputValue()).toBe("");

  await page.route("**/SearchEncounters", (route) => route.abort(), { times: 1 });
  await box.fill("zoe muller");
  await page.getByText("The search did not work").waitFor();
  await box.press("Enter");
  await results.tap();
  await page.locator("main").getByText("Müller, Zoë").first().waitFor();
  expect(page.url()).toMatch(/#ward=7b&patient=zoe$/);
  await box.fill("nobody");
  await page.getByText("No patient found").waitFor();
  await box.press("Escape");
  expect(addresses.filter((address) => /ller|nobody/i.test(address))).toEqual([]);

  await page.goto("/#ward=7b&wall");
  await box.waitFor({ state: "detached" });
});

test("the whole hospital puts the longest unanswered first, and follows who has it", async () => {
  const { client } = board;
  await fillWard(client, "calm", {
    c1: WELL,
    c2: OFF_COLOUR,
    c3: OFF_COLOUR,
    c4: OFF_COLOUR,
    c5: OFF_COLOUR,
  });
  await fillWard(client, "north", { n1: UNWELL });
  await fillWard(client, "south", { s1: WELL, s2: ILL });
  const alertOf = async (encounterId: string) => {
    const [{ id, version }] = (await client.scoring.listAlerts({ encounterId, rules: ["news2"] })).alerts;
    return { alertId: id, version };
  };
  await client.scoring.acknowledgeAlert(await alertOf("n1"));
  aheadMs += 4 * MINUTE;
  await chart(client, "n1", ILL);
  aheadMs += 2.5 * MINUTE;

  const page = await board.open("ward=calm", SIZES.phone);
  await live(page).waitFor();
  await button(page, "Menu").tap();
  await link(page, "Whole hospital").tap();
  const wards = async () => (await page.locator("main h2").allTextContents()).slice(0, 3);
  const card = (name: string) => page.locator(".ward-card").filter({ has: link(page, name) });
  await expect.poll(wards).toEqual(["south", "north", "calm"]);
  await expect
    .poll(() => card("south").innerText())
    .toMatch(/s2.*Bed 2.*Unanswered 6 min · For .* · Not accepted/s);
  // The wait began when the acknowledged warning became critical.
  expect(await card("north").innerText()).toContain("Unanswered 2 min");
  expect(await card("calm").locator("li a").allTextContents()).toEqual(["c2", "c3", "c4"]);
  expect(await page.evaluate("document.querySelector('main').scrollWidth")).toBe(390);
  await expectAccessible(page);

  await client.scoring.acceptAlert(await alertOf("n1"));
  await card("north").getByText("Accepted by local").waitFor();
  await client.scoring.acknowledgeAlert(await alertOf("s2"));
  await expect.poll(wards).toEqual(["north", "south", "calm"]);

  await link(page, "n1").tap();
  await page.locator(".patient").waitFor();
  expect(await link(page, "Board").getAttribute("href")).toBe("#view=hospital");
  await button(page, "Menu").tap();
  await link(page.getByRole("navigation", { name: "Views" }), "Ward").tap();
  await row(page, "c1").waitFor();
  await page.goto("/#view=hospital");
  await link(page, "south").tap();
  await row(page, "s1").waitFor();
});
