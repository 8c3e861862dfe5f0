import { printJson, printRows } from "../../output.js";
import { counted, note, printLine, write } from "../../terminal.js";
import { type AnyTable, anyTable, printPairs, printTable } from "../../titled-table.js";
import type { BacktestFlags, TableName } from "../flags.js";
import * as burden from "./burden-tables.js";
import { reportPage } from "./html-page.js";
import { reportJson } from "./json.js";
import * as tables from "./tables.js";
import {
  acknowledgementOf,
  cautionsOf,
  definitionsOf,
  hasSilentAlerts,
  type Report,
  reviewOf,
  setUpOf,
  verdictOf,
} from "./wording.js";

const TABLES: Readonly<Record<TableName, (report: Report) => AnyTable>> = {
  burden: (report) => anyTable(burden.burdenTable(report)),
  levels: (report) => anyTable(burden.levelsTable(report)),
  reasons: (report) => anyTable(burden.reasonsTable(report)),
  pages: (report) => anyTable(burden.pagesTable(report)),
  differences: (report) => anyTable(tables.differencesTable(report)),
  missed: (report) => anyTable(tables.missedTable(report)),
  patients: (report) => anyTable(tables.patientsTable(report)),
  outcomes: (report) => anyTable(tables.outcomesTable(report)),
  scores: (report) => anyTable(tables.scoresTable(report)),
  silent: (report) => anyTable(tables.silentTable(report)),
  sweep: (report) => anyTable(tables.sweepTable(report)),
};

export async function printReport(report: Report, { format, table, limit }: BacktestFlags): Promise<void> {
  if (format === "json") return printJson(reportJson(report));
  if (format === "html") return write(reportPage(report));
  if (format === "table" && table === undefined) return printForPeople(report, limit);
  const { sweep, fidelity } = report.findings;
  note(`Acknowledgement: ${acknowledgementOf(report)}. Review: ${reviewOf(report)}.`);
  if (fidelity) note(verdictOf(fidelity));
  for (const caution of cautionsOf(report)) note(caution);
  await TABLES[table ?? (sweep ? "sweep" : "burden")](report)((chosen) =>
    printRows(format, chosen, chosen.rows),
  );
}

async function printForPeople(report: Report, limit: number): Promise<void> {
  const { affected, labelling, sweep, fidelity } = report.findings;
  await printPairs(setUpOf(report));
  if (fidelity) await printLine().then(() => printLine(verdictOf(fidelity), fidelity.same ? "green" : "red"));
  if (report.differences) await printTable(tables.differencesTable(report));
  await printTable(burden.rulesTable(report));
  await printTable(burden.levelsTable(report));
  await printTable(burden.reasonsTable(report));
  await printTable(burden.wardsTable(report));
  if (affected) {
    await printTable({ ...tables.patientsTable(report), rows: affected.slice(0, limit) });
    if (affected.length > limit)
      await printLine(
        `And ${counted(affected.length - limit, "more patient")}; --table patients lists them all.`,
      );
  }
  if (labelling) {
    await printTable(tables.outcomesTable(report));
    await printTable(tables.scoresTable(report));
  }
  if (hasSilentAlerts(report)) await printTable(tables.silentTable(report));
  if (sweep) await printTable(tables.sweepTable(report));
  await printLine();
  await printPairs(definitionsOf(report));
  const cautions = cautionsOf(report);
  if (cautions.length > 0) await printLine();
  for (const caution of cautions) await printLine(caution, "yellow");
}
