import type { AlertEvent } from "../encounter/changes.js";
import type { EncounterState } from "../encounter/state.js";
import type { BatchOutcome } from "../hospital/batch.js";
import { Simulation } from "../hospital/simulation.js";
import type { Policy } from "../policy/policy.js";

/** A step asks for something that is not there, such as an alert to acknowledge. */
export class StepFailure extends Error {}

/** This is what one step caused, including the events of timers that fell due before it. */
export interface StepOutcome {
  readonly events: AlertEvent[];
  readonly batches: BatchOutcome[];
  refused?: string;
}

/** Holds the simulated hospital of one running scenario, and the events that it has produced. */
export class ScenarioRun {
  readonly hospital: Simulation;
  readonly events: AlertEvent[] = [];
  outcome: StepOutcome = { events: [], batches: [] };
  /** The current step is about this patient. */
  patient = "";

  constructor(now: number, policy: Policy) {
    this.hospital = new Simulation({
      now,
      policy,
      onEvent: (event) => {
        if (event.type !== "alert") return;
        this.events.push(event);
        this.outcome.events.push(event);
      },
    });
  }

  get state(): EncounterState {
    const state = this.hospital.stateOf(this.patient);
    if (state === undefined) throw new StepFailure(`nothing is known of patient ${this.patient}`);
    return state;
  }
}
