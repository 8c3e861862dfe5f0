/** A rule says whether a condition holds. It knows nothing of alerts, acknowledgements or people. */

import type { Chart } from "../clinical/chart/chart.js";
import type { Tracker } from "../clinical/chart/tracker.js";
import { type Code, definitionOf } from "../clinical/codes/codes.js";
import type { Reading } from "../clinical/reading.js";
import type { Patient, Population, StayFacts } from "./population.js";
import type { Part, Score, Scores } from "./score.js";

export type Severity = "warning" | "critical";

export function rank(severity: Severity | undefined): number {
  return severity === undefined ? 0 : severity === "warning" ? 1 : 2;
}

export interface Evidence {
  /** This is empty where the parts of `score` hold all the readings. */
  readonly readings: readonly Reading[];
  readonly score?: Score | undefined;
  readonly limit?: number | undefined;
}

export function readingsOf({ readings, score }: Evidence): readonly Reading[] {
  return score && readings.length === 0 ? readingsIn(score.parts) : readings;
}

export function readingsIn(parts: readonly Part[]): Reading[] {
  return [...new Set(parts.flatMap((part) => part.readings))];
}

/** An extent says how bad a condition is, so that a worse one can be told from the same one again. */
export interface Extent {
  /** Higher is worse. */
  readonly measure: number;
  /**
   * A flag names one way of being bad, such as a part of a score that is at its worst. A new flag is worse,
   * whatever the measure.
   */
  readonly flags: readonly string[];
  /**
   * These are further measures, each scaled so that a rise of 1 is worse. One that appears for the first time
   * is worse too.
   */
  readonly scales?: Readonly<Record<string, number>> | undefined;
}

export const NO_FLAGS: readonly string[] = [];

/** These findings have a level of their own in the policy, whichever rule they belong to. */
export const SPECIAL_CASES = [
  "no_pulse",
  "no_breathing",
  "maternity_high_news2",
  "maternity_raised_pressure",
] as const;
export type SpecialCase = (typeof SPECIAL_CASES)[number];

/** The condition is shown, but is not yet worth a page. */
export type Hold = "grace" | "no-points";

/** A rule's condition holds. The alert lifecycle decides whether anyone is told. */
export interface Finding extends Extent {
  readonly severity: Severity;
  /** A rise in `measure` of this much counts as worse. */
  readonly step: number;
  readonly message: string;
  readonly evidence: Evidence;
  readonly specialCase?: SpecialCase | undefined;
  readonly heldBack?: Hold | undefined;
}

export interface Verdict {
  /** The finding is what holds on valid inputs. Alerts open and worsen on this. */
  readonly finding: Finding | undefined;
  /**
   * This is the severity if expired readings still count. An alert cannot drop below it, so expiry is never
   * taken for recovery.
   */
  readonly lingering: Severity | undefined;
  /** This says why the rule has stopped applying, which ends its warning without being a recovery. */
  readonly ended?: string | undefined;
  /** A reading of this time bears out `lingering` without being a finding of that severity. It counts as a recheck. */
  readonly confirmedAt?: number | undefined;
}

export const ALL_CLEAR: Verdict = { finding: undefined, lingering: undefined };

/** This is all that the alert of a score, or a hospital's rule, may know of a patient. */
export interface ScoredPatient {
  readonly chart: Chart;
  readonly scores: Scores;
  readonly record: StayFacts;
  readonly settings: {
    readonly patient: Patient;
    readonly scores: readonly { readonly name: string; readonly alert: AlertOptions | undefined }[];
    readonly vitalAlertMs: number;
    readonly labAlertMs: number;
    readonly rulesOff: ReadonlySet<string>;
    readonly silentRules: ReadonlySet<string>;
  };
  readonly now: number;
}

/** These are the ways in which a rule's alert differs from the usual one. */
export interface AlertOptions {
  /** The condition is slow to change, so an acknowledged warning notifies again only if it worsens. */
  readonly quietOnceAcknowledged?: boolean | undefined;
  /** It comes and goes as its windows move on, so one that comes back no worse than was lately acknowledged does not page. */
  readonly returnsQuietly?: boolean | undefined;
  /** Most readings bear on the rule, so one that leaves the message as it was makes no event. */
  readonly updatesOnlyOnChange?: boolean | undefined;
  /** It alerts from this level of consciousness, even if nothing else is wrong. */
  readonly consciousnessFrom?: number | undefined;
  /**
   * Each gives the codes whose later readings in the same request must be added to the chart before the rule
   * can be judged.
   */
  readonly waitsFor?: readonly ((chart: Chart) => readonly Code[])[] | undefined;
}

export interface Rule<View = ScoredPatient> extends AlertOptions {
  readonly name: string;
  /** A reading of any of these codes has the rule judged again. */
  readonly codes: readonly Code[];
  /** It reads the scores with these names. It is not judged while one of them has failed. */
  readonly scores?: readonly string[];
  readonly appliesTo?: Population | undefined;
  /**
   * This names the release that added it, unless that was the first. A hospital's own rule may have the same
   * name, and wins.
   */
  readonly since?: string;
  readonly trackers?: readonly Tracker<unknown>[];
  /** A threshold names its code here, because a monitor's samples are judged against it too. */
  readonly limitOf?: Code;
  verdict(patient: View): Verdict;
}

/** Returns whether a reading is recent enough to alert. An older one is only recorded. */
export function isInTimeToAlert(
  code: Code,
  at: number,
  { settings, now }: Pick<ScoredPatient, "settings" | "now">,
): boolean {
  return now - at < (definitionOf(code).kind === "lab" ? settings.labAlertMs : settings.vitalAlertMs);
}
