/**
 * This is group commit. Commands are decided, outside any transaction, into an open group while the
 * group before it is being committed. A decision may rest on that earlier group's uncommitted state.
 * It then expects that group's stamp, so it can take effect only if the earlier one did.
 */
import { randomInt, randomUUID } from "node:crypto";
import type { Command } from "../../encounter/commands.js";
import type { Decision } from "../../encounter/decide.js";
import { isRefusal } from "../../encounter/refusal.js";
import type { Rota } from "../../rota/rota.js";
import type { Context } from "../context.js";
import type { Policies } from "../policies.js";
import type { StateCache } from "../state/state-cache.js";
import { Collision, type Committed, type EncounterStore, type LockHolder, type Stamp } from "../store.js";
import { Decider } from "./decider.js";
import { Group, type PendingWrite } from "./group.js";
import { LoadScheduler } from "./load-scheduler.js";
import type { Loader } from "./loader.js";
import type { LockedEncounters } from "./locked-encounters.js";
import type { Mailbox, Retry } from "./mailbox.js";
import { Mailboxes } from "./mailboxes.js";
import { RecentSignalLossPages } from "./recent-signal-loss-pages.js";
import { UnansweredJobs } from "./unanswered-jobs.js";

/** Bulk work joins a group only up to this weight, which bounds how long an urgent command waits behind it. */
const GROUP_WEIGHT = 2000;
/** Bulk work is decided this much at a time, so that the event loop can serve sockets in between. */
const SLICE_WEIGHT = 200;
/** A group of samples that caused no event waits until this long after the last commit began, so that more can share its commit. */
const SAMPLES_GATHER_MS = 25;
/** Forwarded requests arrive in small waves, and a commit for each would cost more than the requests do. */
const FORWARDING_GATHER_MS = 10;
const DRAIN_POLL_MS = 10;
/** `randomInt` can give no more than this. */
const MAX_STAMP = 2 ** 48 - 1;

/** These are the committer's only sources of randomness, so that a simulation can seed them. */
export interface IdSource {
  newStamp(): Stamp;
  newAlertId(): string;
}

export const RANDOM_IDS: IdSource = {
  newStamp: () => randomInt(1, MAX_STAMP),
  newAlertId: () => randomUUID(),
};

export interface CommitterParts {
  readonly store: Pick<EncounterStore, "prepare">;
  readonly states: StateCache;
  readonly loader: Loader;
  readonly policies: Policies;
  readonly rota: () => Rota;
  readonly locks: LockedEncounters;
  readonly ids: IdSource;
  readonly isForwarding: () => boolean;
  /** `lostWeight` is the work that must be done again because of other replicas. */
  readonly onCommitted: (committed: Committed, lostWeight: number) => void;
}

export class Committer {
  readonly #unanswered = new UnansweredJobs();
  readonly #mailboxes = new Mailboxes();
  readonly #silences = new RecentSignalLossPages();
  readonly #decider: Decider;
  readonly #loads: LoadScheduler;
  #open: Group;
  #inFlight: Group | undefined;
  #lastCommitAt = 0;
  #scheduled = false;
  #gatherTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly parts: CommitterParts,
    private readonly context: Context,
  ) {
    this.#decider = new Decider(
      parts.policies,
      parts.rota,
      parts.locks,
      this.#silences,
      parts.ids.newAlertId,
      context,
    );
    this.#loads = new LoadScheduler(parts.loader, this.#mailboxes, this.#silences, () => this.#schedule());
    this.#open = new Group(parts.ids.newStamp());
  }

  hasRoom(urgent: boolean): boolean {
    return this.#unanswered.hasRoom(urgent);
  }

  /** Resolves once the decision is durable. */
  submit(encounterId: string, command: Command, urgent: boolean): Promise<Decision> {
    this.#schedule();
    return new Promise((resolve, reject) => {
      this.#mailboxes.add(encounterId, this.#unanswered.create(command, urgent, { resolve, reject }));
    });
  }

  /** Resolves once every command has been answered. Their deadlines bound the wait. */
  async drain(): Promise<void> {
    while (!this.#unanswered.isEmpty) await new Promise((resolve) => setTimeout(resolve, DRAIN_POLL_MS));
  }

  /** The work is put off until the end of this turn of the event loop, so that the turn's requests share a group. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      const hasMore = this.#decideSlice();
      if (hasMore) this.#schedule();
      this.#loads.startLoads((id) => this.#open.writes.has(id) || this.#inFlight?.writes.has(id) === true);
      if (!hasMore || this.#open.hasUrgentJob || this.#open.weight >= GROUP_WEIGHT / 2) this.#commitIfReady();
    });
  }

  /** Returns true if the slice was used up while the group still has room. */
  #decideSlice(): boolean {
    const group = this.#open;
    const env = this.#decider.environment();
    const limit = Math.min(GROUP_WEIGHT, group.weight + SLICE_WEIGHT);
    while (!group.isExclusive) {
      const mailbox = this.#mailboxes.takeToDecide(group.weight < limit, group.isEmpty);
      if (mailbox === undefined) return group.weight >= limit && limit < GROUP_WEIGHT;
      const { encounterId } = mailbox;
      const base = this.#inFlight?.stateOf(encounterId) ?? this.parts.states.lastKnown(encounterId);
      this.#decider.decideTurn(mailbox, base, group, env);
      if (mailbox.mustCommitAlone) group.makeExclusive();
      this.#mailboxes.putBack(mailbox);
    }
    return false;
  }

  #commitIfReady(): void {
    const group = this.#open;
    const isFull = group.weight >= GROUP_WEIGHT;
    // A full group is encoded while PostgreSQL is still busy with the one before.
    if (this.#inFlight && isFull) group.encode(this.parts.store, this.context.clock());
    if (this.#inFlight || group.isEmpty) return;
    const waitMs = this.#lastCommitAt + this.#gatherMs(group) - performance.now();
    if (waitMs >= 1 && !isFull) {
      this.#gatherTimer ??= setTimeout(() => {
        this.#gatherTimer = undefined;
        this.#commitIfReady();
      }, waitMs);
      return;
    }
    this.#inFlight = group;
    this.#open = new Group(this.parts.ids.newStamp());
    this.#lastCommitAt = performance.now();
    void this.#commit(group);
    this.#schedule();
  }

  #gatherMs(group: Group): number {
    if (group.hasOnlyEventlessSamples) return SAMPLES_GATHER_MS;
    return this.parts.isForwarding() ? FORWARDING_GATHER_MS : 0;
  }

  async #commit(group: Group): Promise<void> {
    let committed: Committed | undefined;
    try {
      committed = await group.encode(this.parts.store, this.context.clock())();
    } catch (error) {
      this.#handleFailure(group, error);
    }
    const durable = committed ? this.#handleSuccess(group, committed) : [];
    // The next commit is sent before the replies, so that PostgreSQL works while they are written.
    this.#inFlight = undefined;
    this.#commitIfReady();
    this.#schedule();
    if (this.#inFlight) await new Promise((resolve) => setImmediate(resolve));
    for (const write of durable) write.answerJobs();
  }

  /** Returns the writes that took effect. Those that lost to another replica, or met a lock, are tried again. */
  #handleSuccess(group: Group, committed: Committed): PendingWrite[] {
    const { conflicts, locked, appended } = committed;
    const durationMs = performance.now() - this.#lastCommitAt;
    this.context.telemetry.committed(durationMs, conflicts.size, appended?.entries ?? []);
    const durable: PendingWrite[] = [];
    let lostWeight = 0;
    for (const [id, write] of group.writes) {
      const holder = locked.get(id);
      if (holder === "replica" || conflicts.has(id)) lostWeight += write.weight;
      if (holder) {
        this.#handleLock(id, write, holder);
        continue;
      }
      this.parts.locks.noteFree(id);
      if (conflicts.has(id)) {
        write.noteLost();
        this.#retry(id, write, {});
      } else {
        durable.push(write);
        this.parts.states.committed({ stamp: group.stamp, state: write.state });
      }
    }
    this.parts.onCommitted(committed, lostWeight);
    return durable;
  }

  #handleLock(encounterId: string, write: PendingWrite, holder: LockHolder): void {
    const afterMs = this.parts.locks.noteLocked(encounterId, write.expected?.stamp, holder);
    if (afterMs === undefined) write.failAsLocked();
    const mailbox = this.#retry(encounterId, write, { isPaused: afterMs !== undefined });
    if (afterMs === undefined) return;
    setTimeout(() => {
      mailbox.resume();
      this.#schedule();
    }, afterMs);
  }

  /**
   * After "unavailable" the commit may have been made, so only the sender may try again. Any other
   * error rolled it back, and its encounters are tried one by one, so that only the one at fault fails.
   */
  #handleFailure(group: Group, error: unknown): void {
    this.context.availability.noteFailure(error);
    const isFinal =
      isRefusal(error, "unavailable") || (group.writes.size === 1 && !(error instanceof Collision));
    for (const [id, write] of group.writes) {
      if (isFinal) for (const job of write.jobs) job.fail(error);
      write.noteLost();
      this.#retry(id, write, { alone: !isFinal });
    }
  }

  /** The open group's jobs for the encounter go back too, because they were decided on top of the lost write. */
  #retry(encounterId: string, { jobs }: PendingWrite, how: Retry): Mailbox {
    this.#silences.forget(encounterId);
    return this.#mailboxes.retry(encounterId, [...jobs, ...this.#open.remove(encounterId)], how);
  }
}
