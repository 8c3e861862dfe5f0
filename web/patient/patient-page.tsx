import { Code } from "@connectrpc/connect";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { withLastSetStanding } from "../../src/client/display/scores.js";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../src/clinical/time.js";
import { encounters, hasCode } from "../live/api.js";
import { now } from "../live/clock.js";
import { useDefinitionsOf } from "../live/definitions.js";
import { useFetched } from "../live/fetched.js";
import { linkTo, wardId } from "../live/route.js";
import { loaded, patients } from "../live/ward.js";
import { status } from "../live/watch.js";
import { toMs } from "../show/words.js";
import { Charts } from "./charts.js";
import { fetchHistory } from "./history.js";
import { OpenAlerts } from "./open-alerts.js";
import { PatientHeading } from "./patient-heading.js";
import { ScoreReasons } from "./score-reasons.js";
import { Timeline } from "./timeline.js";

const PERIODS = { "4 hours": 4 * HOUR_MS, "24 hours": DAY_MS, "3 days": 3 * DAY_MS };
const OFF_BOARD_REFRESH_MS = 5 * SECOND_MS;
const HISTORY_REFRESH_MS = MINUTE_MS;

export function PatientPage({ encounterId }: { encounterId: string }): JSX.Element {
  const onBoard = patients.value.find((entry) => entry.encounterId === encounterId);
  // The stream does not carry a patient who has been discharged, or is on another ward.
  const isOffBoard = loaded.value && !onBoard;
  const { value, failed } = useFetched(
    async (signal) =>
      isOffBoard ? (await encounters.getEncounter({ encounterId }, { signal })).entry : undefined,
    isOffBoard ? `${Math.floor(now.value / OFF_BOARD_REFRESH_MS)}` : "",
  );
  const entry = onBoard ?? (value && withLastSetStanding(value, now.value));
  if (entry) return <Patient entry={entry} />;
  const isUnknown = failed && hasCode(failed, Code.NotFound, Code.PermissionDenied, Code.InvalidArgument);
  return (
    <p class="empty">
      {isUnknown
        ? "There is no such patient on the wards that you may see."
        : "Waiting for this patient's record."}{" "}
      <a href={linkTo(wardId.value)}>Back to the board</a>
    </p>
  );
}

/** Changes when the history has something new to show, and not with each sample from a monitor. */
function newsOf({ encounter, scores, vitals, alerts }: BoardEntry): string {
  return JSON.stringify([
    toMs(encounter?.review?.until),
    scores?.policyRevision,
    scores?.all.map((score) => score.value),
    vitals.filter((reading) => !reading.fromMonitor).map((reading) => reading.observationId),
    alerts.map((alert) => [
      alert.id,
      alert.severity,
      alert.escalation,
      alert.heldBack,
      alert.recipients.map(({ personId }) => personId),
      alert.declined.length,
      toMs(alert.accepted?.at),
      toMs(alert.acknowledged?.at),
    ]),
  ]);
}

function Patient({ entry }: { entry: BoardEntry }): JSX.Element {
  useDefinitionsOf(entry.scores?.policyRevision ?? 0);
  const spanMs = useSignal(DAY_MS);
  const { value: history, failed } = useFetched(
    (signal) => fetchHistory(entry.encounterId, spanMs.value, signal),
    [spanMs.value, newsOf(entry), status.value === "live", Math.floor(now.value / HISTORY_REFRESH_MS)].join(),
  );
  const trouble =
    failed instanceof RangeError ? failed.message : "The history is out of reach. Trying again.";
  const absent = <p class={failed ? "problem" : "hint"}>{failed ? trouble : "Loading…"}</p>;
  return (
    <div class="patient">
      <PatientHeading entry={entry} />
      <div class="column">
        <section class="card">
          <div class="card-top">
            <h3>Charts</h3>
            <fieldset class="periods">
              <legend class="unseen">Period of the charts and the timeline</legend>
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
          </div>
          {history ? <Charts entry={entry} history={history} /> : absent}
        </section>
        <section class="card">
          <h3>Timeline</h3>
          {history ? <Timeline entries={history.timeline} /> : absent}
        </section>
      </div>
      <div class="column side">
        <OpenAlerts entry={entry} />
        <ScoreReasons entry={entry} />
      </div>
    </div>
  );
}
