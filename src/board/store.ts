/** These interfaces say what the board needs of PostgreSQL and of Redis. */
import type { EncounterRecord } from "../encounter/encounter-record.js";
import type { Position } from "../engine/store.js";
import type { BoardIndex, BoardRow } from "./indexes.js";
import type { Candidate } from "./search-match.js";
import type { BoardQuery, Ranking } from "./sort-key.js";

/** These are rows as they were at exactly `head`. */
export interface BoardRows {
  readonly head: Position;
  readonly rows: readonly BoardRow[];
  /** These encounters are not on the board, and must be removed from the indexes. */
  readonly gone: readonly string[];
}

export interface ChangeLimits {
  readonly entries: number;
  readonly encounters: number;
}

export interface BoardStore {
  /** Returns the rows of those wards, or of every ward if `wardIds` is undefined. */
  readRows(wardIds: readonly string[] | undefined): Promise<BoardRows>;
  /** Returns undefined if the log does not hold that position, or if too much has changed since. */
  readChanges(after: Position, limits: ChangeLimits): Promise<BoardRows | undefined>;
  /** Returns the ward of each of these encounters that is on the board. */
  readWards(ids: readonly string[]): Promise<Map<string, string>>;
  countUnassigned(): Promise<number>;
}

export interface WardStore {
  /** Returns those of these wards, or of all wards, that have someone on the board. */
  readOccupied(wardIds: readonly string[] | undefined): Promise<string[]>;
  /** Returns the wards that any patient has left. It may return others that have had a patient too. */
  readPast(): Promise<string[]>;
}

export interface SearchStore {
  /** Returns the stays of those wards, or of every ward, that are on the board or ended at or after that time. */
  readCandidates(wardIds: readonly string[] | undefined, dischargedSince: number): Promise<Candidate[]>;
  readRecords(ids: readonly string[]): Promise<EncounterRecord[]>;
}

/**
 * The indexes are correct for one position in the event log, which is called their watermark. A fault of
 * Redis is never thrown.
 */
export interface IndexStore {
  has(index: BoardIndex): boolean;
  /** Returns undefined unless every index is whole, and was built from this release's declarations. */
  read(query: BoardQuery): Promise<(Ranking & { readonly watermark: Position }) | undefined>;
  /** Does nothing unless the watermark is still `from`. */
  advance(from: Position, changes: BoardRows): Promise<void>;
  /** `load` is not called if Redis is down, or if another replica is already rebuilding. */
  rebuild(load: () => Promise<BoardRows>): Promise<void>;
}
