/** Several published scores have these rows in common. */

import { counted, type Points } from "../clinical/chart/newest.js";
import type { Code } from "../clinical/codes/codes.js";
import { type Bands, chartPoints, type InputBands } from "./bands.js";
import { consciousnessOf } from "./consciousness.js";
import { GCS_CODES, gcsTracker } from "./gcs.js";
import { missingPart, timedPart } from "./score.js";
import type { TableRow } from "./table-score.js";

export type BandedPoints = Points & Pick<InputBands, "bands" | "stepsPerUnit">;

/** `stepsPerUnit` is 10 for a row that the chart prints in tenths. */
export function pointsBy(bands: Bands, stepsPerUnit = 1): BandedPoints {
  return Object.assign((value: number) => chartPoints(bands, value, stepsPerUnit), { bands, stepsPerUnit });
}

export function vitalRow(name: string, code: Code, points: BandedPoints, note?: string): TableRow {
  return {
    name,
    inputs: [code],
    bands: [{ code, bands: points.bands, stepsPerUnit: points.stepsPerUnit, note }],
    part(chart, now, windowMs) {
      const reading = counted(chart, code, points, chart.windows.chartedHoldMs);
      return reading
        ? timedPart(name, points(reading.value), [reading], reading.at, now, windowMs, note)
        : missingPart(name);
    },
  };
}

/**
 * Returns the bands of a row that gives its points to any value above `normal`, such as any letter of ACVPU
 * but A.
 */
export function bandsAbove(code: Code, normal: number, points: number, stepsPerUnit = 1): InputBands {
  return {
    code,
    bands: [
      [normal, 0],
      [Infinity, points],
    ],
    stepsPerUnit,
  };
}

export function consciousnessRow(pointsIfAltered: number): TableRow {
  const name = "consciousness";
  return {
    name,
    inputs: ["ACVPU", ...GCS_CODES, "USUAL_ACVPU", "USUAL_GCS"],
    bands: [bandsAbove("ACVPU", 0, pointsIfAltered)],
    trackers: [gcsTracker],
    part(chart, now, windowMs) {
      const found = consciousnessOf(chart);
      if (found === undefined) return missingPart(name);
      return timedPart(
        name,
        found.level > 0 ? pointsIfAltered : 0,
        found.readings,
        found.at,
        now,
        windowMs,
        found.note,
      );
    },
  };
}
