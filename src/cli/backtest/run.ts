import { SingleBar } from "cli-progress";
import { Backtest, DEFAULT_ACKNOWLEDGE_AFTER_MS, type Outcomes, type Plan } from "../../backtest/backtest.js";
import { readOutcomesFile } from "../../backtest/outcomes-file.js";
import { readSweep, type Sweep } from "../../backtest/sweep.js";
import { DAY_MS } from "../../clinical/time.js";
import { DEFAULT_POLICY, Policy } from "../../policy/policy.js";
import type { PolicyDocument } from "../../policy/schema.js";
import { byLine } from "../../replay/rows.js";
import { CommandError, EXIT } from "../errors.js";
import { readPolicyFile } from "../policy-file.js";
import { counted, note } from "../terminal.js";
import { changedSettings } from "./changed-settings.js";
import type { BacktestFlags } from "./flags.js";
import { fileHistories, type Histories, openRecord, recordHistories } from "./histories.js";
import { printReport } from "./report/print.js";
import type { Report } from "./report/wording.js";

const DEFAULT_HORIZON_MS = DAY_MS;
/** A run that ends sooner than this shows no progress bar. */
const LONG_RUN_MS = 500;
const MAX_REJECTIONS_SHOWN = 10;

export async function backtest(path: string | undefined, flags: BacktestFlags): Promise<void> {
  checkUsage(flags);
  const { baseline, policy, outcomes, eventColumn, ward: wards, since, until } = flags;
  const plan: Plan = {
    filter: { wards, since, until },
    policy: await policyIn(baseline),
    proposed: await policyIn(policy),
    acknowledgeAfterMs: flags.acknowledgeAfter ?? DEFAULT_ACKNOWLEDGE_AFTER_MS,
    reviewAfterMs: flags.reviewAfter,
    outcomes: outcomes && eventColumn ? await outcomesIn(outcomes, eventColumn, flags) : undefined,
  };
  const run = path === undefined ? await onRecord(plan, flags) : await onFile(path, plan, flags);
  const currentPolicy = baseline ?? (path === undefined ? "the policy that was live" : "the default policy");
  await printReport({ ...run, file: path, currentPolicy, proposedPolicy: policy, eventColumn }, flags);
}

function checkUsage(flags: BacktestFlags): void {
  const { outcomes, eventColumn, horizon, table, format, since = -Infinity, until = Infinity } = flags;
  const mistakes: [isMade: unknown, message: string][] = [
    [outcomes && !eventColumn, "--outcomes needs --event-column, the column that holds the outcome's time"],
    [!outcomes && (eventColumn || horizon), "--event-column and --horizon need --outcomes"],
    [since >= until, "--since must be before --until"],
    [
      table && (format === "json" || format === "html"),
      `--format ${format} holds every table, so it takes no --table`,
    ],
    [(table === "patients" || table === "differences") && !flags.policy, `--table ${table} needs --policy`],
    [table === "sweep" && !flags.sweep, "--table sweep needs --sweep"],
    [
      (table === "outcomes" || table === "scores" || table === "missed") && !outcomes,
      `--table ${table} needs --outcomes`,
    ],
  ];
  const mistake = mistakes.find(([isMade]) => isMade);
  if (mistake) throw new CommandError(mistake[1], EXIT.usage);
}

async function policyIn(path: string | undefined): Promise<Policy | undefined> {
  return path === undefined ? undefined : new Policy(1, (await readPolicyFile(path)).document);
}

async function outcomesIn(path: string, column: string, flags: BacktestFlags): Promise<Outcomes> {
  const { times, unreadable } = await readOutcomesFile(path, column, flags);
  noteRejections(path, unreadable);
  return { times, horizonMs: flags.horizon ?? DEFAULT_HORIZON_MS };
}

function sweepOf({ sweep }: BacktestFlags, base: PolicyDocument): Sweep | undefined {
  if (sweep === undefined) return undefined;
  const checked = readSweep(sweep, base);
  if (checked.mistakes) throw new CommandError("--sweep cannot be run", EXIT.usage, checked.mistakes);
  return checked.value;
}

type Run = Pick<Report, "plan" | "findings" | "rejectedRows" | "differences">;

async function onFile(path: string, plan: Plan, flags: BacktestFlags): Promise<Run> {
  const { policy = new Policy(1, {}), proposed = policy, reviewAfterMs = Infinity } = plan;
  const sweep = sweepOf(flags, proposed.document);
  const histories = await fileHistories(path, flags, policy, proposed);
  const run = await play({ ...plan, reviewAfterMs, policy, sweep }, histories);
  noteRejections(path, histories.rejected.sort(byLine));
  return { ...run, differences: plan.proposed && changedSettings(policy, plan.proposed) };
}

async function onRecord(plan: Plan, flags: BacktestFlags): Promise<Run> {
  const filter = { ...plan.filter, until: Math.min(flags.until ?? Infinity, Date.now()) };
  // Recorded acknowledgements belong to the live policy's alerts and would favour it, so a comparison assumes
  // them on both sides.
  const isAssumed =
    flags.acknowledgeAfter || flags.reviewAfter || plan.policy || plan.proposed || flags.sweep;
  const acknowledgeAfterMs = isAssumed ? plan.acknowledgeAfterMs : undefined;
  const reader = await openRecord(flags);
  try {
    const current = plan.policy ?? (await reader.readPolicyAsOf(filter.until)) ?? DEFAULT_POLICY;
    const sweep = sweepOf(flags, (plan.proposed ?? current).document);
    const run = await play(
      { ...plan, filter, acknowledgeAfterMs, sweep },
      await recordHistories(reader, filter),
    );
    return { ...run, differences: plan.proposed && changedSettings(current, plan.proposed) };
  } finally {
    await reader.close();
  }
}

async function play(plan: Plan, { all, count, rejected }: Histories): Promise<Omit<Run, "differences">> {
  const run = new Backtest(plan);
  const bar = new SingleBar({
    format: "{bar} {percentage}%  {value}/{total} encounters  {eta_formatted} left",
    barsize: 30,
    clearOnComplete: true,
    linewrap: true,
  });
  const longFrom = performance.now() + LONG_RUN_MS;
  let done = 0;
  try {
    for await (const history of all) {
      run.add(history);
      done++;
      if (bar.isActive) bar.update(done);
      else if (performance.now() > longFrom) bar.start(count, done);
    }
  } finally {
    bar.stop();
  }
  return { plan, findings: run.findings(), rejectedRows: rejected.length };
}

function noteRejections(path: string, rejected: Readonly<Histories["rejected"]>): void {
  for (const { line, problem } of rejected.slice(0, MAX_REJECTIONS_SHOWN))
    note(`${path} line ${line}: ${problem.message}`);
  if (rejected.length > MAX_REJECTIONS_SHOWN)
    note(`${path}: ${counted(rejected.length - MAX_REJECTIONS_SHOWN, "more row")} rejected.`);
}
