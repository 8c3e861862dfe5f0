import { randomUUID } from "node:crypto";
import type { AlertEvent } from "../../encounter/changes.js";
import type { StaffCommand } from "../../encounter/commands.js";
import { type Attribution, UNASSIGNED_WARD } from "../../encounter/encounter-record.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { MAX_DECIDED_AHEAD_MS } from "../../encounter/judgement/rewind-timers.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Rota } from "../../rota/rota.js";
import { RANDOM_IDS } from "../commit/committer.js";
import type { Context } from "../context.js";
import type { EventLog } from "../log/event-log.js";
import { PeriodicTask } from "../periodic-task.js";
import type { Policies } from "../policies.js";
import {
  acknowledged,
  isFeedAlert,
  noLongerExpected,
  raised,
  reassigned,
  returned,
  silentSourceOf,
} from "./feed-alert.js";
import type { FeedAlertStore, FeedCounts } from "./store.js";

const CHECK_EVERY_MS = 1000;

export interface SilentFeedParts {
  readonly store: FeedAlertStore;
  readonly readCounts: (sources: readonly string[]) => Promise<FeedCounts[]>;
  readonly policies: Policies;
  readonly rota: () => Rota;
  readonly eventLog: EventLog;
}

export interface ExpectedFeed {
  readonly source: string;
  readonly lastAcceptedAt: number | undefined;
  readonly isSilent: boolean;
}

/**
 * Tells wards when a source that the policy expects falls silent, and when it returns. Every replica checks,
 * with no leader, and the store takes each change from only one of them.
 */
export class SilentFeedAlerts {
  readonly #check: PeriodicTask;
  /** A feed's silence is counted from no earlier than when this replica first saw it in the policy. */
  #expectedSince = new Map<string, number>();
  #lastAcceptedAt = new Map<string, number | undefined>();

  constructor(
    private readonly parts: SilentFeedParts,
    private readonly context: Context,
  ) {
    this.#check = new PeriodicTask("looking for silent feeds", context.log, () => this.#checkFeeds());
  }

  start(): void {
    this.#check.start(CHECK_EVERY_MS);
    this.#check.runSoon();
  }

  check(): Promise<void> {
    return this.#check.run();
  }

  stop(): Promise<void> {
    return this.#check.stop();
  }

  /** These are the feeds that the policy expects, as of the last check. */
  expected(): ExpectedFeed[] {
    return Array.from(this.#expectedSince.keys(), (source) => ({
      source,
      lastAcceptedAt: this.#lastAcceptedAt.get(source),
      isSilent: this.isSilent(source),
    }));
  }

  isSilent(source: string): boolean {
    return this.#openAlerts().some((alert) => silentSourceOf(alert) === source);
  }

  /** Returns the alerts as the command left them. Staff can only acknowledge them. */
  async respond(alerts: readonly Alert[], command: StaffCommand): Promise<Alert[]> {
    const { kind, actor, actorName, via, reason, wards } = command;
    if (wards && alerts.some(({ wardId }) => !wards.includes(wardId)))
      throw new Refusal("forbidden", "your credential does not cover that ward");
    if (kind !== "acknowledge")
      throw new Refusal(
        "precondition",
        "a feed's alert can only be acknowledged; it ends when the feed returns, or the policy no longer expects it",
      );
    const by = { actor, actorName, via, reason, at: this.context.clock() };
    return Promise.all(alerts.map((alert) => this.#acknowledge(alert, by)));
  }

  /** Acknowledging again, or after the feed's return, changes nothing. */
  async #acknowledge(alert: Alert, by: Attribution): Promise<Alert> {
    if (alert.acknowledged || alert.closed) return alert;
    const event = acknowledged(alert, by);
    if (await this.#write([event])) return event.alert;
    throw new Refusal("aborted", "the alert has just changed; read it again");
  }

  #openAlerts(): Alert[] {
    return this.parts.eventLog.openAlerts().filter(isFeedAlert);
  }

  async #checkFeeds(): Promise<void> {
    const { policies, readCounts } = this.parts;
    const { clock, availability } = this.context;
    const sources = [...policies.current.feeds].flatMap(([source, feed]) =>
      feed.expectWithinMs ? source : [],
    );
    this.#expectedSince = new Map(
      sources.map((source) => [source, Math.min(this.#expectedSince.get(source) ?? Infinity, clock())]),
    );
    if (availability.degraded || (sources.length === 0 && this.#openAlerts().length === 0)) return;

    // The time and the alerts are taken before the counts, so that a slow read cannot make a feed look silent.
    const now = clock();
    const open = this.#openAlerts();
    this.#lastAcceptedAt = new Map(
      (await readCounts(sources)).map((feed) => [feed.source, feed.lastAcceptedAt]),
    );
    const rota = this.parts.rota();
    const events = open.flatMap((alert) => reassigned(alert, rota, now) ?? this.#endOf(alert, now) ?? []);
    for (const source of sources) events.push(...(await this.#raise(source, open, now)));
    if (events.length > 0) await this.#write(events);
  }

  #endOf(alert: Alert, now: number): AlertEvent | undefined {
    const { revision, feeds } = this.parts.policies.current;
    // A replica that has yet to follow the policy must not end what another has raised under it.
    if (revision < alert.policyRevision) return undefined;
    const { expectWithinMs, wardIds } = feeds.get(silentSourceOf(alert)) ?? {};
    if (!expectWithinMs || wardIds?.includes(alert.wardId) === false) return noLongerExpected(alert, now);
    const lastAcceptedAt = this.#lastAcceptedAt.get(silentSourceOf(alert)) ?? -Infinity;
    return lastAcceptedAt > alert.onsetAt ? returned(alert, now) : undefined;
  }

  async #raise(source: string, open: readonly Alert[], now: number): Promise<AlertEvent[]> {
    const { policies, store } = this.parts;
    const { revision: policyRevision, feeds } = policies.current;
    const { expectWithinMs = Infinity, wardIds } = feeds.get(source) ?? {};
    const expectedSince = this.#expectedSince.get(source) ?? now;
    const lastAcceptedAt = this.#lastAcceptedAt.get(source) ?? Infinity;
    // A time in the future was stored before the clock went back.
    const since = lastAcceptedAt > now + MAX_DECIDED_AHEAD_MS ? expectedSince : lastAcceptedAt;
    // Nothing could be accepted while the service was down, so the silence is counted afresh after an outage.
    if (now - Math.max(since, expectedSince, this.context.availability.upSince) < expectWithinMs) return [];

    const told = open.filter((alert) => silentSourceOf(alert) === source).map(({ wardId }) => wardId);
    const wards = wardIds ?? (await store.readWardsWithPatients());
    const untold =
      wards.length + told.length === 0 ? [UNASSIGNED_WARD] : wards.filter((id) => !told.includes(id));
    // Another replica may have ended the alert under a newer policy, which this one has yet to follow.
    if (
      untold.length === 0 ||
      (await policies.refresh().then(() => policies.current.revision)) !== policyRevision
    )
      return [];
    const feed = { source, since, expectWithinMs, policyRevision };
    return untold.map((wardId) => raised(randomUUID(), feed, wardId, this.parts.rota(), now));
  }

  /** Returns whether every event was this replica's to write. */
  async #write(events: readonly AlertEvent[]): Promise<boolean> {
    let wroteAll = true;
    for (const event of events)
      wroteAll = (await this.parts.store.write(RANDOM_IDS.newStamp(), event)) && wroteAll;
    await this.parts.eventLog.catchUp();
    return wroteAll;
  }
}
