/** Maps observations, samples and held items to and from their tables. */

import { CODES, definitionOf } from "../clinical/codes/codes.js";
import { numbersOf } from "../clinical/identifiers.js";
import type { Provenance } from "../clinical/provenance.js";
import type { HeldItem } from "../encounter/changes.js";
import { SERVICE_ACTOR } from "../encounter/encounter-record.js";
import type { StoredObservation, StoredSeries } from "../encounter/record/archive.js";
import { timesOf } from "../hospital/held.js";
import { asMs, type Columns } from "./columns.js";
import { packSamples, unpackSamples } from "./decoding/packed-samples.js";
import type { RowDecoder } from "./decoding/row-decoder.js";
import { UnreadableDocument } from "./documents/document.js";
import { HELD_ITEM } from "./documents/held-item.js";
import { RETRACTION } from "./documents/retraction.js";

export const OBSERVATION_COLUMNS: Columns<StoredObservation> = {
  encounter_id: ["text", (row) => row.encounterId],
  observed_at: ["timestamptz", (row) => row.at],
  ordinal: ["integer", (row) => row.ordinal],
  step: ["integer", (row) => row.step],
  received_at: ["timestamptz", (row) => row.receivedAt],
  origin: ["text", (row) => row.origin],
  code: ["text", (row) => row.code],
  value: ["float8", (row) => row.value],
  unit: ["text", (row) => row.unit],
  source: ["text", (row) => row.source],
  time_assumed: ["boolean", (row) => row.timeAssumed],
  text: ["text", (row) => row.text || undefined],
  absent_reason: ["text", (row) => row.absent],
  sender_id: ["text", (row) => row.senderId || undefined],
  replaces: ["text", (row) => row.replaces],
  retracted: ["json", (row) => row.retracted && RETRACTION.encode(row.retracted)],
  status: ["text", (row) => row.provenance?.status],
  issued_at: ["timestamptz", (row) => row.provenance?.issuedAt],
  doubtful: ["boolean", (row) => row.provenance?.doubtful],
  spot: ["boolean", (row) => row.provenance?.spot],
  entered_by: ["text", (row) => row.enteredBy?.actor],
  entered_by_name: ["text", (row) => row.enteredBy?.actorName],
};

/** The index `observations_by_code` has this expression. The kinds are numbered from 0, and medians come last. */
export const KIND = "observation_kind(origin, value, absent_reason, spot, doubtful)";
export const MEDIAN_KIND = 4;

/** The query must give `observations` the alias `o`. */
export const OBSERVATION_FIELDS = `
  o.encounter_id AS "encounterId", o.ordinal, o.step, ${asMs("o.received_at")} AS "receivedAt", o.origin, o.code,
  ${asMs("o.observed_at")} AS at, o.time_assumed AS "timeAssumed", o.value, o.unit, o.text, o.absent_reason AS absent,
  o.source, o.sender_id AS "senderId", o.replaces, o.retracted::text,
  o.status, ${asMs("o.issued_at")} AS "issuedAt", o.doubtful, o.spot,
  o.entered_by AS actor, o.entered_by_name AS "actorName"`;

type Nullable = "value" | "text" | "absent" | "senderId" | "replaces";
export type ObservationRow = Omit<StoredObservation, Nullable | "retracted" | "provenance" | "enteredBy"> & {
  [Key in Nullable]: NonNullable<StoredObservation[Key]> | null;
} & { [Key in "status" | "issuedAt" | "doubtful" | "spot"]: NonNullable<Provenance[Key]> | null } & {
  readonly retracted: string | null;
  readonly actor: string | null;
  readonly actorName: string | null;
};

function toProvenance({ status, issuedAt, doubtful, spot }: ObservationRow): Provenance | undefined {
  if ((status ?? issuedAt ?? doubtful ?? spot) === null) return undefined;
  return {
    status: status ?? undefined,
    issuedAt: issuedAt ?? undefined,
    doubtful: doubtful ?? undefined,
    spot: spot ?? undefined,
  };
}

/** An unknown unit would be scored as the usual one. A hospital's own input, whose name may since have been built in, can have any. */
function isKnownUnit({ code, unit }: Pick<StoredObservation, "code" | "unit">): boolean {
  if (!Object.hasOwn(CODES, code)) return true;
  const definition = definitionOf(code);
  return (
    unit === definition.unit || definition.otherUnits?.[unit] !== undefined || definition.since !== undefined
  );
}

export function toObservation(row: ObservationRow): StoredObservation {
  if (row.value !== null && !Number.isFinite(row.value))
    throw new UnreadableDocument("the observation's value is not a number");
  if (row.value !== null && !isKnownUnit(row))
    throw new UnreadableDocument("the observation's unit is not one of its code's");
  if (!Number.isFinite(row.at)) throw new UnreadableDocument("the observation has no valid time");
  return {
    encounterId: row.encounterId,
    ordinal: row.ordinal,
    step: row.step,
    receivedAt: row.receivedAt,
    origin: row.origin,
    code: row.code,
    at: row.at,
    timeAssumed: row.timeAssumed,
    value: row.value ?? undefined,
    unit: row.unit,
    text: row.text ?? "",
    absent: row.absent ?? undefined,
    source: row.source,
    senderId: row.senderId ?? "",
    provenance: toProvenance(row),
    enteredBy: row.actor === null ? undefined : { actor: row.actor, actorName: row.actorName ?? undefined },
    replaces: row.replaces ?? undefined,
    retracted: row.retracted === null ? undefined : RETRACTION.decode(JSON.parse(row.retracted)),
  };
}

/** An unreadable observation keeps its place as an absence, so that its number and its sender's id stay taken. */
export function decodeObservation(decoder: RowDecoder, row: ObservationRow): StoredObservation {
  try {
    return toObservation(row);
  } catch (error) {
    const { encounterId, ordinal, receivedAt } = row;
    const content = JSON.stringify({ ...row, value: String(row.value) });
    decoder.noteFailure({ table: "observations", key: [encounterId, ordinal], encounterId, content }, error);
    const retraction = { actor: SERVICE_ACTOR, at: receivedAt, reason: "the retraction could not be read" };
    const at = Number.isFinite(row.at) ? row.at : receivedAt;
    const absence = toObservation({
      ...row,
      at,
      value: null,
      text: null,
      absent: "unknown",
      retracted: null,
    });
    return { ...absence, retracted: row.retracted === null ? undefined : retraction };
  }
}

export const SERIES_COLUMNS: Columns<StoredSeries> = {
  encounter_id: ["text", (row) => row.encounterId],
  starts_at: ["timestamptz", (row) => row.start],
  ends_at: ["timestamptz", (row) => row.end],
  received_at: ["timestamptz", (row) => row.receivedAt],
  period_ms: ["float8", (row) => row.periodMs],
  step: ["integer", (row) => row.step],
  via_bed: ["boolean", (row) => row.viaBed],
  code: ["text", (row) => row.code],
  unit: ["text", (row) => row.unit],
  source: ["text", (row) => row.source],
  packed: ["bytea", (row) => packSamples(row.values)],
};

/** The query must give `samples` the alias `s`. */
export const SERIES_FIELDS = `
  s.encounter_id AS "encounterId", s.code, s.source, s.unit, ${asMs("s.starts_at")} AS start, ${asMs("s.ends_at")} AS end,
  s.period_ms AS "periodMs", s.step, ${asMs("s.received_at")} AS "receivedAt", s.via_bed AS "viaBed", s.packed`;

export type SeriesRow = Omit<StoredSeries, "values"> & { packed: Buffer };

export function toSeries({ packed, ...fields }: SeriesRow): StoredSeries {
  if (!(fields.periodMs > 0 && Number.isFinite(fields.periodMs + fields.start)))
    throw new UnreadableDocument("the samples have no valid start or period");
  if (!isKnownUnit(fields)) throw new UnreadableDocument("the samples' unit is not one of their code's");
  return { ...fields, values: unpackSamples(packed) };
}

/** Unreadable samples are left out, like a minute in which the monitor sent nothing. */
export function decodeSeries(decoder: RowDecoder, row: SeriesRow): StoredSeries[] {
  try {
    return [toSeries(row)];
  } catch (error) {
    const { encounterId, code, source, end } = row;
    const content = JSON.stringify({ ...row, packed: row.packed.toString("hex") });
    decoder.noteFailure(
      { table: "samples", key: [encounterId, code, source, end], encounterId, content },
      error,
    );
    return [];
  }
}

export interface HeldRow {
  /** This is the encounter that released the item, or "" if it has never been filed. */
  readonly from: string;
  readonly heldAt: number;
  readonly item: HeldItem;
}

function otherNumbers({ item }: HeldRow): string | undefined {
  const numbers = numbersOf(item.series ?? item.observation);
  return numbers.length > 1 ? JSON.stringify(numbers) : undefined;
}

function addressPart(field: "encounterId" | "patientId" | "wardId" | "bed"): Columns<HeldRow>[string] {
  return ["text", ({ item }) => (item.series ?? item.observation)[field] || undefined];
}

export const HELD_COLUMNS: Columns<HeldRow> = {
  held_at: ["timestamptz", (row) => row.heldAt],
  first_at: ["timestamptz", (row) => timesOf(row.item).from],
  last_at: ["timestamptz", (row) => timesOf(row.item).to],
  encounter_id: addressPart("encounterId"),
  patient_id: addressPart("patientId"),
  patient_numbers: ["json", otherNumbers],
  ward_id: addressPart("wardId"),
  bed: addressPart("bed"),
  item: ["json", (row) => HELD_ITEM.encode(row.item)],
};
