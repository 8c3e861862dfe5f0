/** This is the rota as it is stored. A hand-over is a shift of its own, laid over the one that it relieves. */

import { Rota } from "./rota.js";
import { overlaps, type Shift, type StaffedLevel } from "./shift.js";

export type Origin = "entered" | "taken" | "handed-over";

export interface Signature {
  readonly actor: string;
  readonly actorName?: string | undefined;
  readonly at: number;
  readonly reason: string;
}

export interface StoredShift extends Shift {
  readonly origin: Origin;
  /** This names the file or system that an entered shift came from. Only that source's corrections remove it. */
  readonly source: string;
  /** A hand-over takes the place of the shift with this id. */
  readonly relieves?: string | undefined;
  /** The relieved person has left, so they stay off even if their shift is later made longer. */
  readonly isForRest?: boolean | undefined;
  readonly entered: Signature;
}

export interface StoredRota {
  readonly shifts: readonly StoredShift[];
  readonly staffed: readonly StaffedLevel[];
}

/** A change is stored whole or not at all. A corrected shift is both removed and added, under one id. */
export interface RotaChange {
  readonly added: readonly StoredShift[];
  readonly removed: readonly StoredShift[];
  readonly staffed: readonly StaffedLevel[];
  readonly unstaffed: readonly StaffedLevel[];
}

/** Gives who really works when. A shift with a hand-over in its middle comes out in two parts. */
export function afterHandOvers(shifts: readonly StoredShift[]): StoredShift[] {
  const handOvers = groupBy(
    shifts.filter(({ relieves }) => relieves),
    ({ relieves = "" }) => relieves,
  );
  return shifts.flatMap((shift) => (handOvers.get(shift.id) ?? []).reduce(without, [shift]));
}

function without(parts: StoredShift[], { from, until, isForRest }: StoredShift): StoredShift[] {
  return parts
    .flatMap((part) =>
      overlaps(part, from, until)
        ? [
            { ...part, until: from },
            { ...part, from: isForRest ? Infinity : until },
          ]
        : part,
    )
    .filter((part) => part.from < part.until);
}

export function rotaOf({ shifts, staffed }: StoredRota, revision = 0): Rota {
  return Rota.of(afterHandOvers(shifts), staffed, revision);
}

export function applyChange({ shifts, staffed }: StoredRota, change: RotaChange): StoredRota {
  const removed = new Set(change.removed);
  return {
    shifts: [...shifts.filter((shift) => !removed.has(shift)), ...change.added],
    staffed: [...staffed.filter((level) => !change.unstaffed.includes(level)), ...change.staffed],
  };
}

export function wardsOf({ added, removed, staffed, unstaffed }: RotaChange): string[] {
  return [...new Set([...added, ...removed, ...staffed, ...unstaffed].map(({ wardId }) => wardId))];
}

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
