/** Compiles a hospital's own scores and rules. */

import { Environment } from "@marcbachmann/cel-js";
import type { Code } from "../clinical/codes/codes.js";
import { ACVPU_LETTERS } from "../clinical/codes/codes.js";
import { allInputs, type CodeMeaning, findCode, type Vocabulary } from "../clinical/codes/vocabulary.js";
import { DefinitionError } from "../scores/custom/definition-error.js";
import {
  compileCondition,
  compileFormula,
  type Expression,
  type FindVariable,
} from "../scores/custom/expression.js";
import { expressionRule, sharedMoments } from "../scores/custom/expression-rule.js";
import { formulaScore } from "../scores/custom/formula-score.js";
import { inputVariable, readOnce, scoreVariable, type Variable } from "../scores/custom/variables.js";
import { writtenRow } from "../scores/custom/written-bands.js";
import { LOINC, type ScoreDefinition, SNOMED_CT } from "../scores/definition.js";
import type { Population } from "../scores/population.js";
import type { Rule } from "../scores/rule.js";
import { type TableRow, tableScore } from "../scores/table-score.js";
import { checkScoreEntry } from "./check-score.js";
import type { RuleEntry, ScoreEntry } from "./custom-schema.js";
import { parseDuration } from "./duration.js";
import type { Mistake } from "./mistake.js";
import { ALL_RULES, RULE_FAMILIES } from "./rules.js";
import type { PolicyDocument } from "./schema.js";

/** These two bound the work that one set of observations can cause, and the size of a patient's scores. */
const MAX_PARTS_IN_ALL = 120;
const MAX_TERMS_IN_ALL = 3000;

const USUAL_WINDOW = "4h";
const USUAL_FORMULA_DECIMALS = 1;

/** Scenario files and tables of scores put these keys beside the names of scores. */
const OUTPUT_KEYS = `alert alerts all at bed board duplicates encounter_id events held level
  news2_with_expired next_set next_set_due none notifications notifications_so_far observed_at oldest_vital patient_id peak
  policy_revision primary primary_peak primary_risk points_from pulse refused rejected remarks resp retracted sbp severity signal_ready
  sofa_by_organ spo2 stored temp ward ward_id`.split(/\s+/);

/** CEL has variables of its own, such as `map` and `type`, which no score can take the place of. */
const CEL = new Environment();

/** In an expression a hyphen is a minus sign, so a name is written there with an underscore in its place. */
function asIdentifier(name: string): string {
  return name.replaceAll("-", "_");
}

function populationOf(written: ScoreEntry["applies_to"] = {}): Population {
  const { from_age, under_age, pregnant, wards } = written;
  return { fromYears: from_age, underYears: under_age, pregnant, wardIds: wards?.map(String) };
}

/** Runs a part of a definition's compilation, and puts its mistake under that key. */
function under<Value>(path: readonly string[], compile: () => Value): Value {
  try {
    return compile();
  } catch (error) {
    throw error instanceof DefinitionError
      ? new DefinitionError(error.message, [...path, ...error.path])
      : error;
  }
}

/** A definition with a mistake is left out, and the mistake is added to `mistakes`. */
export function compileCustom(
  document: PolicyDocument,
  builtIn: readonly ScoreDefinition[],
  vocabulary: Vocabulary,
  mistakes: Mistake[],
): { scores: ScoreDefinition[]; rules: Rule[] } {
  const compiler = new Compiler(document, builtIn, vocabulary, mistakes);
  for (const name of Object.keys(document.scores ?? {})) compiler.score(name);
  const rules = Object.entries(document.rules ?? {}).flatMap(
    ([name, entry]) => compiler.rule(name, entry) ?? [],
  );
  return { scores: [...compiler.scores.values()].flatMap((score) => score ?? []), rules };
}

class Compiler {
  /**
   * Scores are in the order in which they were finished, so each follows those that it reads. One that has a
   * mistake is undefined.
   */
  readonly scores = new Map<string, ScoreDefinition | undefined>();
  /** These are the scores whose formulas are being compiled, outermost first. */
  readonly #underWay: string[] = [];
  readonly #identifiers = new Set<string>();
  readonly #variables = new Map<string, Variable>();
  readonly #momentOf = sharedMoments();
  #parts = 0;
  #terms = 0;

  constructor(
    private readonly document: PolicyDocument,
    private readonly builtIn: readonly ScoreDefinition[],
    private readonly vocabulary: Vocabulary,
    private readonly mistakes: Mistake[],
  ) {}

  score(name: string): ScoreDefinition | undefined {
    if (!this.scores.has(name)) {
      this.#underWay.push(name);
      const definition = this.#attempt("scores", name, () =>
        this.#compileScore(name, this.document.scores?.[name] ?? {}),
      );
      this.#underWay.pop();
      this.scores.set(name, definition);
    }
    return this.scores.get(name);
  }

  rule(name: string, { when, severity, says, applies_to }: RuleEntry): Rule | undefined {
    return this.#attempt("rules", name, () => {
      const condition = under(["when"], () => this.#counted(compileCondition(when, this.#findVariable)));
      return expressionRule(
        { name, when: condition, severity, says, appliesTo: populationOf(applies_to) },
        this.#momentOf,
      );
    });
  }

  #attempt<Value>(section: string, name: string, compile: () => Value): Value | undefined {
    try {
      this.#claim(name);
      return compile();
    } catch (error) {
      if (!(error instanceof DefinitionError)) throw error;
      this.mistakes.push({ path: [section, name, ...error.path], message: error.message });
      return undefined;
    }
  }

  #claim(name: string): void {
    const identifier = asIdentifier(name);
    const isColumnOf = (score: ScoreDefinition): boolean =>
      score.since === undefined &&
      ["risk", "complete", ...score.partNames].some((suffix) => name === `${score.name}_${suffix}`);
    if (this.builtIn.some((score) => score.name === name) || RULE_FAMILIES.includes(name))
      throw new DefinitionError("is the name of a built-in score or rule; choose another");
    if (
      OUTPUT_KEYS.includes(name) ||
      name === ALL_RULES ||
      name in Object.prototype ||
      this.builtIn.some(isColumnOf)
    )
      throw new DefinitionError("is a name that Wardwatch uses for something else; choose another");
    if (CEL.hasVariable(identifier))
      throw new DefinitionError("is a name that CEL uses for something else; choose another");
    if (this.#identifiers.has(identifier)) throw new DefinitionError("has the name of another score or rule");
    this.#identifiers.add(identifier);
  }

  #compileScore(name: string, entry: ScoreEntry): ScoreDefinition {
    checkScoreEntry(entry);
    const { label = name, loinc, snomed, parts = {}, formula, alert, window = USUAL_WINDOW } = entry;
    const codings = [
      ...(loinc ? [{ system: LOINC, code: loinc }] : []),
      ...(snomed ? [{ system: SNOMED_CT, code: snomed }] : []),
    ];
    const identity = { name, label, codings, appliesTo: populationOf(entry.applies_to) };
    const windowMs = parseDuration(window);
    const definition =
      formula === undefined
        ? tableScore({
            ...identity,
            window: windowMs,
            rows: this.#rowsOf(parts),
            alert: alert && { ...alert, anyPart: alert.any_part },
            canBePrimary: true,
          })
        : formulaScore({
            ...identity,
            windowMs,
            formula: under(["formula"], () => this.#counted(compileFormula(formula, this.#findVariable))),
            decimals: entry.decimals ?? USUAL_FORMULA_DECIMALS,
            worse: entry.worse ?? "higher",
            alert,
          });
    this.#parts += definition.partNames.length;
    if (this.#parts > MAX_PARTS_IN_ALL)
      throw new DefinitionError(
        `takes the policy past its limit of ${MAX_PARTS_IN_ALL} parts in all its scores`,
      );
    return definition;
  }

  #rowsOf(parts: NonNullable<ScoreEntry["parts"]>): TableRow[] {
    const seen = new Set<Code>();
    return Object.entries(parts).map(([input, bands]) =>
      under(["parts", input], () => {
        const meaning = this.#findInput(input);
        if (meaning === undefined) throw new DefinitionError(`is not a known input${this.#hintFor(input)}`);
        if (seen.has(meaning.code)) throw new DefinitionError(`scores ${meaning.code} a second time`);
        seen.add(meaning.code);
        return writtenRow(bands, meaning);
      }),
    );
  }

  /** An input goes by its own name. An alias could imply another unit than the one that is scored. */
  #findInput(name: string): CodeMeaning | undefined {
    const meaning = findCode(name, this.vocabulary);
    return meaning?.code === name ? meaning : undefined;
  }

  #hintFor(name: string): string {
    if ((ACVPU_LETTERS as readonly string[]).includes(name))
      return `; write a letter in quotes, as "${name}"`;
    const labelled = [...allInputs(this.vocabulary)].find(
      ([, { label }]) => label.toLowerCase() === name.toLowerCase(),
    );
    const meant =
      findCode(name, this.vocabulary)?.code ??
      labelled?.[0] ??
      this.#scoreNames().find((score) => score === name.toLowerCase());
    return meant && meant !== name
      ? `; write ${meant}`
      : "; `wardwatch codes` lists the built-in ones, and `inputs` adds a hospital's own";
  }

  #scoreNames(): string[] {
    return [...this.builtIn.map(({ name }) => name), ...Object.keys(this.document.scores ?? {})];
  }

  readonly #findVariable: FindVariable = (identifier) => {
    const variable = this.#variables.get(identifier) ?? readOnce(this.#newVariable(identifier));
    this.#variables.set(identifier, variable);
    return variable;
  };

  #newVariable(identifier: string): Variable {
    const input = this.#findInput(identifier);
    if (input) return inputVariable(input);
    const isNamed = (name: string): boolean => asIdentifier(name) === identifier;
    const name = this.#scoreNames().find(isNamed);
    if (name === undefined) {
      if (Object.keys(this.document.rules ?? {}).some(isNamed))
        throw new DefinitionError(
          `names the rule ${identifier}, and rules cannot be read, since that could make a cycle`,
        );
      throw new DefinitionError(
        `names ${identifier}, which is not a known score or input${this.#hintFor(identifier)}`,
      );
    }
    if (this.#underWay.includes(name)) {
      const cycle = [...this.#underWay.slice(this.#underWay.indexOf(name)), name];
      throw new DefinitionError(`makes a cycle: ${cycle.join(" reads ")}`);
    }
    const definition = this.builtIn.find((score) => score.name === name) ?? this.score(name);
    if (definition === undefined) throw new DefinitionError(`reads ${name}, which has a mistake of its own`);
    return scoreVariable(definition);
  }

  #counted<Compiled extends Expression<unknown>>(expression: Compiled): Compiled {
    this.#terms += expression.terms;
    if (this.#terms > MAX_TERMS_IN_ALL)
      throw new DefinitionError(
        `takes the policy past its limit of ${MAX_TERMS_IN_ALL} terms in all its expressions`,
      );
    return expression;
  }
}
