import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND_MS } from "../clinical/time.js";
import type { DestinationReport, DestinationStore } from "../delivery/destination-store.js";
import type { Subscribers } from "../delivery/subscribers.js";
import { Refusal, unlessUnavailable } from "../encounter/refusal.js";
import type { Context } from "../engine/context.js";
import type { Engine } from "../engine/engine.js";
import { PeriodicTask } from "../engine/periodic-task.js";
import type { History } from "../history/history.js";
import { AlertRoute } from "./alerts/alert-route.js";
import { testMessages } from "./alerts/test-page.js";
import type { AlertDestination, Destination, ScoresDestination } from "./destination.js";
import type { Outcome } from "./kind.js";
import { PatientReader } from "./patients.js";
import { type DestinationTelemetry, Receiver } from "./receiver.js";
import type { Route } from "./route.js";
import { ScoresRoute } from "./scores/scores-route.js";
import { type DestinationStatus, statusesOf } from "./status.js";
import type { Timings } from "./timings.js";

/** A replica that is stopping gives the attempts under way this long, so that the next does not repeat them. */
const FINISH_MS = SECOND_MS;

export interface DestinationsParts {
  readonly engine: Engine;
  readonly context: Context;
  readonly subscribers: Subscribers;
  readonly store: DestinationStore;
  readonly history: History;
  readonly telemetry: DestinationTelemetry;
  readonly timings: Timings;
}

function takesAlerts(receiver: Receiver | undefined): receiver is Receiver<AlertDestination> {
  return receiver?.destination.takes === "alerts";
}

/** This class runs the destinations in one replica's file. With none, it does nothing but report on other replicas'. */
export class Destinations {
  readonly #receivers = new Map<string | undefined, Receiver>();
  readonly #routes = new Map<string, Route>();
  readonly #held = new Set<string>();
  readonly #stopped = new AbortController();
  readonly #saving: PeriodicTask;
  #working: Promise<unknown> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    destinations: readonly Destination[],
    private readonly parts: DestinationsParts,
  ) {
    const { engine, context, subscribers, store, history, telemetry, timings } = parts;
    setMaxListeners(0, this.#stopped.signal);
    for (const destination of destinations)
      this.#receivers.set(
        destination.name,
        new Receiver(destination, { log: context.log, timings, telemetry }),
      );
    const patients = new PatientReader(engine, context);
    const routeParts = { source: engine, context, store, history, coverage: subscribers.coverage, patients };
    for (const receiver of this.#receivers.values()) {
      const route = takesAlerts(receiver)
        ? new AlertRoute(receiver, this.#fallbacksOf(receiver), routeParts, this.#stopped.signal)
        : new ScoresRoute(receiver as Receiver<ScoresDestination>, routeParts);
      this.#routes.set(receiver.destination.name, route);
    }
    this.#saving = new PeriodicTask("saving destinations' progress", context.log, () => this.#save(false));
    subscribers.announcements.destinationsHere = () => this.#reports();
  }

  start(): void {
    const { subscribers, timings } = this.parts;
    if (this.#routes.size === 0) return;
    const working = [...this.#routes].map(([name, route]) =>
      subscribers.workFor(name, this.#stopped.signal, async (lease, signal) => {
        setMaxListeners(0, signal);
        this.#held.add(name);
        await route.deliver(lease, signal).finally(() => this.#held.delete(name));
      }),
    );
    this.#working = Promise.all(working);
    this.#timer = setInterval(() => this.#tick(), timings.tickMs);
    this.#saving.start(timings.tickMs);
  }

  statuses(): DestinationStatus[] {
    return statusesOf([this.#reports(), ...this.parts.subscribers.announcements.destinationsElsewhere]);
  }

  async test(name: string, actor: string): Promise<{ outcome: Outcome; paged: boolean }> {
    const receiver = this.#receivers.get(name);
    if (receiver === undefined) throw new Refusal("not-found", "name: this replica has no such destination");
    if (!takesAlerts(receiver))
      return { outcome: await receiver.call((sender, signal) => sender.check(signal)), paged: false };
    const { page, closing } = testMessages(receiver.destination, actor, this.parts.context.clock());
    const outcome = await receiver.call((sender, signal) => sender.send(page, signal));
    this.parts.context.log.info({ destination: name, actor, result: outcome.result }, "a test page was sent");
    if (outcome.result === "delivered") {
      receiver.testPassedAt = Date.now();
      receiver.noteTestPassed(receiver.testPassedAt);
      await receiver.call((sender, signal) => sender.send(closing, signal));
    }
    return { outcome, paged: true };
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    const untilMs = performance.now() + FINISH_MS;
    while (performance.now() < untilMs && [...this.#receivers.values()].some(({ isBusy }) => isBusy))
      await sleep(10);
    await this.#saving.stop();
    try {
      await this.#save(true).catch(unlessUnavailable);
    } finally {
      this.#stopped.abort();
      for (const receiver of this.#receivers.values()) receiver.close();
      await this.#working;
    }
  }

  #fallbacksOf({ destination }: Receiver): Receiver<AlertDestination>[] {
    const next = this.#receivers.get(destination.fallback);
    return takesAlerts(next) ? [next, ...this.#fallbacksOf(next)] : [];
  }

  #tick(): void {
    for (const { name, testPassedAt } of this.parts.subscribers.announcements.destinationsElsewhere.flat())
      if (testPassedAt !== undefined) this.#receivers.get(name)?.noteTestPassed(testPassedAt);
    for (const route of this.#routes.values()) route.tick();
    for (const receiver of this.#receivers.values()) receiver.tick();
  }

  async #save(isFinal: boolean): Promise<void> {
    if (this.parts.context.availability.degraded) return;
    const saves = await Promise.allSettled([...this.#routes.values()].map((route) => route.save(isFinal)));
    for (const save of saves) if (save.status === "rejected") throw save.reason;
  }

  #reports(): DestinationReport[] {
    const now = performance.now();
    const backlogs = [...this.#routes.values()].flatMap((route) => route.backlogs());
    return [...this.#receivers.values()].map((receiver) => {
      const { destination, failing, lastDeliveredAt, testPassedAt } = receiver;
      const { name, kind, fingerprint, scope, fallback } = destination;
      const waiting = backlogs
        .filter((backlog) => backlog.receiver === receiver)
        .flatMap((backlog) => backlog.waiting);
      return {
        ...{ name, kind, fingerprint, fallback, failing, lastDeliveredAt, testPassedAt },
        wardIds: scope?.wardIds,
        fallbackOnly: scope === undefined,
        holdsLease: this.#held.has(name),
        waiting: waiting.length,
        longestWaitMs: Math.round(waiting.reduce((most, { queuedMs }) => Math.max(most, now - queuedMs), 0)),
      };
    });
  }
}
