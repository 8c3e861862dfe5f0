import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { makeDatabaseClockShiftable } from "../test/support/clocks.js";
import { Drill } from "./drill.js";
import type { History, Round } from "./history.js";
import { Receivers } from "./receivers.js";
import { makeDiskFillable } from "./stage/disk.js";
import { PostgresPair } from "./stage/postgres.js";
import { RedisGroup } from "./stage/redis.js";
import { Replica } from "./stage/replica.js";
import { Stage } from "./stage/stage.js";

const BUILT_COMMAND = fileURLToPath(new URL("../dist/src/cli/main.js", import.meta.url));

export interface DrillOptions {
  /** The last round may add two more. */
  readonly faults: number;
  /** Settles the faults and the values. Timing is the machine's. */
  readonly seed: string;
  /** The `wardwatch` command's main file. Default: this repository's build. */
  readonly command?: string | undefined;
  readonly signal?: AbortSignal;
  readonly onRound?: (round: Round) => void;
}

/** Starts every server, plays the drill, and leaves no process or file behind, however it ends. */
export async function runDrill(options: DrillOptions): Promise<History> {
  const {
    faults,
    seed,
    command = BUILT_COMMAND,
    signal = new AbortController().signal,
    onRound = () => {},
  } = options;
  const stage = new Stage();
  const ended = new AbortController();
  const releases: (() => void)[] = [];

  async function play(): Promise<History> {
    const [postgres, redis] = await Promise.all([PostgresPair.start(stage), RedisGroup.start(stage)]);
    releases.push(() => postgres.proxy.close());
    await makeDatabaseClockShiftable(postgres.primary.url());
    const receivers = await Receivers.start(stage.folder);
    releases.push(() => receivers.close());
    const settings = { command, databaseUrl: postgres.url, redisUrl: redis.url, env: receivers.env };
    const replicas = await Promise.all(["A", "B"].map((name) => Replica.start(stage, name, settings)));
    releases.push(...replicas.map(({ client }) => client.close));
    await makeDiskFillable(postgres.primary);
    const drill = new Drill({ postgres, redis, replicas, receivers }, seed, ended.signal);
    await drill.run(faults, onRound);
    return drill.history;
  }

  try {
    return await Promise.race([play(), once(signal, "abort").then(() => Promise.reject(signal.reason))]);
  } finally {
    ended.abort();
    for (const release of releases) release();
    await stage.close();
  }
}
