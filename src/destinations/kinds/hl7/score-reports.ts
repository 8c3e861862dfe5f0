/** Decides what a change of scores adds to the results that a record system already has. */
import type { Reading } from "../../../clinical/reading.js";
import type { ScoreReport } from "../../../formats/hl7/write-scores.js";
import { newestReadingAt } from "../../../formats/score-result.js";
import { readingsIn } from "../../../scores/rule.js";
import { isValid, RISK_RANKS, type Score } from "../../../scores/score.js";
import type { ScoresMessage } from "../../kind.js";

/** Only this many of a stay's latest results can be corrected or withdrawn. */
const MAX_REMEMBERED_RESULTS = 30;

export interface ScoreReports {
  readonly reports: readonly ScoreReport[];
  /** Nothing but a monitor's readings has changed, and the patient's risk is no higher than the record says. */
  readonly canWait: boolean;
}

function countedReadings({ parts }: Score): Reading[] {
  return readingsIn(parts.filter(isValid));
}

function newReadings(score: Score, last: ScoreReport | undefined): Reading[] {
  const known = last ? countedReadings(last.score) : [];
  return countedReadings(score).filter(
    ({ code, at, value }) => !known.some((old) => old.code === code && old.at === at && old.value === value),
  );
}

function riskRank({ risk }: Score): number {
  return risk ? RISK_RANKS[risk] : 0;
}

/** `written` holds the stay's results that the record system has, oldest first. */
export function reportsOf(
  { id, event, setAt, definitions }: ScoresMessage,
  written: readonly ScoreReport[],
): ScoreReports {
  // One set's message has no later scores, so it must not withdraw a later result that it cannot replace.
  const wrong = written.filter(
    ({ score, at }) =>
      at === (setAt ?? at) &&
      countedReadings(score).some(({ ordinal }) => event.withdrawn?.includes(ordinal)),
  );
  const reports: ScoreReport[] = [];
  let canWait = wrong.length === 0;
  for (const score of event.scores.all) {
    const index = definitions.findIndex(({ name }) => name === score.name);
    const definition = definitions[index];
    const at = newestReadingAt(score.parts);
    if (definition === undefined || at === undefined || score.total === undefined) continue;
    const ofScore = written.filter((report) => report.score.name === score.name);
    const last = ofScore.findLast((report) => report.at <= at && !wrong.includes(report));
    const added = newReadings(score, last);
    // A result has the time of its readings, so it stays true when they expire.
    if (added.length === 0 && score.total <= (last?.score.total ?? 0)) continue;
    if (!last || added.some(({ monitor }) => !monitor) || riskRank(score) > riskRank(last.score))
      canWait = false;

    const replaced = ofScore.findLast((report) => report.at === at);
    const wasFinal = replaced !== undefined && replaced.status !== "preliminary";
    const status = wasFinal ? "corrected" : score.complete ? "final" : "preliminary";
    reports.push({ id: replaced?.id ?? `${id}-${index}`, status, score, definition, at });
  }
  const withdrawals = wrong
    .filter((old) => !reports.some((report) => report.id === old.id))
    .map((old): ScoreReport => ({ ...old, status: "withdrawn" }));
  return { reports: [...withdrawals, ...reports], canWait };
}

/** Gives what the record system has once it has taken these reports. */
export function afterWriting(
  written: readonly ScoreReport[],
  reports: readonly ScoreReport[],
): ScoreReport[] {
  return [
    ...written.filter((old) => !reports.some(({ id }) => id === old.id)),
    ...reports.filter(({ status }) => status !== "withdrawn"),
  ]
    .sort((a, b) => a.at - b.at)
    .slice(-MAX_REMEMBERED_RESULTS);
}
