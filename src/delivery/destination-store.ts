/** This says what destinations need of the database. Any method may throw a Refusal of kind "unavailable". */
import type { AlertEvent, ScoresEvent } from "../encounter/changes.js";
import type { Alert, AlertRef } from "../encounter/judgement/alerts/alert.js";
import type { Position } from "../engine/store.js";

/** Each replica announces one of these for every destination in its file. */
export interface DestinationReport {
  readonly name: string;
  readonly kind: string;
  /** This is a hash of the destination's entry in the file, which holds no secret. */
  readonly fingerprint: string;
  readonly wardIds?: readonly string[] | undefined;
  readonly fallback?: string | undefined;
  readonly fallbackOnly: boolean;
  /** This replica has the destination's lease. */
  readonly holdsLease: boolean;
  readonly failing?: { readonly since: number; readonly cause: string } | undefined;
  readonly waiting: number;
  readonly longestWaitMs: number;
  readonly lastDeliveredAt?: number | undefined;
  readonly testPassedAt?: number | undefined;
}

/** This is what one receiver has had of one alert. A message is settled once it is delivered or refused. */
export interface AlertProgress {
  readonly destination: string;
  readonly alertId: string;
  readonly settings: string;
  /** A page that named the alert may have arrived, and its closing has not. */
  told: boolean;
  /** The last page that named it was refused, so a replica that takes over must see that the fallback has had it. */
  refused: boolean;
  pagedVersions: readonly number[];
  /** These are the alert's versions in the last page, and in the last message of any sort, that was settled. */
  settledPage: number;
  settledVersion: number;
  closedSeq?: number | undefined;
}

export interface PageDelivery {
  readonly at: number;
  readonly encounterId: string;
  readonly alert: AlertRef;
  readonly destination: string;
  /** This is set if the page was refused. */
  readonly cause: string | undefined;
}

/** This is one worker's hold on a subscription. */
export interface HeldLease {
  readonly subscriptionId: number;
  readonly workerId: string;
  readonly confirmed: Position | undefined;
}

export interface ProgressUpdate {
  /** Everything up to here is settled. If it is undefined, the stored cursor stays. */
  readonly cursor: Position | undefined;
  readonly changed: readonly AlertProgress[];
  /** The progress of alerts that closed at or before this entry is deleted. */
  readonly forgetUpToSeq: number;
}

export interface LoggedPage {
  readonly seq: number;
  readonly event: AlertEvent;
}

export interface LoggedScores extends Position {
  readonly event: ScoresEvent;
}

export interface DestinationStore {
  readProgress(subscriptionId: number): Promise<AlertProgress[]>;
  /** It does nothing if the lease has passed to another worker. */
  save(lease: HeldLease, update: ProgressUpdate): Promise<void>;
  /** A delivery that is already recorded is passed over. `chosenFor` is the destination that selected the pages. */
  record(chosenFor: string, deliveries: readonly PageDelivery[]): Promise<void>;
  /** Returns the last few pages of each encounter since the time given for it, oldest first. */
  readPages(since: ReadonlyMap<string, number>, upToSeq: number): Promise<LoggedPage[]>;
  /** Returns the last change of scores of each patient who had one in the given time up to that entry. */
  readLastScores(upToSeq: number, withinMs: number): Promise<LoggedScores[]>;
  readAlerts(ids: readonly string[]): Promise<Alert[]>;
}
