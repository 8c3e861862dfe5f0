import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import type { SharedCache, Topic } from "../engine/shared-cache.js";
import { describeRefusals, tryCommands } from "./commands.js";
import { connectRedis } from "./connection.js";
import { RedisProvisionalAlertChannel } from "./provisional-alert-channel.js";
import { RedisReplicaChannel } from "./replica-channel.js";

export const DEFAULT_REDIS_PREFIX = "wardwatch:";

/** Expiry only reclaims memory. The jitter keeps a ward's keys from all going at once. */
const TTL_SECONDS = 24 * 3600;
const TTL_JITTER_SECONDS = 3600;

/** After a read has failed, no request waits for Redis for this long. */
const BACK_OFF_MS = 2000;
/** A connection that only listens would never learn that its server had vanished, and a failed write tells nobody. */
const CHECK_MS = 5000;

function ttlSeconds(): number {
  return TTL_SECONDS + Math.floor(Math.random() * TTL_JITTER_SECONDS);
}

const ignore = (): undefined => undefined;

/** Keys are `{prefix}{domain}:{id}`. Each value names its own version, so a write that lands late or twice does no harm. */
export class RedisCache implements SharedCache {
  readonly redis: Redis;
  readonly provisionalAlerts: RedisProvisionalAlertChannel;
  readonly replicas: RedisReplicaChannel;
  readonly #subscriber: Redis;
  readonly #replica = randomUUID();
  readonly #channel: string;
  readonly #checking: NodeJS.Timeout;
  #backOffUntil = 0;
  #isRefusing = false;

  constructor(
    url: string,
    readonly prefix: string,
    databaseId: string,
    private readonly log: Logger,
  ) {
    this.redis = connectRedis(url, log);
    this.#subscriber = connectRedis(url, log.child({}, { level: "silent" }));
    // Redis keeps the keys of its numbered databases apart, but not their channels.
    const { db } = this.redis.options;
    const channelPrefix = db ? `${prefix}db${db}:` : prefix;
    this.#channel = `${channelPrefix}wake`;
    const notices = { key: `${prefix}provisional:notices`, channel: `${channelPrefix}provisional:notices` };
    this.provisionalAlerts = new RedisProvisionalAlertChannel(this.redis, this.#subscriber, notices);
    this.replicas = new RedisReplicaChannel(
      this.redis,
      this.#subscriber,
      channelPrefix,
      databaseId,
      this.#replica,
    );
    // Subscribing again does no harm, and makes up for an attempt that failed.
    const listen = (): unknown =>
      this.#subscriber.subscribe(this.#channel, notices.channel, ...this.replicas.names).catch(ignore);
    this.#subscriber.on("ready", listen);
    this.#checking = setInterval(() => Promise.all([listen(), this.works()]), CHECK_MS).unref();
  }

  /** Says whether Redis carries out every command that a replica needs, and logs each change in that. */
  async works(): Promise<boolean> {
    // The connection itself logs that Redis is away.
    const refused = await tryCommands(this.redis, this.#subscriber, this.prefix).catch(ignore);
    if (refused === undefined) return false;
    if (refused.length > 0 && !this.#isRefusing)
      this.log.warn(
        { cause: describeRefusals(refused) },
        'Redis refuses commands; "wardwatch doctor" says what to change',
      );
    if (refused.length === 0 && this.#isRefusing) this.log.info("Redis takes every command again");
    this.#isRefusing = refused.length > 0;
    return !this.#isRefusing;
  }

  async readSnapshots(encounterIds: readonly string[]): Promise<(string | undefined)[]> {
    if (encounterIds.length === 0 || this.redis.status !== "ready" || performance.now() < this.#backOffUntil)
      return [];
    const texts = await this.redis
      .mget(encounterIds.map((id) => `${this.prefix}encounter:${id}`))
      .catch(ignore);
    if (texts === undefined) this.#backOffUntil = performance.now() + BACK_OFF_MS;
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

  async writePolicy(digest: string, text: string): Promise<void> {
    await this.redis.set(`${this.prefix}policy:${digest}`, text, "EX", ttlSeconds()).catch(ignore);
  }

  wake(topic: Topic): void {
    if (this.redis.status === "ready")
      this.redis.publish(this.#channel, `${topic} ${this.#replica}`).catch(ignore);
  }

  onWake(listener: (topic: Topic) => void): void {
    this.#subscriber.on("message", (channel: string, message: string) => {
      if (channel !== this.#channel) return;
      const [topic, replica] = message.split(" ");
      if (replica !== this.#replica) listener(topic as Topic);
    });
  }

  close(): void {
    clearInterval(this.#checking);
    this.redis.disconnect();
    this.#subscriber.disconnect();
  }
}
