import type { JSX } from "preact";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { awaitsAcknowledgement } from "../../src/client/display/alerts.js";
import { now } from "../live/clock.js";
import { isWall } from "../live/route.js";
import {
  AlertStanding,
  byUrgency,
  haveSameStanding,
  NoResponderTag,
  SeverityTag,
} from "../show/alert-line.js";
import { describeReview } from "../show/flags.js";
import { span, toMs } from "../show/words.js";
import { findingsForWall, findingsIn, type MessageParts } from "./finding-words.js";

type Group = [Alert, ...Alert[]];

/** Alerts that stand alike share one tag and one line of facts, so that seven can be read at a glance. */
function groupsOf(entry: BoardEntry, nowMs: number): Group[] {
  const groups: Group[] = [];
  for (const alert of entry.alerts.toSorted(byUrgency(entry))) {
    const group = groups.find(([first]) => haveSameStanding(first, alert, nowMs));
    if (group) group.push(alert);
    else groups.push([alert]);
  }
  return groups;
}

/** Every open alert of a patient, most urgent first. */
export function Findings({ entry }: { entry: BoardEntry }): JSX.Element {
  const reviewed = describeReview(entry, now.value);
  if (entry.alerts.length === 0)
    return reviewed ? <span class="standing">{reviewed}</span> : <span class="unseen">None</span>;
  return (
    <ul class="findings">
      {groupsOf(entry, now.value).map((alerts) => (
        <li key={`${alerts[0].id} ${alerts[0].rule}`}>
          <SeverityTag alert={alerts[0]} />{" "}
          <span class="finding-list">
            <FindingsOf alerts={alerts} />
            <span class="finding-facts">
              <NoResponderTag alerts={alerts} /> <Wait alerts={alerts} />
              <AlertStanding alert={alerts[0]} reviewed={reviewed} hideAge />
            </span>
          </span>
        </li>
      ))}
    </ul>
  );
}

/** What these alerts say, without how they stand. */
export function FindingsOf({ alerts }: { alerts: readonly Alert[] }): JSX.Element {
  return (
    <>
      {alerts.flatMap(isWall.value ? findingsForWall : findingsIn).map((parts, index) => (
        <Finding key={index} {...parts} />
      ))}
    </>
  );
}

function Finding({ finding, advice, evidence, rest }: MessageParts): JSX.Element {
  return (
    <>
      <span class="finding">
        <b>
          {finding}
          {advice && <span class="advice">{advice}</span>}
        </b>
        {evidence && <span class="evidence">{evidence}</span>}
        {rest}
      </span>{" "}
    </>
  );
}

/** Gives the longest wait among these alerts, if they are waiting for an answer. */
function Wait({ alerts }: { alerts: Group }): JSX.Element | null {
  if (!awaitsAcknowledgement(alerts[0])) return null;
  const since = Math.min(...alerts.map(({ waitingSince, raisedAt }) => toMs(waitingSince ?? raisedAt)));
  return <b>Waiting {span(now.value - since)} · </b>;
}
