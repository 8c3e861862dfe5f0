/** Turns each step into what a sender or a member of staff would do. */

import { checkObservation } from "../clinical/codes/check-input.js";
import type { Code } from "../clinical/codes/codes.js";
import { type AddressInput, type ObservationInput, Problem } from "../clinical/input.js";
import { SECOND_MS } from "../clinical/time.js";
import type { Demographics, StaffCommand } from "../encounter/commands.js";
import type { StoredObservation } from "../encounter/record/archive.js";
import { Refusal } from "../encounter/refusal.js";
import { amendPolicy } from "../policy/layers.js";
import { Policy } from "../policy/policy.js";
import { birthDateAt, dateAgo, showTime } from "./clock.js";
import { accept, addShifts, alertsAsSeen, decline, endShift, openAlert } from "./duty-actions.js";
import { codeName, codeOf, fillSet, toInput, toInputs } from "./readings.js";
import { type ScenarioRun, StepFailure } from "./scenario-run.js";
import { ACTION_NAMES, type ActionName, GAP, type RequestPart, type Step } from "./scenario-schema.js";

type WithoutAttribution<Command> = Command extends unknown
  ? Omit<Command, "actor" | "reason"> & { reason?: string }
  : never;

function executeAsStaff({ hospital, patient }: ScenarioRun, command: WithoutAttribution<StaffCommand>): void {
  hospital.execute(patient, { actor: "staff", reason: "as the scenario says", ...command });
}

function addressOf({ patient }: ScenarioRun, { ward, bed }: RequestPart): AddressInput {
  return bed === undefined ? { encounterId: patient, wardId: ward } : { wardId: ward, bed };
}

function send(run: ScenarioRun, parts: readonly RequestPart[]): void {
  const { hospital } = run;
  const observations = parts.flatMap((part): ObservationInput[] => {
    const { set, chart = {}, taken = hospital.now, source, id, correction } = part;
    const inputs = set ? fillSet(toInputs(set), hospital.policy.vocabulary) : toInputs(chart);
    return inputs.map((input) => ({
      ...input,
      ...addressOf(run, part),
      observedAt: taken,
      source,
      id,
      correction,
    }));
  });
  run.outcome.batches.push(hospital.ingest({ observations }));
}

/**
 * Sends each sample as its period ends, advancing the clock. Samples that were `taken` earlier are sent all
 * at once.
 */
function monitor(run: ScenarioRun, signals: NonNullable<Step["monitor"]>, step: Step): void {
  const { hospital } = run;
  const { every: periodMs = SECOND_MS, taken, source = "monitor" } = step;
  const start = taken ?? hospital.now;
  const samples = Math.ceil((step.for ?? 0) / periodMs);
  const length = taken === undefined ? 1 : samples;
  for (let first = 0; first < samples; first += length) {
    if (taken === undefined) hospital.advanceTo(start + (first + 1) * periodMs);
    const series = Object.entries(signals).map(([name, pattern]) => ({
      ...addressOf(run, step),
      code: codeName(name),
      source,
      start: start + first * periodMs,
      periodMs,
      values: Array.from({ length }, (_, index) => pattern[(first + index) % pattern.length]).map((value) =>
        value === GAP ? Number.NaN : Number(value),
      ),
    }));
    run.outcome.batches.push(hospital.ingest({ observations: [], series }));
  }
}

function demographics({ age, pregnant, gave_birth }: NonNullable<Step["update"]>): Demographics {
  const birthDate = typeof age === "number" ? birthDateAt(age) : age && dateAgo(age);
  return { birthDate, pregnant, gaveBirthOn: gave_birth === false ? "" : gave_birth && dateAgo(gave_birth) };
}

function review(run: ScenarioRun, { note, until, as_seen_at }: NonNullable<Step["review"]>): void {
  const shown = run.events.filter(
    ({ encounterId, at }) => encounterId === run.patient && at <= (as_seen_at ?? at),
  );
  const seen =
    as_seen_at === undefined ? undefined : [...new Map(shown.map(({ alert }) => [alert.id, alert])).values()];
  executeAsStaff(run, { kind: "review", reason: note, until, seen });
}

function storedReading(
  { hospital, patient }: ScenarioRun,
  { reading, taken }: { reading: string; taken?: number },
): StoredObservation {
  const code = codeOf(reading, hospital.policy.vocabulary);
  const found = hospital
    .observationsOf(patient)
    .findLast((stored) => stored.code === code && !stored.retracted && stored.at === (taken ?? stored.at));
  if (found === undefined)
    throw new StepFailure(
      `no ${reading} reading is on the chart${taken === undefined ? "" : ` at ${showTime(taken)}`}`,
    );
  return found;
}

function amend(run: ScenarioRun, correction: NonNullable<Step["amend"]>): void {
  const { ordinal, at, source } = storedReading(run, correction);
  const { now, policy } = run.hospital;
  const observation = checkObservation(
    { ...toInput(correction.reading, correction.to), encounterId: run.patient, observedAt: at, source },
    { now, vocabulary: policy.vocabulary },
  );
  if (observation instanceof Problem) throw new Refusal("invalid", observation.message);
  executeAsStaff(run, { kind: "amend", ordinal, observation, reason: correction.reason });
}

type Perform<Name extends ActionName> = (
  run: ScenarioRun,
  given: NonNullable<Step[Name]>,
  step: Step,
) => void;

const PERFORM: { [Name in ActionName]: Perform<Name> } = {
  set: (run, _, step) => send(run, [step]),
  chart: (run, _, step) => send(run, [step]),
  request: send,
  monitor,
  admit: (run, { ward, bed, since, patient_id: patientId, ...patient }) =>
    executeAsStaff(run, { kind: "admit", wardId: ward, bed, at: since, patientId, ...demographics(patient) }),
  update: (run, patient) => executeAsStaff(run, { kind: "update", ...demographics(patient) }),
  transfer: (run, { ward, bed, since }) =>
    executeAsStaff(run, { kind: "transfer", wardId: ward, bed, at: since }),
  discharge: (run, { reason, since, died }) =>
    executeAsStaff(run, { kind: "discharge", reason, at: since, died }),
  undo_discharge: (run, reason) => executeAsStaff(run, { kind: "undo-discharge", reason }),
  shifts: addShifts,
  end_shift: endShift,
  accept,
  decline,
  acknowledge: (run, given) =>
    executeAsStaff(run, {
      kind: "acknowledge",
      alerts: alertsAsSeen(run, "acknowledge", given),
      suppressForMs: given.suppress_for,
    }),
  close: (run, { alert, reason }) =>
    executeAsStaff(run, { kind: "close-alert", alertId: openAlert(run, alert).id, reason }),
  lift_suppression: (run, rule) =>
    executeAsStaff(run, {
      kind: "lift-suppression",
      alertId: (run.state.alerts.find((alert) => alert.rule === rule) ?? openAlert(run, rule)).id,
    }),
  concern: (run, concern) => executeAsStaff(run, { kind: "concern", ...concern }),
  review,
  end_review: (run, reason) => executeAsStaff(run, { kind: "end-review", reason }),
  pause: (run, durationMs) => executeAsStaff(run, { kind: "pause", durationMs }),
  resume: (run, reason) => executeAsStaff(run, { kind: "resume", reason }),
  end_monitoring: (run, names) =>
    executeAsStaff(run, {
      kind: "end-monitoring",
      codes: names.flatMap((name): Code | [] => codeOf(name, run.hospital.policy.vocabulary) ?? []),
    }),
  comfort_care: (run, { mute, review }) =>
    executeAsStaff(run, { kind: "comfort-care", muted: mute, reviewAt: review }),
  override: (run, { settings, until }) => executeAsStaff(run, { kind: "override", settings, endsAt: until }),
  policy({ hospital }, fragment) {
    hospital.policy = new Policy(
      hospital.policy.revision + 1,
      amendPolicy(hospital.policy.document, fragment),
    );
  },
  amend,
  retract: (run, target) =>
    executeAsStaff(run, {
      kind: "retract",
      ordinal: storedReading(run, target).ordinal,
      reason: target.reason,
    }),
  move: (run, target) =>
    executeAsStaff(run, {
      kind: "move",
      ordinal: storedReading(run, target).ordinal,
      toEncounterId: target.to,
      reason: target.reason,
    }),
};

export function perform(run: ScenarioRun, step: Step): void {
  const action = ACTION_NAMES.find((name) => step[name] !== undefined);
  try {
    if (action) (PERFORM[action] as Perform<ActionName>)(run, step[action] as never, step);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    run.outcome.refused = error.message;
  }
}
