import type { MessageInitShape } from "@bufbuild/protobuf";
import type { TimelineEntrySchema } from "../../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import type { EncounterEvent } from "../../encounter/changes.js";
import type { Command } from "../../encounter/commands.js";
import type { Attribution } from "../../encounter/encounter-record.js";
import { SERVICE_ACTOR } from "../../encounter/encounter-record.js";
import type { TimelineEntry } from "../../history/timeline.js";
import { toAlertEvent } from "./alert.js";
import { toMove } from "./encounter.js";
import { toAttribution, toStoredObservation } from "./observation.js";
import { toScores } from "./scores.js";
import { toTimestamp } from "./time.js";

type Message = MessageInitShape<typeof TimelineEntrySchema>;

/** A tick is in the audit trail only if it judged the patient by new settings. */
const CHANGE_OF_SETTINGS = {
  kind: "tick",
  actor: SERVICE_ACTOR,
  reason: "the settings that apply to the patient changed",
};

function fromEvent(event: EncounterEvent): Message["entry"] {
  switch (event.type) {
    case "alert":
      return { case: "alertEvent", value: toAlertEvent(event) };
    case "scores":
      return { case: "scores", value: toScores(event.scores, event) };
    case "move":
      return { case: "move", value: toMove(event) };
  }
}

function fromCommand(command: Command, at: number): Message["entry"] {
  const signed: Omit<Attribution, "at"> & { kind: string } =
    command.kind === "tick" ? CHANGE_OF_SETTINGS : { reason: "", ...command };
  const { kind, actor, actorName, via, reason, ...detail } = signed;
  return {
    case: "action",
    value: { kind, by: toAttribution({ actor, actorName, via, at, reason }), detail: JSON.stringify(detail) },
  };
}

function contentOf({ kind, value, key: [at] }: TimelineEntry): Message["entry"] {
  switch (kind) {
    case "action":
      return fromCommand(value, at);
    case "observation":
      return { case: "observation", value: toStoredObservation(value) };
    case "event":
      return fromEvent(value);
    case "delivery": {
      const { id, version, rule } = value.alert;
      return {
        case: "delivery",
        value: { ...value, alert: { alertId: id, version, rule } },
      };
    }
  }
}

export function toTimelineEntry(entry: TimelineEntry): Message {
  return { at: toTimestamp(entry.key[0]), entry: contentOf(entry) };
}
