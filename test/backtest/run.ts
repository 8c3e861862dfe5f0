import { Command } from "commander";
import { expect, vi } from "vitest";
import { addBacktestCommand } from "../../src/cli/backtest.js";
import { reportError } from "../../src/cli/errors.js";

/** Runs the command in this process. One at a time. */
export async function backtest(...args: string[]) {
  const written = { stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text: any, done?: any) => {
      written[name] += text;
      if (typeof done === "function") done();
      return true;
    }),
  );
  const program = new Command().exitOverride();
  addBacktestCommand(program);
  const status = await program.parseAsync(["backtest", ...args], { from: "user" }).then(() => 0, reportError);
  for (const spy of spies) spy.mockRestore();
  return { status, ...written };
}

export async function figures(...args: string[]) {
  const { status, stdout, stderr } = await backtest(...args, "--format", "json");
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

export function countsByRule({ by_rule }: any) {
  return Object.fromEntries(by_rule.map(({ rule, notifications }: any) => [rule, notifications]));
}
