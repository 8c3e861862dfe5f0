/** `wardwatch/scores`: the service's own scoring, as pure functions. */
import type { ObservationInput } from "../clinical/input.js";
import type { Rejection } from "../hospital/batch.js";
import { type CalculateOptions, calculate as calculateList } from "../hospital/calculate.js";
import { byName, type Score, type Scores as ScoreList } from "../scores/score.js";

export { CODES, type Code } from "../clinical/codes/codes.js";
export type { ObservationInput } from "../clinical/input.js";
export { type Reading, showReading } from "../clinical/reading.js";
export type { Rejection } from "../hospital/batch.js";
export type { CalculateOptions } from "../hospital/calculate.js";
export { NEWS2_BANDS } from "../scores/news2.js";
export type { Part, PartStatus, Risk, Score } from "../scores/score.js";

/** As in the API, the first four scores have a field each, beside the list of them all. */
export type Scores = ScoreList & Readonly<Record<"news2" | "qsofa" | "gcs" | "sofa", Score>>;

export type Calculation =
  | { readonly scores: Scores; readonly rejections?: undefined }
  | { readonly rejections: readonly Rejection[] };

/** Scores one patient's observations as of the newest of them. One bad observation gives no score. */
export function calculate(inputs: readonly ObservationInput[], options: CalculateOptions): Calculation {
  const result = calculateList(inputs, options);
  return result.rejections ? result : { scores: { ...byName(result.scores), ...result.scores } as Scores };
}
