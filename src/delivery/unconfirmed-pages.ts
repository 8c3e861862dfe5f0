import { SECOND_MS } from "../clinical/time.js";
import type { Lease } from "./store.js";

/** A worker that has been given a page, and confirms nothing for this long, is stalled. */
export const STALLED_AFTER_MS = 30 * SECOND_MS;

interface AwaitedConfirmation {
  /** This is the number in the log of the newest page that was given. */
  seq: number;
  confirmedSeq: number | undefined;
  /** The subscription has confirmed nothing since this time. */
  sinceMs: number;
  isStalled: boolean;
}

/**
 * This class finds the named subscriptions that take pages and confirm none. It goes by subscription and
 * not by worker, so that one which crashes on a page and reconnects is found too.
 */
export class UnconfirmedPages {
  readonly #awaited = new Map<number, AwaitedConfirmation>();

  constructor(private readonly stalledAfterMs: number) {}

  isStalled(subscriptionId: number): boolean {
    return this.#awaited.get(subscriptionId)?.isStalled ?? false;
  }

  noteGiven(subscriptionId: number, seq: number): void {
    const wait = this.#awaited.get(subscriptionId);
    if (wait) wait.seq = seq;
    else {
      const sinceMs = performance.now();
      this.#awaited.set(subscriptionId, { seq, confirmedSeq: undefined, sinceMs, isStalled: false });
    }
  }

  /** Nothing can be confirmed while PostgreSQL is away, so a wait counts only from `outageEndedMs`. */
  update(leases: ReadonlyMap<number, Lease>, outageEndedMs: number): void {
    const now = performance.now();
    for (const [subscriptionId, wait] of this.#awaited) {
      const lease = leases.get(subscriptionId);
      const confirmedSeq = lease?.confirmedSeq ?? -1;
      if (lease === undefined || confirmedSeq >= wait.seq) this.#awaited.delete(subscriptionId);
      else if (confirmedSeq > (wait.confirmedSeq ?? confirmedSeq)) {
        wait.sinceMs = now;
        wait.isStalled = false;
      } else wait.isStalled ||= now - Math.max(wait.sinceMs, outageEndedMs) > this.stalledAfterMs;
      wait.confirmedSeq = confirmedSeq;
    }
  }
}
