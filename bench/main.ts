import { resolve } from "node:path";
import { Command, Option } from "commander";
import type { Figures } from "./measure.js";
import { type Rig, startRig } from "./rig.js";
import { besideOtherBuild, ownScores, twoReplicas } from "./workloads/comparisons.js";
import { heavyCallers } from "./workloads/heavy-callers.js";
import { growth, ingest, secured, slowDisk } from "./workloads/ingest.js";
import { longStay } from "./workloads/long-stay.js";
import { mllp } from "./workloads/mllp.js";
import { manyMonitors, monitors, mostBeds, soak, ungathered } from "./workloads/monitors.js";
import { board, fanOut } from "./workloads/readers.js";
import { DEFAULT_REPLAY_FILE, replay, replayMemory } from "./workloads/replay.js";
import { report } from "./workloads/report.js";
import { webhook } from "./workloads/webhook.js";

type Workload = (rig: Rig, quick: boolean) => Figures | Promise<Figures>;

const HEADLINE: Record<string, Workload> = {
  ingest,
  mllp,
  monitors,
  webhook,
  "most-beds": mostBeds,
  "fan-out": fanOut,
  board,
  "long-stay": longStay,
  replay: (_, quick) => replay(resolve(flags.replayFile), quick),
};

const FURTHER: Record<string, Workload> = {
  "two-replicas": twoReplicas,
  "many-monitors": manyMonitors,
  "slow-disk": slowDisk,
  secured,
  "own-scores": ownScores,
  growth,
  ungathered,
  soak,
  report,
  "heavy-callers": heavyCallers,
  "replay-memory": () => replayMemory(resolve(flags.replayFile)),
};

const WORKLOADS = { ...HEADLINE, ...FURTHER };

const flags = new Command("npm run bench --")
  .description("Measures the service beside two references. docs/performance.md gives the method.")
  .option("--quick", "shorter runs of the headline workloads alone")
  .option("--json", "print the figures as JSON")
  .addOption(new Option("--only <workloads...>", "run only these").choices(Object.keys(WORKLOADS)))
  .option(
    "--beside <command>",
    "only compare ingest with another build, given the path of its dist/src/cli/main.js",
  )
  .option("--replay-file <file>", "the gzipped CSV to replay", DEFAULT_REPLAY_FILE)
  .parse()
  .opts<{ quick?: boolean; json?: boolean; only?: string[]; beside?: string; replayFile: string }>();

const rig = await startRig();
for (const signal of ["SIGINT", "SIGTERM"])
  process.once(signal, () => rig.stop().finally(() => process.exit(1)));

const figures: Figures = {};
try {
  const { beside } = flags;
  if (beside) WORKLOADS.beside = () => besideOtherBuild(rig, resolve(beside));
  for (const name of beside ? ["beside"] : (flags.only ?? Object.keys(flags.quick ? HEADLINE : WORKLOADS))) {
    console.error(`${name}…`);
    for (const [key, value] of Object.entries((await WORKLOADS[name]?.(rig, flags.quick === true)) ?? {})) {
      figures[key] = value === null ? null : Number(value.toPrecision(3));
      if (!flags.json) console.log(`${key.padEnd(44)}${figures[key] ?? "not measured"}`);
    }
  }
} finally {
  await rig.stop();
}
if (flags.json) console.log(JSON.stringify(figures, undefined, 2));
