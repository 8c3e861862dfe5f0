import { awaitsAcknowledgement, describeFollowUp, describeHold } from "../../client/display/alerts.js";
import { describeNoResponder, describeWhoHasIt } from "../../client/display/people.js";
import { withLastSetStanding } from "../../client/display/scores.js";
import {
  type Alert,
  type BoardEntry,
  BoardEntrySchema,
  Escalation,
  Risk,
  type Score,
  type ScoreDefinition,
  Severity,
} from "../../client/index.js";
import { describeDuration } from "../../clinical/time.js";
import { severityOf } from "../alerts/view.js";
import { dateOf, enumName, joinPresent, jsonOf, placeOf, requiredField } from "../api-messages.js";
import type { Column, Listing } from "../output.js";
import { furtherScores, riskStyle, severityStyle, showTotal } from "../score-columns.js";
import { scoreNamed, toShownScore } from "../scores/view.js";
import { remarksOnEncounter } from "../stays/view.js";
import { timeOfDay } from "../times.js";

/**
 * Shows the total with expired inputs, in brackets, so that a patient who is not being observed does not seem
 * to improve.
 */
function showScore(score: Score | undefined): string {
  if (score === undefined || score.notApplicable) return "n/a";
  const { value, valueWithExpired = value, decimals } = score;
  return valueWithExpired === value
    ? showTotal(toShownScore(score))
    : `(${valueWithExpired?.toFixed(decimals)})`;
}

function primaryOf({ scores }: BoardEntry): Score | undefined {
  return scores?.all.find(({ primary }) => primary);
}

function totalColumn(name: string): Column<BoardEntry> {
  return { name, value: ({ scores }) => scoreNamed(scores, name)?.value, only: "programs" };
}

function vitalColumn(name: string, code: string): Column<BoardEntry> {
  return {
    name,
    value: ({ vitals }) => {
      const reading = vitals.find((each) => each.code === code);
      return reading?.value === undefined ? reading?.display : Number(reading.value.toFixed(1));
    },
  };
}

function oldestVitalAt({ vitals }: BoardEntry): Date | undefined {
  const times = vitals.flatMap(({ code, observedAt }) => (code in VITALS ? (dateOf(observedAt) ?? []) : []));
  return times.sort((a, b) => a.getTime() - b.getTime())[0];
}

function showAge(at: Date | undefined): string {
  return at ? describeDuration(Math.max(0, Date.now() - at.getTime())) : "";
}

function showDue({ nextSetDueAt }: BoardEntry): string {
  const at = dateOf(nextSetDueAt);
  if (at === undefined) return "";
  return at.getTime() < Date.now()
    ? `${showAge(at)} late`
    : `in ${describeDuration(at.getTime() - Date.now())}`;
}

function shownScoresOf(entry: BoardEntry): Score[] {
  return withLastSetStanding(entry, Date.now()).scores?.all ?? [];
}

function shownPrimaryOf(entry: BoardEntry): Score | undefined {
  return shownScoresOf(entry).find(({ primary }) => primary);
}

function showPrimary(entry: BoardEntry): string {
  const score = shownPrimaryOf(entry);
  const change = (score?.value ?? Number.NaN) - (entry.primaryPrevious ?? Number.NaN);
  const isCurrent = score?.value === score?.valueWithExpired;
  return showScore(score) + (isCurrent && change > 0 ? " ↑" : isCurrent && change < 0 ? " ↓" : "");
}

/** Lists the parts that give the primary score its points. */
function showPoints(entry: BoardEntry): string {
  const parts = primaryOf(entry)?.parts.filter(({ points }) => points) ?? [];
  return parts.map(({ name, points }) => `${name.replaceAll("_", " ")} ${points}`).join(", ");
}

/** The primary score comes first. Where patients have different ones, each total has its label. */
function scoresForPeople(entries: readonly BoardEntry[]): Column<BoardEntry>[] {
  const [shared = "primary", ...more] = new Set(entries.flatMap((entry) => primaryOf(entry)?.name ?? []));
  const isMixed = more.length > 0;
  const others = new Set(
    entries.flatMap(({ scores }) => scores?.all.flatMap(({ name, primary }) => (primary ? [] : name)) ?? []),
  );
  return [
    {
      name: isMixed ? "primary" : shared,
      value: (entry) =>
        joinPresent(
          [
            isMixed && primaryOf(entry)?.label,
            showPrimary(entry),
            shownPrimaryOf(entry)?.risk === Risk.EMERGENCY && "emergency",
          ],
          " ",
        ),
      style: (entry) => riskStyle(enumName(Risk, shownPrimaryOf(entry)?.risk)),
      only: "people",
    },
    { name: "peak", value: ({ primaryPeak }) => primaryPeak, only: "people" },
    ...Array.from(
      others,
      (name): Column<BoardEntry> => ({
        name,
        value: (entry) => showScore(shownScoresOf(entry).find((score) => score.name === name)),
        only: "people",
      }),
    ),
  ];
}

const RELEASED_SCORE_COLUMNS: readonly Column<BoardEntry>[] = [
  totalColumn("news2"),
  { name: "news2_with_expired", value: ({ scores }) => scores?.news2?.totalWithExpired, only: "programs" },
  { name: "news2_complete", value: ({ scores }) => scores?.news2?.complete, only: "programs" },
  { name: "peak", value: ({ news2Peak }) => news2Peak, only: "programs" },
  ...["qsofa", "gcs", "sofa"].map(totalColumn),
];

/** Gives the highest level among the alerts that wait for an answer or, if none does, among those that have paged. */
function highestLevelOf({ alerts }: BoardEntry): string | undefined {
  const waiting = alerts.filter(awaitsAcknowledgement);
  const paged = waiting.length > 0 ? waiting : alerts.filter(({ heldBack }) => !heldBack);
  return enumName(Escalation, Math.max(0, ...paged.map(({ escalation }) => escalation)));
}

function firstRecheckOf({ alerts }: BoardEntry): Alert | undefined {
  const dueAt = ({ recheckDueAt }: Alert): number => dateOf(recheckDueAt)?.getTime() ?? Infinity;
  return alerts.filter(({ recheckDueAt }) => recheckDueAt).sort((a, b) => dueAt(a) - dueAt(b))[0];
}

function remarks(entry: BoardEntry): string {
  const { encounter, nobodyReceiving, alerts } = entry;
  const recheck = firstRecheckOf(entry);
  const first = alerts.find(awaitsAcknowledgement) ?? alerts[0];
  return joinPresent(
    [
      alerts.map(describeNoResponder).find(Boolean),
      nobodyReceiving && "nobody is receiving",
      first && describeWhoHasIt(first),
      recheck && describeFollowUp(recheck, Date.now(), timeOfDay),
      ...alerts.map(({ rule, heldBack }) => Boolean(heldBack) && `${rule} ${describeHold(heldBack)}`),
      remarksOnEncounter(requiredField(encounter)),
    ],
    "; ",
  );
}

const VITALS = {
  RESP_RATE: "resp",
  SPO2: "spo2",
  SYSTOLIC_BP: "sbp",
  HEART_RATE: "pulse",
  TEMPERATURE: "temp",
};

export const entryJson = jsonOf(BoardEntrySchema);
export const NO_PATIENTS = "No patients.";

export function boardListing(
  entries: readonly BoardEntry[],
  definitions: readonly ScoreDefinition[] = [],
): Listing<BoardEntry> {
  const further = furtherScores([...definitions, ...entries.flatMap(({ scores }) => scores?.all ?? [])]);
  return {
    columns: [
      { name: "bed", value: ({ encounter }) => placeOf(requiredField(encounter)), only: "people" },
      { name: "encounter_id", value: ({ encounterId }) => encounterId },
      { name: "ward_id", value: ({ encounter }) => encounter?.wardId, only: "programs" },
      { name: "bed", value: ({ encounter }) => encounter?.bed, only: "programs" },
      ...scoresForPeople(entries),
      ...RELEASED_SCORE_COLUMNS,
      ...Object.entries(VITALS).map(([code, name]) => vitalColumn(name, code)),
      { name: "oldest_vital", value: oldestVitalAt, show: (entry) => showAge(oldestVitalAt(entry)) },
      { name: "next_set", value: ({ nextSetDueAt }) => dateOf(nextSetDueAt), show: showDue },
      {
        name: "severity",
        value: ({ alerts: [worst] }) => worst && severityOf(worst),
        style: ({ alerts: [worst] }) => severityStyle(worst && severityOf(worst)),
      },
      {
        name: "alerts",
        value: ({ alerts }) =>
          alerts.map((alert) => (awaitsAcknowledgement(alert) ? `${alert.rule}!` : alert.rule)).join(" "),
      },
      { name: "level", value: highestLevelOf, only: "people" },
      { name: "points_from", value: showPoints, only: "people" },
      { name: "remarks", value: remarks },
      { name: "primary", value: (entry) => primaryOf(entry)?.name, only: "programs" },
      { name: "primary_peak", value: ({ primaryPeak }) => primaryPeak, only: "programs" },
      { name: "primary_risk", value: (entry) => enumName(Risk, primaryOf(entry)?.risk), only: "programs" },
      { name: "level", value: highestLevelOf, only: "programs" },
      ...further.map(totalColumn),
    ],
    json: entryJson,
    empty: NO_PATIENTS,
  };
}

/** Repeats the service's default order, because `--watch` sorts the board in this process. */
export function worstFirst(a: BoardEntry, b: BoardEntry): number {
  const severity = ({ alerts }: BoardEntry): number => alerts[0]?.severity ?? Severity.UNSPECIFIED;
  const risk = (entry: BoardEntry): number => primaryOf(entry)?.riskWithExpired ?? Risk.UNSPECIFIED;
  const total = (entry: BoardEntry): number => primaryOf(entry)?.valueWithExpired ?? 0;
  return (
    severity(b) - severity(a) ||
    risk(b) - risk(a) ||
    total(b) - total(a) ||
    a.encounterId.localeCompare(b.encounterId)
  );
}
