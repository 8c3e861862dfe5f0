import { type Command, Option } from "commander";
import { addServiceFlags, lazily, listArgument, reasonOption, timeOption } from "../flags.js";
import { durationArgument } from "../times.js";

const load = () => import("./run.js");

function addPlace(command: Command): Command {
  return command
    .requiredOption("--ward <ward>", "the ward (required)")
    .option("--bed <bed>", "the bed; whoever is recorded in it is taken out")
    .addOption(timeOption("--at", 'when it happened, such as "20m ago" (default: now)'));
}

function addDetails(command: Command): Command {
  return command
    .option("--patient <id>", "the patient's id")
    .option("--name <name>", "the patient's name")
    .option("--birth-date <date>", "YYYY-MM-DD; PEWS and children's limits apply under 16")
    .option("--pregnant", "the maternity score applies")
    .option("--no-pregnant", "not pregnant; if she was, the maternity score applies for 42 days more")
    .option(
      "--gave-birth-on <date>",
      'YYYY-MM-DD; the maternity score applies for 42 days more. "" says that there was no birth',
    )
    .addOption(reasonOption("optional"));
}

export function addStayCommands(program: Command): void {
  const about = (name: string, description: string): Command =>
    program.command(name).description(description).argument("<encounter>");

  addServiceFlags(
    program
      .command("stays")
      .description("list a patient's stays, the latest first")
      .argument("<patient>", "the patient's id")
      .action(lazily(load, "listStays")),
    "stays P-77",
  );
  addServiceFlags(
    addDetails(addPlace(about("admit", "start a stay"))).action(lazily(load, "admit")),
    "admit E-1042 --ward 7b --bed 12 --patient P-77 --birth-date 1951-04-02",
  );
  addServiceFlags(
    addDetails(about("update", "change a patient's details")).action(lazily(load, "update")),
    "update E-1042 --birth-date 1951-02-04",
    "update E-2210 --gave-birth-on 2024-01-31",
  );
  addServiceFlags(
    addPlace(about("transfer", "move a patient to another ward or bed"))
      .addOption(reasonOption("optional"))
      .action(lazily(load, "transfer")),
    "transfer E-1042 --ward icu --bed 3",
  );
  addServiceFlags(
    about("discharge", "end a stay, or undo that")
      .addOption(timeOption("--at", "when the patient left (default: now)"))
      .option("--died", "the patient has died: close every alert, and raise no more")
      .addOption(new Option("--undo", "put the patient back on their last ward").conflicts(["at", "died"]))
      .addOption(reasonOption("optional"))
      .action(lazily(load, "discharge")),
    "discharge E-1042",
    "discharge E-1042 --died",
    'discharge E-1042 --undo --reason "Wrong patient"',
  );
  addServiceFlags(
    program
      .command("merge")
      .description("say that two numbers are one patient's, or undo that")
      .argument("<patient>", "the number that is no longer used")
      .requiredOption("--into <patient>", "the number that stays (required)")
      .option("--authority <name>", "the assigning authority of both, where two sites share numbers")
      .option("--undo", "part two patients who were merged by mistake")
      .addOption(reasonOption("required"))
      .action(lazily(load, "merge")),
    'merge TEMP-9 --into P-77 --reason "Identified by her son"',
    'merge TEMP-9 --into P-77 --undo --reason "Two patients of one name"',
  );
  addCare(about);
}

function addCare(about: (name: string, description: string) => Command): void {
  addServiceFlags(
    about("pause", "hold back overdue and signal-lost alerts, for a trip")
      .option("--for <duration>", "at most 24h (default: 1h)", durationArgument)
      .addOption(reasonOption("required"))
      .action(lazily(load, "pause")),
    'pause E-1042 --for 45m --reason "In X-ray"',
  );
  addServiceFlags(
    about("resume", "end a pause early").addOption(reasonOption("optional")).action(lazily(load, "resume")),
    "resume E-1042",
  );
  addServiceFlags(
    about("end-monitoring", "say that a patient was taken off a monitor on purpose")
      .option("--code <codes>", "only these signals; repeat it, or use commas", listArgument)
      .addOption(reasonOption("required"))
      .action(lazily(load, "endMonitoring")),
    'end-monitoring E-1042 --reason "Stable for a day"',
  );
  addServiceFlags(
    about("comfort-care", "mute alerts until a review date")
      .option(
        "--mute <rules>",
        "only these rules or leading segments, such as news2,threshold:MAP (default: all but concern and technical)",
        listArgument,
      )
      .addOption(timeOption("--review", 'when they alert again, such as "in 2d"'))
      .addOption(new Option("--end", "end the plan").conflicts(["mute", "review"]))
      .addOption(reasonOption("required"))
      .action(lazily(load, "comfortCare")),
    'comfort-care E-1042 --review "in 2d" --reason "Agreed with the family"',
    'comfort-care E-1042 --mute news2,overdue --review "in 2d" --reason "For ward care only"',
  );
}
