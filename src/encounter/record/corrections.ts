import type { Command, CommandOf } from "../commands.js";
import type { Draft } from "../draft.js";
import type { Attribution } from "../encounter-record.js";
import { scoreNewReadings } from "../judgement/sets.js";
import { reassessAfterCorrection } from "../judgement/withdrawal.js";
import { Refusal } from "../refusal.js";
import { observationId, type StoredObservation } from "./archive.js";
import { hasSameContent } from "./duplicates.js";
import { asInput, idOf, retract, storeObservation } from "./storing.js";

export function reassessAfterRetractions(draft: Draft, by: Attribution): void {
  const ordinals = new Set(draft.changes.retracted.map(({ ordinal }) => ordinal));
  reassessAfterCorrection(draft, ({ ordinal }) => ordinals.has(ordinal), by);
}

function amendmentOf(draft: Draft, { ordinal }: CommandOf<"amend">): StoredObservation | undefined {
  const isIt = ({ origin, replaces }: StoredObservation): boolean =>
    origin === "amendment" && replaces === observationId(draft.record.id, ordinal);
  return (
    draft.changes.observations.find(isIt) ??
    draft.observations([{ replacements: true, omitMedians: true }]).findLast(isIt)
  );
}

export function amendmentOrdinalOf(draft: Draft, command: CommandOf<"amend">): number | undefined {
  return amendmentOf(draft, command)?.ordinal;
}

type Correction = CommandOf<"amend" | "retract" | "move">;

export function ordinalsOf(command: Correction): number[] {
  return [...new Set([command.ordinal, ...((command.kind === "retract" && command.companions) || [])])];
}

function targetsOf(draft: Draft, command: Correction): StoredObservation[] {
  const ordinals = ordinalsOf(command);
  const targets = draft.observations(ordinals.map((ordinal) => ({ ordinal })));
  if (targets.length === ordinals.length) return targets.sort((a, b) => a.ordinal - b.ordinal);
  const field = targets.some(({ ordinal }) => ordinal === command.ordinal)
    ? "companion_ids"
    : "observation_id";
  throw new Refusal("not-found", `${field}: there is no such observation`);
}

/** Returns whether an amendment of this observation counts in its place, so that retracting it would change nothing. */
function hasStandingAmendment(draft: Draft, stored: StoredObservation): boolean {
  if (!stored.retracted) return false;
  return draft
    .observations([{ replacements: true, omitMedians: true }])
    .filter(({ origin, replaces }) => origin === "amendment" && replaces === idOf(stored))
    .some((amendment) => !amendment.retracted || hasStandingAmendment(draft, amendment));
}

/** Returns whether the same person has already made this very correction, for the same reason. */
export function isRetriedCorrection(draft: Draft, command: Command): boolean {
  if (command.kind !== "amend" && command.kind !== "retract" && command.kind !== "move") return false;
  const targets = targetsOf(draft, command);
  const by = targets.find(
    ({ retracted }) => retracted?.actor === command.actor && retracted.reason === command.reason,
  )?.retracted;
  if (by === undefined || targets.some(({ retracted }) => !retracted)) return false;
  if (command.kind === "retract") return !targets.some((each) => hasStandingAmendment(draft, each));
  if (command.kind === "move") return by.movedTo === command.toEncounterId;
  const amendment = amendmentOf(draft, command);
  return amendment?.text === command.observation.text && hasSameContent(amendment, command.observation);
}

export function correct(draft: Draft, command: Correction): void {
  const named = targetsOf(draft, command);
  const targets = named.filter(({ retracted }) => !retracted);
  const [target] = targets;
  const isOutdated = command.kind === "retract" && named.some((each) => hasStandingAmendment(draft, each));
  if (target === undefined || isOutdated) {
    if (command.kind === "retract" && !isOutdated) return;
    throw new Refusal("precondition", "the observation has already been retracted, amended or moved", {
      reason: "already-corrected",
    });
  }
  if (target.origin === "median" && command.kind !== "retract") {
    throw new Refusal("precondition", "a monitor's median can only be retracted");
  }
  const by = draft.signedBy(command);
  for (const each of targets)
    retract(draft, each, command.kind === "move" ? { ...by, movedTo: command.toEncounterId } : by);
  if (command.kind === "amend") {
    const enteredBy = { actor: by.actor, actorName: by.actorName };
    storeObservation(draft, { ...command.observation, enteredBy }, "amendment", idOf(target));
  }
  if (command.kind === "move") {
    draft.changes.released.push({
      observation: { ...asInput(target), encounterId: command.toEncounterId },
      replaces: idOf(target),
    });
  }
  scoreNewReadings(draft, [], () => reassessAfterRetractions(draft, by));
}
