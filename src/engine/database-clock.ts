/** Every replica takes the time from PostgreSQL. docs/clocks.md says what follows for each way in which a clock can be wrong. */

import type { Logger } from "pino";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../clinical/time.js";
import { unlessUnavailable } from "../encounter/refusal.js";
import { PeriodicTask } from "./periodic-task.js";

const READ_EVERY_MS = SECOND_MS;
/** Clocks that are closer than this agree, and a smaller change of one is not a jump. */
export const CLOCK_TOLERANCE_MS = 5 * SECOND_MS;
/** A slower reading says too little about when the server looked at its clock. */
const SLOWEST_READING_MS = 2 * SECOND_MS;
/** A machine whose clock moves by this much is more likely to be wrong than to have been suspended. */
const IMPLAUSIBLE_JUMP_MS = 7 * DAY_MS;
/** After such a jump, the machine's clock confirms nothing for this long, so that its operator can put it right. */
const DOUBT_FOR_MS = HOUR_MS;
/** A longer gap between two replicas' records of the time may be a jump, and not downtime. */
const GAP_MS = MINUTE_MS;
/** If the clock has not been put back after this long, the time in a gap is taken to have passed. */
const GAP_COUNTS_AFTER_MS = DAY_MS;

/** The replicas share this through PostgreSQL. The table `clock` describes its fields. */
export interface ClockRecord {
  readonly at: number;
  readonly correctionMs: number;
  readonly unseenMs: number;
  readonly lastGapAt: number;
}

export interface ClockStore {
  read(): Promise<{ serverAt: number; record: ClockRecord | undefined }>;
  /** Does nothing if another replica has written since `previous` was read. */
  write(next: ClockRecord, previous: ClockRecord | undefined): Promise<void>;
}

export interface MachineClocks {
  monotonicMs(): number;
  /** This is only ever compared with PostgreSQL's clock. The time is never taken from it. */
  wallMs(): number;
}

const THIS_MACHINE: MachineClocks = { monotonicMs: () => performance.now(), wallMs: () => Date.now() };

/**
 * This class reads PostgreSQL's clock every second, and carries it on by the monotonic clock in between and
 * through an outage. If PostgreSQL's clock jumps, the replicas agree on a correction that cancels the jump. They
 * drop it when the clock is put right, or when a replica's own machine confirms the new time.
 */
export class DatabaseClock {
  readonly #task: PeriodicTask;
  readonly #listeners = new Set<() => void>();
  /** The monotonic clock plus one of these gives PostgreSQL's time, or this machine's. */
  #serverBaseMs = Number.NaN;
  #wallBaseMs = Number.NaN;
  #correctionMs = 0;
  #unseenMs = 0;
  #latest = -Infinity;
  #lastRecordAt: number | undefined;
  #wallDoubtedUntilMs = -Infinity;
  /** The two clocks have disagreed since either last jumped. If they agree now, it is by drift, and confirms nothing. */
  #haveDisagreed = false;

  constructor(
    private readonly store: ClockStore,
    private readonly log: Logger,
    private readonly machine = THIS_MACHINE,
  ) {
    this.#task = new PeriodicTask("reading PostgreSQL's clock", log, () => this.#synchronise());
  }

  /** Nothing may ask for the time until this has resolved. */
  async start(): Promise<void> {
    await this.#task.run();
    this.#task.start(READ_EVERY_MS);
  }

  /** The clock does this by itself every second. */
  synchronise(): Promise<void> {
    return this.#task.run();
  }

  stop(): Promise<void> {
    return this.#task.stop();
  }

  /** Gives Unix milliseconds. They go backwards only at a jump that `onJump` reports. */
  now(): number {
    const at = Math.floor(this.machine.monotonicMs() + this.#serverBaseMs + this.#correctionMs);
    if (at > this.#latest) this.#latest = at;
    return this.#latest;
  }

  /** This machine's clock is this far ahead of PostgreSQL's. */
  get skewMs(): number {
    return this.#wallBaseMs - this.#serverBaseMs;
  }

  /** This is added to PostgreSQL's clock, to cancel a jump. */
  get correctionMs(): number {
    return this.#correctionMs;
  }

  /** This much time has lately passed with no replica to see it, so it may not have passed at all. */
  get unseenMs(): number {
    return this.#unseenMs;
  }

  /** Says which clock is out, if one is. */
  get disagreement(): string | undefined {
    if (this.#correctionMs !== 0)
      return `PostgreSQL's clock has jumped, and is ${describeSkew(-this.#correctionMs)} the replicas' time`;
    return agrees(this.skewMs)
      ? undefined
      : `this machine's clock is ${describeSkew(this.skewMs)} PostgreSQL's`;
  }

  /** The listener is called when `now` itself has jumped. */
  onJump(listener: () => void): void {
    this.#listeners.add(listener);
  }

  async #synchronise(): Promise<void> {
    const isFirst = Number.isNaN(this.#serverBaseMs);
    const askedMs = this.machine.monotonicMs();
    const { serverAt, record } = await this.store.read();
    const answeredMs = this.machine.monotonicMs();
    if (!isFirst && answeredMs - askedMs > SLOWEST_READING_MS) return;

    const before = { baseMs: this.#serverBaseMs + this.#correctionMs, state: this.#state() };
    const wallBaseMs = this.machine.wallMs() - answeredMs;
    // The server read its clock at some time during the query, so the estimate moves no further than it must.
    const estimateMs = isFirst ? wallBaseMs : this.#serverBaseMs;
    const serverBaseMs = Math.min(Math.max(estimateMs, serverAt - answeredMs), serverAt - askedMs);
    const [gainedMs, wallGainedMs] = [serverBaseMs - estimateMs, wallBaseMs - this.#wallBaseMs];
    if (Math.abs(wallGainedMs) >= IMPLAUSIBLE_JUMP_MS) this.#doubtWallClock();
    [this.#serverBaseMs, this.#wallBaseMs] = [serverBaseMs, wallBaseMs];

    const current = record && agrees(serverAt + record.correctionMs - record.at) ? record : undefined;
    const correctionMs = isFirst
      ? this.#firstCorrection(record, current)
      : this.#nextCorrection(gainedMs, current);
    this.#haveDisagreed =
      !agrees(this.skewMs) || (this.#haveDisagreed && agrees(gainedMs) && agrees(wallGainedMs));
    const isConfirmed = !this.#haveDisagreed && answeredMs >= this.#wallDoubtedUntilMs;
    this.#correctionMs = agrees(correctionMs) || isConfirmed ? 0 : correctionMs;
    this.#lastRecordAt = record?.at;

    const at = Math.round(serverAt + this.#correctionMs);
    const next = { at, correctionMs: Math.round(this.#correctionMs), ...unseenTime(at, record) };
    this.#unseenMs = next.unseenMs;
    if (this.#state() !== before.state) this.#report();
    const jumpMs = serverBaseMs + this.#correctionMs - before.baseMs;
    if (!isFirst && !agrees(jumpMs)) this.#jump(jumpMs);
    await this.store.write(next, record).catch(unlessUnavailable);
  }

  /** The record is also given as `current` if, by PostgreSQL's clock, it has only just been written. */
  #firstCorrection(record: ClockRecord | undefined, current: ClockRecord | undefined): number {
    const correctionMs = record?.correctionMs ?? 0;
    // A correction from before a shutdown stands only if it still brings PostgreSQL's clock nearer to this machine's.
    if (!current) return Math.abs(this.skewMs - correctionMs) < Math.abs(this.skewMs) ? correctionMs : 0;
    // A replica that starts on a machine with a wrong clock must not undo what the running ones have agreed.
    if (Math.abs(correctionMs) >= IMPLAUSIBLE_JUMP_MS) this.#doubtWallClock();
    return correctionMs;
  }

  /** Since the last reading, PostgreSQL's clock has gained `gainedMs` on the monotonic clock. */
  #nextCorrection(gainedMs: number, current: ClockRecord | undefined): number {
    const steadyMs = this.#correctionMs - gainedMs;
    // A clock that stood still while its machine was paused makes an old record look current.
    const isNews = current && current.at !== this.#lastRecordAt && gainedMs >= -CLOCK_TOLERANCE_MS;
    // Another replica knows better if this one was suspended, or if that one has confirmed a jump.
    if (isNews && !agrees(current.correctionMs - steadyMs)) return current.correctionMs;
    // NTP usually undoes a jump by small steps, so a correction has to cancel those too.
    return this.#correctionMs === 0 && agrees(gainedMs) ? 0 : steadyMs;
  }

  #doubtWallClock(): void {
    this.#wallDoubtedUntilMs = this.machine.monotonicMs() + DOUBT_FOR_MS;
  }

  #state(): "corrected" | "skewed" | "agreed" {
    if (this.#correctionMs !== 0) return "corrected";
    return Math.abs(this.skewMs) > CLOCK_TOLERANCE_MS ? "skewed" : "agreed";
  }

  #report(): void {
    const { disagreement } = this;
    if (disagreement === undefined) this.log.info("the clocks agree again");
    else this.log[this.#correctionMs === 0 ? "warn" : "error"]({ cause: disagreement }, "a clock is wrong");
  }

  #jump(jumpMs: number): void {
    this.#latest = -Infinity;
    this.log.warn({ seconds: Math.round(jumpMs / SECOND_MS) }, "followed a jump of PostgreSQL's clock");
    for (const listener of this.#listeners) listener();
  }
}

function agrees(differenceMs: number): boolean {
  return Math.abs(differenceMs) <= CLOCK_TOLERANCE_MS;
}

function describeSkew(aheadMs: number): string {
  return `${Math.round(Math.abs(aheadMs) / SECOND_MS)} s ${aheadMs > 0 ? "ahead of" : "behind"}`;
}

function unseenTime(at: number, last: ClockRecord | undefined): Pick<ClockRecord, "unseenMs" | "lastGapAt"> {
  if (last === undefined) return { unseenMs: 0, lastGapAt: at };
  const gapMs = at - last.at;
  if (Math.abs(gapMs) > GAP_MS) return { unseenMs: Math.max(0, last.unseenMs + gapMs), lastGapAt: at };
  const { unseenMs, lastGapAt } = last;
  return { unseenMs: at - lastGapAt < GAP_COUNTS_AFTER_MS ? unseenMs : 0, lastGapAt };
}
