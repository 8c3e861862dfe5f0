import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Escalation, timestampFromDate } from "../../src/client/index.js";
import { HOUR } from "../support/readings.js";
import { expectAccessible, newPage, row, startBrowser } from "./browser.js";
import { fillWard, ILL } from "./patients.js";
import { type ServiceProcess, startServiceProcess } from "./service-process.js";

let browser: Browser;
let service: ServiceProcess;
beforeAll(async () => {
  [service, browser] = await Promise.all([startServiceProcess(), startBrowser()]);
});
afterAll(() => Promise.all([browser?.close(), service?.stop()]));

test("the board says who has an alert, and when nobody will take it", async () => {
  const { rota, scoring } = service.client;
  const [startsAt, endsAt] = [-HOUR, HOUR].map((ms) => timestampFromDate(new Date(Date.now() + ms)));
  await rota.setShifts({
    shifts: [
      { personId: "ann", name: "Ann", level: Escalation.NURSE, wardIds: ["A"], startsAt, endsAt },
      {
        personId: "rex",
        name: "<b>Rex</b>",
        level: Escalation.RAPID_RESPONSE,
        wardIds: ["A"],
        startsAt,
        endsAt,
      },
    ],
  });
  await fillWard(service.client, "A", { a1: ILL });
  const page = await newPage(browser, service.origin);
  await page.goto("/#ward=A");
  await row(page, "a1").getByText("With <b>Rex</b>").waitFor();

  const [{ id: alertId, version }] = (await scoring.listAlerts({ rules: ["news2"] })).alerts;
  await scoring.acceptAlert({ alertId, version, onBehalfOf: "rex" });
  await row(page, "a1").getByText("Accepted by <b>Rex</b> through local").waitFor();
  expect(await page.getByText("No responder").filter({ visible: true }).count()).toBe(0);
  await scoring.declineAlert({ alertId, version, onBehalfOf: "rex", reason: "At an arrest" });
  await row(page, "a1").getByText("No responder").waitFor();
  await page.getByText("1 with no responder").waitFor();
  expect(await row(page, "a1").innerText()).not.toContain("Rex");
  await expectAccessible(page);

  await page.getByRole("link", { name: "a1" }).click();
  await page
    .locator(".open-alerts")
    .getByText("Declined by <b>Rex</b> through local: At an arrest")
    .waitFor();
  await page.locator(".timeline").getByText("No responder: all have declined · To <b>Rex</b>, Ann").waitFor();
});
