import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { DAY_MS, MINUTE_MS } from "../../src/clinical/time.js";
import { now, serviceNow } from "../live/clock.js";
import { definitions } from "../live/definitions.js";
import { useFetched } from "../live/fetched.js";
import { mayAct } from "../live/session.js";
import { status } from "../live/watch.js";
import { dayAndTime, PrintButton, usePrintout } from "../print/printout.js";
import { count } from "../show/words.js";
import { Charts } from "./charts.js";
import { gridsOf } from "./grid-columns.js";
import { GridKey } from "./grid-table.js";
import { fetchHistory, PERIODS } from "./history.js";
import { PatientPrintout } from "./patient-printout.js";
import { SetGrid } from "./set-grid.js";
import { Timeline } from "./timeline.js";

/** The version of a record does not follow a monitor's readings or the delivery of pages, so time brings those. */
const REFRESH_MS = MINUTE_MS;
const WHOLE_STAY_REFRESH_MS = 10 * MINUTE_MS;
const CHANGING = "The record was changing as this was printed, so the newest entries may be missing.";

/** The sets, charts and timeline of one period, which are also what the page prints. */
export function PatientRecord({ entry }: { entry: BoardEntry }): JSX.Element {
  const spanMs = useSignal(DAY_MS);
  const refreshes = Math.floor(now.value / (spanMs.value === Infinity ? WHOLE_STAY_REFRESH_MS : REFRESH_MS));
  const { value, failed } = useFetched(async (signal) => {
    const asked = { spanMs: spanMs.value, version: entry.recordVersion, at: serviceNow() };
    return { ...asked, history: await fetchHistory(entry, asked.spanMs, signal) };
  }, [spanMs.value, entry.recordVersion, status.value === "live", refreshes].join());
  // A ward needs the chart most, to read or to print, just after the service has gone down.
  const last = useRef(value);
  last.current = value ?? last.current;
  // Another period's record must not pass for that of the one which is chosen.
  const shown = last.current?.spanMs === spanMs.value ? last.current : undefined;
  const history = shown?.history;
  const outdated =
    failed && shown && `The record is out of reach. It is shown as it stood at ${dayAndTime(shown.at)}.`;
  const isBehind = shown?.version !== entry.recordVersion;
  const grids = useMemo(() => history && gridsOf(entry, history), [history, definitions.value]);
  usePrintout(() => (
    <PatientPrintout entry={entry} history={history} warning={outdated || (isBehind && CHANGING)} />
  ));

  const trouble = failed instanceof RangeError ? failed.message : "The record is out of reach. Trying again.";
  const absent = <p class={failed ? "problem" : "hint"}>{failed ? trouble : "Loading…"}</p>;
  return (
    <div class="column record">
      <section class="card">
        <div class="card-top">
          <h3>Observations</h3>
          <fieldset class="periods">
            <legend class="unseen">Period of the sets, the charts and the timeline</legend>
            {Object.entries(PERIODS).map(([label, periodMs]) => (
              <button
                key={label}
                type="button"
                aria-pressed={spanMs.value === periodMs}
                onClick={() => {
                  spanMs.value = periodMs;
                }}
              >
                {label}
              </button>
            ))}
          </fieldset>
          <PrintButton disabled={!history && !failed} />
        </div>
        {outdated && <p class="problem">{outdated}</p>}
        {!grids && absent}
        {grids?.sets.columns.length === 0 && <p class="hint">No sets were taken in this period.</p>}
        {grids?.sets.columns[0] && (
          <>
            <SetGrid entry={entry} grid={grids.sets} label="Sets of observations" />
            <GridKey />
            <p class="hint">
              {count(grids.sets.columns.length, "set")} in this period. The newest is on the right.
            </p>
          </>
        )}
        {grids?.results.columns[0] && (
          <>
            <h4>Results and other entries</h4>
            <SetGrid entry={entry} grid={grids.results} label="Results and other entries" />
          </>
        )}
        {history?.charted[0] && mayAct(entry) && (
          <p class="hint">Select a reading to correct or withdraw it.</p>
        )}
      </section>
      <section class="card">
        <h3>Charts</h3>
        {history ? <Charts entry={entry} history={history} /> : absent}
      </section>
      <section class="card">
        <h3>Timeline</h3>
        {history ? <Timeline history={history} /> : absent}
      </section>
    </div>
  );
}
