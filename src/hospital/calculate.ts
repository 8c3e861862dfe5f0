import { checkObservation, type Observation } from "../clinical/codes/check-input.js";
import { type ObservationInput, Problem } from "../clinical/input.js";
import { checkDetails } from "../clinical/patient-details.js";
import { judgedAtOnce } from "../clinical/provenance.js";
import { mapInSteps, runAtOnce, type Steps } from "../clinical/steps.js";
import type { ItemOutcome } from "../encounter/commands.js";
import { SERVICE_ACTOR } from "../encounter/encounter-record.js";
import { DEFAULT_POLICY, type Policy } from "../policy/policy.js";
import type { Scores } from "../scores/score.js";
import type { Rejection } from "./batch.js";
import { Simulation } from "./simulation.js";
import { splitEntries } from "./split-entries.js";

const ANYONE = "calculation";

export type Calculation =
  | { readonly scores: Scores; readonly rejections?: undefined }
  | { readonly rejections: readonly Rejection[] };

export interface CalculateOptions {
  /** An observation with no time was taken with the newest that has one or, if none has, at this time. */
  readonly now: number;
  readonly policy?: Policy;
  /** It is written as YYYY-MM-DD. Without it, the patient is scored as an adult. */
  readonly birthDate?: string;
  readonly pregnant?: boolean;
  /** It is written as YYYY-MM-DD. The maternity score applies for 42 days after it. */
  readonly gaveBirthOn?: string;
}

/** Scores one patient's observations as of the newest of them. One bad observation gives no score. */
export function calculate(inputs: readonly ObservationInput[], options: CalculateOptions): Calculation {
  return runAtOnce(calculateInSteps(inputs, options));
}

export function* calculateInSteps(
  inputs: readonly ObservationInput[],
  { now, policy = DEFAULT_POLICY, birthDate, pregnant, gaveBirthOn }: CalculateOptions,
): Steps<Calculation> {
  const newestAt = inputs.reduce(
    (newest, { observedAt }) =>
      Math.max(newest, Number.isFinite(observedAt) ? (observedAt as number) : -Infinity),
    -Infinity,
  );
  const at = Math.floor(newestAt === -Infinity ? now : newestAt);
  const encounterId = inputs.find((input) => input.encounterId)?.encounterId ?? ANYONE;
  const checked = yield* mapInSteps(inputs, (input): Observation | Problem =>
    input.encounterId && input.encounterId !== encounterId
      ? new Problem("encounter_id", "conflict", "all observations must be of one encounter")
      : (checkDetails(input.details ?? {}, input.observedAt ?? at) ??
        checkObservation(
          { ...judgedAtOnce(input), encounterId, observedAt: input.observedAt ?? at },
          { now: undefined, vocabulary: policy.vocabulary },
        )),
  );
  const rejected = (outcomes: readonly unknown[]): Rejection[] =>
    outcomes.flatMap((outcome, index) =>
      outcome instanceof Problem ? [{ ...outcome, index, inSeries: false }] : [],
    );
  if (checked.some((item) => item instanceof Problem)) return { rejections: rejected(checked) };

  const observations = (checked as Observation[]).map((observation, index) => ({
    position: index,
    observation,
    address: { ...inputs[index], encounterId },
  }));
  const simulation = new Simulation({ now: at, policy });
  const outcomes: (ItemOutcome | undefined)[] = [];
  const scoresAfterEach = yield* mapInSteps(splitEntries(observations), ({ entries }) => {
    const part = entries.filter((entry) => "observation" in entry);
    const command = { kind: "observe", actor: SERVICE_ACTOR, observations: part, series: [] } as const;
    const decision = simulation.execute(encounterId, command);
    for (const [index, { position }] of part.entries()) outcomes[position] = decision.outcomes[index];
    return decision.scores;
  });
  const scores = scoresAfterEach.at(-1) as Scores;
  if (outcomes.some((outcome) => outcome instanceof Problem)) return { rejections: rejected(outcomes) };
  if (!birthDate && !pregnant && !gaveBirthOn) return { scores };
  const update = {
    kind: "update",
    actor: SERVICE_ACTOR,
    reason: "",
    birthDate,
    pregnant,
    gaveBirthOn,
  } as const;
  return { scores: simulation.execute(encounterId, update).scores };
}
