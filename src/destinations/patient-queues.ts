import type { Position } from "../engine/store.js";
import { Wakeup } from "../engine/wakeup.js";
import type { Outcome } from "./kind.js";
import type { Priority, Receiver } from "./receiver.js";

export interface Queued {
  readonly isPage: boolean;
  readonly queuedMs: number;
  /** The stored cursor must not pass this position while the item waits. Undefined holds the cursor where it is. */
  readonly after: Position | undefined;
}

export interface QueueWork<Item> {
  /** Removes the items that need no longer be sent. It is called before each attempt. */
  prune?(items: Item[]): void;
  attempt(item: Item, failedSinceMs: number | undefined): Promise<Outcome>;
  /** `later` holds the patient's items that still wait. */
  settled(item: Item, outcome: Outcome, later: readonly Item[]): void;
}

class Queue<Item> {
  readonly items: Item[] = [];
  readonly wakeup = new Wakeup();
  hasNewPage = false;
  failures = 0;
  failedSinceMs: number | undefined;
  triedMs = performance.now();
  retryAtMs = 0;

  retryNow(): void {
    this.retryAtMs = 0;
    this.wakeup.wake();
  }
}

/**
 * These are the entries of the log that one receiver has yet to take. They are held only in memory, and a replica
 * that takes over reads them from the log again. A patient's are sent in order, and never wait for another's.
 */
export class PatientQueues<Item extends Queued> {
  readonly #queues = new Map<string, Queue<Item>>();

  constructor(
    private readonly receiver: Receiver,
    private readonly work: QueueWork<Item>,
    private readonly signal: AbortSignal,
  ) {
    const retryAll = (): void => {
      for (const queue of this.#queues.values()) queue.retryNow();
    };
    if (signal.aborted) return;
    signal.addEventListener("abort", receiver.onRecovery(retryAll));
    signal.addEventListener("abort", retryAll);
  }

  of(patient: string): readonly Item[] {
    return this.#queues.get(patient)?.items ?? [];
  }

  byPatient(): (readonly Item[])[] {
    return [...this.#queues.values()].map(({ items }) => items);
  }

  add(patient: string, item: Item): void {
    let queue = this.#queues.get(patient);
    if (queue === undefined) {
      queue = new Queue();
      this.#queues.set(patient, queue);
      void this.#drain(patient, queue);
    }
    queue.items.push(item);
    if (!item.isPage) return;
    queue.hasNewPage = true;
    queue.retryNow();
  }

  async #drain(patient: string, queue: Queue<Item>): Promise<void> {
    // A takeover adds all its items in one go, and they must be pruned together.
    await Promise.resolve();
    while (queue.items.length > 0 && !this.signal.aborted) {
      const waitMs = this.#dueAtMs(queue) - performance.now();
      if (waitMs > 0) {
        const timer = setTimeout(queue.wakeup.wake, waitMs);
        await queue.wakeup.wait();
        clearTimeout(timer);
      } else await this.#attemptInTurn(queue);
    }
    // What was never sent stays, so that it still holds the cursor back.
    if (queue.items.length === 0) this.#queues.delete(patient);
  }

  /** A queue that gains a page while it waits gives up its turn, so that the page does not wait behind a backlog. */
  async #attemptInTurn(queue: Queue<Item>): Promise<void> {
    const priority = priorityOf(queue);
    let isWaiting = true;
    let attempt: Promise<void> | undefined;
    void this.receiver.inTurn(priority, async () => {
      if (!isWaiting) return;
      attempt = this.#attemptFirst(queue);
      queue.wakeup.wake();
      await Promise.allSettled([attempt]);
    });
    while (attempt === undefined && priorityOf(queue) === priority) await queue.wakeup.wait();
    isWaiting = false;
    await attempt;
  }

  /** A new page is tried even during a pause, because the receiver may take it, and a person may be dying. */
  #dueAtMs({ hasNewPage, retryAtMs, triedMs }: Queue<Item>): number {
    const { pausedUntilMs, context } = this.receiver;
    if (hasNewPage) return 0;
    return Math.min(Math.max(retryAtMs, pausedUntilMs), triedMs + context.timings.longestPauseMs);
  }

  async #attemptFirst(queue: Queue<Item>): Promise<void> {
    const { items } = queue;
    this.work.prune?.(items);
    const [item] = items;
    if (item === undefined || this.signal.aborted) return;
    queue.triedMs = performance.now();
    const outcome = await this.work.attempt(item, queue.failedSinceMs);
    if (outcome.result === "retry") {
      const { firstRetryMs, longestRetryMs } = this.receiver.context.timings;
      // The spread keeps a ward's retries from all arriving together.
      const delayMs =
        Math.min(firstRetryMs * 2 ** queue.failures++, longestRetryMs) * (1 - Math.random() / 4);
      queue.retryAtMs = queue.triedMs + delayMs;
      queue.failedSinceMs ??= queue.triedMs;
      queue.hasNewPage = false;
      return;
    }
    items.shift();
    queue.failures = queue.retryAtMs = 0;
    queue.failedSinceMs = undefined;
    queue.hasNewPage = items.some(({ isPage }) => isPage);
    this.work.settled(item, outcome, items);
  }
}

function priorityOf({ hasNewPage, items }: Queue<Queued>): Priority {
  if (hasNewPage) return "new page";
  return items.some(({ isPage }) => isPage) ? "retried page" : "other";
}

/** Returns the position that everything up to is settled, given that the log has been read as far as `readTo`. */
export function settledUpTo(waiting: Iterable<Queued>, readTo: Position | undefined): Position | undefined {
  let cursor = readTo;
  for (const { after } of waiting)
    if (cursor && (after === undefined || after.seq < cursor.seq)) cursor = after;
  return cursor;
}
