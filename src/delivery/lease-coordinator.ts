import { randomUUID } from "node:crypto";
import { SECOND_MS } from "../clinical/time.js";
import { isRefusal, Refusal } from "../encounter/refusal.js";
import type { Context } from "../engine/context.js";
import { PeriodicTask } from "../engine/periodic-task.js";
import type { Coverage } from "./coverage.js";
import type { DestinationReport } from "./destination-store.js";
import type { Lease, SubscriberStore } from "./store.js";
import { STALLED_AFTER_MS, UnconfirmedPages } from "./unconfirmed-pages.js";
import type { Worker } from "./worker.js";

const ANNOUNCE_MS = 500;
/**
 * A replica that makes no announcement for this long loses its workers' leases, and its subscribers no
 * longer count.
 */
const ALIVE_FOR_MS = 5 * SECOND_MS;

/** Tests shorten these. */
export interface LeaseTimings {
  readonly announceMs?: number;
  readonly stalledAfterMs?: number;
}

/**
 * This task tells the other replicas who is subscribed here, and gives each named subscription's lease
 * to one worker. A worker's status changes only when PostgreSQL answers, so an active worker stays
 * active through an outage.
 */
export class LeaseCoordinator extends PeriodicTask {
  readonly unconfirmed: UnconfirmedPages;
  /** This gives what is announced of this replica's destinations. */
  destinationsHere: () => DestinationReport[] = () => [];
  destinationsElsewhere: readonly DestinationReport[][] = [];
  readonly #replicaId = randomUUID();
  readonly #workers = new Set<Worker>();
  #failedAtMs = -Infinity;
  #greatestLag = 0;

  constructor(
    private readonly store: SubscriberStore,
    private readonly coverage: Coverage,
    { log, availability }: Context,
    private readonly timings: LeaseTimings = {},
  ) {
    super("announcing subscribers", log, async () => {
      try {
        availability.require();
        await this.#announce();
      } catch (error) {
        this.#failedAtMs = performance.now();
        throw error;
      }
    });
    this.unconfirmed = new UnconfirmedPages(timings.stalledAfterMs ?? STALLED_AFTER_MS);
  }

  /** This counts the active workers here that take pages and confirm nothing. */
  get stalledCount(): number {
    return [...this.#workers].filter(
      ({ status }) => status.kind === "active" && this.unconfirmed.isStalled(status.subscriptionId),
    ).length;
  }

  /** This is how many log entries the slowest named subscription has yet to confirm. */
  get greatestLag(): number {
    return this.#greatestLag;
  }

  override start(): void {
    super.start(this.timings.announceMs ?? ANNOUNCE_MS);
  }

  add(worker: Worker, signal: AbortSignal): void {
    this.#workers.add(worker);
    signal.addEventListener("abort", () => {
      this.#workers.delete(worker);
      worker.setStatus({ kind: "ended", error: signal.reason });
      this.runSoon();
    });
  }

  async leave(): Promise<void> {
    await this.stop();
    await this.store.withdraw(this.#replicaId);
  }

  async #announce(): Promise<void> {
    const workers = [...this.#workers];
    for (const worker of workers) await register(worker);
    const { scopes, destinations, leases } = await this.store.announce({
      replicaId: this.#replicaId,
      scopes: this.coverage.scopesHere(),
      workerIds: workers.map(({ id }) => id),
      destinations: this.destinationsHere(),
      aliveForMs: ALIVE_FOR_MS,
    });
    this.coverage.setElsewhere(scopes);
    this.destinationsElsewhere = destinations;
    this.#greatestLag = leases.reduce((most, { behind }) => Math.max(most, behind), 0);

    const leaseOf = new Map(leases.map((lease) => [lease.subscriptionId, lease]));
    this.unconfirmed.update(leaseOf, this.#failedAtMs);
    for (const worker of workers) {
      worker.onAnnounced();
      if (worker.subscriptionId === undefined || worker.status.kind === "ended") continue;
      const lease = leaseOf.get(worker.subscriptionId);
      if (lease) leaseOf.set(lease.subscriptionId, await this.#reconcile(worker, lease));
      else {
        const error = new Refusal(
          "unavailable",
          "the subscription was deleted; subscribe again to start afresh",
        );
        worker.setStatus({ kind: "ended", error });
      }
    }
  }

  /** Makes the worker's status agree with the lease, takes the lease if it is free, and returns it as it then is. */
  async #reconcile(worker: Worker, lease: Lease): Promise<Lease> {
    const holds = lease.workerId === worker.id;
    if (worker.status.kind === "active") {
      if (holds) return lease;
      worker.setStatus({ kind: "standby" });
    }
    // After an outage every lease has lapsed, or looks free if a crash emptied the list of replicas.
    // Its holder is given time to come back.
    const holderHasHadTime = performance.now() - this.#failedAtMs > ALIVE_FOR_MS;
    const isOpen = lease.state !== "held" && (holderHasHadTime || lease.workerId === undefined);
    // A standby that holds the lease took it in a statement whose answer was lost.
    if (!holds && !isOpen) return lease;
    const taken = await this.store.take(lease, worker.id);
    if (taken) worker.setStatus({ kind: "active", subscriptionId: lease.subscriptionId, ...taken });
    return { ...lease, workerId: taken && worker.id, state: "held" };
  }
}

async function register(worker: Worker): Promise<void> {
  if (worker.status.kind === "ended") return;
  try {
    worker.subscriptionId ??= await worker.register();
  } catch (error) {
    if (isRefusal(error, "unavailable")) throw error;
    worker.setStatus({ kind: "ended", error });
  }
}
