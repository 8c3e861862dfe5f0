import { expect, test } from "vitest";
import { Role } from "../../src/client/index.js";
import { button, row } from "./browser.js";
import { fillWard, WELL } from "./patients.js";
import { useBoard } from "./use-board.js";

const WARD = "Acute Medical Admissions Unit North";
const board = useBoard({ adminKey: crypto.randomUUID() });

test("the header keeps everything on the screen at every width, with long names and with large text", async () => {
  await fillWard(board.client, WARD, { a1: WELL });
  const { secret } = await board.client.access.createKey({
    name: "Sister-Wojciechowska-Featherstonehaugh",
    roles: [Role.CLINICIAN, Role.INGEST],
    wardIds: [WARD],
  });
  const page = await board.open(`ward=${WARD}`);
  await page.getByLabel("API key or token").fill(secret);
  await button(page, "Sign in").click();
  await row(page, "a1").waitFor();
  const offScreen = () =>
    page
      .locator(".top > :visible")
      .evaluateAll((all) =>
        all.filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.textContent),
      );

  for (const fontSize of ["", "22px"]) {
    await page.evaluate(`document.documentElement.style.fontSize = "${fontSize}"`);
    for (const width of [320, 390, 699, 700, 820, 1100, 1349, 1350, 1600, 1920, 2560]) {
      await page.setViewportSize({ width, height: 900 });
      expect(await offScreen(), `at ${width}`).toEqual([]);
      if (width >= 1350 && !fontSize)
        expect((await page.locator(".top").boundingBox())!.height).toBeLessThan(70);
    }
  }
});
