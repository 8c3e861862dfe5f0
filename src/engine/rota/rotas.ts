import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { SECOND_MS } from "../../clinical/time.js";
import { Refusal, unlessUnavailable } from "../../encounter/refusal.js";
import type { Author } from "../../rota/enter-shifts.js";
import type { OccupiedBeds } from "../../rota/gaps.js";
import { EVERY_WARD } from "../../rota/shift.js";
import {
  applyChange,
  type RotaChange,
  type Signature,
  type StoredRota,
  type StoredShift,
  wardsOf,
} from "../../rota/stored-shift.js";
import type { Context } from "../context.js";
import { PeriodicTask } from "../periodic-task.js";
import type { SharedCache } from "../shared-cache.js";
import { KEPT_BEHIND_MS, type RotaCopy } from "./rota-copy.js";
import type { RotaStore, ShiftQuery } from "./store.js";

/** This bounds each replica's copy. It is three months of 2,000 shifts a day. */
const MAX_UNFINISHED_SHIFTS = 200_000;
/** A rota that is full must not stop staff from taking a shift or handing one over. */
const ROOM_FOR_OWN_SHIFTS = 20_000;
const MAX_WAITING_CHANGES = 500;
const MAX_ATTEMPTS = 20;
const MAX_RETRY_DELAY_MS = 50;
const READ_BEDS_MS = 30 * SECOND_MS;

export interface RotaEdit<Change extends RotaChange> {
  /** The plan is given these shifts, and the whole hospital's of the same period. */
  readonly query: ShiftQuery;
  readonly signature: Signature;
  readonly isDryRun?: boolean;
  /** This is called again if someone else changes the rota first. */
  plan(stored: StoredRota, author: Author): Change | Promise<Change>;
}

/** This class reads and changes the wards' rotas for callers. */
export class Rotas {
  #occupied: OccupiedBeds = new Map();
  readonly #readBeds: PeriodicTask;
  /** A whole hospital changes shift at once, and its changes would otherwise keep undoing each other's plans. */
  readonly #turns = pLimit(1);

  constructor(
    private readonly store: RotaStore,
    private readonly copy: RotaCopy,
    private readonly cache: SharedCache,
    private readonly context: Context,
  ) {
    this.#readBeds = new PeriodicTask("reading the occupied beds", context.log, async () => {
      this.#occupied = await store.readOccupiedBeds();
    });
  }

  start(): void {
    this.#readBeds.start(READ_BEDS_MS);
  }

  stop(): Promise<void> {
    return this.#readBeds.stop();
  }

  /** This may be half a minute old. */
  get occupied(): OccupiedBeds {
    return this.#occupied;
  }

  /** In an outage, it gives what was last read. */
  async readOccupied(): Promise<OccupiedBeds> {
    if (!this.context.availability.degraded) await this.#readBeds.run().catch(unlessUnavailable);
    return this.#occupied;
  }

  /** It may give more than was asked for. The days around the present can be read in an outage too. */
  async read(query: ShiftQuery, knownAt?: number): Promise<StoredRota> {
    if (knownAt !== undefined) return this.#read(await this.store.readRevisionAt(knownAt), query);
    if (!this.context.availability.degraded) await this.copy.refresh().catch(unlessUnavailable);
    return this.copy.storedFor(query) ?? this.#read((await this.store.readHead()).revision, query);
  }

  async find(id: string): Promise<StoredShift | undefined> {
    const { revision } = await this.store.readHead();
    return (await this.store.readShifts(revision, { wardIds: [], from: 0, until: 0, ids: [id] }))[0];
  }

  /** Resolves once the change is durable, and this replica's decisions use it. */
  async edit<Change extends RotaChange>(
    edit: RotaEdit<Change>,
  ): Promise<{ change: Change; after: StoredRota }> {
    this.context.availability.require();
    if (this.#turns.pendingCount >= MAX_WAITING_CHANGES)
      throw new Refusal("exhausted", "too many changes of the rota are waiting; try again");
    const result = await this.#turns(() => this.#planAndStore(edit));
    await this.copy.refresh();
    return result;
  }

  async #planAndStore<Change extends RotaChange>({
    query,
    signature,
    isDryRun,
    plan,
  }: RotaEdit<Change>): Promise<{ change: Change; after: StoredRota }> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      this.context.availability.require();
      const head = await this.store.readHead();
      const stored = await this.#read(head.revision, query);
      const change = await plan(stored, { signature, newId: randomUUID });
      const result = { change, after: applyChange(stored, change) };
      await this.#requireRoomFor(change);
      if (isDryRun || wardsOf(change).length === 0) return result;
      if (await this.store.add(head, change, signature)) {
        this.cache.wake("rota");
        return result;
      }
      await sleep(Math.random() * MAX_RETRY_DELAY_MS);
    }
    throw new Refusal("aborted", "other changes to the rota came at the same time; try again");
  }

  async #requireRoomFor({ added, removed }: RotaChange): Promise<void> {
    if (added.length <= removed.length) return;
    const isEntered = added.some(({ origin }) => origin === "entered");
    const limit = MAX_UNFINISHED_SHIFTS + (isEntered ? 0 : ROOM_FOR_OWN_SHIFTS);
    const count = await this.store.countShiftsEndingAfter(this.context.clock() - KEPT_BEHIND_MS);
    if (count + added.length - removed.length > limit)
      throw new Refusal(
        "precondition",
        `the rota would have more than ${MAX_UNFINISHED_SHIFTS} shifts to come; enter fewer weeks ahead`,
      );
  }

  async #read(revision: number, query: ShiftQuery): Promise<StoredRota> {
    const wardIds = query.wardIds && [...query.wardIds, EVERY_WARD];
    return {
      shifts: await this.store.readShifts(revision, { ...query, wardIds }),
      staffed: await this.store.readStaffed(revision),
    };
  }
}
