import type { Problem } from "../../clinical/input.js";
import type { DateOrder } from "../observation-file.js";
import type { NOT_PAGED, RoleLevel } from "./cells.js";

export interface RotaOptions {
  readonly timezone?: string;
  readonly dateOrder?: DateOrder;
  readonly charset?: string;
  /** These are for rows that name no ward, or no role. */
  readonly wardIds?: readonly string[];
  readonly level?: RoleLevel;
  /** This is the heading of the column that holds each person's id. */
  readonly idColumn?: string;
  /** Each is a name for a role, with its level. */
  readonly roles?: readonly (readonly [string, RoleLevel])[];
  /** Each is a code such as LD, with hours such as "07:30-20:00", or "off". */
  readonly shiftCodes?: readonly (readonly [string, string])[];
  readonly now: number;
}

export interface RotaRow {
  readonly line: number;
  readonly personId: string;
  readonly name: string;
  readonly contact: string;
  readonly level: Exclude<RoleLevel, typeof NOT_PAGED>;
  readonly wardIds: readonly string[];
  readonly beds: readonly string[];
  readonly isShared: boolean;
  readonly from: number;
  readonly until: number;
}

export interface RotaFile {
  readonly shifts: RotaRow[];
  readonly unreadable: { line: number; personId: string; problem: Problem }[];
  /** This counts the rows or cells that are not shifts, by the reason. */
  readonly passedOver: Map<string, number>;
  /** This has the first and last date that the file speaks of for each ward, even if only to say that nobody works. */
  readonly days: Map<string, { first: number; last: number }>;
  /** The file has no column of ids, so people's names stand in for them. */
  readonly hasNoIds: boolean;
}
