/** Amending, retracting and moving observations. Nothing is erased. */
import type { Observation } from "../clinical/check-input.js";
import { Problem } from "../clinical/input.js";
import { type StoredObservation, senderKey } from "./archive.js";
import type { CommandOf, ItemOutcome } from "./commands.js";
import type { Draft } from "./draft.js";
import { asInput, file, hasSameContent, idConflict, idOf, retract } from "./filing.js";
import type { Attribution } from "./record.js";
import { Refusal } from "./refusal.js";
import { scoreNewReadings } from "./sets.js";
import { reviewCorrection } from "./withdrawal.js";

/** Reviews the encounter in the light of every retraction that this command has made. */
export function reviewRetractions(draft: Draft, by: Attribution): void {
  const ordinals = new Set(draft.changes.retracted.map(({ ordinal }) => ordinal));
  reviewCorrection(draft, ({ ordinal }) => ordinals.has(ordinal), by);
}

export function correct(draft: Draft, command: CommandOf<"amend" | "retract" | "move">): void {
  const target = draft.observationsSince(-Infinity).find(({ ordinal }) => ordinal === command.ordinal);
  if (target === undefined) throw new Refusal("not-found", "observation_id: there is no such observation");
  if (target.retracted) {
    if (command.kind === "retract") return;
    throw new Refusal("precondition", "the observation has already been retracted, amended or moved");
  }
  if (target.origin === "median" && command.kind !== "retract") {
    throw new Refusal("precondition", "a monitor's median can only be retracted");
  }
  const by = draft.signedBy(command);
  retract(draft, target, by);
  if (command.kind === "amend") file(draft, command.observation, "amendment", idOf(target));
  if (command.kind === "move") {
    draft.changes.released.push({
      observation: { ...asInput(target), encounterId: command.toEncounterId },
      replaces: idOf(target),
    });
  }
  scoreNewReadings(draft, [], () => reviewRetractions(draft, by));
}

function versionKey({ source, senderId, code, at }: Omit<Observation, "correction">, byId: boolean): string {
  return byId ? senderKey({ source, senderId }) : `${source}\n${code}\n${at}`;
}

/** Corrections that a sender makes to what it sent, naming it by id or else by code and time. */
export class SenderCorrections {
  readonly #versions = new Map<string, StoredObservation[]>();

  constructor(
    private readonly draft: Draft,
    private readonly by: Attribution,
  ) {
    const history = draft.observationsSince(-Infinity).sort((a, b) => a.ordinal - b.ordinal);
    for (const stored of history) this.#remember(stored);
  }

  #remember(stored: StoredObservation): void {
    if (stored.origin === "median") return;
    for (const byId of stored.senderId === "" ? [false] : [false, true]) {
      const key = versionKey(stored, byId);
      this.#versions.set(key, [
        ...(this.#versions.get(key) ?? []).filter(({ ordinal }) => ordinal !== stored.ordinal),
        stored,
      ]);
    }
  }

  apply(observation: Observation): ItemOutcome {
    const { draft, by } = this;
    const byId = observation.senderId !== "";
    const versions = this.#versions.get(versionKey(observation, byId)) ?? [];
    if (versions.length === 0 && byId && draft.archive.original(senderKey(observation)))
      return idConflict(observation);
    const live = versions.filter((version) => !version.retracted);
    if (observation.correction === "amended") {
      const isRepeat = (version: StoredObservation): boolean =>
        hasSameContent(version, observation) && (!version.retracted || version.origin === "amendment");
      if (versions.some(isRepeat)) return "duplicate";
    } else if (live.length === 0) return "duplicate";
    if (live.length > 1) {
      return new Problem(
        "id",
        "conflict",
        `this source sent ${live.length} readings of ${observation.code} at that time; an id must say which is corrected`,
      );
    }

    const [target] = live;
    if (target) {
      retract(draft, target, by);
      this.#remember({ ...target, retracted: by });
    }
    if (observation.correction === "amended") {
      const previous = target ?? versions.at(-1);
      const content = previous && observation.timeAssumed ? { ...observation, at: previous.at } : observation;
      this.#remember(file(draft, content, "amendment", previous && idOf(previous)));
    }
    return "accepted";
  }
}
