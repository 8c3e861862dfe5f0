import { type Command, InvalidArgumentError, Option } from "commander";
import { addExamples, addFileFlags, addFormatFlag, addServiceFlags, lazily } from "../flags.js";
import { durationArgument } from "../times.js";

const FILE = 'CSV, FHIR or HL7 v2, gzipped or not; "-" is standard input';

function intervalArgument(text: string): number {
  const intervalMs = durationArgument(text);
  if (intervalMs === 0) throw new InvalidArgumentError("It must be longer than nothing.");
  return intervalMs;
}

export function addReplayCommand(program: Command): void {
  const replay = program
    .command("replay")
    .summary("score a file, with no server")
    .description(
      "Score a file as the service would have, with no server: a row for each encounter and observation time. " +
        'In the table, "5+" is a total that lacks an input. Rejected rows go to standard error.',
    )
    .argument("<file>", FILE)
    .option(
      "--every <duration>",
      "print a row at each whole interval of a stay, such as 1h",
      intervalArgument,
    )
    .addOption(new Option("--alerts", "print alert events, as if nobody acknowledged any").conflicts("every"))
    .option("--strict", "exit with 1 if anything is rejected")
    .option("--policy <file>", "use this policy, not the default")
    .action(lazily(() => import("../actions/replay.js"), "replay"));
  addExamples(
    addFormatFlag(addFileFlags(replay)),
    "replay vitals.csv",
    "replay icu.csv.gz --every 1h --format csv > hourly.csv",
    "replay ward.hl7 --timezone Europe/London --alerts",
  );
}

export function addSendCommand(program: Command): void {
  const send = program
    .command("send")
    .summary("send a file to a service")
    .description(
      "Send a file to a service, in time order, and say what was rejected and why. " +
        "Observations that are sent again change nothing. As CSV or JSON, every rejection is listed.",
    )
    .usage("[options] <file>")
    // In "send --shift FILE" the flag takes the file, so the action has to find it there.
    .argument("[file]", FILE)
    .option("--shift [time]", "move each stay so that it ends now, or at this time")
    .option("--strict", "exit with 1 if anything is rejected")
    .action(lazily(() => import("../actions/send.js"), "send"));
  addServiceFlags(
    addFileFlags(send),
    "send vitals.csv",
    "send last-year.csv.gz --shift",
    "send last-year.csv.gz --shift 2026-03-01T08:00:00Z --format csv > rejected.csv",
  );
}
