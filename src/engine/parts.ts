/** This file connects the parts of a replica's engine. None of them does anything until it is started. */
import { DAY_MS } from "../clinical/time.js";
import { TICK } from "../encounter/commands.js";
import type { Decision } from "../encounter/decide.js";
import { MAX_DECIDED_AHEAD_MS } from "../encounter/judgement/rewind-timers.js";
import { followUp } from "../hospital/execute.js";
import { runAsync } from "../hospital/procedure.js";
import { Committer, RANDOM_IDS } from "./commit/committer.js";
import { Loader } from "./commit/loader.js";
import { LockedEncounters } from "./commit/locked-encounters.js";
import type { Context } from "./context.js";
import { BedSettler } from "./directory/bed-settler.js";
import { DirectoryLoader } from "./directory/directory-loader.js";
import { HeldItemFiler } from "./directory/held-item-filer.js";
import { HeldMovements } from "./directory/held-movements.js";
import { StoredHospital } from "./directory/stored-hospital.js";
import { Feeds } from "./feeds/feeds.js";
import { Forwarder } from "./forwarding/forwarder.js";
import type { ReplicaChannel } from "./forwarding/replica-channel.js";
import { Intake } from "./intake.js";
import { LogReader } from "./log/log-reader.js";
import { DatabaseProbe } from "./outage/database-probe.js";
import { EncounterLocations } from "./outage/encounter-locations.js";
import type { ProvisionalAlertChannel } from "./outage/provisional-alert-message.js";
import { ProvisionalAlertStore } from "./outage/provisional-alert-store.js";
import { ProvisionalAlerts } from "./outage/provisional-alerts.js";
import { PeriodicTask } from "./periodic-task.js";
import { Policies } from "./policies.js";
import { Rejections } from "./rejections.js";
import { RotaCopy } from "./rota/rota-copy.js";
import { Rotas } from "./rota/rotas.js";
import type { SharedCache } from "./shared-cache.js";
import { Snapshots } from "./state/snapshots.js";
import { StateCache } from "./state/state-cache.js";
import { UnreadableRowReporter } from "./state/unreadable-rows.js";
import type { Revisions } from "./store.js";
import type { Stores } from "./stores.js";
import { Ticker } from "./ticker.js";

const PARTITIONS_AHEAD_MS = 2 * DAY_MS;

export interface EngineOptions {
  readonly stores: Stores;
  readonly cache: SharedCache;
  readonly channel: ProvisionalAlertChannel;
  readonly replicas: ReplicaChannel;
  readonly context: Context;
  /** Samples and events are kept for this long, or for ever if it is undefined. */
  readonly retentionMs: number | undefined;
}

export interface EngineParts {
  readonly policies: Policies;
  readonly rota: RotaCopy;
  readonly rotas: Rotas;
  readonly feeds: Feeds;
  readonly states: StateCache;
  readonly snapshots: Snapshots;
  readonly loader: Loader;
  readonly locks: LockedEncounters;
  readonly committer: Committer;
  readonly intake: Intake;
  readonly forwarder: Forwarder;
  readonly directoryLoader: DirectoryLoader;
  readonly hospital: StoredHospital;
  readonly heldMovements: HeldMovements;
  readonly rejections: Rejections;
  readonly logReader: LogReader;
  readonly locations: EncounterLocations;
  readonly alerts: ProvisionalAlertStore;
  readonly provisional: ProvisionalAlerts;
  readonly probe: DatabaseProbe;
  readonly unreadableRows: UnreadableRowReporter;
  readonly ticker: Ticker;
  readonly bedSettler: BedSettler;
  readonly fileHeld: PeriodicTask;
  readonly rewind: PeriodicTask;
  readonly housekeeping: PeriodicTask;
}

export function connectParts({
  stores,
  cache,
  channel,
  replicas,
  context,
  retentionMs,
}: EngineOptions): EngineParts {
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
    fileHeld.runSoon();
    bedSettler.runSoon();
  });
  const committer = new Committer(
    {
      store,
      states,
      loader,
      locks,
      isForwarding: () => forwarder.owners.areAssigned,
      ids: RANDOM_IDS,
      policies,
      rota: () => rota.current,
      onCommitted: (committed, lostWeight) => {
        probe.noteCommit();
        if (lostWeight > 0) {
          snapshots.noteSharing();
          forwarder.owners.noteLost(lostWeight);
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
      followUp: (encounterId, decision) => runAsync(followUp(hospital, encounterId, decision)),
      onUnstored: (entries, sender) => provisional.alertOn(entries, sender),
    },
    context,
  );
  const locations = new EncounterLocations(store, stores.addresses, logReader, context);
  const alerts = new ProvisionalAlertStore();
  const provisional: ProvisionalAlerts = new ProvisionalAlerts(
    {
      directoryLoader,
      alerts,
      locations,
      eventLog: logReader,
      intake,
      policies,
      rota: () => rota.current,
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
  const forwarder: Forwarder = new Forwarder(intake, replicas, context);
  const filer = new HeldItemFiler(stores.addresses, intake, directoryLoader, policies, locks);
  const hospital: StoredHospital = new StoredHospital({
    committer,
    states,
    addresses: stores.addresses,
    directoryLoader,
    filer,
    accessLog: stores.accessLog,
    clock,
    fileHeldSoon: () => fileHeld.runSoon(),
  });
  const tick = async (id: string): Promise<Decision> =>
    runAsync(followUp(hospital, id, await committer.submit(id, TICK, false)));
  const revisions = (): Revisions => ({ policy: policies.current.revision, rota: rota.current.revision });
  const ticker = new Ticker({ store, tick, revisions, locks }, context);
  const rewind = new PeriodicTask("rewinding timers", log, async () => {
    for (const id of await stores.decidedAfter(clock() + MAX_DECIDED_AHEAD_MS)) await tick(id);
  });
  const bedSettler = new BedSettler(stores.addresses, hospital, log);
  const fileHeld = new PeriodicTask("filing held items", log, async () => {
    // A held movement may show that a bed's held readings are another patient's.
    await heldMovements.run().finally(() => filer.file());
  });
  const unreadableRows = new UnreadableRowReporter(
    stores.unreadableRows,
    (id, command) => committer.submit(id, command, true),
    context,
  );
  const rotas = new Rotas(stores.rota.callers, rota, cache, context);
  const feeds = new Feeds(stores.feeds, policies, () => rota.current, logReader, context);
  const heldMovements = new HeldMovements(stores.heldMovements, hospital, feeds, context);
  const probe = new DatabaseProbe(
    stores,
    () => Promise.all([policies.refresh(), rota.refresh(), logReader.catchUp()]),
    context,
  );
  const housekeeping = new PeriodicTask("housekeeping", log, async () => {
    await stores.housekeeping.prepareFor({ from: clock(), to: clock() + PARTITIONS_AHEAD_MS });
    await stores.housekeeping.trim(retentionClock());
    await feeds.trim();
    if (retentionMs !== undefined)
      await stores.housekeeping.expireBefore(retentionClock() - retentionMs, clock());
  });
  return {
    policies,
    rota,
    rotas,
    feeds,
    states,
    snapshots,
    loader,
    locks,
    committer,
    intake,
    forwarder,
    directoryLoader,
    hospital,
    heldMovements,
    rejections,
    logReader,
    locations,
    alerts,
    provisional,
    probe,
    unreadableRows,
    ticker,
    bedSettler,
    fileHeld,
    rewind,
    housekeeping,
  };
}
