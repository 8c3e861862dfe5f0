import type { MessageInitShape } from "@bufbuild/protobuf";
import * as pb from "../../../gen/ts/wardwatch/v1/observation_pb.js";
import { UNOBTAINABLE } from "../../clinical/chart/chart.js";
import { definitionOf } from "../../clinical/codes/codes.js";
import {
  type AbsentReason,
  type Correction,
  type ObservationInput,
  Problem,
  type ProblemReason,
  type SeriesInput,
} from "../../clinical/input.js";
import { givenDetails } from "../../clinical/patient-details.js";
import { type Provenance, RESULT_STATUSES, type ResultStatus } from "../../clinical/provenance.js";
import { isUntested, type Reading, showReading } from "../../clinical/reading.js";
import type { Attribution } from "../../encounter/encounter-record.js";
import { isCharted, observationId, type StoredObservation } from "../../encounter/record/archive.js";
import type { Rejection } from "../../hospital/batch.js";
import { fromRegistration } from "./registration.js";
import { durationToMs, toMs, toTimestamp } from "./time.js";

const ABSENT_REASONS: Record<AbsentReason, pb.AbsentReason> = {
  refused: pb.AbsentReason.REFUSED,
  "no-equipment": pb.AbsentReason.NO_EQUIPMENT,
  unknown: pb.AbsentReason.UNKNOWN,
  unobtainable: pb.AbsentReason.UNOBTAINABLE,
};
export const ABSENT_REASON_OF = new Map(
  Object.entries(ABSENT_REASONS).map(([name, number]) => [number, name as AbsentReason]),
);

export const CORRECTION_OF = new Map<pb.Correction, Correction>([
  [pb.Correction.AMENDED, "amended"],
  [pb.Correction.RETRACTED, "retracted"],
]);

const REJECTION_REASONS: Record<ProblemReason, pb.RejectionReason> = {
  missing: pb.RejectionReason.MISSING,
  invalid: pb.RejectionReason.INVALID,
  "unknown-code": pb.RejectionReason.UNKNOWN_CODE,
  "wrong-unit": pb.RejectionReason.WRONG_UNIT,
  "out-of-range": pb.RejectionReason.OUT_OF_RANGE,
  "in-future": pb.RejectionReason.IN_FUTURE,
  conflict: pb.RejectionReason.CONFLICT,
  unmatched: pb.RejectionReason.UNMATCHED,
  locked: pb.RejectionReason.LOCKED,
  forbidden: pb.RejectionReason.FORBIDDEN,
};

/** A correction that this release does not know must not be stored as a new reading. */
export function unknownCorrection(number: number): Problem | undefined {
  if (number === pb.Correction.UNSPECIFIED || CORRECTION_OF.has(number)) return undefined;
  return new Problem(
    "correction",
    "invalid",
    `correction is CORRECTION_AMENDED or CORRECTION_RETRACTED, not ${number}`,
  );
}

export function fromResult(
  result: pb.Observation["result"],
): Pick<ObservationInput, "value" | "text" | "absentReason"> {
  return {
    value: result.case === "value" ? result.value : undefined,
    text: result.case === "text" ? result.value : undefined,
    absentReason: result.case === "absentReason" ? ABSENT_REASON_OF.get(result.value) : undefined,
  };
}

const STATUSES: Record<ResultStatus, pb.ResultStatus> = {
  preliminary: pb.ResultStatus.PRELIMINARY,
  final: pb.ResultStatus.FINAL,
  corrected: pb.ResultStatus.CORRECTED,
};

export function fromProvenance({
  status,
  issuedAt,
  doubtful,
  signal,
  reason,
  unconfirmed,
  hasObserver,
}: pb.Provenance): Provenance {
  return {
    status: RESULT_STATUSES.find((name) => STATUSES[name] === status),
    issuedAt: toMs(issuedAt),
    doubtful: doubtful || undefined,
    signal,
    reason,
    unconfirmed: unconfirmed || undefined,
    hasObserver: hasObserver || undefined,
  };
}

function toProvenance({
  status,
  issuedAt,
  doubtful,
}: Provenance): MessageInitShape<typeof pb.ProvenanceSchema> {
  return { status: status && STATUSES[status], issuedAt: toTimestamp(issuedAt), doubtful };
}

export function fromObservation(message: pb.Observation): ObservationInput {
  const { value, text, absentReason } = fromResult(message.result);
  const { encounterId, patientId, wardId, bed, code, unit, id, source } = message;
  const observedAt = toMs(message.observedAt);
  return {
    encounterId,
    patientId,
    wardId,
    bed,
    code,
    value,
    text,
    absentReason,
    unit,
    observedAt,
    id,
    source,
    correction: CORRECTION_OF.get(message.correction),
    provenance: message.provenance && fromProvenance(message.provenance),
    details: message.patientDetails && givenDetails(message.patientDetails),
    malformed: unknownCorrection(message.correction),
    ...(message.registration && fromRegistration(patientId, message.registration)),
  };
}

export function fromSeries(message: pb.SampleSeries): SeriesInput {
  const { encounterId, patientId, wardId, bed, code, unit, source, values, unusable } = message;
  return {
    encounterId,
    patientId,
    wardId,
    bed,
    code,
    unit,
    source,
    start: toMs(message.start),
    periodMs: durationToMs(message.period),
    values,
    unusable,
  };
}

export function toRejection({
  index,
  inSeries,
  field,
  reason,
  message,
}: Rejection): MessageInitShape<typeof pb.RejectionSchema> {
  return { index, inSeries, field, message, reason: REJECTION_REASONS[reason] };
}

export function toAttribution(
  by: Attribution | undefined,
): MessageInitShape<typeof pb.AttributionSchema> | undefined {
  return (
    by && {
      actor: by.actor,
      at: toTimestamp(by.at),
      reason: by.reason,
      actorName: by.actorName,
      via: by.via,
      seenMessage: by.seenMessage,
    }
  );
}

/** With no `encounterId`, the reading was not stored and gets no id. */
export function toReadingMessage(
  reading: Reading,
  encounterId: string | undefined,
): MessageInitShape<typeof pb.ReadingSchema> {
  const { code, value, ordinal, reported } = reading;
  const isNumber = reading.text !== UNOBTAINABLE && !definitionOf(code).answers && !isUntested(code, value);
  return {
    observationId: encounterId === undefined || ordinal === 0 ? "" : observationId(encounterId, ordinal),
    code,
    value: isNumber ? (reported?.value ?? value) : undefined,
    unit: reported?.unit ?? definitionOf(code).unit,
    display: showReading(reading),
    observedAt: toTimestamp(reading.at),
    fromMonitor: reading.monitor === true,
    doubtful: reading.doubtful,
  };
}

function resultOf({ value = 0, text, absent }: StoredObservation): pb.Observation["result"] {
  if (absent) return { case: "absentReason", value: ABSENT_REASONS[absent] };
  return text === "" ? { case: "value", value } : { case: "text", value: text };
}

export function toStoredObservation(
  stored: StoredObservation,
): MessageInitShape<typeof pb.StoredObservationSchema> {
  const { encounterId, code, unit, source } = stored;
  return {
    observationId: observationId(encounterId, stored.ordinal),
    observation: {
      encounterId,
      code,
      unit,
      source,
      id: stored.senderId,
      result: resultOf(stored),
      observedAt: toTimestamp(stored.at),
      provenance: stored.provenance && toProvenance(stored.provenance),
    },
    receivedAt: toTimestamp(stored.receivedAt),
    fromMonitor: !isCharted(stored),
    entered: stored.enteredBy && toAttribution({ ...stored.enteredBy, at: stored.receivedAt, reason: "" }),
    retracted: toAttribution(stored.retracted),
    replacesObservationId: stored.replaces,
  };
}
