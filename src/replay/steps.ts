import { type MovementStep, NO_LINE, type Row } from "./rows.js";

/** A step is the observations of one instant, or one movement. */
export type Step =
  { readonly at: number; readonly rows: readonly Row[]; readonly movement?: undefined } | MovementStep;

export interface Stay {
  /** The encounter's id or, where the file gives none, the patient's id or "ward/bed". */
  readonly name: string;
  readonly hasEncounterId: boolean;
  readonly steps: readonly Step[];
  readonly patientId: string | undefined;
  /** These are the patient's other stays that a discharge may link to this one. */
  readonly neighbours: readonly Stay[];
}

/** Within an instant, a patient arrives, then is observed, then leaves. An effect may need the readings that began the stay. */
function rankWithinInstant(step: Step): number {
  if (step.movement === undefined) return 1;
  const isLast =
    ["discharge", "cancel-discharge", "cancel-admit"].includes(step.movement.kind) || step.movement.died;
  return isLast || (step.isEffect && step.line === NO_LINE) ? 2 : 0;
}

export function inTimeOrder(a: Step, b: Step): number {
  return a.at - b.at || rankWithinInstant(a) - rankWithinInstant(b);
}
