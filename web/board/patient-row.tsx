import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { openDialog } from "../dialogs/open-dialog.js";
import { now } from "../live/clock.js";
import { linkTo, wardId } from "../live/route.js";
import { mayAct } from "../live/session.js";
import {
  AlertMessage,
  AlertStanding,
  byUrgency,
  canAcknowledge,
  SeverityTag,
  severityClass,
} from "../show/alert-line.js";
import { flagsOf } from "../show/flags.js";
import { News2Mark, ScoreMark, viewScore } from "../show/score-mark.js";
import { NextSet, VITAL_COLUMNS, Vital } from "../show/vital.js";
import { bedAndName, patientName, SCORE_NAMES } from "../show/words.js";

export const OTHER_SCORES = ["qsofa", "gcs", "sofa"] as const;

/** A longer name is set smaller: cut short, it could pass for another bed's. */
const MAX_LARGE_BED_LENGTH = 3;

/** Every row is the same height whatever it holds, so that a new alert moves nothing. */
export function PatientRow({ entry, gone }: { entry: BoardEntry; gone: boolean }): JSX.Element {
  const bed = entry.encounter?.bed || "–";
  const [first] = entry.alerts.toSorted(byUrgency);
  const urgency =
    first && !gone ? `${severityClass(first.severity)} ${first.acknowledged ? "" : "waiting"}` : "";
  return (
    <tr class={`${urgency} ${gone ? "gone" : ""}`}>
      <td class={`bed ${bed.length > MAX_LARGE_BED_LENGTH ? "long" : ""}`}>{bed}</td>
      <th scope="row" class="who">
        <a href={linkTo(wardId.value, entry.encounterId)}>{patientName(entry)}</a>
        <Flags entry={entry} />
      </th>
      <td class="lead">
        <News2Mark entry={entry} />
      </td>
      {VITAL_COLUMNS.map((column) => (
        <td key={column.part} class="cell" data-label={column.heading}>
          <Vital entry={entry} column={column} />
        </td>
      ))}
      {OTHER_SCORES.map((key) => (
        <td key={key} class={`cell ${key}`} data-label={SCORE_NAMES[key]}>
          <ScoreMark name={key} score={entry.scores?.[key]} />
          <span class="unseen">{viewScore(entry.scores?.[key]).caption}</span>
        </td>
      ))}
      <td class="cell next" data-label="Next set">
        <NextSet entry={entry} />
      </td>
      <td class="alerts">{gone ? "No longer on this board" : <Alerts entry={entry} />}</td>
    </tr>
  );
}

function Flags({ entry }: { entry: BoardEntry }): JSX.Element {
  return (
    <span class="flags">
      {!wardId.value && <span>{entry.encounter?.wardId}</span>}
      {flagsOf(entry, now.value).map(({ label, isGap }) => (
        <span key={label} class={`flag ${isGap ? "gap" : ""}`}>
          {label}
        </span>
      ))}
    </span>
  );
}

function Alerts({ entry }: { entry: BoardEntry }): JSX.Element {
  const [first, ...others] = entry.alerts.toSorted(byUrgency);
  if (!first) return <span class="unseen">None</span>;
  return (
    <>
      <span class="alert-line">
        <AlertMessage alert={first} />
        <span class="alert-facts">
          <SeverityTag alert={first} /> {others.length > 0 && <b>+{others.length} more </b>}
          <AlertStanding alert={first} />
        </span>
      </span>
      {mayAct.value && entry.alerts.some(canAcknowledge) && (
        <button
          type="button"
          aria-label={`Acknowledge alerts of ${bedAndName(entry)}`}
          onClick={() => openDialog({ kind: "acknowledge", entry, alerts: entry.alerts })}
        >
          Acknowledge
        </button>
      )}
    </>
  );
}
