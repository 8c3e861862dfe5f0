import type { Code } from "../../../clinical/codes/codes.js";
import { primaryOf } from "../../../scores/score.js";
import type { PatientView } from "./patient-rule.js";

/**
 * Returns the points that the patient's primary score now gives for a vital sign, or undefined if there is no
 * such score.
 */
export function primaryPointsFor(code: Code, { scores }: PatientView): number | undefined {
  const primary = primaryOf(scores);
  if (primary === undefined || primary.failed) return undefined;
  return primary.parts.find(({ readings }) => readings.some((reading) => reading.code === code))?.points ?? 0;
}
