import type { Identifier, PatientClass, PatientDetails } from "../clinical/input.js";
import { type Detail, postnatalUntil } from "../clinical/patient-details.js";
import { DAY_MS } from "../clinical/time.js";
import type { Layer } from "../policy/schema.js";
import type { Course } from "./judgement/course.js";
import type { MonitorValue, SharedPage, Signal } from "./monitor-state.js";
import type { EndedSetPeriod, SetPeriod } from "./set-period.js";
import type { NextStay, StayLink } from "./stay/next-stay/stay-link.js";
import { emptySummary, type Summary } from "./summary.js";

export const UNASSIGNED_WARD = "unassigned";
export const SERVICE_ACTOR = "wardwatch";
/** An encounter whose id begins with this holds copies of critical readings whose patient is unclear, so that they can alert. */
export const UNIDENTIFIED_PREFIX = "unidentified:";

/** Another ward is forgotten if no message has named it for this long. */
const OTHER_WARD_LASTS_MS = DAY_MS;

export interface Signer {
  /** This is a credential's name, or a person's stable id. */
  readonly actor: string;
  readonly actorName?: string | undefined;
  /** This paging system acted on the person's behalf. */
  readonly via?: string | undefined;
}

export interface Attribution extends Signer {
  readonly at: number;
  readonly reason: string;
  /** The person answered an alert that said this, and that said something else by the time they did. */
  readonly seenMessage?: string | undefined;
}

export interface BedStay {
  readonly wardId: string;
  readonly bed: string;
  readonly from: number;
  /** The stay ends just before this time, which is undefined while the patient is in the bed. */
  readonly until?: number | undefined;
  /** This is higher than the turn of every stay that the bed had when this one was entered. The default is 0. */
  readonly turn?: number | undefined;
}

/** A sender withdrew the result with this key before the result itself had arrived. */
export interface EarlyRetraction {
  readonly key: string;
  readonly by: Attribution & { readonly issuedAt?: number | undefined };
}

/** A credential that is limited to wards said which patient an encounter is of. */
export interface PatientNaming {
  readonly actor: string;
  readonly credential: string;
  readonly wards: readonly string[];
  /** This is on the service's clock, because the sender chooses the time of an admission. */
  readonly at: number;
}

/** A clinician has seen the patient and has a plan, which `set.reason` holds. */
export interface Review {
  readonly until: number;
  readonly set: Attribution;
  /** This is a fingerprint of what was asked for, by which a retry is known. */
  readonly request: string;
}

/** A message from this source said that the patient was on this ward at this time. */
export interface ReportedWard {
  readonly wardId: string;
  readonly at: number;
  readonly source: string;
}

/** This records how a merge of two patients changed one stay, so that it can be undone. */
interface Merge {
  readonly key: string;
  readonly at: number;
  readonly before: Pick<EncounterDetails, "patientId" | "patientIds" | "birthDate"> & {
    readonly patientName?: string | undefined;
  };
  /** The stay had this many observations then. */
  readonly observationCount: number;
}

/** These details come from staff and senders, and are not computed. */
export interface EncounterDetails {
  id: string;
  patientId: string;
  /** These are all the patient's numbers. They are unset if `patientId` is the only one. */
  patientIds?: readonly Identifier[] | undefined;
  /** These numbers find the stay, as its `id` does. */
  visitIds?: readonly Identifier[] | undefined;
  /** A patient whose class nobody has given is watched as an inpatient. */
  patientClass?: PatientClass | "unidentified" | undefined;
  site?: string | undefined;
  otherWard?: ReportedWard | undefined;
  /** This is the latest news of a leave of absence. */
  leave?: { readonly at: number; readonly isAway: boolean } | undefined;
  /** This is unset once a credential that covers every ward has named the patient. */
  patientNamedBy?: PatientNaming | undefined;
  wardId: string;
  bed: string;
  /** The form is YYYY-MM-DD. */
  birthDate?: string | undefined;
  pregnant?: boolean | undefined;
  /** This is the date on which she gave birth, as YYYY-MM-DD. It ends the pregnancy. */
  gaveBirthOn?: string | undefined;
  /** On this date she was said to be no longer pregnant, with no word of whether she had given birth. */
  pregnancyEndedOn?: string | undefined;
  /** The patient last moved from one ward to another at this time. */
  wardSince?: number | undefined;
  admittedAt: number;
  /**
   * If readings created the encounter and a credential that is limited to wards later admitted it, this
   * keeps the time of its creation.
   */
  firstSeenAt?: number | undefined;
  dischargedAt?: number | undefined;
  /** The discharge recorded a death, so nothing alerts any more. */
  died?: true | undefined;
  pausedUntil?: number | undefined;
  review?: Review | undefined;
  comfortCare?:
    | {
        readonly muted: readonly string[];
        readonly reviewAt: number;
        readonly set: Attribution;
        readonly reminded?: true;
      }
    | undefined;
  override?: { readonly settings: Layer; readonly endsAt: number; readonly set: Attribution } | undefined;
}

/** This is a detail as readings last changed it. */
export interface ReportedDetail {
  readonly value: string | boolean;
  readonly at: number;
  readonly replaced?: string | boolean | undefined;
  /** It rests on this source's readings between these times, both included, and on nothing else. */
  readonly readings?: { readonly source: string; readonly from: number; readonly to: number } | undefined;
}

/**
 * The record holds all that cannot be recomputed from an encounter's observations, except its alerts. It is
 * stored as JSON.
 */
export interface EncounterRecord extends EncounterDetails {
  /** The name is not among the details, because those go into events. */
  patientName?: string | undefined;
  merges?: readonly Merge[] | undefined;
  /** The patient's place is known to be right as of this time, so a move that was entered earlier is history. */
  movedAt?: number | undefined;
  /** The last cancellation of a discharge was entered at this time. */
  reopenedAt?: number | undefined;
  /** An update, and not a discharge, ended the stay by reporting a death at this time. A later one can take it back. */
  deathReportedAt?: number | undefined;
  /** This is when the stay was last found to be another patient's. */
  patientChangedAt?: number | undefined;
  reportedDetails?: Partial<Record<Detail, ReportedDetail | undefined>> | undefined;
  /** Readings gave these while the record had another birth date. */
  disputedBirthDates?: readonly string[] | undefined;
  /** An update last changed each of these at this time. */
  correctedAt?: Partial<Record<"patientName" | "birthDate", number>> | undefined;
  /** Corrections have replaced these birth dates, so the next stay can tell that it was given a wrong one. */
  wrongBirthDates?: readonly string[] | undefined;
  /** This is false for an encounter that observations created and nobody has admitted. */
  admitted: boolean;
  stays: readonly BedStay[];
  /** At least one item was stored here because it was addressed to the patient's bed. */
  fedByBed?: boolean | undefined;
  signals: readonly Signal[];
  /** The signals that were dropped to make room have no sample after this time. */
  droppedSignalsUntil?: number | undefined;
  /** The clock went back between these times, and readings that it left in the future have yet to be corrected. */
  timeWentBack?: { readonly from: number; readonly to: number } | undefined;
  sharedPages?: readonly SharedPage[] | undefined;
  /** Part of a large request was decided at this time. Its samples ended early only because the rest were yet to come. */
  partlyDecidedAt?: number | undefined;
  monitorValues?: readonly MonitorValue[] | undefined;
  earlyRetractions?: readonly EarlyRetraction[] | undefined;
  /** This is the last command of staff, while a retry of it may come. `request` is its fingerprint. */
  lastCommand?:
    | { readonly kind: string; readonly request: string; readonly at: number; readonly step: number }
    | undefined;
  /**
   * These commands came with an id, by which a retry is known. `key` is a fingerprint of the id and its
   * sender.
   */
  recentRequests?:
    | readonly { readonly key: string; readonly request: string; readonly at: number }[]
    | undefined;
  nextStay?: NextStay | undefined;
  /** These are the patient's other stays with which this one shares readings. */
  links?: readonly StayLink[] | undefined;
  summary: Summary;
  course?: Course | undefined;
  setPeriod?: SetPeriod | undefined;
  /** The last set's period is kept, because more of the set's readings may come or be retracted. */
  lastSet?: EndedSetPeriod | undefined;
  /** The last comfort-care plan ran out at this time. It is unanswered until a doctor has seen to the patient. */
  lapsedComfortCare?:
    | { readonly at: number; readonly muted: readonly string[]; readonly unanswered: boolean }
    | undefined;
  /** An encounter that nobody admitted last had data, had its first vital sign, and left the board at these times. */
  heardAt?: number | undefined;
  firstVitalAt?: number | undefined;
  leftBoardAt?: number | undefined;
  /** The `overdue` alert is, or was, to be raised at this time. */
  overdueAt?: number | undefined;
  /** These count its commands, observations and alerts. Each new one takes the next number. */
  steps: number;
  observationCount: number;
  alertCount: number;
  /** With `observationCount`, this shows whether the observations have changed while they were being read. */
  retractionCount?: number | undefined;
  /** This is the last command that added to the record anything but a monitor's routine output. */
  changedAtStep?: number | undefined;
  policyRevision: number;
  /** The last decision had this revision of the rota. If an alert is open, a later one for the ward calls for a tick. */
  rotaRevision?: number | undefined;
  /** This identifies the settings that were last applied, so that a change of settings is noticed. */
  fingerprint: string;
  decidedAt: number;
  /** The encounter's next timer is due at this time. */
  dueAt: number | undefined;
}

export function newRecord(id: string, now: number): EncounterRecord {
  return {
    id,
    patientId: "",
    patientClass: id.startsWith(UNIDENTIFIED_PREFIX) ? "unidentified" : undefined,
    wardId: UNASSIGNED_WARD,
    bed: "",
    admitted: false,
    admittedAt: now,
    stays: [],
    signals: [],
    summary: emptySummary(),
    course: undefined,
    setPeriod: undefined,
    lastSet: undefined,
    overdueAt: undefined,
    steps: 0,
    observationCount: 0,
    alertCount: 0,
    changedAtStep: undefined,
    policyRevision: 0,
    fingerprint: "",
    decidedAt: now,
    dueAt: undefined,
  };
}

/** An encounter is dormant if nobody admitted it, and nothing has come for it since it left the board. */
export function isDormant({ admitted, heardAt = -Infinity, leftBoardAt }: EncounterRecord): boolean {
  return !admitted && leftBoardAt !== undefined && heardAt < leftBoardAt;
}

export function isAmbulatory(patientClass: EncounterDetails["patientClass"]): boolean {
  return patientClass === "outpatient" || patientClass === "preadmission";
}

/** A patient who is not in hospital has no schedule, and only their critical results alert. */
export function isInHospital({
  dischargedAt,
  patientClass,
}: Pick<EncounterDetails, "dischargedAt" | "patientClass">): boolean {
  return dischargedAt === undefined && !isAmbulatory(patientClass) && patientClass !== "unidentified";
}

export function isOnBoard(record: EncounterRecord): boolean {
  return (isInHospital(record) && !isDormant(record)) || record.summary.severity !== undefined;
}

/** Returns the ward that messages name for the patient, if it is not the one that the record has. */
export function otherWardOf({ otherWard }: EncounterDetails, now: number): string | undefined {
  return otherWard && now < otherWard.at + OTHER_WARD_LASTS_MS ? otherWard.wardId : undefined;
}

/** What is left out stays as it was, and "" clears a date. */
export function applyDemographics(
  details: EncounterDetails,
  { birthDate, pregnant, gaveBirthOn, pregnancyEndedOn }: PatientDetails,
  now: number,
): void {
  if (birthDate !== undefined) details.birthDate = birthDate || undefined;
  if (pregnant !== undefined) details.pregnant = pregnant;
  if (gaveBirthOn !== undefined) details.gaveBirthOn = gaveBirthOn || undefined;
  if (pregnant || gaveBirthOn !== undefined || pregnancyEndedOn) details.pregnancyEndedOn = pregnancyEndedOn;
  // Feeds go on saying "pregnant" for a while after a birth. Once the 42 days are over, it is a new pregnancy.
  if (pregnant && details.gaveBirthOn && postnatalUntil(details.gaveBirthOn) <= now)
    details.gaveBirthOn = undefined;
}
