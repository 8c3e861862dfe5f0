/**
 * A set that changes no total makes no event, but a record system expects a score for each set. So the log notes
 * only the time of such a set, and whoever needs its scores works them out from the record.
 */
import { isValid } from "../scores/score.js";
import type { Changes, ScoresEvent } from "./changes.js";
import { isCharted } from "./record/archive.js";

/** A decision that loads more history than this notes only its newest sets. */
const MAX_SETS_PER_DECISION = 200;

export interface ChartedSet {
  readonly encounterId: string;
  readonly wardId: string;
  /** This is when its readings were taken. */
  readonly at: number;
}

function scoredSetAt({ scores }: ScoresEvent): number {
  let newestAt = -Infinity;
  for (const { parts } of scores.all)
    for (const part of parts)
      if (isValid(part)) for (const { at } of part.readings) newestAt = Math.max(newestAt, at);
  return newestAt;
}

/** Gives the times of the sets that a decision charted, corrected or withdrew, and that none of its events scores. */
export function unannouncedSetTimes({ observations, retracted, events }: Changes): number[] {
  const times = new Set<number>();
  for (const list of [observations, retracted])
    for (const stored of list) if (isCharted(stored) && stored.origin !== "copy") times.add(stored.at);
  if (times.size === 0) return [];
  for (const event of events) if (event.type === "scores") times.delete(scoredSetAt(event));
  return [...times].sort((a, b) => a - b).slice(-MAX_SETS_PER_DECISION);
}
