/** The terminal, CSV and HTML all use these tables of the report. */
import {
  AwaitedResponse,
  Escalation,
  type GetReportResponse,
  PageReason,
  type ReportFigures,
  type ReportMissingInput,
  type ReportPatient,
  type ReportPerson,
  type ReportReach,
  type ReportReason,
  type ReportResponseTimes,
  type ReportRule,
  type ReportSilentRule,
  type ReportUnansweredAlert,
  Severity,
} from "../../client/index.js";
import { dateOf, enumName, requiredField } from "../api-messages.js";
import { decimal, percent, whole } from "../figures.js";
import type { Column } from "../output.js";
import { type AnyTable, anyTable, figure, type Table } from "../titled-table.js";
import type { TableName } from "./flags.js";

/** In CSV, the row of all wards together has an empty `ward_id`, which no real ward can have. */
const WARD: Column<{ wardId: string }> = {
  name: "ward_id",
  value: ({ wardId }) => wardId,
  show: ({ wardId }) => wardId || "(all)",
};

const PATIENT: Column<{ encounterId: string; patientId: string }>[] = [
  { name: "encounter_id", value: ({ encounterId }) => encounterId },
  { name: "patient_id", value: ({ patientId }) => patientId },
];

const RULE: Column<{ rule: string }> = { name: "rule", value: ({ rule }) => rule };

function count<Row>(name: string, value: (row: Row) => number): Column<Row> {
  return figure(name, value, whole);
}

function forPrograms<Row>(column: Column<Row>): Column<Row> {
  return { ...column, only: "programs" };
}

/** People see a percentage, and programs a share from 0 to 1. */
function share<Row>(name: string, value: (row: Row) => number | undefined): Column<Row>[] {
  return [
    { name, value: (row) => percent(value(row)), only: "people" },
    { name: `${name}_share`, value, only: "programs" },
  ];
}

/** Minutes alone would hide the difference between two quick wards. */
export function minutes(seconds: number | undefined): string {
  return seconds === undefined ? "-" : `${decimal(seconds / 60, 1)} min`;
}

function time<Row>(name: string, seconds: (row: Row) => number | undefined, show = minutes): Column<Row>[] {
  return [
    { name, value: (row) => show(seconds(row)), only: "people" },
    { name: `${name}_seconds`, value: seconds, only: "programs" },
  ];
}

const SET_COUNTS: Column<ReportFigures>[] = [
  count("sets_due", (row) => row.setsDue),
  count("sets_on_time", (row) => row.setsOnTime),
  count("sets_late", (row) => row.setsLate),
  count("sets_missed", (row) => row.setsMissed),
  count("sets_complete", (row) => row.setsComplete),
];

const BOTH = share<ReportFigures>("on_time_and_complete", (row) => row.onTimeAndCompleteShare);
const OVERDUE = share<ReportFigures>("overdue", (row) => row.overdueShare);

const FIGURES: Column<ReportFigures>[] = [
  figure(
    "patient_days",
    (row) => row.patientDays,
    (days) => decimal(days, 1),
  ),
  ...SET_COUNTS.map(forPrograms),
  forPrograms(count("sets_on_time_and_complete", (row) => row.setsOnTimeAndComplete)),
  ...share<ReportFigures>("on_time", (row) => row.onTimeShare),
  ...share<ReportFigures>("complete", (row) => row.completeShare),
  ...[...BOTH, ...OVERDUE].filter(({ only }) => only === "programs"),
  count("alerts", (row) => row.alerts),
  count("pages", (row) => row.pages),
  figure(
    "pages_per_patient_day",
    (row) => row.pagesPerPatientDay,
    (rate) => decimal(rate, 1),
  ),
  count("never_answered", (row) => row.neverAnswered),
  forPrograms(count("critical_never_answered", (row) => row.criticalNeverAnswered)),
  count("still_unanswered", (row) => row.stillUnanswered),
];

function wardsAndTotal({ wards, total }: GetReportResponse): ReportFigures[] {
  return wards.length === 1 ? wards : [...wards, requiredField(total)];
}

export function wardsTable(report: GetReportResponse): Table<ReportFigures> {
  return { title: "Wards", columns: [WARD, ...FIGURES], rows: wardsAndTotal(report) };
}

export function setsTable(report: GetReportResponse): Table<ReportFigures> {
  return {
    title: "Sets of observations",
    columns: [WARD, ...SET_COUNTS, ...BOTH, ...OVERDUE],
    rows: wardsAndTotal(report),
  };
}

export function daysTable({ days }: GetReportResponse): Table<ReportFigures> {
  return { title: "Days", columns: [{ name: "date", value: ({ date }) => date }, ...FIGURES], rows: days };
}

export function missingTable({ missingInputs }: GetReportResponse): Table<ReportMissingInput> {
  return {
    title: "What incomplete sets lacked",
    columns: [WARD, { name: "input", value: ({ input }) => input }, count("sets", (row) => row.sets)],
    rows: missingInputs,
  };
}

export function responsesTable({ responses, wards }: GetReportResponse): Table<ReportResponseTimes> {
  const severityOf = ({ severity }: ReportResponseTimes): string | undefined => enumName(Severity, severity);
  return {
    title: "Time to respond",
    columns: [
      WARD,
      { name: "awaited", value: ({ awaited }) => enumName(AwaitedResponse, awaited) },
      { name: "severity", value: severityOf, show: (row) => severityOf(row) ?? "(any)" },
      count("asked", (row) => row.asked),
      count("responded", (row) => row.responded),
      ...time<ReportResponseTimes>("median", (row) => row.medianSeconds),
      ...time<ReportResponseTimes>("p90", (row) => row.p90Seconds),
      count("other_response", (row) => row.otherResponse),
      count("no_response", (row) => row.noResponse),
      count("waiting", (row) => row.waiting),
    ],
    rows: wards.length === 1 ? responses.filter(({ wardId }) => wardId) : responses,
  };
}

const ANSWERS: Column<ReportReach | ReportPerson>[] = [
  count("accepted", (row) => row.accepted),
  count("declined", (row) => row.declined),
  count("acknowledged", (row) => row.acknowledged),
];

function showSeconds(seconds: number | undefined): string {
  return seconds === undefined ? "-" : `${decimal(seconds, 1)} s`;
}

export function reachTable({ reach, wards }: GetReportResponse): Table<ReportReach> {
  return {
    title: "What became of pages",
    columns: [
      WARD,
      count("pages", (row) => row.pages),
      count("named", (row) => row.named),
      count("no_responder", (row) => row.noResponder),
      count("delivered", (row) => row.delivered),
      count("refused", (row) => row.refused),
      ...time<ReportReach>("median_delivery", (row) => row.medianDeliverySeconds, showSeconds),
      ...time<ReportReach>("p90_delivery", (row) => row.p90DeliverySeconds, showSeconds),
      ...ANSWERS,
      count("on_behalf", (row) => row.onBehalf),
    ],
    rows: wards.length === 1 ? reach.filter(({ wardId }) => wardId) : reach,
  };
}

export function peopleTable({ people }: GetReportResponse): Table<ReportPerson> {
  return {
    title: "People who were paged most",
    columns: [
      WARD,
      { name: "person_id", value: ({ personId }) => personId },
      { name: "name", value: ({ name }) => name },
      count("pages", (row) => row.pages),
      ...ANSWERS,
    ],
    rows: people,
  };
}

export function rulesTable({ rules }: GetReportResponse): Table<ReportRule> {
  return {
    title: "Alerts and pages, by rule and level",
    columns: [
      WARD,
      RULE,
      { name: "level", value: ({ level }) => enumName(Escalation, level) },
      count("alerts", (row) => row.alerts),
      count("pages", (row) => row.pages),
      count("never_answered", (row) => row.neverAnswered),
    ],
    rows: rules,
  };
}

export function reasonsTable({ reasons }: GetReportResponse): Table<ReportReason> {
  return {
    title: "Why pages were sent",
    columns: [
      WARD,
      { name: "reason", value: ({ reason }) => enumName(PageReason, reason) ?? "unknown" },
      count("pages", (row) => row.pages),
    ],
    rows: reasons,
  };
}

export function unansweredTable({
  unansweredAlerts,
  total,
}: GetReportResponse): Table<ReportUnansweredAlert> {
  const all = total?.neverAnswered ?? 0;
  return {
    title: `Alerts never answered${all > unansweredAlerts.length ? ` (${whole(unansweredAlerts.length)} of ${whole(all)})` : ""}`,
    columns: [
      WARD,
      { name: "paged_at", value: ({ pagedAt }) => dateOf(pagedAt) },
      ...PATIENT,
      RULE,
      { name: "severity", value: ({ severity }) => enumName(Severity, severity) },
      { name: "alert_id", value: ({ alertId }) => alertId },
    ],
    rows: unansweredAlerts,
  };
}

export function patientsTable({ patients }: GetReportResponse): Table<ReportPatient> {
  return {
    title: "Patients who paged most",
    columns: [
      WARD,
      ...PATIENT,
      count("pages", (row) => row.pages),
      { name: "top_rule", value: ({ topRule }) => topRule },
    ],
    rows: patients,
  };
}

export function silentTable({ silentRules }: GetReportResponse): Table<ReportSilentRule> {
  return {
    title: "What silent rules would have done",
    columns: [
      WARD,
      RULE,
      count("alerts", (row) => row.alerts),
      count("critical_alerts", (row) => row.criticalAlerts),
      count("patients", (row) => row.patients),
      count("least_pages", (row) => row.leastPages),
      count("alerts_alone", (row) => row.alertsAlone),
    ],
    rows: silentRules,
  };
}

export const TABLES: Readonly<Record<TableName, (report: GetReportResponse) => AnyTable>> = {
  wards: (report) => anyTable(wardsTable(report)),
  sets: (report) => anyTable(setsTable(report)),
  missing: (report) => anyTable(missingTable(report)),
  responses: (report) => anyTable(responsesTable(report)),
  reach: (report) => anyTable(reachTable(report)),
  people: (report) => anyTable(peopleTable(report)),
  rules: (report) => anyTable(rulesTable(report)),
  reasons: (report) => anyTable(reasonsTable(report)),
  unanswered: (report) => anyTable(unansweredTable(report)),
  patients: (report) => anyTable(patientsTable(report)),
  silent: (report) => anyTable(silentTable(report)),
  days: (report) => anyTable(daysTable(report)),
};
