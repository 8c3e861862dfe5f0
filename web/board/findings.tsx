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
import { toMs } from "../show/words.js";
import { splitMessage, withoutName } from "./finding-words.js";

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
  const hiddenName = (isWall.value && entry.encounter?.patientName) || "";
  return (
    <ul class="findings">
      {groupsOf(entry, now.value).map((alerts) => {
        const oldest = alerts.reduce((a, b) => (toMs(b.raisedAt) < toMs(a.raisedAt) ? b : a));
        return (
          <li key={`${alerts[0].id} ${alerts[0].rule}`}>
            <SeverityTag alert={oldest} />{" "}
            <span class="finding-list">
              {alerts.map((alert) => (
                <Finding key={`${alert.id} ${alert.rule}`} alert={alert} hiddenName={hiddenName} />
              ))}
              <span class="finding-facts">
                <NoResponderTag alerts={alerts} /> {awaitsAcknowledgement(oldest) && <b>Waiting · </b>}
                <AlertStanding alert={oldest} reviewed={reviewed} />
              </span>
            </span>
          </li>
        );
      })}
    </ul>
  );
}

function Finding({ alert, hiddenName }: { alert: Alert; hiddenName: string }): JSX.Element {
  const { finding, advice, evidence, rest = "" } = splitMessage(alert);
  const isTyped = alert.rule.startsWith("concern");
  return (
    <>
      <span class="finding">
        <b>
          {finding}
          {advice && <span class="advice">{advice}</span>}
        </b>
        {evidence && <span class="evidence">{evidence}</span>}
        {isTyped ? withoutName(rest, hiddenName) : rest}
      </span>{" "}
    </>
  );
}
