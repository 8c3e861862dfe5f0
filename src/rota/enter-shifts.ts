/** Works out what an administrator's shifts change, so that entering them twice is the same as entering them once. */

import { mapInSteps, type Steps } from "../clinical/steps.js";
import { comparableBed, overlaps, type Shift, type StaffedLevel } from "./shift.js";
import {
  groupBy,
  type RotaChange,
  type Signature,
  type StoredRota,
  type StoredShift,
} from "./stored-shift.js";

/** The entry is the whole of its source's rota for the shifts that begin on this ward in this period. */
export interface ReplacedPeriod {
  readonly wardId: string;
  readonly from: number;
  readonly until: number;
}

export interface RotaEntry {
  readonly shifts: readonly Shift[];
  readonly source: string;
  readonly replace: readonly ReplacedPeriod[];
  /** A shift of each of these people could not be read, so their stored ones are not removed. */
  readonly keepPersonIds: ReadonlySet<string>;
}

export interface Author {
  readonly signature: Signature;
  newId(): string;
}

export function* enterShifts(
  stored: StoredRota,
  entry: RotaEntry,
  { signature, newId }: Author,
): Steps<RotaChange> {
  const entered = stored.shifts.filter(({ origin }) => origin === "entered");
  const byId = new Map(entered.map((shift) => [shift.id, shift]));
  const byKey = new Map(yield* mapInSteps(entered, (shift) => [keyOf(shift), shift] as const));
  const keyed = yield* mapInSteps(entry.shifts, (shift) => [shift.id || keyOf(shift), shift] as const);
  const given = [...new Map(keyed).values()];
  const named = new Set(given.map(({ id }) => id));
  const earlier = yield* mapInSteps(given, (shift) => {
    if (shift.id) return byId.get(shift.id);
    const same = byKey.get(keyOf(shift));
    return same && !named.has(same.id) ? same : undefined;
  });
  const kept = new Set(earlier);
  const isReplaced = replacedBy(entry);
  const leftOut = new Set(entered.filter((shift) => !kept.has(shift) && isReplaced(shift)));
  const leftOutByPerson = groupBy([...leftOut], personOnWard);

  const added: StoredShift[] = [];
  const removed: StoredShift[] = [];
  for (const [index, shift] of given.entries()) {
    yield;
    // A corrected shift keeps its id, so that a hand-over of it still stands.
    const before =
      earlier[index] ??
      leftOutByPerson
        .get(personOnWard(shift))
        ?.find((old) => !shift.id && leftOut.has(old) && overlaps(old, shift.from, shift.until));
    if (before?.source === entry.source && isSameShift(before, shift)) continue;
    if (before) {
      removed.push(before);
      leftOut.delete(before);
    }
    const id = before?.id ?? (shift.id || newId());
    added.push({ ...shift, id, origin: "entered", source: entry.source, entered: signature });
  }
  removed.push(...[...leftOut].filter(({ personId }) => !entry.keepPersonIds.has(personId)));
  return withStaffing(stored, added, removed, signature.at);
}

/** A nurses' rota must not remove the doctors, so an entry with no source replaces only its own levels and people. */
function replacedBy({ shifts, source, replace }: RotaEntry): (shift: StoredShift) => boolean {
  const levels = new Set(shifts.map(levelOnWard));
  const people = new Set(shifts.map(personOnWard));
  const periods = groupBy(replace, ({ wardId }) => wardId);
  return (shift) =>
    shift.source === source &&
    (source !== "" || levels.has(levelOnWard(shift)) || people.has(personOnWard(shift))) &&
    (periods.get(shift.wardId) ?? []).some(({ from, until }) => from <= shift.from && shift.from < until);
}

/** A level is staffed from its first entered shift. Until that time comes, a correction can still move it or undo it. */
export function withStaffing(
  stored: StoredRota,
  added: readonly StoredShift[],
  removed: readonly StoredShift[],
  now: number,
): RotaChange {
  const isEntered = ({ origin }: StoredShift): boolean => origin === "entered";
  const gone = new Set(removed);
  const remaining = groupBy(
    [...stored.shifts.filter((shift) => !gone.has(shift)), ...added].filter(isEntered),
    levelOnWard,
  );
  const staffed: StaffedLevel[] = [];
  const unstaffed: StaffedLevel[] = [];
  const touched = new Map(
    [...added, ...removed].filter(isEntered).map((shift) => [levelOnWard(shift), shift]),
  );
  const isAdded = new Set(added);
  for (const [key, { wardId, level, isShared = false }] of touched) {
    const before = stored.staffed.find((each) => levelOnWard(each) === key);
    if (before && before.from <= now) continue;
    // Shifts that were worked before the rota was ended do not start it again.
    const starts = (remaining.get(key) ?? []).filter((shift) => shift.until > now || isAdded.has(shift));
    const from = starts.reduce((first, shift) => Math.min(first, shift.from), Infinity);
    if (from === before?.from) continue;
    if (before) unstaffed.push(before);
    if (from < Infinity) staffed.push({ wardId, level, from, isShared });
  }
  return { added, removed, staffed, unstaffed };
}

/** With no `levels`, the ward goes back to having no rota. Shifts that are over stay in the record. */
export function endRota(
  stored: StoredRota,
  wardId: string,
  levels: readonly number[],
  now: number,
): RotaChange {
  const isEnded = (each: Shift | StaffedLevel): boolean =>
    each.wardId === wardId && (levels.length === 0 || levels.includes(each.level));
  return {
    added: [],
    removed: stored.shifts.filter((shift) => isEnded(shift) && shift.until > now),
    staffed: [],
    unstaffed: stored.staffed.filter(isEnded),
  };
}

export function isSameShift(a: Shift, b: Shift): boolean {
  return (
    keyOf(a) === keyOf(b) &&
    a.until === b.until &&
    a.name === b.name &&
    a.contact === b.contact &&
    !a.isShared === !b.isShared
  );
}

function keyOf({ wardId, personId, level, from, beds = [] }: Shift): string {
  return [wardId, personId, level, from, ...beds.map(comparableBed).sort()].join("\n");
}

function personOnWard({ wardId, personId }: Shift): string {
  return `${wardId}\n${personId}`;
}

function levelOnWard({ wardId, level, isShared = false }: Shift | StaffedLevel): string {
  return `${wardId}\n${level}\n${isShared}`;
}
