import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Score } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { awaitsAcknowledgement } from "../../src/client/display/alerts.js";
import { AcknowledgeDialog } from "../dialogs/acknowledge-dialog.js";
import { openDialog } from "../dialogs/open-dialog.js";
import { ReviewDialog } from "../dialogs/review-dialog.js";
import { now } from "../live/clock.js";
import { linkTo, wardId } from "../live/route.js";
import { mayAct } from "../live/session.js";
import { AGE_UNKNOWN, ageAndPregnancy } from "../show/age.js";
import {
  AlertMessage,
  AlertStanding,
  byUrgency,
  canAcknowledge,
  NoResponderTag,
  SeverityTag,
  severityClass,
} from "../show/alert-line.js";
import { describeReview, flagsOf } from "../show/flags.js";
import { PrimaryMark, ScoreMark, viewScore } from "../show/score-mark.js";
import { NextSet, VITAL_COLUMNS, Vital } from "../show/vital.js";
import { bedAndName, patientName } from "../show/words.js";
import type { ScoreLayout } from "./score-layout.js";

/** A longer name is set smaller: cut short, it could pass for another bed's. */
const MAX_LARGE_BED_LENGTH = 3;

interface Props {
  readonly entry: BoardEntry;
  readonly layout: ScoreLayout;
  readonly gone: boolean;
}

/** A row keeps its height whatever alerts it has, so that a new alert moves nothing. */
export function PatientRow({ entry, layout, gone }: Props): JSX.Element {
  const bed = entry.encounter?.bed || "–";
  const [first] = entry.alerts.toSorted(byUrgency(entry));
  const scores = entry.scores?.all ?? [];
  const hasColumn = (score: Score): boolean => layout.columns.some(({ name }) => name === score.name);
  const urgency =
    first && !gone ? `${severityClass(first.severity)} ${awaitsAcknowledgement(first) ? "waiting" : ""}` : "";
  return (
    <tr class={`${urgency} ${gone ? "gone" : ""}`}>
      <td class={`bed ${bed.length > MAX_LARGE_BED_LENGTH ? "long" : ""}`}>{bed}</td>
      <th scope="row" class="who">
        <a href={linkTo(wardId.value, entry.encounterId)}>{patientName(entry)}</a>
        <Flags entry={entry} />
      </th>
      <td class="lead">
        <PrimaryMark entry={entry} />
      </td>
      {VITAL_COLUMNS.map((column) => (
        <td key={column.heading} class="cell" data-label={column.heading}>
          <Vital entry={entry} column={column} />
        </td>
      ))}
      {layout.columns.map(({ name, label }) => (
        <td key={name} class="cell" data-label={label}>
          {entry.scores && <OtherScore score={scores.find((score) => score.name === name)} />}
        </td>
      ))}
      <td class="cell next" data-label="Next set">
        <NextSet entry={entry} />
      </td>
      {layout.hasSecondLine && (
        <td class="second-line">
          {scores
            .filter((score) => !score.primary && !hasColumn(score))
            .map((score) => (
              <span key={score.name}>
                {score.label} <OtherScore score={score} />
              </span>
            ))}
        </td>
      )}
      <td class="alerts">{gone ? "No longer on this board" : <Alerts entry={entry} />}</td>
    </tr>
  );
}

function OtherScore({ score }: { score: Score | undefined }): JSX.Element {
  return (
    <>
      <ScoreMark score={score && { ...score, primary: false }} />
      <span class="unseen">{viewScore(score).caption}</span>
    </>
  );
}

function Flags({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounter } = entry;
  const facts = encounter ? ageAndPregnancy(encounter, now.value) : [];
  return (
    <span class="flags">
      {!wardId.value && <span>{encounter?.wardId}</span>}
      {facts.length > 0 && <b>{facts.join(", ")}</b>}
      {flagsOf(entry, now.value).map(({ label, isGap }) => (
        <span key={label} class={`flag ${isGap ? "gap" : ""}`}>
          {label}
        </span>
      ))}
      {entry.scores && !encounter?.birthDate && <span>{AGE_UNKNOWN}</span>}
    </span>
  );
}

function Alerts({ entry }: { entry: BoardEntry }): JSX.Element {
  const [first, ...others] = entry.alerts.toSorted(byUrgency(entry));
  const reviewed = describeReview(entry, now.value);
  if (!first)
    return reviewed ? <span class="alert-facts standing">{reviewed}</span> : <span class="unseen">None</span>;
  return (
    <>
      <span class="alert-line">
        <AlertMessage alert={first} />
        <span class="alert-facts">
          <SeverityTag alert={first} /> <NoResponderTag alerts={entry.alerts} />{" "}
          {others.length > 0 && <b>+{others.length} more </b>}
          <AlertStanding alert={first} reviewed={reviewed} />
        </span>
      </span>
      {mayAct(entry) && <Answer entry={entry} />}
    </>
  );
}

/** An acknowledgement comes first. A critical alert then needs a recheck or a review. */
function Answer({ entry }: { entry: BoardEntry }): JSX.Element | null {
  const { alerts } = entry;
  if (alerts.some(canAcknowledge)) {
    return (
      <button
        type="button"
        aria-label={`Acknowledge alerts of ${bedAndName(entry)}`}
        onClick={() => openDialog(<AcknowledgeDialog entry={entry} />)}
      >
        Acknowledge
      </button>
    );
  }
  if (!alerts.some(({ recheckDueAt }) => recheckDueAt)) return null;
  return (
    <button
      type="button"
      aria-label={`Review ${bedAndName(entry)}`}
      onClick={() => openDialog(<ReviewDialog entry={entry} />)}
    >
      Review
    </button>
  );
}
