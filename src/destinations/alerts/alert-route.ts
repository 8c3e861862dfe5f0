import type { SetCover } from "../../delivery/coverage.js";
import type { AlertProgress, HeldLease, PageDelivery } from "../../delivery/destination-store.js";
import { filterFor, type SubscriptionScope } from "../../delivery/subscription-scope.js";
import type { AlertEvent } from "../../encounter/changes.js";
import type { AlertDestination } from "../destination.js";
import { LogFollower, untilAvailable } from "../follow-log.js";
import { settledUpTo } from "../patient-queues.js";
import type { Receiver } from "../receiver.js";
import { type Backlog, IDLE_SAVE_MS, type Route, type RouteParts } from "../route.js";
import { catchUp, MAX_REPLAYED_ENTRIES } from "./catch-up.js";
import { type Offer, type OpenAlertState, Outbox } from "./outbox.js";

/** This many deliveries are kept for the timeline while PostgreSQL is down. */
const MAX_UNRECORDED = 20_000;
/** Every replica is told which alerts were missed. Past this many, the destination gives no coverage at all. */
const MAX_MISSED_ALERTS = 500;

/** An alert may leave the destination's wards after it has paged, so the news of every ward is read. */
const EVERY_ALERT = filterFor({ criticalOnly: false });

/** This is the state of a delivery, which lasts for as long as the replica holds the lease. */
interface ActiveDelivery {
  readonly lease: HeldLease;
  readonly outbox: Outbox;
  readonly follower: LogFollower;
  readonly setCover: SetCover;
  readonly recipients: Map<string, AlertEvent["recipients"]>;
  savedMs: number;
}

/**
 * Recorded alerts are sent by the replica that holds the lease. Provisional ones are sent by every replica that
 * knows of them, under the same ids, because no lease can change hands while PostgreSQL is down.
 */
export class AlertRoute implements Route {
  readonly #provisional: Outbox;
  #active: ActiveDelivery | undefined;
  #unrecorded: PageDelivery[] = [];

  constructor(
    private readonly receiver: Receiver<AlertDestination>,
    private readonly fallbacks: readonly Receiver<AlertDestination>[],
    private readonly parts: RouteParts,
    stopped: AbortSignal,
  ) {
    this.#provisional = this.#openOutbox(true, [], stopped);
    const { provisionalAlerts } = parts.source;
    let serial = 0;
    const offerUpdates = (): void => {
      for (const { event } of provisionalAlerts.since(serial))
        this.#provisional.offer({ event, seq: 0, after: undefined });
      serial = provisionalAlerts.serial;
    };
    offerUpdates();
    stopped.addEventListener("abort", provisionalAlerts.onChange(offerUpdates));
  }

  async deliver(lease: HeldLease, signal: AbortSignal): Promise<void> {
    const { source, context, store, coverage } = this.parts;
    const { name, scope } = this.receiver.destination;
    for (const receiver of [this.receiver, ...this.fallbacks]) receiver.use(signal);
    const start = await untilAvailable(signal, () =>
      scope
        ? catchUp(source.eventLog, store, lease, name, context.clock())
        : Promise.resolve({ head: source.eventLog.head, stored: [], offers: [] }),
    );
    if (start === undefined) return;
    const active: ActiveDelivery = {
      lease,
      outbox: this.#openOutbox(false, start.stored, signal),
      follower: new LogFollower(source, context, start.head),
      setCover: coverage.add(signal),
      recipients: new Map(),
      savedMs: -Infinity,
    };
    const offer = (next: Offer): void => {
      const { alert, notify, recipients } = next.event;
      if (alert.closed) active.recipients.delete(alert.id);
      else if (notify) active.recipients.set(alert.id, recipients);
      active.outbox.offer(next);
    };
    for (const next of start.offers) offer(next);
    this.#active = active;
    signal.addEventListener("abort", () => {
      this.#active = undefined;
    });
    this.tick();
    await active.follower.follow(EVERY_ALERT, signal, ({ event, seq }, after) => {
      if (event.type === "alert") offer({ event, seq, after });
    });
  }

  backlogs(): Backlog[] {
    return [...this.#provisional.chain, ...(this.#active?.outbox.chain ?? [])];
  }

  tick(): void {
    const { eventLog, provisionalAlerts } = this.parts.source;
    const openProvisional = (): OpenAlertState[] =>
      provisionalAlerts
        .since(0)
        .flatMap(({ event }) =>
          event.alert.closed ? [] : { alert: event.alert, recipients: event.recipients },
        );
    for (const outbox of this.#provisional.chain) {
      outbox.tick();
      void outbox.refreshIfDue(openProvisional);
      // Provisional alerts are not in the log, so their progress is never stored.
      outbox.progress.takeChanged();
      outbox.progress.forgetClosed(0);
    }
    const active = this.#active;
    if (active === undefined) return;
    const openRecorded = (): OpenAlertState[] =>
      eventLog.openAlerts().map((alert) => ({ alert, recipients: active.recipients.get(alert.id) }));
    for (const outbox of active.outbox.chain) {
      outbox.tick();
      void outbox.refreshIfDue(openRecorded);
    }
    active.setCover(this.#cover(active.outbox));
  }

  async save(isFinal: boolean): Promise<void> {
    const { store, source } = this.parts;
    const deliveries = [...this.#unrecorded];
    const active = this.#active;
    const chain = active?.outbox.chain ?? [];
    const taken = chain.map(({ progress }) => progress.takeChanged());
    const changed = taken.flatMap((each) => each.changed);
    const cursor = settledUpTo(
      chain.flatMap(({ waiting }) => waiting),
      active?.follower.position,
    );
    try {
      if (deliveries.length > 0) await store.record(this.receiver.destination.name, deliveries);
      this.#unrecorded = this.#unrecorded.slice(deliveries.length);
      if (!active || !(isFinal || changed.length > 0 || performance.now() - active.savedMs > IDLE_SAVE_MS))
        return;
      const forgetUpToSeq = Math.max(cursor?.seq ?? 0, source.eventLog.head.seq - MAX_REPLAYED_ENTRIES);
      await store.save(active.lease, { cursor, changed, forgetUpToSeq });
      active.savedMs = performance.now();
      for (const { progress } of chain) progress.forgetClosed(forgetUpToSeq);
    } catch (error) {
      for (const { putBack } of taken) putBack();
      throw error;
    }
  }

  #openOutbox(provisional: boolean, stored: readonly AlertProgress[], signal: AbortSignal): Outbox {
    const { patients, context } = this.parts;
    const onPageSettled = (delivery: PageDelivery): void => {
      if (this.#unrecorded.length < MAX_UNRECORDED) this.#unrecorded.push(delivery);
    };
    const parts = { provisional, stored, patients, clock: context.clock, signal, onPageSettled };
    return new Outbox(this.receiver, this.fallbacks, parts);
  }

  /** A fallback gives no coverage, because staff who wait for their usual pages must learn that those are not coming. */
  #cover(outbox: Outbox): SubscriptionScope | undefined {
    const { scope } = this.receiver.destination;
    if (scope === undefined || !this.receiver.isKnownToWork) return undefined;
    const missedAlertIds = outbox.missedAlertIds(() => this.parts.source.eventLog.openAlerts());
    if (missedAlertIds.length === 0) return scope;
    return missedAlertIds.length > MAX_MISSED_ALERTS ? undefined : { ...scope, missedAlertIds };
  }
}
