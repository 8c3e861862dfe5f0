import type { OccupiedBeds, Period } from "../../rota/gaps.js";
import type { StaffedLevel } from "../../rota/shift.js";
import type { RotaChange, Signature, StoredShift } from "../../rota/stored-shift.js";

export interface RotaHead {
  readonly revision: number;
  /** A revision's number repeats after a restore from backup, and this random one does not. */
  readonly stamp: number;
}

export const NO_ROTA_HEAD: RotaHead = { revision: 0, stamp: 0 };

/** This asks for the shifts that are on the wards and overlap the period, and for any that have one of the ids. */
export interface ShiftQuery extends Period {
  /** Undefined means every ward. */
  readonly wardIds: readonly string[] | undefined;
  readonly ids?: readonly string[];
}

/** A revision never changes, so several reads of one agree without a transaction. */
export interface RotaStore {
  readHead(): Promise<RotaHead>;
  readRevisionAt(at: number): Promise<number>;
  /** Returns undefined if PostgreSQL does not have that head, and so cannot say what has changed. */
  readWardsChangedSince(head: RotaHead): Promise<string[] | undefined>;
  readShifts(revision: number, query: ShiftQuery): Promise<StoredShift[]>;
  readStaffed(revision: number): Promise<StaffedLevel[]>;
  countShiftsEndingAfter(at: number): Promise<number>;
  readOccupiedBeds(): Promise<OccupiedBeds>;
  /** Returns false, and stores nothing, if `base` is no longer the head. */
  add(base: RotaHead, change: RotaChange, signature: Signature): Promise<boolean>;
}
