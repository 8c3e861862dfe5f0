import type { Redis } from "ioredis";
import type { ReplicaChannel } from "../engine/forwarding/replica-channel.js";
import { RELEASE } from "../engine/release.js";

/**
 * The channels are named for the release, so that no replica misreads what another release has sent. They are also
 * named for the PostgreSQL database, or a reading could be forwarded to another deployment and stored there.
 */
export class RedisReplicaChannel implements ReplicaChannel {
  /** `subscriber` must listen to these. */
  readonly names: readonly [all: string, own: string];

  constructor(
    private readonly redis: Redis,
    private readonly subscriber: Redis,
    prefix: string,
    databaseId: string,
    readonly replicaId: string,
  ) {
    const all = `${prefix}replicas:${RELEASE}:${databaseId}`;
    this.names = [all, `${all}:${replicaId}`];
  }

  send(replicaId: string, text: string): void {
    this.#publish(`${this.names[0]}:${replicaId}`, text);
  }

  broadcast(text: string): void {
    this.#publish(this.names[0], text);
  }

  onMessage(listener: (text: string) => void): void {
    this.#listen(this.names[1], listener);
  }

  onBroadcast(listener: (text: string) => void): void {
    this.#listen(this.names[0], listener);
  }

  #publish(name: string, text: string): void {
    this.redis.publish(name, text).catch(() => {});
  }

  #listen(name: string, listener: (text: string) => void): void {
    this.subscriber.on("message", (channel: string, text: string) => channel === name && listener(text));
  }
}
