import { type Command, Option } from "commander";
import { addDeploymentFlags } from "../deployment.js";
import { addExamples, addFormatFlag, lazily } from "../flags.js";

export function addDoctorCommand(program: Command): void {
  const command = program
    .command("doctor")
    .summary("check PostgreSQL, Redis and destinations, and say what to change")
    .description(
      "Check the servers at DATABASE_URL and REDIS_URL, or else the private servers, and any destinations. " +
        "It says what to change, changes no data and pages nobody. The exit status is 1 if a check fails.",
    )
    .option("--strict", "count a warning as a failure")
    .addOption(new Option("--redis-prefix <prefix>", "as for serve").env("WARDWATCH_REDIS_PREFIX"))
    .addOption(new Option("--destinations <file>", "as for serve").env("WARDWATCH_DESTINATIONS"))
    .action(lazily(() => import("./run.js"), "doctor"));
  addExamples(addFormatFlag(addDeploymentFlags(command)), "doctor", "doctor --strict --format json");
}
