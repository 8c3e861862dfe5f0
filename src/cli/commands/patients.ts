import { type Command, Option } from "commander";
import {
  addServiceFlags,
  lazily,
  limitOption,
  listArgument,
  sinceOption,
  timeOption,
  untilOption,
  wardsOption,
} from "../flags.js";

export function addPatientCommands(program: Command): void {
  addServiceFlags(
    program
      .command("board")
      .summary("show the ward board")
      .description(
        'Show each patient, worst first. "5+" is a total that lacks an input, and "(5)" one that counts expired inputs. ' +
          '"!" marks an alert that nobody has acknowledged.',
      )
      .addOption(wardsOption())
      .addOption(
        new Option("--order <order>", "sort by this, leaving out patients who have none").choices([
          "news2",
          "risk",
          "sofa",
          "next-due",
          "unacknowledged",
        ]),
      )
      .addOption(limitOption())
      .addOption(new Option("--watch", "keep it up to date, until Ctrl-C").conflicts("order"))
      .action(lazily(() => import("../actions/board.js"), "board")),
    "board --ward 7b --watch",
    "board --order next-due --limit 10",
  );
  addServiceFlags(
    program
      .command("scores")
      .description("show a patient's scores, and what each rests on")
      .argument("<encounter>")
      .option("--history", "list the totals at each observation time")
      .addOption(sinceOption().implies({ history: true }).conflicts("knownAt"))
      .addOption(untilOption().implies({ history: true }).conflicts("knownAt"))
      .addOption(
        timeOption("--known-at", "as they were known then, before later results and corrections").conflicts(
          "history",
        ),
      )
      .action(lazily(() => import("../actions/scores.js"), "scores")),
    "scores E-1042",
    'scores E-1042 --history --since "12h ago"',
    "scores E-1042 --known-at 2026-03-01T02:15:00Z",
  );
  addServiceFlags(
    program
      .command("observations")
      .description("list a patient's observations, oldest first")
      .argument("<encounter>")
      .option("--code <codes>", "only these codes; repeat it, or use commas", listArgument)
      .addOption(sinceOption())
      .addOption(untilOption())
      .option("--all", "include those that were retracted, amended or moved")
      .addOption(limitOption())
      .action(lazily(() => import("../actions/observations.js"), "listObservations")),
    'observations E-1042 --code HEART_RATE,SPO2 --since "4h ago"',
  );
  addServiceFlags(
    program
      .command("timeline")
      .description("list all that happened in an encounter, and who did it")
      .argument("<encounter>")
      .addOption(sinceOption())
      .addOption(untilOption())
      .addOption(limitOption())
      .action(lazily(() => import("../actions/timeline.js"), "timeline")),
    'timeline E-1042 --since "1d ago"',
  );
}
