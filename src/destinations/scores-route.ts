import type { HeldLease } from "../delivery/destination-store.js";
import { filterFor } from "../delivery/subscription-scope.js";
import type { ScoresEvent } from "../encounter/changes.js";
import { isRefusal } from "../encounter/refusal.js";
import { Wakeup } from "../engine/wakeup.js";
import type { ScoresDestination } from "./destination.js";
import { LogFollower } from "./follow-log.js";
import { type Outcome, SKIPPED } from "./kind.js";
import { messageId } from "./messages.js";
import { PatientQueues, type Queued, settledUpTo } from "./patient-queues.js";
import { patientFor } from "./patients.js";
import type { Receiver } from "./receiver.js";
import { type Backlog, IDLE_SAVE_MS, type Route, type RouteParts } from "./route.js";

/** With this many waiting, no more of the log is read until one has been sent. */
const MAX_WAITING = 2000;

interface Item extends Queued {
  readonly id: string;
  readonly event: ScoresEvent;
}

interface Tenure {
  readonly lease: HeldLease;
  readonly queues: PatientQueues<Item>;
  readonly follower: LogFollower;
  hasSent: boolean;
  savedMs: number;
}

/** Scores are part of the patient's chart, so every one is sent, however late. A new destination starts from now. */
export class ScoresRoute implements Route {
  #tenure: Tenure | undefined;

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
      tenure.hasSent = true;
      waiting--;
      room.wake();
    };
    const queues = new PatientQueues(this.receiver, { attempt: this.#attempt.bind(this), settled }, signal);
    const follower = new LogFollower(source, context, lease.confirmed ?? source.eventLog.head);
    const tenure: Tenure = { lease, queues, follower, hasSent: false, savedMs: -Infinity };
    this.#tenure = tenure;
    this.receiver.use(signal);
    signal.addEventListener("abort", () => {
      this.#tenure = undefined;
      room.wake();
    });

    const filter = { ...filterFor({ wardIds: scope?.wardIds, criticalOnly: false }), includeScores: true };
    while (!signal.aborted) {
      try {
        await follower.follow(filter, signal, async ({ event, seq, stamp }, after) => {
          if (event.type !== "scores") return;
          while (waiting >= MAX_WAITING && !signal.aborted) await room.wait();
          waiting++;
          const id = messageId(destination, seq, stamp);
          queues.add(event.encounterId, { id, event, after, isPage: false, queuedMs: performance.now() });
        });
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
    return [{ receiver: this.receiver, waiting: this.#tenure?.queues.byPatient().flat() ?? [] }];
  }

  tick(): void {}

  async save(isFinal: boolean): Promise<void> {
    const tenure = this.#tenure;
    if (!tenure || !(isFinal || tenure.hasSent || performance.now() - tenure.savedMs > IDLE_SAVE_MS)) return;
    tenure.hasSent = false;
    const cursor = settledUpTo(tenure.queues.byPatient().flat(), tenure.follower.position);
    await this.parts.store.save(tenure.lease, { cursor, changed: [], forgetUpToSeq: 0 });
    tenure.savedMs = performance.now();
  }

  async #attempt({ id, event }: Item, failedSinceMs: number | undefined): Promise<Outcome> {
    const records = await this.parts.patients.readRecords([event.encounterId]);
    if (records === undefined) return { result: "retry", cause: "the patient's record cannot be read" };
    const record = records.get(event.encounterId);
    if (record === undefined) return SKIPPED;
    const stay = record.stays.findLast(({ wardId, from }) => wardId === event.wardId && from <= event.at);
    const bed = stay?.bed ?? (record.wardId === event.wardId ? record.bed : "");
    const { scores: definitions } = this.parts.source.policy.definitions;
    const message = { id, event, bed, definitions, patient: patientFor(this.receiver.destination, record) };
    return this.receiver.attempt((sender, signal) => sender.send(message, signal), failedSinceMs);
  }
}
