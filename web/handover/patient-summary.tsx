import "./handover.css";
import type { JSX } from "preact";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { describePregnancy, showDate } from "../care/stay-words.js";
import { now } from "../live/clock.js";
import { describeAge } from "../show/age.js";
import { AlertLine, byUrgency } from "../show/alert-line.js";
import { flagsOf, isOverdue } from "../show/flags.js";
import { PrimaryMark } from "../show/score-mark.js";
import { VITAL_COLUMNS, Vital } from "../show/vital.js";
import { capitalise, moment, toMs } from "../show/words.js";

export function describeBirth({ encounter }: BoardEntry): string {
  const date = encounter?.birthDate;
  return date ? `born ${showDate(date)} (${describeAge(date, now.value)})` : "date of birth unknown";
}

/** How a patient stands now, with nothing cut short and nothing to press. */
export function PatientSummary({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounter, alerts } = entry;
  const flags = flagsOf(entry, now.value);
  const pregnancy = encounter && describePregnancy(encounter);
  // A review leaves its plan as the note of every alert, and the plan is among the flags.
  const noteOf = ({ acknowledged }: Alert): string | false | undefined =>
    acknowledged?.reason !== encounter?.review?.set?.reason && acknowledged?.reason;
  return (
    <div class="patient-summary">
      <div class="standing-now">
        <PrimaryMark entry={entry} />
        <dl>
          {VITAL_COLUMNS.map((column) => (
            <div key={column.heading}>
              <dt>{column.heading}</dt>
              <dd>
                <Vital entry={entry} column={column} />
              </dd>
            </div>
          ))}
          <div>
            <dt>Next set</dt>
            <dd>
              <b>{entry.nextSetDueAt ? moment(toMs(entry.nextSetDueAt), now.value) : "None due"}</b>
              {isOverdue(entry, now.value) && <span class="figure overdue">Overdue</span>}
            </dd>
          </div>
        </dl>
      </div>
      <ul class="to-know">
        {alerts.toSorted(byUrgency(entry)).map((alert) => (
          <li key={`${alert.id} ${alert.rule}`}>
            <AlertLine alert={alert} />
            {noteOf(alert) && <q>{noteOf(alert)}</q>}
          </li>
        ))}
        {alerts.length === 0 && <li class="hint">No open alerts.</li>}
        {pregnancy && (
          <li>
            <span class="flag">{capitalise(pregnancy)}</span>
          </li>
        )}
        {flags.map(({ label, detail, isGap }) => (
          <li key={label}>
            <span class={`flag ${isGap ? "gap" : ""}`}>{label}</span> {detail}
          </li>
        ))}
      </ul>
    </div>
  );
}
