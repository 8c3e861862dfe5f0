/** Finds the times at which a level that a ward staffs has nobody on duty. */

import { mapInSteps, type Steps } from "../clinical/steps.js";
import { DAY_MS } from "../clinical/time.js";
import type { Rota } from "./rota.js";
import { comparableBed, EVERY_WARD, overlaps, type Shift, type StaffedLevel } from "./shift.js";

/** Gaps are looked for this far ahead, unless a caller says otherwise. */
export const GAPS_AHEAD_MS = 7 * DAY_MS;

export interface Period {
  readonly from: number;
  readonly until: number;
}

export interface Gap extends Period {
  readonly wardId: string;
  readonly level: number;
  /** Only these beds have nobody. Without a list, the whole ward has nobody. */
  readonly beds?: readonly string[] | undefined;
}

/** This has each ward that has a patient, with the beds that they are in. */
export type OccupiedBeds = ReadonlyMap<string, readonly string[]>;

/** Gaps are cut to the period, and come earliest first. The hospital's own are given whichever wards are asked for. */
export function* findGaps(
  rota: Rota,
  wardIds: readonly string[] | undefined,
  period: Period,
  occupied: OccupiedBeds,
): Steps<Gap[]> {
  const shifts = rota.shifts.filter((shift) => overlaps(shift, period.from, period.until));
  const levels = levelsToWatch(rota.staffed).filter(
    ({ wardId }) => wardId === EVERY_WARD || (wardIds?.includes(wardId) ?? true),
  );
  const gaps = yield* mapInSteps(levels, ({ wardId, level, from }) =>
    gapsAmong(
      shifts.filter(
        (shift) => shift.level === level && (shift.wardId === wardId || shift.wardId === EVERY_WARD),
      ),
      { from: Math.max(from, period.from), until: period.until },
      occupied.get(wardId) ?? [],
    ).map((gap) => ({ ...gap, wardId, level })),
  );
  return gaps.flat().sort((a, b) => a.from - b.from || a.wardId.localeCompare(b.wardId) || a.level - b.level);
}

/**
 * A level that only the hospital staffs has one gap for all wards. Where wards staff it too, as when one doctor
 * covers them all at night, the hospital's shifts are not expected to be continuous, and each ward is judged instead.
 */
export function levelsToWatch(staffed: readonly StaffedLevel[]): Omit<StaffedLevel, "isShared">[] {
  const ofWards = staffed.filter(({ wardId }) => wardId !== EVERY_WARD);
  const ofHospital = staffed
    .filter(({ wardId }) => wardId === EVERY_WARD)
    .flatMap((hospital) =>
      ofWards.some(({ level }) => level === hospital.level)
        ? ofWards.map(({ wardId, from }) => ({ ...hospital, wardId, from: Math.max(from, hospital.from) }))
        : [hospital],
    );
  const latestFirst = [...ofWards, ...ofHospital].sort((a, b) => b.from - a.from);
  return [...new Map(latestFirst.map((each) => [`${each.level} ${each.wardId}`, each])).values()];
}

function gapsAmong(
  shifts: readonly Shift[],
  period: Period,
  occupied: readonly string[],
): Pick<Gap, "from" | "until" | "beds">[] {
  const listed = new Map(shifts.map((shift) => [shift, shift.beds?.map(comparableBed)]));
  const names = [...shifts.flatMap(({ beds = [] }) => beds), ...occupied];
  const known = [...new Map(names.map((bed) => [comparableBed(bed), bed]))].sort(([a], [b]) =>
    a.localeCompare(b, "en", { numeric: true }),
  );
  const changes = [...new Set([period.from, ...shifts.flatMap(({ from, until }) => [from, until])])]
    .filter((at) => period.from <= at && at < period.until)
    .sort((a, b) => a - b);
  const gaps: { from: number; until: number; beds: string[] | undefined }[] = [];
  for (const [index, from] of changes.entries()) {
    const until = changes[index + 1] ?? period.until;
    const running = shifts.filter((shift) => overlaps(shift, from, until));
    if (running.some(({ beds }) => !beds)) continue;
    const covered = new Set(running.flatMap((shift) => listed.get(shift) ?? []));
    const beds =
      running.length > 0 ? known.filter(([key]) => !covered.has(key)).map(([, bed]) => bed) : undefined;
    if (beds?.length === 0) continue;
    const last = gaps.at(-1);
    if (last?.until === from && last.beds?.join("\n") === beds?.join("\n")) last.until = until;
    else gaps.push({ from, until, beds });
  }
  return gaps;
}
