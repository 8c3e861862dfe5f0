/** The report's tables, for the terminal, CSV and HTML alike. */
import type { Result, SweepPoint } from "../../../backtest/backtest.js";
import type { PageKind, Rate } from "../../../backtest/burden.js";
import type { Detection } from "../../../backtest/detection.js";
import type { AffectedPatient } from "../../../backtest/lost-alerts.js";
import type { MissedPatient } from "../../../backtest/missed.js";
import type { Roc } from "../../../backtest/roc.js";
import type { SilentRule } from "../../../backtest/silent.js";
import { decimal, percent, whole } from "../../figures.js";
import type { Column } from "../../output.js";
import { utcTime } from "../../times.js";
import { figure, lengthColumns, type Table } from "../../titled-table.js";
import { type ChangedSetting, change, type Report, type Side, sidesOf } from "./wording.js";

export interface BurdenRow extends Partial<PageKind> {
  readonly wardId?: string;
  readonly patientDays: number;
  readonly before: Rate;
  readonly after: Rate;
}

function burdenRow(
  { findings }: Report,
  of: Omit<BurdenRow, Side>,
  pick: (result: Result) => Rate | undefined,
): BurdenRow {
  const none = { notifications: 0, perPatientDay: of.patientDays > 0 ? 0 : undefined };
  return {
    ...of,
    before: pick(findings.before) ?? none,
    after: pick(findings.after ?? findings.before) ?? none,
  };
}

function rulesOf(report: Report): string[] {
  return [...new Set(sidesOf(report).flatMap(([, { byRule }]) => byRule.map(({ rule }) => rule)))];
}

function rateColumns({ findings }: Report): Column<BurdenRow>[] {
  const count = (name: string, side: Side): Column<BurdenRow> =>
    figure(name, (row) => row[side].notifications, whole);
  const rate = (name: string, side: Side): Column<BurdenRow> =>
    figure(name, (row) => row[side].perPatientDay, decimal);
  if (!findings.after) return [count("notifications", "before"), rate("per_patient_day", "before")];
  return [
    count("count_before", "before"),
    count("count_after", "after"),
    rate("rate_before", "before"),
    rate("rate_after", "after"),
    {
      name: "change",
      value: ({ before, after }) => change(before.notifications, after.notifications),
      only: "people",
    },
  ];
}

const RULE: Column<BurdenRow> = { name: "rule", value: ({ rule }) => rule };
const WARD: Column<BurdenRow> = { name: "ward_id", value: ({ wardId }) => wardId };
const PATIENT_DAYS = figure<BurdenRow>(
  "patient_days",
  (row) => row.patientDays,
  (days) => decimal(days, 1),
);

export function ruleRows(report: Report): BurdenRow[] {
  const { patientDays } = report.findings.before;
  return rulesOf(report).map((rule) =>
    burdenRow(report, { rule, patientDays }, ({ byRule }) => byRule.find((each) => each.rule === rule)),
  );
}

export function rulesTable(report: Report): Table<BurdenRow> {
  const { patientDays } = report.findings.before;
  const totals = [
    burdenRow(report, { rule: "all", patientDays }, (result) => result),
    burdenRow(report, { rule: "all critical", patientDays }, ({ critical }) => critical),
  ];
  return {
    title: "Notifications per patient-day, by rule",
    columns: [RULE, ...rateColumns(report)],
    rows: [...totals, ...ruleRows(report)],
  };
}

/** It has a row for each combination of the fields that either policy has. */
function breakdownTable(
  report: Report,
  by: string,
  fields: readonly (keyof PageKind)[],
  ratesOf: (result: Result) => readonly (Partial<PageKind> & Rate)[],
): Table<BurdenRow> {
  const { patientDays } = report.findings.before;
  const keyOf = (kind: Partial<PageKind>): string => JSON.stringify(fields.map((field) => kind[field]));
  const kinds = new Map(
    sidesOf(report).flatMap(([, result]) => ratesOf(result).map((kind) => [keyOf(kind), kind] as const)),
  );
  return {
    title: `Notifications per patient-day, by ${by}`,
    columns: [
      ...fields.map((name): Column<BurdenRow> => ({ name, value: (row) => row[name] })),
      ...rateColumns(report),
    ],
    rows: Array.from(kinds, ([key, { rule, level, reason }]) =>
      burdenRow(report, { rule, level, reason, patientDays }, (result) =>
        ratesOf(result).find((kind) => keyOf(kind) === key),
      ),
    ),
  };
}

export function levelsTable(report: Report): Table<BurdenRow> {
  return breakdownTable(report, "level", ["level"], ({ byLevel }) => byLevel);
}

export function reasonsTable(report: Report): Table<BurdenRow> {
  return breakdownTable(report, "reason", ["reason"], ({ byReason }) => byReason);
}

export function pagesTable(report: Report): Table<BurdenRow> {
  return breakdownTable(
    report,
    "rule, level and reason",
    ["rule", "level", "reason"],
    (result) => result.byRuleLevelAndReason,
  );
}

function wardRows(report: Report): BurdenRow[] {
  const days = sidesOf(report).flatMap(([, { byWard }]) =>
    byWard.map((ward) => [ward.wardId, ward.patientDays] as const),
  );
  return Array.from(new Map(days), ([wardId, patientDays]) =>
    burdenRow(report, { wardId, patientDays }, ({ byWard }) => byWard.find((ward) => ward.wardId === wardId)),
  );
}

export function wardsTable(report: Report): Table<BurdenRow> {
  const columns = [WARD, PATIENT_DAYS, ...rateColumns(report)];
  return { title: "Notifications per patient-day, by ward", columns, rows: wardRows(report) };
}

export function burdenTable(report: Report): Table<BurdenRow> {
  const rules = rulesOf(report);
  const rows = wardRows(report).flatMap(({ wardId, patientDays }) =>
    rules.map((rule) =>
      burdenRow(report, { wardId, rule, patientDays }, ({ byWard }) =>
        byWard.find((ward) => ward.wardId === wardId)?.byRule.find((each) => each.rule === rule),
      ),
    ),
  );
  return {
    title: "Notifications per patient-day, by ward and rule",
    columns: [WARD, RULE, PATIENT_DAYS, ...rateColumns(report)],
    rows: rows.filter(({ before, after }) => before.notifications + after.notifications > 0),
  };
}

export function patientsTable({ findings: { affected = [] } }: Report): Table<AffectedPatient> {
  const counts = (["lost", "later", "critical", "uncovered"] as const).map(
    (name): Column<AffectedPatient> => figure(name, (row) => row[name], whole),
  );
  return {
    title: "Patients whose alerts would be lost or later",
    columns: [
      { name: "encounter_id", value: ({ encounterId }) => encounterId },
      { name: "patient_id", value: ({ patientId }) => patientId },
      ...counts,
      ...lengthColumns<AffectedPatient>("longest_delay", ({ longestDelayMs }) => longestDelayMs),
      { name: "rules", value: ({ alerts }) => [...new Set(alerts.map(({ rule }) => rule))].join(" ") },
    ],
    rows: affected,
    empty: "None.",
  };
}

export function differencesTable({ differences = [], file, plan }: Report): Table<ChangedSetting> {
  const isAgainstLive = file === undefined && plan.policy === undefined;
  const value = (name: Side): Column<ChangedSetting> => ({
    name,
    value: (row) => row[name],
    show: (row) => (row.inherited === name ? `${row[name]} (inherited)` : (row[name] ?? "not set")),
  });
  return {
    title: isAgainstLive
      ? "Settings that differ from the last revision that was live"
      : "Settings that differ",
    columns: [{ name: "setting", value: ({ setting }) => setting }, value("before"), value("after")],
    rows: differences,
    empty: "None.",
  };
}

export function missedTable(report: Report): Table<MissedPatient> {
  const warned = sidesOf(report).map(
    ([side]): Column<MissedPatient> => ({
      name: report.findings.after ? side : "warned",
      value: (row) => row[side],
    }),
  );
  return {
    title: "Patients with the outcome who were missed, or had no critical warning",
    columns: [
      { name: "encounter_id", value: ({ encounterId }) => encounterId },
      { name: "patient_id", value: ({ patientId }) => patientId },
      { name: "outcome_at", value: ({ outcomeAt }) => utcTime(outcomeAt) },
      ...warned,
    ],
    rows: report.findings.missed ?? [],
    empty: "None.",
  };
}

type DetectionRow = Detection & { readonly policy: Side; readonly alerts: string };

export function outcomesTable(report: Report): Table<DetectionRow> {
  const rowsOf = (alerts: "any" | "critical"): DetectionRow[] =>
    sidesOf(report).flatMap(([policy, { prediction }]) =>
      prediction ? { policy, alerts, ...prediction[`${alerts}Alert`] } : [],
    );
  return {
    title: "Warning of the outcome",
    columns: [
      { name: "alerts", value: ({ alerts }) => alerts },
      { name: "policy", value: ({ policy }) => policy, only: report.findings.after ? undefined : "programs" },
      figure("caught", (row) => row.truePositives, whole),
      figure("missed", (row) => row.falseNegatives, whole),
      figure("sensitivity", (row) => row.sensitivity, percent),
      figure("specificity", (row) => row.specificity, percent),
      figure("ppv", (row) => row.positivePredictiveValue, percent),
      figure("notification_ppv", (row) => row.notificationPredictiveValue, percent),
      ...lengthColumns<DetectionRow>("median_lead", ({ leadTime }) => leadTime?.medianMs),
    ],
    rows: [...rowsOf("any"), ...rowsOf("critical")],
  };
}

/** A score that only one of the policies has lacks the other side. */
export type ScoreRow = { readonly name: string } & { readonly [Key in Side]: Roc | undefined };

export function scoresTable(report: Report): Table<ScoreRow> {
  const [before, after] = sidesOf(report).map(([, { prediction }]) => prediction?.scores);
  const names = new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])]);
  const aurocs = sidesOf(report).map(([side]) =>
    figure<ScoreRow>(
      report.findings.after ? `auroc_${side}` : "auroc",
      (row) => row[side]?.auroc,
      (area) => decimal(area, 3),
    ),
  );
  return {
    title: "Scores against the outcome",
    columns: [
      { name: "score", value: ({ name }) => name, show: (row) => (row.after ?? row.before)?.label },
      ...aurocs,
      figure("never_scored", (row) => (row.before ?? row.after)?.withoutTotal, whole),
    ],
    rows: Array.from(names, (name) => ({ name, before: before?.get(name), after: after?.get(name) })),
  };
}

type SilentRow = SilentRule & { readonly policy: Side };

export function silentTable(report: Report): Table<SilentRow> {
  const ofOutcomes: Column<SilentRow>[] = [
    figure("sensitivity", ({ detection }) => detection?.sensitivity, percent),
    figure("specificity", ({ detection }) => detection?.specificity, percent),
    figure("ppv", ({ detection }) => detection?.positivePredictiveValue, percent),
    ...lengthColumns<SilentRow>("median_lead", ({ detection }) => detection?.leadTime?.medianMs),
  ];
  return {
    title: "Silent rules, and what they would have done if they were on",
    columns: [
      { name: "rule", value: ({ rule }) => rule },
      { name: "policy", value: ({ policy }) => policy, only: report.findings.after ? undefined : "programs" },
      figure("encounters", (row) => row.encounters, whole),
      figure("silent_alerts", (row) => row.alerts, whole),
      figure("would_notify", (row) => row.notifications, whole),
      figure("per_patient_day", (row) => row.perPatientDay, decimal),
      ...(report.findings.labelling ? ofOutcomes : []),
    ],
    rows: sidesOf(report).flatMap(([policy, { silent }]) => silent.map((rule) => ({ policy, ...rule }))),
    empty: "No silent rule had an alert.",
  };
}

export function sweepTable({ findings: { sweep, labelling, after } }: Report): Table<SweepPoint> {
  const ofOutcomes: Column<SweepPoint>[] = [
    figure("sensitivity", ({ prediction }) => prediction?.anyAlert.sensitivity, percent),
    figure("ppv", ({ prediction }) => prediction?.anyAlert.positivePredictiveValue, percent),
    figure("critical_sensitivity", ({ prediction }) => prediction?.criticalAlert.sensitivity, percent),
  ];
  const silentRules = [...new Set(sweep?.points.flatMap(({ silent }) => silent.map(({ rule }) => rule)))];
  const ofSilentRule = (name: string): Column<SweepPoint>[] => {
    const ruleAt = ({ silent }: SweepPoint): SilentRule | undefined =>
      silent.find(({ rule }) => rule === name);
    const rate = figure<SweepPoint>(
      `silent_${name}_per_patient_day`,
      (point) => ruleAt(point)?.perPatientDay ?? 0,
      decimal,
    );
    const sensitivity = figure<SweepPoint>(
      `silent_${name}_sensitivity`,
      (point) => ruleAt(point)?.detection?.sensitivity,
      percent,
    );
    return labelling ? [rate, sensitivity] : [rate];
  };
  return {
    title: `Sweep of ${sweep?.setting}${after ? ", in the proposed policy" : ""}`,
    columns: [
      { name: "value", value: ({ value }) => value ?? "null" },
      figure("per_patient_day", (point) => point.perPatientDay, decimal),
      figure("critical_per_patient_day", (point) => point.critical.perPatientDay, decimal),
      ...(labelling ? ofOutcomes : []),
      ...silentRules.flatMap(ofSilentRule),
    ],
    rows: sweep?.points ?? [],
  };
}
