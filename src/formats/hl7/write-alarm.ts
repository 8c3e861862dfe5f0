/** Writes IHE's PCD-04, Report Alert, after the ACM mapping in IHE's SDPi supplement. */

import { showReading } from "../../clinical/reading.js";
import { type Alert, isAboutCondition } from "../../encounter/judgement/alerts/alert.js";
import { readingsOf } from "../../scores/rule.js";
import {
  APPLICATION,
  components,
  type Envelope,
  escapeText,
  header,
  OWN_CODING_SYSTEM,
  patientSegments,
  type Subject,
  segment,
  writeSegments,
  writeTime,
} from "./write.js";

const PROFILE = "IHE_PCD_ACM_001^IHE PCD^1.3.6.1.4.1.19376.1.6.1.4.1^ISO";
const ALARM = "196616^MDC_EVT_ALARM^MDC";

export interface AlarmReport {
  /** This is OBR-3 of the report that starts the alarm, and OBR-29 of every later one. */
  readonly alarmId: string;
  readonly phase: "start" | "update" | "end";
  readonly alert: Alert;
  readonly isAcknowledged: boolean;
  /** This is the line that a pager shows. */
  readonly text: string;
  /** Each of these is sent as a note. */
  readonly notes: readonly string[];
}

type Observation = Readonly<Record<number, string>>;

function attribute(code: string, name: string, value: string): Observation {
  return { 2: "ST", 3: `${code}^${name}^MDC`, 5: value };
}

/** Alerts about the patient are physiological, those about charting and plans advisory, and the rest technical. */
function typeOf({ rule, encounterId }: Alert): "SP" | "ST" | "SA" {
  if (encounterId === "" || /^(signal-lost|technical)/.test(rule)) return "ST";
  return isAboutCondition(rule) ? "SP" : "SA";
}

/** The source is the score or the newest reading that met the rule, if the rule rests on one. */
function sourceOf({ evidence, rule }: Alert): Observation {
  const { score } = evidence;
  if (score?.total !== undefined)
    return {
      2: "NM",
      3: components(score.name, score.label, OWN_CODING_SYSTEM),
      5: score.total.toFixed(score.decimals),
    };
  const reading = score ? undefined : readingsOf(evidence).at(-1);
  if (reading)
    return {
      2: "ST",
      3: components(reading.code, "", OWN_CODING_SYSTEM),
      5: escapeText(showReading(reading)),
    };
  return { 2: "CWE", 3: "68480^MDC_ATTR_ALERT_SOURCE^MDC", 5: components(rule, "", OWN_CODING_SYSTEM) };
}

/** The profile fixes these seven and their order. */
function observationsOf({ alert, phase, isAcknowledged, text }: AlarmReport, at: number): Observation[] {
  const type = typeOf(alert);
  const priority = alert.severity === "critical" ? "PH" : "PM";
  const state = phase === "end" ? "inactive" : alert.condition === undefined ? "latched" : "active";
  const event: Observation =
    type === "SP"
      ? { 2: "ST", 3: ALARM, 5: escapeText(text) }
      : { 2: "CWE", 3: ALARM, 5: components(alert.rule, text, OWN_CODING_SYSTEM, "", "", "", "", "", text) };
  return [
    // Older alarm managers read the priority and the type from OBX-8.
    { ...event, 8: `${priority}~${type}`, 14: writeTime(at) },
    sourceOf(alert),
    attribute("68481", "MDC_ATTR_EVENT_PHASE", phase),
    attribute("68482", "MDC_ATTR_ALARM_STATE", state),
    attribute(
      "68483",
      "MDC_ATTR_ALARM_INACTIVATION_STATE",
      isAcknowledged ? "alert-acknowledged" : "enabled",
    ),
    attribute("68484", "MDC_ATTR_ALARM_PRIORITY", priority),
    attribute("68485", "MDC_ATTR_ALERT_TYPE", type),
  ];
}

export function writeAlarm(envelope: Envelope, subject: Subject, report: AlarmReport): string {
  const { alarmId, phase, notes } = report;
  const isFirst = phase === "start";
  return writeSegments([
    header(envelope, { 9: "ORU^R40^ORU_R40", 12: "2.6", 15: "AL", 16: "NE", 21: PROFILE }),
    ...patientSegments(subject),
    segment("OBR", {
      1: "1",
      2: APPLICATION,
      3: components(isFirst ? alarmId : envelope.controlId, APPLICATION),
      4: ALARM,
      7: writeTime(envelope.at),
      29: isFirst ? undefined : components("", [alarmId, APPLICATION]),
    }),
    ...notes.map((note, index) => segment("NTE", { 1: String(index + 1), 3: escapeText(note) })),
    ...observationsOf(report, envelope.at).map((fields, index) =>
      segment("OBX", { 1: String(index + 1), 4: `1.0.0.0.${index + 1}`, 11: "R", ...fields }),
    ),
  ]);
}
