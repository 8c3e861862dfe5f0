/** These types describe a report. docs/reports.md defines each figure. */

import type { PageReason } from "../encounter/judgement/alerts/alert.js";
import type { Level } from "../policy/levels.js";
import type { Severity } from "../scores/rule.js";

export const COUNTS = [
  "watchedMs",
  "overdueMs",
  "setsOnTime",
  "setsLate",
  "setsMissed",
  "setsComplete",
  "setsOnTimeAndComplete",
  "alerts",
  "pages",
  "neverAnswered",
  "criticalNeverAnswered",
  "stillUnanswered",
] as const;

/** These can be added up over wards or days. */
export type Counts = Record<(typeof COUNTS)[number], number>;

export interface Figures extends Counts {
  readonly patientDays: number;
  readonly setsDue: number;
  /** Each of these is undefined if there is nothing to divide by. */
  readonly onTimeShare: number | undefined;
  readonly completeShare: number | undefined;
  readonly onTimeAndCompleteShare: number | undefined;
  readonly overdueShare: number | undefined;
  readonly pagesPerPatientDay: number | undefined;
}

export interface RuleCount {
  readonly wardId: string;
  readonly rule: string;
  readonly level: Level;
  readonly alerts: number;
  readonly pages: number;
  readonly neverAnswered: number;
}

export interface ReasonCount {
  readonly wardId: string;
  /** Release 0.1.0 recorded none. */
  readonly reason?: PageReason;
  readonly pages: number;
}

export interface MissingInput {
  readonly wardId: string;
  readonly input: string;
  readonly sets: number;
}

export type Awaited = "acknowledgement" | "recheck" | "review";

/** A row with no ward is of all the report's wards, and one with no severity is of both. */
export interface ResponseTimes {
  readonly wardId?: string;
  readonly severity?: Severity;
  readonly awaited: Awaited;
  readonly asked: number;
  readonly responded: number;
  readonly otherResponse: number;
  readonly noResponse: number;
  readonly waiting: number;
  readonly medianSeconds?: number;
  readonly p90Seconds?: number;
}

interface Answers {
  readonly accepted: number;
  readonly declined: number;
  readonly acknowledged: number;
}

/** A row with no ward is of all the report's wards. */
export interface Reach extends Answers {
  readonly wardId?: string;
  readonly pages: number;
  readonly named: number;
  readonly noResponder: number;
  readonly delivered: number;
  readonly refused: number;
  readonly medianDeliverySeconds?: number;
  readonly p90DeliverySeconds?: number;
  readonly onBehalf: number;
}

export interface PagedPerson extends Answers {
  readonly wardId: string;
  readonly personId: string;
  readonly name?: string;
  readonly pages: number;
}

interface OfPatient {
  readonly wardId: string;
  readonly encounterId: string;
  readonly patientId?: string;
}

export interface UnansweredAlert extends OfPatient {
  readonly alertId: string;
  readonly rule: string;
  readonly severity: Severity;
  readonly pagedAt: number;
}

export interface PagedPatient extends OfPatient {
  readonly pages: number;
  readonly topRule: string;
}

export interface SilentRule {
  readonly wardId: string;
  readonly rule: string;
  readonly alerts: number;
  readonly criticalAlerts: number;
  readonly patients: number;
  readonly leastPages: number;
  readonly alertsAlone: number;
}

/** What is known of the time before an upgrade. */
export interface Coverage {
  readonly setsSince: number;
  readonly eventsSince?: number;
  readonly isCopying: boolean;
}

/** The store gives these as the report shows them. */
export interface Lists {
  readonly rules: RuleCount[];
  readonly reasons: ReasonCount[];
  readonly missingInputs: MissingInput[];
  readonly responses: ResponseTimes[];
  readonly unansweredAlerts: UnansweredAlert[];
  readonly patients: PagedPatient[];
  readonly silentRules: SilentRule[];
  readonly reach: Reach[];
  readonly people: PagedPerson[];
  readonly coverage?: Coverage;
}

export interface Report extends Lists {
  readonly total: Figures;
  readonly wards: (Figures & { readonly wardId: string })[];
  readonly days: (Figures & { readonly date: string })[];
}

export interface ReportQuery {
  readonly since: number;
  /** This is exclusive, and no later than now. */
  readonly until: number;
  readonly now: number;
  /** Undefined means every ward. */
  readonly wardIds: readonly string[] | undefined;
  /** Each ward lists at most this many patients, people and unanswered alerts. */
  readonly listSize: number;
}

/** Several rows may each give some of the counts of one ward and day. */
export interface CountsRow extends Partial<Counts> {
  readonly wardId: string;
  /** This is an index into the query's `dayStarts`. */
  readonly day: number;
}

export interface ReportStore {
  /** Reads everything from one snapshot. `dayStarts` begins with `since`. */
  read(query: ReportQuery, dayStarts: readonly number[]): Promise<Lists & { readonly counts: CountsRow[] }>;
}
