import type { Sender, StaffCommand } from "../encounter/commands.js";
import type { Decision } from "../encounter/decide.js";
import type { Attribution } from "../encounter/encounter-record.js";
import { unlessUnavailable } from "../encounter/refusal.js";
import type { EncounterState } from "../encounter/state.js";
import type { Batch, BatchSender } from "../hospital/batch.js";
import { execute } from "../hospital/execute.js";
import { checkMovement, type Movement } from "../hospital/movement.js";
import { runAsync } from "../hospital/procedure.js";
import type { MovementOutcome } from "../hospital/reconcile.js";
import type { Policy } from "../policy/policy.js";
import type { Rota } from "../rota/rota.js";
import type { Availability } from "./availability.js";
import type { LockedEncounters } from "./commit/locked-encounters.js";
import type { HeldMovement } from "./directory/held-movements.js";
import { DryRun } from "./dry-run/dry-run.js";
import type { Feeds } from "./feeds/feeds.js";
import type { IngestResult } from "./intake.js";
import type { EventLog } from "./log/event-log.js";
import type { ProvisionalAlertSource } from "./outage/provisional-alert-store.js";
import { connectParts, type EngineOptions, type EngineParts } from "./parts.js";
import type { Rejections } from "./rejections.js";
import type { Rotas } from "./rota/rotas.js";
import { startParts, stopParts } from "./start-and-stop.js";
import type { AddressStore, PolicyRevision } from "./store.js";

/** This keeps one reader from holding a connection, or the event loop, for long. */
const STATES_PER_READ = 500;

/**
 * The engine is one replica's way to change the record, to read current state and to follow the event
 * log. Nothing outside src/engine sees its parts. Reads of past data go through `History` instead.
 */
export class Engine {
  readonly eventLog: EventLog;
  readonly provisionalAlerts: ProvisionalAlertSource;
  readonly availability: Pick<Availability, "degraded" | "require" | "onChange">;
  readonly locks: Pick<LockedEncounters, "ids">;
  readonly feeds: Feeds;
  readonly rotas: Rotas;
  private readonly parts: EngineParts;

  constructor(private readonly options: EngineOptions) {
    this.parts = connectParts(options);
    this.eventLog = this.parts.logReader;
    this.provisionalAlerts = this.parts.alerts;
    this.availability = options.context.availability;
    this.locks = this.parts.locks;
    this.feeds = this.parts.feeds;
    this.rotas = this.parts.rotas;
  }

  start(): Promise<void> {
    return startParts(this.parts, this.options);
  }

  /** This must be called only once no more requests can arrive. */
  stop(): Promise<void> {
    return stopParts(this.parts);
  }

  /** Call this when the clock has jumped, in either direction. */
  noteClockJump(): void {
    this.options.context.availability.noteClockJump();
    this.parts.rewind.runSoon();
  }

  /** Returns the time on the clock that every decision reads. */
  now(): number {
    return this.options.context.clock();
  }

  /** This is the policy in force, which may be up to a second behind another replica's change. */
  get policy(): Policy {
    return this.parts.policies.current;
  }

  /** This is the rota in force, which may be up to a second behind another replica's change. */
  get rota(): Rota {
    return this.parts.rota.current;
  }

  /** Resolves once `policy` reflects every change that was made before the call. */
  refreshPolicy(): Promise<void> {
    return this.parts.policies.refresh();
  }

  updatePolicy(yaml: string, baseRevision: number, created: Attribution): Promise<PolicyRevision> {
    return this.parts.policies.update(yaml, baseRevision, created);
  }

  /** Returns the state that PostgreSQL has now, so a caller never sees a cache that is out of date. */
  async readState(encounterId: string): Promise<EncounterState | undefined> {
    return (await this.readStates([encounterId])).get(encounterId);
  }

  /** An unknown encounter is left out of the result. */
  async readStates(encounterIds: readonly string[]): Promise<Map<string, EncounterState>> {
    const states = new Map<string, EncounterState>();
    for (let start = 0; start < encounterIds.length; start += STATES_PER_READ) {
      const found = await this.parts.states.read(encounterIds.slice(start, start + STATES_PER_READ));
      for (const [id, { state }] of found) states.set(id, state);
    }
    return states;
  }

  /** This says which encounters a patient has. */
  get directory(): Pick<AddressStore, "readEncountersOf"> {
    return this.options.stores.addresses;
  }

  /** Returns false while the queue is so full that `ingest` would refuse the batch. */
  hasRoomFor(batch: Batch): boolean {
    return this.parts.intake.hasRoomFor(batch);
  }

  /** Resolves once all that was accepted is durable. After a Refusal, it is safe to send the whole batch again. */
  ingest(batch: Batch, sender: BatchSender): Promise<IngestResult> {
    // Only a later release knows which readings are valid now, so this one judges none.
    const { tooOld } = this.options.context.availability;
    return tooOld ? Promise.reject(tooOld) : this.parts.forwarder.ingest(batch, sender);
  }

  startDryRun(): DryRun {
    const { loader, states, policies } = this.parts;
    const { stores } = this.options;
    return new DryRun({ loader, states, addresses: stores.addresses, policies }, this.options.context);
  }

  /** Items that are turned down before `ingest` are noted here, so that an engineer can still find them. */
  get rejections(): Pick<Rejections, "note" | "noteItem" | "flush"> {
    return this.parts.rejections;
  }

  /** The engine does this by itself several times a second. It resolves once the due timers have run. */
  async runDueTimers(): Promise<void> {
    await Promise.all([this.parts.ticker.run(), this.feeds.alerts.check().catch(unlessUnavailable)]);
  }

  /** The engine does this by itself once a minute. */
  runHousekeeping(): Promise<void> {
    return this.parts.housekeeping.run();
  }

  /** Carries out a command of the staff, and what follows from it for other patients. */
  async execute(
    encounterId: string,
    command: StaffCommand,
  ): Promise<Decision & { readonly state: EncounterState }> {
    this.availability.require();
    const decision = await runAsync(execute(this.parts.hospital, encounterId, command));
    return { ...decision, state: decision.state as EncounterState };
  }

  /** Resolves once a movement is in the record, or is known to change nothing. */
  async applyMovement(movement: Movement, sender: Sender): Promise<MovementOutcome> {
    return this.parts.heldMovements.apply(this.#checked(movement), sender);
  }

  /** If the patient's record is locked, the movement is made durable, and is applied when the lock ends. */
  async applyOrHoldMovement(sent: HeldMovement): Promise<MovementOutcome | "held"> {
    return this.parts.heldMovements.applyOrHold({ ...sent, movement: this.#checked(sent.movement) });
  }

  /** A mistake in the movement is reported before an outage is, because sending it again would not help. */
  #checked(movement: Movement): Movement {
    const checked = checkMovement(movement, this.now());
    this.availability.require();
    return checked;
  }
}
