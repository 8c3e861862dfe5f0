/** Takes the birth date, pregnancy and date of giving birth that come with readings, and gives them up with those readings. */

import { ageAt } from "../../clinical/age.js";
import type { Observation } from "../../clinical/codes/check-input.js";
import type { PatientDetails } from "../../clinical/input.js";
import {
  currentDetails,
  DETAILS,
  type Detail,
  givenDetails,
  NO_READING,
} from "../../clinical/patient-details.js";
import { DAY_MS } from "../../clinical/time.js";
import type { Draft } from "../draft.js";
import {
  applyDemographics,
  type EncounterRecord,
  type ReportedDetail,
  SERVICE_ACTOR,
} from "../encounter-record.js";
import { reportTechnicalFault } from "../judgement/alerts/technical.js";
import { applyCurrentSettings, reassessAllRules } from "../judgement/reassess.js";
import type { StoredObservation } from "../record/archive.js";
import { idOf } from "../record/storing.js";
import { withEndOfPregnancy } from "./pregnancy.js";

/** A feed that gives ever new dates must not make the record grow. */
const MAX_DISPUTED_BIRTH_DATES = 10;

const WITHDRAWN =
  "The readings that gave this patient's age or pregnancy were withdrawn, and the score has changed with them: check both";

interface Statement {
  readonly value: string | boolean;
  readonly at: number;
  /** This is undefined if it came without a reading. */
  readonly source: string | undefined;
}

/**
 * Returns the details that the observations change, and notes that readings brought them. A feed repeats them
 * in every message, so only a change in what it says counts, and a repeat never undoes a correction.
 */
export function noteReportedDetails(
  draft: Draft,
  observations: readonly Observation[],
): PatientDetails | undefined {
  const { record, now } = draft;
  const changes = new Map<Detail, string | boolean>();
  for (const key of DETAILS) {
    const statements = statementsOf(key, observations, now);
    if (statements.length === 0) continue;
    // If one instant says both, pregnancy is the safer reading.
    const { value, at, source } = statements.reduce((newest, next) =>
      next.at > newest.at || (next.at === newest.at && next.value === true) ? next : newest,
    );
    let report = record.reportedDetails?.[key];
    if (isNews(record, key, value, at)) {
      changes.set(key, value);
      const readings = source === undefined ? undefined : { source, from: at, to: at };
      report = { value, at, replaced: record[key], readings };
    }
    if (report) setReport(record, key, statements.reduce(withRepeat, report));
    if (key === "birthDate") {
      const dates = [record.birthDate ?? value, ...statements.map((each) => each.value)];
      noteDisputes(draft, [...new Set(dates as string[])], (changes.get(key) as string) ?? record.birthDate);
    }
  }
  const details = givenDetails(Object.fromEntries(changes));
  return details && withEndOfPregnancy(draft, details);
}

function statementsOf(key: Detail, observations: readonly Observation[], now: number): Statement[] {
  const statements: Statement[] = [];
  for (const { code, at, source, correction, details } of observations) {
    if (details?.[key] === undefined || correction === "retracted") continue;
    const isAlone = code === NO_READING;
    const value = currentDetails(details, at, isAlone ? now : at)[key];
    if (value !== undefined) statements.push({ value, at, source: isAlone ? undefined : source });
  }
  return statements;
}

function setReport(record: EncounterRecord, key: Detail, report: ReportedDetail | undefined): void {
  record.reportedDetails = { ...record.reportedDetails, [key]: report };
}

function isNews(record: EncounterRecord, key: Detail, value: string | boolean, at: number): boolean {
  const known = record[key];
  const before = record.reportedDetails?.[key];
  if (value === known || value === before?.value || at < (before?.at ?? -Infinity)) return false;
  if (known === undefined) return true;
  // A disputed date is never taken a second time, so two feeds that disagree settle on the one that came
  // first.
  if (key === "birthDate" && record.disputedBirthDates?.includes(value as string)) return false;
  if (known === before?.value) return true;
  // An admission or a person gave what is known, and only news of a pregnancy or a later birth overrules that.
  return value === true || (key === "gaveBirthOn" && value > known);
}

/** Once a second source agrees, the detail no longer rests on the readings of the first. */
function withRepeat(report: ReportedDetail, { value, at, source }: Statement): ReportedDetail {
  const { readings } = report;
  if (readings === undefined || value !== report.value) return report;
  if (source !== readings.source) return { ...report, readings: undefined };
  if (readings.from <= at && at <= readings.to) return report;
  return {
    ...report,
    readings: { source, from: Math.min(readings.from, at), to: Math.max(readings.to, at) },
  };
}

/**
 * The ward is told, and not the sender, because a refusal could cost the readings of a FHIR transaction or
 * stop an HL7 queue. `first` is the date that the `others` contradict.
 */
function noteDisputes(
  draft: Draft,
  [first = "", ...others]: readonly string[],
  used: string | undefined,
): void {
  const { record, env, now } = draft;
  const bandOf = (date: string): number =>
    env.policy.ageLimits.findIndex((years) => years > ageAt(date, now));
  const ageOf = (date: string): string => {
    const years = ageAt(date, now);
    return years < 1 ? `${Math.max(0, Math.floor((now - Date.parse(date)) / DAY_MS))} days` : `${years}`;
  };
  for (const date of others) {
    const disputed = record.disputedBirthDates ?? [];
    if (used === undefined || disputed.includes(date)) continue;
    record.disputedBirthDates = [...disputed, date].slice(-MAX_DISPUTED_BIRTH_DATES);
    if (bandOf(date) === bandOf(first)) continue;
    const other = date === used ? first : date;
    askWardToCheck(
      draft,
      `This patient is scored as aged ${ageOf(used)}, but another birth date that was sent gives ${ageOf(other)}: check the birth date, and whose readings these are`,
      `age band ${bandOf(used)} against ${bandOf(other)}`,
    );
  }
}

function askWardToCheck(draft: Draft, message: string, cause: string): void {
  if (draft.record.dischargedAt === undefined) reportTechnicalFault(draft, message, [cause]);
}

/** What an admission or a person gives rests on no reading, and readings can no longer change such a birth date. */
export function noteGivenDetails(record: EncounterRecord, given: PatientDetails): void {
  for (const key of DETAILS) {
    const report = record.reportedDetails?.[key];
    if (report === undefined || given[key] === undefined) continue;
    setReport(
      record,
      key,
      key === "birthDate" && given[key] ? undefined : { ...report, readings: undefined },
    );
  }
}

/** Call this after each command. A detail whose readings have all been retracted or moved goes back to what it was. */
export function withdrawReportedDetails(draft: Draft): void {
  const { record, changes } = draft;
  if (changes.retracted.length === 0) return;
  const restored: Partial<Record<Detail, string | boolean>> = {};
  for (const key of DETAILS) {
    const {
      value,
      readings,
      replaced = key === "pregnant" ? false : "",
    } = record.reportedDetails?.[key] ?? {};
    if (readings === undefined || value !== record[key] || !areWithdrawn(draft, readings)) continue;
    restored[key] = replaced;
    // Only a later reading can bring the detail back, so sending the withdrawn ones again does not.
    setReport(record, key, { value: replaced, at: readings.to + 1 });
  }
  if (Object.keys(restored).length === 0) return;
  const details = restored as PatientDetails;
  draft.audit({ kind: "update", actor: SERVICE_ACTOR, reason: "its readings were withdrawn", ...details });
  applyDemographics(record, details, draft.now);
  if (applyCurrentSettings(draft)) askWardToCheck(draft, WITHDRAWN, "withdrawn details");
  else reassessAllRules(draft);
}

function areWithdrawn(draft: Draft, { source, from, to }: NonNullable<ReportedDetail["readings"]>): boolean {
  const isAmong = (stored: StoredObservation): boolean =>
    stored.source === source && stored.origin !== "median" && from <= stored.at && stored.at <= to;
  if (!draft.changes.retracted.some(isAmong)) return false;
  // The first or last reading nearly always still stands, which spares reading all those between.
  const omitMedians = true;
  const ends = draft.observations([{ times: new Set([from, to]), omitMedians }]);
  if (ends.some((stored) => isAmong(stored) && !stored.retracted)) return false;
  // An amendment, which may have another time or source, shows that the reading was this patient's.
  const history = draft
    .observations([
      { from, to: to + 1, omitMedians },
      { replacements: true, omitMedians },
    ])
    .sort((a, b) => a.ordinal - b.ordinal);
  const ids = new Set<string | undefined>();
  for (const stored of history) {
    if (!isAmong(stored) && !ids.has(stored.replaces)) continue;
    if (!stored.retracted) return false;
    ids.add(idOf(stored));
  }
  return true;
}
