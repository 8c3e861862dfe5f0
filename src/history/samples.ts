/** Stored samples are read back either raw, or summarised in buckets for a chart. */
import pLimit from "p-limit";
import type { Series } from "../clinical/codes/check-input.js";
import type { Code } from "../clinical/codes/codes.js";
import { inUsualUnit } from "../clinical/reading.js";
import { mapInSteps, type Steps } from "../clinical/steps.js";
import { HOUR_MS } from "../clinical/time.js";
import type { TimeRange } from "../encounter/record/archive.js";
import { firstSampleFrom, sampleTime } from "../encounter/record/samples/window.js";
import { Refusal } from "../encounter/refusal.js";
import { runInSlices } from "../engine/slices.js";

/** These bound the memory that reads of samples need. An hour of a signal at 10 Hz is 36,000 samples. */
const READ_AT_ONCE_MS = HOUR_MS;
const READS_AT_ONCE = 2;
const MAX_WAITING_READS = 1000;
const MAX_RAW_SAMPLES = 1_000_000;
const MAX_THINNED_SAMPLES = 3_000_000;

export interface SampleQuery extends TimeRange {
  readonly encounterId: string;
  readonly code: Code;
}

export interface Bucket {
  readonly start: number;
  readonly min: number;
  readonly median: number;
  readonly max: number;
  readonly count: number;
}

export interface SampleStore {
  /** Gives the stored series that overlap the range, or undefined if they hold more than `maxSamples`. */
  readSamples(query: SampleQuery, maxSamples: number): Promise<Series[] | undefined>;
}

export class SampleReader {
  readonly #turns = pLimit(READS_AT_ONCE);

  constructor(private readonly store: SampleStore) {}

  /** Returns the series in time order, cut to the query's range. */
  raw(query: SampleQuery): Promise<Series[]> {
    return this.#read(query, MAX_RAW_SAMPLES, (stored) => cutToRange(stored, query));
  }

  async thinned(query: SampleQuery, bucketMs: number): Promise<Bucket[]> {
    const buckets: Bucket[] = [];
    const stepMs = Math.ceil(READ_AT_ONCE_MS / bucketMs) * bucketMs;
    for (let from = query.from; from < query.to; from += stepMs) {
      const step = { ...query, from, to: Math.min(query.to, from + stepMs) };
      buckets.push(
        ...(await this.#read(step, MAX_THINNED_SAMPLES, (stored) => thin(stored, step, bucketMs))),
      );
    }
    return buckets;
  }

  #read<Result>(
    query: SampleQuery,
    maxSamples: number,
    use: (stored: Series[]) => Steps<Result>,
  ): Promise<Result> {
    if (this.#turns.pendingCount >= MAX_WAITING_READS)
      return Promise.reject(new Refusal("exhausted", "too many reads of samples are waiting; try again"));
    return this.#turns(async () => {
      const stored = await this.store.readSamples(query, maxSamples);
      if (stored === undefined)
        throw new Refusal(
          "invalid",
          `since: there are more than ${maxSamples} samples to read at once; ask for a shorter time`,
        );
      return runInSlices(use(stored));
    });
  }
}

function* cutToRange(stored: Series[], { from, to }: TimeRange): Steps<Series[]> {
  const cut = yield* mapInSteps(
    stored.sort((a, b) => a.start - b.start),
    (series) => {
      const firstFrom = (at: number): number => Math.max(0, firstSampleFrom(series, at));
      const values = series.values.slice(firstFrom(from), firstFrom(to));
      return { ...series, start: sampleTime(series, firstFrom(from)), values };
    },
  );
  return cut.filter(({ values }) => values.length > 0);
}

function* thin(stored: Series[], range: TimeRange, bucketMs: number): Steps<Bucket[]> {
  const gathered: number[][] = [];
  for (const series of yield* cutToRange(stored, range)) {
    series.values.forEach((value, index) => {
      if (Number.isNaN(value)) return;
      const bucket = Math.max(0, Math.floor((sampleTime(series, index) - range.from) / bucketMs));
      gathered[bucket] ??= [];
      gathered[bucket].push(inUsualUnit(series.code, value, series.unit));
    });
    yield;
  }
  const buckets = yield* mapInSteps(gathered, (values, index) =>
    values ? [toBucket(range.from + index * bucketMs, values)] : [],
  );
  return buckets.flat();
}

function toBucket(start: number, unsorted: readonly number[]): Bucket {
  const values = Float64Array.from(unsorted).sort();
  const at = (index: number): number => values[index] as number;
  const count = values.length;
  return {
    start,
    min: at(0),
    median: (at((count - 1) >> 1) + at(count >> 1)) / 2,
    max: at(count - 1),
    count,
  };
}
