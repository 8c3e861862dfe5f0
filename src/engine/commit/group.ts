import type { Changes } from "../../encounter/changes.js";
import type { Decision } from "../../encounter/decide.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import { Refusal } from "../../encounter/refusal.js";
import type { EncounterState } from "../../encounter/state.js";
import { EncounterLocked } from "../../hospital/encounter-locked.js";
import type { StampedState } from "../state/snapshots.js";
import type { Committed, EncounterStore, EncounterWrite, Stamp, StampedRecord } from "../store.js";
import type { Job } from "./job.js";

/** These are one encounter's decisions in a group. Even a refusal is committed, to prove that it rested on current state. */
export class PendingWrite implements EncounterWrite {
  readonly expected: StampedRecord | undefined;
  readonly changes: Changes[] = [];
  readonly #results: { readonly job: Job; readonly result: Decision | Refusal }[] = [];
  #state: EncounterState;

  constructor(base: StampedState | undefined, state: EncounterState) {
    this.expected = base && { stamp: base.stamp, record: base.state.record };
    this.#state = state;
  }

  get state(): EncounterState {
    return this.#state;
  }

  get record(): EncounterRecord {
    return this.#state.record;
  }

  get jobs(): Job[] {
    return this.#results.map(({ job }) => job);
  }

  get weight(): number {
    return this.#results.reduce((sum, { job }) => sum + job.weight, 0);
  }

  add(job: Job, result: Decision | Refusal, state: EncounterState): void {
    this.#state = state;
    this.#results.push({ job, result });
    if (!(result instanceof Refusal)) this.changes.push(result.changes);
  }

  noteLost(): void {
    for (const { job } of this.#results) job.noteLostCommit();
  }

  failAsLocked(): void {
    for (const { job, result } of this.#results)
      job.fail(new EncounterLocked(result instanceof Refusal ? undefined : result));
  }

  /** This must be called only once the write is durable. */
  answerJobs(): void {
    for (const { job, result } of this.#results) {
      if (result instanceof Refusal) job.fail(result);
      else job.answer(result);
    }
  }
}

/** A group holds the decisions that will be committed together. */
export class Group {
  readonly #writes = new Map<string, PendingWrite>();
  #weight = 0;
  #hasUrgentJob = false;
  #hasOnlyEventlessSamples = true;
  #isExclusive = false;
  #encoded: (() => Promise<Committed>) | undefined;

  constructor(readonly stamp: Stamp) {}

  get writes(): ReadonlyMap<string, PendingWrite> {
    return this.#writes;
  }

  get isEmpty(): boolean {
    return this.#writes.size === 0;
  }

  get weight(): number {
    return this.#weight;
  }

  get hasUrgentJob(): boolean {
    return this.#hasUrgentJob;
  }

  /** Such a group can wait a moment for more work, because no alert depends on it. */
  get hasOnlyEventlessSamples(): boolean {
    return this.#hasOnlyEventlessSamples;
  }

  /** An exclusive group holds one encounter that must commit alone, and takes no other. */
  get isExclusive(): boolean {
    return this.#isExclusive;
  }

  makeExclusive(): void {
    this.#isExclusive = !this.isEmpty;
  }

  stateOf(encounterId: string): StampedState | undefined {
    const write = this.#writes.get(encounterId);
    return write && { stamp: this.stamp, state: write.state };
  }

  /** `base` is the state on which the encounter's first decision in this group was made. */
  add(job: Job, result: Decision | Refusal, state: EncounterState, base: StampedState | undefined): void {
    let write = this.#writes.get(state.record.id);
    if (write === undefined) {
      write = new PendingWrite(base, state);
      this.#writes.set(state.record.id, write);
    }
    write.add(job, result, state);
    this.#encoded = undefined;
    this.#weight += job.weight;
    this.#hasUrgentJob ||= job.urgent;
    this.#hasOnlyEventlessSamples &&= !job.urgent && isEventlessSamples(result);
  }

  /** Takes an encounter out of the group, and returns the jobs that it had here. */
  remove(encounterId: string): Job[] {
    const jobs = this.#writes.get(encounterId)?.jobs ?? [];
    if (this.#writes.delete(encounterId)) this.#encoded = undefined;
    for (const job of jobs) this.#weight -= job.weight;
    this.#isExclusive &&= !this.isEmpty;
    return jobs;
  }

  /** Returns the function that commits the group. The encoding is kept until the group changes, so it can be done early. */
  encode(store: Pick<EncounterStore, "prepare">, now: number): () => Promise<Committed> {
    try {
      this.#encoded ??= store.prepare(this.stamp, now, [...this.#writes.values()]);
      return this.#encoded;
    } catch (error) {
      return () => Promise.reject(error);
    }
  }
}

function isEventlessSamples(result: Decision | Refusal): boolean {
  return (
    !(result instanceof Refusal) && result.changes.events.length === 0 && result.changes.series.length > 0
  );
}
