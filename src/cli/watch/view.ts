/** Prints a subscription's updates as they arrive. */
import { actorOf } from "../../client/display/actor.js";
import {
  awaitsAcknowledgement,
  describeFollowUp,
  describePaging,
  LEVEL_WORDS,
} from "../../client/display/alerts.js";
import { describePeople, describeWhoHasIt, namesOf } from "../../client/display/people.js";
import {
  type Alert,
  AlertEventKind,
  AlertEventSchema,
  AlertSchema,
  type AlertUpdate,
  type ConnectionUpdate,
  HoldReason,
  NoResponder,
  PageReason,
  type Recipient,
  SnapshotPageSchema,
} from "../../client/index.js";
import { levelNameOf, severityOf } from "../alerts/view.js";
import { dateOf, enumName, joinPresent, jsonOf, placeOf } from "../api-messages.js";
import type { Format } from "../flags.js";
import { csvRenderer } from "../output.js";
import { severityStyle } from "../score-columns.js";
import { note, printableJson, printLine, type Style, write } from "../terminal.js";
import { localTime, timeOfDay } from "../times.js";

/** An event, or an alert of a snapshot, whose kind is "open". */
interface Line {
  readonly at: Date | undefined;
  readonly kind: string;
  readonly notify: boolean;
  readonly reason: PageReason;
  readonly heldBack: HoldReason;
  readonly alert: Alert;
  readonly recipients: readonly Recipient[];
  /** These words say whom it paged, or who has the alert. */
  readonly people: readonly (string | undefined)[];
  readonly cursor: string;
}

export const ALARM: Style = ["red", "bold", "inverse"];

export function describeConnection(update: ConnectionUpdate): string {
  if (update.state === "lost")
    return `NOT CONNECTED, so nothing is arriving. Trying again. (${update.error.rawMessage})`;
  return update.state === "degraded"
    ? "DEGRADED: the service cannot reach its database. Nothing is recorded, and alerts are provisional."
    : "Connected.";
}

function statusOf(update: AlertUpdate): string | undefined {
  if (update.type === "connection") return describeConnection(update);
  return update.type === "restart"
    ? "EVENTS MAY HAVE BEEN MISSED: the cursor is no longer valid. The open alerts follow."
    : undefined;
}

function linesOf(update: AlertUpdate): Line[] {
  if (update.type === "snapshot") {
    const { alerts, pages, cursor } = update;
    const pageOf = new Map(pages.map((page) => [page.alert?.id, page]));
    return alerts.map((alert) => {
      const page = pageOf.get(alert.id);
      const { recipients } = page ?? alert;
      const event = { kind: AlertEventKind.UNSPECIFIED, notify: page !== undefined, recipients, alert };
      return {
        ...event,
        at: dateOf(alert.raisedAt),
        kind: "open",
        reason: page?.reason ?? PageReason.UNSPECIFIED,
        heldBack: alert.heldBack,
        people: [
          ...describePeople(event, timeOfDay),
          !page || alert.accepted ? describeWhoHasIt(alert) : undefined,
        ],
        cursor,
      };
    });
  }
  if (update.type !== "event" || update.event.alert === undefined) return [];
  const { at, kind, notify, reason, heldBack, alert, recipients } = update.event;
  return [
    {
      at: dateOf(at),
      kind: enumName(AlertEventKind, kind) ?? "",
      notify,
      reason,
      heldBack,
      alert,
      recipients,
      people: describePeople(update.event, timeOfDay),
      cursor: update.cursor,
    },
  ];
}

function describe(line: Line): string {
  const { at, kind, notify, alert } = line;
  const by = ["closed", "withdrawn"].includes(kind) ? alert.closed : alert.acknowledged;
  const detail = joinPresent([
    alert.open && !notify && `for ${LEVEL_WORDS[alert.escalation]}`,
    describePaging(line),
    ["open", "acknowledged"].includes(kind) && by && `acknowledged by ${actorOf(by)}`,
    ["acknowledged", "closed", "withdrawn"].includes(kind) && by?.reason,
    describeFollowUp(alert, Date.now(), timeOfDay),
    ...line.people,
    alert.provisional && "provisional",
  ]);
  return joinPresent(
    [
      `${localTime(at?.getTime() ?? Date.now())} ${notify ? "!" : " "} ${severityOf(alert)?.padEnd(8)}`,
      kind.padEnd(12),
      placeOf(alert).padEnd(6),
      alert.encounterId,
      alert.message,
      detail && `(${detail})`,
      alert.open && (notify || awaitsAcknowledgement(alert)) && !alert.provisional && `[${alert.id}]`,
    ],
    "  ",
  );
}

export async function printForPeople(update: AlertUpdate): Promise<void> {
  const status = statusOf(update);
  const isWell = update.type === "connection" && update.state === "connected";
  if (status) await printLine(`${localTime(Date.now())}   ${status}`, isWell ? "green" : ALARM);
  if (update.type === "snapshot" && update.alerts.length === 0)
    await printLine(`${localTime(Date.now())}   No open alerts.`);
  for (const line of linesOf(update)) {
    const isNews = line.notify || (line.kind === "open" && !line.heldBack);
    await printLine(describe(line), isNews ? severityStyle(severityOf(line.alert)) : "dim");
  }
}

function jsonOfUpdate(update: AlertUpdate): object | undefined {
  switch (update.type) {
    case "snapshot":
      return {
        ...update,
        alerts: update.alerts.map(jsonOf(AlertSchema)),
        pages: update.pages.map(jsonOf(SnapshotPageSchema)),
      };
    case "event":
      return { ...update, event: jsonOf(AlertEventSchema)(update.event) };
    case "connection":
    case "restart":
      return { ...update, error: "error" in update ? update.error.rawMessage : undefined };
    default:
      return undefined;
  }
}

async function printAsJson(update: AlertUpdate): Promise<void> {
  const json = jsonOfUpdate(update);
  if (json) await write(`${printableJson(json)}\n`);
}

function csvPrinter(): (update: AlertUpdate) => Promise<void> {
  const renderer = csvRenderer<Line>({
    columns: [
      { name: "at", value: ({ at }) => at },
      { name: "kind", value: ({ kind }) => kind },
      { name: "notify", value: ({ notify }) => notify },
      { name: "severity", value: ({ alert }) => severityOf(alert) },
      { name: "encounter_id", value: ({ alert }) => alert.encounterId },
      { name: "ward_id", value: ({ alert }) => alert.wardId },
      { name: "bed", value: ({ alert }) => alert.bed },
      { name: "rule", value: ({ alert }) => alert.rule },
      { name: "alert_id", value: ({ alert }) => alert.id },
      { name: "version", value: ({ alert }) => alert.version },
      { name: "provisional", value: ({ alert }) => alert.provisional },
      { name: "message", value: ({ alert }) => alert.message },
      { name: "cursor", value: ({ cursor }) => cursor },
      { name: "level", value: ({ alert }) => levelNameOf(alert) },
      { name: "reason", value: ({ reason }) => enumName(PageReason, reason) },
      { name: "held_back", value: ({ heldBack }) => enumName(HoldReason, heldBack) },
      { name: "recipients", value: ({ recipients }) => namesOf(recipients) },
      { name: "accepted_by", value: ({ alert }) => alert.accepted?.actor },
      { name: "no_responder", value: ({ alert }) => enumName(NoResponder, alert.noResponder) },
    ],
  });
  return (update) => {
    const status = statusOf(update);
    if (status) note(status);
    return write(renderer.page(linesOf(update)));
  };
}

export function updatePrinter(format: Format): (update: AlertUpdate) => Promise<void> {
  return { table: printForPeople, json: printAsJson, csv: csvPrinter() }[format];
}
