/** A hospital's own score can be worked out by a formula, such as the shock index. */

import type { ScoreAlert, ScoreDefinition } from "../definition.js";
import { ALL_CLEAR, NO_FLAGS, readingsIn, type Severity } from "../rule.js";
import { headline } from "../score-finding.js";
import type { Expression } from "./expression.js";
import { describeOperands, type Variable, waitsForOf } from "./variables.js";

/** A larger result comes from dividing by next to nothing, and is no total. */
const MAX_TOTAL = 1e9;
const TOLERANCE = 1e-9;

/** With only one limit, a total is worse once it has moved on by this share of the limit. */
const WORSENING_SHARE = 0.1;

export interface Formula extends Pick<ScoreDefinition, "name" | "label" | "codings" | "appliesTo" | "worse"> {
  readonly formula: Expression<readonly number[]>;
  readonly decimals: number;
  readonly windowMs: number;
  /** Each limit is met at that figure, and beyond it in the direction that is worse. */
  readonly alert:
    | {
        readonly warning?: number | undefined;
        readonly critical?: number | undefined;
        readonly says?: string | undefined;
      }
    | undefined;
}

export function formulaScore({ formula, windowMs, alert, ...identity }: Formula): ScoreDefinition {
  const { variables, evaluate } = formula;
  const stepsPerUnit = 10 ** identity.decimals;
  const sign = identity.worse === "higher" ? 1 : -1;

  function worstOf(results: readonly number[]): number | undefined {
    let worst = -Infinity;
    for (const result of results) if (Math.abs(result) < MAX_TOTAL) worst = Math.max(worst, sign * result);
    if (worst === -Infinity) return undefined;
    // The tolerance rounds a half towards worse despite floating-point noise, and adding zero turns -0 into 0.
    return (sign * Math.round(worst * stepsPerUnit + TOLERANCE)) / stepsPerUnit + 0;
  }

  return {
    ...identity,
    inputs: [...new Set(variables.flatMap(({ inputs }) => inputs))],
    partNames: variables.map(({ name }) => name),
    bestTotal: undefined,
    describePart: (part) => variables.find(({ name }) => name === part.name)?.describe(part),
    compute(chart, now, { earlier: scores }) {
      const moment = { chart, scores, now, vitalMs: windowMs, labMs: windowMs };
      const parts = variables.map((variable) => variable.explain(moment));
      const total = worstOf(evaluate(moment, false));
      const complete = total !== undefined && !parts.some(({ lowerBound }) => lowerBound);
      return { total, totalWithExpired: complete ? total : worstOf(evaluate(moment, true)), complete, parts };
    },
    alert: alert && {
      ...formulaAlert(alert, variables, sign, identity.decimals),
      waitsFor: waitsForOf(variables),
    },
  };
}

function formulaAlert(
  { warning, critical, says }: NonNullable<Formula["alert"]>,
  variables: readonly Variable[],
  sign: number,
  decimals: number,
): ScoreAlert {
  const meets = (total: number, limit: number | undefined): boolean =>
    limit !== undefined && sign * total >= sign * limit;
  const severityOf = (total: number): Severity | undefined =>
    meets(total, critical) ? "critical" : meets(total, warning) ? "warning" : undefined;
  const distance =
    warning !== undefined && critical !== undefined
      ? Math.abs(critical - warning) / 2
      : Math.abs(warning ?? critical ?? 0) * WORSENING_SHARE;
  const step = Math.max(distance, 10 ** -decimals);

  return {
    verdict(score) {
      const { total, totalWithExpired, parts } = score;
      // A formula that has no result, as when it divides by zero, has not recovered.
      const lingering = totalWithExpired === undefined ? "critical" : severityOf(totalWithExpired);
      const severity = total === undefined ? undefined : severityOf(total);
      if (total === undefined || severity === undefined)
        return lingering ? { finding: undefined, lingering } : ALL_CLEAR;
      const message = `${headline(score)}${says ? `, ${says}` : ""}: ${describeOperands(variables, parts)}`;
      const evidence = { readings: readingsIn(parts), score };
      return {
        finding: { severity, measure: sign * total, step, flags: NO_FLAGS, message, evidence },
        lingering,
      };
    },
  };
}
