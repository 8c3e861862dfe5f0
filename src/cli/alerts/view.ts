import { actorOf } from "../../client/display/actor.js";
import { awaitsAcknowledgement, describeFollowUp, describeHold } from "../../client/display/alerts.js";
import { describeNoResponder, describeWhoHasIt, namesOf } from "../../client/display/people.js";
import {
  type Alert,
  AlertSchema,
  Escalation,
  HoldReason,
  NoResponder,
  Severity,
} from "../../client/index.js";
import { dateOf, enumName, joinPresent, jsonOf, placeOf } from "../api-messages.js";
import type { Column, Listing } from "../output.js";
import { severityStyle } from "../score-columns.js";
import { timeOfDay } from "../times.js";

export function severityOf(alert: Alert): string | undefined {
  return enumName(Severity, alert.severity);
}

export function levelNameOf(alert: Alert): string | undefined {
  return enumName(Escalation, alert.escalation);
}

function stateOf({ open, acknowledged, heldBack }: Alert): string {
  if (!open) return "closed";
  return acknowledged ? "acknowledged" : heldBack ? "held-back" : "unacknowledged";
}

function showState(alert: Alert): string {
  if (alert.silent) return alert.open ? "silent" : "closed, silent";
  if (!alert.open) return "closed";
  const quietUntil = dateOf(alert.suppressedUntil)?.getTime() ?? 0;
  return joinPresent([
    alert.acknowledged && `acknowledged by ${actorOf(alert.acknowledged)}`,
    awaitsAcknowledgement(alert) && "waiting",
    Boolean(alert.heldBack) && describeHold(alert.heldBack),
    describeFollowUp(alert, Date.now(), timeOfDay) ??
      (quietUntil > Date.now() && `quiet until ${timeOfDay(quietUntil)}`),
    alert.recovered && "recovered",
    describeNoResponder(alert),
    describeWhoHasIt(alert),
  ]);
}

function alertListing(...further: Column<Alert>[]): Listing<Alert> {
  return {
    columns: [
      { name: "alert_id", value: ({ id }) => id },
      { name: "version", value: ({ version }) => version },
      { name: "raised_at", value: ({ raisedAt }) => dateOf(raisedAt) },
      { name: "encounter_id", value: ({ encounterId }) => encounterId },
      { name: "bed", value: placeOf, only: "people" },
      { name: "ward_id", value: ({ wardId }) => wardId, only: "programs" },
      { name: "bed", value: ({ bed }) => bed, only: "programs" },
      { name: "rule", value: ({ rule }) => rule, only: "programs" },
      { name: "severity", value: severityOf, style: (alert) => severityStyle(severityOf(alert)) },
      { name: "level", value: levelNameOf, only: "people" },
      { name: "state", value: stateOf, show: showState },
      { name: "message", value: ({ message }) => message },
      ...further,
      { name: "level", value: levelNameOf, only: "programs" },
      { name: "held_back", value: ({ heldBack }) => enumName(HoldReason, heldBack), only: "programs" },
      { name: "recheck_due_at", value: ({ recheckDueAt }) => dateOf(recheckDueAt), only: "programs" },
      { name: "reviewed_until", value: ({ reviewedUntil }) => dateOf(reviewedUntil), only: "programs" },
      { name: "recipients", value: ({ recipients }) => namesOf(recipients), only: "programs" },
      { name: "accepted_by", value: ({ accepted }) => accepted?.actor, only: "programs" },
      {
        name: "no_responder",
        value: ({ noResponder }) => enumName(NoResponder, noResponder),
        only: "programs",
      },
    ],
    json: jsonOf(AlertSchema),
    empty: "No alerts.",
  };
}

export const ALERTS = alertListing();
export const ALERTS_WITH_SILENT = alertListing({
  name: "silent",
  value: ({ silent }) => silent,
  only: "programs",
});
