import { expect } from "vitest";
import { wardwatch } from "../cli/run.js";

export function backtest(...args: string[]) {
  return wardwatch("backtest", ...args);
}

export async function figures(...args: string[]) {
  const { status, stdout, stderr } = await backtest(...args, "--format", "json");
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

export function countsByRule({ by_rule }: any) {
  return Object.fromEntries(by_rule.map(({ rule, notifications }: any) => [rule, notifications]));
}
