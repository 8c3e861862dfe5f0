import type { EncounterEvent } from "../../encounter/changes.js";
import { type Sender, TICK } from "../../encounter/commands.js";
import { WAIT_MS } from "../../encounter/record/samples/monitor-values.js";
import { isRefusal } from "../../encounter/refusal.js";
import {
  type Batch,
  type BatchOutcome,
  type BatchSender,
  checkBatch,
  ItemOutcomes,
  type Rejection,
} from "../../hospital/batch.js";
import { followUp } from "../../hospital/execute.js";
import { checkMovement, type Movement } from "../../hospital/movement.js";
import { runAsync } from "../../hospital/procedure.js";
import { applyMovement, type MovementOutcome } from "../../hospital/reconcile.js";
import type { Loader } from "../commit/loader.js";
import { type Context, NO_TELEMETRY } from "../context.js";
import { DirectoryLoader } from "../directory/directory-loader.js";
import { HeldItemFiler } from "../directory/held-item-filer.js";
import { StoredHospital } from "../directory/stored-hospital.js";
import { Intake } from "../intake.js";
import type { Policies } from "../policies.js";
import type { StateCache } from "../state/state-cache.js";
import type { AddressStore } from "../store.js";
import { UncommittedAddresses } from "./uncommitted-addresses.js";
import { UncommittedEncounters } from "./uncommitted-encounters.js";

export interface DryRunParts {
  readonly loader: Loader;
  readonly states: StateCache;
  readonly addresses: AddressStore;
  readonly policies: Policies;
}

function ignore(): void {}

/**
 * A dry run tells what readings and movements would do to the live record, and changes nothing. It is the
 * service's own intake and hospital, over stores that keep their writes in memory, so each step sees those before it.
 */
export class DryRun {
  readonly #encounters: UncommittedEncounters;
  readonly #intake: Intake;
  readonly #hospital: StoredHospital;
  readonly #context: Context;
  readonly #policies: Policies;
  #events: EncounterEvent[] = [];
  #aheadMs = 0;

  constructor({ loader, states, addresses: live, policies }: DryRunParts, context: Context) {
    const clock = (): number => context.clock() + this.#aheadMs;
    this.#context = { ...context, clock, telemetry: NO_TELEMETRY };
    const addresses = new UncommittedAddresses(live);
    const encounters = new UncommittedEncounters(
      {
        ...{ loader, states, policies },
        onDecided: ({ state, changes, caused }, before) => {
          if (state) addresses.setRecord(state.record, before?.record);
          void addresses.hold(changes.released);
          for (const event of this.#aheadMs > 0 ? changes.events : caused) {
            if (event.type === "move") directoryLoader.noteMove(event);
            if (event.type !== "scores") this.#events.push(event);
          }
        },
      },
      this.#context,
    );
    const directoryLoader = new DirectoryLoader(addresses, encounters, policies);
    const intake = new Intake(
      {
        ...{ committer: encounters, directoryLoader, held: addresses, policies },
        rejections: { note: ignore },
        followUp: (encounterId, decision) => runAsync(followUp(this.#hospital, encounterId, decision)),
        onUnstored: ignore,
      },
      this.#context,
    );
    this.#hospital = new StoredHospital({
      ...{ committer: encounters, states: encounters, addresses, directoryLoader, clock },
      filer: new HeldItemFiler(addresses, intake, directoryLoader, policies, { ids: [] }),
      accessLog: { write: async () => {} },
      fileHeldSoon: ignore,
    });
    this.#encounters = encounters;
    this.#intake = intake;
    this.#policies = policies;
  }

  ingest(batch: Batch, sender: BatchSender): Promise<BatchOutcome> {
    return this.#intake.ingest(batch, sender);
  }

  /** Returns what `ingest` would neither store nor hold. */
  async refusalsOf(batch: Batch, sender: BatchSender): Promise<Rejection[]> {
    const { rejections, fateOf } = await this.ingest(batch, sender).catch((error: unknown) => {
      if (!isRefusal(error, "unavailable") || !this.#context.availability.degraded) throw error;
      // In an outage the real ingest stores nothing, and must still see the readings so as to alert on them.
      const outcomes = new ItemOutcomes(batch);
      checkBatch(
        batch,
        sender,
        { now: this.#context.clock(), vocabulary: this.#policies.current.vocabulary },
        outcomes,
      );
      return outcomes.summary();
    });
    const { length } = batch.observations;
    return rejections.filter(({ index, inSeries }) => fateOf(inSeries ? length + index : index) !== "held");
  }

  applyMovement(movement: Movement, sender: Sender): Promise<MovementOutcome> {
    return runAsync(applyMovement(this.#hospital, checkMovement(movement, this.#context.clock()), sender));
  }

  /** Judges the monitors' values that still wait for another, as the service would a moment later. */
  async finish(): Promise<void> {
    this.#aheadMs = WAIT_MS;
    const waiting = this.#encounters
      .decided()
      .filter(({ record }) => record.monitorValues?.some(({ isJudged }) => !isJudged));
    await Promise.all(waiting.map(({ record }) => this.#encounters.submit(record.id, TICK)));
  }

  /** Returns the movements and changes of alerts since it was last called. */
  takeEvents(): EncounterEvent[] {
    return this.#events.splice(0);
  }
}
