import type { MessageInitShape } from "@bufbuild/protobuf";
import type { BoardEntrySchema } from "../../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { BoardEntry } from "../../board/entry.js";
import { primaryOf } from "../../scores/score.js";
import { toAlert } from "./alert.js";
import { toEncounter } from "./encounter.js";
import { toReadingMessage } from "./observation.js";
import { toScores } from "./scores.js";
import { toDuration, toTimestamp } from "./time.js";

/** An abridged entry has neither the parts of its scores nor the evidence of its alerts. */
export function toBoardEntry(entry: BoardEntry, abridged = false): MessageInitShape<typeof BoardEntrySchema> {
  const { record, scores, policyRevision, peak, previous, nobodyReceiving } = entry;
  const encounterId = record.id;
  const isPrimary = record.course?.score === primaryOf(scores)?.name;
  const isNews2 = record.course?.score === "news2";
  return {
    encounterId,
    encounter: toEncounter(record, scores.at),
    scores: toScores(scores, { encounterId, policyRevision, omitParts: abridged }),
    primaryPeak: isPrimary ? peak : undefined,
    primaryPrevious: isPrimary ? previous : undefined,
    news2Peak: isNews2 ? peak : undefined,
    news2Previous: isNews2 ? previous : undefined,
    vitals: entry.vitals.map((reading) => toReadingMessage(reading, encounterId)),
    alerts: entry.alerts.map((alert) => toAlert(abridged ? { ...alert, evidence: { readings: [] } } : alert)),
    nextSetDueAt: toTimestamp(record.summary.nextSetDueAt),
    setInterval: toDuration(entry.setIntervalMs),
    recordVersion: record.changedAtStep,
    nobodyReceiving,
    signals: entry.signals.map(({ code, source, usableAt, ready }) => ({
      code,
      source,
      lastUsableAt: toTimestamp(usableAt),
      ready,
    })),
  };
}
