/** `wardwatch/scores`: the service's own scoring, as pure functions. */
export { CODES, type Code } from "../clinical/codes.js";
export type { ObservationInput } from "../clinical/input.js";
export { NEWS2_BANDS } from "../clinical/news2.js";
export { type Reading, showReading } from "../clinical/reading.js";
export type { Part, PartStatus, Risk, Score } from "../clinical/score.js";
export type { Scores } from "../clinical/scores.js";
export type { Rejection } from "../encounter/batch.js";
export { type CalculateOptions, type Calculation, calculate } from "../encounter/calculate.js";
