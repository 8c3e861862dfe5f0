import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { PatientClass } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { actorOf } from "../../src/client/display/actor.js";
import { describeComfortCare, describeOwnSettings } from "../care/plan-words.js";
import { UNASSIGNED } from "../live/ward.js";
import { codeLabel } from "./inputs.js";
import { scale2Note } from "./primary-score.js";
import { moment, timeOfDay, toMs } from "./words.js";

export interface Flag {
  readonly label: string;
  readonly detail: string;
  /** Somebody has to put it right. */
  readonly isGap: boolean;
}

/** Whatever makes this patient's alerting other than usual. The end of a stay comes first, and then gaps. */
export function flagsOf(entry: BoardEntry, nowMs: number): Flag[] {
  const { encounter } = entry;
  const unready = entry.signals.filter((signal) => !signal.ready).map((signal) => codeLabel(signal.code));
  const flags: Flag[] = [];
  const gap = (label: string, detail: string): number => flags.push({ label, detail, isGap: true });
  const note = (label: string, detail: string): number => flags.push({ label, detail, isGap: false });

  if (encounter?.dischargedAt) {
    const at = moment(toMs(encounter.dischargedAt), nowMs);
    if (encounter.died) note("Died", `The stay ended at ${at}.`);
    else note("Discharged", `Left at ${at}.`);
  }
  if (encounter?.patientClass === PatientClass.UNIDENTIFIED)
    gap("Unidentified", "It is unclear whose this reading is. Check the bed and the patient's number.");
  if (encounter?.otherWardId)
    gap(
      `On ${encounter.otherWardId}?`,
      "Messages put this patient on that ward, so critical alerts go there too.",
    );
  if (encounter?.patientClass === PatientClass.OUTPATIENT) note("Outpatient", "Only critical results alert.");
  if (encounter?.patientClass === PatientClass.PREADMISSION)
    note("Not yet admitted", "Only critical results alert.");
  if (entry.nobodyReceiving)
    gap("No receiver", "This patient's alerts are not reaching their usual pager. Watch the board.");
  if (encounter?.wardId === UNASSIGNED)
    gap("No ward", "No ward's board lists this patient until they are admitted.");
  if (unready.length > 0) gap("Poor signal", `Too few usable samples to judge ${unready.join(", ")}.`);
  const incomplete = entry.alerts.find(({ rule }) => rule === "overdue:incomplete");
  if (incomplete) gap("Incomplete sets", `${incomplete.message}.`);
  if (scale2Note(entry)) note("Scale 2", "SpO₂ is scored on scale 2, by a clinician's decision.");
  if (!encounter) return flags;

  const { pausedUntil, comfortCare, patientPolicy } = encounter;
  if (toMs(pausedUntil) > nowMs) {
    note(
      encounter.onLeave ? "On leave" : "Paused",
      `No overdue or lost-signal alerts until ${moment(toMs(pausedUntil), nowMs)}.`,
    );
  }
  if (comfortCare && toMs(comfortCare.reviewAt) > nowMs)
    note("Comfort care", describeComfortCare(comfortCare, nowMs));
  if (patientPolicy && toMs(patientPolicy.endsAt) > nowMs)
    note("Own limits", describeOwnSettings(patientPolicy, nowMs));
  const reviewed = describeReview(entry, nowMs);
  if (reviewed) note("Plan", `${encounter.review?.set?.reason} (${reviewed})`);
  return flags;
}

export function describeReview({ encounter }: BoardEntry, nowMs: number): string | undefined {
  const { set, until } = encounter?.review ?? {};
  return toMs(until) > nowMs ? `Reviewed by ${actorOf(set)} until ${timeOfDay(toMs(until))}` : undefined;
}

export function isOverdue(entry: BoardEntry, nowMs: number): boolean {
  return entry.nextSetDueAt !== undefined && toMs(entry.nextSetDueAt) < nowMs;
}
