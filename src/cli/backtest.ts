import { type Command, InvalidArgumentError, Option } from "commander";
import {
  addExamples,
  addFileFlags,
  countArgument,
  type FileFlags,
  type Format,
  lazily,
  type PeriodFlags,
  sinceOption,
  untilOption,
  wardsOption,
} from "./flags.js";
import { durationArgument } from "./times.js";

const TABLES = ["burden", "patients", "outcomes", "scores", "sweep"] as const;
export type TableName = (typeof TABLES)[number];

/** Durations are in milliseconds. */
export interface BacktestFlags extends FileFlags, PeriodFlags {
  readonly policy?: string;
  readonly baseline?: string;
  readonly acknowledgeAfter?: number;
  readonly sweep?: string;
  readonly outcomes?: string;
  readonly eventColumn?: string;
  readonly horizon?: number;
  readonly ward?: string[];
  readonly databaseUrl?: string;
  readonly dataDir?: string;
  readonly format: Format | "html";
  readonly table?: TableName;
  readonly limit: number;
}

function lengthArgument(text: string): number {
  const lengthMs = durationArgument(text);
  if (lengthMs === 0) throw new InvalidArgumentError("It must be 1s or longer.");
  return lengthMs;
}

function options(): Record<string, Option[]> {
  return {
    "Policies:": [
      new Option("--policy <file>", "the proposed policy, to compare with the current one"),
      new Option(
        "--baseline <file>",
        "the current policy (default: the built-in one, or the one that was live)",
      ),
      new Option("--sweep <setting=values>", "try one setting at each of A,B,C or FROM..TO:STEP"),
      new Option(
        "--acknowledge-after <duration>",
        'how long staff are assumed to take, or "never" (default: 2m)',
      ).argParser((text) => (text.trim().toLowerCase() === "never" ? Infinity : lengthArgument(text))),
    ],
    "Outcomes:": [
      new Option("--outcomes <file>", "CSV with a row for each encounter"),
      new Option("--event-column <name>", "its column with the outcome's time, empty where there was none"),
      new Option(
        "--horizon <duration>",
        "how long before an outcome a notification counts (default: 24h)",
      ).argParser(lengthArgument),
    ],
    "What to count:": [wardsOption(), sinceOption(), untilOption()],
    "The service's record:": [
      new Option("--database-url <url>", "its PostgreSQL, which is only read").env("DATABASE_URL"),
      new Option("--data-dir <folder>", "without that, the folder of a running service").env(
        "WARDWATCH_DATA_DIR",
      ),
    ],
    "Output:": [
      new Option("--format <format>", "how to print")
        .choices(["table", "json", "csv", "html"])
        .default("table"),
      new Option("--table <name>", "print this table alone; CSV is always one").choices(TABLES),
      new Option("--limit <count>", "how many patients a terminal lists")
        .argParser(countArgument)
        .default(20),
    ],
  };
}

export function addBacktestCommand(program: Command): void {
  const command = program
    .command("backtest")
    .summary("see what a policy would have done")
    .description(
      "Play a file, or the service's own record, through the real decision under the current policy " +
        "and a proposed one. It stores nothing and pages nobody.",
    )
    .argument("[file]", "any file that replay reads; without one, the service's record")
    .action(lazily(() => import("./actions/backtest.js"), "backtest"));
  for (const [heading, group] of Object.entries(options())) {
    for (const option of group) command.addOption(option.helpGroup(heading));
  }
  addExamples(
    addFileFlags(command),
    "backtest vitals.csv --policy proposed.yaml",
    'backtest --ward north --since "30d ago" --policy proposed.yaml --format html > report.html',
    "backtest vitals.csv --outcomes labels.csv --event-column icu_at --sweep limits.HEART_RATE.warning_high=110..140:10",
  );
}
