/** Opens a policy that was checked when it was written, perhaps by another release. */

import { runAtOnce, type Steps } from "../clinical/steps.js";
import { checkPolicyShape, withEmptySections } from "./check-policy.js";
import { compileDefinitions } from "./definitions.js";
import { asDefaults, isSection } from "./layers.js";
import { type Mistake, showMistake } from "./mistake.js";
import { Policy } from "./policy.js";
import type { PolicyDocument } from "./schema.js";
import { readStoredYaml } from "./yaml.js";

export interface StoredPolicy {
  readonly revision: number;
  readonly yaml: string;
  /** This is the default policy that the revision was written under. It gives whatever `yaml` leaves out. */
  readonly defaults: string;
}

export interface OpenedPolicy {
  readonly policy: Policy;
  /** These are the settings that this release cannot use, each with its path and cause. */
  readonly ignored: readonly string[];
}

export function openStoredPolicy(stored: StoredPolicy): OpenedPolicy {
  return runAtOnce(openStoredPolicyInSteps(stored));
}

/** It never refuses, because a replica without a policy could take no readings. */
export function* openStoredPolicyInSteps({ revision, yaml, defaults }: StoredPolicy): Steps<OpenedPolicy> {
  const mistakes: Mistake[] = [];
  const document = yield* usablePartsOf(yaml, mistakes);
  const { hospital } = yield* usablePartsOf(defaults, mistakes);
  const policy = new Policy(revision, document, asDefaults(hospital));
  compileDefinitions(document, mistakes);
  return { policy, ignored: [...new Set(mistakes.map(showMistake))] };
}

export function readUsableParts(text: string): PolicyDocument {
  return runAtOnce(usablePartsOf(text, []));
}

/** Leaves out each setting that does not fit this release's schema, and adds it to `mistakes`. */
function* usablePartsOf(text: string, mistakes: Mistake[]): Steps<PolicyDocument> {
  let value: unknown;
  try {
    value = withEmptySections(yield* readStoredYaml(text), 3);
  } catch {
    mistakes.push({ path: [], message: "is not valid YAML" });
    return {};
  }
  for (;;) {
    yield;
    const { document, mistakes: found } = yield* checkPolicyShape(value);
    if (document) return document;
    mistakes.push(...found);
    // One is removed at a time, because another mistake may lie inside it, or may go with it.
    if (!remove(value, found[0]?.path ?? [])) return {};
  }
}

/** Removes the setting at a path. If that key is missing, it removes the section that needed the key. */
function remove(section: unknown, [key, ...rest]: readonly PropertyKey[]): boolean {
  if (!isSection(section) || typeof key !== "string" || !Object.hasOwn(section, key)) return false;
  return remove(section[key], rest) || delete section[key];
}
