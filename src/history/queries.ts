import type { EncounterRecord } from "../encounter/encounter-record.js";
import type { Alert } from "../encounter/judgement/alerts/alert.js";
import type { Rejection } from "../hospital/batch.js";
import type { PastAction } from "./details.js";

export interface AlertQuery {
  readonly encounterId: string | undefined;
  /** The alert is on one of these wards, or was when it closed. */
  readonly wardIds: readonly string[] | undefined;
  /** The alert was on one of these wards at some time. */
  readonly everOnWardIds?: readonly string[] | undefined;
  readonly includeClosed: boolean;
  readonly includeSilent: boolean;
  /** These are rules or their leading segments. An empty list means every rule. */
  readonly rules: readonly string[];
  readonly since: number;
  readonly until: number;
  readonly before: Pick<Alert, "raisedAt" | "id"> | undefined;
  readonly limit: number;
}

export interface RejectedItem {
  readonly rejection: Rejection;
  readonly source: string;
  readonly receivedAt: number;
  readonly item: string;
}

export interface Queries {
  /** Gives the part of an encounter's audit trail that may have changed its settings, oldest first. */
  readActions(encounterId: string): Promise<PastAction[]>;
  readAlerts(ids: readonly string[]): Promise<Alert[]>;
  /** Gives what the alert said at an earlier version, if the event of that version is still kept. */
  readAlertMessage(alert: Alert, version: number): Promise<string | undefined>;
  /** The newest comes first. */
  listAlerts(query: AlertQuery): Promise<Alert[]>;
  /** They are in no order. Undefined `wardIds` means every ward. */
  readStaysOf(patientId: string, wardIds: readonly string[] | undefined): Promise<EncounterRecord[]>;
}

export interface RejectionStore {
  add(items: readonly RejectedItem[]): Promise<void>;
  /** The newest comes first. */
  list(
    source: string | undefined,
    beforeId: number,
    limit: number,
  ): Promise<(RejectedItem & { id: number })[]>;
}
