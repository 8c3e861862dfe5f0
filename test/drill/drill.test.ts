import { beforeAll, describe, expect, test } from "vitest";
import { check, GUARANTEES, type Violation } from "../../drill/checker.js";
import { POSTGRES_FAULTS, REDIS_FAULTS, REPLICA_FAULTS } from "../../drill/faults.js";
import type { History } from "../../drill/history.js";
import { runDrill } from "../../drill/run-drill.js";

/** A shared machine can stall for seconds. `npm run drill` holds the service to its 5 s. */
const ANSWER_WITHIN_MS = 20_000;

let history: History;
let violations: Violation[];

beforeAll(async () => {
  history = await runDrill({ faults: 20, seed: "ci", signal: AbortSignal.timeout(540_000) });
  violations = check(history, ANSWER_WITHIN_MS);
}, 600_000);

test("the drill injects every kind of fault, and requests feel them", () => {
  const kinds = Object.keys({ ...POSTGRES_FAULTS, ...REDIS_FAULTS, ...REPLICA_FAULTS });
  expect(new Set(history.rounds.flatMap(({ faults }) => faults))).toEqual(new Set(kinds));
  const statuses = history.requests.flatMap(({ attempts }) => attempts.map(({ status }) => status));
  expect(new Set(statuses)).toEqual(new Set(["OK", "Unavailable"]));
});

describe.each(GUARANTEES)("%s", (name) => {
  test("holds through the drill", () => {
    expect(violations.filter(({ guarantee }) => guarantee === name)).toEqual([]);
  });
});
