import { SECOND_MS } from "../clinical/time.js";
import type { Lease } from "./store.js";

/** A worker that has been given a page, and confirms nothing for this long, is stalled. */
export const STALLED_AFTER_MS = 30 * SECOND_MS;

interface Debt {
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
  readonly #debts = new Map<number, Debt>();

  constructor(private readonly stalledAfterMs: number) {}

  isStalled(subscriptionId: number): boolean {
    return this.#debts.get(subscriptionId)?.isStalled ?? false;
  }

  noteGiven(subscriptionId: number, seq: number): void {
    const debt = this.#debts.get(subscriptionId);
    if (debt) debt.seq = seq;
    else {
      const sinceMs = performance.now();
      this.#debts.set(subscriptionId, { seq, confirmedSeq: undefined, sinceMs, isStalled: false });
    }
  }

  /** Nothing can be confirmed while PostgreSQL is away, so a wait counts only from `outageEndedMs`. */
  update(leases: ReadonlyMap<number, Lease>, outageEndedMs: number): void {
    const now = performance.now();
    for (const [subscriptionId, debt] of this.#debts) {
      const lease = leases.get(subscriptionId);
      const confirmedSeq = lease?.confirmedSeq ?? -1;
      if (lease === undefined || confirmedSeq >= debt.seq) this.#debts.delete(subscriptionId);
      else if (confirmedSeq > (debt.confirmedSeq ?? confirmedSeq)) {
        debt.sinceMs = now;
        debt.isStalled = false;
      } else debt.isStalled ||= now - Math.max(debt.sinceMs, outageEndedMs) > this.stalledAfterMs;
      debt.confirmedSeq = confirmedSeq;
    }
  }
}
