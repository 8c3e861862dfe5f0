import pLimit, { type LimitFunction } from "p-limit";
import type { Logger } from "pino";
import { logBug } from "../engine/context.js";
import type { Destination } from "./destination.js";
import type { Outcome } from "./kind.js";
import type { Timings } from "./timings.js";

/** Each sort of message has its own limit on attempts at once, so that a new page never waits behind a backlog. */
const AT_ONCE = { "new page": 64, "retried page": 32, other: 16 };
export type Priority = keyof typeof AT_ONCE;

/** Some receivers refuse every message if the key is wrong, so this many refusals in a row count as failing. */
const MAX_REFUSALS = 3;

export interface DestinationTelemetry {
  attempted(destination: string, result: Outcome["result"]): void;
  pageDelivered(destination: string, delayMs: number): void;
  passedToFallback(destination: string): void;
}

export interface ReceiverContext {
  readonly log: Logger;
  readonly timings: Timings;
  readonly telemetry: DestinationTelemetry;
}

/** This is a run of failures with no success among them. */
interface Failures {
  readonly sinceMs: number;
  readonly since: number;
  cause: string;
  /** Only checks have failed, so one that passes ends the run. */
  areOnlyChecks: boolean;
  hasRetries: boolean;
  refusals: number;
}

type Call<To extends Destination> = (sender: ReturnType<To["open"]>, signal: AbortSignal) => Promise<Outcome>;

/** A receiver is one destination as one replica finds it: its connection, and whether it is failing. */
export class Receiver<To extends Destination = Destination> {
  lastDeliveredAt: number | undefined;
  testPassedAt: number | undefined;
  /** The receiver has asked to be left alone until this time. */
  pausedUntilMs = -Infinity;
  readonly #limits = new Map<Priority, LimitFunction>();
  readonly #attempts = new Set<AbortController>();
  readonly #onRecovery = new Set<() => void>();
  #sender: ReturnType<To["open"]> | undefined;
  #failures: Failures | undefined;
  #deliveredMs = -Infinity;
  #triedMs = -Infinity;
  #leases = 0;
  #leasedMs = -Infinity;
  #hasOutcomeSinceLease = false;
  #wasFailing = false;

  constructor(
    readonly destination: To,
    readonly context: ReceiverContext,
  ) {}

  /** Only a replica that delivers to the receiver, or may have to as a fallback, knows how it is. */
  get failing(): { readonly since: number; readonly cause: string } | undefined {
    const failures = this.#failures;
    if (failures === undefined || this.#leases === 0) return undefined;
    const { since, sinceMs, cause, hasRetries, refusals } = failures;
    const isOverdue = hasRetries && performance.now() - sinceMs >= this.context.timings.failingAfterMs;
    return isOverdue || refusals >= MAX_REFUSALS ? { since, cause } : undefined;
  }

  /**
   * The receiver may have been failing before this replica took the lease. So it must first pass a check or answer
   * a message, and a failure soon after the lease counts at once, until something has been delivered.
   */
  get isKnownToWork(): boolean {
    if (this.failing || !this.#hasOutcomeSinceLease) return false;
    if (!this.#failures?.hasRetries || this.#deliveredMs > this.#leasedMs) return true;
    return this.#failures.sinceMs - this.#leasedMs >= this.context.timings.failingAfterMs;
  }

  /** A message has failed, and none has been taken since. */
  get isInDoubt(): boolean {
    return this.#failures?.hasRetries === true && !this.#failures.areOnlyChecks;
  }

  get isBusy(): boolean {
    return this.#attempts.size > 0;
  }

  get sender(): ReturnType<To["open"]> {
    this.#sender ??= this.destination.open() as ReturnType<To["open"]>;
    return this.#sender;
  }

  /** Keeps the receiver connected and checked until the signal is aborted. */
  use(signal: AbortSignal): void {
    if (signal.aborted) return;
    if (this.#leases++ === 0) {
      // Another replica has been delivering, so what this one knew is out of date.
      this.#failures = undefined;
      this.#hasOutcomeSinceLease = false;
      this.#leasedMs = performance.now();
    }
    signal.addEventListener("abort", () => this.#leases--);
  }

  /** Returns a function that removes the listener. */
  onRecovery(listener: () => void): () => void {
    this.#onRecovery.add(listener);
    return () => this.#onRecovery.delete(listener);
  }

  inTurn(priority: Priority, work: () => Promise<void>): Promise<void> {
    const limit = this.#limits.get(priority) ?? pLimit(AT_ONCE[priority]);
    this.#limits.set(priority, limit);
    return limit(work);
  }

  /** `failedSinceMs` is when this message first failed. If others have been taken since, the fault is its own. */
  async attempt(call: Call<To>, failedSinceMs = Infinity): Promise<Outcome> {
    const startedMs = performance.now();
    const outcome = await this.call(call);
    if (outcome.result === "skipped") return outcome;
    this.#hasOutcomeSinceLease = true;
    this.context.telemetry.attempted(this.destination.name, outcome.result);
    if (outcome.result === "delivered") {
      this.#deliveredMs = performance.now();
      this.lastDeliveredAt = Date.now();
      this.#recover();
    } else if (Math.min(startedMs, failedSinceMs) > this.#deliveredMs)
      this.#noteFailure(outcome, startedMs).areOnlyChecks = false;
    if (outcome.result === "retry" && outcome.afterMs !== undefined)
      this.pausedUntilMs = performance.now() + Math.min(outcome.afterMs, this.context.timings.longestPauseMs);
    return outcome;
  }

  /** Makes a call within the time limit. Its outcome does not change whether the receiver is failing. */
  async call(call: Call<To>): Promise<Outcome> {
    const attempt = new AbortController();
    const timer = setTimeout(() => attempt.abort(), this.context.timings.attemptMs);
    this.#attempts.add(attempt);
    this.#triedMs = performance.now();
    try {
      return await call(this.sender, attempt.signal);
    } catch (error) {
      if (attempt.signal.aborted) return { result: "retry", cause: "no answer in time" };
      logBug(this.context.log, error, "a message could not be made or sent");
      return { result: "retry", cause: "an internal error, which is in the log" };
    } finally {
      clearTimeout(timer);
      this.#attempts.delete(attempt);
    }
  }

  /** A test page that passed on any replica shows that the set-up has been mended. */
  noteTestPassed(at: number): void {
    if (this.#failures && at > this.#failures.since) this.#recover();
  }

  tick(): void {
    const { failing } = this;
    const { name: destination } = this.destination;
    if (failing && !this.#wasFailing)
      this.context.log.error({ destination, cause: failing.cause }, "a destination is failing");
    if (!this.#failures && this.#wasFailing)
      this.context.log.info({ destination }, "a destination is working again");
    this.#wasFailing = failing !== undefined;
    if (this.isBusy) return;
    const { checkMs, firstRetryMs } = this.context.timings;
    const intervalMs = this.#failures?.areOnlyChecks ? 2 * firstRetryMs : checkMs;
    // Some receivers take one connection at a time, so a replica that is standing by must not keep one.
    if (this.#leases === 0) this.close();
    else if (!this.#hasOutcomeSinceLease || performance.now() - this.#triedMs >= intervalMs)
      void this.#check();
  }

  close(): void {
    for (const attempt of this.#attempts) attempt.abort();
    this.#sender?.close();
    this.#sender = undefined;
  }

  async #check(): Promise<void> {
    const startedMs = performance.now();
    const outcome = await this.call((sender, signal) => sender.check(signal));
    this.#hasOutcomeSinceLease = true;
    if ("cause" in outcome) {
      if (startedMs > this.#deliveredMs) this.#noteFailure(outcome, startedMs);
    } else if (this.#failures?.areOnlyChecks) this.#recover();
  }

  #noteFailure({ result, cause }: Extract<Outcome, { cause: string }>, startedMs: number): Failures {
    // An old refusal must not make the first retry look like a long failure.
    const isNewRun = result === "retry" && !this.#failures?.hasRetries && !this.failing;
    if (this.#failures === undefined || isNewRun) {
      const since = Math.round(Date.now() - (performance.now() - startedMs));
      this.#failures = {
        sinceMs: startedMs,
        since,
        cause,
        areOnlyChecks: true,
        hasRetries: false,
        refusals: 0,
      };
    }
    this.#failures.cause = cause;
    if (result === "refused") this.#failures.refusals++;
    else this.#failures.hasRetries = true;
    return this.#failures;
  }

  #recover(): void {
    const wasFailing = this.failing !== undefined;
    this.#failures = undefined;
    if (wasFailing) for (const listener of this.#onRecovery) listener();
  }
}
