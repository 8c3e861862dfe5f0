import { expect, onTestFinished, test, vi } from "vitest";
import { pagerduty } from "../../../src/destinations/kinds/pagerduty.js";
import { BY_DOCTOR, CLOSED, NOW, newAlert, open, signal } from "./messages.js";
import { ROUTING_KEY, startPagerDuty } from "./receivers.js";

async function start() {
  const standIn = await startPagerDuty();
  onTestFinished(standIn.stop);
  const takeOver = () => open(pagerduty, { url: standIn.url, routing_key_env: "KEY" }, { KEY: ROUTING_KEY });
  return { ...standIn, takeOver, sender: takeOver(), alert: newAlert() };
}

test("a new replica for every message, each sent twice, pages once for each page and leaves nothing open", async () => {
  const { takeOver, alert, statuses } = await start();
  for (const [message, expected] of [
    [alert.page(), ["triggered"]],
    [alert.news({ acknowledged: BY_DOCTOR }), ["acknowledged"]],
    [alert.page({ acknowledged: undefined }), ["resolved", "triggered"]],
    [alert.news({ condition: undefined }), ["resolved", "triggered"]],
    [alert.news({ accepted: BY_DOCTOR }), ["resolved", "triggered"]],
    [alert.news({ accepted: { ...BY_DOCTOR, holdsUntil: NOW + 1 } }), ["resolved", "acknowledged"]],
    [alert.news(CLOSED), ["resolved", "resolved"]],
  ]) {
    await takeOver().send(message, signal);
    await takeOver().send(message, signal);
    expect(statuses()).toEqual(expected);
  }
});

test("an acknowledgement from before a page does not quiet that page", async () => {
  const { sender, alert, statuses } = await start();
  await sender.send(alert.page({ acknowledged: BY_DOCTOR, notifiedAt: NOW + 1 }), signal);
  await sender.send(alert.news({ bed: "5" }), signal);
  expect(statuses()).toEqual(["triggered"]);
});

test("the earlier incident stays until the new one is open, and a failure to resolve it costs no page", async () => {
  const { sender, takeOver, alert, statuses, faults } = await start();
  await sender.send(alert.page(), signal);
  const worse = alert.page();
  faults.statusFor = ({ event_action }) => (event_action === "trigger" ? 429 : undefined);
  expect(await sender.send(worse, signal)).toMatchObject({ result: "retry" });
  expect(statuses()).toEqual(["triggered"]);

  faults.statusFor = ({ event_action }) => (event_action === "resolve" ? 500 : undefined);
  expect(await sender.send(worse, signal)).toEqual({ result: "delivered" });
  expect(statuses()).toEqual(["triggered", "triggered"]);

  faults.statusFor = () => undefined;
  await takeOver().refresh([alert.asOpen()], signal);
  expect(statuses()).toEqual(["resolved", "triggered"]);
});

test("a closing that fails is tried again", async () => {
  const { sender, alert, statuses, faults } = await start();
  await sender.send(alert.page(), signal);
  const closed = alert.news(CLOSED);
  faults.statusFor = () => 500;
  expect(await sender.send(closed, signal)).toMatchObject({ result: "retry" });
  faults.statusFor = () => undefined;
  await sender.send(closed, signal);
  expect(statuses()).toEqual(["resolved"]);
});

test("after a takeover, an alert with 200 earlier pages leaves room under the rate limit for 50 new ones", async () => {
  const { sender, alert } = await start();
  for (let page = 0; page < 200; page++) alert.page();
  for (let minute = 0; minute < 10; minute++) await sender.refresh([alert.asOpen()], signal);
  const outcomes = await Promise.all(
    Array.from({ length: 50 }, () => sender.send(newAlert().page(), signal)),
  );
  expect(outcomes).toEqual(Array(50).fill({ result: "delivered" }));
});

test("a closing resolves every incident that was left open, however many", async () => {
  const { sender, takeOver, alert, statuses } = await start();
  for (let version = 1; version <= 31; version++)
    await sender.send({ ...alert.page(), pagedVersions: [version] }, signal);
  expect(statuses()).toEqual(Array(31).fill("triggered"));
  await takeOver().send(alert.news(CLOSED), signal);
  expect(statuses()).toEqual(Array(31).fill("resolved"));
});

test("incidents that were put off for the rate limit are resolved after their alert has closed", async () => {
  const { sender, alert, statuses } = await start();
  await Promise.all(Array.from({ length: 60 }, () => sender.send(newAlert().page(), signal)));
  for (let page = 0; page < 8; page++) await sender.send(alert.page(), signal);
  await sender.send(alert.news(CLOSED), signal);
  expect(statuses().slice(60)).toContain("triggered");
  vi.setSystemTime(Date.now() + 61_000);
  onTestFinished(() => void vi.useRealTimers());
  await sender.check(signal);
  expect(statuses().slice(60)).toEqual(Array(8).fill("resolved"));
});

test("a feed's return resolves its incident and opens none", async () => {
  const { sender, incidents, statuses } = await start();
  const feed = newAlert({ encounterId: "", patientId: "", bed: "", message: "Nothing from lab" });
  await sender.send(feed.page(), signal);
  expect(await sender.send(feed.page(CLOSED), signal)).toEqual({ result: "delivered" });
  expect(statuses()).toEqual(["resolved"]);
  expect(incidents[0].payload.summary).toBe("CRITICAL ward 7b: Nothing from lab");
});

test("a long concern is cut to one line between characters, after the place", async () => {
  const { sender, alert, incidents } = await start();
  await sender.send(
    { ...alert.page({ message: `a\r\nb \ud800 ${"😀".repeat(2000)}` }), provisional: true },
    signal,
  );
  const { summary } = incidents[0].payload;
  expect(summary).toMatch(/^CRITICAL \(provisional\) ward 7b, bed 4, patient P1: a b \uFFFD 😀+\.\.\.$/u);
  expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(1024);
});

test("a test page stays open, so that a phone rings", async () => {
  const { sender, alert, statuses } = await start();
  for (const message of [alert.page(), alert.news(CLOSED)])
    await sender.send({ ...message, test: true }, signal);
  expect(statuses()).toEqual(["triggered"]);
});

test("a key of the wrong kind is refused at the start, and not repeated", () => {
  const settings = { url: "http://127.0.0.1:1", routing_key_env: "KEY" };
  const { error } = pagerduty.settings({ KEY: "u+rest-api-key" }).safeParse(settings);
  expect(error?.message).toContain("32 characters");
  expect(error?.message).not.toContain("rest-api-key");
});
