import { Refusal } from "../encounter/refusal.js";

const MAX_WAIT_MS = 30_000;

export type Release = () => void;

interface Waiter {
  readonly size: number;
  readonly start: () => void;
}

/**
 * Lets work go ahead in order of arrival, while the sizes of all that is under way fit the capacity. Where all work
 * has the same size, use p-limit.
 */
export class Semaphore {
  readonly #waiting = new Set<Waiter>();
  #used = 0;

  /** Work that is larger than the capacity goes ahead alone. */
  constructor(
    private readonly capacity: number,
    private readonly maxWaiting = Infinity,
  ) {}

  /** It rejects if the queue is full, the wait is too long, or the signal is aborted meanwhile. */
  async acquire(size: number, signal?: AbortSignal): Promise<Release> {
    signal?.throwIfAborted();
    if (this.#waiting.size === 0 && this.#fits(size)) return this.#take(size);
    if (this.#waiting.size >= this.maxWaiting) throw tooBusy();
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", giveUp);
        this.#waiting.delete(waiter);
      };
      const giveUp = (): void => {
        leave();
        reject(signal?.aborted ? signal.reason : tooBusy());
        this.#startWaiting();
      };
      const start = (): void => {
        leave();
        resolve(this.#take(size));
      };
      const waiter = { size, start };
      const timer = setTimeout(giveUp, MAX_WAIT_MS);
      signal?.addEventListener("abort", giveUp);
      this.#waiting.add(waiter);
    });
  }

  #fits(size: number): boolean {
    return this.#used === 0 || this.#used + size <= this.capacity;
  }

  #take(size: number): Release {
    this.#used += size;
    let isReleased = false;
    return () => {
      if (isReleased) return;
      isReleased = true;
      this.#used -= size;
      this.#startWaiting();
    };
  }

  #startWaiting(): void {
    for (const waiter of this.#waiting) {
      if (!this.#fits(waiter.size)) return;
      waiter.start();
    }
  }
}

function tooBusy(): Refusal {
  return new Refusal("exhausted", "too many large requests are under way; keep your data and try again");
}
