import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Figures, median } from "../measure.js";
import { COMMAND } from "../rig.js";

export const DEFAULT_REPLAY_FILE = fileURLToPath(
  new URL("../../../shared/data/physionet-2019/observations.csv.gz", import.meta.url),
);

const PARSE_ALONE = `
  const text = require("node:zlib").gunzipSync(require("node:fs").readFileSync(process.argv[1]));
  if (require("csv-parse/sync").parse(text).length === 0) process.exit(1);`;

function secondsToRun(args: readonly string[]): number {
  const start = performance.now();
  const { status } = spawnSync(process.execPath, args, {
    stdio: "ignore",
    cwd: fileURLToPath(new URL(".", import.meta.url)),
  });
  if (status !== 0) throw new Error(`a timed command ended with status ${status}`);
  return (performance.now() - start) / 1000;
}

/** Both are timed as whole processes. */
export function replay(file: string, quick: boolean): Figures {
  if (!existsSync(file)) {
    console.error(`  skipped: there is no ${file}; give a gzipped CSV with --replay-file`);
    return { replay_vs_parse: null };
  }
  const runs = Array.from({ length: quick ? 3 : 5 }, () => ({
    parse: secondsToRun(["--input-type=commonjs", "-e", PARSE_ALONE, file]),
    replay: secondsToRun([COMMAND, "replay", file, "--format", "csv"]),
  }));
  return {
    replay_vs_parse: median(runs.map((run) => run.replay / run.parse)),
    replay_s: median(runs.map((run) => run.replay)),
  };
}
