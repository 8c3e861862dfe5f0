import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  AlertSnapshotSchema,
  type SubscribeAlertsResponseSchema,
} from "../../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import type { StreamMessage } from "../../delivery/alert-stream.js";
import type { EventFilter } from "../../delivery/event-filter.js";
import type { AlertEvent, EncounterEvent } from "../../encounter/changes.js";
import { toCursor } from "../../engine/log/cursor.js";
import type { LogEntry } from "../../engine/store.js";
import { toAlert, toAlertEvent, toPageFields } from "./alert.js";
import { toMove } from "./encounter.js";
import { toScores } from "./scores.js";
import { inParts, toBytes } from "./size.js";
import { toTimestamp } from "./time.js";

const ALERTS_PER_SNAPSHOT_PART = 500;

type Response = MessageInitShape<typeof SubscribeAlertsResponseSchema>;

/** The transport serialises an object once, however many streams it goes to. */
const SHARED = new WeakMap<LogEntry, Response>();

function toResponse(cursor: string, event: EncounterEvent): Response {
  switch (event.type) {
    case "alert":
      return { cursor, message: { case: "event", value: toAlertEvent(event) } };
    case "scores":
      return { cursor, message: { case: "scores", value: toScores(event.scores, event) } };
    case "move":
      return { cursor, message: { case: "move", value: toMove(event) } };
  }
}

/** A ward that messages have put the patient on is paged too, because the patient may well be there. */
function isPagedFor({ wardId, alert }: AlertEvent, wardIds: EventFilter["wardIds"]): boolean {
  return wardIds === undefined || wardIds.has(wardId) || wardIds.has(alert.otherWardId ?? wardId);
}

function entryResponse(entry: LogEntry, event: EncounterEvent, { wardIds }: EventFilter): Response {
  // The ward that a patient has left is told, but it is the new ward that must act.
  if (event.type === "alert" && !isPagedFor(event, wardIds)) {
    return toResponse(toCursor(entry), { ...event, notify: false, reason: undefined, companions: undefined });
  }
  let response = SHARED.get(entry);
  if (response === undefined) {
    response = toResponse(toCursor(entry), event);
    SHARED.set(entry, response);
  }
  return response;
}

/** A page goes in the same part as its alert. */
function* snapshotResponses({
  position,
  alerts,
  pages,
}: Extract<StreamMessage, { type: "snapshot" }>): Generator<Response> {
  const pageOf = new Map(pages.map((page) => [page.alert.id, toPageFields(page)]));
  const items = alerts.map((alert) => ({ alert: toAlert(alert), page: pageOf.get(alert.id) }));
  const toSnapshot = (
    part: typeof items,
  ): Pick<MessageInitShape<typeof AlertSnapshotSchema>, "alerts" | "pages"> => ({
    alerts: part.map(({ alert }) => alert),
    pages: part.flatMap(({ page }) => page ?? []),
  });
  const bytesOf = (item: (typeof items)[number]): number =>
    toBytes(AlertSnapshotSchema, toSnapshot([item])).length;
  for (const { part, more } of inParts(items, ALERTS_PER_SNAPSHOT_PART, bytesOf)) {
    yield {
      cursor: more ? "" : toCursor(position),
      message: { case: "snapshot", value: { ...toSnapshot(part), more } },
    };
  }
}

export function* toStreamResponses(message: StreamMessage, filter: EventFilter): Generator<Response> {
  if (message.type === "entry") {
    const { entry } = message;
    if (entry.event.type !== "board") yield entryResponse(entry, entry.event, filter);
  } else if (message.type === "provisional") {
    yield { message: { case: "event", value: toAlertEvent(message.event, true) } };
  } else if (message.type === "heartbeat") {
    const { position, at, degraded } = message;
    yield {
      cursor: position && toCursor(position),
      message: { case: "heartbeat", value: { at: toTimestamp(at), degraded } },
    };
  } else {
    yield* snapshotResponses(message);
  }
}
