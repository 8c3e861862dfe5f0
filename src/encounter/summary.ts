import type { Severity } from "../scores/rule.js";
import type { Risk } from "../scores/score.js";

/** The key is the score's name. A score that has no total is left out. */
export type Totals = Readonly<Record<string, number | undefined>>;

/** The board is filtered and ordered by the summary, which holds the figures that were last announced. */
export interface Summary {
  totals: Totals;
  totalsWithExpired: Totals;
  /** This names the primary score, to which `risk` and `riskWithExpired` belong. */
  primary?: string | undefined;
  risk?: Risk | undefined;
  riskWithExpired?: Risk | undefined;
  /** This is the key, in the policy's schedule, of the time between sets. */
  interval?: string | undefined;
  /**
   * For a patient who is also on a monitor, the charted readings alone make the next set due at this time.
   */
  chartedDueAt?: number | undefined;
  chartedInterval?: string | undefined;
  nextSetDueAt?: number | undefined;
  /** This is the key of the interval that made the next set due at that time. */
  dueBy?: string | undefined;
  /** This is the severity of the most severe open alert. */
  severity?: Severity | undefined;
  unacknowledgedSince?: number | undefined;
}

/** Every key is there from the start, so that all summaries have one shape and are quick to copy. */
export function emptySummary(): Summary {
  return {
    totals: {},
    totalsWithExpired: {},
    primary: undefined,
    risk: undefined,
    riskWithExpired: undefined,
    interval: undefined,
    chartedDueAt: undefined,
    chartedInterval: undefined,
    nextSetDueAt: undefined,
    dueBy: undefined,
    severity: undefined,
    unacknowledgedSince: undefined,
  };
}
