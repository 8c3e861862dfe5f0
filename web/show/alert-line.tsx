import type { JSX } from "preact";
import { type Alert, Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { actorOf } from "../../src/client/display/actor.js";
import {
  awaitsAcknowledgement,
  describeFollowUp,
  describeHold,
  LEVEL_WORDS,
} from "../../src/client/display/alerts.js";
import { describeNoResponder, describeWhoHasIt } from "../../src/client/display/people.js";
import { splitConcerns } from "../../src/encounter/judgement/alerts/concern-message.js";
import { now } from "../live/clock.js";
import { Icon } from "./icon.js";
import { primaryOf } from "./primary-score.js";
import { capitalise, SEVERITY_WORDS, span, timeOfDay, toMs } from "./words.js";

export const severityClass = (severity: Severity): "critical" | "warning" =>
  severity === Severity.CRITICAL ? "critical" : "warning";

export const canAcknowledge = (alert: Alert): boolean => awaitsAcknowledgement(alert) && !alert.provisional;

export function hasMissedRecheck({ recheckDueAt }: Alert, nowMs: number): boolean {
  return recheckDueAt !== undefined && toMs(recheckDueAt) <= nowMs;
}

/** Most severe first and, of equals, those that still wait for an answer or a recheck, then those for the highest level, then the primary score's, which sums up the rest. */
export function byUrgency(entry: BoardEntry): (a: Alert, b: Alert) => number {
  const primary = primaryOf(entry)?.name;
  return (a, b) =>
    b.severity - a.severity ||
    Number(awaitsAcknowledgement(b)) - Number(awaitsAcknowledgement(a)) ||
    Number(hasMissedRecheck(b, now.value)) - Number(hasMissedRecheck(a, now.value)) ||
    Number(!b.heldBack) - Number(!a.heldBack) ||
    b.escalation - a.escalation ||
    Number(b.provisional) - Number(a.provisional) ||
    Number(b.rule === primary) - Number(a.rule === primary);
}

/** Filled while it waits for someone, and an outline once it is acknowledged or while it is held back. */
export function SeverityTag({ alert }: { alert: Alert }): JSX.Element {
  const kind = severityClass(alert.severity);
  return (
    <span class={`tag ${kind} ${awaitsAcknowledgement(alert) ? "filled" : ""}`}>
      <Icon name={alert.acknowledged ? "check" : kind} />
      {SEVERITY_WORDS[alert.severity]}
    </span>
  );
}

/** It shows if any of these alerts has gone to the whole ward. */
export function NoResponderTag({ alerts }: { alerts: readonly Alert[] }): JSX.Element | null {
  const words = alerts.map(describeNoResponder).find(Boolean);
  return words ? (
    <span class="tag critical filled" title={capitalise(words)}>
      No responder
    </span>
  ) : null;
}

interface StandingOptions {
  /** Says who reviewed the patient, which an alert alone does not. */
  readonly reviewed?: string | undefined;
  /** Leaves out how long ago the alert was raised. */
  readonly hideAge?: boolean;
}

/** What someone must do comes first. */
function standing(alert: Alert, nowMs: number, { reviewed, hideAge }: StandingOptions): string[] {
  const level = `for ${LEVEL_WORDS[alert.escalation]}`;
  const who = describeWhoHasIt(alert);
  if (alert.provisional) return [level, "Provisional, not yet recorded"];
  const words = [
    alert.accepted && awaitsAcknowledgement(alert) && who,
    (alert.reviewedUntil && reviewed) || describeFollowUp(alert, nowMs, timeOfDay),
    alert.heldBack ? describeHold(alert.heldBack) : level,
    alert.acknowledged
      ? `acknowledged by ${actorOf(alert.acknowledged)}`
      : !hideAge && `${span(nowMs - toMs(alert.raisedAt))} ago`,
    !(alert.accepted && awaitsAcknowledgement(alert)) && who,
    alert.recovered && "has recovered",
    alert.late && "late reading",
  ];
  return words.flatMap((word) => word || []);
}

/** Alerts that differ at most in their age can share one `AlertStanding`. */
export function haveSameStanding(a: Alert, b: Alert, nowMs: number): boolean {
  const describe = (alert: Alert): string =>
    [alert.severity, alert.noResponder, ...standing(alert, nowMs, { hideAge: true })].join();
  return describe(a) === describe(b);
}

export function AlertStanding({ alert, ...options }: { alert: Alert } & StandingOptions): JSX.Element {
  return (
    <span class={`standing ${hasMissedRecheck(alert, now.value) ? "missed" : ""}`}>
      {standing(alert, now.value, options).map(capitalise).join(" · ")}
    </span>
  );
}

/** The finding is in bold, and the evidence after it is not. */
export function AlertMessage({ alert: { message } }: { alert: Alert }): JSX.Element {
  const [finding = ""] = message.split(": ");
  return (
    <span class="alert-message">
      <b>{finding}</b>
      {message.slice(finding.length)}
    </span>
  );
}

export function AlertLine({ alert }: { alert: Alert }): JSX.Element {
  return (
    <span class="alert-line">
      {splitConcerns(alert.message).map((message) => (
        <AlertMessage key={message} alert={{ ...alert, message }} />
      ))}
      <span class="alert-facts">
        <SeverityTag alert={alert} /> <NoResponderTag alerts={[alert]} /> <AlertStanding alert={alert} />
      </span>
    </span>
  );
}
