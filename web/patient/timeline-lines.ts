import { type AlertEvent, AlertEventKind, type HoldReason } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import { type EncounterMove, EncounterMoveKind } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { TimelineEntry } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { AbsentReason, type Observation } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import type { Scores } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { actorOf } from "../../src/client/display/actor.js";
import { describeFollowUp, describePaging, reviewEndOf } from "../../src/client/display/alerts.js";
import { describePeople } from "../../src/client/display/people.js";
import type { Unit } from "../../src/clinical/codes/units.js";
import { showUnit } from "../../src/clinical/codes/units.js";
import { findCode } from "../../src/clinical/codes/vocabulary.js";
import { showReading } from "../../src/clinical/reading.js";
import { MINUTE_MS } from "../../src/clinical/time.js";
import { severityClass } from "../show/alert-line.js";
import { codeLabel } from "../show/inputs.js";
import { viewScore } from "../show/score-mark.js";
import { capitalise, moment, SEVERITY_WORDS, timeOfDay, toMs } from "../show/words.js";
import { checkedResult } from "./history.js";

export interface Line {
  readonly at: number;
  readonly heading: string;
  readonly text: string;
  /** Says who was paged and why, or why nobody was. */
  readonly remark?: string;
  /** A person's own words. */
  readonly note?: string;
  readonly tone?: "critical" | "warning";
}

const enumWords = (name: string | undefined): string => (name ?? "").toLowerCase().replace(/[_-]/g, " ");

/** Oldest first, with the observations of one set on one line. */
export function timelineLines(entries: readonly TimelineEntry[]): Line[] {
  const lines: Line[] = [];
  let previousSet = "";
  let previousFigures = "";
  const lastHolds = new Map<string | undefined, HoldReason>();
  for (const { at: timestamp, entry } of entries) {
    const at = toMs(timestamp);
    if (entry.case === "observation" && entry.value.observation) {
      const { observation, retracted } = entry.value;
      const takenAt = toMs(observation.observedAt);
      const text = `${describeObservation(observation)}${retracted ? " (withdrawn)" : ""}`;
      const sameSet = previousSet === `${at} ${takenAt}` ? lines.pop() : undefined;
      const taken = at - takenAt > MINUTE_MS ? `Taken ${moment(takenAt, at)}: ` : "";
      lines.push({
        at,
        heading: "Observed",
        text: sameSet ? `${sameSet.text}, ${text}` : capitalise(taken + text),
      });
      previousSet = `${at} ${takenAt}`;
      continue;
    }
    if (entry.case === "scores") {
      // Time alone changes no figure, and a set that is late has an alert to say so.
      const figures = entry.value.all.map(({ valueWithExpired }) => valueWithExpired).join();
      const hasOnlyAged =
        figures === previousFigures && entry.value.all.some((score) => viewScore(score).state === "expired");
      previousFigures = figures;
      if (hasOnlyAged) continue;
    }
    if (entry.case === "alertEvent") {
      // The reading behind an update has a line of its own, and a monitor updates an alert every minute.
      const { kind, alert, heldBack } = entry.value;
      const saysNoMore = !heldBack || heldBack === lastHolds.get(alert?.id);
      lastHolds.set(alert?.id, heldBack);
      if (kind === AlertEventKind.UPDATED && saysNoMore) continue;
    }
    const line = describe(entry);
    if (!line) continue;
    lines.push({ at, ...line });
    previousSet = "";
  }
  return lines;
}

function describe(entry: TimelineEntry["entry"]): Omit<Line, "at"> | undefined {
  switch (entry.case) {
    case "scores":
      return { heading: "Scored", text: describeScores(entry.value) };
    case "alertEvent":
      return describeAlertEvent(entry.value);
    case "move":
      return describeMove(entry.value);
    case "action": {
      const { kind, by } = entry.value;
      const until = reviewEndOf(entry.value);
      const end = until === undefined ? "" : `, until ${timeOfDay(until)}`;
      return {
        heading: "Action",
        text: `${capitalise(enumWords(kind))}, by ${actorOf(by)}${end}`,
        note: by?.reason,
      };
    }
    case "delivery": {
      const { alert, subscription, destination, refused, cause } = entry.value;
      const inPlace = destination && destination !== subscription ? `, in place of ${subscription}` : "";
      return {
        heading: refused ? "Refused" : "Delivered",
        text: `${alert?.rule} alert, ${refused ? "by" : "to"} ${destination || subscription}${inPlace}`,
        note: cause,
      };
    }
    default:
      return undefined;
  }
}

function describeObservation(observation: Observation): string {
  const { code: name, result } = observation;
  const code = findCode(name)?.code;
  if (result.case === "absentReason") return `${codeLabel(name)} ${enumWords(AbsentReason[result.value])}`;
  const checked = code && checkedResult(observation, code);
  if (!code || checked?.value === undefined)
    return `${codeLabel(name)} ${result.value} ${showUnit(observation.unit as Unit)}`.trim();
  const reported = { value: checked.value, unit: checked.unit };
  const text = /^[<>≤≥]/.test(checked.text) ? checked.text : undefined;
  const shown = showReading({ code, at: 0, ordinal: 0, value: checked.value, reported, text });
  return code === "SUPPLEMENTAL_O2" ? `on ${shown}` : `${codeLabel(name)} ${shown}`;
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

function describeAlertEvent(event: AlertEvent): Omit<Line, "at"> | undefined {
  const { kind, alert } = event;
  if (!alert) return undefined;
  const what = enumWords(AlertEventKind[kind]);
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
    text: `${capitalise(what)}${by ? ` by ${actorOf(by)}` : ""}: ${alert.message}`,
    remark: remarks.map(capitalise).join(" · "),
    note: by?.reason,
  };
  // Nobody was told of a silent alert, so it must not look like one that somebody was told of.
  return alert.silent
    ? { ...line, heading: `Silent ${severity.toLowerCase()}` }
    : { ...line, heading: severity, tone: alert.heldBack ? undefined : severityClass(alert.severity) };
}

function describeMove({ kind, encounter }: EncounterMove): Omit<Line, "at"> {
  const place = [encounter?.wardId, encounter?.bed && `bed ${encounter.bed}`].filter(Boolean).join(", ");
  if (kind === EncounterMoveKind.DISCHARGED && encounter?.died) return { heading: "Died", text: place };
  if (kind === EncounterMoveKind.MERGED || kind === EncounterMoveKind.MERGE_UNDONE)
    return {
      heading: capitalise(enumWords(EncounterMoveKind[kind])),
      text: `Patient ${encounter?.patientId}`,
    };
  return { heading: "Moved", text: `${capitalise(enumWords(EncounterMoveKind[kind]))}: ${place}` };
}
