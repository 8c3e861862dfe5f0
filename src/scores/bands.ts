import type { Code } from "../clinical/codes/codes.js";
import { asDecimal } from "../clinical/codes/units.js";

/** Bands are a row of a wall chart, from its lowest band up. Each band includes its upper end. */
export type Bands = readonly (readonly [upTo: number, points: number])[];

/** These are the bands that a row gives one input, which the board needs in order to draw the chart. */
export interface InputBands {
  readonly code: Code;
  readonly bands: Bands;
  /** It is 10 for a row that the chart prints in tenths. */
  readonly stepsPerUnit: number;
  /** Where a row's bands depend on the patient, its part has this note while these are in use. */
  readonly note?: string | undefined;
}

/** A row that does not round its readings gives its bands in this many steps to a unit. */
export const UNROUNDED = 1000;

function pointsInBand(bands: Bands, value: number): number {
  for (const band of bands) if (value <= band[0]) return band[1];
  throw new RangeError("the last band of a row must be open-ended");
}

/**
 * Rounds to the chart's precision (`stepsPerUnit` is 10 for tenths) and looks the value up.
 * Halfway between two bands, the higher-scoring one wins.
 */
export function chartPoints(bands: Bands, value: number, stepsPerUnit = 1): number {
  if (Number.isInteger(value)) return pointsInBand(bands, value);
  const steps = asDecimal(value * stepsPerUnit);
  const nearest = pointsInBand(bands, Math.round(steps) / stepsPerUnit);
  return steps % 1 === 0.5
    ? Math.max(nearest, pointsInBand(bands, Math.floor(steps) / stepsPerUnit))
    : nearest;
}
