import type { JSX } from "preact";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Score } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { awaitsAcknowledgement } from "../../src/client/display/alerts.js";
import { AcknowledgeDialog } from "../dialogs/acknowledge-dialog.js";
import { openDialog } from "../dialogs/open-dialog.js";
import { ReviewDialog } from "../dialogs/review-dialog.js";
import { now } from "../live/clock.js";
import { isWall, linkTo, wardId } from "../live/route.js";
import { mayAct } from "../live/session.js";
import { UNASSIGNED } from "../live/ward.js";
import { pregnancyOf } from "../show/age.js";
import { canAcknowledge, severityClass } from "../show/alert-line.js";
import { flagsOf } from "../show/flags.js";
import { PatientIdentity } from "../show/patient-identity.js";
import { PrimaryMark, ScoreMark, viewScore } from "../show/score-mark.js";
import { NextSet, VITAL_COLUMNS, Vital } from "../show/vital.js";
import { bedAndName } from "../show/words.js";
import { Findings } from "./findings.js";
import type { ScoreLayout } from "./score-layout.js";

/** A longer name is set smaller, so that all of it fits. */
const MAX_LARGE_BED_LENGTH = 3;

interface Props {
  readonly entry: BoardEntry;
  readonly layout: ScoreLayout;
  readonly gone: boolean;
}

/** The edge has the colour of the worst alert, and the tint that of the worst which is waiting for an answer. */
function urgencyOf({ alerts }: BoardEntry): string {
  const worstOf = (some: readonly Alert[]): string =>
    severityClass(Math.max(...some.map(({ severity }) => severity)));
  const waiting = alerts.filter(awaitsAcknowledgement);
  return [alerts.length > 0 && worstOf(alerts), waiting.length > 0 && `waiting waiting-${worstOf(waiting)}`]
    .filter(Boolean)
    .join(" ");
}

export function PatientRow({ entry, layout, gone }: Props): JSX.Element {
  const bed = entry.encounter?.bed || "–";
  const scores = entry.scores?.all ?? [];
  const hasColumn = (score: Score): boolean => layout.columns.some(({ name }) => name === score.name);
  return (
    <tr class={gone ? "gone" : urgencyOf(entry)}>
      <td class={`bed ${bed.length > MAX_LARGE_BED_LENGTH ? "long" : ""}`}>{bed}</td>
      <th scope="row" class="who">
        <PatientIdentity entry={entry} href={linkTo(wardId.value, entry.encounterId)} />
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
        <td key={name} class="cell other-score" data-label={label}>
          {entry.scores && <OtherScore score={scores.find((score) => score.name === name)} />}
        </td>
      ))}
      <td class="cell next" data-label="Next set">
        <NextSet entry={entry} />
      </td>
      {layout.hasSecondLine && (
        <td class="second-line other-score">
          {scores
            .filter((score) => !score.primary && !hasColumn(score))
            .map((score) => (
              <span key={score.name}>
                {score.label} <OtherScore score={score} />
              </span>
            ))}
        </td>
      )}
      <td class="alerts">
        {!gone && !isWall.value && mayAct(entry) && <Answer entry={entry} />}
        {gone ? <span class="standing">No longer on this board</span> : <Findings entry={entry} />}
      </td>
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
  const pregnancy = encounter && pregnancyOf(encounter);
  return (
    <span class="flags">
      {!wardId.value && encounter?.wardId !== UNASSIGNED && <b>{encounter?.wardId}</b>}
      {pregnancy && <b>{pregnancy}</b>}
      {flagsOf(entry, now.value).map(({ label, isGap }) => (
        <span key={label} class={`flag ${isGap ? "gap" : ""}`}>
          {label}
        </span>
      ))}
    </span>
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
