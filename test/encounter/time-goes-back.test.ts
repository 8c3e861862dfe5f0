import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../src/clinical/time.js";
import { bedside, ID, STAFF, START } from "./fixtures.js";

type Bedside = ReturnType<typeof bedside>;

/** Runs `act` while the clock is a day ahead, and then puts it right. Returns a function that lists the pages since. */
function whileAhead(it: Bedside, act: () => void) {
  it.hospital.advanceTo(START + DAY_MS);
  act();
  it.hospital.now = START + MINUTE_MS;
  it.hospital.execute(ID, { kind: "tick" });
  const before = it.alertEvents().length;
  return () =>
    it.alertEvents().flatMap(({ notify, alert }, index) => (notify && index >= before ? alert.rule : []));
}

function admitted() {
  const it = bedside();
  it.hospital.execute(ID, { kind: "admit", wardId: "north", bed: "", ...STAFF });
  return it;
}

test("a concern that is raised again later is not taken for a retry", () => {
  const it = admitted();
  const raise = () => it.hospital.execute(ID, { kind: "concern", ...STAFF });
  const pages = whileAhead(it, raise);
  it.hospital.advanceTo(START + 5 * MINUTE_MS);
  expect(pages()).toEqual([]);
  raise();
  expect(pages()).toEqual(["concern"]);
});

test("a comfort-care plan that has lapsed mutes no new reading", () => {
  const it = admitted();
  it.hospital.execute(ID, { kind: "comfort-care", muted: ["all"], reviewAt: START + HOUR_MS, ...STAFF });
  const pages = whileAhead(it, () => {});
  it.chart({ code: "HEART_RATE", value: 170 });
  expect(pages()).toContain("threshold:HEART_RATE:high");
});

test("a monitor that was ended, and is then put on again, is missed when it stops", () => {
  const it = admitted();
  const stream = () => {
    const start = it.hospital.now - 20 * SECOND_MS;
    it.monitor([{ code: "SPO2", source: "monitor", start, periodMs: SECOND_MS, values: Array(20).fill(97) }]);
  };
  stream();
  const pages = whileAhead(it, () =>
    it.hospital.execute(ID, { kind: "end-monitoring", codes: [], ...STAFF }),
  );
  it.hospital.advanceTo(START + 10 * MINUTE_MS);
  expect(pages()).not.toContain("signal-lost:SPO2");
  stream();
  it.hospital.advanceTo(START + 12 * MINUTE_MS);
  expect(pages()).toContain("signal-lost:SPO2");
});

/** Sends the next seconds of SpO2, ten at a time. */
function stream(it: Bedside, seconds: number, value: number) {
  for (let sent = 0; sent < seconds; sent += 10) {
    const start = it.hospital.now;
    it.hospital.advanceTo(start + 10 * SECOND_MS);
    it.monitor([
      { code: "SPO2", source: "monitor", start, periodMs: SECOND_MS, values: Array(10).fill(value) },
    ]);
  }
}

const openRules = (it: Bedside) => it.state().alerts.flatMap(({ rule, closed }) => (closed ? [] : rule));

test.each([
  [90 * SECOND_MS, 80, "critical"],
  [8 * MINUTE_MS, 80, "critical"],
  [DAY_MS, 88, "warning"],
])("after samples that were %i ms ahead, live ones of %i raise a %s alert", (aheadMs, value, severity) => {
  const it = admitted();
  it.hospital.advanceTo(START + aheadMs);
  stream(it, 600, 97);
  it.hospital.now -= aheadMs;
  stream(it, 40, value);
  expect(it.state().alerts).toContainEqual(expect.objectContaining({ rule: "threshold:SPO2:low", severity }));
  stream(it, 120, value);
  expect(it.state().derived.chart.monitored.SPO2[0].value).toBe(value);
  it.hospital.advanceTo(it.hospital.now + 2 * MINUTE_MS);
  expect(openRules(it)).toContain("signal-lost:SPO2");
});

test("a monitor whose last samples are in the future is missed if it sends no more", () => {
  const it = admitted();
  const pages = whileAhead(it, () => stream(it, 60, 97));
  it.hospital.advanceTo(START + 3 * MINUTE_MS);
  expect(pages()).toContain("signal-lost:SPO2");
});

test.each([true, false])(
  "charted readings in the future hide no warning and lose no alert (timed: %s)",
  (isTimed) => {
    const it = admitted();
    const chart = (code: string, value: number) =>
      it.chart({ code, value, observedAt: isTimed ? it.hospital.now : undefined });
    const pages = whileAhead(it, () => [chart("HEART_RATE", 70), chart("POTASSIUM", 7)]);
    it.hospital.advanceTo(START + 2 * MINUTE_MS);
    chart("HEART_RATE", 130);
    expect(pages()).toContain("threshold:HEART_RATE:high");
    expect(openRules(it)).toContain("threshold:POTASSIUM:high");
    const standing = it.hospital.observationsOf(ID).filter(({ retracted }) => !retracted);
    expect(standing.map(({ value, at }) => [value, (at - START) / MINUTE_MS])).toEqual([
      [70, 1],
      [7, 1],
      [130, 2],
    ]);

    it.hospital.advanceTo(START + 3 * MINUTE_MS);
    chart("POTASSIUM", 4);
    expect(
      it.state().alerts.find(({ rule }) => rule === "threshold:POTASSIUM:high").condition,
    ).toBeUndefined();
  },
);

test("a time that goes back, and that no sender agrees with, changes no reading that had its own time", () => {
  const it = admitted();
  whileAhead(it, () => {
    it.chart({ code: "HEART_RATE", value: 70, observedAt: it.hospital.now });
    stream(it, 120, 97);
  });
  it.chart({ code: "TEMPERATURE", value: 37 });
  expect(it.hospital.observationsOf(ID).filter(({ retracted }) => retracted)).toEqual([]);
});
