import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError, type SubscribeAlertsResponse } from "../src/client/index.js";
import { fromCursor } from "../src/engine/log/cursor.js";
import type { Subscription } from "./history.js";
import type { Replica } from "./stage/replica.js";

const RECONNECT_MS = 100;

/** A subscriber that resumes from its cursor, on the other replica, whenever its stream ends. */
export class Pager {
  /** Undefined between streams. */
  replica: Replica | undefined;
  readonly #pagedAt = new Map<string, number>();
  #cursor = "";
  #connection = 0;
  #call = new AbortController();
  #next: number;

  constructor(
    readonly subscription: Subscription,
    private readonly replicas: readonly Replica[],
    private readonly home: number,
    signal: AbortSignal,
  ) {
    this.#next = home;
    signal.addEventListener("abort", () => this.#call.abort());
    void this.#follow(signal);
  }

  get isHome(): boolean {
    return this.replica === this.replicas[this.home];
  }

  /** Hangs up on the other replica, so that both have subscribers in the next round. */
  goHome(): void {
    if (this.replica && !this.isHome) this.#call.abort();
  }

  /** Returns when the encounter's last provisional page came, or its last recorded one. */
  pagedAt(encounterId: string, isProvisional: boolean): number | undefined {
    return this.#pagedAt.get(`${isProvisional} ${encounterId}`);
  }

  /** Returns what has come so far, without the events that the log gained after this cursor. */
  recordUpTo(last: string): Subscription {
    const seqOf = (cursor: string): number => fromCursor(cursor).seq;
    const { deliveries, refusals } = this.subscription;
    return {
      ...this.subscription,
      deliveries: deliveries.filter(({ cursor }) => cursor === "" || seqOf(cursor) <= seqOf(last)),
      refusals: [...refusals],
    };
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const { wardId, refusals } = this.subscription;
    while (!signal.aborted) {
      const replica = this.replicas[this.#next++ % this.replicas.length] as Replica;
      const request = { cursor: this.#cursor, includeScores: true, wardIds: wardId ? [wardId] : [] };
      this.#call = new AbortController();
      this.#connection++;
      try {
        for await (const response of replica.client.scoring.subscribeAlerts(request, {
          signal: this.#call.signal,
        })) {
          this.replica = replica;
          this.#note(response);
        }
      } catch (error) {
        const { code } = ConnectError.from(error);
        if (code !== Code.Unavailable && !this.#call.signal.aborted) refusals.push(Code[code]);
      }
      this.replica = undefined;
      await sleep(RECONNECT_MS);
    }
  }

  #note({ cursor, message }: SubscribeAlertsResponse): void {
    this.#cursor = cursor || this.#cursor;
    if (message.case !== "event" && message.case !== "scores") return;
    const seen = message.case === "event" ? message.value.alert : undefined;
    const alert = seen && {
      encounterId: seen.encounterId,
      rule: seen.rule,
      id: seen.id,
      version: seen.version,
      open: seen.open,
    };
    const pagedAt = message.case === "event" && message.value.notify ? Date.now() : undefined;
    if (pagedAt) this.#pagedAt.set(`${cursor === ""} ${alert?.encounterId}`, pagedAt);
    this.subscription.deliveries.push({ connection: this.#connection, cursor, alert, pagedAt });
  }
}
