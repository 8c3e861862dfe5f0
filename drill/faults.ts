/** Each fault breaks something, and gives back the function that mends it. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Dice } from "./dice.js";
import type { HeavyCallers } from "./heavy-callers.js";
import type { Receivers, Trouble } from "./receivers.js";
import { setDiskFull } from "./stage/disk.js";
import type { PostgresPair } from "./stage/postgres.js";
import type { RedisGroup } from "./stage/redis.js";
import type { Replica } from "./stage/replica.js";

/** Long enough for several commits to be made and their replies lost. */
const LOSE_REPLIES_MS = 300;

export interface Scene {
  readonly postgres: PostgresPair;
  readonly redis: RedisGroup;
  /** A snapshot of Redis from an earlier round. */
  readonly oldSnapshot: Buffer;
  readonly victim: Replica;
  readonly replicas: readonly Replica[];
  readonly receivers: Receivers;
  readonly dice: Dice;
  readonly heavyCallers: HeavyCallers;
  /** The fault that locks rows takes those of these encounters. */
  readonly toLock: readonly string[];
}

export type Mend = () => unknown;
export type Faults = Record<string, (scene: Scene) => Promise<Mend>>;

export const POSTGRES_FAULTS: Faults = {
  async "PostgreSQL killed"({ postgres }) {
    await postgres.primary.actor.kill();
    return () => postgres.restart(postgres.primary);
  },
  async "PostgreSQL frozen"({ postgres }) {
    postgres.primary.actor.freeze();
    return () => postgres.primary.actor.thaw();
  },
  async "PostgreSQL cut off"({ postgres: { proxy } }) {
    proxy.cut();
    return () => proxy.open();
  },
  async "PostgreSQL's replies lost"({ postgres: { proxy } }) {
    proxy.loseReplies();
    await sleep(LOSE_REPLIES_MS);
    proxy.cut();
    return () => proxy.open();
  },
  async "PostgreSQL read-only"({ postgres }) {
    await postgres.setReadOnly("on");
    return () => postgres.setReadOnly("off");
  },
  async "disk full"({ postgres }) {
    await setDiskFull(postgres.primary, true);
    return () => setDiskFull(postgres.primary, false);
  },
  async "standby killed"({ postgres }) {
    await postgres.standby.actor.kill();
    return () => postgres.restart(postgres.standby);
  },
  async "standby promoted"({ postgres }) {
    await postgres.primary.destroy();
    return () => postgres.promoteStandby();
  },
};

export const REDIS_FAULTS: Faults = {
  async "Redis emptied"({ redis }) {
    await redis.primary.call("FLUSHALL");
    return () => {};
  },
  async "Redis restored from an old snapshot"({ redis, oldSnapshot }) {
    await Promise.all(redis.servers.map(({ actor }) => actor.kill()));
    await redis.startServers(oldSnapshot);
    return () => {};
  },
  async "Redis frozen"({ redis: { primary } }) {
    primary.actor.freeze();
    return () => primary.actor.thaw();
  },
  async "Redis full"({ redis: { primary } }) {
    await primary.call("CONFIG", "SET", "maxmemory", 1);
    return () => primary.call("CONFIG", "SET", "maxmemory", 0);
  },
  async "Redis cut off"({ redis: { primary } }) {
    for (const type of ["normal", "pubsub"]) await primary.call("CLIENT", "KILL", "TYPE", type);
    return () => {};
  },
  async "Sentinel failover"({ redis }) {
    const old = redis.primary;
    await old.actor.kill();
    return async () => {
      await redis.awaitFailover();
      await old.start({ replicaOf: redis.primary });
    };
  },
};

export const REPLICA_FAULTS: Faults = {
  async "replica killed"({ victim }) {
    await victim.actor.kill();
    return () => victim.restart();
  },
  async "replica stopped"({ victim }) {
    const code = await victim.actor.stop("SIGTERM");
    if (code !== 0) throw new Error(`replica ${victim.name} stopped with the exit status ${code}`);
    return () => victim.restart();
  },
  async "replica frozen"({ victim }) {
    victim.actor.freeze();
    return () => victim.actor.thaw();
  },
};

function receiverFault(trouble: Trouble): Faults[string] {
  return async ({ receivers }) => receivers.disturb(trouble);
}

export const RECEIVER_FAULTS: Faults = {
  "receiver fails": receiverFault("fails"),
  "receiver hangs": receiverFault("hangs"),
  "receiver throttles": receiverFault("throttles"),
  "receiver loses its reply": receiverFault("loses its reply"),
  "receiver refuses": receiverFault("refuses"),
};
