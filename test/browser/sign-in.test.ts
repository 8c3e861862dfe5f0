import { createServer as createPlainServer, type RequestListener, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Role } from "../../src/client/index.js";
import { createCertificates } from "../support/certificates.js";
import {
  type IdentityProvider,
  listenOnLoopback,
  startIdentityProvider,
} from "../support/identity-provider.js";
import { HOUR, MINUTE } from "../support/readings.js";
import { type Hospital, type Replica, startHospital } from "../support/service.js";
import { button, expectAccessible, newPage, order, row, startBrowser } from "./browser.js";
import { fillWard, ILL } from "./patients.js";

const adminKey = crypto.randomUUID();
const certificates = createCertificates();
const { cert, key } = certificates.server;

let browser: Browser;
let provider: IdentityProvider;
let hospital: Hospital;
let behindTls: Replica;
let [plainOrigin, tlsOrigin, siblingOrigin] = ["", "", ""];
let aheadMs = 0;

/** As many proxies do, it gives the replica its own Host. */
const proxyTo =
  (replica: () => Replica): RequestListener =>
  (incoming, reply) => {
    const { host, ...headers } = incoming.headers;
    const options = { method: incoming.method, headers: { ...headers, "x-forwarded-host": host } };
    const onward = request(replica().url + incoming.url, options, (answer) => {
      reply.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.on("error", () => reply.destroy()).pipe(reply);
    });
    incoming.pipe(onward.on("error", () => reply.destroy()));
    reply.on("close", () => onward.destroy());
  };
const plainProxy = createPlainServer(proxyTo(() => hospital.first));
const tlsProxy = createTlsServer(
  { cert, key },
  proxyTo(() => behindTls),
);
const sibling = createTlsServer({ cert, key }, (_, reply) =>
  reply.writeHead(200, { "content-type": "text/html" }).end("<p>Intranet"),
);

beforeAll(async () => {
  plainOrigin = `http://127.0.0.1:${await listenOnLoopback(plainProxy)}`;
  // Chromium takes every name under localhost for loopback, and these two for one site.
  tlsOrigin = `https://board.hospital.localhost:${await listenOnLoopback(tlsProxy)}`;
  siblingOrigin = `https://intranet.hospital.localhost:${await listenOnLoopback(sibling)}`;
  [provider, browser] = await Promise.all([startIdentityProvider([plainOrigin, tlsOrigin]), startBrowser()]);
  hospital = await startHospital({ adminKey, clock: Date.now, signIn: provider.settingsFor(plainOrigin) });
  behindTls = await hospital.addReplica({
    behindTlsProxy: true,
    allowedHosts: ["intranet.hospital.localhost"],
    signIn: provider.settingsFor(tlsOrigin),
  });
  for (const { databaseClock } of [hospital.first, behindTls])
    vi.spyOn(databaseClock, "now").mockImplementation(() => Date.now() + aheadMs);
  await fillWard(hospital.client, "A", { a1: ILL });
  await fillWard(hospital.client, "B", { b1: ILL });
  provider.setPerson("n1", "Ada Obi", "Ward A Nurses", "Ward B Readers");
  provider.setPerson("n2", "Ben Cole", "Ward B Readers");
  provider.setPerson("p1", "Pat Porter");
});
afterAll(async () => {
  await browser?.close();
  await hospital?.stop();
  provider?.stop();
  for (const server of [plainProxy, tlsProxy, sibling]) server.close();
  certificates.remove();
});

const open = (origin = plainOrigin) =>
  newPage(browser, origin, { ignoreHTTPSErrors: true }, [provider.issuer, siblingOrigin]);
const signedOut = (page: Page) => page.getByText("Not live: signed out").waitFor();

async function signIn(page: Page, user: string, link = "Sign in with your hospital account") {
  await page.getByRole("link", { name: link }).click();
  await page.getByLabel("User").fill(user);
  await button(page, "Continue").click();
}

/** It signs in by plain requests, which share the page's cookies, so that only the board has to be drawn. */
async function boardOf(user: string) {
  const page = await open();
  const loginPage = await page.request.get("/sign-in/start");
  await page.request.post(loginPage.url(), { form: { user } });
  await page.goto("/");
  await row(page, "b1").waitFor();
  return page;
}

async function secondTab(page: Page, url = "/") {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

/** A tab asks how its sign-in stands whenever it comes into view, which spares the test the wait for its next poll. */
async function expectAfterChecks(page: Page, text: string) {
  const check = async () => {
    await page.evaluate('document.dispatchEvent(new Event("visibilitychange"))');
    return page.locator("body").innerText();
  };
  await expect.poll(check, { interval: 100 }).toContain(text);
}

test("behind a TLS proxy, a nurse comes back to the same view and acts on her own ward, and another site cannot act as her", async () => {
  const page = await open(tlsOrigin);
  await page.goto("/#ward=A&patient=a1");
  await page.getByText("Use a key").waitFor();
  await expectAccessible(page);
  await signIn(page, "n1");
  await button(page, "Raise a concern").click();
  expect(page.url()).toBe(`${tlsOrigin}/#ward=A&patient=a1`);
  await page.getByLabel("What worries you?").fill("Looks grey");
  await button(page, "Raise concern").click();
  await page.locator(".open-alerts").getByText("Concern raised by Ada Obi").waitFor();
  await page.locator(".timeline").getByText(", by Ada Obi").waitFor();
  await button(page, "Sign out Ada Obi").waitFor();

  await page.goto("/#");
  await row(page, "b1").waitFor();
  expect(await row(page, "a1").getByRole("button").count()).toBeGreaterThan(0);
  expect(await row(page, "b1").getByRole("button").count()).toBe(0);
  expect(await page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]")).toEqual([
    "",
    0,
    0,
  ]);
  // The provider's own cookies are on "localhost".
  const cookies = await page.context().cookies(tlsOrigin);
  expect(cookies.filter(({ domain }) => domain !== "localhost")).toMatchObject([
    { name: "__Host-wardwatch-session", httpOnly: true, secure: true, sameSite: "Lax", expires: -1 },
  ]);

  // A sibling subdomain's page does send the cookie.
  const other = await secondTab(page, siblingOrigin);
  const answers: string[] = [];
  const note: RequestListener = ({ method, url, headers }, reply) =>
    reply.on("finish", () => {
      if (headers["sec-fetch-site"] === "same-site" && headers.cookie)
        answers.push(`${method} ${url} ${reply.statusCode}`);
    });
  tlsProxy.on("request", note);
  await other.evaluate(async (board) => {
    const withCookie = { mode: "no-cors", credentials: "include" } as const;
    await fetch(`${board}/fhir/Observation?patient=a1`, withCookie).catch(() => {});
    for (const path of ["/fhir", "/sign-in/end"])
      await fetch(board + path, { ...withCookie, method: "POST", body: "{}" }).catch(() => {});
  }, tlsOrigin);
  await expect
    .poll(() => answers)
    .toEqual(["GET /fhir/Observation?patient=a1 401", "POST /fhir 401", "POST /sign-in/end 200"]);
  tlsProxy.off("request", note);
  await page.reload();
  await row(page, "a1").waitFor();
});

test("a person with no role is told so, and a forged state signs nobody in", async () => {
  const page = await open();
  await page.goto("/sign-in/start");
  await page.getByLabel("User").fill("p1");
  await button(page, "Continue").click();
  await page.getByText("has no role in Wardwatch").waitFor();
  await signedOut(page);

  await page.getByRole("link", { name: "Sign in with your hospital account" }).click();
  await page.getByLabel("User").waitFor();
  await page.goto("/sign-in/callback?code=made-up&state=forged");
  await page.getByText("was not started from this page").waitFor();
  expect(page.url()).toBe(`${plainOrigin}/`);
  expect((await page.context().cookies()).map(({ name }) => name)).not.toContain("wardwatch-session");
});

test("signing out clears a second tab, and the next person signs in as themselves after a change of signing key", async () => {
  const page = await boardOf("n1");
  const tab = await secondTab(page, "/#ward=A&patient=a1");
  await button(tab, "Raise a concern").click();
  await button(page, /^Sign out/).click();
  for (const each of [page, tab]) await signedOut(each);
  expect(await tab.locator("body").innerText()).not.toContain("a1");

  await provider.changeKey();
  await signIn(page, "n2");
  await button(page, "Sign out Ben Cole").waitFor();
  await expect.poll(() => order(page)).toEqual(["b1"]);
});

test("a sign-out that cannot reach the service is finished before anyone sees a patient", async () => {
  const page = await boardOf("n1");
  await page.route("**/sign-in/*", (route) => route.abort());
  await button(page, /^Sign out/).click();
  await page.reload();
  await signedOut(page);
  await page.unrouteAll();
  await Promise.all([page.waitForResponse("**/sign-in/end"), page.reload()]);
  await signedOut(page);
  expect(await page.context().cookies(plainOrigin)).toEqual([]);
});

test("signing a key out clears its other tabs, and a wall screen's own key stays", async () => {
  const secretOf = async (name: string) =>
    (await hospital.client.access.createKey({ name, roles: [Role.READ] })).secret;
  const [nurse, wall] = [await secretOf("nurse"), await secretOf("wall")];
  const first = await open();
  await first.goto("/");
  const tabs = [first, await secondTab(first), await secondTab(first)] as const;
  for (const [index, tab] of tabs.entries()) {
    await tab.getByText("Use a key").click();
    await tab.getByLabel("API key or token").fill(index < 2 ? nurse : wall);
    await button(tab, "Sign in").click();
    await row(tab, "a1").waitFor();
  }
  await button(first, /^Sign out/).click();
  await signedOut(tabs[1]);
  await tabs[2].reload();
  await button(tabs[2], "Sign out wall").waitFor();
});

test("an idle board warns, stays if it is touched, and then says that it is signed out", async () => {
  const page = await boardOf("n1");
  aheadMs += 29 * MINUTE;
  await expectAfterChecks(page, "You will be signed out at");
  await expectAccessible(page);
  await button(page, "Stay signed in").click();
  await page.getByText("You will be signed out at").waitFor({ state: "detached" });
  expect(await order(page)).toHaveLength(2);

  aheadMs += HOUR;
  await signedOut(page);
  expect(await page.title()).toContain("NOT LIVE");
  expect(await page.locator("body").innerText()).not.toContain("b1");
});

test("a sign-in that cannot be renewed warns of its expiry, can be made afresh, and expires", async () => {
  provider.state.givesRefreshTokens = false;
  onTestFinished(() => void Object.assign(provider.state, { givesRefreshTokens: true }));
  const page = await boardOf("n2");
  aheadMs += 8 * MINUTE;
  await expectAfterChecks(page, "Your sign-in is about to expire");
  await signIn(page, "n2", "Sign in again");
  await button(page, "Sign out Ben Cole").waitFor();
  expect(await page.getByText("You will be signed out at").count()).toBe(0);

  aheadMs += 10 * MINUTE;
  await signedOut(page);
});

test("a board follows a change of groups at the provider, and is signed out when the person is removed", async () => {
  provider.setPerson("n3", "Cy Dean", "Ward A Nurses", "Ward B Readers");
  const page = await boardOf("n3");
  provider.setPerson("n3", "Cy Dean", "Ward B Readers");
  aheadMs += 6 * MINUTE;
  await expect.poll(() => order(page)).toEqual(["b1"]);
  provider.removePerson("n3");
  aheadMs += 6 * MINUTE;
  await page.getByText("Your sign-in has ended").waitFor();
});
