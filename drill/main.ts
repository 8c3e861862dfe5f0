import { randomInt } from "node:crypto";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { bystanderWaits, check, GUARANTEES, type Violation } from "./checker.js";
import { type History, isAcknowledged, type Round } from "./history.js";
import { runDrill } from "./run-drill.js";

const VIOLATIONS_SHOWN = 5;

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("expected a whole number above 0");
  return Number(text);
}

function printFigures(history: History): void {
  const { rounds, requests, subscriptions, log, canaries, bystanders, beds, webhookAttempts } = history;
  const taken = webhookAttempts.filter(({ isPage, outcome }) => isPage && outcome === "taken");
  const faults = rounds.flatMap((round) => round.faults);
  const attempts = requests.flatMap((request) => request.attempts);
  const answered = attempts.filter(({ replica, from, to }) =>
    rounds.every((round) => round.victim !== replica || round.to < from || round.from > to),
  );
  const deliveries = subscriptions.flatMap((subscription) => subscription.deliveries);
  const figures = {
    faults: faults.length,
    "kinds of fault": new Set(faults).size,
    seconds: Math.round(((rounds.at(-1)?.to ?? 0) - (rounds[0]?.from ?? 0)) / 1000),
    "readings acknowledged": requests.filter(isAcknowledged).flatMap(({ readings }) => readings).length,
    "attempts that failed": attempts.filter(({ status }) => status !== "OK").length,
    "slowest answer, ms": answered.reduce((slowest, { from, to }) => Math.max(slowest, to - from), 0),
    "events in the log": log.length,
    "events delivered": deliveries.filter(({ cursor }) => cursor !== "").length,
    "provisional alerts delivered": deliveries.filter(({ cursor, alert }) => cursor === "" && alert?.open)
      .length,
    "critical pages in the log": log.filter(({ alert, pagedAt }) => alert?.critical && pagedAt).length,
    "webhook calls that failed": webhookAttempts.filter(({ outcome }) => outcome !== "taken").length,
    "pages that a webhook took": new Set(taken.map(({ id }) => id)).size,
    "repeats of those": taken.length - new Set(taken.map(({ id }) => id)).size,
    canaries: canaries.length,
    bystanders: bystanders.length,
    "slowest page of a bystander, ms": Math.max(0, ...bystanderWaits(history).map(({ waitMs }) => waitMs)),
    "races for a bed": beds.length,
  };
  console.log();
  for (const [name, value] of Object.entries(figures)) console.log(`${String(value).padStart(8)}  ${name}`);
}

function printVerdicts(violations: readonly Violation[]): void {
  console.log();
  for (const name of GUARANTEES) {
    const own = violations.filter(({ guarantee }) => guarantee === name);
    console.log(own.length === 0 ? `held    ${name}` : `BROKEN  ${name}, ${own.length} times`);
    for (const { detail } of own.slice(0, VIOLATIONS_SHOWN)) console.log(`          ${detail}`);
  }
}

const { faults, seed, command } = new Command("npm run drill --")
  .description("Breaks two replicas, PostgreSQL, Redis and a webhook under load, and checks the guarantees.")
  .option("--faults <count>", "how many faults to inject", count, 100)
  .option("--seed <text>", "repeats an earlier drill's faults", String(randomInt(1_000_000)))
  .option("--command <file>", "the main file of another build to drill", (file) => resolve(file))
  .parse()
  .opts<{ faults: number; seed: string; command?: string }>();

const interrupted = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(name, () => interrupted.abort(new Error("interrupted")));

let dealt = 0;
function onRound({ faults: names, from, to }: Round): void {
  dealt += names.length;
  console.log(
    `${String(dealt).padStart(4)}  ${((to - from) / 1000).toFixed(1).padStart(5)} s  ${names.join(" + ")}`,
  );
}

console.log(`${faults} faults, seed ${seed}`);
try {
  const history = await runDrill({ faults, seed, command, onRound, signal: interrupted.signal });
  const violations = check(history);
  printFigures(history);
  printVerdicts(violations);
  if (violations.length > 0) {
    const file = join(tmpdir(), `wardwatch-history-${Date.now()}.json`);
    writeFileSync(file, JSON.stringify(history), { flag: "wx" });
    console.log(`\nThe history is in ${file}`);
  }
  process.exit(violations.length === 0 ? 0 : 1);
} catch (error) {
  console.error(`The drill did not finish: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
