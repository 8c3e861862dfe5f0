import { subscribe } from "../../src/delivery/alert-stream.js";
import { Availability } from "../../src/engine/availability.js";
import { Committer } from "../../src/engine/commit/committer.js";
import { Loader } from "../../src/engine/commit/loader.js";
import { LockedEncounters } from "../../src/engine/commit/locked-encounters.js";
import { NO_TELEMETRY } from "../../src/engine/context.js";
import { LogReader } from "../../src/engine/log/log-reader.js";
import { ProvisionalAlertStore } from "../../src/engine/outage/provisional-alert-store.js";
import { NO_SHARED_CACHE } from "../../src/engine/shared-cache.js";
import { Snapshots } from "../../src/engine/state/snapshots.js";
import { StateCache } from "../../src/engine/state/state-cache.js";
import { DEFAULT_POLICY } from "../../src/policy/policy.js";
import { NO_ROTA } from "../../src/rota/rota.js";
import { unavailable } from "./network.js";

const RECOVERY_MS = 50;
const EVERY_EVENT = { criticalOnly: false, includeScores: true, includeMoves: true };

/** A replica is the service's own committer, caches, log reader and alert stream, on a simulated network. */
export async function startReplica(name, { network, dice, redis, bugs, clock }) {
  const life = new AbortController();
  const isAlive = () => !life.signal.aborted;
  const died = new Promise((resolve) => life.signal.addEventListener("abort", resolve));
  const log = { info() {}, warn() {}, error: ({ stack }) => stack && bugs.push(stack) };
  const availability = new Availability(clock, log);
  availability.onChange(
    () => availability.degraded && setTimeout(() => availability.noteRecovery(), RECOVERY_MS),
  );
  const context = {
    clock,
    realClock: clock,
    retentionClock: clock,
    log,
    telemetry: NO_TELEMETRY,
    availability,
  };

  const store = network.connect(name, isAlive);
  const cache = {
    ...NO_SHARED_CACHE,
    readSnapshots: async (ids) => ids.map((id) => redis.get(id)),
    async writeSnapshots(snapshots) {
      if (isAlive()) for (const [id, text] of snapshots) redis.set(id, text);
    },
  };
  const policies = { current: DEFAULT_POLICY };
  const states = new StateCache(store, store, new Snapshots(cache), policies, context);
  const eventLog = new LogReader(store, store, cache, context);
  const ids = {
    newStamp: () => dice.between(2, 2 ** 47),
    newAlertId: () => `alert-${dice.between(0, 2 ** 47)}`,
  };
  const loader = new Loader(store, store, states, policies);
  const onCommitted = (committed) => eventLog.offer(committed);
  const locks = new LockedEncounters(context, () => {});
  const committer = new Committer(
    {
      store,
      states,
      loader,
      locks,
      isForwarding: () => false,
      policies,
      rota: () => NO_ROTA,
      ids,
      onCommitted,
    },
    context,
  );
  await eventLog.start();

  return {
    name,
    submit: (encounterId, command, urgent) =>
      Promise.race([
        committer.submit(encounterId, command, urgent),
        died.then(() => Promise.reject(unavailable("the replica was killed"))),
      ]),
    read: (encounterId) => Promise.race([states.read([encounterId]), died]),
    /** Resolves when the stream breaks, whether the replica was killed or could not read the log. */
    async follow(after, onEntry) {
      const stream = new AbortController();
      const source = { eventLog, provisionalAlerts: new ProvisionalAlertStore() };
      const options = { filter: EVERY_EVENT, after, signal: stream.signal, heartbeatMs: 10_000 };
      const read = async () => {
        for await (const { entry } of subscribe(source, context, options))
          if (entry && isAlive()) onEntry(entry);
      };
      await Promise.race([read(), died]).finally(() => stream.abort());
    },
    kill() {
      life.abort();
      void eventLog.stop();
    },
  };
}
