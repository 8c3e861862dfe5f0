import type { Observation } from "../../clinical/codes/check-input.js";
import { Problem, quote } from "../../clinical/input.js";
import type { ItemOutcome, ObservationItem } from "../commands.js";
import type { Draft } from "../draft.js";
import { findLink } from "../stay/next-stay/links.js";
import { type StoredObservation, senderKey } from "./archive.js";
import type { ObservationContent } from "./storing.js";

export function hasSameResult(a: ObservationContent, b: ObservationContent): boolean {
  return (
    a.code === b.code &&
    a.value === b.value &&
    a.unit === b.unit &&
    a.absent === b.absent &&
    a.provenance?.doubtful === b.provenance?.doubtful
  );
}

/** A time that the service filled in is no part of what was sent. */
export function hasSameContent(a: ObservationContent, b: ObservationContent): boolean {
  return hasSameResult(a, b) && (a.at === b.at || a.timeAssumed || b.timeAssumed);
}

/**
 * This index finds repeats among the stored observations, and among those that came earlier in the same
 * command.
 */
export class DuplicateIndex {
  readonly #byInstant = new Map<number, Map<string, StoredObservation[]> | StoredObservation[]>();
  readonly #bySenderId = new Map<string, StoredObservation>();
  #hasCorrections = false;

  constructor(
    private readonly draft: Draft,
    items: readonly ObservationItem[],
  ) {
    const times = new Set<number>();
    for (const { observation } of items)
      if (observation.at <= (draft.sentUpTo[observation.code] ?? -Infinity)) times.add(observation.at);
    if (times.size > 0)
      for (const stored of draft.observations([{ times, omitMedians: true }])) this.add(stored);
  }

  add(stored: StoredObservation): void {
    if (stored.origin === "median") return;
    this.#hasCorrections ||= stored.origin === "amendment" || stored.retracted !== undefined;
    if (stored.senderId !== "" && stored.replaces === undefined)
      this.#bySenderId.set(senderKey(stored), stored);
    const held = this.#byInstant.get(stored.at);
    if (held === undefined) this.#byInstant.set(stored.at, [stored]);
    else if (held instanceof Map) addByResult(held, stored);
    else if (held.push(stored) > SCANNED_AT_MOST)
      this.#byInstant.set(stored.at, held.reduce(addByResult, new Map()));
  }

  /**
   * Returns whether its sender has already corrected or withdrawn this result, so that it must be weighed
   * against that.
   */
  followsCorrection({ observation }: ObservationItem): boolean {
    const { senderId, source, code, at } = observation;
    if (senderId !== "") {
      const original = this.#originalOf(observation);
      return (
        original?.encounterId === this.draft.record.id &&
        (original.origin === "amendment" || isSentAgain(observation, original))
      );
    }
    if (!this.#hasCorrections) return false;
    const held = this.#byInstant.get(at) ?? [];
    const versions = (held instanceof Map ? [] : held).filter(
      (each) => each.source === source && each.code === code,
    );
    const lacksOriginal =
      versions.length > 0 && versions.every((each) => each.provenance?.status === "corrected");
    return lacksOriginal || versions.some((each) => isSentAgain(observation, each));
  }

  #originalOf(observation: Observation): StoredObservation | undefined {
    const key = senderKey(observation);
    return this.#bySenderId.get(key) ?? this.draft.archive.original(key);
  }

  /** Returns undefined if the item is new. */
  check(item: ObservationItem): ItemOutcome | undefined {
    const { observation, replaces } = item;
    return observation.senderId !== "" && replaces === undefined
      ? this.#checkId(observation)
      : this.checkContent(item);
  }

  /** It looks for the same result from the same source at the same time, whatever its id. */
  checkContent({ observation, replaces }: ObservationItem): "duplicate" | undefined {
    const held = this.#byInstant.get(observation.at);
    for (const candidate of (held instanceof Map ? held.get(resultKey(observation)) : held) ?? []) {
      if (candidate.source !== observation.source || !hasSameResult(candidate, observation)) continue;
      // Moving an observation here from the earlier stay retracts its copy.
      if (replaces !== undefined && candidate.origin === "copy") continue;
      // An observation that was moved away may be moved back.
      if (replaces === undefined || !candidate.retracted || candidate.replaces === replaces)
        return "duplicate";
    }
    return undefined;
  }

  #checkId(observation: Observation): ItemOutcome | undefined {
    const original = this.#originalOf(observation);
    if (original === undefined) return undefined;
    const { record } = this.draft;
    const { encounterId, retracted } = original;
    const isHere =
      encounterId === record.id || retracted !== undefined || findLink(record, encounterId) !== undefined;
    return isHere && hasSameContent(original, observation) ? "duplicate" : idConflict(observation);
  }
}

/** The sender withdrew this very result, and has issued it again since. */
function isSentAgain(observation: Observation, stored: StoredObservation): boolean {
  const isLater = (observation.provenance?.issuedAt ?? -Infinity) > (stored.retracted?.issuedAt ?? Infinity);
  return isLater && hasSameResult(observation, stored);
}

/** A set is short enough to search. One instant with more observations than this is indexed instead. */
const SCANNED_AT_MOST = 32;

function resultKey({ code, value, source }: ObservationContent): string {
  return `${code} ${value} ${source}`;
}

function addByResult(
  index: Map<string, StoredObservation[]>,
  stored: StoredObservation,
): Map<string, StoredObservation[]> {
  const key = resultKey(stored);
  const same = index.get(key);
  if (same === undefined) return index.set(key, [stored]);
  same.push(stored);
  return index;
}

export function idConflict({ senderId }: Observation): Problem {
  return new Problem(
    "id",
    "conflict",
    `this source has already used the id ${quote(senderId)} for a different observation`,
  );
}
