/** National Early Warning Score 2: Royal College of Physicians, 2017. */

import type { Chart } from "../clinical/chart/chart.js";
import type { ByCode, Points } from "../clinical/chart/newest.js";
import {
  FIO2_OF_AIR,
  isOnScale2,
  meansOxygen,
  newestOxygenReading,
  OXYGEN_CODES,
} from "../clinical/chart/oxygen.js";
import { lengthOf } from "../clinical/chart/windows.js";
import { type Bands, UNROUNDED } from "./bands.js";
import { CONFUSED, sedationTracker, withConsciousnessSteps } from "./consciousness.js";
import { inputWindow, intervalByRisk, type ScoreDefinition, SNOMED_CT } from "./definition.js";
import { gcsTracker } from "./gcs.js";
import { ADULTS } from "./population.js";
import { isValid, missingPart, type Risk, timedPart } from "./score.js";
import {
  alertByRisk,
  riskFrom,
  type TableLimits,
  type TableRow,
  tableScore,
  withRisk,
} from "./table-score.js";
import { bandsAbove, consciousnessRow, pointsBy, vitalRow } from "./vital-rows.js";

const UP = Infinity;

/** Each pair is [up to and including, points]. */
// biome-ignore format: laid out like the wall chart
export const NEWS2_BANDS = {
  breaths:          [[8, 3], [11, 1], [20, 0], [24, 2], [UP, 3]],
  spo2Scale1:       [[91, 3], [93, 2], [95, 1], [UP, 0]],
  spo2Scale2Air:    [[83, 3], [85, 2], [87, 1], [UP, 0]],
  spo2Scale2Oxygen: [[83, 3], [85, 2], [87, 1], [92, 0], [94, 1], [96, 2], [UP, 3]],
  systolic:         [[90, 3], [100, 2], [110, 1], [219, 0], [UP, 3]],
  pulse:            [[40, 3], [50, 1], [90, 0], [110, 1], [130, 2], [UP, 3]],
  temperature:      [[35.0, 3], [36.0, 1], [38.0, 0], [39.0, 1], [UP, 2]],
} as const satisfies Record<string, Bands>;

const OXYGEN_POINTS = 2;
const NOT_ALERT_POINTS = 3;

/** Risk is medium from 5 and high from 7. One input at 3 is a trigger by itself. */
export const NEWS2_LIMITS = { warning: 5, critical: 7, anyPart: 3 } as const satisfies TableLimits;

/** This is the clinical response that the Royal College of Physicians gives for each risk. */
const RESPONSE: Partial<Record<Risk, string>> = {
  low: "ward-based response",
  "low-medium": "urgent ward-based review",
  medium: "urgent review",
  high: "emergency assessment",
};

const WINDOW = inputWindow("news2");

const POINTS = {
  RESP_RATE: pointsBy(NEWS2_BANDS.breaths),
  SPO2: pointsBy(NEWS2_BANDS.spo2Scale1),
  SYSTOLIC_BP: pointsBy(NEWS2_BANDS.systolic),
  HEART_RATE: pointsBy(NEWS2_BANDS.pulse),
  TEMPERATURE: pointsBy(NEWS2_BANDS.temperature, 10),
};

export const NEWS2_POINTS: ByCode<Points> = POINTS;

const SPO2_SCALE_1 = vitalRow("spo2", "SPO2", POINTS.SPO2);
const SPO2_SCALE_2_AIR = vitalRow("spo2", "SPO2", pointsBy(NEWS2_BANDS.spo2Scale2Air), "scale 2, on air");
const SPO2_SCALE_2_OXYGEN = vitalRow(
  "spo2",
  "SPO2",
  pointsBy(NEWS2_BANDS.spo2Scale2Oxygen),
  "scale 2, on oxygen",
);

export const OXYGEN_ROW: TableRow = {
  name: "oxygen",
  inputs: OXYGEN_CODES,
  bands: [
    bandsAbove("SUPPLEMENTAL_O2", 0, OXYGEN_POINTS),
    bandsAbove("O2_FLOW", 0, OXYGEN_POINTS, UNROUNDED),
    bandsAbove("FIO2", FIO2_OF_AIR, OXYGEN_POINTS, UNROUNDED),
  ],
  part(chart, now, windowMs) {
    const reading = newestOxygenReading(chart);
    if (reading === undefined) return missingPart("oxygen");
    return timedPart(
      "oxygen",
      meansOxygen(reading) ? OXYGEN_POINTS : 0,
      [reading],
      reading.at,
      now,
      windowMs,
    );
  },
};

const SPO2: TableRow = {
  name: "spo2",
  inputs: ["SPO2", "SPO2_SCALE"],
  bands: [SPO2_SCALE_1, SPO2_SCALE_2_AIR, SPO2_SCALE_2_OXYGEN].flatMap(({ bands = [] }) => bands),
  part(chart, now, windowMs) {
    if (!isOnScale2(chart)) return SPO2_SCALE_1.part(chart, now, windowMs);
    const oxygen = OXYGEN_ROW.part(chart, now, windowMs);
    const onOxygen = oxygen.points === OXYGEN_POINTS && isValid(oxygen);
    return (onOxygen ? SPO2_SCALE_2_OXYGEN : SPO2_SCALE_2_AIR).part(chart, now, windowMs);
  },
};

const TABLE = tableScore({
  name: "news2",
  label: "NEWS2",
  codings: [{ system: SNOMED_CT, code: "1104051000000101" }],
  appliesTo: { ...ADULTS, pregnant: false },
  window: WINDOW,
  rows: [
    vitalRow("respiration_rate", "RESP_RATE", POINTS.RESP_RATE),
    SPO2,
    OXYGEN_ROW,
    vitalRow("systolic_bp", "SYSTOLIC_BP", POINTS.SYSTOLIC_BP),
    vitalRow("pulse", "HEART_RATE", POINTS.HEART_RATE),
    consciousnessRow(NOT_ALERT_POINTS),
    vitalRow("temperature", "TEMPERATURE", POINTS.TEMPERATURE),
  ],
});

/** When the oxygen entry expires, scale 2 falls back to its air row. The points lost by that are no recovery. */
function pointsLostWithOxygen(chart: Chart, now: number): number {
  if (!isOnScale2(chart)) return 0;
  const windowMs = lengthOf(WINDOW, chart.windows);
  const pointsOf = (row: TableRow): number => row.part(chart, now, windowMs).points ?? 0;
  return pointsOf(OXYGEN_ROW) === OXYGEN_POINTS ? pointsOf(SPO2_SCALE_2_OXYGEN) - pointsOf(SPO2) : 0;
}

export const NEWS2: ScoreDefinition = {
  ...TABLE,
  trackers: [gcsTracker, sedationTracker],
  compute(chart, now, context) {
    const sum = TABLE.compute(chart, now, context);
    const lost = pointsLostWithOxygen(chart, now);
    return withRisk(
      NEWS2_LIMITS,
      lost ? { ...sum, totalWithExpired: (sum.totalWithExpired ?? 0) + lost } : sum,
    );
  },
  alert: withConsciousnessSteps(
    CONFUSED,
    alertByRisk(NEWS2_LIMITS, (risk) => RESPONSE[risk]),
  ),
  primary: { interval: intervalByRisk, riskFrom: riskFrom(NEWS2_LIMITS), vitalPoints: NEWS2_POINTS },
};
