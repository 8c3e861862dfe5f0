import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Score } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { definitions } from "../live/definitions.js";
import { primaryOf } from "../show/primary-score.js";

/** More columns, or wider ones, would squeeze the names and the vital signs. */
const MAX_SCORE_COLUMNS = 4;
const MAX_COLUMN_LABEL_LENGTH = 5;

/** Where the scores go. It is the same in every row, so that a column can be read downwards. */
export interface ScoreLayout {
  /** Undefined unless the patients share one primary score. */
  readonly primaryLabel: string | undefined;
  /** A primary score's label needs a wider column. */
  readonly hasLongLabel: boolean;
  readonly columns: readonly Pick<Score, "name" | "label">[];
  /** Some scores have no column, and go on a second line beside their labels. */
  readonly hasSecondLine: boolean;
}

export function layOutScores(entries: readonly BoardEntry[]): ScoreLayout {
  const primaryLabels = new Set(entries.flatMap((entry) => primaryOf(entry)?.label ?? []));
  const others = entries.flatMap(({ scores }) => scores?.all.filter(({ primary }) => !primary) ?? []);
  const placeOf = ({ name }: Score): number =>
    definitions.value.scores.findIndex((each) => each.name === name);
  const distinct = [...new Map(others.map((score) => [score.name, score])).values()];
  const columns = distinct
    .filter(({ label, decimals }) => label.length <= MAX_COLUMN_LABEL_LENGTH && decimals === 0)
    .sort((a, b) => placeOf(a) - placeOf(b))
    .slice(0, MAX_SCORE_COLUMNS)
    .map(({ name, label }) => ({ name, label }));
  return {
    primaryLabel: primaryLabels.size === 1 ? [...primaryLabels][0] : undefined,
    hasLongLabel: [...primaryLabels].some((label) => label.length > MAX_COLUMN_LABEL_LENGTH),
    columns,
    hasSecondLine: distinct.length > columns.length,
  };
}
