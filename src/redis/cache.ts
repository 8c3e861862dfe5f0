import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import type { SharedCache, Topic } from "../engine/shared-cache.js";
import { connectRedis } from "./connection.js";

export const DEFAULT_REDIS_PREFIX = "wardwatch:";

/** Expiry only reclaims memory. The jitter keeps a ward's keys from all going at once. */
const TTL_SECONDS = 24 * 3600;
const TTL_JITTER_SECONDS = 3600;

function ttlSeconds(): number {
  return TTL_SECONDS + Math.floor(Math.random() * TTL_JITTER_SECONDS);
}

const ignore = (): undefined => undefined;

/** Keys are `{prefix}{domain}:{id}`. Each value names its own version, so a write that lands late or twice does no harm. */
export class RedisCache implements SharedCache {
  readonly redis: Redis;
  readonly #subscriber: Redis;
  readonly #replica = randomUUID();
  readonly #channel: string;

  constructor(
    url: string,
    readonly prefix: string,
    log: Logger,
  ) {
    this.#channel = `${prefix}wake`;
    this.redis = connectRedis(url, log);
    this.#subscriber = connectRedis(url, log.child({}, { level: "silent" }));
    this.#subscriber.on("ready", () => this.#subscriber.subscribe(this.#channel).catch(ignore));
  }

  async readSnapshots(encounterIds: readonly string[]): Promise<(string | undefined)[]> {
    const texts = await this.redis
      .mget(encounterIds.map((id) => `${this.prefix}encounter:${id}`))
      .catch(ignore);
    return texts?.map((text) => text ?? undefined) ?? [];
  }

  async writeSnapshots(snapshots: ReadonlyMap<string, string>): Promise<void> {
    if (this.redis.status !== "ready") return;
    const pipeline = this.redis.pipeline();
    for (const [id, snapshot] of snapshots)
      pipeline.set(`${this.prefix}encounter:${id}`, snapshot, "EX", ttlSeconds());
    await pipeline.exec().catch(ignore);
  }

  async readPolicy(digest: string): Promise<string | undefined> {
    return (await this.redis.get(`${this.prefix}policy:${digest}`).catch(ignore)) ?? undefined;
  }

  async writePolicy(digest: string, yaml: string): Promise<void> {
    await this.redis.set(`${this.prefix}policy:${digest}`, yaml, "EX", ttlSeconds()).catch(ignore);
  }

  wake(topic: Topic): void {
    if (this.redis.status === "ready")
      this.redis.publish(this.#channel, `${topic} ${this.#replica}`).catch(ignore);
  }

  onWake(listener: (topic: Topic) => void): void {
    this.#subscriber.on("message", (_: string, message: string) => {
      const [topic, replica] = message.split(" ");
      if (replica !== this.#replica) listener(topic as Topic);
    });
  }

  close(): void {
    this.redis.disconnect();
    this.#subscriber.disconnect();
  }
}
