import { isRefusal } from "../encounter/refusal.js";
import { EncounterLocked } from "../hospital/encounter-locked.js";
import type { LockedEncounters } from "./commit/locked-encounters.js";
import { type Context, logBug } from "./context.js";
import { PeriodicTask } from "./periodic-task.js";
import type { EncounterStore, Revisions } from "./store.js";

const POLL_MS = 250;
const TICKS_AT_ONCE = 300;

export interface TickerParts {
  readonly store: Pick<EncounterStore, "readDue">;
  readonly tick: (encounterId: string) => Promise<unknown>;
  readonly revisions: () => Revisions;
  readonly locks: LockedEncounters;
}

/**
 * The ticker submits a tick for each encounter that has a timer due. Every replica does so, with no
 * leader. If two tick the same timer, one loses on the stamp, is decided again, and finds nothing left
 * to do.
 */
export class Ticker {
  readonly #poll: PeriodicTask;
  /** Each promise says whether the tick went well enough for more to follow at once. */
  readonly #underWay = new Map<string, Promise<boolean>>();
  #stopped = false;

  constructor(
    private readonly parts: TickerParts,
    private readonly context: Context,
  ) {
    this.#poll = new PeriodicTask("running timers", context.log, () => this.#tickDue());
  }

  start(): void {
    this.#poll.start(POLL_MS);
  }

  /** Resolves once the timers that were due at the call have run. */
  async run(): Promise<void> {
    await Promise.all(this.#underWay.values());
    await this.#poll.run();
    await Promise.all(this.#underWay.values());
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#poll.stop();
    await Promise.all(this.#underWay.values());
  }

  async #tickDue(): Promise<void> {
    const { store, revisions, locks } = this.parts;
    const { clock, telemetry, availability } = this.context;
    locks.forgetUnseen();
    while (!availability.degraded && !this.#stopped) {
      for (const id of locks.idsToCheck.slice(0, TICKS_AT_ONCE)) void this.#tick(id);
      const now = clock();
      const except = [...this.#underWay.keys(), ...locks.ids];
      const due = await store.readDue(now, revisions(), except, TICKS_AT_ONCE);
      telemetry.timersBehind(Math.max(0, ...due.map(({ dueAt }) => now - dueAt)));
      const ticks = due.map(({ id }) => this.#tick(id));
      if (due.length < TICKS_AT_ONCE || !(await mayGoOn(ticks))) return;
    }
  }

  #tick(encounterId: string): Promise<boolean> {
    let tick = this.#underWay.get(encounterId);
    if (tick) return tick;
    tick = this.parts
      .tick(encounterId)
      .then(
        () => true,
        (error: unknown) => {
          if (!isRefusal(error, "unavailable")) logBug(this.context.log, error, "a tick failed");
          return error instanceof EncounterLocked;
        },
      )
      .finally(() => this.#underWay.delete(encounterId));
    this.#underWay.set(encounterId, tick);
    return tick;
  }
}

/** A slow tick is left to finish by itself, so that it delays nobody else's timer. */
function mayGoOn(ticks: readonly Promise<boolean>[]): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, POLL_MS, true);
    void Promise.all(ticks).then((results) => {
      clearTimeout(timer);
      resolve(results.every(Boolean));
    });
  });
}
