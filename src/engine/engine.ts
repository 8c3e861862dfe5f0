import { DAY_MS, MINUTE_MS, SECOND_MS } from "../clinical/time.js";
import type { Sender, StaffCommand } from "../encounter/commands.js";
import { TICK } from "../encounter/commands.js";
import type { Decision } from "../encounter/decide.js";
import type { Attribution } from "../encounter/encounter-record.js";
import { MAX_DECIDED_AHEAD_MS } from "../encounter/judgement/rewind-timers.js";
import { isRefusal, unlessUnavailable } from "../encounter/refusal.js";
import type { EncounterState } from "../encounter/state.js";
import type { Batch, BatchSender } from "../hospital/batch.js";
import { execute, followUp } from "../hospital/execute.js";
import { checkMovement, type Movement } from "../hospital/movement.js";
import { runAsync } from "../hospital/procedure.js";
import type { MovementOutcome } from "../hospital/reconcile.js";
import type { Policy } from "../policy/policy.js";
import type { Rota } from "../rota/rota.js";
import type { Availability } from "./availability.js";
import { BedSettler } from "./bed-settler.js";
import { Committer, RANDOM_IDS } from "./commit/committer.js";
import { Loader } from "./commit/loader.js";
import { LockedEncounters } from "./commit/locked-encounters.js";
import type { Context } from "./context.js";
import { DatabaseProbe } from "./database-probe.js";
import { DirectoryLoader } from "./directory-loader.js";
import { DryRun, type DryRunParts } from "./dry-run/dry-run.js";
import { Feeds } from "./feeds/feeds.js";
import { Forwarder } from "./forwarding/forwarder.js";
import type { ReplicaChannel } from "./forwarding/replica-channel.js";
import { HeldItemFiler } from "./held-item-filer.js";
import { type HeldMovement, HeldMovements } from "./held-movements.js";
import { type IngestResult, Intake } from "./intake.js";
import type { EventLog } from "./log/event-log.js";
import { LogReader } from "./log/log-reader.js";
import { EncounterLocations } from "./outage/encounter-locations.js";
import type { ProvisionalAlertChannel } from "./outage/provisional-alert-message.js";
import { type ProvisionalAlertSource, ProvisionalAlertStore } from "./outage/provisional-alert-store.js";
import { ProvisionalAlerts } from "./outage/provisional-alerts.js";
import { PeriodicTask } from "./periodic-task.js";
import { Policies } from "./policies.js";
import { Rejections } from "./rejections.js";
import { ReleaseTooOld } from "./release.js";
import { RotaCopy } from "./rota/rota-copy.js";
import { Rotas } from "./rota/rotas.js";
import type { SharedCache } from "./shared-cache.js";
import { Snapshots } from "./state/snapshots.js";
import { StateCache } from "./state/state-cache.js";
import { UnreadableRowReporter } from "./state/unreadable-rows.js";
import type { AddressStore, PolicyRevision, Revisions } from "./store.js";
import { StoredHospital } from "./stored-hospital.js";
import type { Stores } from "./stores.js";
import { Ticker } from "./ticker.js";

/** A movement files the held items that it gives an encounter. This finds those that a crash or a race left behind. */
const FILE_HELD_MS = 15 * SECOND_MS;
const HOUSEKEEPING_MS = MINUTE_MS;
const PARTITIONS_AHEAD_MS = 2 * DAY_MS;
/** This keeps one reader from holding a connection, or the event loop, for long. */
const STATES_PER_READ = 500;

export interface EngineOptions {
  readonly stores: Stores;
  readonly cache: SharedCache;
  readonly channel: ProvisionalAlertChannel;
  readonly replicas: ReplicaChannel;
  readonly context: Context;
  /** Samples and events are kept for this long, or for ever if it is undefined. */
  readonly retentionMs: number | undefined;
}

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
  private readonly context: Context;
  private readonly stores: Stores;
  private readonly policies: Policies;
  private readonly states: StateCache;
  private readonly logReader: LogReader;
  private readonly intake: Intake;
  private readonly forwarder: Forwarder;
  readonly #rejections: Rejections;
  private readonly ticker: Ticker;
  private readonly bedSettler: BedSettler;
  private readonly housekeeping: PeriodicTask;
  readonly #rota: RotaCopy;
  readonly #committer: Committer;
  readonly #hospital: StoredHospital;
  readonly #directoryLoader: DirectoryLoader;
  readonly #dryRunParts: DryRunParts;
  readonly #snapshots: Snapshots;
  readonly #locations: EncounterLocations;
  readonly #provisional: ProvisionalAlerts;
  readonly #unreadableRows: UnreadableRowReporter;
  readonly #probe: DatabaseProbe;
  readonly #heldMovements: HeldMovements;
  readonly #fileHeld: PeriodicTask;
  readonly #rewind: PeriodicTask;

  constructor({ stores, cache, channel, replicas, context, retentionMs }: EngineOptions) {
    const { clock, retentionClock, log } = context;
    const store = stores.encounters;
    const policies = new Policies(stores.policies, cache, context);
    const rota = new RotaCopy(stores.rota.following, cache, context);
    const snapshots = new Snapshots(cache);
    const states = new StateCache(store, stores.observations, snapshots, policies, context);
    const logReader = new LogReader(stores.log, stores.backlog, cache, context);
    const rejections = new Rejections(stores.rejections, context);
    const loader = new Loader(store, stores.observations, states, policies);
    const locks = new LockedEncounters(context, () => {
      this.#fileHeld.runSoon();
      this.bedSettler.runSoon();
    });
    const committer = new Committer(
      {
        store,
        states,
        loader,
        locks,
        isForwarding: () => this.forwarder.owners.areAssigned,
        ids: RANDOM_IDS,
        policies,
        rota: () => this.rota,
        onCommitted: (committed, lostWeight) => {
          this.#probe.noteCommit();
          if (lostWeight > 0) {
            snapshots.noteSharing();
            this.forwarder.owners.noteLost(lostWeight);
          }
          logReader.offer(committed);
        },
      },
      context,
    );
    const directoryLoader = new DirectoryLoader(stores.addresses, states, policies, logReader);
    const intake = new Intake(
      {
        committer,
        directoryLoader,
        held: stores.addresses,
        policies,
        rejections,
        followUp: (encounterId, decision) => runAsync(followUp(this.#hospital, encounterId, decision)),
        onUnstored: (entries, sender) => this.#provisional.alertOn(entries, sender),
      },
      context,
    );
    const locations = new EncounterLocations(store, stores.addresses, logReader, context);
    const alerts = new ProvisionalAlertStore();
    this.#provisional = new ProvisionalAlerts(
      {
        directoryLoader,
        alerts,
        locations,
        eventLog: logReader,
        intake,
        policies,
        rota: () => this.rota,
        snapshots,
        states,
        store,
        channel,
      },
      context,
    );
    // Connections to a server that has gone would each hold a caller until it timed out.
    const { availability } = context;
    availability.onChange(
      () => availability.degraded && !availability.tooOld && stores.connections.dropUnresponsive(),
    );
    this.intake = intake;
    this.forwarder = new Forwarder(intake, replicas, context);
    this.#dryRunParts = { loader, states, addresses: stores.addresses, policies };
    this.#directoryLoader = directoryLoader;
    const filer = new HeldItemFiler(stores.addresses, intake, directoryLoader, policies, locks);
    this.#hospital = new StoredHospital({
      committer,
      states,
      addresses: stores.addresses,
      directoryLoader,
      filer,
      accessLog: stores.accessLog,
      clock,
      fileHeldSoon: () => this.#fileHeld.runSoon(),
    });
    this.#locations = locations;
    const tick = async (id: string): Promise<Decision> =>
      runAsync(followUp(this.#hospital, id, await committer.submit(id, TICK, false)));
    const revisions = (): Revisions => ({ policy: policies.current.revision, rota: rota.current.revision });
    this.ticker = new Ticker({ store, tick, revisions, locks }, context);
    this.#rewind = new PeriodicTask("rewinding timers", log, async () => {
      for (const id of await stores.decidedAfter(clock() + MAX_DECIDED_AHEAD_MS)) await tick(id);
    });
    this.bedSettler = new BedSettler(stores.addresses, this.#hospital, log);
    this.#fileHeld = new PeriodicTask("filing held items", log, async () => {
      // A held movement may show that a bed's held readings are another patient's.
      await this.#heldMovements.run().finally(() => filer.file());
    });
    this.#unreadableRows = new UnreadableRowReporter(
      stores.unreadableRows,
      (id, command) => committer.submit(id, command, true),
      context,
    );
    this.#rota = rota;
    this.rotas = new Rotas(stores.rota.callers, rota, cache, context);
    this.feeds = new Feeds(stores.feeds, policies, () => this.rota, logReader, context);
    this.#heldMovements = new HeldMovements(stores.heldMovements, this.#hospital, this.feeds, context);
    this.#probe = new DatabaseProbe(
      stores,
      () => Promise.all([policies.refresh(), rota.refresh(), logReader.catchUp()]),
      context,
    );
    this.housekeeping = new PeriodicTask("housekeeping", log, async () => {
      await stores.housekeeping.prepareFor({ from: clock(), to: clock() + PARTITIONS_AHEAD_MS });
      await stores.housekeeping.trim(retentionClock());
      await this.feeds.trim();
      if (retentionMs !== undefined)
        await stores.housekeeping.expireBefore(retentionClock() - retentionMs, clock());
    });
    this.eventLog = logReader;
    this.provisionalAlerts = alerts;
    this.availability = context.availability;
    this.locks = locks;
    this.context = context;
    this.stores = stores;
    this.policies = policies;
    this.states = states;
    this.logReader = logReader;
    this.#rejections = rejections;
    this.#committer = committer;
    this.#snapshots = snapshots;
  }

  async start(): Promise<void> {
    const { availability } = this.context;
    const noteIfTooOld = (error: unknown): void => {
      if (error instanceof ReleaseTooOld) availability.noteFailure(error);
      if (!availability.tooOld || !isRefusal(error, "unavailable")) throw error;
    };
    // A replica that is too old for the database still starts, so that it can say so and can recover.
    await this.stores.compatibility.check().catch(noteIfTooOld);
    await this.policies.start().catch(noteIfTooOld);
    await this.#rota.start().catch(noteIfTooOld);
    await this.logReader.start().catch(noteIfTooOld);
    await this.#locations.start().catch(noteIfTooOld);
    // An outage may come before any message has named a site.
    await this.#directoryLoader.refreshPlaces().catch(noteIfTooOld);
    this.#provisional.start();
    this.#rejections.start();
    this.feeds.start();
    this.rotas.start();
    this.ticker.start();
    this.bedSettler.start();
    this.#unreadableRows.start();
    this.#probe.start();
    this.#heldMovements.start();
    this.#fileHeld.start(FILE_HELD_MS);
    this.housekeeping.start(HOUSEKEEPING_MS);
    this.housekeeping.runSoon();
    this.#rewind.start(HOUSEKEEPING_MS);
    this.#rewind.runSoon();
  }

  /** Call this when the clock has jumped, in either direction. */
  noteClockJump(): void {
    this.context.availability.noteClockJump();
    this.#rewind.runSoon();
  }

  /** Returns the time on the clock that every decision reads. */
  now(): number {
    return this.context.clock();
  }

  /** This is the policy in force, which may be up to a second behind another replica's change. */
  get policy(): Policy {
    return this.policies.current;
  }

  /** This is the rota in force, which may be up to a second behind another replica's change. */
  get rota(): Rota {
    return this.#rota.current;
  }

  /** Resolves once `policy` reflects every change that was made before the call. */
  refreshPolicy(): Promise<void> {
    return this.policies.refresh();
  }

  updatePolicy(yaml: string, baseRevision: number, created: Attribution): Promise<PolicyRevision> {
    return this.policies.update(yaml, baseRevision, created);
  }

  /** Returns the state that PostgreSQL has now, so a caller never sees a cache that is out of date. */
  async readState(encounterId: string): Promise<EncounterState | undefined> {
    return (await this.readStates([encounterId])).get(encounterId);
  }

  /** An unknown encounter is left out of the result. */
  async readStates(encounterIds: readonly string[]): Promise<Map<string, EncounterState>> {
    const states = new Map<string, EncounterState>();
    for (let start = 0; start < encounterIds.length; start += STATES_PER_READ) {
      const found = await this.states.read(encounterIds.slice(start, start + STATES_PER_READ));
      for (const [id, { state }] of found) states.set(id, state);
    }
    return states;
  }

  /** This says which encounters a patient has. */
  get directory(): Pick<AddressStore, "readEncountersOf"> {
    return this.stores.addresses;
  }

  /** Returns false while the queue is so full that `ingest` would refuse the batch. */
  hasRoomFor(batch: Batch): boolean {
    return this.intake.hasRoomFor(batch);
  }

  /** Resolves once all that was accepted is durable. After a Refusal, it is safe to send the whole batch again. */
  ingest(batch: Batch, sender: BatchSender): Promise<IngestResult> {
    // Only a later release knows which readings are valid now, so this one judges none.
    const { tooOld } = this.context.availability;
    return tooOld ? Promise.reject(tooOld) : this.forwarder.ingest(batch, sender);
  }

  startDryRun(): DryRun {
    return new DryRun(this.#dryRunParts, this.context);
  }

  /** Items that are turned down before `ingest` are noted here, so that an engineer can still find them. */
  get rejections(): Pick<Rejections, "note" | "noteItem" | "flush"> {
    return this.#rejections;
  }

  /** The engine does this by itself several times a second. It resolves once the due timers have run. */
  async runDueTimers(): Promise<void> {
    await Promise.all([this.ticker.run(), this.feeds.alerts.check().catch(unlessUnavailable)]);
  }

  /** The engine does this by itself once a minute. */
  runHousekeeping(): Promise<void> {
    return this.housekeeping.run();
  }

  /** Carries out a command of the staff, and what follows from it for other patients. */
  async execute(
    encounterId: string,
    command: StaffCommand,
  ): Promise<Decision & { readonly state: EncounterState }> {
    this.context.availability.require();
    const decision = await runAsync(execute(this.#hospital, encounterId, command));
    return { ...decision, state: decision.state as EncounterState };
  }

  /** Resolves once a movement is in the record, or is known to change nothing. */
  async applyMovement(movement: Movement, sender: Sender): Promise<MovementOutcome> {
    const checked = checkMovement(movement, this.now());
    this.context.availability.require();
    return this.#heldMovements.apply(checked, sender);
  }

  /** If the patient's record is locked, the movement is made durable, and is applied when the lock ends. */
  async applyOrHoldMovement(sent: HeldMovement): Promise<MovementOutcome | "held"> {
    const movement = checkMovement(sent.movement, this.now());
    this.context.availability.require();
    return this.#heldMovements.applyOrHold({ ...sent, movement });
  }

  /** This must be called only once no more requests can arrive. */
  async stop(): Promise<void> {
    this.forwarder.stop();
    await this.#provisional.stop();
    const parts = [
      this.#locations,
      this.ticker,
      this.bedSettler,
      this.#unreadableRows,
      this.#probe,
      this.#heldMovements,
      this.#fileHeld,
      this.#rewind,
      this.housekeeping,
      this.#rejections,
      this.feeds,
      this.rotas,
      this.#rota,
      this.policies,
      this.logReader,
    ];
    await Promise.all(parts.map((part) => part.stop()));
    await this.#committer.drain();
    await this.#snapshots.flush();
  }
}
