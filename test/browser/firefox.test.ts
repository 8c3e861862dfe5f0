import { expect, test } from "vitest";
import { Role } from "../../src/client/index.js";
import { button, hasBand, order, row, startFirefox } from "./browser.js";
import { chart, fillWard, ILL, OFF_COLOUR, WELL } from "./patients.js";
import { useBoard } from "./use-board.js";

const board = useBoard({ adminKey: crypto.randomUUID() }, startFirefox);

test("in Firefox, a nurse signs in, sees a patient worsen, acknowledges, finds another and enters a set", async () => {
  const { client } = board;
  await fillWard(client, "A", { a1: OFF_COLOUR, a2: WELL });
  await client.encounters.admitEncounter({ encounterId: "b1", wardId: "B", patientName: "Müller, Zoë" });
  await chart(client, "b1", WELL, 40);
  const { secret } = await client.access.createKey({ name: "ann", roles: [Role.CLINICIAN] });

  const page = await board.open("ward=A");
  const dialog = page.getByRole("dialog");
  expect(await page.evaluate("navigator.userAgent")).toContain("Firefox");
  await page.getByLabel("API key or token").fill(secret);
  await button(page, "Sign in").click();
  await page.getByText("Live", { exact: true }).waitFor();
  await expect.poll(() => order(page)).toEqual(["a1", "a2"]);

  await chart(client, "a2", ILL);
  await expect.poll(() => order(page)).toEqual(["a2", "a1"]);
  await button(row(page, "a2"), /^Acknowledge/).click();
  await page.getByLabel("Note").fill("On my way");
  await button(dialog, "Acknowledge").click();
  await row(page, "a2").getByText("Acknowledged by ann").waitFor();
  const { alerts } = await client.scoring.listAlerts({ encounterId: "a2", rules: ["news2"] });
  expect(alerts.map(({ acknowledged }) => acknowledged?.reason)).toEqual(["On my way"]);

  await page.getByRole("combobox", { name: "Search" }).fill("muller");
  await page.getByRole("option", { name: /Müller, Zoë/ }).click();
  await page.getByRole("heading", { name: /Müller, Zoë/ }).waitFor();

  await button(page, "Enter observations").click();
  await dialog.waitFor();
  await page.keyboard.type("22\n94\na\n\n124/70\n115\n36.8\na\n");
  await button(dialog, "Save").click();
  await expect.poll(() => dialog.innerText()).toMatch(/Saved.*5\s+NEWS2 of this set/s);
  await button(dialog, "Done").click();
  expect((await client.scoring.getScores({ encounterId: "b1" })).scores?.news2?.total).toBe(5);
  await page.getByRole("img", { name: /^NEWS2 chart: lowest 0, highest 5/ }).waitFor();
  await expect.poll(() => hasBand(page, "Pulse", 3)).toBe(true);
  await page.locator(".timeline").getByText("ann").first().waitFor();
});
