import type { MoveEvent } from "../changes.js";
import type { Draft } from "../draft.js";
import type { EncounterDetails } from "../encounter-record.js";

/** Adds the event that tells subscribers and other replicas who and where the patient now is. */
export function announce(draft: Draft, kind: MoveEvent["kind"], fromWardId: string): void {
  const { record } = draft;
  const previousWardId = fromWardId === record.wardId || record.steps === 1 ? undefined : fromWardId;
  draft.changes.events.push({
    type: "move",
    kind,
    encounterId: record.id,
    wardId: record.wardId,
    previousWardId,
    at: draft.now,
    encounter: detailsOf(record),
  });
}

/** The rest of the record, which has the patient's name, must not go into an event. */
function detailsOf(record: EncounterDetails): EncounterDetails {
  const {
    id,
    patientId,
    patientIds,
    visitIds,
    patientClass,
    site,
    otherWard,
    leave,
    patientNamedBy,
    wardId,
    bed,
    birthDate,
    pregnant,
    gaveBirthOn,
    pregnancyEndedOn,
    wardSince,
    admittedAt,
    firstSeenAt,
    dischargedAt,
    died,
    pausedUntil,
    review,
    comfortCare,
    override,
  } = record;
  return {
    id,
    patientId,
    patientIds,
    visitIds,
    patientClass,
    site,
    otherWard,
    leave,
    patientNamedBy,
    wardId,
    bed,
    birthDate,
    pregnant,
    gaveBirthOn,
    pregnancyEndedOn,
    wardSince,
    admittedAt,
    firstSeenAt,
    dischargedAt,
    died,
    pausedUntil,
    review,
    comfortCare,
    override,
  };
}
