/** Every transport and file format checks its items here. */

import { type CheckContext, checkObservation, checkSeries } from "../clinical/codes/check-input.js";
import { CLINICIAN_CODES, CODES, type Code, definitionOf } from "../clinical/codes/codes.js";
import { pressuresOf } from "../clinical/codes/pressure-pair.js";
import type { Unit } from "../clinical/codes/units.js";
import { NO_VOCABULARY } from "../clinical/codes/vocabulary.js";
import { type AddressInput, type ObservationInput, Problem, type SeriesInput } from "../clinical/input.js";
import { checkDetails } from "../clinical/patient-details.js";
import type { HeldItem } from "../encounter/changes.js";
import type { ItemOutcome, ObservationItem, Sender, SeriesItem } from "../encounter/commands.js";

export interface Batch {
  /** The service itself kept these items, after it had checked them under the policy of their time. */
  readonly kept?: true;
  readonly observations: readonly ObservationInput[];
  readonly series?: readonly SeriesInput[];
  /** For each observation that is being moved, this holds the id that it had, at the same index. */
  readonly replaces?: readonly (string | undefined)[];
}

export interface BatchSender extends Sender {
  /** This says whether they may set the codes that change how a patient is scored. */
  readonly isClinician: boolean;
  /** A kept message first arrived at this time, which is then that of any reading that gives none. */
  readonly receivedAt?: number;
  /** Their later messages wait for the answer to this one, as on a stream or over MLLP. */
  readonly sendsInOrder?: boolean;
  readonly wantsScores?: boolean;
}

/** `position` counts through a batch's observations, and then through its series. */
export type Entry = (ObservationItem | SeriesItem) & {
  readonly position: number;
  /** If routing has given the entry another address, this is the one that it had. */
  readonly sentTo?: AddressInput;
};

export function timeOf(entry: Entry): number {
  return "series" in entry ? entry.series.start : entry.observation.at;
}

export interface Rejection extends Problem {
  readonly index: number;
  readonly inSeries: boolean;
}

/** Collects what has become of each item of a batch. A series may be split, so an item can have several outcomes. */
export class ItemOutcomes {
  readonly #outcomes: Uint8Array;
  readonly #problems = new Map<number, Problem>();

  constructor(private readonly batch: Batch) {
    this.#outcomes = new Uint8Array(batch.observations.length + (batch.series?.length ?? 0));
  }

  note(position: number, outcome: ItemOutcome): void {
    if (outcome instanceof Problem) this.#problems.set(position, outcome);
    else
      this.#outcomes[position] = Math.max(
        this.#outcomes[position] ?? 0,
        outcome === "accepted" ? ACCEPTED : DUPLICATE,
      );
  }

  /** The item cannot be stored in an encounter yet, and is kept until it can. */
  noteHeld(position: number, cause: Problem): void {
    this.#problems.set(position, cause);
    this.#outcomes[position] = Math.max(this.#outcomes[position] ?? 0, HELD);
  }

  summary(): BatchOutcome {
    let accepted = 0;
    let duplicates = 0;
    for (const outcome of this.#outcomes) {
      if (outcome === ACCEPTED) accepted++;
      else if (outcome === DUPLICATE) duplicates++;
    }
    const { length } = this.batch.observations;
    const rejections = [...this.#problems]
      .sort(([a], [b]) => a - b)
      .map(([position, problem]) => ({
        ...problem,
        index: position < length ? position : position - length,
        inSeries: position >= length,
      }));
    return {
      accepted,
      duplicates,
      rejections,
      fateOf: (position) => FATES[this.#outcomes[position] ?? 0] as Fate,
    };
  }
}

/** The parts of a split series may have different fates. The series then counts under the latest in this list. */
const FATES = ["refused", "held", "duplicates", "stored"] as const;
const HELD = FATES.indexOf("held");
const DUPLICATE = FATES.indexOf("duplicates");
const ACCEPTED = FATES.indexOf("stored");

export type Fate = (typeof FATES)[number];

/** Every item that a source sends is counted under one of these. */
export type ItemCounts = Record<Fate | "passedOver", number>;

export function noItems(): ItemCounts {
  return { stored: 0, duplicates: 0, held: 0, refused: 0, passedOver: 0 };
}

export function countItems({ fateOf }: BatchOutcome, size: number): ItemCounts {
  const counts = noItems();
  for (let position = 0; position < size; position++) counts[fateOf(position)]++;
  return counts;
}

export interface BatchOutcome {
  readonly accepted: number;
  readonly duplicates: number;
  readonly rejections: readonly Rejection[];
  /** An item may be stored and also have a rejection, as when only its patient's details are unsound. */
  fateOf(position: number): Fate;
}

/** A kept reading of a hospital's own input stays as it was accepted, even if the input has since been changed or removed. */
function contextOfKept(input: ObservationInput, ofBatch: CheckContext): CheckContext {
  // The service is now the sender, but the reading must still name whoever first entered it.
  const context = { ...ofBatch, enteredBy: input.enteredBy };
  const code = input.code as Code;
  if (code in CODES && !context.vocabulary.inputs.has(code)) return context;
  const definition = { ...definitionOf(code), unit: (input.unit ?? "") as Unit };
  return { ...context, vocabulary: { ...NO_VOCABULARY, codes: new Map([[code, { code, definition }]]) } };
}

/** Gives the items that are sound, and notes the problems of the rest. */
export function checkBatch(
  batch: Batch,
  sender: BatchSender,
  context: CheckContext,
  itemOutcomes: ItemOutcomes,
): Entry[] {
  const entries: Entry[] = [];
  const ofSender = { ...context, enteredBy: { actor: sender.actor, actorName: sender.actorName } };
  batch.observations.forEach(function check(input, position): void {
    const observation = checkObservation(input, batch.kept ? contextOfKept(input, context) : ofSender);
    if (observation instanceof Problem) {
      const parts =
        (observation.reason === "unknown-code" && pressuresOf(input, context.vocabulary)) || observation;
      if (parts instanceof Problem) itemOutcomes.note(position, parts);
      else for (const part of parts) check(part, position);
    } else if (!sender.isClinician && CLINICIAN_CODES.includes(observation.code)) {
      itemOutcomes.note(
        position,
        new Problem("code", "forbidden", `${observation.code} can be set only by a clinician`),
      );
    } else {
      const flaw = input.details && checkDetails(input.details, observation.at);
      if (flaw) itemOutcomes.note(position, flaw);
      entries.push({ position, observation, address: input, replaces: batch.replaces?.[position] });
    }
  });
  batch.series?.forEach((input, index) => {
    const position = batch.observations.length + index;
    const checked = checkSeries(input, context);
    if (checked instanceof Problem) {
      itemOutcomes.note(position, checked);
      return;
    }
    if (checked.flaw) itemOutcomes.note(position, checked.flaw);
    entries.push({ position, series: checked.series, address: input });
  });
  return entries;
}

export function batchOf(held: readonly HeldItem[]): Batch {
  const observations = held.flatMap((item) => (item.observation ? [item] : []));
  return {
    observations: observations.map(({ observation }) => observation),
    kept: true,
    replaces: observations.map(({ replaces }) => replaces),
    series: held.flatMap(({ series }) => series ?? []),
  };
}
