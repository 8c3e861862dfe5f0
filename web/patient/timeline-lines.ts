import { type AlertEvent, AlertEventKind, type HoldReason } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import { type EncounterMove, EncounterMoveKind } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Delivery, TimelineEntry } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { Scores } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { describeFollowUp, describePaging, messageOf } from "../../src/client/display/alerts.js";
import { describePeople } from "../../src/client/display/people.js";
import { severityClass } from "../show/alert-line.js";
import { viewScore } from "../show/score-mark.js";
import { capitalise, SEVERITY_WORDS, timeOfDay, toMs } from "../show/words.js";
import type { History } from "./history.js";
import { whoIs } from "./results.js";
import { describeAction, placeOf } from "./timeline-actions.js";
import type { Line, Words } from "./timeline-line.js";
import { readingLines } from "./timeline-readings.js";

const EVENT_WORDS: Record<AlertEventKind, string> = {
  [AlertEventKind.UNSPECIFIED]: "Changed",
  [AlertEventKind.RAISED]: "Raised",
  [AlertEventKind.UPDATED]: "Updated",
  [AlertEventKind.WORSENED]: "Worsened",
  [AlertEventKind.ACKNOWLEDGED]: "Acknowledged",
  [AlertEventKind.REMINDED]: "Reminded",
  [AlertEventKind.ESCALATED]: "Escalated",
  [AlertEventKind.RECOVERED]: "Recovered",
  [AlertEventKind.CLOSED]: "Closed",
  [AlertEventKind.REOPENED]: "Reopened",
  [AlertEventKind.WITHDRAWN]: "Withdrawn",
  [AlertEventKind.TRANSFERRED]: "Moved with the patient",
  [AlertEventKind.ACCEPTED]: "Accepted",
  [AlertEventKind.DECLINED]: "Declined",
  [AlertEventKind.REASSIGNED]: "Passed on",
};

/** Oldest first. Within one moment, readings come before what they caused. */
export function timelineLines(history: History): Line[] {
  const readings = readingLines(history);
  const readingTimes = new Set(readings.flatMap(({ at, heading }) => (heading === "Observed" ? [] : at)));
  const actionNotes = new Map<number, string | undefined>();
  const findings = new Map<string, string>();
  const lines = withoutRepeats(history.timeline).flatMap(({ at: timestamp, entry }): Line[] => {
    const at = toMs(timestamp);
    let words: Words | undefined;
    if (entry.case === "scores") words = { heading: "Scored", text: describeScores(entry.value) };
    else if (entry.case === "delivery") words = describeDelivery(entry.value, findings);
    // The action behind a move has said the same, and who did it.
    else if (entry.case === "move" && !actionNotes.has(at)) words = describeMove(entry.value);
    else if (entry.case === "action") {
      words = describeAction(entry.value, readingTimes.has(at));
      if (words) actionNotes.set(at, words.note);
    } else if (entry.case === "alertEvent" && entry.value.alert) {
      findings.set(entry.value.alert.id, entry.value.alert.message.split(": ")[0] ?? "");
      words = describeAlertEvent(entry.value);
      // A review's plan is also the note of each alert that it acknowledges, and needs saying once.
      if (words?.note === actionNotes.get(at)) words &&= { ...words, note: undefined };
    }
    return words?.text ? [{ at, ...words }] : [];
  });
  return [...readings, ...lines].sort((a, b) => a.at - b.at);
}

function withoutRepeats(entries: readonly TimelineEntry[]): TimelineEntry[] {
  let previousFigures = "";
  const lastHolds = new Map<string | undefined, HoldReason>();
  return entries.filter(({ entry }) => {
    if (entry.case === "scores") {
      // Time alone changes no figure, and a set that is late has an alert to say so.
      const figures = entry.value.all.map(({ valueWithExpired }) => valueWithExpired).join();
      const hasOnlyAged =
        figures === previousFigures && entry.value.all.some((score) => viewScore(score).state === "expired");
      previousFigures = figures;
      return !hasOnlyAged;
    }
    if (entry.case !== "alertEvent") return true;
    // The reading behind an update has a line of its own, and a monitor updates an alert every minute.
    const { kind, alert, heldBack } = entry.value;
    const saysNoMore = !heldBack || heldBack === lastHolds.get(alert?.id);
    lastHolds.set(alert?.id, heldBack);
    return kind !== AlertEventKind.UPDATED || !saysNoMore;
  });
}

/** `findings` has the words of each alert so far, by its id. */
function describeDelivery(delivery: Delivery, findings: ReadonlyMap<string, string>): Words {
  const { alert, subscription, destination, refused, cause } = delivery;
  const inPlace = destination && destination !== subscription ? `, in place of ${subscription}` : "";
  const fate = `${refused ? "refused by" : "handed to"} ${destination || subscription}${inPlace}`;
  return {
    heading: refused ? "Not sent" : "Sent",
    text: `Page ${fate}: ${findings.get(alert?.alertId ?? "") ?? "an earlier alert"}`,
    note: cause,
  };
}

function describeScores(scores: Scores): string {
  return scores.all
    .map((score) => ({ name: score.label, ...viewScore(score) }))
    .filter(({ state }) => state !== "none")
    .map(
      ({ name, figure, state }) => `${name} ${figure}${state === "expired" ? " (with older readings)" : ""}`,
    )
    .join(" · ");
}

function describeAlertEvent(event: AlertEvent): Words | undefined {
  const { kind, alert } = event;
  if (!alert) return undefined;
  const by =
    kind === AlertEventKind.ACKNOWLEDGED
      ? alert.acknowledged
      : kind === AlertEventKind.CLOSED
        ? alert.closed
        : undefined;
  const remarks = [
    describePaging(event),
    describePeople(event, timeOfDay),
    describeFollowUp(alert, toMs(event.at), timeOfDay),
  ].flatMap((words) => words ?? []);
  const severity = SEVERITY_WORDS[alert.severity];
  const line = {
    text: `${EVENT_WORDS[kind] ?? EVENT_WORDS[AlertEventKind.UNSPECIFIED]}${by ? ` by ${whoIs(by)}` : ""}: ${messageOf(event)}`,
    remark: remarks.map(capitalise).join(" · "),
    note: by?.reason,
  };
  // Nobody was told of a silent alert, so it must not look like one that somebody was told of.
  return alert.silent
    ? { ...line, heading: `Silent ${severity.toLowerCase()}` }
    : { ...line, heading: severity, tone: alert.heldBack ? undefined : severityClass(alert.severity) };
}

function describeMove({ kind, encounter }: EncounterMove): Words | undefined {
  if (!encounter) return undefined;
  if (kind === EncounterMoveKind.DISCHARGED)
    return { heading: encounter.died ? "Died" : "Discharged", text: `On ${placeOf(encounter)}` };
  return { heading: "Place", text: `Now on ${placeOf(encounter)}` };
}
