/** These tables count notifications, by rule, level, reason and ward. */
import type { Result } from "../../../backtest/backtest.js";
import type { PageKind, Rate } from "../../../backtest/burden.js";
import { decimal, whole } from "../../figures.js";
import type { Column } from "../../output.js";
import { figure, type Table } from "../../titled-table.js";
import { change, type Report, type Side, sidesOf } from "./wording.js";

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
