import type { Chart } from "../clinical/chart/chart.js";
import type { ByCode, Points } from "../clinical/chart/newest.js";
import type { Tracker } from "../clinical/chart/tracker.js";
import type { WindowSetting } from "../clinical/chart/windows.js";
import type { Code } from "../clinical/codes/codes.js";
import type { InputBands } from "./bands.js";
import type { Patient, Population, StayFacts } from "./population.js";
import type { AlertOptions, Rule, ScoredPatient, Verdict } from "./rule.js";
import { findScore, type Part, type Score, type ScoreResult } from "./score.js";

/** All that is particular to one score. The rest of the service works from a list of these, and names none. */
export interface ScoreDefinition {
  /** Its name in the policy and in every output, which is also the name of its alert's rule. */
  readonly name: string;
  readonly label: string;
  /** What it is called outside the hospital, where the label is too short to say. */
  readonly fullName?: string;
  /** The release that added it, unless that was the first. A hospital's own score may have the same name, and wins. */
  readonly since?: string;
  /** Its codes in standard terminologies. */
  readonly codings?: readonly Coding[] | undefined;
  readonly appliesTo: Population;
  /** The ages at which its bands change. */
  readonly ageLimits?: readonly number[];

  /** The codes whose readings can change it or its alert. */
  readonly inputs: readonly Code[];
  /** The windows that it adds to the policy. */
  readonly windows?: readonly WindowSetting[];
  /** What it needs the chart to remember, beyond the newest readings. */
  readonly trackers?: readonly Tracker<unknown>[];

  /** The names that its parts can have, in order. */
  readonly partNames: readonly string[];
  /** A part that has no points, in words. */
  describePart?(part: Part): string | undefined;
  /** Present if it adds up the rows of a table. */
  readonly rows?: readonly RowDescription[];
  /** Default: none. */
  readonly decimals?: number;
  readonly worse: "higher" | "lower";
  /** The total of a well patient. Undefined if no total is the best one. */
  readonly bestTotal: number | undefined;

  compute(chart: Chart, now: number, context: ScoreContext): ScoreResult;
  /** When time alone may next raise the total. The expiry of its parts is watched without this. */
  nextRiseAt?(chart: Chart, now: number): number;

  /** Undefined if it is only shown. */
  readonly alert: ScoreAlert | undefined;
  /** Present if it can be a patient's primary score. Its results then have a risk. */
  readonly primary?: PrimaryScore | undefined;
}

export interface RowDescription {
  /** The name of its part. */
  readonly name: string;
  readonly inputs: readonly Code[];
  /** Left out, the board draws no bands behind the row's readings. */
  readonly bands?: readonly InputBands[];
}

export interface ScoreContext {
  readonly patient: Patient;
  readonly stay: StayFacts;
  /** The scores that come before this one in the policy's list, which include any that it reads. */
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
  /** The key, in the policy's `schedule`, of the time until the next set of observations is due. */
  interval(result: ScoreResult, context: IntervalContext): string;
  /** The keys that it adds to `schedule`. */
  readonly intervals?: readonly WindowSetting[];
  /** The signs that each set must have. Default: pulse, breaths, systolic pressure and SpO2. */
  readonly setCodes?: readonly Code[] | undefined;
  /** The lowest total of each of these risks, where that is the same for every patient. */
  readonly riskFrom?: Readonly<Record<"medium" | "high", number | undefined>> | undefined;
  /** The points that it gives to each vital sign, for choosing the worse of two readings of one instant. */
  readonly vitalPoints?: ByCode<Points>;
  /** A trend that ends at such a value pages, although the score gives it no points. */
  pagesForTrendTo?(code: Code, value: number): boolean;
}

/** What, beside its result, a score may go by in choosing the next interval. */
export interface IntervalContext {
  readonly chart: Chart;
  readonly now: number;
  readonly context: ScoreContext;
  /** Its total at the set before the newest. */
  readonly previous: number | undefined;
}

/** The usual schedule: each risk has its interval, and a total of 0 has a longer one. */
export function intervalByRisk({ totalWithExpired, riskWithExpired = "low" }: ScoreResult): string {
  return totalWithExpired === 0 ? "zero" : riskWithExpired.replace("-", "_");
}

/** The rule that raises a score's alert. */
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
