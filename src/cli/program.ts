/**
 * Each command, or family of commands, has a folder. Its `command.ts` declares the flags and is loaded on every
 * start. Its `run.ts` does the work and is loaded only when the command runs, so that `--help` and `replay`
 * do not wait for the server's libraries.
 */

import { createRequire } from "node:module";
import { Command } from "commander";
import { addAlertCommands } from "./alerts/command.js";
import { addBacktestCommand } from "./backtest/command.js";
import { addBackupCommands } from "./backup/command.js";
import { addBoardCommand } from "./board/command.js";
import { addDemoCommand } from "./demo/command.js";
import { addDestinationCommands } from "./destinations/command.js";
import { addDoctorCommand } from "./doctor/command.js";
import { reportError } from "./errors.js";
import { addFeedCommands } from "./feeds/command.js";
import { addKeyCommands } from "./keys/command.js";
import { addCorrectionCommands, addObservationsCommand } from "./observations/command.js";
import { addPolicyCommands } from "./policy/command.js";
import { addReplayCommand } from "./replay/command.js";
import { addReportCommand } from "./report/command.js";
import { addReviewCommand } from "./review/command.js";
import { addRotaCommands } from "./rota/command.js";
import { addScoresCommand } from "./scores/command.js";
import { addSendCommand } from "./send/command.js";
import { addServeCommand } from "./serve/command.js";
import { addStayCommands } from "./stays/command.js";
import { addTimelineCommand } from "./timeline/command.js";
import { addWatchCommand } from "./watch/command.js";

const { version }: { version: string } = createRequire(import.meta.url)("wardwatch/package.json");

const GROUPS: Readonly<Record<string, readonly ((program: Command) => void)[]>> = {
  "Running:": [addDemoCommand, addServeCommand, addDoctorCommand, addBackupCommands],
  "Files:": [addReplayCommand, addSendCommand, addBacktestCommand],
  "Patients:": [addBoardCommand, addScoresCommand, addObservationsCommand, addTimelineCommand],
  "Alerts:": [addWatchCommand, addAlertCommands, addReviewCommand, addRotaCommands, addReportCommand],
  "Stays:": [addStayCommands],
  "Corrections:": [addCorrectionCommands],
  "Administration:": [addPolicyCommands, addKeyCommands, addFeedCommands, addDestinationCommands],
};

const EPILOGUE = `
Try "wardwatch demo" first. "wardwatch COMMAND --help" gives a command's flags and examples.

Exit status: 0 done, 1 failed or refused, 2 wrong usage, 3 service out of reach, 4 credential refused.`;

export function createProgram(): Command {
  const program = new Command("wardwatch")
    .description("Early-warning scores and alerts for hospitals.")
    .version(version)
    .helpCommand(false)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText("after", EPILOGUE)
    .enablePositionalOptions()
    .exitOverride();
  for (const [heading, adders] of Object.entries(GROUPS)) {
    for (const add of adders) add(program.commandsGroup(heading));
  }
  return program;
}

/** Runs the command that the arguments name, and returns the exit status. */
export async function runCommand(args: readonly string[]): Promise<number> {
  try {
    await createProgram().parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    return reportError(error);
  }
}
