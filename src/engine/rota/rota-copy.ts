import { DAY_MS, HOUR_MS } from "../../clinical/time.js";
import type { Period } from "../../rota/gaps.js";
import { NO_ROTA, type Rota } from "../../rota/rota.js";
import { rotaOf, type StoredRota } from "../../rota/stored-shift.js";
import type { Context } from "../context.js";
import { PeriodicTask } from "../periodic-task.js";
import type { SharedCache } from "../shared-cache.js";
import { NO_ROTA_HEAD, type RotaStore } from "./store.js";

/** Without a wake-up from Redis, a replica still follows a change within a second. */
const POLL_MS = 400;
/** A timer that an outage has delayed runs as of the time that it was due, so it needs the rota of that time. */
export const KEPT_BEHIND_MS = 2 * DAY_MS;
const KEPT_AHEAD_MS = 15 * DAY_MS;
const MOVE_ON_MS = HOUR_MS;

/** This class keeps the shifts around the present in memory, in step with PostgreSQL and through its outages. */
export class RotaCopy {
  #current = NO_ROTA;
  #stored: StoredRota = { shifts: [], staffed: [] };
  #head = NO_ROTA_HEAD;
  #period: Period = { from: 0, until: 0 };
  readonly #follow: PeriodicTask;

  constructor(
    private readonly store: RotaStore,
    cache: SharedCache,
    private readonly context: Context,
  ) {
    this.#follow = new PeriodicTask("following the rota", context.log, () => this.#catchUp());
    cache.onWake((topic) => topic === "rota" && this.#follow.runSoon());
  }

  get current(): Rota {
    return this.#current;
  }

  /** Returns undefined for a period that the copy does not hold whole. */
  storedFor({ from, until }: Period): StoredRota | undefined {
    return this.#period.from <= from && until <= this.#period.until ? this.#stored : undefined;
  }

  start(): Promise<void> {
    this.#follow.start(POLL_MS);
    return this.refresh();
  }

  /** Resolves once `current` reflects every change that was made before the call. */
  refresh(): Promise<void> {
    return this.#follow.run();
  }

  stop(): Promise<void> {
    return this.#follow.stop();
  }

  async #catchUp(): Promise<void> {
    const head = await this.store.readHead();
    const now = this.context.clock();
    const hasMovedOn = Math.abs(now - KEPT_BEHIND_MS - this.#period.from) > MOVE_ON_MS;
    if (head.stamp === this.#head.stamp && !hasMovedOn) return;
    const period = hasMovedOn ? { from: now - KEPT_BEHIND_MS, until: now + KEPT_AHEAD_MS } : this.#period;
    const wardIds = hasMovedOn ? undefined : await this.store.readWardsChangedSince(this.#head);
    const changed = await this.store.readShifts(head.revision, { ...period, wardIds });
    const staffed = await this.store.readStaffed(head.revision);
    const unchanged = wardIds ? this.#stored.shifts.filter(({ wardId }) => !wardIds.includes(wardId)) : [];
    this.#stored = { shifts: unchanged.concat(changed), staffed };
    this.#current = rotaOf(this.#stored, head.revision);
    this.#head = head;
    this.#period = period;
  }
}
