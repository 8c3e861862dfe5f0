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
