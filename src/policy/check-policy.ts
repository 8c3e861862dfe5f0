/** Reads policy text, and refuses nonsense with its line and path. */

import { quote } from "../clinical/input.js";
import { mapInSteps, runAtOnce, type Steps } from "../clinical/steps.js";
import { compileDefinitions, type Definitions } from "./definitions.js";
import { parseDuration } from "./duration.js";
import { isSection, type Merged, mergeLayers } from "./layers.js";
import { type Checked, checkShape, type Mistake, shapeMistakes, showMistake, within } from "./mistake.js";
import { placeMistakes } from "./places.js";
import type { Circumstances, Policy } from "./policy.js";
import { PERMANENT_RULES } from "./rules.js";
import { type Layer, layerSchema, ORDERED_LIMITS, type PolicyDocument, policySchema } from "./schema.js";
import { readYamlInSteps } from "./yaml.js";

/** A longer list would only hide the first mistakes, which are often the cause of the rest. */
const MAX_MISTAKES_SHOWN = 50;
/** This is several times the keys and values of every setting that there is. */
const MAX_PATIENT_VALUES = 5000;

/** Each first duration must be no longer than the second. */
const ORDERED_DURATIONS = [
  ["windows", "trend_shortest", "trend_longest"],
  ["signals", "extreme", "critical"],
  ["signals", "critical", "warning"],
  ["suppression", "usual", "longest"],
  ["escalation", "critical", "warning"],
  ["review", "usual", "longest"],
  ["schedule", "high", "medium"],
  ["schedule", "medium", "low"],
  ["schedule", "low_medium", "low"],
  ["schedule", "low", "zero"],
] as const;

export function readPolicy(text: string): Checked<PolicyDocument> {
  return runAtOnce(readPolicyInSteps(text));
}

export function* readPolicyInSteps(text: string): Steps<Checked<PolicyDocument>> {
  const read = yield* readYamlInSteps(text);
  if (read.mistakes) return read;
  yield;
  const candidate = withEmptySections(read.value.value, 3);
  yield;
  return yield* checkWith(candidate, read.value.withLines);
}

export function checkPolicy(candidate: unknown): Checked<PolicyDocument> {
  return runAtOnce(checkWith(candidate, (mistakes) => mistakes.map(showMistake)));
}

function* checkWith(
  candidate: unknown,
  show: (mistakes: readonly Mistake[]) => string[],
): Steps<Checked<PolicyDocument>> {
  const shape = yield* checkPolicyShape(candidate);
  const mistakes = shape.document ? yield* policyMistakes(shape.document) : shape.mistakes;
  if (shape.document && mistakes.length === 0) return { value: shape.document };
  const more = mistakes.length - MAX_MISTAKES_SHOWN;
  return {
    mistakes: [...show(mistakes.slice(0, MAX_MISTAKES_SHOWN)), ...(more > 0 ? [`and ${more} more`] : [])],
  };
}

/** The schema cannot pause, and a policy may have thousands of wards, so each ward is checked in a step of its own. */
export function* checkPolicyShape(
  candidate: unknown,
): Steps<{ readonly document?: PolicyDocument; readonly mistakes: Mistake[] }> {
  const parts =
    isSection(candidate) && isSection(candidate.wards)
      ? [
          { ...candidate, wards: {} },
          ...Object.entries(candidate.wards).map((ward) => ({ wards: Object.fromEntries([ward]) })),
        ]
      : [candidate];
  const document: PolicyDocument = {};
  const mistakes: Mistake[][] = [];
  for (const part of parts) {
    const { data, error } = policySchema.safeParse(part);
    if (error) mistakes.push(shapeMistakes(error.issues));
    else if (document.wards) Object.assign(document.wards, data.wards);
    else Object.assign(document, data);
    yield;
  }
  return mistakes.length > 0 ? { mistakes: mistakes.flat() } : { document, mistakes: [] };
}

/** YAML reads a heading whose lines are all commented out as null. Deeper down, null removes a limit. */
export function withEmptySections(value: unknown, depth: number): unknown {
  if (value === null) return {};
  if (depth === 0 || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key,
      withEmptySections(inner, depth === 3 && key !== "wards" ? 1 : depth - 1),
    ]),
  );
}

function* policyMistakes(document: PolicyDocument): Steps<Mistake[]> {
  const { hospital = {}, wards = {} } = document;
  const mistakes: Mistake[] = [];
  const definitions = compileDefinitions(document, mistakes);
  // A score that could not be compiled would be reported again wherever the settings name it.
  const unknownNames = mistakes.length > 0 ? () => [] : (layer: Layer) => nameMistakes(layer, definitions);
  const ofHospital = contradictions(mergeLayers([hospital]));
  const inherited = new Set(ofHospital.map(showMistake));
  const ofWards = yield* mapInSteps(Object.entries(wards), ([ward, layer]) => {
    const own = contradictions(mergeLayers([hospital, layer])).filter(
      (mistake) => !inherited.has(showMistake(mistake)),
    );
    return within(["wards", ward], [...unknownNames(layer), ...own]);
  });
  mistakes.push(...placeMistakes(document));
  return [
    ...mistakes,
    ...within(["hospital"], [...unknownNames(hospital), ...ofHospital]),
    ...ofWards.flat(),
  ];
}

export function* readPatientSettings(text: string): Steps<Checked<Layer>> {
  const read = yield* readYamlInSteps(text, MAX_PATIENT_VALUES);
  return read.mistakes ? read : checkShape(layerSchema, withEmptySections(read.value.value, 1));
}

/** Returns what would be wrong once a patient's settings are laid over their ward's. */
export function overrideMistakes(policy: Policy, circumstances: Circumstances): string[] {
  const unknown = nameMistakes(circumstances.override ?? {}, policy.definitions);
  // A ward's limit for adults may contradict one for a child's age, which is not the override's mistake.
  const inherited = contradictions(policy.merged({ ...circumstances, override: undefined })).map(showMistake);
  return [...unknown, ...contradictions(policy.merged(circumstances))]
    .map(showMistake)
    .filter((mistake) => !inherited.includes(mistake));
}

/** The schema cannot know these names, because the hospital's own scores and rules add to them. */
function nameMistakes(
  { alerts = {}, levels, primary }: Layer,
  { rulePatterns, scores }: Definitions,
): Mistake[] {
  const unknown = (path: string[], patterns: string[]): Mistake[] =>
    patterns
      .filter((pattern) => !rulePatterns.has(pattern))
      .map((pattern) => ({ path: [...path, pattern], message: "is not a known key" }));
  const withLevels = Object.keys(levels?.rules ?? {}).filter((rule) => !PERMANENT_RULES.includes(rule));
  const mistakes = [...unknown(["alerts"], Object.keys(alerts)), ...unknown(["levels", "rules"], withLevels)];
  const choices = scores.flatMap((score) => (score.primary ? score.name : []));
  if (primary !== undefined && !choices.includes(primary)) {
    const message = `${quote(primary)} is not a score with parts and an alert; choose from ${choices.join(", ")}`;
    mistakes.push({ path: ["primary"], message });
  }
  return mistakes;
}

export function contradictions(merged: Merged): Mistake[] {
  const mistakes: Mistake[] = [];
  const rows = [
    ...Object.entries(merged.limits).map(([name, limits]) => ({ path: ["limits", name], limits })),
    ...Object.entries(merged.child_limits).flatMap(([name, ages = {}]) =>
      Object.entries(ages).map(([age, limits]) => ({ path: ["child_limits", name, age], limits })),
    ),
  ];
  for (const { path, limits } of rows) {
    const set = ORDERED_LIMITS.flatMap((key) =>
      typeof limits?.[key] === "number" ? [{ key, value: limits[key] }] : [],
    );
    set.forEach((lower, index) => {
      const upper = set[index + 1];
      if (upper === undefined || lower.value < upper.value) return;
      const [blamed, other, relation] =
        lower.key === "critical_low" ? [upper, lower, "above"] : [lower, upper, "below"];
      const message = `${blamed.value} must be ${relation} ${other.key}, which is ${other.value}`;
      mistakes.push({ path: [...path, blamed.key], message });
    });
  }
  for (const [section, shorter, longer] of ORDERED_DURATIONS) {
    const durations: Record<string, unknown> = merged[section];
    if (parseDuration(String(durations[shorter])) > parseDuration(String(durations[longer]))) {
      const message = `${durations[shorter]} must not be longer than ${longer}, which is ${durations[longer]}`;
      mistakes.push({ path: [section, shorter], message });
    }
  }
  for (const [code, trend] of Object.entries(merged.trends)) {
    if (trend && (trend.away_from ?? trend.falling_to ?? null) === null) {
      const message = `needs away_from or falling_to; to turn it off, set alerts.trend:${code} to false`;
      mistakes.push({ path: ["trends", code], message });
    }
  }
  return mistakes;
}
