import { DAY_MS } from "../../clinical/time.js";
import type { AlertProgress, PageDelivery } from "../../delivery/destination-store.js";
import { reasonToPage } from "../../delivery/snapshot-pages.js";
import type { AlertEvent } from "../../encounter/changes.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import type { Clock } from "../../engine/context.js";
import type { Position } from "../../engine/store.js";
import { type AlertDestination, selects } from "../destination.js";
import { type Outcome, SKIPPED } from "../kind.js";
import { PatientQueues, type Queued } from "../patient-queues.js";
import type { PatientReader } from "../patients.js";
import type { Receiver } from "../receiver.js";
import { alertMessageId, alertsNamedBy, asNews, findSuperseded, patientKeyOf } from "./messages.js";
import { ReceiverProgress } from "./progress.js";

/** News that has waited this long is given up, which bounds what waits for a receiver that never returns. */
const NEWS_LASTS_MS = 3 * DAY_MS;
const ALERTS_PER_REFRESH = 200;

export interface Offer {
  readonly event: AlertEvent;
  /** This is the event's number in the log. */
  readonly seq: number;
  readonly after: Position | undefined;
}

interface Item extends Offer, Queued {
  isWithFallback: boolean;
}

export interface OutboxParts {
  readonly provisional: boolean;
  readonly stored: readonly AlertProgress[];
  readonly patients: PatientReader;
  readonly clock: Clock;
  /** Nothing more is sent once this is aborted. */
  readonly signal: AbortSignal;
  onPageSettled(delivery: PageDelivery): void;
}

export interface OpenAlertState {
  readonly alert: Alert;
  readonly recipients: AlertEvent["recipients"];
}

/**
 * An outbox sends one destination's pages, and the news that follows them, to one receiver. That is the
 * destination itself or one of its fallbacks, so outboxes form a chain. A page that goes down the chain also
 * stays here, since the people whom it is for should have it if their receiver returns in time.
 */
export class Outbox {
  readonly progress: ReceiverProgress;
  readonly #queues: PatientQueues<Item>;
  readonly #fallback: Outbox | undefined;
  #refreshDueMs = 0;
  #refreshing: { readonly patients: ReadonlySet<string>; readonly done: Promise<unknown> } | undefined;

  constructor(
    readonly receiver: Receiver<AlertDestination>,
    [next, ...rest]: readonly Receiver<AlertDestination>[],
    private readonly parts: OutboxParts,
  ) {
    this.progress = new ReceiverProgress(receiver.destination, parts.stored);
    this.#fallback = next && new Outbox(next, rest, parts);
    const work = {
      prune: this.#prune.bind(this),
      attempt: this.#attempt.bind(this),
      settled: this.#settled.bind(this),
    };
    this.#queues = new PatientQueues(receiver, work, parts.signal);
  }

  get chain(): Outbox[] {
    return [this, ...(this.#fallback?.chain ?? [])];
  }

  get waiting(): Queued[] {
    return this.#queues.byPatient().flat();
  }

  /** Call this on the first outbox of a chain, with every alert event in turn. */
  offer(offer: Offer): void {
    const { event } = offer;
    const isOwnPage = event.notify && selects(this.receiver.destination, event);
    if (isOwnPage) this.#addPage(offer);
    // A fallback that has been paged hears the news too, even when the news comes as a page for others.
    const news = asNews(event);
    if (news)
      for (const outbox of this.chain.slice(Number(isOwnPage))) outbox.#addNews({ ...offer, event: news });
  }

  /** Passes the pages that are stuck to the fallback. */
  tick(): void {
    for (const items of this.#queues.byPatient()) if (this.#isStuck(items)) this.#passOn(items);
  }

  /** Returns the open alerts whose pages the receiver has not taken in time, or has refused and nobody has answered. */
  missedAlertIds(readOpenAlerts: () => readonly Alert[]): string[] {
    const stuck = this.#queues.byPatient().flatMap((items) => (this.#isStuck(items) ? items : []));
    const pages = stuck.filter(({ isPage }) => isPage).flatMap(({ event }) => alertsNamedBy(event));
    const stuckIds = new Set(pages.map(({ id }) => id));
    if (stuckIds.size === 0 && !this.progress.all().some(({ refused }) => refused)) return [];
    return readOpenAlerts()
      .filter(
        (alert) => stuckIds.has(alert.id) || (this.progress.of(alert.id)?.refused && reasonToPage(alert)),
      )
      .map(({ id }) => id);
  }

  /** Sends the open alerts again, if the receiver is of a kind that forgets them and that is due. */
  async refreshIfDue(readOpenAlerts: () => OpenAlertState[]): Promise<void> {
    const { receiver, progress, parts } = this;
    const { refreshMs, failingAfterMs } = receiver.context.timings;
    if (performance.now() < this.#refreshDueMs) return;
    this.#refreshDueMs = Infinity;
    const told = new Set(progress.all().flatMap(({ alertId, told }) => (told ? alertId : [])));
    let nextMs = refreshMs;
    while (told.size > 0 && receiver.sender.refresh && !parts.signal.aborted) {
      // A patient whose messages are waiting is left out, or the receiver might get the two in the wrong order.
      const open = readOpenAlerts()
        .filter(({ alert }) => told.has(alert.id) && this.#queues.of(patientKeyOf(alert)).length === 0)
        .slice(0, ALERTS_PER_REFRESH);
      if (open.length === 0) break;
      for (const { alert } of open) told.delete(alert.id);
      const done = this.#refresh(open);
      this.#refreshing = { patients: new Set(open.map(({ alert }) => patientKeyOf(alert))), done };
      if ("cause" in (await done)) nextMs = Math.min(refreshMs, failingAfterMs / 3);
      this.#refreshing = undefined;
    }
    this.#refreshDueMs = performance.now() + nextMs;
  }

  async #refresh(open: readonly OpenAlertState[]): Promise<Outcome> {
    const { provisional, patients } = this.parts;
    const found = await patients.find(
      this.receiver.destination,
      open.map(({ alert }) => alert.encounterId),
    );
    const alerts = open.map((state) => ({
      ...state,
      provisional,
      patient: found.get(state.alert.encounterId),
      pagedVersions: this.progress.pagedVersions({ alert: state.alert, notify: false }),
    }));
    return this.receiver.attempt(
      async (sender, signal) => (await sender.refresh?.(alerts, signal)) ?? SKIPPED,
    );
  }

  #addPage(offer: Offer): void {
    const { event } = offer;
    const item = { ...offer, isPage: true, queuedMs: performance.now(), isWithFallback: false };
    if (this.progress.isSettled(event)) {
      // The last replica may have died before the fallback had taken the page.
      const wasRefused = this.progress.of(event.alert.id)?.refused;
      if (wasRefused || event.alert.noResponder) this.#passOn([item]);
      return;
    }
    const key = patientKeyOf(event);
    this.progress.noteQueued(event);
    this.#queues.add(key, item);
    if (event.alert.noResponder || this.#isStuck(this.#queues.of(key))) this.#passOn(this.#queues.of(key));
  }

  #addNews(offer: Offer): void {
    const { event } = offer;
    const key = patientKeyOf(event);
    const isNamedBy = (item: Item): boolean =>
      alertsNamedBy(item.event).some(({ id }) => id === event.alert.id);
    if (this.progress.isSettled(event)) return;
    if (this.progress.of(event.alert.id)?.told || this.#queues.of(key).some(isNamedBy))
      this.#queues.add(key, { ...offer, isPage: false, queuedMs: performance.now(), isWithFallback: false });
    else this.progress.noteSettled(event, offer.seq, false);
  }

  #isStuck(items: readonly Item[]): boolean {
    const { failing, context } = this.receiver;
    const { queuedMs = Infinity } = items.find(({ isPage }) => isPage) ?? {};
    return failing !== undefined || performance.now() - queuedMs >= context.timings.failingAfterMs;
  }

  /** Gives the fallback the pages that it has not had, each followed by its news. */
  #passOn(items: readonly Item[]): void {
    const fallback = this.#fallback;
    if (fallback === undefined) return;
    const passed = new Set<string>();
    for (const item of items) {
      const { event } = item;
      if (!item.isPage && passed.has(event.alert.id)) fallback.#addNews(item);
      if (!item.isPage || item.isWithFallback) continue;
      item.isWithFallback = true;
      // A fallback that selects the page itself gets it through its own subscription.
      if (selects(fallback.receiver.destination, event)) continue;
      for (const { id } of alertsNamedBy(event)) passed.add(id);
      this.receiver.context.telemetry.passedToFallback(this.receiver.destination.name);
      fallback.#addPage(item);
    }
  }

  #isStale({ event }: Item): boolean {
    return this.parts.clock() - event.at >= this.receiver.context.timings.staleAfterMs;
  }

  #prune(items: Item[]): void {
    const superseded = findSuperseded(items.map(({ event }) => event));
    const kept = items.filter((item) => !(superseded.has(item.event) && this.#isStale(item)));
    items.splice(0, items.length, ...kept);
  }

  /** News of an alert that the receiver never heard of is needless, and so is an old page that only ends one. */
  #isNeedless(item: Item): boolean {
    const { alert } = item.event;
    if (item.isPage && !(alert.closed && this.#isStale(item))) return false;
    return !this.progress.of(alert.id)?.told || performance.now() - item.queuedMs > NEWS_LASTS_MS;
  }

  async #attempt(item: Item, failedSinceMs: number | undefined): Promise<Outcome> {
    if (this.#isNeedless(item)) return SKIPPED;
    const { receiver, progress } = this;
    const { provisional, patients } = this.parts;
    const { event } = item;
    if (this.#refreshing?.patients.has(patientKeyOf(event))) await this.#refreshing.done;
    const message = {
      id: alertMessageId(receiver.destination.name, event, provisional),
      event,
      provisional,
      test: false,
      patient: (await patients.find(receiver.destination, [event.encounterId])).get(event.encounterId),
      pagedVersions: progress.pagedVersions(event),
    };
    let isFirstToFail = false;
    const outcome = await receiver.attempt(async (sender, signal) => {
      const outcome = await sender.send(message, signal);
      isFirstToFail = !receiver.isInDoubt;
      return outcome;
    }, failedSinceMs);
    // Only a delivered message ends a run of failures. The first page to fail counts as told, so that its
    // closing stays in the queue and can end the run, even if the page itself is no longer needed.
    const mayHaveArrived = outcome.result === "retry" && (!outcome.notReceived || isFirstToFail);
    if (item.isPage && (outcome.result === "delivered" || mayHaveArrived)) progress.noteTold(event);
    return outcome;
  }

  #settled(item: Item, outcome: Outcome, later: readonly Item[]): void {
    const { event, seq } = item;
    const { destination, context } = this.receiver;
    const cause = outcome.result === "refused" ? outcome.cause : undefined;
    this.progress.noteSettled(event, seq, cause !== undefined);
    if (cause !== undefined)
      context.log.warn({ destination: destination.name, cause }, "a message was refused");
    if (!item.isPage || outcome.result === "skipped") return;
    const at = this.parts.clock();
    const { id, version, rule } = event.alert;
    const { encounterId } = event;
    this.parts.onPageSettled({
      at,
      encounterId,
      alert: { id, version, rule },
      destination: destination.name,
      cause,
    });
    if (cause === undefined) context.telemetry.pageDelivered(destination.name, Math.max(0, at - event.at));
    else this.#passOn([item, ...later.filter(({ isPage }) => !isPage)]);
  }
}
