import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { Risk } from "../../gen/ts/wardwatch/v1/scores_pb.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../src/clinical/time.js";
import { scoreDefinition } from "../live/definitions.js";
import { isWall } from "../live/route.js";
import { codeLabel } from "./inputs.js";

/** These last characters tell a ward's patients apart, and are too few to look one up. */
const NUMBER_SHOWN_ON_WALL = 4;

export const RISK_WORDS: Record<Risk, string> = {
  [Risk.UNSPECIFIED]: "",
  [Risk.LOW]: "Low",
  [Risk.LOW_MEDIUM]: "Low-medium",
  [Risk.MEDIUM]: "Medium",
  [Risk.HIGH]: "High",
  [Risk.EMERGENCY]: "Emergency",
};

export const SEVERITY_WORDS: Record<Severity, string> = {
  [Severity.UNSPECIFIED]: "",
  [Severity.WARNING]: "Warning",
  [Severity.CRITICAL]: "Critical",
};

export const toMs = (at: Timestamp | undefined): number => (at ? timestampMs(at) : 0);

export const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** The hospital's number for the patient, or else for the stay. */
export function patientNumber({ encounter, encounterId }: BoardEntry): string {
  return encounter?.patientId || encounterId;
}

/** What to call the patient: their name, or else their number. A wall has only the end of the number. */
export function patientName(entry: BoardEntry): string {
  if (isWall.value) return `Number ending ${patientNumber(entry).slice(-NUMBER_SHOWN_ON_WALL)}`;
  return entry.encounter?.patientName || patientNumber(entry);
}

/** Short enough for a label. Before an action, use `describePatient`. */
export function bedAndName(entry: BoardEntry): string {
  const bed = entry.encounter?.bed;
  if (!bed) return patientName(entry);
  return isWall.value ? `Bed ${bed}` : `Bed ${bed}, ${patientName(entry)}`;
}

/** Short enough for a column: "<1 min", "12 min", "3 h 05", "14 h", "2 d". */
export function span(durationMs: number): string {
  const minutes = Math.floor(durationMs / MINUTE_MS);
  const hours = Math.floor(durationMs / HOUR_MS);
  if (minutes < 1) return "<1 min";
  if (hours < 1) return `${minutes} min`;
  if (hours < 10) return `${hours} h ${String(minutes % 60).padStart(2, "0")}`;
  return hours < 48 ? `${hours} h` : `${Math.floor(durationMs / DAY_MS)} d`;
}

const TIME = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });
const DAY = new Intl.DateTimeFormat("en-GB", { weekday: "short", day: "numeric", month: "short" });

export const timeOfDay = (at: number): string => TIME.format(at);
export const day = (at: number): string => DAY.format(at);

/** The time, with the day unless it is today. */
export function moment(at: number, nowMs: number): string {
  return day(at) === day(nowMs) ? timeOfDay(at) : `${day(at)} ${timeOfDay(at)}`;
}

const PART_LABELS: Record<string, string> = {
  respiration_rate: "Breaths",
  spo2: "SpO₂",
  oxygen: "Air or oxygen",
  systolic_bp: "Systolic",
  diastolic_bp: "Diastolic",
  cns: "Brain",
};

/** The parts of a hospital's score or rule are named after the inputs and scores that it reads. */
export function partLabel(name: string, ofScore: string): string {
  if (scoreDefinition(ofScore)?.builtIn) return PART_LABELS[name] ?? capitalise(name.replaceAll("_", " "));
  return scoreDefinition(name)?.label ?? capitalise(codeLabel(name));
}
