/**
 * A vital sign stops counting towards alerts after a few hours, but a well patient's next set is due only after
 * 12. Showing that patient as "expired" for most of the day would teach staff to ignore the mark.
 */
import { durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import type { BoardEntry } from "../../../gen/ts/wardwatch/v1/encounter_pb.js";
import { PartStatus, type Score, type ScorePart } from "../../../gen/ts/wardwatch/v1/scores_pb.js";

function isExpired({ status }: ScorePart): boolean {
  return status === PartStatus.EXPIRED;
}

function withSetSince(score: Score, since: number): Score {
  if (!score.parts.some(isExpired)) return score;
  const parts = score.parts.map((part): ScorePart => {
    if (!isExpired(part)) return part;
    if (part.readings.some(({ observedAt }) => observedAt && timestampMs(observedAt) >= since))
      return { ...part, status: PartStatus.STALE };
    // The sets since then have left this input out, so it is the set that is incomplete.
    return score.primary ? { ...part, status: PartStatus.MISSING } : part;
  });
  if (parts.some(isExpired)) return { ...score, parts };
  return {
    ...score,
    parts,
    total: score.totalWithExpired,
    value: score.valueWithExpired,
    risk: score.riskWithExpired,
    complete: parts.every(
      ({ status, lowerBound }) => !lowerBound && [PartStatus.CURRENT, PartStatus.STALE].includes(status),
    ),
  };
}

/** Gives the entry as people are shown it: until the next set is due, the last one still counts. */
export function withLastSetStanding(entry: BoardEntry, now: number): BoardEntry {
  const { scores, nextSetDueAt, setInterval } = entry;
  if (!scores || !nextSetDueAt || !setInterval || timestampMs(nextSetDueAt) < now) return entry;
  const all = scores.all.map((score) => withSetSince(score, now - durationMs(setInterval)));
  return { ...entry, scores: { ...scores, all } };
}

/** The times, other than when the next set is due, at which `withLastSetStanding` gives a different answer. */
export function lastSetChangesAt({ scores, setInterval }: BoardEntry): number[] {
  if (!scores || !setInterval) return [];
  const readings = scores.all
    .flatMap(({ parts }) => parts.filter(isExpired))
    .flatMap((part) => part.readings);
  return readings.flatMap(({ observedAt }) =>
    observedAt ? timestampMs(observedAt) + durationMs(setInterval) : [],
  );
}
