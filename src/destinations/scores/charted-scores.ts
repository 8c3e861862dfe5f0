import type { ScoresEvent } from "../../encounter/changes.js";
import type { ChartedSet } from "../../encounter/charted-sets.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import { readPages } from "../../engine/state/look-back.js";
import type { History } from "../../history/history.js";
import { scoresOverTime } from "../../history/scores.js";
import { isValid, type Score } from "../../scores/score.js";

/** Works out the event that a set would have made, with only the scores that count one of its readings. */
export async function readScoresOfSet(
  history: Pick<History, "readStay">,
  record: EncounterRecord,
  { encounterId, wardId, at: setAt }: ChartedSet,
  decidedAt: number,
): Promise<ScoresEvent> {
  const stay = await history.readStay(record);
  const range = { from: setAt, to: setAt + 1 };
  const withdrawn: number[] = [];
  for await (const page of readPages(stay.observations, { encounterId, filters: [range] }))
    for (const { ordinal, retracted } of page) if (retracted) withdrawn.push(ordinal);
  const event = { type: "scores", encounterId, wardId, at: decidedAt, withdrawn } as const;
  const countsSet = ({ parts }: Score): boolean =>
    parts.some((part) => isValid(part) && part.readings.some(({ at }) => at === setAt));
  for await (const { scores, policyRevision } of scoresOverTime(stay, range))
    return { ...event, policyRevision, scores: { ...scores, all: scores.all.filter(countsSet) } };
  return { ...event, policyRevision: record.policyRevision, scores: { at: setAt, all: [] } };
}
