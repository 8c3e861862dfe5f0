/** Quick SOFA: Singer et al., Sepsis-3, JAMA 2016. It is a screen, not a diagnosis. */

import type { Bands } from "./bands.js";
import { inputWindow, type ScoreDefinition } from "./definition.js";
import { ADULTS } from "./population.js";
import { tableScore } from "./table-score.js";
import { consciousnessRow, pointsBy, vitalRow } from "./vital-rows.js";

/** Each pair is [up to and including, points]. */
// biome-ignore format: laid out as a table
const BANDS = {
  breaths:  [[21, 0], [Infinity, 1]],
  systolic: [[100, 1], [Infinity, 0]],
} as const satisfies Record<string, Bands>;

export const QSOFA: ScoreDefinition = tableScore({
  name: "qsofa",
  label: "qSOFA",
  appliesTo: ADULTS,
  window: inputWindow("qsofa", "30m", "1m"),
  rows: [
    vitalRow("respiration_rate", "RESP_RATE", pointsBy(BANDS.breaths)),
    vitalRow("systolic_bp", "SYSTOLIC_BP", pointsBy(BANDS.systolic)),
    consciousnessRow(1),
  ],
  alert: { warning: 2, says: "assess for infection and organ dysfunction" },
});
