/** Writes the backtest's report as one HTML file. */

import { isDeepStrictEqual } from "node:util";
import type { Result, SweepPoint } from "../../../backtest/backtest.js";
import type { AffectedPatient, LostOrDelayedAlert } from "../../../backtest/lost-alerts.js";
import { wasMissed } from "../../../backtest/missed.js";
import type { Roc } from "../../../backtest/roc.js";
import { asPercent, decimal, duration, percent } from "../../figures.js";
import { html, type Markup } from "../../html/markup.js";
import { folded, headlineCards, page, pairs, table } from "../../html/page.js";
import { axisOver, barPlot, type Line, linePlot } from "../../html/plots.js";
import { counted } from "../../terminal.js";
import { utcTime } from "../../times.js";
import * as burden from "./burden-tables.js";
import * as tables from "./tables.js";
import {
  cautionsOf,
  definitionsOf,
  hasSilentAlerts,
  type Report,
  setUpOf,
  sidesOf,
  verdictOf,
} from "./wording.js";

const PATIENTS_UNFOLDED = 15;
const MAX_BARS = 12;
/** A longer list makes a browser slow. Every patient is still named, and the JSON has every alert. */
const MAX_ALERTS_LISTED = 5000;

/** The page has this many styles of line. */
const CURVES_PER_PLOT = 4;

export function reportPage(report: Report): string {
  const { after, affected, sweep, fidelity, before } = report.findings;
  return page(
    "Wardwatch backtest",
    html`${pairs(setUpOf(report))}
${headlines(report)}
${fidelity && html`<p class="notice ${fidelity.same ? "same" : "different"}">${verdictOf(fidelity)}</p>`}
${cautionsOf(report).map((caution) => html`<p class="notice">${caution}</p>`)}
${report.differences && differencesSection(report)}
<h2>Burden</h2>
${Boolean(before.perPatientDay || after?.perPatientDay) && burdenBars(burden.ruleRows(report), after !== undefined)}
${table(burden.rulesTable(report))}
${table(burden.levelsTable(report))}
${table(burden.reasonsTable(report))}
${folded("Each rule by level and reason", table(burden.pagesTable(report)))}
${table(burden.wardsTable(report))}
${before.byWard.length > 1 && folded("Each ward by rule", table(burden.burdenTable(report)))}
${affected && lostAlertsSection(report, affected)}
${before.prediction && outcomesSection(report)}
${hasSilentAlerts(report) && html`<h2>Silent rules</h2>${table(tables.silentTable(report))}`}
${sweep && html`<h2>Sweep</h2><div class="plots">${sweepPlots(sweep.setting, sweep.points)}</div>${table(tables.sweepTable(report))}`}
<h2>Definitions</h2>
${pairs(definitionsOf(report))}`,
  );
}

function headlines(report: Report): Markup {
  const { before, affected } = report.findings;
  const both = (show: (result: Result) => string): string =>
    sidesOf(report)
      .map(([, result]) => show(result))
      .join(" → ");
  const critical = affected?.filter((patient) => patient.critical > 0).length;
  const cards = [
    [both(({ perPatientDay }) => decimal(perPatientDay, 1)), "notifications per patient-day"],
    [both((result) => decimal(result.critical.perPatientDay, 1)), "of them critical"],
    affected && [
      counted(affected.length, "patient"),
      `with an alert lost or later; ${decimal(critical, 0)} with a critical one`,
    ],
    before.prediction && [
      both(({ prediction }) => percent(prediction?.anyAlert.sensitivity)),
      `of outcomes warned of; ${both(({ prediction }) => percent(prediction?.criticalAlert.sensitivity))} by a critical alert`,
    ],
  ];
  return headlineCards(cards);
}

/** Draws the rules that page most, with the proposed policy's bar under the current one's. */
function burdenBars(rows: readonly burden.BurdenRow[], hasAfter: boolean): Markup {
  const sides = hasAfter ? (["before", "after"] as const) : (["before"] as const);
  const largest = (row: burden.BurdenRow): number =>
    Math.max(...sides.map((side) => row[side].perPatientDay ?? 0));
  const shown = rows.toSorted((a, b) => largest(b) - largest(a)).slice(0, MAX_BARS);
  return barPlot(
    `The rules that page most, per patient-day${hasAfter ? ": before (upper, grey) and after (lower, blue)" : ""}`,
    shown.map((row) => ({
      name: row.rule ?? "",
      bars: sides.map((side) => ({
        length: row[side].perPatientDay ?? 0,
        label: decimal(row[side].perPatientDay),
        isGrey: hasAfter && side === "before",
      })),
    })),
  );
}

function lostAlertsSection(report: Report, affected: readonly AffectedPatient[]): Markup {
  if (affected.length === 0)
    return html`<h2>Lost and later alerts</h2><p>No alert would be lost or later.</p>`;
  const patients = tables.patientsTable(report);
  const rest = affected.slice(PATIENTS_UNFOLDED);
  const all = affected.flatMap(({ encounterId, alerts }) =>
    alerts.map((alert) => ({ encounterId, ...alert })),
  );
  const alerts = table<LostOrDelayedAlert & { encounterId: string }>({
    title: all.length > MAX_ALERTS_LISTED ? `The first ${counted(MAX_ALERTS_LISTED, "alert")}` : "Each alert",
    columns: [
      { name: "encounter_id", value: ({ encounterId }) => encounterId },
      { name: "at", value: ({ at }) => utcTime(at) },
      { name: "severity", value: ({ severity }) => severity },
      {
        name: "after",
        value: ({ delayMs, covered }) =>
          `${delayMs ? `${duration(delayMs)} later` : "lost"}${covered ? "" : ", uncovered"}`,
      },
      { name: "message", value: ({ message }) => message },
    ],
    rows: all.slice(0, MAX_ALERTS_LISTED),
  });
  return html`<h2>Lost and later alerts</h2>
${table({ ...patients, title: `${patients.title}, the most serious first`, rows: affected.slice(0, PATIENTS_UNFOLDED) })}
${rest.length > 0 && folded(counted(rest.length, "more patient"), table({ ...patients, rows: rest }))}
${folded(`${counted(all.length, "alert")}, one by one`, alerts)}`;
}

function differencesSection(report: Report): Markup {
  const settings = tables.differencesTable(report);
  return html`<h2>What differs</h2>${settings.rows.length > 0 ? table(settings) : html`<p>The two policies have the same settings.</p>`}`;
}

function missedSection(report: Report): Markup {
  const patients = tables.missedTable(report);
  const missed = patients.rows.filter(wasMissed);
  const rest = patients.rows.filter((patient) => !wasMissed(patient));
  return html`<h2>Missed patients</h2>
${missed.length > 0 ? table({ ...patients, title: "Patients with the outcome who had no warning in time", rows: missed }) : html`<p>Every outcome was warned of.</p>`}
${rest.length > 0 && folded(`${counted(rest.length, "more patient")} with no critical warning`, table({ ...patients, title: "Patients with the outcome who had no critical warning in time", rows: rest }))}`;
}

/** A score has two curves only if the proposed policy changes it. */
function curvesOf({ before, after }: tables.ScoreRow): Roc[] {
  if (before && after && !isDeepStrictEqual(before.points, after.points))
    return [
      { ...before, label: `${before.label}, before` },
      { ...after, label: `${after.label}, after` },
    ];
  return [after ?? before ?? []].flat();
}

/** Only a plot's first curve has its totals marked, so that the marks can be read. */
function rocLine({ label, auroc, points }: Roc, index: number): Line {
  return {
    name: `${label} ${decimal(auroc, 3)}`,
    points: [
      { x: 0, y: 0 },
      ...points.map(({ total, sensitivity, specificity }) => ({
        x: 1 - specificity,
        y: sensitivity,
        label: index === 0 && specificity > 0.05 && specificity < 0.95 ? String(total) : undefined,
      })),
    ],
  };
}

function outcomesSection(report: Report): Markup {
  const scores = tables.scoresTable(report);
  const curves = scores.rows.flatMap(curvesOf).filter(({ auroc }) => auroc !== undefined);
  const [across, up] = [
    axisOver("1 - specificity", [0, 1], asPercent),
    axisOver("Sensitivity", [0, 1], asPercent),
  ];
  const plots: Markup[] = [];
  while (curves.length > 0)
    plots.push(
      linePlot(
        "Worst total against the outcome",
        across,
        up,
        curves.splice(0, CURVES_PER_PLOT).map(rocLine),
        true,
      ),
    );
  return html`<h2>Outcomes</h2>${table(tables.outcomesTable(report))}
<div class="plots">${plots}${table(scores)}</div>
${missedSection(report)}`;
}

function withMargin(share: number): number[] {
  return [Math.max(share - 0.01, 0), Math.min(share + 0.01, 1)];
}

/** Plots burden against sensitivity, or against the setting itself if there are no outcomes. */
function sweepPlots(setting: string, points: readonly SweepPoint[]): Markup[] {
  const kinds = [
    { name: "Any alert", rate: (point: SweepPoint) => point.perPatientDay, detection: "anyAlert" },
    {
      name: "Critical alerts",
      rate: (point: SweepPoint) => point.critical.perPatientDay,
      detection: "criticalAlert",
    },
  ] as const;
  const rateTitle = "Notifications per patient-day";
  return kinds.map(({ name, rate, detection }) => {
    const rates = points.map((point) => rate(point) ?? 0);
    const shares = points.flatMap(({ prediction }) => prediction?.[detection].sensitivity ?? []);
    const labels = points.map(({ value }) => String(value));
    const lineOf = (xs: readonly number[], ys: readonly number[]): Line[] => [
      {
        name: setting,
        points: labels.map((label, index) => ({ x: xs[index] ?? 0, y: ys[index] ?? 0, label })),
      },
    ];
    if (shares.length > 0)
      return linePlot(
        name,
        axisOver(rateTitle, rates),
        axisOver("Sensitivity", shares.flatMap(withMargin), asPercent),
        lineOf(rates, shares),
      );
    const across = { title: "Value", ticks: labels.map((_, at) => ({ at, label: "" })) };
    return linePlot(name, across, axisOver(rateTitle, [0, ...rates]), lineOf([...labels.keys()], rates));
  });
}
