import type { Rota } from "./rota.js";
import type { StaffedLevel } from "./shift.js";
import { rotaOf, type StoredShift } from "./stored-shift.js";

/** A version holds from the revision that entered it, up to but not in the one that removed it. */
export type Versioned<Value> = Value & {
  readonly enteredIn: number;
  readonly removedIn?: number | undefined;
};

/** This has every version of the rota, so that a review or a backtest can see what was known at the time. */
export class RotaHistory {
  #last: Rota | undefined;

  /** `changes` are in the order of their revisions. */
  constructor(
    readonly changes: readonly { readonly revision: number; readonly at: number }[],
    private readonly shifts: readonly Versioned<StoredShift>[],
    private readonly staffed: readonly Versioned<StaffedLevel>[],
  ) {}

  knownAt(at: number): Rota {
    return this.ofRevision(this.changes.findLast((change) => change.at <= at)?.revision ?? 0);
  }

  ofRevision(revision: number): Rota {
    const holds = ({ enteredIn, removedIn = Infinity }: Versioned<object>): boolean =>
      enteredIn <= revision && revision < removedIn;
    if (this.#last?.revision !== revision)
      this.#last = rotaOf(
        { shifts: this.shifts.filter(holds), staffed: this.staffed.filter(holds) },
        revision,
      );
    return this.#last;
  }
}
