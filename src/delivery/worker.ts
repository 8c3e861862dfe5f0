import { randomUUID } from "node:crypto";
import type { Position } from "../engine/store.js";

export type WorkerStatus =
  | { readonly kind: "standby" }
  | { readonly kind: "active"; readonly subscriptionId: number; readonly confirmed: Position | undefined }
  | { readonly kind: "ended"; readonly error: unknown };

/** A worker is one stream of a named subscription. One worker at a time is active, and the others stand by. */
export class Worker {
  readonly id = randomUUID();
  /** This is undefined until PostgreSQL has confirmed that the worker may use the name. */
  subscriptionId: number | undefined;
  /** This is called each time that the replica has read the leases. */
  onAnnounced = (): void => {};
  #status: WorkerStatus = { kind: "standby" };
  #statusChanged = new AbortController();

  constructor(readonly register: () => Promise<number>) {}

  get status(): WorkerStatus {
    return this.#status;
  }

  /** This is aborted when the status next changes, which ends the stream that belonged to the old one. */
  get statusChanged(): AbortSignal {
    return this.#statusChanged.signal;
  }

  /** A worker that has ended stays ended. */
  setStatus(status: WorkerStatus): void {
    if (this.#status.kind === "ended") return;
    const previous = this.#statusChanged;
    this.#status = status;
    this.#statusChanged = new AbortController();
    previous.abort();
  }
}
