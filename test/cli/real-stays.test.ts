import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { utcTime } from "../../src/cli/times.js";
import { createStores, type Stores } from "../support/servers.js";
import { hasSharedData, sharedData } from "../support/shared-data.js";
import { fileOf, rowsOf, start, wardwatch } from "./run.js";

const FILE = sharedData("mimic-iii/observations.csv.gz");

async function serve({ databaseUrl, redisUrl, redisPrefix }: Stores) {
  const env = { DATABASE_URL: databaseUrl, REDIS_URL: redisUrl, WARDWATCH_REDIS_PREFIX: redisPrefix };
  const service = start(["serve", "--grpc-port", "0", "--http-port", "0"], env);
  await expect.poll(() => service.stdout + service.stderr).toContain("ready: gRPC");
  const address = /gRPC on ([\d.:]+)/.exec(service.stdout)![1]!;
  const ask = async (...args: string[]) => (await wardwatch(...args, "--address", address)).stdout;
  return {
    rows: async (...args: string[]) => rowsOf(await ask(...args, "--format", "csv")),
    send: async (endAt: number) =>
      JSON.parse(await ask("send", FILE, "--shift", utcTime(endAt), "--format", "json")),
    async kill() {
      service.child.kill("SIGKILL");
      await service.ended;
    },
  };
}

async function emptyRedis({ redisUrl, redisPrefix }: Stores) {
  const redis = new Redis(redisUrl);
  onTestFinished(() => redis.disconnect());
  const keys = await redis.keys(`${redisPrefix}*`);
  expect(keys.length).toBeGreaterThan(0);
  await redis.del(keys);
}

test.skipIf(!hasSharedData)(
  "MIMIC-III, shifted and sent, scores as in replay, after kill -9 and with Redis emptied, and is stored once",
  async () => {
    const replayed = await wardwatch("replay", FILE, "--format", "csv");
    const ends = new Map(rowsOf(replayed.stdout).map((row) => [row.encounter_id!, Date.parse(row.at!)]));
    const impossibleLines = Array.from(replayed.stderr.matchAll(/^line (\d+)/gm), ([, line]) => Number(line));
    expect(ends.size).toBe(136);

    const stores = await createStores();
    onTestFinished(stores.drop);
    let service = await serve(stores);
    const endAt = Date.now();
    const sent = await service.send(endAt);
    expect(sent.accepted + sent.duplicates + sent.rejected).toBe(136_842);
    expect(sent.rejections.map(({ line }: any) => line)).toEqual(impossibleLines);
    expect(new Set(sent.rejections.map(({ reason }: any) => reason))).toEqual(new Set(["out-of-range"]));

    const answers: Record<string, string>[] = [];
    async function askForScores() {
      for (const [id, end] of ends) {
        const [row] = await service.rows("scores", id);
        answers.push({ ...row, at: utcTime(end + Date.parse(row!.at!) - endAt) });
      }
    }
    await askForScores();
    await service.kill();
    service = await serve(stores);
    await askForScores();
    await service.kill();
    await emptyRedis(stores);
    service = await serve(stores);
    await askForScores();

    // Timers go on raising alerts: `overdue`, and others at a whole number of seconds from a reading.
    const alerts = async () =>
      (await service.rows("alerts", "--all"))
        .filter(({ rule, raised_at }) => rule !== "overdue" && (Date.parse(raised_at!) - endAt) % 1000 !== 0)
        .map(({ alert_id }) => alert_id);
    const before = await alerts();
    expect(before.length).toBeGreaterThan(100);
    expect(await service.send(endAt)).toMatchObject({
      accepted: 0,
      duplicates: sent.accepted + sent.duplicates,
    });
    expect(await alerts()).toEqual(before);
    await service.kill();

    // Inputs expire as time passes. A potassium, which is in no score, gives replay a row at the moment of each answer.
    const probes = answers.map(({ encounter_id, at }) => `${encounter_id},,${at},POTASSIUM,4,mmol/L\n`);
    const probed = await wardwatch(
      "replay",
      fileOf(gunzipSync(readFileSync(FILE)) + probes.join("")),
      "--format",
      "csv",
    );
    const expected = new Map(rowsOf(probed.stdout).map((row) => [row.encounter_id + row.at!, row]));
    expect(answers).toEqual(answers.map((row) => expected.get(row.encounter_id + row.at!)));
  },
  300_000,
);
