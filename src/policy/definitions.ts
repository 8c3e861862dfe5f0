/** Joins the built-in inputs, scores and rules with a hospital's own. */

import type { Tracking } from "../clinical/chart/chart.js";
import type { Vocabulary } from "../clinical/codes/vocabulary.js";
import { BUILT_IN_RULES, BUILT_IN_SCORES } from "../scores/built-in.js";
import { ruleOfScore, type ScoreDefinition } from "../scores/definition.js";
import type { Rule } from "../scores/rule.js";
import { trackingFor } from "../scores/scoring.js";
import { compileCustom } from "./custom.js";
import type { Mistake } from "./mistake.js";
import { patternsOf, SWITCHABLE_RULES } from "./rules.js";
import type { PolicyDocument } from "./schema.js";
import { compileVocabulary } from "./vocabulary.js";

export interface Definitions {
  readonly vocabulary: Vocabulary;
  /** The built-in scores come before the hospital's. Each comes after any that it reads. */
  readonly scores: readonly ScoreDefinition[];
  readonly tracking: Tracking;
  /** The scores' alerts come first, then the built-in rules, and then the hospital's. */
  readonly rules: readonly Rule[];
  /** These are the names of the hospital's own scores and rules. */
  readonly customNames: ReadonlySet<string>;
  /** The policy can turn off or silence each of these rules. */
  readonly switchableRules: readonly string[];
  /** The policy's `alerts` can have these keys. */
  readonly rulePatterns: ReadonlySet<string>;
}

/** A definition with a mistake is left out, and the mistake is added to `mistakes`. */
export function compileDefinitions(
  document: PolicyDocument,
  mistakes: Mistake[] = [],
  builtInScores = BUILT_IN_SCORES,
): Definitions {
  const vocabulary = compileVocabulary(document, mistakes);
  const customNames = new Set(Object.keys({ ...document.scores, ...document.rules }));
  const builtIn = builtInScores.filter(({ name, since }) => since === undefined || !customNames.has(name));
  const custom = compileCustom(document, builtIn, vocabulary, mistakes);
  const scores = [...builtIn, ...custom.scores];
  const builtInRules = BUILT_IN_RULES.filter(({ name }) => !customNames.has(name));
  const rules = [...scores.flatMap((score) => ruleOfScore(score) ?? []), ...builtInRules, ...custom.rules];
  const switchableRules = [...rules.map(({ name }) => name), ...SWITCHABLE_RULES];
  return {
    vocabulary,
    scores,
    tracking: trackingFor([...builtInScores, ...custom.scores], BUILT_IN_RULES),
    rules,
    customNames,
    switchableRules,
    rulePatterns: new Set(switchableRules.flatMap(patternsOf)),
  };
}
