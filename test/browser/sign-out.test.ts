import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Role } from "../../src/client/index.js";
import { button, row } from "./browser.js";
import { fillWard, ILL } from "./patients.js";
import { useBoard } from "./use-board.js";

const { publicKey, privateKey } = await generateKeyPair("ES256");
const jwks = JSON.stringify({ keys: [await exportJWK(publicKey)] });
const issuer = createServer((_, reply) => reply.end(jwks));
await once(issuer.listen(0, "127.0.0.1"), "listening");
const jwksUrl = `http://127.0.0.1:${(issuer.address() as AddressInfo).port}`;
afterAll(() => void issuer.close());

const board = useBoard({
  adminKey: crypto.randomUUID(),
  jwt: { jwksUrl, issuer: "idp", audience: "wardwatch" },
});
beforeAll(() => fillWard(board.client, "A", { "patient-1": ILL }));

const newToken = () =>
  new SignJWT({ iss: "idp", aud: "wardwatch", sub: "nurse", roles: ["clinician"], wards: "*" })
    .setProtectedHeader({ alg: "ES256" })
    .setExpirationTime("1h")
    .sign(privateKey);

async function signIn(page: Page, secret: string) {
  await page.getByLabel("API key or token").fill(secret);
  await button(page, "Sign in").click();
  await row(page, "patient-1").waitFor();
}

async function expectSignedOut(page: Page) {
  await page.getByText("Not live: signed out").waitFor();
  expect(await page.content()).not.toContain("patient-1");
  expect(await page.evaluate("sessionStorage.length")).toBe(0);
}

async function twoTabs(secrets: string[]) {
  const first = await board.open();
  const second = await first.context().newPage();
  await second.goto("/");
  await Promise.all([first, second].map((tab, index) => signIn(tab, secrets[index]!)));
  return [first, second] as const;
}

test("signing out clears a hidden tab that has a half-filled dialog and another token of the same person", async () => {
  const [first, second] = await twoTabs([await newToken(), await newToken()]);
  await second.goto("/#patient=patient-1");
  await button(second, "Raise a concern").click();
  await second.getByLabel("What worries you?").fill("Looks grey");
  await second.evaluate(`
    Object.defineProperty(document, "hidden", { value: true, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }))`);
  await button(first, /^Sign out/).click();
  for (const tab of [first, second]) await expectSignedOut(tab);

  await second.evaluate(`
    delete document.hidden;
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }))`);
  await second.getByLabel("API key or token").fill(await newToken());
  await button(second, "Sign in").click();
  await button(second, "Raise a concern").waitFor();
  expect(await second.getByRole("dialog").count()).toBe(0);
});

test("a tab that was on another page at the sign-out does not come back signed in", async () => {
  const { secret } = await board.client.access.createKey({ name: "reader", roles: [Role.READ] });
  const [first, second] = await twoTabs([secret, secret]);
  await second.goto("/licences.txt");
  await button(first, /^Sign out/).click();
  await expectSignedOut(first);
  await second.goBack();
  await expectSignedOut(second);
});
