import { beforeAll, describe, expect, test } from "vitest";
import { check, GUARANTEES, type Violation } from "../../drill/checker.js";
import { POSTGRES_FAULTS, RECEIVER_FAULTS, REDIS_FAULTS, REPLICA_FAULTS } from "../../drill/faults.js";
import type { History } from "../../drill/history.js";
import { runDrill } from "../../drill/run-drill.js";
import { STRAINS } from "../../drill/strains.js";

/** A shared machine can stall for seconds. `npm run drill` holds the service to its own limits. */
const LIMITS = { answerMs: 20_000, alertMs: 20_000 };

let history: History;
let violations: Violation[];

beforeAll(async () => {
  history = await runDrill({ faults: 32, seed: "ci", signal: AbortSignal.timeout(540_000) });
  violations = check(history, LIMITS);
}, 600_000);

test("the drill injects every kind of fault, and requests feel them", () => {
  const kinds = Object.keys({
    ...POSTGRES_FAULTS,
    ...REDIS_FAULTS,
    ...REPLICA_FAULTS,
    ...RECEIVER_FAULTS,
    ...STRAINS,
  });
  expect(new Set(history.rounds.flatMap(({ faults }) => faults))).toEqual(new Set(kinds));
  const statuses = history.requests.flatMap(({ attempts }) => attempts.map(({ status }) => status));
  expect(new Set(statuses)).toEqual(new Set(["OK", "Unavailable"]));
});

test("pages meet the receiver's faults, and some go to its fallback", () => {
  const pages = history.webhookAttempts.filter(({ isPage }) => isPage);
  expect(new Set(pages.map(({ destination, outcome }) => `${destination} ${outcome}`))).toEqual(
    new Set(["steady taken", "troubled taken", "troubled failed", "troubled refused", "fallback taken"]),
  );
});

test("staff race each other, and both answered and unanswered critical alerts come of it", () => {
  const racers = history.log.flatMap(({ alert }) => (alert?.encounterId.startsWith("racer") ? alert : []));
  const last = [...new Map(racers.map((alert) => [alert.id, alert])).values()].filter(
    ({ critical }) => critical,
  );
  expect(new Set(last.map(({ open }) => open))).toEqual(new Set([true, false]));
});

describe.each(GUARANTEES)("%s", (name) => {
  test("holds through the drill", () => {
    expect(violations.filter(({ guarantee }) => guarantee === name)).toEqual([]);
  });
});
