/** Writes the hospital's report as one HTML file. */
import {
  AwaitedResponse,
  type GetReportResponse,
  type ReportFigures,
  type ReportResponseTimes,
} from "../../client/index.js";
import { enumName, requiredField } from "../api-messages.js";
import { asPercent, decimal, percent, whole } from "../figures.js";
import { type Content, html, type Markup } from "../html/markup.js";
import { folded, headlineCards, page, pairs, table } from "../html/page.js";
import { type Axis, axisOver, barPlot, type Line, linePlot } from "../html/plots.js";
import { counted } from "../terminal.js";
import type { Table } from "../titled-table.js";
import * as tables from "./tables.js";
import { DEFINITIONS, setUpOf } from "./wording.js";

const MAX_RULE_BARS = 12;
const MAX_DATES_ON_AXIS = 7;
const MAX_ROWS_UNFOLDED = 20;

export function reportPage(report: GetReportResponse): string {
  return page(
    "Wardwatch report",
    html`${pairs(setUpOf(report))}
${headlines(report)}
${report.cautions.map((caution) => html`<p class="notice">${caution}</p>`)}
${table(tables.wardsTable(report))}
${dailyPlots(report)}
${folded("Each day", table(tables.daysTable(report)))}
<h2>Observations</h2>
${setBars(report)}
${table(tables.setsTable(report))}
${listed(tables.missingTable(report))}
<h2>Responses</h2>
${responseBars(report)}
${listed(tables.responsesTable(report))}
${listed(tables.unansweredTable(report))}
${listed(tables.reachTable(report))}
${listed(tables.peopleTable(report))}
<h2>Alerts and pages</h2>
${ruleBars(report)}
${listed(tables.rulesTable(report))}
${listed(tables.reasonsTable(report))}
${listed(tables.patientsTable(report))}
${report.silentRules.length > 0 && html`<h2>Silent rules</h2>${listed(tables.silentTable(report))}`}
<h2>Definitions</h2>
${pairs(DEFINITIONS)}`,
  );
}

/** A long table is folded, so that the page can be read from top to bottom. */
function listed<Row>(shown: Table<Row>): Markup {
  const { title, rows } = shown;
  if (rows.length === 0) return html`<p>${title}: none.</p>`;
  return rows.length > MAX_ROWS_UNFOLDED
    ? folded(`${title}: ${counted(rows.length, "row")}`, table(shown))
    : table(shown);
}

function timesOf({ responses }: GetReportResponse, awaited: AwaitedResponse): ReportResponseTimes[] {
  return responses.filter((row) => row.awaited === awaited && !row.severity);
}

function headlines(report: GetReportResponse): Markup {
  const total = requiredField(report.total);
  const times = timesOf(report, AwaitedResponse.ACKNOWLEDGEMENT).find(({ wardId }) => !wardId);
  return headlineCards([
    [
      percent(total.onTimeAndCompleteShare),
      `of ${counted(total.setsDue, "set")} on time and complete; ${whole(total.setsMissed)} missed`,
    ],
    [decimal(total.pagesPerPatientDay, 1), "pages per patient-day"],
    [
      tables.minutes(times?.medianSeconds),
      `to acknowledge, at the median; ${tables.minutes(times?.p90Seconds)} at the 90th percentile; ` +
        `${whole(times?.responded ?? 0)} of ${whole(times?.asked ?? 0)} answered`,
    ],
    [
      counted(total.neverAnswered, "alert"),
      `never answered, ${whole(total.criticalNeverAnswered)} of them critical; ${whole(total.stillUnanswered)} more still unanswered`,
    ],
  ]);
}

function dailyPlots({ days }: GetReportResponse): Content {
  if (days.length < 2) return undefined;
  const step = Math.ceil((days.length - 1) / (MAX_DATES_ON_AXIS - 1));
  const across: Axis = {
    title: "Day",
    ticks: Array.from({ length: Math.ceil((days.length - 1) / step) + 1 }, (_, index) => ({
      at: index * step,
      label: days[index * step]?.date.slice(5) ?? "",
    })),
  };
  const line = (name: string, valueOn: (day: ReportFigures) => number | undefined): Line => ({
    name,
    points: days.flatMap((day, x) => {
      const y = valueOn(day);
      return y === undefined ? [] : { x, y };
    }),
  });
  const pages = line("Pages", (day) => day.pagesPerPatientDay);
  return html`<div class="plots">${[
    linePlot("Sets, each day", across, axisOver("Share of sets due", [0, 1], asPercent), [
      line("On time", (day) => day.onTimeShare),
      line("Complete", (day) => day.completeShare),
    ]),
    linePlot("Pages, each day", across, axisOver("Per patient-day", [0, ...pages.points.map(({ y }) => y)]), [
      pages,
    ]),
  ]}</div>`;
}

function setBars({ wards }: GetReportResponse): Content {
  const groups = wards
    .filter(({ setsDue }) => setsDue > 0)
    .map(({ wardId, onTimeShare, completeShare }) => ({
      name: wardId,
      bars: [onTimeShare, completeShare].map((share, index) => ({
        length: share ?? 0,
        label: percent(share),
        isGrey: index > 0,
      })),
    }));
  return groups.length > 0 && barPlot("Sets on time (upper, blue) and complete (lower, grey)", groups, 1);
}

/** A ward that never responded has no times, and is drawn all the same, since it is the one to look at. */
function responseBars(report: GetReportResponse): Content {
  const { ACKNOWLEDGEMENT, RECHECK, REVIEW } = AwaitedResponse;
  return [ACKNOWLEDGEMENT, RECHECK, REVIEW].map((awaited) => {
    const groups = timesOf(report, awaited)
      .filter(({ wardId }) => wardId)
      .map(({ wardId, medianSeconds, p90Seconds, responded, asked }) => ({
        name: `${wardId} (${whole(responded)} of ${whole(asked)})`,
        bars: [medianSeconds, p90Seconds].map((seconds = 0, index) => ({
          length: seconds,
          label: responded > 0 ? decimal(seconds / 60, 1) : "none",
          isGrey: index > 0,
        })),
      }));
    const caption = `Minutes to ${enumName(AwaitedResponse, awaited)}: median (upper, blue) and 90th percentile (lower, grey)`;
    return groups.length > 0 && barPlot(caption, groups);
  });
}

function ruleBars({ rules }: GetReportResponse): Content {
  const pagesOf = new Map<string, number>();
  for (const { rule, pages } of rules) if (pages > 0) pagesOf.set(rule, (pagesOf.get(rule) ?? 0) + pages);
  const groups = [...pagesOf]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_RULE_BARS)
    .map(([name, pages]) => ({ name, bars: [{ length: pages, label: whole(pages) }] }));
  return groups.length > 0 && barPlot("The rules that paged most", groups);
}
