import {
  describeFollowUp,
  describePaging,
  LEVEL_WORDS,
  messageOf,
  reviewEndOf,
} from "../../client/display/alerts.js";
import { describePeople } from "../../client/display/people.js";
import {
  type Action,
  type AlertEvent,
  AlertEventKind,
  type Delivery,
  EncounterMoveKind,
  type TimelineEntry,
  TimelineEntrySchema,
} from "../../client/index.js";
import { severityOf } from "../alerts/view.js";
import {
  dateOf,
  enumName,
  joinPresent,
  jsonOf,
  periodOf,
  placeOf,
  requiredField,
  showAttribution,
} from "../api-messages.js";
import { paged, withClient } from "../connection.js";
import type { PeriodFlags, ServiceFlags } from "../flags.js";
import { remarksOn, showResult } from "../observations/view.js";
import { type Listing, printRows } from "../output.js";
import { severityStyle } from "../score-columns.js";
import { describeTotals } from "../scores/view.js";
import { localTime, timeOfDay } from "../times.js";

function describeAlertEvent(event: AlertEvent): string {
  const alert = requiredField(event.alert);
  const what = joinPresent([
    enumName(AlertEventKind, event.kind),
    severityOf(alert),
    event.notify && "notified",
    alert.silent && "silent",
  ]);
  const paging = joinPresent([
    alert.open && !event.notify && `for ${LEVEL_WORDS[alert.escalation]}`,
    describePaging(event),
    ...describePeople(event, timeOfDay),
    describeFollowUp(alert, requiredField(dateOf(event.at)).getTime(), timeOfDay),
  ]);
  return joinPresent([`${what}: ${messageOf(event)}`, paging && `(${paging})`, `[${alert.id}]`], " ");
}

function describeDelivery({ subscription, destination, refused, cause, alert }: Delivery): string {
  const page = `version ${alert?.version} of [${alert?.alertId}]`;
  if (!destination) return `${subscription} handled ${page}`;
  const who =
    destination === subscription ? destination : `${destination}, as the fallback of ${subscription},`;
  return refused ? `${who} refused ${page}: ${cause}` : `${who} took ${page}`;
}

function describeAction(action: Action): string {
  const { kind, by, detail } = action;
  const until = reviewEndOf(action);
  const rest =
    kind === "review" ? until !== undefined && `(until ${localTime(until)})` : detail !== "{}" && detail;
  return joinPresent([kind, showAttribution(requiredField(by)), rest], " ");
}

function describe({ entry }: TimelineEntry): string {
  switch (entry.case) {
    case "observation": {
      const { observation, observationId } = entry.value;
      const takenAt = localTime(requiredField(dateOf(observation?.observedAt)).getTime());
      return joinPresent([
        `${observation?.code} ${showResult(observation)}`,
        `taken ${takenAt} [${observationId}]`,
        remarksOn(entry.value),
      ]);
    }
    case "scores":
      return describeTotals(entry.value);
    case "alertEvent":
      return describeAlertEvent(entry.value);
    case "move":
      return `${enumName(EncounterMoveKind, entry.value.kind)}, ${placeOf(requiredField(entry.value.encounter))}`;
    case "action":
      return describeAction(entry.value);
    case "delivery":
      return describeDelivery(entry.value);
    case undefined:
      return "";
  }
}

const TIMELINE: Listing<TimelineEntry> = {
  columns: [
    { name: "at", value: ({ at }) => dateOf(at) },
    {
      name: "kind",
      value: ({ entry }) => (entry.case === "alertEvent" ? "alert" : entry.case),
      style: ({ entry }) =>
        entry.case === "alertEvent" ? severityStyle(severityOf(requiredField(entry.value.alert))) : undefined,
    },
    { name: "detail", value: describe },
  ],
  json: jsonOf(TimelineEntrySchema),
  empty: "Nothing happened then.",
};

export function timeline(
  encounterId: string,
  flags: ServiceFlags & PeriodFlags & { limit?: number },
): Promise<void> {
  const filter = { encounterId, ...periodOf(flags) };
  return withClient(flags, ({ encounters }) =>
    printRows(
      flags.format,
      TIMELINE,
      paged(
        (paging) => encounters.getTimeline({ ...filter, ...paging }),
        (page) => page.entries,
        flags.limit,
      ),
    ),
  );
}
