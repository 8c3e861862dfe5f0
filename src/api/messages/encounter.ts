import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import * as pb from "../../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { MoveEvent } from "../../encounter/changes.js";
import type { SeenStay } from "../../encounter/commands.js";
import type { EncounterDetails, Review } from "../../encounter/encounter-record.js";
import { type EncounterRecord, otherWardOf } from "../../encounter/encounter-record.js";
import { toAttribution } from "./observation.js";
import { PATIENT_CLASSES } from "./registration.js";
import { toTimestamp } from "./time.js";

const MOVES: Record<MoveEvent["kind"], pb.EncounterMoveKind> = {
  admitted: pb.EncounterMoveKind.ADMITTED,
  transferred: pb.EncounterMoveKind.TRANSFERRED,
  discharged: pb.EncounterMoveKind.DISCHARGED,
  "discharge-undone": pb.EncounterMoveKind.DISCHARGE_UNDONE,
  merged: pb.EncounterMoveKind.MERGED,
  "merge-undone": pb.EncounterMoveKind.MERGE_UNDONE,
};

export function toReview(review: Review | undefined): MessageInitShape<typeof pb.ReviewSchema> | undefined {
  return review && { until: toTimestamp(review.until), set: toAttribution(review.set) };
}

export function toEncounter(
  encounter: EncounterDetails & Pick<EncounterRecord, "patientName">,
  now: number,
): MessageInitShape<typeof pb.EncounterSchema> {
  const {
    id,
    patientId,
    wardId,
    bed,
    birthDate,
    pregnant,
    pausedUntil = now,
    comfortCare,
    override,
  } = encounter;
  return {
    encounterId: id,
    patientId,
    wardId,
    bed,
    birthDate,
    pregnant,
    gaveBirthOn: encounter.gaveBirthOn,
    pregnancyEndedOn: encounter.pregnancyEndedOn,
    patientName: encounter.patientName,
    patientIdentifiers: [...(encounter.patientIds ?? [])],
    visitIdentifiers: [...(encounter.visitIds ?? [])],
    patientClass: encounter.patientClass && PATIENT_CLASSES[encounter.patientClass],
    site: encounter.site,
    otherWardId: otherWardOf(encounter, now),
    onLeave: pausedUntil > now && encounter.leave?.isAway,
    admittedAt: toTimestamp(encounter.admittedAt),
    dischargedAt: toTimestamp(encounter.dischargedAt),
    died: encounter.died,
    pausedUntil: pausedUntil > now ? toTimestamp(pausedUntil) : undefined,
    review: toReview(encounter.review),
    comfortCare: comfortCare && {
      mutedRules: [...comfortCare.muted],
      reviewAt: toTimestamp(comfortCare.reviewAt),
      set: toAttribution(comfortCare.set),
    },
    patientPolicy: override && {
      settings: JSON.stringify(override.settings),
      endsAt: toTimestamp(override.endsAt),
      set: toAttribution(override.set),
    },
  };
}

export function toSeenStay(seen: pb.Encounter): SeenStay {
  const { patientId, wardId, bed, died, patientName, birthDate, pregnant, gaveBirthOn } = seen;
  const timeOf = (at: Timestamp | undefined): number => (at ? timestampMs(at) : 0);
  return {
    patientId,
    wardId,
    bed,
    died,
    patientName,
    birthDate,
    pregnant,
    gaveBirthOn,
    dischargedAt: timeOf(seen.dischargedAt),
    pausedUntil: timeOf(seen.pausedUntil),
    comfortCareSetAt: timeOf(seen.comfortCare?.set?.at),
    overrideSetAt: timeOf(seen.patientPolicy?.set?.at),
  };
}

export function toMove({
  kind,
  encounter,
  previousWardId,
  at,
}: MoveEvent): MessageInitShape<typeof pb.EncounterMoveSchema> {
  return { kind: MOVES[kind], encounter: toEncounter(encounter, at), previousWardId, at: toTimestamp(at) };
}
