/** A hospital's own rule holds while its expression is true. */

import type { Population } from "../population.js";
import {
  ALL_CLEAR,
  type Finding,
  type Rule,
  readingsIn,
  type ScoredPatient,
  type Severity,
  type Verdict,
} from "../rule.js";
import { isValid } from "../score.js";
import type { Condition } from "./expression.js";
import { describeOperands, type Moment, waitsForOf } from "./variables.js";

export interface WrittenRule {
  readonly name: string;
  readonly when: Condition;
  readonly severity: Severity;
  readonly says: string;
  readonly appliesTo: Population;
}

type MomentOf = (patient: ScoredPatient) => Moment;

/** The rules of a policy are judged in turn on the same scores. They then get one moment, and share its operands. */
export function sharedMoments(): MomentOf {
  let last: Moment | undefined;
  return ({ chart, scores, settings, now }) => {
    if (last?.scores !== scores.all)
      last = { chart, scores: scores.all, now, vitalMs: settings.vitalAlertMs, labMs: settings.labAlertMs };
    return last;
  };
}

export function expressionRule(
  { name, when, severity, says, appliesTo }: WrittenRule,
  momentOf: MomentOf,
): Rule {
  const { variables, evaluate, alternatives } = when;
  const undecided: Verdict = { finding: undefined, lingering: severity };

  function findingAt(moment: Moment): Finding {
    const parts = variables.map((variable) => variable.explain(moment));
    const complete = parts.every(isValid);
    const score = { name, label: name, total: undefined, totalWithExpired: undefined, complete, parts };
    const evidence = { readings: readingsIn(parts.filter(isValid)), score };
    return {
      severity,
      measure: 0,
      step: 1,
      flags: alternatives.flatMap((holds, index) => (holds(moment, false) ? `${index}` : [])),
      message: `${says}: ${describeOperands(variables, parts)}`,
      evidence,
    };
  }

  return {
    name,
    appliesTo,
    codes: [...new Set(variables.flatMap(({ inputs }) => inputs))],
    scores: variables.flatMap(({ score }) => score?.name ?? []),
    waitsFor: waitsForOf(variables),
    verdict(patient) {
      const moment = momentOf(patient);
      if (evaluate(moment, false)) return { finding: findingAt(moment), lingering: severity };
      // Silence is not recovery, so every input that was ever measured must be current, and the rule false with the expired parts of scores too.
      let hasExpiredParts = false;
      for (const variable of variables) {
        const { value, withExpired, neverMeasured } = variable.read(moment);
        if (value === undefined && !neverMeasured) return undecided;
        hasExpiredParts ||= value !== withExpired;
      }
      return hasExpiredParts && evaluate(moment, true) ? undecided : ALL_CLEAR;
    },
  };
}
