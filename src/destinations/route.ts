import type { AlertSource } from "../delivery/alert-stream.js";
import type { Coverage } from "../delivery/coverage.js";
import type { DestinationStore, HeldLease } from "../delivery/destination-store.js";
import type { Context } from "../engine/context.js";
import type { Engine } from "../engine/engine.js";
import type { History } from "../history/history.js";
import type { Queued } from "./patient-queues.js";
import type { PatientReader } from "./patients.js";
import type { Receiver } from "./receiver.js";

/** With nothing else to save, the cursor is stored this often. That also shows that the subscription is in use. */
export const IDLE_SAVE_MS = 5000;

export interface RouteParts {
  readonly source: AlertSource & Pick<Engine, "policy">;
  readonly context: Context;
  readonly store: DestinationStore;
  readonly history: History;
  readonly coverage: Coverage;
  readonly patients: PatientReader;
}

export interface Backlog {
  readonly receiver: Receiver;
  readonly waiting: readonly Queued[];
}

/** A route carries one destination's share of the event log to its receiver. Every replica has one for each destination. */
export interface Route {
  /** Delivers from the log until the signal is aborted, which happens when the lease is lost. */
  deliver(lease: HeldLease, signal: AbortSignal): Promise<void>;
  /** Gives what waits for the destination, and for each of its fallbacks. */
  backlogs(): Backlog[];
  /** This does whatever is due, and never waits. */
  tick(): void;
  /** Stores how far delivery has got. */
  save(isFinal: boolean): Promise<void>;
}
