import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { TimelineEntry } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { StoredObservation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import type { Scores } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import type { SampleBucket } from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { type Code, definitionOf } from "../../src/clinical/codes/codes.js";
import { DAY_MS, HOUR_MS, SECOND_MS } from "../../src/clinical/time.js";
import { encounters, scoring } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { allPages } from "../live/fetched.js";
import { toMs } from "../show/words.js";

export const BUCKETS_PER_CHART = 240;
/** The most that one ListSamples call covers. */
const MAX_SAMPLES_SPAN_MS = DAY_MS;
/** A monitor gives thousands of readings a day, so a longer period has them only for this long at its end. */
export const MAX_MONITOR_SPAN_MS = 3 * DAY_MS;
const SHORTEST_STAY_MS = HOUR_MS;

export const PERIODS = {
  "4 hours": 4 * HOUR_MS,
  "24 hours": DAY_MS,
  "3 days": 3 * DAY_MS,
  "Whole stay": Infinity,
};

export interface History {
  readonly since: number;
  readonly until: number;
  /** What people and laboratories entered, with all that has since been corrected or withdrawn. */
  readonly charted: readonly StoredObservation[];
  readonly monitored: readonly StoredObservation[];
  readonly samples: Partial<Record<Code, readonly SampleBucket[]>>;
  /** The scores at each time that something was charted, with their parts. */
  readonly setScores: readonly Scores[];
  /** The same, with the totals of a monitor's minutes between them. */
  readonly scores: readonly Scores[];
  readonly timeline: readonly TimelineEntry[];
}

/** The calls run one after another, to leave the browser's few connections free for an acknowledgement. */
export async function fetchHistory(entry: BoardEntry, spanMs: number, signal: AbortSignal): Promise<History> {
  const { encounterId } = entry;
  const nowMs = serviceNow();
  const request = { encounterId, since: spanMs === Infinity ? undefined : timestampFromMs(nowMs - spanMs) };
  const observationPages = await allPages((page) =>
    encounters.listObservations({ ...request, ...page, omitMedians: true }, { signal }),
  );
  const scorePages = await allPages((page) =>
    scoring.listScores({ ...request, ...page, chartedOnly: true }, { signal }),
  );
  const timelinePages = await allPages((page) => encounters.getTimeline({ ...request, ...page }, { signal }));

  const charted = observationPages.flatMap((page) => page.observations).filter((each) => !each.fromMonitor);
  const setScores = scorePages.flatMap((page) => page.scores);
  const period =
    spanMs === Infinity ? wholeStay(entry, charted, nowMs) : { since: nowMs - spanMs, until: nowMs };
  const { monitored, samples, totals } = await fetchMonitor(encounterId, period, signal);
  const totalsSince = totals[0] ? toMs(totals[0].at) : Infinity;
  return {
    ...period,
    charted,
    monitored,
    samples,
    setScores,
    scores: [...setScores.filter(({ at }) => toMs(at) < totalsSince), ...totals],
    timeline: timelinePages.flatMap((page) => page.entries),
  };
}

type Period = Pick<History, "since" | "until">;

/** Readings can be older than the admission, or newer than the discharge. */
function wholeStay({ encounter }: BoardEntry, charted: readonly StoredObservation[], nowMs: number): Period {
  const [first, last] = [charted[0], charted.at(-1)].map((each) => toMs(each?.observation?.observedAt));
  const until = Math.max(toMs(encounter?.dischargedAt) || nowMs, last ?? 0);
  const since = Math.min(toMs(encounter?.admittedAt) || until, first || until, until - SHORTEST_STAY_MS);
  return { since, until };
}

async function fetchMonitor(
  encounterId: string,
  { since, until }: Period,
  signal: AbortSignal,
): Promise<Pick<History, "monitored" | "samples"> & { totals: Scores[] }> {
  const last = (
    spanMs: number,
  ): Pick<Parameters<typeof scoring.listSamples>[0], "encounterId" | "since"> => ({
    encounterId,
    since: timestampFromMs(Math.max(since, until - spanMs)),
  });
  const pages = await allPages((page) =>
    encounters.listObservations({ ...last(MAX_MONITOR_SPAN_MS), ...page, omitRetracted: true }, { signal }),
  );
  const monitored = pages.flatMap((page) => page.observations).filter((each) => each.fromMonitor);
  if (monitored.length === 0) return { monitored, samples: {}, totals: [] };

  const scorePages = await allPages((page) =>
    scoring.listScores({ ...last(MAX_MONITOR_SPAN_MS), ...page, omitParts: true }, { signal }),
  );
  const thinned = {
    ...last(MAX_SAMPLES_SPAN_MS),
    until: timestampFromMs(until),
    bucket: { seconds: BigInt(Math.ceil((until - since) / BUCKETS_PER_CHART / SECOND_MS)) },
  };
  const samples: History["samples"] = {};
  for (const code of new Set(monitored.map(({ observation }) => observation?.code as Code))) {
    if (definitionOf(code).continuous)
      samples[code] = (await scoring.listSamples({ ...thinned, code }, { signal })).buckets;
  }
  return { monitored, samples, totals: scorePages.flatMap((page) => page.scores) };
}
