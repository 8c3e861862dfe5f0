/** These tables say what differs between two policies, and how well each warns of an outcome. */
import type { SweepPoint } from "../../../backtest/backtest.js";
import type { Detection } from "../../../backtest/detection.js";
import type { AffectedPatient } from "../../../backtest/lost-alerts.js";
import type { MissedPatient } from "../../../backtest/missed.js";
import type { Roc } from "../../../backtest/roc.js";
import type { SilentRule } from "../../../backtest/silent.js";
import { decimal, percent, whole } from "../../figures.js";
import type { Column } from "../../output.js";
import { utcTime } from "../../times.js";
import { figure, lengthColumns, type Table } from "../../titled-table.js";
import { type ChangedSetting, type Report, type Side, sidesOf } from "./wording.js";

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
