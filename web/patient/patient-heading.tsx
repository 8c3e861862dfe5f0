import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { MoreActions } from "../care/more-actions.js";
import { describePlace, describePregnancy, showDate } from "../care/stay-words.js";
import { openDialog } from "../dialogs/open-dialog.js";
import { ConcernDialog } from "../dialogs/reason-dialogs.js";
import { ReviewDialog } from "../dialogs/review-dialog.js";
import { now } from "../live/clock.js";
import { linkTo, view, wardId } from "../live/route.js";
import { mayAct, mayChart } from "../live/session.js";
import { ObservationsDialog } from "../sets/observations-dialog.js";
import { describeAge } from "../show/age.js";
import { flagsOf } from "../show/flags.js";
import { Icon } from "../show/icon.js";
import { PrimaryMark } from "../show/score-mark.js";
import { NextSet } from "../show/vital.js";
import { capitalise, moment, patientName, patientNumber, toMs } from "../show/words.js";
import "../care/heading.css";

export function PatientHeading({ entry }: { entry: BoardEntry }): JSX.Element {
  const hasEnded = entry.encounter?.dischargedAt !== undefined;
  const flags = flagsOf(entry, now.value);
  // The end of a stay is the first flag.
  const end = hasEnded ? flags.shift() : undefined;
  return (
    <div class="card patient-heading">
      <a class="button" href={linkTo(wardId.value, "", { view: view.value })}>
        <Icon name="back" /> Board
      </a>
      <Identity entry={entry} />
      <PrimaryMark entry={entry} />
      {!hasEnded && (
        <div class="next-set">
          <span class="caption">Next set</span>
          <NextSet entry={entry} />
        </div>
      )}
      {end && (
        <p class="stay-ended">
          <strong>{end.label}</strong> {end.detail}
        </p>
      )}
      {flags.length > 0 && (
        <ul class="patient-flags">
          {flags.map(({ label, detail, isGap }) => (
            <li key={label}>
              <span class={`flag ${isGap ? "gap" : ""}`}>{label}</span> {detail}
            </li>
          ))}
        </ul>
      )}
      <div class="stay-actions">
        {mayChart(entry) && (
          <button
            type="button"
            class={hasEnded ? undefined : "primary"}
            onClick={() => openDialog(<ObservationsDialog entry={entry} />)}
          >
            Enter observations
          </button>
        )}
        {mayAct(entry) && !entry.encounter?.died && (
          <button type="button" onClick={() => openDialog(<ConcernDialog entry={entry} />)}>
            Raise a concern
          </button>
        )}
        {mayAct(entry) && !hasEnded && (
          <button type="button" onClick={() => openDialog(<ReviewDialog entry={entry} />)}>
            Review
          </button>
        )}
        <MoreActions entry={entry} />
      </div>
    </div>
  );
}

function Identity({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounter, encounterId } = entry;
  const { birthDate, admittedAt, dischargedAt, died } = encounter ?? {};
  const facts = [
    patientName(entry) !== patientNumber(entry) && patientNumber(entry),
    describeAge(birthDate, died ? toMs(dischargedAt) : now.value),
    encounter && describePregnancy(encounter),
    encounter && capitalise(`${dischargedAt ? "was on " : ""}${describePlace(encounter)}`),
  ];
  const details = [
    birthDate && `born ${showDate(birthDate)}`,
    admittedAt && `admitted ${moment(toMs(admittedAt), now.value)}`,
    `stay ${encounterId}`,
  ];
  return (
    <div class="stay-identity">
      <h2>{patientName(entry)}</h2>
      <p class="stay-facts">{facts.filter(Boolean).join(" · ")}</p>
      <p class="hint">{capitalise(details.filter(Boolean).join(" · "))}</p>
    </div>
  );
}
