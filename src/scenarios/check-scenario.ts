/** Finds the mistakes in a scenario that its schema cannot, such as a clock that runs backwards. */

import { quote } from "../clinical/input.js";
import { checkPolicy } from "../policy/check-policy.js";
import type { Definitions } from "../policy/definitions.js";
import { amendPolicy } from "../policy/layers.js";
import { type Mistake, shapeMistakes, showMistake, within } from "../policy/mistake.js";
import { Policy } from "../policy/policy.js";
import { PERMANENT_RULES } from "../policy/rules.js";
import type { PolicyDocument } from "../policy/schema.js";
import { DEFAULT_START, showTime } from "./clock.js";
import { type Expectation, expectedScores, NONE, scoreExpectation } from "./expectation.js";
import { codeOf } from "./readings.js";
import type { Scenario, Step } from "./scenario-schema.js";

export function policyMistakes(document: PolicyDocument, path: string): string[] {
  return checkPolicy(document).mistakes?.map((mistake) => `${path}.${mistake}`) ?? [];
}

/** Returns each reading that a step names, with its path. */
function namedReadings(step: Step): [path: string, name: string][] {
  const keysOf = (path: string, readings = {}): [string, string][] =>
    Object.keys(readings).map((name) => [`${path}.${name}`, name]);
  return [
    ...(["set", "chart", "monitor"] as const).flatMap((key) => keysOf(key, step[key])),
    ...(step.request ?? []).flatMap(({ set, chart }, index) => [
      ...keysOf(`request.${index}.set`, set),
      ...keysOf(`request.${index}.chart`, chart),
    ]),
    ...(["amend", "retract", "move"] as const).flatMap((key): [string, string][] =>
      step[key] ? [[`${key}.reading`, step[key].reading]] : [],
    ),
    ...(step.end_monitoring ?? []).flatMap((name): [string, string][] =>
      name === "all" ? [] : [["end_monitoring", name]],
    ),
  ];
}

/** Returns each rule that a step names, with its path. */
function namedRules({
  acknowledge,
  accept,
  decline,
  close,
  lift_suppression,
  expect = {},
}: Step): [path: string, name: string][] {
  const under = (path: string, names: string | readonly string[] = []): [string, string][] =>
    [names].flat().map((name) => [path, name]);
  return [
    ...under("acknowledge.alerts", acknowledge?.alerts),
    ...under("accept.alerts", accept?.alerts),
    ...under("decline.alerts", decline?.alerts),
    ...under("close.alert", close?.alert),
    ...under("lift_suppression", lift_suppression),
    ...(["alerts", "alert"] as const).flatMap((key) =>
      Object.keys(expect[key] ?? {}).flatMap((name) => under(`expect.${key}.${name}`, name)),
    ),
    ...(["notifications", "events"] as const).flatMap((key) =>
      (expect[key] ?? []).flatMap((event, index) => [
        ...under(`expect.${key}.${index}.rule`, event.rule),
        ...under(`expect.${key}.${index}.with`, event.with),
      ]),
    ),
  ];
}

function ruleMistakes(step: Step, { rules, switchableRules }: Definitions): Mistake[] {
  const examples = `${rules.map(({ name }) => name).join(", ")}, overdue or threshold:HEART_RATE:high`;
  return namedRules(step)
    .filter(([, name]) => !switchableRules.includes(name) && !PERMANENT_RULES.includes(name))
    .map(([path, name]) => ({ path: [path], message: `${quote(name)} is not a rule; try ${examples}` }));
}

function scoreMistakes(expected: Expectation, { scores }: Definitions): Mistake[] {
  const mistakes = expectedScores(expected).flatMap(([name, written]): Mistake[] => {
    const definition = scores.find((score) => score.name === name);
    if (definition)
      return within(
        [name],
        shapeMistakes(scoreExpectation(definition).safeParse(written).error?.issues ?? []),
      );
    const names = scores.map((score) => score.name).join(", ");
    return [{ path: [name], message: `is not a known key, or one of the policy's scores: ${names}` }];
  });
  const choices = [...scores.flatMap(({ name, primary }) => (primary ? name : [])), NONE];
  if (expected.primary !== undefined && !choices.includes(expected.primary))
    mistakes.push({ path: ["primary"], message: `must be one of ${choices.join(", ")}` });
  return mistakes;
}

export function scenarioMistakes({ policy, steps }: Scenario, base: PolicyDocument, path: string): string[] {
  let document = amendPolicy(base, policy ?? {});
  const mistakes = policy ? policyMistakes(document, `${path}.policy`) : [];
  // A definition with a mistake is left out of the policy, so each use of its name would be a mistake too.
  let inForce = mistakes.length === 0 ? new Policy(0, document) : undefined;
  let now = steps[0]?.at ?? DEFAULT_START;
  steps.forEach((step, index) => {
    const here = `${path}.steps.${index}`;
    if ((step.at ?? now) < now)
      mistakes.push(
        `${here}.at: the clock is already at ${showTime(now)}; use "day 2" for tomorrow, or "taken" for a late reading`,
      );
    now = (step.at ?? now) + (step.taken === undefined ? (step.for ?? 0) : 0);
    if (step.policy) {
      document = amendPolicy(document, step.policy);
      const ofPolicy = policyMistakes(document, `${here}.policy`);
      mistakes.push(...ofPolicy);
      inForce = ofPolicy.length === 0 ? new Policy(0, document) : undefined;
    }
    if (inForce === undefined) return;
    const { vocabulary, definitions } = inForce;
    for (const [key, name] of namedReadings(step))
      if (codeOf(name, vocabulary) === undefined) mistakes.push(`${here}.${key}: is not a known reading`);
    const ofNames = [
      ...ruleMistakes(step, definitions),
      ...within(["expect"], scoreMistakes(step.expect ?? {}, definitions)),
    ];
    mistakes.push(...within([here], ofNames).map(showMistake));
  });
  return mistakes;
}
