import { expect, test, vi } from "vitest";
import { checkPolicyShape, readPolicy } from "../../src/policy/check-policy.js";

test("a policy's wards are checked one to a step, and every ward's mistakes are reported", () => {
  const wards = { a: { paging: 1 }, b: {}, c: { nonsense: true } };
  const steps = checkPolicyShape({ wards, other: 1 });
  let [step, count] = [steps.next(), 0];
  for (; !step.done; count++) step = steps.next();
  expect(count).toBe(4);
  expect(step.value.mistakes.map(({ path }) => path.join("."))).toEqual([
    "other",
    "wards.a.paging",
    "wards.c.nonsense",
  ]);
});

test("a text with a mistake at every character is given up at the first", () => {
  // Each of the YAML library's errors sets its own name.
  const count = vi.fn();
  const name = Object.getOwnPropertyDescriptor(Error.prototype, "name")!;
  Object.defineProperty(Error.prototype, "name", { configurable: true, get: () => "Error", set: count });
  try {
    expect(readPolicy(`[${",".repeat(1000)}]`).mistakes).toEqual([
      "not valid YAML: Unexpected , in flow sequence at line 1, column 3",
    ]);
  } finally {
    Object.defineProperty(Error.prototype, "name", name);
  }
  expect(count).not.toHaveBeenCalled();
});
