import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test } from "vitest";
import { Escalation } from "../../src/client/index.js";
import { HOUR } from "../support/readings.js";
import { expectAccessible, newPage, startBrowser } from "./browser.js";
import { fillWard, WELL } from "./patients.js";
import { startServiceProcess } from "./service-process.js";

test("a ward's board says who is on duty, and which beds have nobody", async () => {
  const [service, browser] = await Promise.all([startServiceProcess(), startBrowser()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), service.stop()])));
  await fillWard(service.client, "A", { a1: WELL, a2: WELL, a3: WELL });
  const [startsAt, endsAt] = [-HOUR, HOUR].map((afterMs) => timestampFromMs(Date.now() + afterMs));
  const shift = { wardIds: ["A"], startsAt, endsAt };
  await service.client.rota.setShifts({
    shifts: [
      { ...shift, personId: "n", name: "<b>Nia</b>", level: Escalation.NURSE, beds: ["1", "2"] },
      { ...shift, personId: "d", name: "Dr Oke", level: Escalation.DOCTOR, contact: "2041" },
    ],
  });
  const page = await newPage(browser, service.origin);
  await page.goto("/#ward=A");
  const line = page.getByRole("list", { name: "On duty" });
  await line.waitFor();
  expect((await line.getByRole("listitem").allTextContents()).map((text) => text.trim())).toEqual([
    "Nurse <b>Nia</b> (beds 1-2)",
    "Doctor Dr Oke (2041)",
    "No nurse for bed 3 now",
  ]);
  await expectAccessible(page);
});
