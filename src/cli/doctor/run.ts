import { type Finding, fail, ok, type Status } from "../../engine/findings.js";
import { defaultDataDir, findRunningServers } from "../../local/private-servers.js";
import { DEFAULT_REDIS_PREFIX } from "../../redis/cache.js";
import { type DeploymentFlags, deploymentOf } from "../deployment.js";
import { CommandError } from "../errors.js";
import type { FormatFlags } from "../flags.js";
import { type Listing, printRows } from "../output.js";
import { counted, printLine, type Style } from "../terminal.js";
import { examineDestinations } from "./destinations.js";
import { examinePostgres } from "./postgres.js";
import { examineRedis } from "./redis.js";
import { examineSignIn } from "./sign-in.js";

interface DoctorFlags extends DeploymentFlags, FormatFlags {
  readonly redisPrefix?: string;
  readonly destinations?: string;
  readonly strict?: boolean;
}

const STYLES: Readonly<Record<Status, Style>> = { ok: "green", warn: "yellow", fail: "red" };

const FINDINGS: Listing<Finding> = {
  columns: [
    { name: "check", value: ({ check }) => check },
    { name: "status", value: ({ status }) => status, style: ({ status }) => STYLES[status] },
    { name: "found", value: ({ found }) => found },
    { name: "change", value: ({ change }) => change, only: "programs" },
  ],
};

async function examine(flags: DoctorFlags): Promise<Finding[]> {
  const { databaseUrl, redisUrl, dataDir = defaultDataDir() } = deploymentOf(flags);
  const servers = databaseUrl ? { databaseUrl, redisUrl } : await findRunningServers(dataDir);
  if (servers === undefined) {
    const change = 'Start "wardwatch serve", or set DATABASE_URL or WARDWATCH_DATA_DIR.';
    return [{ check: "postgres", ...fail(`no private servers are running in ${dataDir}`, change) }];
  }
  const redis = redisUrl ?? servers.redisUrl;
  const findings = await Promise.all([
    examinePostgres(servers.databaseUrl),
    redis
      ? examineRedis(redis, flags.redisPrefix || DEFAULT_REDIS_PREFIX)
      : [{ check: "redis", ...ok("not in use, so provisional alerts stay on the replica that raises them") }],
  ]);
  return findings.flat();
}

export async function doctor(flags: DoctorFlags): Promise<void> {
  const findings = (
    await Promise.all([examine(flags), examineSignIn(process.env), examineDestinations(flags.destinations)])
  ).flat();
  await printRows(flags.format, FINDINGS, findings);
  const toChange = findings.filter(({ status }) => status !== "ok");
  if (flags.format === "table" && toChange.length > 0) {
    await printLine();
    await printLine("TO CHANGE", "bold");
    for (const { check, change } of toChange) await printLine(`${check}: ${change}`);
  }
  const failed = toChange.filter(({ status }) => flags.strict || status === "fail");
  if (failed.length > 0) throw new CommandError(`${counted(failed.length, "check")} did not pass`);
}
