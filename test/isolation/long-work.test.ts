import { expect, onTestFinished, test, vi } from "vitest";
import { ScoresSchema } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { toMessagePage } from "../../src/api/handlers/pagination.js";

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
