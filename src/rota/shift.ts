/** A shift with this in place of a ward covers the whole hospital. */
export const EVERY_WARD = "*";

export interface Shift {
  readonly id: string;
  /** This is the name of the person's key, or the stable id of their sign-in. */
  readonly personId: string;
  readonly name: string;
  readonly contact?: string | undefined;
  /** This is an index into `ESCALATION_LEVELS`. */
  readonly level: number;
  readonly wardId: string;
  /** Without a list, the shift covers the whole ward. */
  readonly beds?: readonly string[] | undefined;
  readonly from: number;
  /** The shift ends just before this time. */
  readonly until: number;
  /** The person is shared with other wards, so the shift does not by itself give this ward a rota. */
  readonly isShared?: boolean | undefined;
}

/** A ward expects someone on duty at this level from this time on, until an administrator says otherwise. */
export interface StaffedLevel {
  readonly wardId: string;
  readonly level: number;
  readonly from: number;
  /** Only people who are shared with other wards have worked at it. */
  readonly isShared: boolean;
}

/** A rota says 3 or "Bed 3" where a record system says 03, so beds are compared in this form. */
export function comparableBed(bed: string): string {
  return bed
    .toUpperCase()
    .replace(/^BED\s*(?=\d)|\s+/g, "")
    .replace(/(?<!\d)0+(?=\d)/g, "");
}

export function givesWardARota({ wardId, isShared }: StaffedLevel): boolean {
  return wardId !== EVERY_WARD && !isShared;
}

export function overlaps(shift: Pick<Shift, "from" | "until">, from: number, until: number): boolean {
  return shift.from < until && from < shift.until;
}

/** Writes runs of numbered beds as a ward does: "1-6, 9". */
export function describeBeds(beds: readonly string[]): string {
  const runs: string[][] = [];
  for (const bed of beds) {
    const run = runs.at(-1);
    if (run && /^\d+$/.test(bed) && Number(bed) === Number(run.at(-1)) + 1) run.push(bed);
    else runs.push([bed]);
  }
  return runs.map((run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : run[0])).join(", ");
}
