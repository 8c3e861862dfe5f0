import { MINUTE_MS, SECOND_MS } from "../../clinical/time.js";
import type { Availability } from "../availability.js";
import type { ReplicaChannel } from "./replica-channel.js";

/** This is about 50 sets. A few conflicts cost less than forwarding would, and ordinary traffic stays well below it. */
const LOST_WEIGHT_PER_SECOND = 500;
/** Forwarding ends after this long, since senders may have settled on one replica each. If they have not, it begins again. */
const LASTS_MS = MINUTE_MS;
const ANNOUNCE_MS = 100;
const GONE_AFTER_MS = 500;
const AVOID_MS = 5 * SECOND_MS;

/**
 * While replicas keep losing commits to each other, they divide the encounters between them. Ownership only saves
 * work. The stamps keep every commit right, so replicas need not agree on it.
 */
export class Owners {
  readonly #heardAt = new Map<string, number>();
  readonly #avoidedUntil = new Map<string, number>();
  #members: string[] = [];
  #lostWeight = 0;
  #countedFrom = 0;
  #endsAt = 0;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(
    private readonly channel: ReplicaChannel,
    private readonly availability: Pick<Availability, "degraded">,
  ) {
    channel.onBroadcast((text) => this.#receive(text));
  }

  get areAssigned(): boolean {
    return this.#members.length > 1;
  }

  ownerOf(encounterId: string): string {
    let hash = 0;
    for (let index = 0; index < encounterId.length; index++)
      hash = Math.imul(hash ^ encounterId.charCodeAt(index), 0x9e3779b1);
    return this.#members[(hash >>> 16) % this.#members.length] ?? this.channel.replicaId;
  }

  noteLost(weight: number): void {
    const now = performance.now();
    if (now > this.#countedFrom + SECOND_MS) {
      this.#countedFrom = now;
      this.#lostWeight = 0;
    }
    const wasBelow = this.#lostWeight < LOST_WEIGHT_PER_SECOND;
    this.#lostWeight += weight;
    if (wasBelow && this.#lostWeight >= LOST_WEIGHT_PER_SECOND) this.channel.broadcast("begin");
  }

  /** A replica that has failed a request gets no more for a while, so that little work is done twice. */
  avoid(replicaId: string): void {
    this.#avoidedUntil.set(replicaId, performance.now() + AVOID_MS);
    this.#heardAt.delete(replicaId);
    this.#listMembers();
  }

  stop(): void {
    this.#stopped = true;
    this.#end();
  }

  #receive(text: string): void {
    if (this.#stopped) return;
    const now = performance.now();
    if (text === "begin") {
      this.#endsAt = now + LASTS_MS;
      this.#timer ??= setInterval(() => this.#announce(), ANNOUNCE_MS).unref();
      this.#announce();
    } else if (this.#timer && text !== this.channel.replicaId && now > (this.#avoidedUntil.get(text) ?? 0)) {
      this.#heardAt.set(text, now);
      this.#listMembers();
    }
  }

  #announce(): void {
    const now = performance.now();
    if (now > this.#endsAt) {
      this.#end();
      return;
    }
    if (!this.availability.degraded) this.channel.broadcast(this.channel.replicaId);
    // If this process has stalled, announcements are waiting to be read, and must be counted first.
    setImmediate(() => {
      for (const [id, heardAt] of this.#heardAt) if (heardAt < now - GONE_AFTER_MS) this.#heardAt.delete(id);
      this.#listMembers();
    });
  }

  #listMembers(): void {
    this.#members = [this.channel.replicaId, ...this.#heardAt.keys()].sort();
  }

  #end(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#heardAt.clear();
    this.#avoidedUntil.clear();
    this.#members = [];
  }
}
