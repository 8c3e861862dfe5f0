/**
 * Reads an IngestRequest's observations straight from their bytes. The generated decoder builds a
 * message, a Timestamp, a BigInt and four new strings for each, which took a fifth of the time of
 * bulk ingest. A test holds this to the same results. Series, which are few, still go through it.
 */

import { create, fromBinary, mergeFromBinary } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import {
  type PatientDetails,
  PatientDetailsSchema,
  type Provenance,
  ProvenanceSchema,
  type Registration,
  RegistrationSchema,
  SampleSeriesSchema,
} from "../../../gen/ts/wardwatch/v1/observation_pb.js";
import type { ObservationInput, SeriesInput } from "../../clinical/input.js";
import { givenDetails } from "../../clinical/patient-details.js";
import { MAX_ITEMS_PER_BATCH, tooManyItems } from "../../engine/intake.js";
import type { Batch } from "../../hospital/batch.js";
import {
  ABSENT_REASON_OF,
  CORRECTION_OF,
  fromProvenance,
  fromSeries,
  unknownCorrection,
} from "./observation.js";
import { fromRegistration } from "./registration.js";
import { msOf } from "./time.js";

export interface IngestBatch extends Batch {
  readonly omitScores: boolean;
}

/** A field's tag holds its number and its wire type. */
const text = (field: number): number => (field << 3) | WireType.LengthDelimited;
const varint = (field: number): number => (field << 3) | WireType.Varint;

const REQUEST = { observations: text(1), series: text(2), omitScores: varint(3) };
const TIMESTAMP = { seconds: varint(1), nanos: varint(2) };
const OBSERVATION = {
  encounterId: text(1),
  code: text(2),
  value: (3 << 3) | WireType.Bit64,
  text: text(4),
  absentReason: varint(5),
  unit: text(6),
  observedAt: text(7),
  id: text(8),
  source: text(9),
  patientId: text(10),
  wardId: text(11),
  bed: text(12),
  correction: varint(13),
  patientDetails: text(14),
  registration: text(20),
  provenance: text(15),
};

/** Senders repeat the same few codes, units and ids, so short texts are kept by a hash of their bytes. */
const RECENT_TEXTS = new Array<string>(1024).fill("");
const LONGEST_RECENT_TEXT = 64;
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

class Reader extends BinaryReader {
  constructor(private readonly source: Buffer) {
    super(source);
  }

  /** Reads a length, and gives the position at which that many bytes end. */
  endOfField(limit: number): number {
    const end = this.uint32() + this.pos;
    if (end > limit) throw new RangeError("premature EOF");
    return end;
  }

  skipField(tag: number): void {
    if (tag >>> 3 === 0) throw new Error("illegal tag");
    this.skip(tag & 7, tag >>> 3);
  }

  text(limit: number): string {
    const { source } = this;
    const end = this.endOfField(limit);
    const start = this.pos;
    this.pos = end;
    let hash = 0;
    let isAscii = end - start <= LONGEST_RECENT_TEXT;
    for (let at = start; isAscii && at < end; at++) {
      hash = (Math.imul(hash, 31) + (source[at] as number)) | 0;
      isAscii = (source[at] as number) < 128;
    }
    if (!isAscii) return UTF8.decode(source.subarray(start, end));
    const slot = hash & (RECENT_TEXTS.length - 1);
    const recent = RECENT_TEXTS[slot] as string;
    let same = recent.length === end - start;
    for (let at = start; same && at < end; at++) same = recent.charCodeAt(at - start) === source[at];
    if (!same) RECENT_TEXTS[slot] = source.toString("latin1", start, end);
    return RECENT_TEXTS[slot] as string;
  }

  /** Nearly every count of seconds is a varint of five bytes, which needs no BigInt. */
  seconds(): number {
    let value = 0;
    for (let byte = 0, scale = 1; byte < 7; byte++, scale *= 128) {
      const bits = this.source[this.pos + byte] ?? 128;
      value += (bits & 127) * scale;
      if (bits >= 128) continue;
      this.pos += byte + 1;
      return value;
    }
    return Number(this.int64());
  }
}

function readObservation(reader: Reader, end: number): ObservationInput {
  const input: { -readonly [Key in keyof ObservationInput]: ObservationInput[Key] } = {
    encounterId: "",
    patientId: "",
    wardId: "",
    bed: "",
    code: "",
    value: undefined,
    text: undefined,
    absentReason: undefined,
    unit: "",
    observedAt: undefined,
    id: "",
    source: "",
    correction: undefined,
    provenance: undefined,
    details: undefined,
    malformed: undefined,
  };
  let details: PatientDetails | undefined;
  let registration: Registration | undefined;
  let provenance: Provenance | undefined;
  let seconds = 0;
  let nanos = 0;
  while (reader.pos < end) {
    const tag = reader.uint32();
    if (tag === OBSERVATION.encounterId) input.encounterId = reader.text(end);
    else if (tag === OBSERVATION.code) input.code = reader.text(end);
    else if (tag === OBSERVATION.value || tag === OBSERVATION.text || tag === OBSERVATION.absentReason) {
      input.value = tag === OBSERVATION.value ? reader.double() : undefined;
      input.text = tag === OBSERVATION.text ? reader.text(end) : undefined;
      input.absentReason =
        tag === OBSERVATION.absentReason ? ABSENT_REASON_OF.get(reader.int32()) : undefined;
    } else if (tag === OBSERVATION.observedAt) {
      for (const timeEnd = reader.endOfField(end); reader.pos < timeEnd; ) {
        const part = reader.uint32();
        if (part === TIMESTAMP.seconds) seconds = reader.seconds();
        else if (part === TIMESTAMP.nanos) nanos = reader.int32();
        else reader.skipField(part);
      }
      input.observedAt = msOf(seconds, nanos);
    } else if (tag === OBSERVATION.unit) input.unit = reader.text(end);
    else if (tag === OBSERVATION.id) input.id = reader.text(end);
    else if (tag === OBSERVATION.source) input.source = reader.text(end);
    else if (tag === OBSERVATION.patientId) input.patientId = reader.text(end);
    else if (tag === OBSERVATION.wardId) input.wardId = reader.text(end);
    else if (tag === OBSERVATION.bed) input.bed = reader.text(end);
    else if (tag === OBSERVATION.correction) {
      const number = reader.int32();
      input.correction = CORRECTION_OF.get(number);
      input.malformed = unknownCorrection(number);
    } else if (tag === OBSERVATION.patientDetails) {
      details = mergeFromBinary(
        PatientDetailsSchema,
        details ?? create(PatientDetailsSchema),
        reader.bytes(),
      );
      input.details = givenDetails(details);
    } else if (tag === OBSERVATION.registration) {
      registration = mergeFromBinary(
        RegistrationSchema,
        registration ?? create(RegistrationSchema),
        reader.bytes(),
      );
    } else if (tag === OBSERVATION.provenance) {
      provenance = mergeFromBinary(ProvenanceSchema, provenance ?? create(ProvenanceSchema), reader.bytes());
      input.provenance = fromProvenance(provenance);
    } else reader.skipField(tag);
  }
  if (reader.pos !== end) throw new RangeError("a field runs past the end of its observation");
  return registration ? { ...input, ...fromRegistration(input.patientId, registration) } : input;
}

export function decodeIngestRequest(
  bytes: Buffer,
  batch = { observations: [] as ObservationInput[], series: [] as SeriesInput[], omitScores: false },
): IngestBatch {
  const reader = new Reader(bytes);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === REQUEST.observations)
      batch.observations.push(readObservation(reader, reader.endOfField(reader.len)));
    else if (tag === REQUEST.series)
      batch.series.push(fromSeries(fromBinary(SampleSeriesSchema, reader.bytes())));
    else if (tag === REQUEST.omitScores) batch.omitScores = reader.bool();
    else reader.skipField(tag);
    if (batch.observations.length + batch.series.length > MAX_ITEMS_PER_BATCH) throw tooManyItems();
  }
  return batch;
}
