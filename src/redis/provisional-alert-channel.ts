import type { Redis } from "ioredis";
import type { ProvisionalAlertChannel } from "../engine/outage/provisional-alert-message.js";

const MAX_MESSAGES = 10_000;
const MESSAGES_PER_READ = 100;
const TTL_SECONDS = 24 * 3600;

const ignore = (): undefined => undefined;

/**
 * Messages are kept in a capped Stream, for replicas that were not listening or start later. Each is
 * published as well, which is quicker, and which a Redis that is full still allows.
 */
export class RedisProvisionalAlertChannel implements ProvisionalAlertChannel {
  #lastKey = "0";

  /** `subscriber` must listen to the channel. */
  constructor(
    private readonly redis: Redis,
    private readonly subscriber: Redis,
    private readonly names: { readonly key: string; readonly channel: string },
  ) {
    // After a failover the Stream's ids come from another clock, so it is read again from its start.
    redis.on("ready", () => {
      this.#lastKey = "0";
    });
  }

  async post(text: string): Promise<boolean> {
    const replies = await this.redis
      .pipeline()
      .xadd(this.names.key, "MAXLEN", "~", MAX_MESSAGES, "*", "notice", text)
      .expire(this.names.key, TTL_SECONDS)
      .publish(this.names.channel, text)
      .exec()
      .catch(ignore);
    return replies?.every(([error]) => error === null) ?? false;
  }

  onMessage(listener: (text: string) => void): void {
    this.subscriber.on(
      "message",
      (channel: string, text: string) => channel === this.names.channel && listener(text),
    );
  }

  async readNew(): Promise<{ key: string; text: string }[]> {
    const entries =
      (await this.redis
        .xrange(this.names.key, `(${this.#lastKey}`, "+", "COUNT", MESSAGES_PER_READ)
        .catch(ignore)) ?? [];
    this.#lastKey = entries.at(-1)?.[0] ?? this.#lastKey;
    return entries.map(([key, [, text = ""]]) => ({ key, text }));
  }

  async remove(keys: readonly string[]): Promise<void> {
    if (keys.length > 0) await this.redis.xdel(this.names.key, ...keys).catch(ignore);
  }
}
