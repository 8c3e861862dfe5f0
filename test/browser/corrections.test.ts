import { expect, test } from "vitest";
import { Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { button, expectAccessible, loseReply, SIZES } from "./browser.js";
import { chart, fillWard, WELL } from "./patients.js";
import { useBoard } from "./use-board.js";

const board = useBoard({ adminKey: crypto.randomUUID() });

test("a nurse corrects and withdraws readings, once however many replies are lost", async () => {
  const { encounters } = board.client;
  await fillWard(board.client, "A", { a1: WELL });
  const slips = {
    HEART_RATE: 88,
    SYSTOLIC_BP: 60,
    DIASTOLIC_BP: 124,
    TEMPERATURE: 83.4,
    RESP_RATE: 19,
    SPO2: 96,
  };
  await chart(board.client, "a1", slips, 2);
  const { secret } = await board.client.access.createKey({
    name: "nurse-A",
    roles: [Role.CLINICIAN],
    wardIds: ["A"],
  });
  const page = await board.open("ward=A&patient=a1", SIZES.phone);
  await page.getByLabel("API key or token").fill(secret);
  await button(page, "Sign in").click();

  const dialog = page.getByRole("dialog");
  const fill = (name: string, value: string) => dialog.getByRole("textbox", { name }).fill(value);
  const press = (name: string) => button(dialog, name).click();
  const says = (pattern: RegExp) => expect.poll(() => dialog.innerText()).toMatch(pattern);
  const closed = () => dialog.waitFor({ state: "detached" });
  async function open(cell: RegExp) {
    await page.locator(".set-grid").getByRole("button", { name: cell }).click();
    await fill("Reason", "Mistyped");
  }
  /** Those of the second set. */
  const standing = async () =>
    (await encounters.listObservations({ encounterId: "a1", omitRetracted: true })).observations.slice(7);
  const values = async () =>
    Object.fromEntries(
      (await standing()).map(({ observation: o }) => [o!.code, `${o!.result.value} ${o!.unit}`]),
    );

  await open(/^88/);
  await fill("Pulse", "6,8");
  await press("Save correction");
  await says(/Please check:\s+Pulse 6.8\/min is not a whole number/);
  await expectAccessible(page);
  await fill("Pulse", "86");
  await loseReply(page, "AmendObservation");
  await press("Save correction");
  await says(/did not confirm/);
  await fill("Pulse", "68");
  await press("Save correction");
  await closed();

  await open(/^60/);
  await fill("Diastolic", "60");
  await fill("Systolic", "124");
  await press("Save correction");
  await closed();

  await open(/^83.4/);
  await dialog.getByLabel("Unit").selectOption("°C");
  await press("Save correction");
  await says(/Temperature 83.4 °C is not possible/);
  await fill("Temperature", "38,4");
  await press("Save correction");
  await closed();

  // The nurse has not seen the colleague's version, so it is not withdrawn.
  await open(/^19/);
  const { observationId } = (await standing()).find(({ observation }) => observation?.code === "RESP_RATE")!;
  await encounters.amendObservation({
    observationId,
    result: { case: "value", value: 20 },
    reason: "Recounted",
  });
  await dialog.getByLabel("Withdraw it").check();
  await press("Withdraw reading");
  await says(/Someone else has just changed this reading/);
  await press("Cancel");
  await press("Discard");

  await open(/^96/);
  await dialog.getByLabel("Withdraw it").check();
  await press("Withdraw reading");
  await closed();
  expect(await standing()).toHaveLength(5);
  expect(await values()).toEqual({
    HEART_RATE: "68 /min",
    SYSTOLIC_BP: "124 mm[Hg]",
    DIASTOLIC_BP: "60 mm[Hg]",
    TEMPERATURE: "38.4 Cel",
    RESP_RATE: "20 /min",
  });

  await open(/^19.*20/);
  await dialog.getByLabel("Withdraw the whole set").check();
  await says(/This withdraws: Pulse 68\/min · .* · Breaths 20\/min/);
  await loseReply(page, "RetractObservation");
  await press("Withdraw set");
  await says(/did not confirm/);
  await press("Withdraw set");
  await closed();
  const { observations } = await encounters.listObservations({ encounterId: "a1" });
  expect(observations.filter(({ retracted }) => !retracted)).toHaveLength(7);
  expect(observations.at(-1)?.retracted).toMatchObject({ actor: "nurse-A", reason: "Mistyped" });

  await button(page, "Enter observations").click();
  await fill("Pulse", "72");
  await encounters.transferEncounter({ encounterId: "a1", wardId: "B" });
  await press("Save");
  await says(/Not on the chart. You may not chart this .* Pass the readings to that ward/);
  expect(await standing()).toEqual([]);
});

test("a withdrawn set leaves the SpO2 scale that was chosen in the same minute", async () => {
  const { encounters, access } = board.client;
  await encounters.admitEncounter({ encounterId: "s1", wardId: "S" });
  await chart(board.client, "s1", { SPO2_SCALE: 2 }, 0.5);
  await chart(board.client, "s1", WELL);
  const { secret } = await access.createKey({ name: "nurse-S", roles: [Role.CLINICIAN] });
  const page = await board.open("ward=S&patient=s1");
  await page.getByLabel("API key or token").fill(secret);
  await button(page, "Sign in").click();
  await button(page.locator(".set-grid"), "72").click();
  await page.getByLabel("Withdraw the whole set").check();
  await page.getByText(/This withdraws: .*Pulse 72/).waitFor();
  await page.getByLabel("Reason").fill("Wrong patient");
  await button(page, "Withdraw set").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const { observations } = await encounters.listObservations({ encounterId: "s1", omitRetracted: true });
  expect(observations.map(({ observation }) => observation?.code)).toEqual(["SPO2_SCALE"]);
});
