import { decide } from "../../encounter/decide.js";
import type { Environment } from "../../encounter/draft.js";
import { Archive, NotLoaded } from "../../encounter/record/archive.js";
import { Refusal } from "../../encounter/refusal.js";
import type { Rota } from "../../rota/rota.js";
import { type Context, logBug } from "../context.js";
import type { Policies } from "../policies.js";
import type { StampedState } from "../state/snapshots.js";
import type { Group } from "./group.js";
import type { Job } from "./job.js";
import type { LockedEncounters } from "./locked-encounters.js";
import type { Mailbox } from "./mailbox.js";
import type { RecentSignalLossPages } from "./recent-signal-loss-pages.js";

/** A mailbox goes to the back of the queue after this much, so that requests finish in turn and not all at the end. */
const WEIGHT_PER_TURN = 20;
const NOTHING_LOADED = new Archive();

/** This class runs the pure decision on a mailbox's jobs, and puts the results in a group. */
export class Decider {
  constructor(
    private readonly policies: Policies,
    private readonly rota: () => Rota,
    private readonly locks: LockedEncounters,
    private readonly silences: RecentSignalLossPages,
    private readonly newAlertId: () => string,
    private readonly context: Context,
  ) {}

  /** The clock and the policy are read once for many decisions. */
  environment(): Environment {
    const { clock, availability } = this.context;
    return {
      now: clock(),
      policy: this.policies.current,
      rota: this.rota(),
      upSince: availability.upSince,
      silences: this.silences.current,
      newAlertId: this.newAlertId,
    };
  }

  /** `base` is the encounter's newest state from before this group, as far as this replica knows. */
  decideTurn(mailbox: Mailbox, base: StampedState | undefined, group: Group, shared: Environment): void {
    const { jobs } = mailbox;
    // A lock is an outage for one patient, so their monitor's silence during it is not held against it.
    const lockedUntil = this.locks.lockedUntil(mailbox.encounterId) ?? -Infinity;
    const env = lockedUntil > shared.upSince ? { ...shared, upSince: lockedUntil } : shared;
    const lastUrgent = jobs.findLastIndex((job) => job.urgent);
    const limit = group.weight + WEIGHT_PER_TURN;
    let done = 0;
    for (const job of jobs) {
      if (done > lastUrgent && group.weight >= limit) break;
      if (!job.answered) this.#decideJob(job, mailbox, base, group, env);
      if (mailbox.waitingFor) break;
      done++;
    }
    mailbox.removeFirst(done);
  }

  /** The job is added to the group, or answered at once, or left in a mailbox that now waits for a load. */
  #decideJob(
    job: Job,
    mailbox: Mailbox,
    base: StampedState | undefined,
    group: Group,
    env: Environment,
  ): void {
    const latest = group.stateOf(mailbox.encounterId) ?? base;
    const state = latest?.state;
    const loaded = mailbox.loadedFor(latest?.stamp);
    // A state that is missing, or was decided under a newer policy, is loaded. It is loaded only once, since a
    // restore may have removed that policy.
    if (loaded === undefined && (state === undefined || state.record.policyRevision > env.policy.revision)) {
      mailbox.waitFor({});
      return;
    }
    try {
      const decision = decide(
        mailbox.encounterId,
        state,
        job.command,
        loaded?.archive ?? NOTHING_LOADED,
        env,
      );
      if (decision.state === undefined) {
        if (confirmAbsent(mailbox, job)) job.answer(decision);
        return;
      }
      group.add(job, decision, decision.state, base);
      mailbox.noteDecided(group.stamp, decision.changes);
      this.silences.noteDecided(decision.changes.events);
      for (const fault of decision.changes.faults) logBug(this.context.log, fault, "a rule failed");
    } catch (error) {
      if (error instanceof NotLoaded) mailbox.waitFor(error.need);
      else if (error instanceof Refusal && state) {
        group.add(job, error, state, base);
        mailbox.noteDecided(group.stamp, undefined);
      } else if (state || confirmAbsent(mailbox, job)) job.fail(error);
    }
  }
}

/**
 * An answer about an encounter that does not exist is never committed, so no stamp checks it. It must
 * rest on a load that began after the job arrived. If it does not, the mailbox is made to load again.
 */
function confirmAbsent(mailbox: Mailbox, job: Job): boolean {
  if (mailbox.wasLoadedAfter(job)) return true;
  mailbox.waitFor({});
  return false;
}
