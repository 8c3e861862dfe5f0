import { createRequire } from "node:module";
import { Command } from "commander";
import { addReplayCommand, addSendCommand } from "./commands/files.js";
import { reportError } from "./errors.js";

const { version }: { version: string } = createRequire(import.meta.url)("wardwatch/package.json");

export function createProgram(): Command {
  const program = new Command("wardwatch")
    .description("Early-warning scores and alerts for hospitals.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride();
  addReplayCommand(program);
  addSendCommand(program);
  return program;
}

/** Gives the exit status. */
export async function runCommand(args: readonly string[]): Promise<number> {
  try {
    await createProgram().parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    return reportError(error);
  }
}
