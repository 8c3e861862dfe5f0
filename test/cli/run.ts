import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { inject, onTestFinished, vi } from "vitest";
import { runCommand } from "../../src/cli/program.js";

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the real program in this process, which is far quicker than starting one. One at a time. */
export async function wardwatch(...args: string[]): Promise<Outcome> {
  const written = { stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text: any, done?: any) => {
      written[name] += text;
      if (typeof done === "function") done();
      return true;
    }),
  );
  try {
    const status = await runCommand(args);
    return { status, ...written };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

export interface Running extends Outcome {
  child: ChildProcess;
  ended: Promise<Outcome>;
}

/** Starts the command as a process, with none of the developer's own settings. Its output so far is on the result. */
export function start(args: string[], env: Record<string, string> = {}): Running {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^WARDWATCH_|^(DATABASE|REDIS)_URL$/.test(name),
  );
  const child = spawn(process.execPath, [...inject("command"), ...args], {
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const ended = new Promise<Outcome>((resolve) => {
    child.on("close", (status) => resolve(Object.assign(running, { status })));
  });
  const running: Running = { child, ended, status: null, stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      running[name] += text;
    });
  }
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  return running;
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "wardwatch-cli-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function fileOf(text: string): string {
  const path = join(scratchFolder(), "input");
  writeFileSync(path, text);
  return path;
}

export function rowsOf(csv: string | Buffer): Record<string, string>[] {
  return parse(csv, { columns: true });
}
