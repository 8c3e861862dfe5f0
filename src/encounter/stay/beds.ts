/** Keeps the history of the beds that a patient has been in. */

import type { Placement } from "../commands.js";
import type { Draft } from "../draft.js";
import type { BedStay } from "../encounter-record.js";
import { releaseBedReadings } from "./release-readings.js";

/**
 * This is the `movedAt` of a stay that an update began. An update gives no time of arrival, so no later
 * movement may count as late against it.
 */
export const NOT_KNOWN_TO_HAVE_MOVED = 0;

export function openStay(stays: readonly BedStay[]): BedStay | undefined {
  const last = stays.at(-1);
  return last?.until === undefined ? last : undefined;
}

/** A patient who was turned out of their bed may prove to have left it earlier. */
export function leaveBed(draft: Draft, leftAt: number, actor: string): void {
  const last = draft.record.stays.at(-1);
  if (last && leftAt < (last.until ?? Infinity)) endStay(draft, last, Math.max(leftAt, last.from), actor);
}

export function takeBed(draft: Draft, placement: Placement, actor: string): void {
  const { wardId, bed, at = draft.now, bedFreeFrom = at, turn } = placement;
  const { record } = draft;
  leaveBed(draft, at, actor);
  const from = Math.max(at, bedFreeFrom, record.stays.at(-1)?.until ?? at);
  if (bed !== "") record.stays = [...record.stays, { wardId, bed, from, turn }];
}

/** Word of a move has come after word of a later one, so the patient stays where they are, and only the history changes. */
export function insertPastStay(draft: Draft, placement: Placement, actor: string): void {
  const { wardId, bed, at = draft.now, bedFreeFrom = at, turn } = placement;
  const { record } = draft;
  const before = record.stays.findLast(({ from }) => from <= at);
  if (before && at < (before.until ?? Infinity)) {
    if (before.from === at || before.until === undefined) return;
    if (before.wardId === wardId && before.bed === bed) {
      splitStay(draft, before, at);
      return;
    }
    endStay(draft, before, at, actor);
  }
  const index = record.stays.findLastIndex(({ from }) => from <= at) + 1;
  const movedOnAt = record.movedAt !== undefined && record.movedAt > at ? record.movedAt : Infinity;
  const until = Math.min(record.stays[index]?.from ?? Infinity, movedOnAt, record.dischargedAt ?? Infinity);
  const from = Math.max(at, bedFreeFrom);
  if (bed !== "" && from < until && until < Infinity)
    record.stays = record.stays.toSpliced(index, 0, { wardId, bed, from, until, turn });
}

/** An update admitted the patient to this bed, and word of when they really arrived has come after it. */
export function backdateArrival({ record }: Draft, { at, bedFreeFrom = -Infinity }: Placement): void {
  const stay = openStay(record.stays);
  if (record.movedAt !== NOT_KNOWN_TO_HAVE_MOVED || at === undefined) return;
  record.movedAt = at;
  record.admittedAt = Math.min(record.admittedAt, at);
  if (stay && record.stays.length === 1)
    record.stays = [{ ...stay, from: Math.min(stay.from, Math.max(at, bedFreeFrom)) }];
}

/** The stay that a discharge ended goes on, so that it keeps its place in the bed's order of arrivals. */
export function returnToBed({ record }: Draft, dischargedAt: number): void {
  const { wardId, bed, stays } = record;
  if (bed === "") return;
  const last = stays.at(-1);
  record.stays =
    last?.wardId === wardId && last.bed === bed
      ? stays.with(-1, { ...last, until: undefined })
      : [...stays, { wardId, bed, from: dischargedAt }];
}

/**
 * A move into the patient's own bed means that a move out of it may be reported later, so the history keeps
 * the time of the return.
 */
export function splitStay({ record }: Draft, stay: BedStay, at: number): void {
  if (at <= stay.from) return;
  record.stays = record.stays.toSpliced(
    record.stays.indexOf(stay),
    1,
    { ...stay, until: at },
    { ...stay, from: at },
  );
}

export function endStay(draft: Draft, stay: BedStay, until: number, actor: string): void {
  const { record } = draft;
  record.stays = record.stays.with(record.stays.indexOf(stay), { ...stay, until });
  releaseBedReadings(draft, stay, until, actor);
}
