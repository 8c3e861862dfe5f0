/** Says who is on duty. Decisions ask often, so each ward's shifts are indexed when it is first asked about. */

import { comparableBed, EVERY_WARD, givesWardARota, type Shift, type StaffedLevel } from "./shift.js";

export type { Shift } from "./shift.js";

export class Rota {
  /** If `staffed` is left out, each level is staffed from its first shift onwards. */
  static of(shifts: readonly Shift[], staffed?: readonly StaffedLevel[], revision = 0): Rota {
    const levels =
      staffed ??
      shifts.map(({ wardId, level, from, isShared = false }) => ({ wardId, level, from, isShared }));
    return new Rota(shifts, levels, revision);
  }

  readonly #wards = new Map<string, WardRota>();

  private constructor(
    readonly shifts: readonly Shift[],
    readonly staffed: readonly StaffedLevel[],
    /** This rises with each change to any ward's rota. */
    readonly revision: number,
  ) {}

  /**
   * A ward has a rota once an administrator has entered its own staff. A shared or a taken shift says nothing
   * of who else is at work, so it must not make the ward's other levels and beds look empty.
   */
  hasRota(wardId: string, at: number): boolean {
    return this.#ward(wardId).staffedFrom <= at;
  }

  /**
   * Gives the shifts that cover a bed, lowest level first. A patient with no bed is everyone's. They are
   * given even on a ward with no rota, so that a page at their level can name them.
   */
  onDuty(wardId: string, bed: string, at: number): readonly Shift[] {
    const running = this.#ward(wardId).running(at);
    if (bed === "" || running.length === 0) return running;
    const wanted = comparableBed(bed);
    return running.filter(({ beds }) => !beds || beds.some((each) => comparableBed(each) === wanted));
  }

  /** Gives the first later time at which `onDuty` or `hasRota` may change, or Infinity. */
  nextChangeAfter(wardId: string, _bed: string, at: number): number {
    return this.#ward(wardId).nextChangeAfter(at);
  }

  /** Gives the last of a person's shifts that cover the ward, for their name and contact. */
  person(wardId: string, personId: string): Shift | undefined {
    return this.#ward(wardId).shifts.findLast((shift) => shift.personId === personId);
  }

  #ward(wardId: string): WardRota {
    if (this.shifts.length + this.staffed.length === 0) return NO_SHIFTS;
    let ward = this.#wards.get(wardId);
    if (!ward) {
      const starts = this.staffed.filter((each) => each.wardId === wardId && givesWardARota(each));
      ward = new WardRota(
        this.shifts.filter((shift) => shift.wardId === wardId || shift.wardId === EVERY_WARD),
        starts.reduce((first, { from }) => Math.min(first, from), Infinity),
      );
      this.#wards.set(wardId, ward);
    }
    return ward;
  }
}

class WardRota {
  readonly shifts: readonly Shift[];
  readonly #changes: readonly number[];
  /** Nearly every question is about the present, so the answer between two changes is kept. */
  #period = { from: 0, until: 0, running: [] as readonly Shift[] };

  constructor(
    shifts: readonly Shift[],
    readonly staffedFrom: number,
  ) {
    this.shifts = shifts.toSorted((a, b) => a.from - b.from || (a.id < b.id ? -1 : 1));
    const changes = new Set([staffedFrom, ...shifts.flatMap(({ from, until }) => [from, until])]);
    this.#changes = [...changes].sort((a, b) => a - b);
  }

  running(at: number): readonly Shift[] {
    this.#moveTo(at);
    return this.#period.running;
  }

  nextChangeAfter(at: number): number {
    this.#moveTo(at);
    return this.#period.until;
  }

  #moveTo(at: number): void {
    if (this.#period.from <= at && at < this.#period.until) return;
    this.#period = {
      from: this.#changes.findLast((change) => change <= at) ?? -Infinity,
      until: this.#changes.find((change) => change > at) ?? Infinity,
      running: this.shifts
        .filter(({ from, until }) => from <= at && at < until)
        .sort((a, b) => a.level - b.level),
    };
  }
}

const NO_SHIFTS = new WardRota([], Infinity);

export const NO_ROTA = Rota.of([]);
