/**
 * This file compiles a hospital's CEL expressions. Only arithmetic, comparisons and logic are taken. With no
 * functions, loops or patterns, the cost of an expression follows its length, and none can hang a replica.
 */

import { type ASTNode, Environment, ParseError, type ParseResult } from "@marcbachmann/cel-js";
import { ACVPU_LETTERS } from "../../clinical/codes/codes.js";
import { showUnit } from "../../clinical/codes/units.js";
import { DefinitionError } from "./definition-error.js";
import type { Moment, Value, Variable } from "./variables.js";

export const MAX_EXPRESSION_LENGTH = 1000;
const MAX_TERMS = 100;
const MAX_DEPTH = 20;
/** Inputs whose readings disagree are tried in every combination, up to this many. */
const MAX_COMBINATIONS = 16;

const LIMITS = { maxAstNodes: MAX_TERMS, maxDepth: MAX_DEPTH };
const NO_RESULTS: readonly unknown[] = [];
const PARSER = new Environment({ limits: LIMITS });

/** Gives the variable of that name, or throws a DefinitionError. */
export type FindVariable = (name: string) => Variable;

/** With `withExpired`, what has expired still counts. */
type Evaluate<Result> = (moment: Moment, withExpired: boolean) => Result;

export interface Expression<Result> {
  readonly variables: readonly Variable[];
  /** This counts its names, numbers and operators, by which the policy limits the cost of expressions. */
  readonly terms: number;
  readonly evaluate: Evaluate<Result>;
}

export interface Condition extends Expression<boolean> {
  /** These are the sides of each "||" in it. One that comes true while another already was is a worsening. */
  readonly alternatives: readonly Evaluate<boolean>[];
}

function alternativesIn(node: ASTNode, isSide = false): ASTNode[] {
  if (node.op === "||") return node.args.flatMap((side) => alternativesIn(side, true));
  return isSide ? [node] : node.op === "&&" ? node.args.flatMap((side) => alternativesIn(side)) : [];
}

/** It holds if the inputs that are there make it true, as one side of "||" can. */
export function compileCondition(source: string, find: FindVariable): Condition {
  const { ast, names, terms } = check(source, "bool", find);

  function canBe(node: ASTNode, wanted: boolean): Evaluate<boolean> {
    if (node.op === "!_") return canBe(node.args, !wanted);
    if (node.op === "&&" || node.op === "||") {
      const [left, right] = [canBe(node.args[0], wanted), canBe(node.args[1], wanted)];
      return (node.op === "&&") === wanted
        ? (moment, withExpired) => left(moment, withExpired) && right(moment, withExpired)
        : (moment, withExpired) => left(moment, withExpired) || right(moment, withExpired);
    }
    const results = resultsOf(sourceOf(node), find);
    return (moment, withExpired) => results(moment, withExpired).includes(wanted);
  }
  return {
    variables: names.map(find),
    terms,
    evaluate: canBe(ast, true),
    alternatives: alternativesIn(ast).map((node) => canBe(node, true)),
  };
}

/** A node's range leaves out brackets at its ends. The library's `serialize` is no help: it drops those of a - (b - c). */
function sourceOf({ input, start, end }: ASTNode): string {
  const text = input.slice(start, end);
  let [depth, lowest] = [0, 0];
  for (const character of text.replace(/\/\/.*/g, "")) {
    depth += Number(character === "(") - Number(character === ")");
    lowest = Math.min(lowest, depth);
  }
  return "(".repeat(-lowest) + text + ")".repeat(depth - lowest);
}

/** It gives no number while it lacks an input, and more than one where readings disagree. */
export function compileFormula(source: string, find: FindVariable): Expression<readonly number[]> {
  const { names, terms } = check(source, "double", find);
  return {
    variables: names.map(find),
    terms,
    evaluate: resultsOf(source, find) as Evaluate<readonly number[]>,
  };
}

/** The library reports a missing variable by throwing, which is slow, so it is called only with all of them. */
function resultsOf(source: string, find: FindVariable): Evaluate<readonly unknown[]> {
  const program = compile(source, find);
  // A program that has been checked does not check its types again at each call.
  program.check();
  const used = namesIn(program.ast).map((name) => ({ name, variable: find(name) }));
  const context = new Map<string, Value>();
  return (moment, withExpired) => {
    let alternatives: Map<string, Value>[] | undefined;
    for (const { name, variable } of used) {
      const operand = variable.read(moment);
      const value = withExpired ? operand.withExpired : operand.value;
      if (value === undefined) return NO_RESULTS;
      context.set(name, value);
      const { other } = operand;
      if (other === undefined) continue;
      alternatives ??= [new Map()];
      if (alternatives.length < MAX_COMBINATIONS)
        alternatives.push(...alternatives.map((each) => new Map(each).set(name, other)));
    }
    return alternatives?.map((each) => program(new Map([...context, ...each]))) ?? [program(context)];
  };
}

function check(
  source: string,
  type: "bool" | "double",
  find: FindVariable,
): { ast: ASTNode; names: string[]; terms: number } {
  const ast = parse(source);
  const nodes = nodesOf(ast);
  for (const node of nodes) {
    checkLiteral(node);
    checkComparison(node, find);
  }
  const names = namesIn(ast);
  if (names.length === 0) throw new DefinitionError("names no score or input");
  const result = compile(source, find).check();
  if (!result.valid)
    throw new DefinitionError(`has a wrong type: ${inPlainWords(result.error?.summary ?? "")}`);
  if (result.type !== type) {
    const wanted = type === "bool" ? "be true or false, as LACTATE > 2 is" : "give a number";
    throw new DefinitionError(
      `has a wrong type: it must ${wanted}, and this is ${inPlainWords(result.type ?? "")}`,
    );
  }
  return { ast, names, terms: nodes.length };
}

function parse(source: string): ASTNode {
  try {
    return PARSER.parse(source).ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    if (error.code === "limit_exceeded")
      throw new DefinitionError(
        `is past the limit of ${MAX_TERMS} terms, or of ${MAX_DEPTH} levels of nesting`,
      );
    const hint = /\b(and|or|not)\b|[^<>=!]=[^=]|[≤≥]/i.test(source)
      ? "; write &&, ||, !, ==, <= and >="
      : /\d\s*[a-z%°µ]/i.test(source)
        ? "; write numbers without their unit"
        : "";
    throw new DefinitionError(
      `is not valid CEL at character ${(error.range?.start ?? 0) + 1}: ${error.summary}${hint}`,
    );
  }
}

/** CEL keeps whole numbers and decimals apart, but a clinician writes `news2 == 5`, so every number becomes a decimal. */
function compile(source: string, find: FindVariable): ParseResult {
  const ast = parse(source);
  const environment = new Environment({ limits: LIMITS });
  for (const name of namesIn(ast)) environment.registerVariable(name, find(name).type);
  const inDecimals = nodesOf(ast)
    .filter(({ args }) => typeof args === "bigint")
    .sort((a, b) => b.start - a.start)
    .reduce((text, { start, end, args }) => `${text.slice(0, start)}${args}.0${text.slice(end)}`, source);
  return environment.parse(inDecimals);
}

function nodesOf(node: ASTNode): ASTNode[] {
  switch (node.op) {
    case "value":
    case "id":
      return [node];
    case "!_":
    case "-_":
      return [node, ...nodesOf(node.args)];
    case "call":
    case "rcall":
      throw new DefinitionError(`calls ${node.args[0]}(), and functions cannot be used`);
    case ".":
    case ".?":
    case "[]":
    case "[?]":
    case "map":
      throw new DefinitionError(
        "uses a field, an index or a map; only scores, inputs, arithmetic, comparisons and logic can be used",
      );
    default:
      return [node, ...node.args.flatMap(nodesOf)];
  }
}

function namesIn(ast: ASTNode): string[] {
  return [...new Set(nodesOf(ast).flatMap((node) => (node.op === "id" ? node.args : [])))];
}

/** A misspelt letter would make a rule that never holds, and nobody would know. */
function checkLiteral(node: ASTNode): void {
  if (node.op !== "value" || ["number", "bigint", "boolean"].includes(typeof node.args)) return;
  if (!(ACVPU_LETTERS as readonly unknown[]).includes(node.args)) {
    const written = node.input.slice(node.start, node.end);
    throw new DefinitionError(
      `has a wrong type: ${written} is neither a number nor one of ACVPU's letters "A", "C", "V", "P" and "U"`,
    );
  }
}

function checkComparison(node: ASTNode, find: FindVariable): void {
  if (
    node.op !== "<" &&
    node.op !== "<=" &&
    node.op !== ">" &&
    node.op !== ">=" &&
    node.op !== "==" &&
    node.op !== "!="
  )
    return;
  const isOrder = node.op !== "==" && node.op !== "!=";
  // CEL would order ACVPU's letters by the alphabet, which puts V after P and U.
  if (isOrder && node.args.some(({ op, args }) => op === "value" && typeof args === "string"))
    throw new DefinitionError(`has a wrong type: letters have no order; write ACVPU in ["P", "U"]`);
  if (isOrder && ["<", "<=", ">", ">="].includes(node.args[0].op))
    throw new DefinitionError("has a wrong type: comparisons cannot be chained; join two with &&");

  // A limit in another unit, such as 101 for a temperature, would make a rule that never holds, or always does.
  const name = node.args.find(({ op }) => op === "id")?.args as string | undefined;
  const limit = Number(node.args.find(({ op }) => op === "value")?.args);
  const possible = name === undefined ? undefined : find(name).possible;
  if (possible && (limit < possible.range[0] || limit > possible.range[1])) {
    const range = `${possible.range.join(" to ")} ${showUnit(possible.unit)}`.trim();
    throw new DefinitionError(`compares ${name} with ${limit}, which is outside its range of ${range}`);
  }
}

function inPlainWords(text: string): string {
  const words: Record<string, string> = { double: "a number", string: "a letter", bool: "true or false" };
  return text
    .replace("no such overload:", "cannot work out")
    .replace(/^Logical operator requires bool operands, got/, "&&, || and ! need comparisons, not")
    .replace(/'?\b(double|string|bool)\b'?/g, (_, type: string) => words[type] ?? type);
}
