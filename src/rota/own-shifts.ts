/** Works out what changes when staff take a shift or hand one over. Neither makes a level staffed. */

import { Problem, quote } from "../clinical/input.js";
import { type Author, isSameShift } from "./enter-shifts.js";
import { EVERY_WARD, overlaps, type Shift } from "./shift.js";
import { afterHandOvers, type RotaChange, type StoredRota, type StoredShift } from "./stored-shift.js";

/** `shifts` are the result for the caller, whether or not this change is the one that adds them. */
export interface OwnChange extends RotaChange {
  readonly shifts: readonly StoredShift[];
}

/** Taking a shift again restates it, so a retry adds nothing and a later end extends it. */
export function takeShifts(
  stored: StoredRota,
  taken: readonly Shift[],
  { signature, newId }: Author,
): OwnChange {
  const relieved = new Set(stored.shifts.map(({ relieves }) => relieves));
  const removed: StoredShift[] = [];
  const shifts = taken.map((shift): StoredShift => {
    const before = stored.shifts.find(
      (old) =>
        old.origin === "taken" &&
        !relieved.has(old.id) &&
        old.personId === shift.personId &&
        old.wardId === shift.wardId &&
        old.level === shift.level &&
        overlaps(old, shift.from, shift.until),
    );
    const known = lastShiftOf(stored, shift.personId, shift.wardId);
    const restated = {
      ...shift,
      name: shift.name === shift.personId ? (known?.name ?? shift.name) : shift.name,
      contact: shift.contact ?? known?.contact,
      from: before && before.from <= signature.at ? before.from : shift.from,
    };
    if (before && isSameShift(before, restated)) return before;
    if (before) removed.push(before);
    return { ...restated, id: before?.id ?? newId(), origin: "taken", source: "", entered: signature };
  });
  const added = shifts.filter((shift) => !stored.shifts.includes(shift));
  return { shifts, added, removed, staffed: [], unstaffed: [] };
}

export interface HandOver {
  /** An empty name or contact is looked up in the rota. */
  readonly to: { readonly personId: string; readonly name: string; readonly contact: string };
  readonly from: number;
  /** Without an end, it is for the rest of the shift. */
  readonly until: number | undefined;
}

/** The next person gets exactly the time, level and beds that are given up, so no gap can open. */
export function handOver(
  stored: StoredRota,
  shifts: readonly StoredShift[],
  { to, from, until = Infinity }: HandOver,
  { signature, newId }: Author,
): OwnChange | Problem {
  const ids = new Set(shifts.map(({ id }) => id));
  const parts = afterHandOvers(stored.shifts).filter(
    (part) => ids.has(part.id) && overlaps(part, from, until),
  );
  const added: StoredShift[] = [];
  for (const part of parts) {
    const person = nextPerson(stored, part, to);
    if (person instanceof Problem) return person;
    added.push({
      ...part,
      ...person,
      id: newId(),
      from: Math.max(from, part.from),
      until: Math.min(until, part.until),
      origin: "handed-over",
      source: "",
      relieves: part.id,
      isForRest: until === Infinity,
      entered: signature,
    });
  }
  // The reply to the first try may have been lost.
  const already = stored.shifts.filter(
    (shift) =>
      ids.has(shift.relieves ?? "") && shift.personId === to.personId && overlaps(shift, from, until),
  );
  if (added.length + already.length === 0)
    return new Problem(
      "shift_id",
      "conflict",
      "shift_id: that shift is over, or has been handed over already",
    );
  return { shifts: [...already, ...added], added, removed: [], staffed: [], unstaffed: [] };
}

/** Pages for a mistyped id, or for someone with no contact, would reach nobody while the rota looked full. */
function nextPerson(
  stored: StoredRota,
  shift: Shift,
  to: HandOver["to"],
): Pick<Shift, "personId" | "name" | "contact"> | Problem {
  const missing = (field: string, cause: string): Problem =>
    new Problem(field, "missing", `${field}: ${cause}`);
  if (to.personId === shift.personId)
    return new Problem("to_person_id", "invalid", "to_person_id: that person has the shift already");
  const known = lastShiftOf(stored, to.personId, shift.wardId);
  const name = to.name || known?.name;
  const contact = to.contact || known?.contact;
  if (name === undefined)
    return missing(
      "to_name",
      `${quote(to.personId)} is not on this ward's rota; check the id, or give their name`,
    );
  if (contact === undefined && shift.contact !== undefined)
    return missing(
      "to_contact",
      `the rota has no contact for ${quote(name)}; give the one that pages should go to`,
    );
  return { personId: to.personId, name, contact };
}

/** A bleep may differ from shift to shift, so the one that was entered last is the best guess. */
function lastShiftOf({ shifts }: StoredRota, personId: string, wardId: string): Shift | undefined {
  return shifts
    .filter((shift) => shift.personId === personId && [wardId, EVERY_WARD].includes(shift.wardId))
    .sort((a, b) => b.entered.at - a.entered.at || a.from - b.from)[0];
}
