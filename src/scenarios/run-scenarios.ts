/** Plays scenario files through the service's own decision. */

import { amendPolicy } from "../policy/layers.js";
import { checkShape } from "../policy/mistake.js";
import { Policy } from "../policy/policy.js";
import type { PolicyDocument } from "../policy/schema.js";
import { readYaml } from "../policy/yaml.js";
import { perform } from "./actions.js";
import { policyMistakes, scenarioMistakes } from "./check-scenario.js";
import { DEFAULT_START, showTime } from "./clock.js";
import { compare } from "./compare.js";
import { ScenarioRun, StepFailure } from "./scenario-run.js";
import { type Scenario, scenarioFileSchema } from "./scenario-schema.js";

const DEFAULT_PATIENT = "A";

export interface ScenarioResult {
  name: string;
  /** Each reads "step 3, at 10:05: what differs". There are none if the scenario passed. */
  failures: string[];
}

/** A file with any mistake is not run. Each mistake reads "path: what is wrong". */
export function runScenarioFile(
  text: string,
  policy: PolicyDocument,
): { mistakes: string[] } | { results: ScenarioResult[] } {
  const parsed = readYaml(text);
  const file = parsed.mistakes ? parsed : checkShape(scenarioFileSchema, parsed.value);
  if (file.mistakes) return { mistakes: [...file.mistakes] };
  const { scenarios, policy: fragment = {} } = file.value;
  const base = amendPolicy(policy, fragment);
  const mistakes = policyMistakes(base, "policy");
  if (mistakes.length === 0)
    mistakes.push(
      ...scenarios.flatMap((scenario, index) => scenarioMistakes(scenario, base, `scenarios.${index}`)),
    );
  if (mistakes.length > 0) return { mistakes };
  return { results: scenarios.map((scenario) => ({ name: scenario.name, failures: play(scenario, base) })) };
}

function play({ steps, policy = {} }: Scenario, base: PolicyDocument): string[] {
  const run = new ScenarioRun(steps[0]?.at ?? DEFAULT_START, new Policy(1, amendPolicy(base, policy)));
  const { hospital } = run;
  const failures: string[] = [];
  for (const [index, step] of steps.entries()) {
    const fail = (failure: string): number =>
      failures.push(`step ${index + 1}, at ${showTime(hospital.now)}: ${failure}`);
    run.patient = step.patient ?? DEFAULT_PATIENT;
    run.outcome = { events: [], batches: [] };
    try {
      hospital.advanceTo(step.at ?? hospital.now);
      perform(run, step);
      hospital.advanceTo(hospital.now);
      compare(run, step.expect ?? {}).forEach(fail);
    } catch (error) {
      if (!(error instanceof StepFailure)) throw error;
      fail(error.message);
      break;
    }
  }
  return failures;
}
