/** These interfaces say what the engine needs of the database. Any method may throw a Refusal of kind "unavailable". */

import type { Changes, EncounterEvent, HeldItem } from "../encounter/changes.js";
import type { ChartedSet } from "../encounter/charted-sets.js";
import type { SilenceNotification } from "../encounter/draft.js";
import type { Attribution, EncounterRecord, PatientNaming } from "../encounter/encounter-record.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import type { StoredObservation, StoredSeries, TimeRange } from "../encounter/record/archive.js";
import type { ObservationFilter, Times } from "../encounter/record/filters.js";
import type { Bed, Occupancy } from "../hospital/directory.js";
import type { HeldFilter, PatientEntry } from "../hospital/hospital.js";
import type { StoredPolicy } from "../policy/stored-policy.js";

/**
 * A stamp is a random number that names one commit. A counter would repeat after the database is
 * restored, and a cache or a cursor from after the backup would then look current.
 */
export type Stamp = number;

export interface StampedRecord {
  readonly stamp: Stamp;
  readonly record: EncounterRecord;
}

export interface ChangedRecord {
  readonly id: string;
  readonly stamp: Stamp;
  readonly record: EncounterRecord | null;
}

/** This is one encounter's part of a commit. It takes effect only if the encounter still has the expected stamp. */
export interface EncounterWrite {
  /** This is undefined if the encounter is not expected to exist yet. */
  readonly expected: StampedRecord | undefined;
  readonly record: EncounterRecord;
  readonly changes: readonly Changes[];
}

/** A position is the place in the event log just after the entry numbered `seq`, which the commit `stamp` wrote. */
export interface Position {
  readonly seq: number;
  readonly stamp: Stamp;
}

/** This event tells the board whose rows a commit changed. Subscribers never see it. */
export interface BoardEvent {
  readonly type: "board";
  readonly at: number;
  readonly encounterIds: readonly string[];
  readonly sets?: readonly ChartedSet[] | undefined;
}

export type LogEvent = EncounterEvent | BoardEvent;

export interface LogEntry extends Position {
  readonly event: LogEvent;
}

/** A row is locked by another replica's commit, or by some other session, such as an administrator's. */
export type LockHolder = "replica" | "other";

export interface Committed {
  /** Another replica had changed these encounters, so nothing of theirs was written. */
  readonly conflicts: ReadonlySet<string>;
  /** A row of each of these encounters was locked, so nothing of theirs was written either. */
  readonly locked: ReadonlyMap<string, LockHolder>;
  /** These are the entries that the commit added to the log, and the position that they follow. */
  readonly appended: { readonly after: Position; readonly entries: readonly LogEntry[] } | undefined;
}

/** A whole commit failed because of a race that deciding again will settle, such as two uses of one sender's id. */
export class Collision extends Error {}

/** This is what a replica knows of an encounter whose state it does not hold. */
export interface EncounterLocation
  extends Pick<EncounterRecord, "patientIds" | "visitIds" | "patientClass" | "site"> {
  readonly id: string;
  wardId?: string;
  bed?: string;
  patientId?: string;
  patientNamedBy?: PatientNaming | undefined;
  admittedAt?: number;
  firstSeenAt?: number | undefined;
  movedAt?: number;
  dischargedAt?: number | undefined;
  /** This is the stamp of the last commit that is known to have changed the encounter. */
  stamp?: Stamp;
  changedAt?: number;
}

export interface EncounterStore {
  /**
   * Encodes a commit. The function that it returns writes everything in one transaction, and resolves
   * once that is durable.
   */
  prepare(stamp: Stamp, now: number, writes: readonly EncounterWrite[]): () => Promise<Committed>;
  /** Resolves if a commit would be accepted and made durable. */
  probe(): Promise<void>;
  /** Returns the encounters that are on the board. */
  readLocations(limit: number): Promise<EncounterLocation[]>;
  readRecords(ids: readonly string[]): Promise<StampedRecord[]>;
  /**
   * Returns each encounter's stamp. Its record is left out if it still has the stamp given, since the
   * caller has that one.
   */
  readChanged(ids: readonly string[], stamps: readonly (Stamp | undefined)[]): Promise<ChangedRecord[]>;
  /** Returns each encounter's newest alert for each rule. */
  readLastAlerts(ids: readonly string[]): Promise<Alert[]>;
  /** This goes through each whole stay, so it is for short ones. */
  readObservations(wanted: readonly { encounterId: string; since: number }[]): Promise<StoredObservation[]>;
  readSeries(wanted: readonly (TimeRange & { encounterId: string })[]): Promise<StoredSeries[]>;
  readOriginals(wanted: readonly { source: string; senderId: string }[]): Promise<StoredObservation[]>;
  readSilences(): Promise<SilenceNotification[]>;
  /** Returns encounters that have a timer due, or were last judged under an older policy, or rota if an alert is open. */
  readDue(
    now: number,
    revisions: Revisions,
    except: readonly string[],
    limit: number,
  ): Promise<{ id: string; dueAt: number }[]>;
}

/** A replica decides with these revisions. */
export interface Revisions {
  readonly policy: number;
  readonly rota: number;
}

export interface ObservationQuery {
  readonly encounterId: string;
  /** An observation must match one of these. */
  readonly filters: readonly Exclude<ObservationFilter, Times>[];
  readonly omitRetracted?: boolean;
  readonly after: Pick<StoredObservation, "at" | "ordinal">;
  readonly limit: number;
}

export interface NewestQuery {
  readonly encounterId: string;
  /** Observations that were taken from `before` on, or stored after either of the other two, are left out. */
  readonly before: number;
  readonly receivedBy?: number | undefined;
  readonly lastOrdinal?: number | undefined;
  /** The observations with these ordinals are taken to be retracted. */
  readonly passOver: readonly number[];
}

/** These reads cost the same however long the stay is. */
export interface ObservationStore {
  /** The oldest comes first. */
  readPage(query: ObservationQuery): Promise<StoredObservation[]>;
  /**
   * For each code's charted readings, spot readings, medians and absences, this returns those of the newest instant
   * that has one which is not retracted, and any retracted ones after it.
   */
  readNewest(query: NewestQuery): Promise<StoredObservation[]>;
}

export interface LogStore {
  /** Returns the end of the log, and the alerts that are open at exactly that point. */
  readHead(): Promise<{ head: Position; openAlerts: Alert[] }>;
  /** Returns undefined if the log does not hold that position. */
  readAfter(position: Position, limit: number): Promise<LogEntry[] | undefined>;
}

export interface ClaimableItem {
  readonly id: number;
  readonly item: HeldItem;
  /** This is true if its patient has an encounter, and neither its encounter id nor its bed leads to one. */
  readonly byPatientOnly: boolean;
}

export interface OverlappingStayStore {
  /** Returns open stays that began while the record had, and still has, another patient in the bed. */
  readOverlappingStays(limit: number): Promise<Occupancy[]>;
}

export interface AddressStore {
  /** Returns the stays in those beds that had not ended by `since`. */
  readOccupancies(beds: readonly Bed[], since: number): Promise<Occupancy[]>;
  /** Returns the encounters that have, or once had, any of these numbers for a patient or a visit. */
  readEncountersOf(numbers: readonly string[]): Promise<EncounterRecord[]>;
  readPatients(numbers: readonly string[]): Promise<PatientEntry[]>;
  writePatient(entry: PatientEntry): Promise<void>;
  /** Returns the site of each ward that has one. */
  readWardSites(): Promise<Map<string, string>>;
  /** It does nothing if the ward has a site. */
  claimWard(wardId: string, site: string): Promise<void>;
  hold(items: readonly HeldItem[], now: number): Promise<void>;
  /**
   * Returns the held items that an encounter may now take, oldest first. Items on their way to a named
   * encounter pass any filter. Those that only a locked encounter could take are left out.
   */
  readClaimable(
    filter: HeldFilter | undefined,
    afterId: number,
    limit: number,
    lockedIds: readonly string[],
  ): Promise<ClaimableItem[]>;
  release(ids: readonly number[]): Promise<void>;
}

export interface PolicyRevision extends StoredPolicy {
  /** This is the release that `defaults` came from. */
  readonly defaultsRelease: string;
  readonly created: Attribution;
}

export interface PolicyHead {
  readonly revision: number;
  /** The digest identifies the text, because a revision number can be used again after a restore. */
  readonly digest: string;
  readonly oldestRelease: string;
}

export interface PolicyStore {
  readHead(): Promise<PolicyHead | undefined>;
  read(revision: number): Promise<PolicyRevision | undefined>;
  /** Returns the revision that was in force at a time. */
  readAsOf(at: number): Promise<PolicyRevision | undefined>;
  /** Returns revisions newest first, without their text. */
  list(beforeRevision: number, limit: number): Promise<PolicyRevision[]>;
  /** Returns false, and stores nothing, unless this is the next revision. */
  add(revision: PolicyRevision, head: Omit<PolicyHead, "revision">): Promise<boolean>;
}

export interface UnreadableRow {
  readonly id: number;
  readonly encounterId: string;
  readonly table: string;
}

/** The other stores go on without a row that they cannot read, and list it here. */
export interface UnreadableRowStore {
  /** Returns the rows whose encounter has not had its technical alert yet, oldest first. */
  readUnreported(afterId: number, limit: number): Promise<UnreadableRow[]>;
  markReported(ids: readonly number[]): Promise<void>;
}

export interface CompatibilityCheck {
  /** Throws ReleaseTooOld while the schema, the policy in force or a document that was read needs a later release. */
  check(): Promise<void>;
}

export interface ConnectionChecks {
  /** Drops each connection that gives no answer within a second. The rest are kept, since the server may have no room for more. */
  dropUnresponsive(): Promise<void>;
  /** Opens a connection to see where the address leads now. If that is another server, the old connections are dropped. */
  followPrimary(): Promise<void>;
}

export interface HousekeepingStore {
  /** Makes the partitions that samples of that time will need. */
  prepareFor(range: TimeRange): Promise<void>;
  /** Drops samples and events from before a time. Observations, alerts and the audit trail are always kept. */
  expireBefore(at: number, now: number): Promise<void>;
  /** Keeps held and rejected items within their bounds. */
  trim(now: number): Promise<void>;
}
