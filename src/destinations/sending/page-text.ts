/** The kinds whose receivers show text to a person describe an alert in the same words. */
import type { AlertEvent } from "../../encounter/changes.js";
import type { Attribution } from "../../encounter/encounter-record.js";
import type { Alert } from "../../encounter/judgement/alerts/alert.js";
import { ESCALATION_LEVELS } from "../../policy/levels.js";
import type { AlertMessage, OpenAlert } from "../kind.js";

/** PagerDuty refuses a longer summary, and does not say how it counts characters. */
const MAX_SUMMARY_BYTES = 1024;
/** A long message must not push the names of the other alerts off the end, nor they it. */
const MAX_COMPANIONS_BYTES = 256;
const ELLIPSIS = "...";

/** Only a page has a reason and companions. */
export interface DescribedAlert extends OpenAlert, Pick<AlertEvent, "reason" | "companions"> {
  readonly test?: boolean;
}

export function describedBy({
  event,
  patient,
  provisional,
  pagedVersions,
  test,
}: AlertMessage): DescribedAlert {
  const { alert, recipients, reason, companions } = event;
  return { alert, recipients, reason, companions, patient, provisional, pagedVersions, test };
}

export function levelNameOf({ escalation }: Alert): string {
  return ESCALATION_LEVELS[escalation] ?? "";
}

/** An answer that came before the alert's last page is no answer to that page. */
export function answersLastPage(
  { notifiedAt = 0 }: Alert,
  answer: Attribution | undefined,
): answer is Attribution {
  return answer !== undefined && answer.at >= notifiedAt;
}

function stateOf(alert: Alert, provisional: boolean): string | undefined {
  const { closed, acknowledged, accepted, condition } = alert;
  const by = ({ actor, actorName }: Attribution): string => `by ${actorName ?? actor}`;
  // A provisional alert usually ends because a recorded one has taken its place, which must not read as good news.
  if (closed && provisional) return `ended: ${closed.reason}`;
  if (closed) return closed.how === "withdrawn" ? "withdrawn" : "closed";
  if (answersLastPage(alert, acknowledged)) return `acknowledged ${by(acknowledged)}`;
  if (answersLastPage(alert, accepted)) return `accepted ${by(accepted)}`;
  return condition === undefined ? "recovered, and not acknowledged" : undefined;
}

function asOneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").replace(/\p{Cs}/gu, "\uFFFD");
}

function cutTo(maxBytes: number, line: string): string {
  if (Buffer.byteLength(line) <= maxBytes) return line;
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(maxBytes - ELLIPSIS.length));
  return line.slice(0, read) + ELLIPSIS;
}

/** A pager may cut the line short, so where to go comes first. */
export function summaryOf({ alert, patient, provisional, reason, companions = [] }: DescribedAlert): string {
  const { severity, wardId, bed, patientId, message } = alert;
  const where = [`ward ${wardId}`, bed && `bed ${bed}`, patient?.name, patientId && `patient ${patientId}`];
  const why = reason === "new" ? undefined : reason?.replace("-", " ");
  const notes = [provisional && "provisional", stateOf(alert, provisional), why].filter(Boolean).join(", ");
  const others = companions.map(({ rule }) => rule).join(", ");
  const heading = `${severity.toUpperCase()}${notes && ` (${notes})`} ${where.filter(Boolean).join(", ")}`;
  const ending = others && cutTo(MAX_COMPANIONS_BYTES, asOneLine(`. Also: ${others}`));
  return cutTo(MAX_SUMMARY_BYTES - Buffer.byteLength(ending), asOneLine(`${heading}: ${message}`)) + ending;
}

/** What an alert lacks is left out. */
export function pageDetailsOf(described: DescribedAlert): Record<string, string> {
  const { alert, patient, recipients = [], reason } = described;
  const details = {
    alert_id: alert.id,
    version: String(alert.version),
    encounter_id: alert.encounterId,
    patient_id: alert.patientId,
    patient_name: patient?.name,
    ward: alert.wardId,
    bed: alert.bed,
    level: levelNameOf(alert),
    reason,
    recipients: recipients.map(({ name, contact }) => (contact ? `${name} (${contact})` : name)).join("; "),
    no_responder: alert.noResponder,
    // The summary is cut to fit, and several concerns can be longer than it.
    message: summaryOf(described).includes(asOneLine(alert.message)) ? undefined : alert.message,
  };
  return Object.fromEntries(Object.entries(details).flatMap(([key, value]) => (value ? [[key, value]] : [])));
}
