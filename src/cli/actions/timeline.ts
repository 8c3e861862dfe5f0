import {
  AlertEventKind,
  EncounterMoveKind,
  type TimelineEntry,
  TimelineEntrySchema,
} from "../../client/index.js";
import { paged, withClient } from "../connection.js";
import type { PeriodFlags, ServiceFlags } from "../flags.js";
import { type Listing, printRows } from "../output.js";
import { localTime } from "../times.js";
import { severityOf } from "../views/alerts.js";
import { remarksOn, showResult } from "../views/observations.js";
import { severityStyle } from "../views/score-columns.js";
import { summarise } from "../views/scores.js";
import {
  dateOf,
  joined,
  jsonOf,
  periodOf,
  placeOf,
  promised,
  showAttribution,
  wordOf,
} from "../views/words.js";

function describe({ entry }: TimelineEntry): string {
  switch (entry.case) {
    case "observation": {
      const { observation, observationId } = entry.value;
      const takenAt = localTime(promised(dateOf(observation?.observedAt)).getTime());
      return joined([
        `${observation?.code} ${showResult(observation)}`,
        `taken ${takenAt} [${observationId}]`,
        remarksOn(entry.value),
      ]);
    }
    case "scores":
      return summarise(entry.value);
    case "alertEvent": {
      const { kind, notify } = entry.value;
      const alert = promised(entry.value.alert);
      return `${joined([wordOf(AlertEventKind, kind), severityOf(alert), notify && "notified"])}: ${alert.message} [${alert.id}]`;
    }
    case "move":
      return `${wordOf(EncounterMoveKind, entry.value.kind)}, ${placeOf(promised(entry.value.encounter))}`;
    case "action":
      return joined(
        [
          entry.value.kind,
          showAttribution(promised(entry.value.by)),
          entry.value.detail !== "{}" && entry.value.detail,
        ],
        " ",
      );
    case "delivery":
      return `${entry.value.subscription} handled version ${entry.value.alert?.version} of [${entry.value.alert?.alertId}]`;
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
        entry.case === "alertEvent" ? severityStyle(severityOf(promised(entry.value.alert))) : undefined,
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
