import { numbersOf } from "../clinical/identifiers.js";
import type { HeldItem } from "../encounter/changes.js";
import type { EncounterRecord } from "../encounter/encounter-record.js";
import type { AddressStore, ClaimableItem, OverlappingStayStore } from "../engine/store.js";
import type { Bed, Occupancy } from "../hospital/directory.js";
import type { HeldFilter, PatientEntry } from "../hospital/hospital.js";
import { RESULT_AFTER_DISCHARGE_MS } from "../hospital/recipient.js";
import { arraysOf, asMs, fromMs, namesOf, selectRows } from "./columns.js";
import type { Database } from "./database.js";
import { type RecordRow, toRecords } from "./decoding/records.js";
import type { RowDecoder } from "./decoding/row-decoder.js";
import { HELD_ITEM } from "./documents/held-item.js";
import { PATIENT } from "./documents/patient.js";
import { HELD_COLUMNS } from "./rows.js";

const STAY_FIELDS = `
  s.encounter_id AS "encounterId", s.ward_id AS "wardId", s.bed, ${asMs("s.from_at")} AS from, coalesce(s.turn, 0) AS turn`;

const READ_OVERLAPPING_STAYS = `
  SELECT ${STAY_FIELDS} FROM bed_stays s WHERE s.until_at = 'infinity' AND (
    SELECT true FROM bed_stays o
    WHERE o.ward_id = s.ward_id AND o.bed = s.bed AND o.until_at > s.from_at AND o.encounter_id <> s.encounter_id
      AND (o.from_at < s.from_at OR (o.from_at = s.from_at AND o.until_at = 'infinity'))
    LIMIT 1)
  LIMIT $1`;

const READ_OCCUPANCIES = `
  SELECT ${STAY_FIELDS}, ${asMs("s.until_at")} AS until
  FROM unnest($1::text[], $2::text[]) w (ward_id, bed),
  LATERAL (SELECT * FROM bed_stays WHERE ward_id = w.ward_id AND bed = w.bed AND until_at >= ${fromMs("$3")} OFFSET 0) s`;

/** An item that names a patient is not for another patient who has its bed, and goes on waiting. $3 lists the locked encounters. */
const HAS_ENCOUNTER_OR_BED = `
  (h.encounter_id IS NOT NULL AND h.encounter_id <> ALL ($3))
  OR (SELECT true FROM bed_stays s
      WHERE s.ward_id = h.ward_id AND s.bed = h.bed AND s.until_at > h.first_at AND s.from_at <= h.last_at AND s.until_at > s.from_at
        AND s.encounter_id <> ALL ($3) AND (SELECT patient_id <> h.patient_id FROM encounters WHERE id = s.encounter_id) IS NOT TRUE LIMIT 1)`;

/** Gives the ids of the encounters whose patient has, or once had, a number of the array. */
export function encountersOfPatient(numbers: string): string {
  return `SELECT id FROM encounters WHERE patient_id = ANY (${numbers})
    UNION ALL SELECT encounter_id FROM encounter_numbers WHERE number = ANY (${numbers})`;
}

const HELD_NUMBERS = "h.patient_id || ARRAY(SELECT jsonb_array_elements_text(h.patient_numbers))";

const CLAIMABLE = `${HAS_ENCOUNTER_OR_BED}
  OR (h.patient_id IS NOT NULL AND (
    SELECT true FROM (${encountersOfPatient(HELD_NUMBERS)}) found
    WHERE ${asMs("h.first_at")} < ${RESULT_AFTER_DISCHARGE_MS} +
      (SELECT coalesce(${asMs("discharged_at")}, 'infinity') FROM encounters WHERE id = found.id)
    LIMIT 1))`;

const READ_OF_NUMBERS = `
  SELECT id, stamp, record::text FROM encounters WHERE id = ANY ($1::text[] || ARRAY(${encountersOfPatient("$1")}))`;

const READ_PATIENTS = "SELECT key, patient::text AS content FROM patients WHERE numbers && $1";

const WRITE_PATIENT = `
  INSERT INTO patients (key, numbers, patient) VALUES ($1, $2, $3)
  ON CONFLICT (key) DO UPDATE SET numbers = excluded.numbers, patient = excluded.patient`;

/** The encounter is the one to tell if the item cannot be read. Routing decides where a readable item goes. */
const HELD_FIELDS = `
  id, item::text AS content, (${HAS_ENCOUNTER_OR_BED}) IS NOT TRUE AS "byPatientOnly", coalesce(
    h.encounter_id,
    (SELECT encounter_id FROM bed_stays s
      WHERE s.ward_id = h.ward_id AND s.bed = h.bed AND s.until_at > h.first_at AND s.from_at <= h.last_at LIMIT 1),
    (SELECT e.id FROM encounters e WHERE e.patient_id = h.patient_id ORDER BY discharged_at DESC NULLS FIRST LIMIT 1)
  ) AS "encounterId"`;

interface ClaimableRow extends Omit<ClaimableItem, "item"> {
  readonly encounterId: string | null;
  readonly content: string;
}

const READ_CLAIMABLE = `SELECT ${HELD_FIELDS} FROM held_items h WHERE id > $1 AND (${CLAIMABLE}) ORDER BY id LIMIT $2`;

const READ_CLAIMABLE_AT = `
  WITH candidates AS MATERIALIZED (
    SELECT id FROM held_items WHERE encounter_id IS NOT NULL AND encounter_id <> ALL ($3)
    UNION SELECT id FROM held_items WHERE patient_id = ANY ($4)
    UNION SELECT id FROM held_items WHERE patient_numbers ?| $4
    UNION SELECT h.id FROM unnest($5::text[], $6::text[]) w (ward_id, bed) JOIN held_items h USING (ward_id, bed))
  SELECT ${HELD_FIELDS} FROM candidates JOIN held_items h USING (id) WHERE id > $1 AND (${CLAIMABLE}) ORDER BY id LIMIT $2`;

function wardsAndBeds(beds: readonly Bed[]): string[][] {
  return [beds.map(({ wardId }) => wardId), beds.map(({ bed }) => bed)];
}

export class PostgresAddresses implements AddressStore, OverlappingStayStore {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async readOccupancies(beds: readonly Bed[], since: number): Promise<Occupancy[]> {
    if (beds.length === 0) return [];
    const stays = await this.database.query<Occupancy>({ name: "read occupancies", text: READ_OCCUPANCIES }, [
      ...wardsAndBeds(beds),
      since,
    ]);
    return stays.map((stay) => (stay.until === Infinity ? { ...stay, until: undefined } : stay));
  }

  readOverlappingStays(limit: number): Promise<Occupancy[]> {
    return this.database.query<Occupancy>(READ_OVERLAPPING_STAYS, [limit]);
  }

  async readEncountersOf(numbers: readonly string[]): Promise<EncounterRecord[]> {
    if (numbers.length === 0) return [];
    const statement = { name: "read encounters by number", text: READ_OF_NUMBERS };
    const rows = await this.database.query<RecordRow>(statement, [numbers]);
    return (await toRecords(this.database, this.decoder, rows)).map(({ record }) => record);
  }

  async readPatients(numbers: readonly string[]): Promise<PatientEntry[]> {
    const statement = { name: "read patients", text: READ_PATIENTS };
    const rows = await this.database.query<{ key: string; content: string }>(statement, [numbers]);
    return rows.flatMap(
      ({ key, content }) =>
        this.decoder.decode({ table: "patients", key: [key], encounterId: null, content }, PATIENT.decode) ??
        [],
    );
  }

  async writePatient(entry: PatientEntry): Promise<void> {
    const numbers = [entry, entry.prior ?? {}].flatMap(numbersOf);
    await this.database.query(WRITE_PATIENT, [entry.key, numbers, PATIENT.encode(entry)]);
  }

  async readWardSites(): Promise<Map<string, string>> {
    const rows = await this.database.query<{ ward_id: string; site: string }>(
      "SELECT ward_id, site FROM ward_sites",
    );
    return new Map(rows.map((row) => [row.ward_id, row.site]));
  }

  async claimWard(wardId: string, site: string): Promise<void> {
    await this.database.query("INSERT INTO ward_sites VALUES ($1, $2) ON CONFLICT DO NOTHING", [
      wardId,
      site,
    ]);
  }

  async hold(items: readonly HeldItem[], now: number): Promise<void> {
    if (items.length === 0) return;
    const statement = {
      name: "hold items",
      text: `INSERT INTO held_items (${namesOf(HELD_COLUMNS)}) ${selectRows(HELD_COLUMNS)}`,
    };
    await this.database.query(
      statement,
      arraysOf(
        HELD_COLUMNS,
        items.map((item) => ({ from: "", heldAt: now, item })),
      ),
    );
  }

  async readClaimable(
    filter: HeldFilter | undefined,
    afterId: number,
    limit: number,
    lockedIds: readonly string[],
  ): Promise<ClaimableItem[]> {
    const rows = await (filter
      ? this.database.query<ClaimableRow>(READ_CLAIMABLE_AT, [
          afterId,
          limit,
          lockedIds,
          filter.patientNumbers,
          ...wardsAndBeds(filter.beds),
        ])
      : this.database.query<ClaimableRow>(READ_CLAIMABLE, [afterId, limit, lockedIds]));
    const items: ClaimableItem[] = [];
    const unreadable: number[] = [];
    for (const { id, byPatientOnly, encounterId, content } of rows) {
      const item = this.decoder.decode(
        { table: "held_items", key: [id], encounterId, content },
        HELD_ITEM.decode,
      );
      if (item) items.push({ id, byPatientOnly, item });
      else unreadable.push(id);
    }
    if (unreadable.length === 0) return items;
    // They can never be filed, and would take the places of items that can.
    await this.decoder.save();
    await this.release(unreadable);
    return this.readClaimable(filter, afterId, limit, lockedIds);
  }

  async release(ids: readonly number[]): Promise<void> {
    await this.database.query("DELETE FROM held_items WHERE id = ANY ($1)", [ids]);
  }
}
