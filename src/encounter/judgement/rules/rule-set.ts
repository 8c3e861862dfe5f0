import type { Code } from "../../../clinical/codes/codes.js";
import type { Reading } from "../../../clinical/reading.js";
import type { Definitions } from "../../../policy/definitions.js";
import type { Settings } from "../../../policy/settings.js";
import type { Cause } from "../alerts/lifecycle.js";
import type { PatientRule } from "./patient-rule.js";
import { THRESHOLD_RULES } from "./threshold.js";
import { TREND_RULES } from "./trend.js";
import { UNOBTAINABLE_RULES } from "./unobtainable.js";

/** The cause is "charted" if any charted reading affects the rule, and otherwise "monitor". */
export type AffectedRules = ReadonlyMap<PatientRule, Cause>;

const MAX_REMEMBERED_SETS = 1000;

const RULE_SETS = new WeakMap<Definitions, RuleSet>();

/** A rule set holds all the rules of one policy, and finds those that a set of readings affects. */
export class RuleSet {
  readonly all: readonly PatientRule[];
  readonly #numberOfCode = new Map<Code, number>();
  /** A hospital's sets come in a few combinations of codes, so each is worked out once. */
  readonly #affected = new Map<string, AffectedRules>();

  private constructor({ rules, vocabulary }: Definitions) {
    // A built-in limit would misread a hospital's own input of the same name, whose unit may differ.
    const ofCodes = [...UNOBTAINABLE_RULES, ...THRESHOLD_RULES, ...TREND_RULES].filter(
      ({ codes }) => !codes.some((code) => vocabulary.inputs.has(code)),
    );
    this.all = [...rules, ...ofCodes];
    for (const code of new Set(this.all.flatMap(({ codes }) => codes)))
      this.#numberOfCode.set(code, this.#numberOfCode.size + 1);
  }

  static of({ definitions }: Settings): RuleSet {
    let ruleSet = RULE_SETS.get(definitions);
    if (ruleSet === undefined) {
      ruleSet = new RuleSet(definitions);
      RULE_SETS.set(definitions, ruleSet);
    }
    return ruleSet;
  }

  named(name: string): PatientRule | undefined {
    return this.all.find((rule) => rule.name === name);
  }

  affectedBy(set: readonly Reading[]): AffectedRules {
    let key = "";
    for (const { code, monitor } of set)
      key += String.fromCharCode(2 * (this.#numberOfCode.get(code) ?? 0) + (monitor ? 1 : 0));
    let affected = this.#affected.get(key);
    if (affected === undefined) {
      if (this.#affected.size >= MAX_REMEMBERED_SETS) this.#affected.clear();
      affected = this.#find(set);
      this.#affected.set(key, affected);
    }
    return affected;
  }

  /** Limits are judged on a monitor's samples, and so not on its medians too. */
  #find(set: readonly Reading[]): AffectedRules {
    const causes = new Map<PatientRule, Cause>();
    for (const { code, monitor } of set) {
      for (const rule of this.all.filter(({ codes }) => codes.includes(code))) {
        if (!monitor) causes.set(rule, "charted");
        else if (!rule.limitOf && !causes.has(rule)) causes.set(rule, "monitor");
      }
    }
    return causes;
  }
}
