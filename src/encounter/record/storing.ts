import type { Observation, Series } from "../../clinical/codes/check-input.js";
import type { ObservationInput, SeriesInput } from "../../clinical/input.js";
import type { Draft } from "../draft.js";
import { advanceSentUpTo } from "../state.js";
import { observationId, type Retraction, type StoredObservation } from "./archive.js";

export type ObservationContent = Omit<Observation, "correction">;

export function storeObservation(
  draft: Draft,
  content: ObservationContent,
  origin: StoredObservation["origin"],
  replaces?: string,
  retracted?: Retraction,
): StoredObservation {
  const { record } = draft;
  const stored: StoredObservation = {
    encounterId: record.id,
    ordinal: ++record.observationCount,
    step: record.steps,
    receivedAt: draft.now,
    origin,
    code: content.code,
    at: content.at,
    timeAssumed: content.timeAssumed,
    value: content.value,
    unit: content.unit,
    text: content.text,
    absent: content.absent,
    source: content.source,
    senderId: content.senderId,
    provenance: content.provenance,
    enteredBy: content.enteredBy,
    replaces,
    retracted,
  };
  draft.changes.observations.push(stored);
  advanceSentUpTo(draft.writableSentUpTo(), stored);
  return stored;
}

export function retract(draft: Draft, observation: StoredObservation, by: Retraction): StoredObservation {
  const retracted = { ...observation, retracted: by };
  draft.changes.retracted.push(retracted);
  draft.record.retractionCount = (draft.record.retractionCount ?? 0) + 1;
  return retracted;
}

export function idOf({ encounterId, ordinal }: StoredObservation): string {
  return observationId(encounterId, ordinal);
}

/** Returns the input, without an address, that would store this observation again. */
export function asInput({
  code,
  at,
  value,
  unit,
  text,
  absent,
  source,
  senderId,
  provenance,
  details,
  enteredBy,
}: ObservationContent): ObservationInput {
  return {
    code,
    observedAt: at,
    unit,
    source,
    id: senderId,
    absentReason: absent,
    ...(provenance && { provenance }),
    ...(details && { details }),
    ...(enteredBy && { enteredBy }),
    ...(text === "" ? { value } : { text }),
  };
}

/** Held items are kept as JSON, which has no NaN, so gaps are turned back into indexes. */
export function asSeriesInput({ code, source, unit, start, periodMs, values }: Series): SeriesInput {
  const unusable = values.flatMap((value, index) => (Number.isNaN(value) ? index : []));
  return { code, source, unit, start, periodMs, values: values.map((value) => value || 0), unusable };
}
