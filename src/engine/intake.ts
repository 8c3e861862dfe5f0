/** Every observation and sample comes through here, to be checked, routed to its encounter, decided and committed. */

import pLimit, { type LimitFunction } from "p-limit";
import { Problem } from "../clinical/input.js";
import type { HeldItem } from "../encounter/changes.js";
import type { ItemOutcome } from "../encounter/commands.js";
import type { Decision } from "../encounter/decide.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import { Refusal } from "../encounter/refusal.js";
import { isByBed, isOtherPatient } from "../encounter/stay/address.js";
import {
  type Batch,
  type BatchOutcome,
  type BatchSender,
  batchOf,
  checkBatch,
  type Entry,
  ItemOutcomes,
} from "../hospital/batch.js";
import { EncounterLocked } from "../hospital/encounter-locked.js";
import { forEachOutcome, isByEncounterId, route } from "../hospital/routing.js";
import { type BatchPart, splitEntries } from "../hospital/split-entries.js";
import { type Copies, holdAndAlert } from "../hospital/unidentified.js";
import { heldForEncounter, ofOtherPatient, type Unmatched, unmatched } from "../hospital/unmatched.js";
import type { Scores } from "../scores/score.js";
import type { Committer } from "./commit/committer.js";
import { withDeadline } from "./commit/deadline.js";
import { minutesOf } from "./commit/weight.js";
import type { Context } from "./context.js";
import type { DirectoryLoader } from "./directory/directory-loader.js";
import type { Policies } from "./policies.js";
import type { Rejections } from "./rejections.js";
import { nextSlice, runInSlices } from "./slices.js";
import type { AddressStore } from "./store.js";

export const MAX_ITEMS_PER_BATCH = 10_000;
/** This allows two weeks of one signal, or half an hour of 600 signals. */
const MAX_SERIES_MINUTES = 20_000;
/** A batch of no more charted observations than this is taken to have a person waiting for it. */
const MAX_URGENT_ITEMS = 200;
/** Follow-ups use the connections that load every patient's state, so one batch must not take them all. */
const FOLLOW_UPS_AT_ONCE = 2;

const HELD_FOR_LOCK = new Problem(
  "encounter_id",
  "locked",
  "another PostgreSQL session has locked this patient's record; the item is held until the lock ends",
);

export interface IngestResult extends BatchOutcome {
  /** These are the encounters whose alerts the batch changed, or all that it reached if the sender wants scores. */
  readonly encounters: readonly EncounterResult[];
}

export interface EncounterResult {
  readonly encounterId: string;
  readonly wardId: string;
  readonly policyRevision: number;
  /** An alert that changed twice is here twice, with the later version last. */
  readonly alerts: readonly Alert[];
  readonly scores: Scores | undefined;
}

export interface IntakeParts {
  readonly committer: Pick<Committer, "submit" | "hasRoom">;
  readonly directoryLoader: DirectoryLoader;
  readonly held: AddressStore;
  readonly policies: Policies;
  readonly rejections: Pick<Rejections, "note">;
  readonly followUp: (encounterId: string, decision: Decision) => Promise<unknown>;
  /** This is called with the valid items of a request that could not be stored. */
  readonly onUnstored: (entries: readonly Entry[], sender: BatchSender) => void;
}

interface IngestProgress {
  readonly sender: BatchSender;
  readonly urgent: boolean;
  /** The service is filing items that it has kept. They stay where they are if that fails, so nobody is paged. */
  readonly isRefiling: boolean;
  /** This is set while one part of a batch that was split is being committed. */
  readonly part?: Pick<BatchPart, "continues">;
  readonly itemOutcomes: ItemOutcomes;
  readonly encounters: EncounterResult[];
}

export function tooManyItems(): Refusal {
  return new Refusal(
    "exhausted",
    `a request may hold ${MAX_ITEMS_PER_BATCH} observations and series, and this one has more`,
  );
}

function isUrgent({ observations, series = [] }: Batch): boolean {
  return series.length === 0 && observations.length <= MAX_URGENT_ITEMS;
}

function isUnstored(error: unknown, { isRefiling }: IngestProgress): boolean {
  return !isRefiling && (!(error instanceof Refusal) || error.kind === "unavailable");
}

export function isLocked({ reason }: Problem): boolean {
  return reason === "locked";
}

function hadLeftBed(outcome: ItemOutcome): boolean {
  return outcome instanceof Problem && outcome.reason === "unmatched";
}

function resultOf({ state, caused, scores }: Decision, withScores = false): EncounterResult | undefined {
  const alerts = caused.filter((event) => event.type === "alert").map(({ alert }) => alert);
  if (state === undefined || (alerts.length === 0 && !withScores)) return undefined;
  const { id: encounterId, wardId, policyRevision } = state.record;
  return { encounterId, wardId, policyRevision, alerts, scores: withScores ? scores : undefined };
}

export class Intake {
  constructor(
    private readonly parts: IntakeParts,
    private readonly context: Context,
  ) {}

  hasRoomFor(batch: Batch): boolean {
    return this.parts.committer.hasRoom(isUrgent(batch));
  }

  /** Resolves once all that was accepted is durable. After a Refusal, some may be, and sending it all again is safe. */
  ingest(batch: Batch, sender: BatchSender): Promise<IngestResult> {
    if (batch.observations.length + (batch.series?.length ?? 0) > MAX_ITEMS_PER_BATCH)
      return Promise.reject(tooManyItems());
    const minutes = batch.series?.reduce((sum, series) => sum + minutesOf(series), 0) ?? 0;
    if (minutes > MAX_SERIES_MINUTES)
      return Promise.reject(
        new Refusal(
          "exhausted",
          `the request's series cover ${minutes} minutes in all; the limit is ${MAX_SERIES_MINUTES}`,
        ),
      );
    return this.#ingest(batch, sender, false);
  }

  /** Files items that the service itself has kept. */
  refile(items: readonly HeldItem[], sender: BatchSender): Promise<BatchOutcome> {
    return this.#ingest(batchOf(items), sender, true);
  }

  async #ingest(batch: Batch, sender: BatchSender, isRefiling: boolean): Promise<IngestResult> {
    if (!this.hasRoomFor(batch))
      throw new Refusal("exhausted", "the queue is full; keep your data and try again");

    const progress: IngestProgress = {
      sender,
      urgent: isUrgent(batch),
      isRefiling,
      itemOutcomes: new ItemOutcomes(batch),
      encounters: [],
    };
    const entries = checkBatch(
      batch,
      sender,
      { now: sender.receivedAt ?? this.context.clock(), vocabulary: this.parts.policies.current.vocabulary },
      progress.itemOutcomes,
    );
    const parts = splitEntries(entries);
    if (parts.length > 1) await this.#commitParts(parts, progress);
    else if (entries.length > 0) await this.#commitEntries(entries, progress);

    const outcome = progress.itemOutcomes.summary();
    const faults = outcome.rejections.filter((rejection) => !isLocked(rejection));
    if (faults.length > 0) this.parts.rejections.note(batch, faults);
    this.context.telemetry.ingested(outcome);
    return { ...outcome, encounters: progress.encounters };
  }

  async #commitParts(parts: readonly BatchPart[], progress: IngestProgress): Promise<void> {
    for (const [index, { entries, continues }] of parts.entries()) {
      await nextSlice();
      try {
        await this.#commitEntries(entries, { ...progress, part: { continues } });
      } catch (error) {
        for (const rest of isUnstored(error, progress) ? parts.slice(index + 1) : []) {
          await nextSlice();
          this.parts.onUnstored(rest.entries, progress.sender);
        }
        throw error;
      }
    }
  }

  async #commitEntries(entries: readonly Entry[], progress: IngestProgress): Promise<void> {
    try {
      this.context.availability.require();
      if (entries.every(isByEncounterId)) await this.#routeAndCommit(entries, progress);
      else await withDeadline(this.#commitByAddress(entries, progress));
    } catch (error) {
      if (isUnstored(error, progress)) this.parts.onUnstored(entries, progress.sender);
      throw error;
    }
  }

  async #commitByAddress(entries: readonly Entry[], progress: IngestProgress): Promise<void> {
    const misrouted = await this.#routeAndCommit(entries, progress);
    // The cached occupant of a bed had left it, so the second attempt reads PostgreSQL.
    const lost = misrouted.length > 0 ? await this.#routeAndCommit(misrouted, progress, true) : misrouted;
    if (lost.length > 0)
      await this.#hold(
        lost.map((entry) => unmatched(entry, progress.sender)),
        progress,
      );
  }

  /** Gives back the entries that went to a patient who turned out not to have been in their bed. */
  async #routeAndCommit(
    entries: readonly Entry[],
    progress: IngestProgress,
    isRetry = false,
  ): Promise<Entry[]> {
    const { directoryLoader, committer } = this.parts;
    const directory = directoryLoader.load(entries);
    const routes = route(
      entries,
      progress.sender,
      directory instanceof Promise ? await directory : directory,
    );
    const work: Promise<unknown>[] =
      routes.unmatched.length > 0 ? [this.#hold(routes.unmatched, progress)] : [];
    const misrouted: Entry[] = [];
    const contested: Unmatched[] = [];
    const note = (entry: Entry, outcome: ItemOutcome, { state }: Decision): void => {
      if (hadLeftBed(outcome) || (isOtherPatient(outcome) && isByBed(entry.address) && !isRetry)) {
        directoryLoader.forget(entry.address);
        misrouted.push(entry);
      } else if (state && isOtherPatient(outcome))
        contested.push(ofOtherPatient(entry, progress.sender, state.record));
      else progress.itemOutcomes.note(entry.position, outcome);
    };
    // A sender repeats what is refused, and other patients' readings would wait behind it until a lock had ended.
    const mayRefuse =
      routes.commands.size === 1 && !progress.part && !progress.sender.sendsInOrder && !progress.isRefiling;
    let followUps: LimitFunction | undefined;
    for (const [encounterId, command] of routes.commands) {
      work.push(
        committer
          .submit(encounterId, progress.part ? { ...command, ...progress.part } : command, progress.urgent)
          .then(
            (decision) => {
              const result = resultOf(decision, progress.sender.wantsScores);
              if (result && !decision.outcomes.every(hadLeftBed)) progress.encounters.push(result);
              forEachOutcome(command, decision.outcomes, (entry, outcome) => note(entry, outcome, decision));
              if (decision.followUps.length === 0) return undefined;
              followUps ??= pLimit(FOLLOW_UPS_AT_ONCE);
              return followUps(() => this.parts.followUp(encounterId, decision));
            },
            (error: unknown) => {
              const decision = error instanceof EncounterLocked && !mayRefuse ? error.decision : undefined;
              if (decision === undefined) throw error;
              const waiting: Entry[] = [];
              // A repeat is held too, because it may undo a correction that is held, or repeat what was never stored.
              forEachOutcome(command, decision.outcomes, (entry, outcome) =>
                outcome instanceof Problem ? note(entry, outcome, decision) : waiting.push(entry),
              );
              return this.#holdForLock(encounterId, waiting, progress);
            },
          ),
      );
    }
    await (work.length === 1 ? work[0] : Promise.all(work));
    if (contested.length > 0) await this.#hold(contested, progress);
    return misrouted;
  }

  async #hold(items: readonly Unmatched[], { itemOutcomes }: IngestProgress): Promise<void> {
    for (const { position, problem, held } of items) {
      if (held) itemOutcomes.noteHeld(position, problem);
      else itemOutcomes.note(position, problem);
    }
    const now = this.context.clock();
    const { held, copies } = await runInSlices(holdAndAlert(items, this.parts.policies.current, now));
    await Promise.all([this.parts.held.hold(held, now), this.submitCopies(copies)]);
  }

  async #holdForLock(
    encounterId: string,
    entries: readonly Entry[],
    progress: IngestProgress,
  ): Promise<void> {
    for (const { position } of entries) progress.itemOutcomes.noteHeld(position, HELD_FOR_LOCK);
    if (progress.isRefiling) return;
    this.parts.onUnstored(entries, progress.sender);
    const items = entries.map((entry) => heldForEncounter(entry, encounterId));
    await this.parts.held.hold(items, this.context.clock());
  }

  async submitCopies(copies: Copies): Promise<void> {
    await Promise.all(Array.from(copies, ([id, command]) => this.parts.committer.submit(id, command, true)));
  }
}
