/** These are the parts of an encounter's record that follow its monitors. */

import type { Observation } from "../clinical/codes/check-input.js";
import type { Code } from "../clinical/codes/codes.js";

/** A signal is the stream of samples of one code from one monitor. */
export interface Signal {
  readonly code: Code;
  readonly source: string;
  /** Every sample from `since` to `until` is stored, and none after. */
  readonly since: number;
  readonly until: number;
  /** The last usable sample ended at this time. */
  readonly usableAt: number;
  readonly ready: boolean;
  /**
   * The signal has been no longer than two spot checks in a row, so its end raises no alert for a lost
   * signal.
   */
  readonly isBrief?: true | undefined;
  /**
   * When samples are released for routing, the medians up to this time are kept. They must not be stored
   * again if routing brings those samples back.
   */
  readonly mediansKeptUntil?: number | undefined;
  /** Staff last ended this monitoring at this time. */
  readonly endedAt?: number | undefined;
}

/** This is the newest value of a monitor's stream, or one that may turn out to begin a stream. */
export interface MonitorValue {
  readonly observation: Omit<Observation, "correction">;
  readonly viaBed: boolean;
  /** Its sample would begin at this time, which is after its own if another value had the same. */
  readonly start: number;
  readonly dueAt: number;
  /** It has been stored as a reading, and is kept only so that a value which follows it is known to be streamed. */
  readonly isJudged?: true | undefined;
}

/**
 * This alert for a lost signal has not paged, because another patient's page told the ward of the same
 * silence.
 */
export interface SharedPage {
  readonly alertId: string;
  readonly since: number;
  readonly checkAt: number;
  /** The last check found the other patient's page. */
  readonly wasFound: boolean;
}

/** Returns when the last usable sample of a code ended, or -Infinity if no signal has that code. */
export function lastUsableAt(signals: readonly Signal[], code: Code): number {
  let at = -Infinity;
  for (const signal of signals) if (signal.code === code) at = Math.max(at, signal.usableAt);
  return at;
}
