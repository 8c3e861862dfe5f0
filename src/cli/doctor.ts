import { type Command, Option } from "commander";
import { addDeploymentFlags, type DeploymentFlags } from "./deployment.js";
import { addExamples, addFormatFlag, type FormatFlags, lazily } from "./flags.js";

export interface DoctorFlags extends DeploymentFlags, FormatFlags {
  readonly redisPrefix?: string;
  readonly strict?: boolean;
}

export function addDoctorCommand(program: Command): void {
  const command = program
    .command("doctor")
    .summary("check PostgreSQL and Redis, and say what to change")
    .description(
      "Check the servers at DATABASE_URL and REDIS_URL, or else the private servers, and say what to change. " +
        "It only reads. The exit status is 1 if a check fails.",
    )
    .option("--strict", "count a warning as a failure")
    .addOption(new Option("--redis-prefix <prefix>", "as for serve").env("WARDWATCH_REDIS_PREFIX"))
    .action(lazily(() => import("./actions/doctor.js"), "doctor"));
  addExamples(addFormatFlag(addDeploymentFlags(command)), "doctor", "doctor --strict --format json");
}
