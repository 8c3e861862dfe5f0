import type { Command } from "commander";
import { addDeploymentFlags, type DeploymentFlags } from "./deployment.js";
import { addExamples, lazily } from "./flags.js";

export interface RestoreFlags extends DeploymentFlags {
  readonly replace?: boolean;
}

const actions = () => import("./actions/backup.js");

export function addBackupCommands(program: Command): void {
  const backup = program
    .command("backup")
    .summary("copy the database to a file")
    .description(
      "Copy the database at DATABASE_URL, or else the private one, to a new file that only you can read. " +
        "The service can go on running.",
    )
    .argument("<file>", "the file to make")
    .action(lazily(actions, "backup"));
  addExamples(addDeploymentFlags(backup), "backup wardwatch.dump");

  const restore = program
    .command("restore")
    .summary("put a backup into the database")
    .description(
      "Put a backup into the database at DATABASE_URL, or else the private one. If it fails, nothing changes.",
    )
    .argument("<file>", 'a file that "wardwatch backup" made')
    .option("--replace", "discard what the database holds now")
    .action(lazily(actions, "restore"));
  addExamples(addDeploymentFlags(restore), "restore wardwatch.dump", "restore wardwatch.dump --replace");
}
