import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { alertmanager } from "../../../src/destinations/kinds/alertmanager.js";
import { eventually } from "../../support/listener.js";
import { HOUR } from "../../support/readings.js";
import { BY_DOCTOR, CLOSED, newAlert, open, signal } from "./messages.js";
import { hasAlertmanager, startAlertmanager, startGuardedAlertmanager } from "./receivers.js";

test("authorization_env is sent with every call, and a wrong one keeps the page and is not repeated", async () => {
  const { url, admitted, stop } = await startGuardedAlertmanager("Bearer right");
  onTestFinished(stop);
  const withHeader = (AUTH: string) => open(alertmanager, { url, authorization_env: "AUTH" }, { AUTH });
  const page = newAlert().page();
  expect(await withHeader("Bearer wrong").send(page, signal)).toMatchObject({
    result: "retry",
    cause: "HTTP 401",
  });
  const sender = withHeader("Bearer right");
  expect(await sender.check(signal)).toEqual({ result: "delivered" });
  expect(await sender.send(page, signal)).toEqual({ result: "delivered" });
  expect(admitted).toEqual(["GET", "POST"]);
});

describe.skipIf(!hasAlertmanager)("Alertmanager", () => {
  let server: Awaited<ReturnType<typeof startAlertmanager>>;
  beforeAll(async () => {
    server = await startAlertmanager();
  });
  afterAll(() => server.stop());
  const takeOver = () => open(alertmanager, { url: server.url });
  const pagesOf = async ({ id }: { id: string }) =>
    (await server.firing(id)).map(({ labels }) => `${labels.page} ${labels.severity} ${labels.ward}`);

  test("a new replica ends an earlier page whose labels were different", async () => {
    const alert = newAlert();
    await takeOver().send(alert.page({ severity: "warning" }), signal);
    await takeOver().send(alert.page({ severity: "critical", wardId: 'icu "é"\n\\' }), signal);
    expect(await pagesOf(alert)).toEqual(['2 critical icu "é"\n\\']);
    await takeOver().send(alert.news(CLOSED), signal);
    expect(await pagesOf(alert)).toEqual([]);
  });

  test("an alert that eases with no page keeps its labels, and outlasts a long outage", async () => {
    const alert = newAlert();
    await takeOver().send(alert.page(), signal);
    await takeOver().send(alert.news({ severity: "warning", acknowledged: BY_DOCTOR }), signal);
    await takeOver().refresh([alert.asOpen()], signal);
    expect(await pagesOf(alert)).toEqual(["1 critical 7b"]);
    const [{ annotations, endsAt }] = await server.firing(alert.id);
    expect(annotations.summary).toBe(
      "WARNING (acknowledged by Dr Okafor) ward 7b, bed 4, patient P1: NEWS2 9",
    );
    expect(Date.parse(endsAt)).toBeGreaterThan(Date.now() + 23 * HOUR);
  });

  test("a refresh restores an alert that Alertmanager lacks, and ends a page that was left", async () => {
    const [lost, left, companion] = [newAlert(), newAlert(), newAlert()];
    lost.page();
    await takeOver().send(left.page(), signal);
    left.page();
    await takeOver().refresh([lost.asOpen(), left.asOpen(), companion.asOpen()], signal);
    expect(await Promise.all([lost, left, companion].map(pagesOf))).toEqual([
      ["1 critical 7b"],
      ["2 critical 7b"],
      [],
    ]);
  });

  test("an alert resolves although our clock is ahead of Alertmanager's", async () => {
    const alert = newAlert({ raisedAt: Date.now() + HOUR });
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + HOUR });
    try {
      await takeOver().send(alert.page(), signal);
      expect(await pagesOf(alert)).toHaveLength(1);
      await takeOver().send(alert.news(CLOSED), signal);
    } finally {
      vi.useRealTimers();
    }
    expect(await pagesOf(alert)).toEqual([]);
  });

  test("a test page notifies although its closing follows at once", async () => {
    const [sender, alert] = [takeOver(), newAlert()];
    for (const message of [alert.page(), alert.news(CLOSED)])
      await sender.send({ ...message, test: true }, signal);
    expect(await pagesOf(alert)).toHaveLength(1);
    await eventually(() => server.notified(alert.id)[0]?.commonLabels.test).toBe("true");
  });

  test("the check tells Alertmanager from another path on its server", async () => {
    const check = (path: string) => open(alertmanager, { url: server.url + path }).check(signal);
    expect(await check("/")).toEqual({ result: "delivered" });
    expect(await check("/api/v2/alerts")).toEqual({ result: "delivered" });
    expect(await check("/elsewhere")).toMatchObject({ result: "retry", cause: "HTTP 404" });
  });
});
