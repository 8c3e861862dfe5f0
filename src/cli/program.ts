import { createRequire } from "node:module";
import { Command } from "commander";
import { addBacktestCommand } from "./backtest.js";
import { addBackupCommands } from "./backup.js";
import { addAlertCommands } from "./commands/alerts.js";
import { addCorrectionCommands } from "./commands/corrections.js";
import { addDemoCommand } from "./commands/demo.js";
import { addFeedCommands } from "./commands/feeds.js";
import { addReplayCommand, addSendCommand } from "./commands/files.js";
import { addKeyCommands } from "./commands/keys.js";
import { addPatientCommands } from "./commands/patients.js";
import { addPolicyCommands } from "./commands/policy.js";
import { addStayCommands } from "./commands/stays.js";
import { addDoctorCommand } from "./doctor.js";
import { reportError } from "./errors.js";
import { addServeCommand } from "./serve.js";

const { version }: { version: string } = createRequire(import.meta.url)("wardwatch/package.json");

const GROUPS: Readonly<Record<string, readonly ((program: Command) => void)[]>> = {
  "Running:": [addDemoCommand, addServeCommand, addDoctorCommand, addBackupCommands],
  "Files:": [addReplayCommand, addSendCommand, addBacktestCommand],
  "Patients:": [addPatientCommands],
  "Alerts:": [addAlertCommands],
  "Stays:": [addStayCommands],
  "Corrections:": [addCorrectionCommands],
  "Administration:": [addPolicyCommands, addKeyCommands, addFeedCommands],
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

/** Gives the exit status. */
export async function runCommand(args: readonly string[]): Promise<number> {
  try {
    await createProgram().parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    return reportError(error);
  }
}
