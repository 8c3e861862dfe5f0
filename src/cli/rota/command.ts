import { type Command, InvalidArgumentError, Option } from "commander";
import { ESCALATION_LEVELS } from "../../policy/levels.js";
import {
  addServiceFlags,
  lazily,
  listArgument,
  reasonOption,
  sinceOption,
  timeOption,
  untilOption,
  wardsOption,
} from "../flags.js";

const load = () => import("./run.js");

function levelOption(description: string): Option {
  return new Option("--level <level>", description).choices(ESCALATION_LEVELS);
}

function pairArgument(text: string, earlier: readonly string[][] = []): string[][] {
  const pairs = listArgument(text).map((pair) => pair.split("=").map((part) => part.trim()));
  if (pairs.some((pair) => pair.length !== 2 || pair.includes("")))
    throw new InvalidArgumentError("Give a name, an equals sign and its meaning.");
  return [...earlier, ...pairs];
}

function roleArgument(text: string, earlier?: readonly string[][]): string[][] {
  const pairs = pairArgument(text, earlier);
  if (!pairs.every(([, level = ""]) => [...ESCALATION_LEVELS, "none"].includes(level)))
    throw new InvalidArgumentError(`A role's level is ${ESCALATION_LEVELS.join(", ")} or none.`);
  return pairs;
}

function addShiftFlags(command: Command): Command {
  return command
    .requiredOption("--ward <wards>", 'one ward, several with commas, or "all"', listArgument)
    .addOption(levelOption("whose pages they get").makeOptionMandatory())
    .option("--beds <beds>", "such as 1-6,9 (default: the whole ward)")
    .addOption(timeOption("--from", "when it begins (default: now)"))
    .addOption(
      timeOption("--until", 'when it ends, such as "2027-01-04 20:00" or "in 8h"').makeOptionMandatory(),
    )
    .option("--name <name>", "the name that pages show")
    .option("--contact <contact>", "a bleep, phone number or address");
}

export function addRotaCommands(program: Command): void {
  const rota = program.command("rota").helpCommand(false).description("say who is on duty, and find gaps");
  addServiceFlags(
    rota
      .command("list")
      .description("list who is on duty now, or the shifts of a period")
      .addOption(wardsOption())
      .addOption(sinceOption())
      .addOption(untilOption())
      .option("--person <id>", "only this person's")
      .addOption(timeOption("--known-at", "the rota as it was known then"))
      .action(lazily(load, "listShifts")),
    "rota list --ward 7b",
    'rota list --until "in 7d" --format csv',
  );
  addServiceFlags(
    rota
      .command("gaps")
      .description("list the times with nobody on duty, by default in the next 7 days")
      .addOption(wardsOption())
      .addOption(sinceOption())
      .addOption(untilOption())
      .option("--check", "exit with status 1 if there is one")
      .action(lazily(load, "listGaps")),
    'rota gaps --until "in 28d"',
  );
  addServiceFlags(
    rota
      .command("import")
      .summary("enter a CSV rota, or a correction of one")
      .description(
        "Enter a CSV rota. It replaces the imported shifts of the same wards, days and levels, " +
          "and leaves what staff have taken or handed over.",
      )
      .argument("<file>", 'a row for each shift, or a grid of people and dates; "-" is standard input')
      .option("--dry-run", "show what would change, and store nothing")
      .option("--timezone <zone>", "the zone of the rota's times, such as Europe/London")
      .addOption(
        new Option("--date-order <order>", "how to read a date like 01/02/2027").choices(["dmy", "mdy"]),
      )
      .option("--charset <name>", "the character set, such as windows-1252 (default: UTF-8)")
      .option("--ward <wards>", 'for rows that name no ward; "all" is every ward', listArgument)
      .addOption(levelOption("for rows that name no role"))
      .option(
        "--shift <code=hours>",
        "such as LD=07:30-20:00 or T=off; repeat it, or use commas",
        pairArgument,
      )
      .option("--role <name=level>", 'such as "Band 6=nurse-in-charge" or Physio=none', roleArgument)
      .option("--id-column <heading>", "the column whose values are the ids that people sign in with")
      .option("--shared", "do not give a ward a rota by these shifts alone")
      .option("--source <name>", "name this rota, so that it replaces all of its own shifts and no others")
      .option("--add", "remove no shift")
      .addOption(reasonOption("optional"))
      .action(lazily(() => import("./import.js"), "importRota")),
    "rota import january.csv --timezone Europe/London --dry-run",
    "rota import grid.csv --timezone Europe/London --ward 7b --shift LD=07:30-20:00,N=19:30-08:00",
  );
  addServiceFlags(
    addShiftFlags(rota.command("add").description("enter one shift").argument("<person>", "the person's id"))
      .option("--shared", "do not give the ward a rota by this shift alone")
      .addOption(reasonOption("optional"))
      .action(lazily(load, "addShift")),
    'rota add aokafor --name "Dr Ada Okafor" --level doctor --ward 7b --until "in 12h"',
  );
  addServiceFlags(
    rota
      .command("remove")
      .description("remove a shift, or undo a hand-over")
      .argument("<shift>", "its id")
      .addOption(reasonOption("optional"))
      .action(lazily(load, "removeShift")),
    "rota remove 5d1c7f0e-3b52-4c0a-9d55-0c6f5f3f8a11",
  );
  addServiceFlags(
    addShiftFlags(rota.command("take").description("put yourself on duty")).action(lazily(load, "takeShift")),
    'rota take --ward 7b --level nurse --beds 1-6 --until "in 8h"',
  );
  addServiceFlags(
    rota
      .command("hand-over")
      .alias("handover")
      .description("give the rest of your shift, or a part of it, to someone else")
      .argument("<person>", "their id")
      .option("--name <name>", "their name, if the ward's rota does not have them")
      .option("--contact <contact>", "their bleep, phone number or address, likewise")
      .option("--ward <ward>", "only your shifts on this ward")
      .option("--shift <id>", "this shift, which an admin can name for anyone")
      .addOption(timeOption("--from", "when they take over (default: now)"))
      .addOption(timeOption("--until", "when you take it back (default: you do not)"))
      .addOption(reasonOption("optional"))
      .action(lazily(load, "handOverShift")),
    'rota hand-over bsingh --until "in 30m" --reason break',
  );
  addServiceFlags(
    rota
      .command("end")
      .description("say that a ward no longer keeps a rota, or no longer staffs a level")
      .argument("<ward>", 'the ward, or "all" for the shifts that cover every ward')
      .addOption(levelOption("only this level"))
      .addOption(reasonOption("required"))
      .action(lazily(load, "endRota")),
    'rota end 7b --reason "The ward has closed"',
  );
}
