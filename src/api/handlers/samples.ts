import { ScoringService } from "../../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { DAY_MS, describeDuration, HOUR_MS } from "../../clinical/time.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Engine } from "../../engine/engine.js";
import type { History } from "../../history/history.js";
import { durationToMs, timeField, toDuration, toTimestamp } from "../messages/time.js";
import { implement, type Rpc } from "../rpc.js";
import { codeField, recordToRead } from "./requests.js";

const LONGEST_RAW_MS = HOUR_MS;
const LONGEST_THINNED_MS = DAY_MS;
const MAX_BUCKETS = 5000;

function checkRange(lengthMs: number, bucketMs: number | undefined): void {
  const longestMs = bucketMs === undefined ? LONGEST_RAW_MS : LONGEST_THINNED_MS;
  if (lengthMs <= 0) throw new Refusal("invalid", "since: must be before until");
  if (lengthMs > longestMs) {
    throw new Refusal(
      "invalid",
      `since: one call covers at most ${describeDuration(longestMs)} ${bucketMs === undefined ? "of raw samples; set bucket for more" : "of samples"}`,
    );
  }
  if (
    bucketMs !== undefined &&
    !(Number.isInteger(bucketMs) && bucketMs > 0 && lengthMs / bucketMs <= MAX_BUCKETS)
  ) {
    throw new Refusal(
      "invalid",
      `bucket: must be whole milliseconds, and give at most ${MAX_BUCKETS} buckets`,
    );
  }
}

export function sampleRpcs(engine: Engine, history: History): Rpc[] {
  return implement(ScoringService, {
    listSamples: {
      role: "read",
      async handle(request, call) {
        const { encounterId } = request;
        const to = timeField("until", request.until) ?? engine.now();
        const from = timeField("since", request.since) ?? to - HOUR_MS;
        const bucketMs = durationToMs(request.bucket);
        checkRange(to - from, bucketMs);
        const query = { encounterId, code: codeField(engine, "code", request.code), from, to };
        await recordToRead(history, call, encounterId);
        if (bucketMs !== undefined) {
          const buckets = await history.readSampleBuckets(query, bucketMs);
          return { buckets: buckets.map((bucket) => ({ ...bucket, start: toTimestamp(bucket.start) })) };
        }
        const series = (await history.readSamples(query)).map(
          ({ code, unit, source, start, periodMs, values }) => ({
            encounterId,
            code,
            unit,
            source,
            start: toTimestamp(start),
            period: toDuration(periodMs),
            values: [...values],
          }),
        );
        return { series };
      },
    },
  });
}
