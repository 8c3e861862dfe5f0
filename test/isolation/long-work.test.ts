import { expect, onTestFinished, test, vi } from "vitest";
import { ScoresSchema } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { toMessagePage } from "../../src/api/handlers/pagination.js";
import { policyOf } from "../../src/engine/policies.js";
import { DEFAULT_POLICY_YAML } from "../../src/policy/default-policy.js";

/** Every reading of the clock finds a millisecond gone, so the count does not depend on the machine's speed. */
async function turnsOfEventLoopDuring(work: () => unknown): Promise<number> {
  let now = performance.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => ++now);
  onTestFinished(() => clock.mockRestore());
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  await work();
  clearImmediate(next);
  return turns;
}

test("Isolated: other work runs while a full page is made", async () => {
  const found = Array.from({ length: 1001 }, (_, index) => index);
  const makePage = () =>
    toMessagePage(
      found,
      1000,
      (index) => [index],
      ScoresSchema,
      () => ({}),
    );
  expect(await turnsOfEventLoopDuring(makePage)).toBeGreaterThan(50);
});

test("Isolated: other work runs while a replica opens a stored policy of many wards", async () => {
  const wards = Array.from({ length: 500 }, (_, index) => `  w${index}: {}`);
  const stored = { revision: 2, yaml: `wards:\n${wards.join("\n")}`, defaults: DEFAULT_POLICY_YAML };
  expect(await turnsOfEventLoopDuring(() => policyOf(stored))).toBeGreaterThan(50);
  expect(Object.keys((await policyOf(stored)).document.wards)).toHaveLength(500);
});
