import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, firefox, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

const WAIT_MS = 60_000;

/** The screens that a ward has, as options for a new page. */
export const SIZES = {
  phone: { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true },
  tablet: { viewport: { width: 820, height: 1180 }, hasTouch: true, isMobile: true },
  wall: { viewport: { width: 1920, height: 1080 } },
} satisfies Record<string, BrowserContextOptions>;

function findBrowser(variable: string, names: string[]) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? candidates.find(existsSync);
  if (!path) throw new Error(`This test needs one of ${names.join(", ")} on the path, or ${variable} set.`);
  return path;
}

export function startBrowser() {
  // The headless shell is Chromium without its windows, and opens a page in a third of the time.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const executablePath = findBrowser("CHROMIUM_PATH", names);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * An ordinary Firefox, driven over WebDriver BiDi. It can look up no name, so it calls none of Mozilla's services.
 * package.json keeps Playwright at 1.64, because later ones send a command that Firefox ESR 153 does not know.
 */
export function startFirefox() {
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: findBrowser("FIREFOX_PATH", ["firefox-esr", "firefox"]),
    firefoxUserPrefs: {
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "network.trr.mode": 5,
      "network.captive-portal-service.enabled": false,
      "dom.push.connection.enabled": false,
    },
  });
}

/** A fresh profile. The test fails if the page throws, breaks its security policy or calls another origin. */
export async function newPage(
  browser: Browser,
  origin: string,
  options: BrowserContextOptions = {},
  otherOrigins: string[] = [],
) {
  const context = await browser.newContext({
    baseURL: origin,
    viewport: { width: 1440, height: 810 },
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(WAIT_MS);
  const faults: string[] = [];
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on("console", (message) => {
    if (/Content.Security.Policy|Trusted/i.test(message.text())) faults.push(message.text());
  });
  context.on("request", (request) => {
    if (![origin, ...otherOrigins].includes(new URL(request.url()).origin)) faults.push(request.url());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

/** Runs every axe rule, in both colour schemes, and allows no finding of any weight. */
export async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<axe.AxeResults>(
      "axe.run({ preload: false, resultTypes: ['violations'] })",
    );
    const findings = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect(findings).toEqual([]);
  }
}

/**
 * The page's next call of this RPC, such as "Ingest", reaches the service, but the page never hears the reply.
 * The test fails if no such call is made, or if the service refuses it.
 */
export async function loseReply(page: Page, rpcName: string) {
  let status: number | undefined;
  await page.route(
    `**/wardwatch.v1.*/${rpcName}`,
    async (route) => {
      status = (await route.fetch()).status();
      await route.abort("connectionreset");
    },
    { times: 1 },
  );
  onTestFinished(() => expect(status, `the status of the lost reply to ${rpcName}`).toBe(200));
}

/** Prints on A4, unless the page's style says otherwise, and gives each sheet's text as it is laid out. */
export async function pdfText(page: Page, options: Parameters<Page["pdf"]>[0] = {}) {
  const input = await page.pdf({ format: "A4", preferCSSPageSize: true, ...options });
  const text = execFileSync("pdftotext", ["-layout", "-", "-"], { input, encoding: "utf8" });
  return text.split("\f").slice(0, -1);
}

export const row = (page: Page, name: string) =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name, exact: true }) });
export const order = (page: Page) => page.locator(".board tbody th a").allTextContents();
export const banner = (page: Page) => page.locator("header").getByRole("alert");
export const button = (scope: Pick<Page, "getByRole">, name: string | RegExp) =>
  scope.getByRole("button", { name, exact: true });

/** Whether the chart's canvas has the colour of a band with these points. */
export const hasBand = (page: Page, title: string, points: number) =>
  page.getByRole("img", { name: `${title} chart` }).evaluate((host, points) => {
    const canvas = host.querySelector("canvas");
    if (!canvas) return undefined;
    const swatch = host.ownerDocument.createElement("canvas").getContext("2d")!;
    swatch.fillStyle = getComputedStyle(host).getPropertyValue(`--band-${points}`);
    swatch.fillRect(0, 0, 1, 1);
    const [colour] = new Uint32Array(swatch.getImageData(0, 0, 1, 1).data.buffer);
    const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).includes(colour!);
  }, points);
