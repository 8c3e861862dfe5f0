import { type Command, Option } from "commander";
import { addServiceFlags, countArgument, lazily, limitOption, reasonOption, wardsOption } from "../flags.js";
import { durationArgument } from "../times.js";

const actions = () => import("../actions/alerts.js");
const ALERT = 'its id, as "alerts" and "watch" show it';

function versionSeenOption(): Option {
  return new Option("--version-seen <number>", "refuse if it has worsened since this version").argParser(
    countArgument,
  );
}

export function addAlertCommands(program: Command): void {
  addWatch(program);
  addServiceFlags(
    program
      .command("alerts")
      .description("list open alerts, newest first")
      .argument("[encounter]", "only this encounter's")
      .addOption(wardsOption())
      .option("--all", "include closed alerts")
      .addOption(limitOption())
      .action(lazily(actions, "listAlerts")),
    "alerts --ward 7b",
    "alerts E-1042 --all --format csv",
  );
  addResponses(program);
  addServiceFlags(
    program
      .command("concern")
      .description("raise an alert, whatever the scores")
      .argument("<encounter>")
      .addOption(reasonOption("required"))
      .action(lazily(actions, "raiseConcern")),
    'concern E-1042 --reason "Grey and clammy"',
  );
}

function addWatch(program: Command): void {
  addServiceFlags(
    program
      .command("watch")
      .summary("follow alerts as they happen")
      .description(
        "Show the open alerts, then each change, until Ctrl-C. After a dropped connection it carries on from " +
          'where it was, so no event is lost. "!" marks an event that someone should be told of. JSON is one object a line.',
      )
      .addOption(wardsOption())
      .option(
        "--encounter <id>",
        "only this encounter; may be repeated",
        (id: string, ids: string[] = []) => [...ids, id],
      )
      .addOption(
        new Option("--min-severity <severity>", "only alerts that have reached it").choices([
          "warning",
          "critical",
        ]),
      )
      .option("--name <name>", "have the service keep the cursor under this name, between runs too")
      .addOption(
        new Option("--cursor <cursor>", "start after this cursor, from JSON or CSV output").conflicts("name"),
      )
      .action(lazily(() => import("../actions/watch.js"), "watch")),
    "watch --ward 7b",
    "watch --min-severity critical --name outreach --format json",
  );
}

function addResponses(program: Command): void {
  addServiceFlags(
    program
      .command("ack")
      .summary("acknowledge an alert")
      .description(
        "Record that you have seen an alert, which stops its escalation. Without --version-seen it " +
          "acknowledges the alert as it stands now, and shows what that was.",
      )
      .argument("<alert>", ALERT)
      .argument("[others...]", "more alerts of the same encounter; all are acknowledged, or none")
      .option("--note <text>", "what is being done")
      .option(
        "--suppress-for <duration>",
        "how long a warning stays quiet (default: the policy's)",
        durationArgument,
      )
      .addOption(versionSeenOption())
      .action(lazily(actions, "acknowledge")),
    'ack ALERT --note "Doctor on the way" --suppress-for 1h',
  );
  addServiceFlags(
    program
      .command("close")
      .description("close an alert on a clinician's word")
      .argument("<alert>", ALERT)
      .addOption(reasonOption("required"))
      .addOption(versionSeenOption())
      .action(lazily(actions, "closeAlert")),
    'close ALERT --reason "Reviewed at the bedside"',
  );
  addServiceFlags(
    program
      .command("unsuppress")
      .description("let an acknowledged warning notify again")
      .argument("<alert>", ALERT)
      .addOption(reasonOption("optional"))
      .action(lazily(actions, "unsuppress")),
    "unsuppress ALERT",
  );
}
