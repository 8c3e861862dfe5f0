import { MINUTE_MS, SECOND_MS } from "../clinical/time.js";

/** Tests shorten these. All are real time, except `staleAfterMs`, which is on the clinical clock. */
export const TIMINGS = {
  /** One attempt may take this long. */
  attemptMs: 10 * SECOND_MS,
  /** The time between attempts starts at the first of these, and doubles up to the second. */
  firstRetryMs: SECOND_MS,
  longestRetryMs: 20 * SECOND_MS,
  /** A receiver's request for a pause is granted up to this, so that attempts are never 30 seconds apart. */
  longestPauseMs: 29 * SECOND_MS,
  /** A receiver that has taken nothing for this long is failing, and a page that has waited this long is stuck. */
  failingAfterMs: 15 * SECOND_MS,
  /** A message of this age is sent only if it still matters. */
  staleAfterMs: MINUTE_MS,
  /** A receiver that has been sent nothing for this long is checked. */
  checkMs: 20 * SECOND_MS,
  refreshMs: MINUTE_MS,
  /** Coverage is worked out, and progress is saved, this often. */
  tickMs: 250,
};

export type Timings = Readonly<typeof TIMINGS>;
