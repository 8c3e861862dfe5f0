/** A table score adds up the points of its rows, and alerts when the total reaches a limit. */

import type { Chart } from "../clinical/chart/chart.js";
import type { Tracker } from "../clinical/chart/tracker.js";
import { lengthOf, type WindowSetting } from "../clinical/chart/windows.js";
import { CORE_VITALS } from "../clinical/codes/codes.js";
import {
  intervalByRisk,
  type PrimaryScore,
  type RowDescription,
  type ScoreAlert,
  type ScoreDefinition,
} from "./definition.js";
import { ALL_CLEAR, type Severity } from "./rule.js";
import { addParts, isValid, type Part, type Risk, type ScoreResult } from "./score.js";
import { describeInput, headline, scoreFinding, scoringParts } from "./score-finding.js";

/** Each row gives one part of the score. */
export interface TableRow extends RowDescription {
  readonly trackers?: readonly Tracker<unknown>[];
  part(chart: Chart, now: number, windowMs: number): Part;
  /** Writes the row's reading for an alert's message. The default is its code's label and its value. */
  describe?(part: Part): string;
}

/** Each limit is met from that figure upwards. */
export interface TableLimits {
  readonly warning?: number | undefined;
  readonly critical?: number | undefined;
  /** One row with this many points is a warning by itself. */
  readonly anyPart?: number | undefined;
}

export interface Table extends Pick<ScoreDefinition, "name" | "label" | "codings" | "appliesTo"> {
  /** A reading counts for this long, which is a setting of the policy or a fixed number of milliseconds. */
  readonly window: WindowSetting | number;
  readonly rows: readonly TableRow[];
  /** `says` tells staff what to do. */
  readonly alert?: (TableLimits & { readonly says?: string | undefined }) | undefined;
  /** If it can be primary, the alert's limits give its risk too. */
  readonly canBePrimary?: boolean;
}

export const SEVERITY_OF_RISK: Readonly<Record<Risk, Severity | undefined>> = {
  low: undefined,
  "low-medium": "warning",
  medium: "warning",
  high: "critical",
  emergency: "critical",
};

/** `highestPart` is the most points that any one part of the total has. */
function riskOf(limits: TableLimits, total: number | undefined, highestPart: number): Risk | undefined {
  const { warning = Infinity, critical = Infinity, anyPart = Infinity } = limits;
  if (total === undefined) return undefined;
  if (total >= critical) return "high";
  if (total >= warning) return "medium";
  return highestPart >= anyPart ? "low-medium" : "low";
}

export function riskFrom({ warning, critical }: TableLimits): PrimaryScore["riskFrom"] {
  return { medium: warning, high: critical };
}

export function withRisk(
  limits: TableLimits,
  { total, totalWithExpired, complete, parts }: ScoreResult,
): ScoreResult {
  let highestValid = 0;
  let highest = 0;
  for (const part of parts) {
    highest = Math.max(highest, part.points ?? 0);
    if (isValid(part)) highestValid = Math.max(highestValid, part.points ?? 0);
  }
  const risk = riskOf(limits, total, highestValid);
  const riskWithExpired = riskOf(limits, totalWithExpired, highest);
  return { total, totalWithExpired, complete, parts, risk, riskWithExpired };
}

/**
 * Makes an alert that follows the risk. Its message names the score, what to do, and the readings that add
 * points.
 */
export function alertByRisk(
  limits: TableLimits,
  advice: (risk: Risk) => string | undefined,
  describe: (part: Part) => string = describeInput,
): ScoreAlert {
  return {
    verdict(score) {
      if (limits.anyPart === undefined && riskOf(limits, score.totalWithExpired ?? 0, 0) === "low")
        return ALL_CLEAR;
      const { risk = "low", riskWithExpired = "low" } = score.riskWithExpired
        ? score
        : withRisk(limits, score);
      const severity = SEVERITY_OF_RISK[risk];
      const lingering = SEVERITY_OF_RISK[riskWithExpired];
      if (severity === undefined) return lingering ? { finding: undefined, lingering } : ALL_CLEAR;
      const parts = scoringParts(score);
      const flags = parts.flatMap(({ name, points = 0 }) =>
        points >= (limits.anyPart ?? Infinity) ? name : [],
      );
      const says = advice(risk);
      const message = `${headline(score)}${says ? `, ${says}` : ""}: ${parts.map(describe).join(", ")}`;
      return { finding: scoreFinding(severity, score, message, flags), lingering };
    },
  };
}

export function tableScore({ window, rows, alert, canBePrimary, ...identity }: Table): ScoreDefinition {
  const riskLimits = canBePrimary ? alert : undefined;
  const setCodes = CORE_VITALS.filter((code) => rows.some(({ inputs }) => inputs[0] === code));
  const describe = (part: Part): string =>
    (rows.find(({ name }) => name === part.name)?.describe ?? describeInput)(part);
  return {
    ...identity,
    inputs: [...new Set(rows.flatMap(({ inputs }) => inputs))],
    windows: typeof window === "number" ? [] : [window],
    trackers: rows.flatMap(({ trackers = [] }) => trackers),
    partNames: rows.map(({ name }) => name),
    rows,
    worse: "higher",
    bestTotal: 0,
    compute(chart, now) {
      const windowMs = typeof window === "number" ? window : lengthOf(window, chart.windows);
      const result = addParts(rows.map((row) => row.part(chart, now, windowMs)));
      return riskLimits ? withRisk(riskLimits, result) : result;
    },
    alert: alert && alertByRisk(alert, () => alert.says, describe),
    primary: riskLimits && {
      setCodes: setCodes.length > 0 ? setCodes : undefined,
      interval: intervalByRisk,
      riskFrom: riskFrom(riskLimits),
    },
  };
}
