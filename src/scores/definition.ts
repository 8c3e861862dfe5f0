import type { Chart } from "../clinical/chart/chart.js";
import type { ByCode, Points } from "../clinical/chart/newest.js";
import type { Tracker } from "../clinical/chart/tracker.js";
import type { WindowSetting } from "../clinical/chart/windows.js";
import type { Code } from "../clinical/codes/codes.js";
import type { InputBands } from "./bands.js";
import type { Patient, Population, StayFacts } from "./population.js";
import type { AlertOptions, Rule, ScoredPatient, Verdict } from "./rule.js";
import { findScore, type Part, type Score, type ScoreResult } from "./score.js";

/**
 * A definition holds all that is particular to one score. The rest of the service works from a list of these,
 * and names none.
 */
export interface ScoreDefinition {
  /** This is its name in the policy and in every output, which is also the name of its alert's rule. */
  readonly name: string;
  readonly label: string;
  /** This is what it is called outside the hospital, if the label would not be understood there. */
  readonly fullName?: string;
  /**
   * This names the release that added it, unless that was the first. A hospital's own score may have the same
   * name, and wins.
   */
  readonly since?: string;
  /** These are its codes in standard terminologies. */
  readonly codings?: readonly Coding[] | undefined;
  readonly appliesTo: Population;
  /** Its bands change at these ages, so a patient is scored again on reaching each. */
  readonly ageLimits?: readonly number[];

  /** Readings of these codes can change the score or its alert. */
  readonly inputs: readonly Code[];
  /** It adds these windows to the policy. */
  readonly windows?: readonly WindowSetting[];
  /** These trackers remember what it needs beyond the newest readings. */
  readonly trackers?: readonly Tracker<unknown>[];

  /** Its parts can have these names, in this order. */
  readonly partNames: readonly string[];
  /** Puts in words a part that has no points. */
  describePart?(part: Part): string | undefined;
  /** Only a score that adds up the rows of a table has these. */
  readonly rows?: readonly RowDescription[];
  /** The total is shown with this many decimals. The default is none. */
  readonly decimals?: number;
  readonly worse: "higher" | "lower";
  /** A well patient has this total. It is undefined if no total is the best one. */
  readonly bestTotal: number | undefined;

  compute(chart: Chart, now: number, context: ScoreContext): ScoreResult;
  /** Returns when time alone may next raise the total. The expiry of its parts is watched without this. */
  nextRiseAt?(chart: Chart, now: number): number;

  /** A score that has no alert is only shown. */
  readonly alert: ScoreAlert | undefined;
  /** Only a score that can be a patient's primary one has this. Its results then have a risk. */
  readonly primary?: PrimaryScore | undefined;
}

export interface RowDescription {
  /** This is the name of its part. */
  readonly name: string;
  readonly inputs: readonly Code[];
  /** If these are left out, the board draws no bands behind the row's readings. */
  readonly bands?: readonly InputBands[];
}

export interface ScoreContext {
  readonly patient: Patient;
  readonly stay: StayFacts;
  /** These are the scores that come before this one in the policy's list, which include any that it reads. */
  readonly earlier: readonly Score[];
}

export interface Coding {
  readonly system: string;
  readonly code: string;
}

export const LOINC = "http://loinc.org";
export const SNOMED_CT = "http://snomed.info/sct";

export interface ScoreAlert extends AlertOptions {
  verdict(score: Score, patient: ScoredPatient): Verdict;
}

export interface PrimaryScore {
  /** Returns the key, in the policy's `schedule`, of the time until the next set of observations is due. */
  interval(result: ScoreResult, context: IntervalContext): string;
  /** It adds these keys to `schedule`. */
  readonly intervals?: readonly WindowSetting[];
  /** Each set must have these signs. The default is pulse, breaths, systolic pressure and SpO2. */
  readonly setCodes?: readonly Code[] | undefined;
  /** This gives the lowest total of each of these risks, where that is the same for every patient. */
  readonly riskFrom?: Readonly<Record<"medium" | "high", number | undefined>> | undefined;
  /** Its points for each vital sign are used to choose the worse of two readings of one instant. */
  readonly vitalPoints?: ByCode<Points>;
  /** A trend that ends at such a value pages, although the score gives it no points. */
  pagesForTrendTo?(code: Code, value: number): boolean;
}

/** A score may go by these, as well as by its result, in choosing the next interval. */
export interface IntervalContext {
  readonly chart: Chart;
  readonly now: number;
  readonly context: ScoreContext;
  /** This was its total at the set before the newest. */
  readonly previous: number | undefined;
}

/** In the usual schedule, each risk has its interval, and a total of 0 has a longer one. */
export function intervalByRisk({ totalWithExpired, riskWithExpired = "low" }: ScoreResult): string {
  return totalWithExpired === 0 ? "zero" : riskWithExpired.replace("-", "_");
}

/** Returns the rule that raises a score's alert, if it has one. */
export function ruleOfScore({ name, inputs, alert }: ScoreDefinition): Rule | undefined {
  return (
    alert && {
      ...alert,
      name,
      codes: inputs,
      scores: [name],
      verdict: (patient) => alert.verdict(findScore(patient.scores.all, name) as Score, patient),
    }
  );
}

export function intervalSetting(name: string, usual: string, purpose = ""): WindowSetting {
  return { name, usual, purpose, shortest: "1s", longest: "24h" };
}

/** This is the setting, under the score's own name, of how long each of its inputs counts. */
export function inputWindow(name: string, usual = "4h", shortest = "5m"): WindowSetting {
  return { name, purpose: "how long an input counts", usual, shortest, longest: "24h" };
}
