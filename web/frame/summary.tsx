import type { JSX } from "preact";
import { Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { now } from "../live/clock.js";
import { linkTo, wardId } from "../live/route.js";
import { criticalWaiting, loaded, patients, severityOf, UNASSIGNED, unassignedCount } from "../live/ward.js";
import { hasMissedRecheck } from "../show/alert-line.js";
import { isOverdue } from "../show/flags.js";
import { Icon } from "../show/icon.js";
import { bedAndName, count } from "../show/words.js";

const MAX_ANNOUNCED = 5;

/** The ward in one line. It stays in view on a patient's page, and above rows that are scrolled away. */
export function Summary(): JSX.Element {
  const tally = (test: (entry: BoardEntry) => boolean): number => patients.value.filter(test).length;
  const waiting = criticalWaiting.value;
  const critical = tally((entry) => severityOf(entry) === Severity.CRITICAL);
  const warning = tally((entry) => severityOf(entry) === Severity.WARNING);
  const unchecked = tally(({ alerts }) => alerts.some((alert) => hasMissedRecheck(alert, now.value)));
  const unanswerable = tally(({ alerts }) => alerts.some(({ noResponder }) => noResponder));
  const overdue = tally((entry) => isOverdue(entry, now.value));
  return (
    <div class="summary">
      {loaded.value && <b>{count(patients.value.length, "patient")}</b>}
      {critical > 0 && (
        <a class={`tag critical ${waiting.length > 0 ? "filled calling" : ""}`} href={linkTo(wardId.value)}>
          <Icon name="critical" />
          {critical} critical{waiting.length > 0 && `, ${waiting.length} unacknowledged`}
        </a>
      )}
      {unanswerable > 0 && <span class="tag critical filled">{unanswerable} with no responder</span>}
      {unchecked > 0 && (
        <span class="tag critical filled">
          <Icon name="clock" />
          {unchecked} not rechecked
        </span>
      )}
      {warning > 0 && (
        <span class="tag warning">
          <Icon name="warning" />
          {count(warning, "warning")}
        </span>
      )}
      {overdue > 0 && (
        <span class="tag">
          <Icon name="clock" />
          {overdue} overdue
        </span>
      )}
      <Gaps unreceived={tally((e) => e.nobodyReceiving)} />
      <span class="unseen" aria-live="assertive">
        {waiting.length > 0 &&
          `Critical alert: ${waiting.slice(0, MAX_ANNOUNCED).map(bedAndName).join("; ")}`}
      </span>
    </div>
  );
}

function Gaps({ unreceived }: { unreceived: number }): JSX.Element {
  return (
    <span class="gaps">
      {unreceived > 0 && (
        <span class="tag gap">
          Alerts are not reaching the usual pager for {count(unreceived, "patient")}
        </span>
      )}
      {unassignedCount.value > 0 && (
        <a class="tag gap" href={linkTo(UNASSIGNED)}>
          {count(unassignedCount.value, "patient")} with no ward
        </a>
      )}
    </span>
  );
}
