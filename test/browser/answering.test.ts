import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { Escalation, timestampFromDate } from "../../src/client/index.js";
import { HOUR } from "../support/readings.js";
import { button, expectAccessible, loseReply, row } from "./browser.js";
import { chart, fillWard, ILL, WELL } from "./patients.js";
import { useBoard } from "./use-board.js";

const board = useBoard();

const dialogOf = (page: Page) => page.getByRole("dialog");
const closed = (page: Page) => dialogOf(page).waitFor({ state: "detached" });

async function timeline(encounterId: string) {
  const { entries } = await board.client.encounters.getTimeline({ encounterId });
  return {
    actions: entries.flatMap(({ entry }) => (entry.case === "action" ? entry.value.kind : [])).slice(1),
    pages: entries.filter(({ entry }) => entry.case === "alertEvent" && entry.value.notify).length,
  };
}

const alertsOf = async (encounterId: string) =>
  (await board.client.scoring.listAlerts({ encounterId })).alerts;

/** Presses the dialog's main button, loses the reply, and does as the dialog then advises. */
async function sendTwice(page: Page, rpc: string, action: string, meanwhile = async () => {}) {
  await loseReply(page, rpc);
  await button(dialogOf(page), action).click();
  await page.getByText("Try again: repeating it is safe").waitFor();
  await meanwhile();
  await button(dialogOf(page), action).click();
}

test("an answer is to what was read, and never for a ward that has not seen it", async () => {
  await fillWard(board.client, "A", { a1: WELL, a2: ILL });
  await chart(board.client, "a1", { POTASSIUM: 6.1 }, 2);
  const page = await board.open("ward=A");
  const dialog = dialogOf(page);

  await button(row(page, "a2"), /^Acknowledge/).click();
  await board.client.encounters.transferEncounter({ encounterId: "a2", wardId: "ICU" });
  await dialog.getByText("This patient has moved to ward ICU.").waitFor();
  for (let press = 0; press < 2; press++) {
    await Promise.all([page.waitForResponse("**/AcknowledgeAlert"), button(dialog, "Acknowledge").click()]);
    await dialog.getByText("Not recorded: the patient has moved to ward ICU").waitFor();
  }
  expect((await timeline("a2")).actions).toEqual(["transfer"]);
  await button(dialog, "Cancel").click();

  await button(row(page, "a1"), /^Acknowledge/).click();
  await page.getByLabel("Note").fill("Doctor told");
  await chart(board.client, "a1", { POTASSIUM: 6.3 });
  await dialog.locator(".changes").getByText("Potassium 6.3").waitFor();
  expect(await dialog.locator(".alert-choices").innerText()).toContain("Potassium 6.1");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await dialog.getByText("Discard what you have entered?").waitFor();
  await page.keyboard.press("Escape");
  await sendTwice(page, "AcknowledgeAlert", "Acknowledge");
  await closed(page);
  expect((await alertsOf("a1"))[0].acknowledged).toMatchObject({
    reason: "Doctor told",
    seenMessage: expect.stringContaining("Potassium 6.1"),
  });
  expect((await timeline("a1")).actions).toEqual(["acknowledge"]);
  await page.goto("/#ward=A&patient=a1");
  await page.getByText(/Acknowledged by [^:]+: Potassium 6.1 .* become: Potassium 6.3/).waitFor();
});

test("a concern pages once whatever becomes of its reply, and a second leaves the first whole", async () => {
  await fillWard(board.client, "B", { b1: WELL });
  const page = await board.open("ward=B&patient=b1");
  const worry = page.getByLabel("What worries you?");
  const long = `${"Not herself. ".repeat(46)}The end`;
  const acknowledge = async () => {
    const [{ id, version }] = await alertsOf("b1");
    await board.client.acknowledge({ alertId: id, version });
  };

  await button(page, "Raise a concern").click();
  await page.keyboard.insertText("x".repeat(2001));
  await page.getByText("It has 2,001 characters, and can have 2,000.").waitFor();
  expect(await worry.inputValue()).toHaveLength(2001);
  await worry.fill(long);
  await sendTwice(page, "RaiseConcern", "Raise concern", acknowledge);
  await page.getByText("local has acknowledged it. Nobody was paged again.").waitFor();
  await button(page, "Done").click();
  expect(await timeline("b1")).toEqual({ actions: ["concern", "acknowledge"], pages: 1 });

  await button(page, "Raise a concern").click();
  await worry.fill("Grey");
  await sendTwice(page, "RaiseConcern", "Raise concern", async () => {
    await acknowledge();
    await worry.fill("Grey, with stridor");
  });
  await page.getByText("Page again with these words?").waitFor();
  expect((await timeline("b1")).pages).toBe(2);
  await button(page, "Page again").click();
  await page.locator(".open-alerts").getByText("Grey, with stridor").waitFor();
  expect((await timeline("b1")).pages).toBe(3);
  expect(await page.locator(".open-alerts").innerText()).toContain(long);

  // The reply to "Page again" is lost too, and that page is answered.
  await button(page, "Raise a concern").click();
  await worry.fill("Cold");
  const rewordAnswered = (words: string) => () => acknowledge().then(() => worry.fill(words));
  await sendTwice(page, "RaiseConcern", "Raise concern", rewordAnswered("Cold and blue"));
  await button(page, "Page again").waitFor();
  await loseReply(page, "RaiseConcern");
  await button(page, "Page again").click();
  await page.getByText("Try again: repeating it is safe").waitFor();
  await rewordAnswered("Cold, blue and limp")();
  await button(page, "Raise concern").click();
  await button(page, "Page again").click();
  await closed(page);
  expect((await timeline("b1")).pages).toBe(6);
  await page.goto("/#ward=B");
  await expect.poll(() => row(page, "b1").innerText()).toMatch(/with stridor.*Not herself.*The end/s);
});

test("a shift is worked from the board with every reply lost, and each action is recorded once", async () => {
  const { rota } = board.client;
  const [startsAt, endsAt] = [-HOUR, HOUR].map((ms) => timestampFromDate(new Date(Date.now() + ms)));
  const ann = { personId: "ann", name: "Ann", level: Escalation.NURSE, wardIds: ["C"], startsAt, endsAt };
  await rota.setShifts({ shifts: [ann] });
  await fillWard(board.client, "C", { c1: WELL });
  await chart(board.client, "c1", { POTASSIUM: 5.7 });
  const page = await board.open("ward=C");
  const dialog = dialogOf(page);
  const doctors = async () =>
    (await rota.listShifts({ wardIds: ["C"] })).shifts.filter(({ level }) => level === Escalation.DOCTOR);
  async function send(rpc: string, action: string) {
    await sendTwice(page, rpc, action);
    await closed(page);
  }

  await button(page, "My shift").click();
  await page.getByLabel("On duty as").selectOption("Doctor");
  await page.getByLabel("Until").fill(new Date(Date.now() + 8 * HOUR).toTimeString().slice(0, 5));
  await page.getByLabel("Beds").fill("1-3");
  await page.getByLabel("Bleep or phone").fill("1".repeat(201));
  await button(dialog, "Take shift").click();
  await page.getByText("“Bleep or phone” is too long. Shorten it to 200 characters.").waitFor();
  await expectAccessible(page);
  await page.getByLabel("Bleep or phone").fill("4417");
  await sendTwice(page, "TakeShift", "Take shift");
  await button(dialog, "Done").click();
  await page.getByText("local (beds 1-3; 4417)").waitFor();
  expect(await doctors()).toMatchObject([{ personId: "local" }]);

  await button(row(page, "c1"), /^Acknowledge/).click();
  await button(dialog, "Accept").click();
  await expectAccessible(page);
  await send("AcceptAlert", "Accept");
  await row(page, "c1").getByText("Accepted by local").waitFor();

  await page.goto("/#ward=C&patient=c1");
  await button(page, "Decline").click();
  await page.getByLabel("Reason for declining").fill("x".repeat(600));
  await page.keyboard.press("Enter");
  await page.getByText("“Reason for declining” is too long. Shorten it to 500 characters.").waitFor();
  await page.getByLabel("Reason for declining").fill("At an arrest");
  await send("DeclineAlert", "Decline");

  await button(page, "Record a review").click();
  await page.getByLabel("Plan").fill("Repeat at six");
  await send("ReviewPatient", "Record review");
  await button(page, /^End quiet time/).click();
  await send("LiftSuppression", "End quiet time");
  await button(page, "More").click();
  await button(page, "End review").click();
  await page.getByLabel("Reason for ending it").fill("No better");
  await send("EndReview", "End review");
  await button(page, /^Close alert: /).click();
  await page.getByLabel("Reason for closing").fill("Haemolysed");
  await send("CloseAlert", "Close alert");
  expect((await timeline("c1")).actions).toEqual([
    "accept",
    "decline",
    "review",
    "lift-suppression",
    "end-review",
    "close-alert",
  ]);

  await button(page, "My shift").click();
  await page.getByLabel("Hand over to").selectOption("Ann (nurse)");
  await button(dialog, "Hand over").click();
  await page.getByText("“Their bleep or phone” must be filled in.").waitFor();
  await expectAccessible(page);
  await page.getByLabel("Their bleep or phone").fill("2210");
  await sendTwice(page, "HandOverShift", "Hand over");
  await page.getByText("Ann is on duty in your place.").waitFor();
  await button(dialog, "Done").click();
  expect(await doctors()).toMatchObject([{ personId: "ann", contact: "2210", beds: ["1", "2", "3"] }]);

  await rota.takeShift({ wardIds: ["C"], level: Escalation.RAPID_RESPONSE, endsAt });
  await button(page, "My shift").click();
  await button(dialog, "Give up").click();
  await send("RemoveShift", "Give up shift");
  expect((await rota.listShifts({ personId: "local" })).shifts).toEqual([]);
});
