import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AccessService, Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { banner, button, expectAccessible, newPage, order, row, startBrowser } from "./browser.js";
import { chart, fillWard, ILL, WELL } from "./patients.js";
import { type ServiceProcess, startServiceProcess } from "./service-process.js";

const adminKey = crypto.randomUUID();
const asAdmin = { headers: { authorization: `Bearer ${adminKey}` } };

let browser: Browser;
let service: ServiceProcess;
beforeAll(async () => {
  [service, browser] = await Promise.all([startServiceProcess(adminKey), startBrowser()]);
});
afterAll(() => Promise.all([browser?.close(), service?.stop()]));

const access = () =>
  createClient(AccessService, createConnectTransport({ baseUrl: service.origin, httpVersion: "1.1" }));

async function signIn(page: Page, secret: string) {
  await page.getByLabel("API key or token").fill(secret);
  await button(page, "Sign in").click();
}

async function asNurse(wardId: string, encounterId: string) {
  const key = { name: `nurse-${wardId}`, roles: [Role.CLINICIAN], wardIds: [wardId] };
  const page = await newPage(browser, service.origin, {
    viewport: { width: 1180, height: 820 },
    hasTouch: true,
  });
  await page.goto(`/#ward=${wardId}&patient=${encounterId}`);
  await signIn(page, (await access().createKey(key, asAdmin)).secret);
  return page;
}

test("a read key for one ward sees that ward, is offered no action, and loses it all when revoked", async () => {
  await fillWard(service.client, "A", { a1: ILL });
  await fillWard(service.client, "B", { b1: ILL });
  const { secret } = await access().createKey(
    { name: "wall-A", roles: [Role.READ], wardIds: ["A"] },
    asAdmin,
  );
  const page = await newPage(browser, service.origin);
  await page.goto("/");
  await signIn(page, "not-a-key");
  await page.getByText("was not accepted").waitFor();
  await expectAccessible(page);

  await signIn(page, ` ${secret} `);
  await row(page, "a1").getByText("Critical").waitFor();
  expect(await order(page)).toEqual(["a1"]);
  expect(await page.getByLabel("Ward", { exact: true }).getByRole("option").allTextContents()).toEqual([
    "My wards",
    "A",
  ]);
  expect(await page.locator("main").getByRole("button").count()).toBe(0);
  expect(await page.evaluate("localStorage.length")).toBe(0);

  await page.goto("/#ward=B");
  await banner(page).getByText("access refused").waitFor();
  expect(await order(page)).toEqual([]);
  await page.goto("/#ward=A&patient=b1");
  await page.getByText("There is no such patient").waitFor();

  await page.goto("/#ward=A&patient=a1");
  await page.reload();
  await page.getByRole("heading", { name: "a1", exact: true }).waitFor();
  await page.locator(".timeline").waitFor();
  const views = ["4 hours", "24 hours", "3 days", "Whole stay", "Print"];
  expect((await page.locator("main button").allInnerTexts()).map((text) => text.trim())).toEqual(views);
  expect(await button(page, "My shift").count()).toBe(0);

  await access().revokeKey({ key: "wall-A" }, asAdmin);
  await page.getByText("expired or was revoked").waitFor();
  expect(await page.locator("body").innerText()).not.toContain("a1");
});

test("a concern is raised and closed under the nurse's name, and signing out clears the screen", async () => {
  const worry = "<script>alert(1)</script> Looks grey";
  await fillWard(service.client, "E", { e1: WELL });
  await chart(service.client, "e1", WELL);
  const page = await asNurse("E", "e1");
  await button(page, "Raise a concern").click();
  await page.getByLabel("What worries you?").fill(worry);
  await expectAccessible(page);
  await button(page, "Raise concern").click();
  await page.locator(".open-alerts").getByText(worry).waitFor();

  await button(page, /^Close alert: /).click();
  await page.getByLabel("Reason for closing").fill("Reviewed");
  await expectAccessible(page);
  await button(page, "Close alert").click();
  await page.locator(".timeline").getByText("Closed by nurse-E").waitFor();
  expect(await page.locator(".open-alerts li").count()).toBe(0);

  const stored = () => page.evaluate<string>("JSON.stringify([sessionStorage, localStorage])");
  const secret = await page.evaluate<string>('sessionStorage.getItem("wardwatch.credential")');
  expect(await stored()).toContain(secret);
  await button(page, /^Sign out/).click();
  await page.getByLabel("API key or token").waitFor();
  // Only the mark stays by which a sleeping tab learns of the sign-out.
  expect(await page.evaluate("[sessionStorage.length, localStorage.length]")).toEqual([0, 1]);
  expect(await stored()).not.toContain(secret);
});
