import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { openDialog } from "../dialogs/open-dialog.js";
import { ConcernDialog, EndReviewDialog } from "../dialogs/reason-dialogs.js";
import { ReviewDialog } from "../dialogs/review-dialog.js";
import { now } from "../live/clock.js";
import { linkTo, wardId } from "../live/route.js";
import { mayAct, mayChart } from "../live/session.js";
import { ObservationsDialog } from "../sets/observations-dialog.js";
import { AGE_UNKNOWN, childAge } from "../show/age.js";
import { flagsOf } from "../show/flags.js";
import { Icon } from "../show/icon.js";
import { PrimaryMark } from "../show/score-mark.js";
import { NextSet } from "../show/vital.js";
import { bedAndName, moment, toMs } from "../show/words.js";

export function PatientHeading({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounter } = entry;
  const flags = flagsOf(entry, now.value);
  const facts = [
    encounter?.wardId,
    `stay ${entry.encounterId}`,
    encounter?.birthDate ? `born ${encounter.birthDate}` : AGE_UNKNOWN,
    encounter?.birthDate && childAge(encounter.birthDate, now.value),
    encounter?.gaveBirthOn ? `gave birth on ${encounter.gaveBirthOn}` : encounter?.pregnant && "pregnant",
    encounter?.admittedAt && `admitted ${moment(toMs(encounter.admittedAt), now.value)}`,
  ];
  return (
    <div class="card patient-heading">
      <a class="button" href={linkTo(wardId.value)}>
        <Icon name="back" /> Board
      </a>
      <div class="identity">
        <h2>{bedAndName(entry)}</h2>
        <p class="hint">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <PrimaryMark entry={entry} />
      <div class="next-set">
        <span class="caption">Next set</span>
        <NextSet entry={entry} />
      </div>
      <div class="actions">
        {mayAct(entry) && (
          <button type="button" onClick={() => openDialog(<ConcernDialog entry={entry} />)}>
            Raise a concern
          </button>
        )}
        {mayAct(entry) && !encounter?.dischargedAt && (
          <button type="button" onClick={() => openDialog(<ReviewDialog entry={entry} />)}>
            Review
          </button>
        )}
        {mayAct(entry) && encounter?.review && (
          <button type="button" onClick={() => openDialog(<EndReviewDialog entry={entry} />)}>
            End review
          </button>
        )}
        {mayChart(entry) && (
          <button
            type="button"
            class="primary"
            onClick={() => openDialog(<ObservationsDialog entry={entry} />)}
          >
            Enter observations
          </button>
        )}
      </div>
      {flags.length > 0 && (
        <ul class="patient-flags">
          {flags.map(({ label, detail, isGap }) => (
            <li key={label}>
              <span class={`flag ${isGap ? "gap" : ""}`}>{label}</span> {detail}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
