/**
 * A movement of a locked patient is held, and not refused. A sender that works in order would otherwise repeat it,
 * and every other patient's results would wait behind it.
 */

import { numbersOf } from "../../clinical/identifiers.js";
import { type AddressInput, Problem } from "../../clinical/input.js";
import { SECOND_MS } from "../../clinical/time.js";
import type { Sender } from "../../encounter/commands.js";
import { isTransient, Refusal } from "../../encounter/refusal.js";
import { EncounterLocked } from "../../hospital/encounter-locked.js";
import type { Hospital } from "../../hospital/hospital.js";
import type { Movement } from "../../hospital/movement.js";
import { runAsync } from "../../hospital/procedure.js";
import { applyMovement, type MovementOutcome } from "../../hospital/reconcile.js";
import { visitNumbersOf } from "../../hospital/visit.js";
import { type Context, logBug } from "../context.js";
import type { Feeds } from "../feeds/feeds.js";
import type { FeedMessage } from "../feeds/store.js";
import { PeriodicTask } from "../periodic-task.js";

const POLL_MS = SECOND_MS;
const MAX_HELD_MOVEMENTS = 10_000;

export interface HeldMovement {
  readonly movement: Movement;
  readonly sender: Sender;
  /** The movement came in this message, which is kept for an admin if the movement is refused in the end. */
  readonly message: FeedMessage;
}

export interface HeldMovementStore {
  hasAny(numbers: readonly string[]): Promise<boolean>;
  /** Returns false, and holds nothing, if `limit` movements are held already. */
  hold(numbers: readonly string[], held: HeldMovement, limit: number): Promise<boolean>;
  /**
   * Returns the next movement that shares no number with an earlier one. No other replica is given it until it is
   * put back, or the claim has lapsed.
   */
  claimNext(afterId: number): Promise<(HeldMovement & { readonly id: number }) | undefined>;
  putBack(id: number): Promise<void>;
  delete(id: number): Promise<void>;
}

/** One patient's number may be that of another's visit, so each says which it is. */
function labelledNumbersOf(address: AddressInput): string[] {
  return [
    ...numbersOf(address).map((number) => `patient ${number}`),
    ...visitNumbersOf(address).map((number) => `visit ${number}`),
  ];
}

/** This class holds the movements of patients whose record is locked. Every replica tries them, each patient's in order. */
export class HeldMovements extends PeriodicTask {
  constructor(
    private readonly store: HeldMovementStore,
    private readonly hospital: Hospital,
    private readonly feeds: Pick<Feeds, "recordRefusedLater">,
    private readonly context: Context,
  ) {
    super("applying held movements", context.log, () => this.#applyHeld());
  }

  override start(): void {
    super.start(POLL_MS);
  }

  /** Throws EncounterLocked if the patient is locked, or has a held movement that this one would overtake. */
  async apply(movement: Movement, sender: Sender): Promise<MovementOutcome> {
    if (await this.store.hasAny([movement, movement.prior ?? {}].flatMap(labelledNumbersOf)))
      throw new EncounterLocked();
    return runAsync(applyMovement(this.hospital, movement, sender));
  }

  async applyOrHold(held: HeldMovement): Promise<MovementOutcome | "held"> {
    try {
      return await this.apply(held.movement, held.sender);
    } catch (error) {
      if (!(error instanceof EncounterLocked)) throw error;
      if (await this.store.hold(await this.#allNumbersOf(held.movement), held, MAX_HELD_MOVEMENTS))
        return "held";
      throw new Refusal(
        "exhausted",
        `${MAX_HELD_MOVEMENTS} movements are waiting for locks to end; try again`,
      );
    }
  }

  /** A later movement may name the patient or the visit by any number that the record has for them. */
  async #allNumbersOf(movement: Movement): Promise<string[]> {
    const named = [movement, movement.prior ?? {}];
    const numbers = new Set(named.flatMap(labelledNumbersOf));
    const records = await this.hospital.readEncountersOf(
      named.flatMap((address) => [...numbersOf(address), ...visitNumbersOf(address)]),
    );
    const known = records
      .map(({ id, visitIds, patientId, patientIds }) =>
        labelledNumbersOf({ encounterId: id, visitIds, patientId, patientIds }),
      )
      .filter((own) => own.some((number) => numbers.has(number)));
    return [...new Set([...numbers, ...known.flat()])];
  }

  async #applyHeld(): Promise<void> {
    for (let afterId = 0; !this.stopped && !this.context.availability.degraded; ) {
      const held = await this.store.claimNext(afterId);
      if (held === undefined) return;
      await ((await this.#settle(held)) ? this.store.delete(held.id) : this.store.putBack(held.id));
      afterId = held.id;
    }
  }

  /** Returns false if it must be tried again. One that can never be applied must not hold up the patient's later ones. */
  async #settle({ movement, sender, message }: HeldMovement): Promise<boolean> {
    try {
      await runAsync(applyMovement(this.hospital, movement, sender));
    } catch (error) {
      const isRefused = error instanceof Refusal;
      if (isRefused && isTransient(error)) return false;
      if (!isRefused) logBug(this.context.log, error, "a held movement failed");
      const cause = isRefused ? error.message : "internal error; the service's log has the cause";
      await this.feeds.recordRefusedLater(message, new Problem("", "conflict", cause));
    }
    return true;
  }
}
