import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { describePlace } from "../care/stay-words.js";
import { describeBirth, PatientSummary } from "../handover/patient-summary.js";
import { dayAndTime, Paper } from "../print/printout.js";
import { patientName, patientNumber } from "../show/words.js";
import { Charts } from "./charts.js";
import { type Grid, gridsOf } from "./grid-columns.js";
import { GridKey, GridTable } from "./grid-table.js";
import type { History } from "./history.js";
import { Timeline } from "./timeline.js";

/** This many fit across both A4 and Letter. */
const COLUMNS_PER_TABLE = 8;
const NOT_LOADED = "Incomplete: the sets, charts and timeline had not loaded. Print this again.";

interface Props {
  readonly entry: BoardEntry;
  readonly history: History | undefined;
  /** Why the history may not be the whole record. */
  readonly warning: string | false;
}

export function PatientPrintout({ entry, history, warning }: Props): JSX.Element {
  const details = [
    patientName(entry) !== patientNumber(entry) && patientNumber(entry),
    describeBirth(entry),
    entry.encounter && describePlace(entry.encounter),
  ];
  return (
    <Paper
      title={patientName(entry)}
      details={details.filter(Boolean).join(" · ")}
      warning={history ? warning : NOT_LOADED}
    >
      <PatientSummary entry={entry} />
      {history && <Record entry={entry} history={history} />}
    </Paper>
  );
}

function Record({ entry, history }: { entry: BoardEntry; history: History }): JSX.Element {
  const { sets, results } = gridsOf(entry, history);
  return (
    <>
      <h2>
        Observations, {dayAndTime(history.since)} to {dayAndTime(history.until)}
      </h2>
      {sets.columns.length > 0 ? <GridKey /> : <p>No sets were taken in this period.</p>}
      <Tables grid={sets} label="Sets of observations" />
      {results.columns.length > 0 && <h2>Results and other entries</h2>}
      <Tables grid={results} label="Results and other entries" />
      <h2>Charts</h2>
      <Charts entry={entry} history={history} onPaper />
      <h2>Timeline, newest first</h2>
      <Timeline history={history} onPaper />
    </>
  );
}

function Tables({ grid, label }: { grid: Grid; label: string }): JSX.Element {
  const parts = Array.from({ length: Math.ceil(grid.columns.length / COLUMNS_PER_TABLE) }, (_, index) =>
    grid.columns.slice(index * COLUMNS_PER_TABLE, (index + 1) * COLUMNS_PER_TABLE),
  );
  return (
    <>
      {parts.map((columns) => (
        <GridTable key={columns[0]?.at} grid={{ ...grid, columns }} label={label} />
      ))}
    </>
  );
}
