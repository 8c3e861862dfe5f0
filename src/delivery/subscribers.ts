import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND_MS } from "../clinical/time.js";
import { isRefusal, Refusal, unlessUnavailable } from "../encounter/refusal.js";
import { type Context, logBug, NO_TELEMETRY } from "../engine/context.js";
import type { Position } from "../engine/store.js";
import { type AlertSource, type StreamMessage, subscribe } from "./alert-stream.js";
import { Coverage } from "./coverage.js";
import type { HeldLease } from "./destination-store.js";
import type { EventFilter } from "./event-filter.js";
import { LeaseCoordinator, type LeaseTimings } from "./lease-coordinator.js";
import { NamedSubscriptions, type SubscriptionCaller } from "./named-subscriptions.js";
import type { SubscriberStore } from "./store.js";
import { scopeOf } from "./subscription-scope.js";
import { withinSignal } from "./within-signal.js";
import { Worker, type WorkerStatus } from "./worker.js";

const REGISTER_AGAIN_MS = SECOND_MS;

export interface StreamRequest {
  readonly filter: EventFilter;
  /** This must be aborted when the stream ends, however it ends. */
  readonly signal: AbortSignal;
}

/**
 * These are the same tables on separate connections, so that no number of callers can keep a lease from
 * being renewed.
 */
export interface SubscriberStores {
  readonly callers: SubscriberStore;
  readonly leases: SubscriberStore;
}

interface StreamProgress {
  /** The stream is waiting for its subscriber to take the entry with this number. */
  waitingAtSeq: number | undefined;
}

/** Returns the number in the log of a message that asks for somebody to be paged. */
function pageSeqOf(message: StreamMessage): number | undefined {
  if (message.type === "snapshot") return message.pages.length > 0 ? message.position.seq : undefined;
  const entry = message.type === "entry" ? message.entry : undefined;
  return entry?.event.type === "alert" && entry.event.notify ? entry.seq : undefined;
}

/** This class runs every alert stream of this replica, named or not, and holds its destinations' leases. */
export class Subscribers {
  readonly coverage: Coverage;
  readonly named: NamedSubscriptions;
  readonly announcements: Pick<
    LeaseCoordinator,
    "destinationsHere" | "destinationsElsewhere" | "stalledCount"
  >;
  readonly #namedOnLeaseStore: NamedSubscriptions;
  readonly #leaseCoordinator: LeaseCoordinator;
  readonly #streams = new Set<StreamProgress>();

  constructor(
    private readonly source: AlertSource,
    private readonly context: Context,
    private readonly stores: SubscriberStores,
    private readonly heartbeatMs: number,
    onCoverageChange: () => void,
    leaseTimings?: LeaseTimings,
  ) {
    this.coverage = new Coverage(onCoverageChange);
    this.named = new NamedSubscriptions(stores.callers, context.clock);
    this.#namedOnLeaseStore = new NamedSubscriptions(stores.leases, context.clock);
    this.#leaseCoordinator = new LeaseCoordinator(stores.leases, this.coverage, context, leaseTimings);
    this.announcements = this.#leaseCoordinator;
  }

  async start(): Promise<void> {
    if (!this.context.availability.tooOld) await this.#leaseCoordinator.run();
    this.#leaseCoordinator.start();
  }

  /** Gives up this replica's leases at once, so that standbys elsewhere need not wait for them to lapse. */
  async stop(): Promise<void> {
    await (this.context.availability.degraded
      ? this.#leaseCoordinator.stop()
      : this.#leaseCoordinator.leave().catch(unlessUnavailable));
  }

  get count(): number {
    return this.#streams.size;
  }

  /**
   * This is how many log entries the slowest stream here has yet to take, or the slowest named
   * subscription has yet to confirm.
   */
  get lag(): number {
    const { seq } = this.source.eventLog.head;
    let lag = this.#leaseCoordinator.greatestLag;
    for (const { waitingAtSeq = seq } of this.#streams) lag = Math.max(lag, seq - waitingAtSeq);
    return lag;
  }

  /** Opens a stream whose subscriber keeps its own cursor. */
  stream(
    request: StreamRequest,
    after: Position | undefined,
    isObserver: boolean,
  ): AsyncGenerator<StreamMessage> {
    const { filter, signal } = request;
    if (!isObserver) this.coverage.add(signal)(scopeOf(filter));
    const { source, context, heartbeatMs } = this;
    return this.#trackProgress(subscribe(source, context, { filter, after, signal, heartbeatMs }), signal);
  }

  /** Opens a stream whose cursor the service keeps under a name. */
  namedStream(
    request: StreamRequest,
    name: string,
    caller: SubscriptionCaller,
  ): AsyncGenerator<StreamMessage> {
    const worker = new Worker(() => this.#namedOnLeaseStore.register(name, caller, scopeOf(request.filter)));
    return this.#trackProgress(this.#work(worker, request), request.signal);
  }

  /**
   * Competes for a destination's lease until the signal is aborted. `work` is called whenever this replica
   * gains the lease, with a signal that is aborted when it loses it.
   */
  async workFor(
    destination: string,
    signal: AbortSignal,
    work: (lease: HeldLease, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    while (!signal.aborted) {
      const worker = new Worker(() => this.stores.leases.createForDestination(destination));
      await withinSignal(signal, async (whileRegistered) => {
        this.#leaseCoordinator.add(worker, whileRegistered);
        this.#leaseCoordinator.runSoon();
        for (;;) {
          const { status, statusChanged } = worker;
          if (status.kind === "ended") throw status.error;
          if (status.kind === "active") await work({ ...status, workerId: worker.id }, statusChanged);
          if (!statusChanged.aborted) await once(statusChanged, "abort");
        }
      }).catch((error: unknown) => {
        // A restore can take away the subscription or its place in the log. The lease is then sought afresh.
        if (!signal.aborted && !(error instanceof Refusal))
          logBug(this.context.log, error, "delivery to a destination failed");
      });
      await sleep(REGISTER_AGAIN_MS, undefined, { signal }).catch(() => {});
    }
  }

  async *#trackProgress(
    messages: AsyncIterable<StreamMessage>,
    signal: AbortSignal,
  ): AsyncGenerator<StreamMessage> {
    if (signal.aborted) return;
    const progress: StreamProgress = { waitingAtSeq: undefined };
    this.#streams.add(progress);
    signal.addEventListener("abort", () => this.#streams.delete(progress));
    for await (const message of messages) {
      progress.waitingAtSeq = message.type === "entry" ? message.entry.seq : this.source.eventLog.head.seq;
      yield message;
      progress.waitingAtSeq = undefined;
    }
  }

  async *#work(worker: Worker, { filter, signal }: StreamRequest): AsyncGenerator<StreamMessage> {
    this.#leaseCoordinator.add(worker, signal);
    if (!this.context.availability.degraded) await this.#leaseCoordinator.run().catch(unlessUnavailable);
    while (!signal.aborted) {
      const { status, statusChanged } = worker;
      if (status.kind === "ended") throw status.error;
      const request = { filter, signal: statusChanged };
      for await (const message of status.kind === "active"
        ? this.#receive(worker, status, request)
        : this.#standBy(worker, request)) {
        if (statusChanged.aborted) break;
        yield message;
      }
    }
  }

  async *#receive(
    worker: Worker,
    { subscriptionId, confirmed }: Extract<WorkerStatus, { kind: "active" }>,
    { filter, signal }: StreamRequest,
  ): AsyncGenerator<StreamMessage> {
    const { source, context, stores, heartbeatMs } = this;
    const { unconfirmed } = this.#leaseCoordinator;
    const setCover = this.coverage.add(signal);
    const scope = scopeOf(filter);
    worker.onAnnounced = () => setCover(unconfirmed.isStalled(subscriptionId) ? undefined : scope);
    worker.onAnnounced();
    try {
      for await (const message of subscribe(source, context, {
        filter,
        after: confirmed,
        signal,
        heartbeatMs,
      })) {
        if (message.type === "snapshot")
          await stores.callers.noteSnapshot(subscriptionId, message.position).catch(unlessUnavailable);
        const pageSeq = pageSeqOf(message);
        if (pageSeq !== undefined) unconfirmed.noteGiven(subscriptionId, pageSeq);
        yield message;
      }
    } catch (error) {
      // This worker is told that events were lost, and the next one starts with a snapshot. Without this, a
      // restored cursor would be accepted and hide the loss.
      if (isRefusal(error, "out-of-range")) await stores.callers.forgetCursor(subscriptionId);
      throw error;
    }
  }

  /**
   * A standby gets heartbeats and provisional alerts, but no log entries. Every worker gets provisional
   * alerts, because they cannot be sent again from a cursor.
   */
  async *#standBy(worker: Worker, { filter, signal }: StreamRequest): AsyncGenerator<StreamMessage> {
    const { source, heartbeatMs } = this;
    const context = { ...this.context, telemetry: NO_TELEMETRY };
    try {
      for await (const message of subscribe(source, context, {
        filter,
        after: source.eventLog.head,
        signal,
        heartbeatMs,
      })) {
        if (message.type === "heartbeat") yield { ...message, position: undefined };
        else if (message.type !== "entry" && message.type !== "snapshot") yield message;
      }
    } catch (error) {
      if (!isRefusal(error, "out-of-range")) throw error;
      // The database was restored. A standby had no place in the log to lose.
      if (!signal.aborted) worker.setStatus({ kind: "standby" });
    }
  }
}
