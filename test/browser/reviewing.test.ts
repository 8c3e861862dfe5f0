import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Escalation, Severity, timestampFromDate } from "../../src/client/index.js";
import { button, expectAccessible, newPage, row, startBrowser } from "./browser.js";
import { chart, fillWard, ILL, WELL } from "./patients.js";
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
  return page;
}

const reviewOf = async (encounterId: string) =>
  (await service.client.encounters.getEncounter({ encounterId })).entry!.encounter!.review;

test("a review is of what was seen, shows who made it and until when, and can be ended", async () => {
  await fillWard(service.client, "A", { a1: ILL });
  const page = await open("ward=A");
  await row(page, "a1").getByText("For rapid response").waitFor();
  await button(page, /^Acknowledge alerts of/).click();
  await button(page.getByRole("dialog"), "Acknowledge").click();
  await row(page, "a1")
    .getByText(/Recheck by \d\d:\d\d/)
    .waitFor();

  await button(page, "Review Bed 1, a1").click();
  await page.getByLabel("Plan").fill("<b>Fluids</b>");
  await page.getByLabel("The review lasts for").selectOption("12 hours");
  await expectAccessible(page);
  await chart(service.client, "a1", { ...ILL, TEMPERATURE: 38.5 });
  await button(page, "Record review").click();
  await page.getByText("Not recorded: it has worsened").waitFor();
  await page.getByRole("dialog").getByText("NEWS2 9").waitFor();
  expect(await reviewOf("a1")).toBeUndefined();
  await button(page, "Record review").click();
  await row(page, "a1")
    .getByText(/Reviewed by local until \d\d:\d\d/)
    .waitFor();
  const { until, set } = (await reviewOf("a1"))!;
  expect(Number(until!.seconds - set!.at!.seconds) / 3600).toBeCloseTo(12, 1);

  await page.getByRole("link", { name: "a1" }).click();
  await page.getByText("<b>Fluids</b> (Reviewed by local").waitFor();
  await button(page, "More").click();
  await button(page, "End review").click();
  await page.getByLabel("Reason for ending it").fill("No better");
  await button(page.getByRole("dialog"), "End review").click();
  await page.locator(".timeline").getByText("Paged rapid response: review lapsed").waitFor();
  await page.getByText("1 critical, 1 unacknowledged").waitFor();
});

test("a concern goes to the level and with the severity that were chosen", async () => {
  await fillWard(service.client, "B", { b1: WELL });
  const page = await open("ward=B&patient=b1");
  await button(page, "Raise a concern").click();
  await page.getByLabel("What worries you?").fill("Stridor");
  await page.getByLabel("Whom to page").selectOption("Rapid response");
  await page.getByRole("checkbox", { name: "It is critical" }).check();
  await button(page, "Raise concern").click();
  await page.locator(".open-alerts").getByText("For rapid response").waitFor();
  expect((await service.client.scoring.listAlerts({ encounterId: "b1" })).alerts).toMatchObject([
    { severity: Severity.CRITICAL, escalation: Escalation.RAPID_RESPONSE },
  ]);
});

test("a set stands until the next is due, and a late or incomplete one is shown without asking for an answer", async () => {
  const { RESP_RATE, ...withoutBreaths } = WELL;
  const sets = {
    "on-time": [WELL, 11 * 60],
    late: [WELL, 12 * 60 + 10],
    partial: [withoutBreaths, 30],
  } as const;
  const at = timestampFromDate(new Date(Date.now() - 13 * 3_600_000));
  for (const [encounterId, [vitals, minutesAgo]] of Object.entries(sets)) {
    await service.client.encounters.admitEncounter({ encounterId, wardId: "C", at });
    await chart(service.client, encounterId, vitals, minutesAgo);
  }
  const page = await open("ward=C");
  await row(page, "late").getByText("Not paged: not late enough yet").waitFor();
  await row(page, "partial").getByText("Incomplete sets").waitFor();
  expect(await row(page, "late").locator(".lead").innerText()).toContain("Expired");
  expect(await row(page, "on-time").locator(".lead").innerText()).toContain("Low");
  expect(await row(page, "on-time").locator(".expired").count()).toBe(0);
  expect(
    await page.locator(".board").locator(".waiting, .filled, button, .flag:text('No receiver')").count(),
  ).toBe(0);
  await expectAccessible(page);
});
