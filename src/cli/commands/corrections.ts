import type { Command } from "commander";
import { addServiceFlags, lazily, reasonOption, timeOption } from "../flags.js";

const actions = () => import("../actions/observations.js");

export function addCorrectionCommands(program: Command): void {
  const about = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument("<observation>", 'its id, as "observations" shows it');

  addServiceFlags(
    about("amend", "replace an observation's result")
      .argument(
        "<result>",
        "a number, a coded result such as V or oxygen, or refused, no-equipment, unknown or unobtainable",
      )
      .option("--unit <unit>", "default: unchanged")
      .addOption(timeOption("--at", "when it was measured (default: unchanged)"))
      .addOption(reasonOption("required"))
      .action(lazily(actions, "amend")),
    'amend E-1042/17 81 --reason "Typed 181"',
  );
  addServiceFlags(
    about("retract", "take an observation out of the scores")
      .addOption(reasonOption("required"))
      .action(lazily(actions, "retract")),
    'retract E-1042/17 --reason "The cuff had slipped"',
  );
  addServiceFlags(
    about("move", "file an observation under the right patient")
      .argument("<encounter>", "where it belongs")
      .addOption(reasonOption("required"))
      .action(lazily(actions, "move")),
    'move E-1042/17 E-1043 --reason "Charted on the wrong bed"',
  );
}
