import type { HeldLease } from "../../delivery/destination-store.js";
import { filterFor } from "../../delivery/subscription-scope.js";
import type { ScoresEvent } from "../../encounter/changes.js";
import type { ChartedSet } from "../../encounter/charted-sets.js";
import { isRefusal, Refusal } from "../../encounter/refusal.js";
import { logBug } from "../../engine/context.js";
import type { LogEntry, Position } from "../../engine/store.js";
import { Wakeup } from "../../engine/wakeup.js";
import { readingsIn } from "../../scores/rule.js";
import { isValid, type Score } from "../../scores/score.js";
import { messageId } from "../alerts/messages.js";
import type { ScoresDestination } from "../destination.js";
import { LogFollower, untilAvailable } from "../follow-log.js";
import { type Outcome, SKIPPED } from "../kind.js";
import { PatientQueues, type Queued, settledUpTo } from "../patient-queues.js";
import { patientFor } from "../patients.js";
import type { Receiver } from "../receiver.js";
import { type Backlog, IDLE_SAVE_MS, type Route, type RouteParts } from "../route.js";
import { readScoresOfSet } from "./charted-scores.js";

/** With this many waiting, no more of the log is read until one has been sent. */
const MAX_WAITING = 2000;

const UNREADABLE: Outcome = { result: "retry", cause: "the patient's record cannot be read" };
const SCORES_AND_SETS = { ...filterFor({ criticalOnly: false }), includeScores: true, includeSets: true };

/** The scores of a set that made no event are read from the record when its turn comes. */
interface Change {
  readonly id: string;
  readonly about: ScoresEvent | ChartedSet;
  readonly decidedAt: number;
}

type Item = Change & Queued;

function changesIn(destination: string, { event, seq, stamp }: LogEntry): Change[] {
  const decidedAt = event.at;
  if (event.type === "scores") return [{ id: messageId(destination, seq, stamp), about: event, decidedAt }];
  const sets = event.type === "board" ? (event.sets ?? []) : [];
  return sets.map((about, index) => ({ id: messageId(destination, seq, stamp, index), about, decidedAt }));
}

function isMonitored({ parts }: Score): boolean {
  return readingsIn(parts.filter(isValid)).some(({ monitor }) => monitor);
}

interface ActiveDelivery {
  readonly lease: HeldLease;
  readonly queues: PatientQueues<Item>;
  readonly follower: LogFollower;
  hasSent: boolean;
  savedMs: number;
}

/** Scores are part of the patient's chart, so every one is sent, however late. A new destination starts from now. */
export class ScoresRoute implements Route {
  #active: ActiveDelivery | undefined;

  constructor(
    private readonly receiver: Receiver<ScoresDestination>,
    private readonly parts: RouteParts,
  ) {}

  async deliver(lease: HeldLease, signal: AbortSignal): Promise<void> {
    const { source, context } = this.parts;
    const { name: destination, scope } = this.receiver.destination;
    const room = new Wakeup();
    let waiting = 0;
    const settled = (_: Item, outcome: Outcome): void => {
      if (outcome.result === "refused")
        context.log.warn({ destination, cause: outcome.cause }, "scores were refused");
      active.hasSent = true;
      waiting--;
      room.wake();
    };
    const queues = new PatientQueues(this.receiver, { attempt: this.#attempt.bind(this), settled }, signal);
    const follower = new LogFollower(source, context, lease.confirmed ?? source.eventLog.head);
    const active: ActiveDelivery = { lease, queues, follower, hasSent: false, savedMs: -Infinity };
    this.#active = active;
    this.receiver.use(signal);
    signal.addEventListener("abort", () => {
      this.#active = undefined;
      room.wake();
    });

    const take = async (entry: LogEntry, after: Position | undefined): Promise<void> => {
      for (const change of changesIn(destination, entry)) {
        const { encounterId, wardId } = change.about;
        if (scope?.wardIds?.includes(wardId) === false) continue;
        while (waiting >= MAX_WAITING && !signal.aborted) await room.wait();
        waiting++;
        queues.add(encounterId, { ...change, after, isPage: false, queuedMs: performance.now() });
      }
    };
    for (const entry of (await untilAvailable(signal, () => this.#readDelayed(lease))) ?? [])
      await take(entry, undefined);
    while (!signal.aborted) {
      try {
        await follower.follow(SCORES_AND_SETS, signal, take);
      } catch (error) {
        if (!isRefusal(error, "out-of-range")) throw error;
        context.log.warn(
          { destination },
          "the event log has lost a destination's place; its scores go on from now",
        );
        follower.position = source.eventLog.head;
      }
    }
  }

  backlogs(): Backlog[] {
    return [{ receiver: this.receiver, waiting: this.#active?.queues.byPatient().flat() ?? [] }];
  }

  tick(): void {}

  async save(isFinal: boolean): Promise<void> {
    const active = this.#active;
    if (!active || !(isFinal || active.hasSent || performance.now() - active.savedMs > IDLE_SAVE_MS)) return;
    active.hasSent = false;
    const cursor = settledUpTo(active.queues.byPatient().flat(), active.follower.position);
    await this.parts.store.save(active.lease, { cursor, changed: [], forgetUpToSeq: 0 });
    active.savedMs = performance.now();
  }

  /** The cursor moves past a monitor's change that a sender has delayed, so the last replica may never have sent it. */
  async #readDelayed({ confirmed }: HeldLease): Promise<LogEntry[]> {
    const { monitorDelayMs } = this.receiver.sender;
    if (confirmed === undefined || monitorDelayMs === undefined) return [];
    const entries = await this.parts.store.readLastScores(confirmed.seq, monitorDelayMs);
    return entries.flatMap(({ event, ...position }) => {
      const all = event.scores.all.filter(isMonitored);
      return all.length > 0 ? { ...position, event: { ...event, scores: { ...event.scores, all } } } : [];
    });
  }

  async #attempt({ id, about, decidedAt }: Item, failedSinceMs: number | undefined): Promise<Outcome> {
    const { patients, history, source, context } = this.parts;
    const records = await patients.readRecords([about.encounterId]);
    if (records === undefined) return UNREADABLE;
    const record = records.get(about.encounterId);
    if (record === undefined) return SKIPPED;
    const isEvent = "scores" in about;
    const event = isEvent
      ? about
      : await readScoresOfSet(history, record, about, decidedAt).catch((error: unknown) => {
          if (!(error instanceof Refusal))
            logBug(context.log, error, "scoring a set for a destination failed");
        });
    if (!event) return UNREADABLE;
    if (event.scores.all.length === 0 && !event.withdrawn?.length) return SKIPPED;
    const stay = record.stays.findLast(({ wardId, from }) => wardId === event.wardId && from <= event.at);
    const message = {
      id,
      event,
      setAt: isEvent ? undefined : about.at,
      bed: stay?.bed ?? (record.wardId === event.wardId ? record.bed : ""),
      definitions: source.policy.definitions.scores,
      patient: patientFor(this.receiver.destination, record),
    };
    return this.receiver.attempt((sender, signal) => sender.send(message, signal), failedSinceMs);
  }
}
