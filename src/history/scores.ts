/** Works out the scores of an earlier moment from the stored record. */
import { type Chart, emptyChart, setsOf } from "../clinical/chart/chart.js";
import { MAX_CLOCK_SKEW_MS } from "../clinical/codes/check-input.js";
import type { EncounterDetails } from "../encounter/encounter-record.js";
import { settingsOf } from "../encounter/patient-settings.js";
import { isCharted, type StoredObservation, type TimeRange, toReading } from "../encounter/record/archive.js";
import { addToChart } from "../encounter/state.js";
import { type ChartQuery, readLookBack, readPages } from "../engine/state/look-back.js";
import type { ObservationStore } from "../engine/store.js";
import type { Policy } from "../policy/policy.js";
import type { Scores } from "../scores/score.js";
import { scoreChart } from "../scores/scoring.js";
import { detailsAsKnown, type PastAction } from "./details.js";

/** A median is dated at the end of its minute, so it can be further ahead of the clock than any sample. */
const FURTHEST_AHEAD_MS = 2 * MAX_CLOCK_SKEW_MS;

/** This is all that the scores of a stay are worked out from. */
export interface StoredStay {
  readonly details: EncounterDetails;
  /** The oldest action comes first. */
  readonly trail: readonly PastAction[];
  readonly observations: ObservationStore;
  policyAt(at: number): Promise<Policy>;
}

export interface PastScores {
  readonly scores: Scores;
  readonly policyRevision: number;
}

interface ScoresOfSet extends PastScores {
  /** This is false if only a monitor gave readings at that time. */
  readonly isCharted: boolean;
}

async function chartBefore(
  { details, observations }: StoredStay,
  query: Pick<ChartQuery, "settings" | "knownAt">,
  before: number,
): Promise<Chart> {
  const { windows, tracking } = query.settings;
  const chart = emptyChart(windows);
  for await (const page of readLookBack(observations, { ...query, encounterId: details.id }, before))
    addToChart(chart, tracking, page);
  return chart;
}

/** Groups the observations that count by the time at which they were taken, oldest first. */
async function* setsIn(
  stay: StoredStay,
  range: TimeRange,
): AsyncGenerator<[at: number, set: StoredObservation[]]> {
  const query = { encounterId: stay.details.id, filters: [range], omitRetracted: true };
  for await (const page of readPages(stay.observations, query)) yield* setsOf(page.filter(toReading));
}

/**
 * Gives the scores at each observation time in a range. Readings, birth date and pregnancy are as
 * they have since been corrected. The policy, ward and plans are those under which the set was scored.
 */
export async function* scoresOverTime(stay: StoredStay, range: TimeRange): AsyncGenerator<ScoresOfSet> {
  const { birthDate, pregnant, gaveBirthOn, pregnancyEndedOn } = stay.details;
  const seen: StoredObservation[] = [];
  // What a chart remembers depends on the policy and its windows, and a late result can bring earlier ones back.
  const charts = new Map<string, { readonly chart: Chart; readonly count: number }>();
  for await (const [at, set] of setsIn(stay, range)) {
    for (const observation of set) seen.push(observation);
    const scoredAt = set.reduce((latest, { receivedAt }) => Math.max(latest, receivedAt), at);
    const policy = await stay.policyAt(scoredAt);
    const details = {
      ...detailsAsKnown(stay.details, stay.trail, scoredAt),
      birthDate,
      pregnant,
      gaveBirthOn,
      pregnancyEndedOn,
    };
    const settings = settingsOf(details, policy, at);
    const key = JSON.stringify([policy.revision, settings.windows]);
    const { chart, count } = charts.get(key) ?? {
      chart: await chartBefore(stay, { settings }, range.from),
      count: 0,
    };
    charts.set(key, { chart: addToChart(chart, settings.tracking, seen.slice(count)), count: seen.length });
    const scores = scoreChart(chart, settings, details, at);
    yield { scores, policyRevision: policy.revision, isCharted: set.some(isCharted) };
  }
}

/** Gives the scores that staff saw at a moment, before anything that was received or corrected later. */
export async function scoresAsKnown(stay: StoredStay, knownAt: number): Promise<PastScores> {
  const policy = await stay.policyAt(knownAt);
  const details = detailsAsKnown(stay.details, stay.trail, knownAt);
  const settings = settingsOf(details, policy, knownAt);
  const chart = await chartBefore(stay, { settings, knownAt }, knownAt + FURTHEST_AHEAD_MS);
  return { scores: scoreChart(chart, settings, details, knownAt), policyRevision: policy.revision };
}
