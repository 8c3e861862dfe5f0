import { type Command, Option } from "commander";
import { ESCALATION_LEVELS } from "../../policy/levels.js";
import {
  addServiceFlags,
  countArgument,
  lazily,
  limitOption,
  listArgument,
  reasonOption,
  sinceOption,
  untilOption,
  wardsOption,
} from "../flags.js";
import { durationArgument } from "../times.js";

const load = () => import("./run.js");
const ALERT = 'its id, as "alerts" and "watch" show it';

function versionSeenOption(): Option {
  return new Option("--version-seen <number>", "refuse if it has worsened since this version").argParser(
    countArgument,
  );
}

function onBehalfOfOption(): Option {
  return new Option("--on-behalf-of <person>", "the id of the person who answered; it needs the role pager");
}

export function addAlertCommands(program: Command): void {
  addServiceFlags(
    program
      .command("alerts")
      .description("list open alerts, or all those raised in a period, newest first")
      .argument("[encounter]", "only this encounter's")
      .addOption(wardsOption())
      .addOption(sinceOption())
      .addOption(untilOption())
      .option(
        "--rule <rules>",
        "only these rules or leading segments, such as news2,threshold:MAP",
        listArgument,
      )
      .option("--all", "include closed alerts, as --since and --until do")
      .option("--silent", "include the alerts of silent rules, which reach nobody")
      .addOption(limitOption())
      .action(lazily(load, "listAlerts")),
    "alerts --ward 7b",
    'alerts --since "7d ago" --ward 7b --rule news2',
    "alerts E-1042 --all --format csv",
  );
  addResponses(program);
  addServiceFlags(
    program
      .command("concern")
      .description("raise an alert, whatever the scores")
      .argument("<encounter>")
      .addOption(reasonOption("required"))
      .addOption(
        new Option(
          "--level <level>",
          "whom to page (default: the nurse, or the doctor if it is critical)",
        ).choices(ESCALATION_LEVELS),
      )
      .option("--critical", "make it critical, not a warning")
      .option("--request-id <id>", "repeat a concern whose reply was lost, without paging again")
      .action(lazily(() => import("./concern.js"), "raiseConcern")),
    'concern E-1042 --reason "Grey and clammy"',
    'concern E-1042 --reason "Stridor" --critical --level rapid-response',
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
      .addOption(onBehalfOfOption())
      .action(lazily(load, "acknowledge")),
    'ack ALERT --note "Doctor on the way" --suppress-for 1h',
  );
  addServiceFlags(
    program
      .command("accept")
      .summary("say that you are dealing with an alert")
      .description(
        "Tell the others that you are dealing with an alert. If you are at the level that a critical alert " +
          "calls for, its escalation waits for the policy's 10 minutes. It still has to be acknowledged.",
      )
      .argument("<alert>", ALERT)
      .argument("[others...]", "more alerts of the same encounter")
      .addOption(versionSeenOption())
      .addOption(onBehalfOfOption())
      .action(lazily(load, "accept")),
    "accept ALERT",
  );
  addServiceFlags(
    program
      .command("decline")
      .summary("say that you cannot deal with an alert")
      .description(
        "Say that you cannot deal with an alert. Once everyone at its level has, it goes up at once.",
      )
      .argument("<alert>", ALERT)
      .argument("[others...]", "more alerts of the same encounter")
      .addOption(reasonOption("required"))
      .addOption(versionSeenOption())
      .addOption(onBehalfOfOption())
      .action(lazily(load, "decline")),
    'decline ALERT --reason "In theatre"',
  );
  addServiceFlags(
    program
      .command("close")
      .description("close an alert on a clinician's word")
      .argument("<alert>", ALERT)
      .addOption(reasonOption("required"))
      .addOption(versionSeenOption())
      .action(lazily(load, "closeAlert")),
    'close ALERT --reason "Reviewed at the bedside"',
  );
  addServiceFlags(
    program
      .command("unsuppress")
      .description("let an acknowledged warning notify again")
      .argument("<alert>", ALERT)
      .addOption(reasonOption("optional"))
      .action(lazily(load, "unsuppress")),
    "unsuppress ALERT",
  );
}
