import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll } from "vitest";
import type { ServiceOptions } from "../../src/service/start.js";
import { type Hospital, startHospital } from "../support/service.js";
import { newPage, startBrowser } from "./browser.js";

/**
 * Gives a file's tests one browser and one service, on an empty database and in real time. Call it at the top of
 * the file. The service is in this process, so a test that kills or freezes it needs `startServiceProcess`.
 */
export function useBoard(options: Partial<ServiceOptions> = {}, launch = startBrowser) {
  let hospital: Hospital;
  let browser: Browser;
  beforeAll(async () => {
    [hospital, browser] = await Promise.all([startHospital({ clock: Date.now, ...options }), launch()]);
  });
  afterAll(async () => {
    await browser?.close();
    await hospital?.stop();
  });

  return {
    get hospital() {
      return hospital;
    },
    /** It holds the admin key, if there is one. */
    get client() {
      return hospital.client;
    },
    get origin() {
      return hospital.first.url;
    },
    /** Opens an address such as "ward=A&patient=a1" in a fresh profile, which is closed when the test ends. */
    async open(hash = "", pageOptions: BrowserContextOptions = {}) {
      const page = await newPage(browser, hospital.first.url, pageOptions);
      await page.goto(`/#${hash}`);
      return page;
    },
  };
}
