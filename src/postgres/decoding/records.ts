/** Reads encounter records, and rebuilds from the other tables one that cannot be read. */

import { identifiersOf, withIdentifiers } from "../../clinical/identifiers.js";
import {
  applyDemographics,
  type BedStay,
  type EncounterRecord,
  newRecord,
  SERVICE_ACTOR,
} from "../../encounter/encounter-record.js";
import { Refusal } from "../../encounter/refusal.js";
import { inheritDetails } from "../../encounter/stay/next-stay/stay-link.js";
import type { Stamp, StampedRecord } from "../../engine/store.js";
import { asMs } from "../columns.js";
import type { Database } from "../database.js";
import { COMMAND } from "../documents/command.js";
import { UnreadableDocument } from "../documents/document.js";
import { RECORD } from "../documents/record.js";
import type { RowDecoder } from "./row-decoder.js";

export const READ_RECORDS = "SELECT id, stamp, record::text FROM encounters WHERE id = ANY ($1)";

const READ_COLUMNS = `
  SELECT patient_id AS "patientId", patient_name AS "patientName", ward_id AS "wardId", bed, policy_revision AS "policyRevision",
    ${asMs("discharged_at")} AS "dischargedAt", ${asMs("coalesce(decided_at, 'epoch')")} AS "decidedAt", ${asMs("due_at")} AS "dueAt",
    greatest(
      1, o.step, (SELECT max(step) FROM actions WHERE encounter_id = $1), (SELECT max(step) FROM samples WHERE encounter_id = $1)) AS steps,
    coalesce(o.ordinal, 0) AS "observationCount",
    (SELECT coalesce(max(ordinal), 0) FROM alerts WHERE encounter_id = $1) AS "alertCount",
    EXISTS (SELECT FROM encounters WHERE patient_id = e.patient_id AND ward_id <> e.ward_id AND discharged_at IS NULL) AS contested
  FROM encounters e, (SELECT max(step) AS step, max(ordinal) AS ordinal FROM observations WHERE encounter_id = $1) o
  WHERE id = $1`;

const READ_STAYS = `
  SELECT ward_id AS "wardId", bed, ${asMs("from_at")} AS from, ${asMs("until_at")} AS until
  FROM bed_stays WHERE encounter_id = $1 ORDER BY ordinal`;

const READ_ACTIONS = `SELECT id, ${asMs("at")} AS at, command::text FROM actions WHERE encounter_id = $1 ORDER BY step, id`;

/** No settings have this fingerprint, so the next decision judges every rule again. */
const UNKNOWN_SETTINGS = "unknown";

export interface RecordRow {
  readonly id: string;
  readonly stamp: Stamp;
  /** The column is read as text, so that what cannot be decoded is kept exactly. */
  readonly record: string;
}

type CopiedColumns = Pick<
  EncounterRecord,
  "wardId" | "policyRevision" | "decidedAt" | "steps" | "observationCount" | "alertCount"
> & {
  patientId: string | null;
  patientName: string | null;
  bed: string | null;
  dischargedAt: number | null;
  dueAt: number | null;
  contested: boolean;
};

export function decodeRecord(
  decoder: RowDecoder,
  { id, stamp, record }: RecordRow,
): EncounterRecord | undefined {
  return decoder.decode(
    { table: "encounters", key: [id], stamp, encounterId: id, content: record },
    (stored) => {
      const decoded = RECORD.decode(stored);
      if (decoded.id !== id) throw new UnreadableDocument("the record is another encounter's");
      return decoded;
    },
  );
}

/** Returns a record for each row, in the same order. */
export async function toRecords(
  database: Database,
  decoder: RowDecoder,
  rows: readonly RecordRow[],
): Promise<StampedRecord[]> {
  const records: StampedRecord[] = [];
  for (const row of rows) {
    const record = decodeRecord(decoder, row) ?? (await rebuildRecord(database, decoder, row.id));
    records.push({ stamp: row.stamp, record });
  }
  return records;
}

/** Pauses, comfort-care plans and the patient's own limits are left out, so the ward's ordinary rules watch the patient. */
async function rebuildRecord(database: Database, decoder: RowDecoder, id: string): Promise<EncounterRecord> {
  const [[found], stays, actions] = await Promise.all([
    database.query<CopiedColumns>(READ_COLUMNS, [id]),
    database.query<BedStay>(READ_STAYS, [id]),
    database.query<{ id: number; at: number; command: string }>(READ_ACTIONS, [id]),
  ]);
  if (found === undefined)
    throw new Refusal("unavailable", "the encounter has just been replaced; try again");
  const { contested, ...columns } = found;
  const record: EncounterRecord = {
    ...newRecord(id, actions[0]?.at ?? columns.decidedAt),
    ...columns,
    patientId: columns.patientId ?? "",
    patientName: columns.patientName ?? undefined,
    bed: columns.bed ?? stays.at(-1)?.bed ?? "",
    dischargedAt: columns.dischargedAt ?? undefined,
    dueAt: columns.dueAt ?? undefined,
    stays: stays.map((stay) => (stay.until === Infinity ? { ...stay, until: undefined } : stay)),
    fedByBed: stays.length > 0,
    fingerprint: UNKNOWN_SETTINGS,
  };
  // Who named the patient is lost, so the stay must not start to draw the results of another ward's.
  if (contested)
    record.patientNamedBy = {
      actor: SERVICE_ACTOR,
      credential: "",
      wards: [record.wardId],
      at: record.admittedAt,
    };
  // Age and pregnancy decide which scores apply, and the audit trail has both.
  for (const action of actions) {
    const row = { table: "actions", key: [action.id], encounterId: id, content: action.command } as const;
    const command = decoder.decode(row, COMMAND.decode);
    if (command?.kind === "discharge" && command.died) record.died = true;
    if (command?.kind === "take-over") inheritDetails(record, command.demographics);
    if (command?.kind === "undo-discharge") record.died = undefined;
    if (command?.kind === "observe") applyDemographics(record, command.details ?? {}, action.at);
    if (command?.kind === "merge" && command.survivor.patientId === record.patientId)
      record.patientIds = withIdentifiers(identifiersOf(command.survivor), identifiersOf(command.prior));
    if (command?.kind === "unmerge") record.patientIds = undefined;
    if (command?.kind !== "admit" && command?.kind !== "update" && command?.kind !== "transfer") continue;
    applyDemographics(record, command, action.at);
    record.patientClass =
      command.patientClass ?? (command.kind === "update" ? record.patientClass : undefined);
    if (command.kind === "admit" && !record.admitted) {
      record.admitted = true;
      record.admittedAt = command.at ?? action.at;
    }
  }
  return record;
}
