import { LRUCache } from "lru-cache";
import type { Context } from "../context.js";
import { MAX_ENCOUNTERS_IN_MEMORY } from "../state/state-cache.js";
import type { LockHolder, Stamp } from "../store.js";

/** A lock that lasts less than this, such as that of an administrator's update, is simply waited out. */
const BRIEF_LOCK_MS = 500;
const MIN_RETRY_MS = 2;
const MAX_RETRY_MS = 100;
const CHECK_AGAIN_MS = 1000;
const FORGET_AFTER_MS = 10_000;

interface Lock {
  /** A different stamp means that the row has been written since, and so that this is a new lock. */
  readonly stamp: Stamp | undefined;
  readonly firstSeenAt: number;
  lastSeenAt: number;
  isLasting: boolean;
}

/** This class knows which encounters a commit has had to leave out because of a lock, and for how long. */
export class LockedEncounters {
  readonly #locks = new Map<string, Lock>();
  readonly #lockedUntil = new LRUCache<string, number>({ max: MAX_ENCOUNTERS_IN_MEMORY });

  /** `onReleased` is called when a lasting lock has ended. */
  constructor(
    private readonly context: Pick<Context, "clock" | "log">,
    private readonly onReleased: () => void,
  ) {}

  /** These encounters have a lasting lock. Their commands fail at once while it stays. */
  get ids(): string[] {
    return this.#lastingLocks().map(([id]) => id);
  }

  /** Only a commit finds out that a lock has ended, and these encounters have not tried one lately. */
  get idsToCheck(): string[] {
    const before = performance.now() - CHECK_AGAIN_MS;
    return this.#lastingLocks().flatMap(([id, { lastSeenAt }]) => (lastSeenAt < before ? id : []));
  }

  /** Returns the last time at which the encounter was seen to have a lasting lock. */
  lockedUntil(encounterId: string): number | undefined {
    return this.#lockedUntil.size > 0 ? this.#lockedUntil.peek(encounterId) : undefined;
  }

  /** Returns how long to wait before the next attempt, or undefined if the lock has lasted too long to wait for. */
  noteLocked(encounterId: string, stamp: Stamp | undefined, holder: LockHolder): number | undefined {
    const now = performance.now();
    let lock = this.#locks.get(encounterId);
    if (lock === undefined || lock.stamp !== stamp) {
      this.noteFree(encounterId);
      lock = { stamp, firstSeenAt: now, lastSeenAt: now, isLasting: false };
      this.#locks.set(encounterId, lock);
    }
    lock.lastSeenAt = now;
    const lastedMs = now - lock.firstSeenAt;
    // Another replica's commit either ends soon or becomes an outage for every patient.
    if (holder === "replica" || lastedMs < BRIEF_LOCK_MS)
      return Math.min(MAX_RETRY_MS, Math.max(MIN_RETRY_MS, lastedMs / 2));
    if (!lock.isLasting && this.ids.length === 0)
      this.context.log.error("another PostgreSQL session is holding a lock on a patient's record");
    lock.isLasting = true;
    this.#lockedUntil.set(encounterId, this.context.clock());
    return undefined;
  }

  noteFree(encounterId: string): void {
    if (this.#locks.size === 0) return;
    const lock = this.#locks.get(encounterId);
    this.#locks.delete(encounterId);
    if (lock?.isLasting) this.onReleased();
  }

  /** A lock that nothing has met for a long time is on a deleted encounter, or PostgreSQL is away. */
  forgetUnseen(): void {
    const before = performance.now() - FORGET_AFTER_MS;
    for (const [id, { lastSeenAt }] of this.#locks) if (lastSeenAt < before) this.#locks.delete(id);
  }

  #lastingLocks(): [string, Lock][] {
    return [...this.#locks].filter(([, { isLasting }]) => isLasting);
  }
}
