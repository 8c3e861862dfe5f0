import type { Chart } from "../../clinical/chart/chart.js";
import { peakWithin, type TimedPoints, withPeak } from "../../clinical/chart/tracker.js";
import type { Reading } from "../../clinical/reading.js";
import { DAY_MS } from "../../clinical/time.js";
import type { StayFacts } from "../../scores/population.js";
import { findScore, type Scores } from "../../scores/score.js";
import type { Scoring } from "../../scores/scoring.js";

/** The board shows the peak of the primary score over this long. */
export const PEAK_WINDOW_MS = DAY_MS;

/**
 * A course holds the recent totals of a patient's primary score, from which the board takes its peak and
 * direction.
 */
export interface Course {
  /** A course starts again when the patient's primary score is no longer the one named here. */
  readonly score: string;
  readonly newest: TimedPoints;
  /** These are the peaks of the day before `newest`. The last is the total of the previous set. */
  readonly earlier: readonly TimedPoints[];
}

/** `latest` are the scores of this chart as of now. They save the work of scoring again if nothing has expired since the set. */
export function courseAfterSet(
  stay: StayFacts & { readonly course?: Course | undefined },
  chart: Chart,
  { primary, patient }: Scoring,
  set: readonly Reading[],
  latest?: Scores,
): Course | undefined {
  const { course } = stay;
  if (primary === undefined || !set.some(({ code }) => primary.inputs.includes(code))) return course;
  const { at } = set[0] as Reading;
  const now = latest && findScore(latest.all, primary.name);
  const { total: points } =
    now && now.total === now.totalWithExpired
      ? now
      : primary.compute(chart, at, { patient, stay, earlier: [] });
  if (points === undefined) return course;
  const score = primary.name;
  if (course?.score !== score) return { score, newest: { points, at }, earlier: [] };
  // More readings of the same instant, or of an earlier one, revise the newest total.
  if (at <= course.newest.at) return { ...course, newest: { points, at: course.newest.at } };
  return {
    ...course,
    newest: { points, at },
    earlier: withPeak(course.earlier, course.newest, PEAK_WINDOW_MS),
  };
}

export function courseBefore(course: Course | undefined, at: number): Course | undefined {
  const earlier = course ? [...course.earlier, course.newest].filter((seen) => seen.at < at) : [];
  const newest = earlier.pop();
  return course && newest && { ...course, newest, earlier };
}

export function peakOf(course: Course | undefined, now: number): number | undefined {
  if (course === undefined) return undefined;
  return peakWithin(withPeak(course.earlier, course.newest, PEAK_WINDOW_MS), now, PEAK_WINDOW_MS)?.points;
}
