import type { Candidate } from "../../board/search-match.js";
import type { SearchStore } from "../../board/store.js";
import type { EncounterRecord } from "../../encounter/encounter-record.js";
import { asMs, fromMs } from "../columns.js";
import type { Database } from "../database.js";
import { READ_RECORDS, type RecordRow, toRecords } from "../decoding/records.js";
import type { RowDecoder } from "../decoding/row-decoder.js";

const CANDIDATES = `
  SELECT id, coalesce(patient_id, '') AS "patientId", coalesce(patient_name, '') AS "patientName", ward_id AS "wardId",
    coalesce(bed, '') AS bed, ${asMs("discharged_at")} AS "dischargedAt"
  FROM encounters WHERE ($1::text[] IS NULL OR ward_id = ANY ($1))`;

const READ_CANDIDATES = `
  ${CANDIDATES} AND on_board UNION ALL ${CANDIDATES} AND NOT on_board AND discharged_at >= ${fromMs("$2")}`;

export class PostgresSearch implements SearchStore {
  constructor(
    private readonly database: Database,
    private readonly decoder: RowDecoder,
  ) {}

  async readCandidates(
    wardIds: readonly string[] | undefined,
    dischargedSince: number,
  ): Promise<Candidate[]> {
    type Row = Omit<Candidate, "dischargedAt"> & { dischargedAt: number | null };
    const rows = await this.database.query<Row>(READ_CANDIDATES, [wardIds, dischargedSince]);
    return rows.map((row) => ({ ...row, dischargedAt: row.dischargedAt ?? undefined }));
  }

  async readRecords(ids: readonly string[]): Promise<EncounterRecord[]> {
    const rows = await this.database.query<RecordRow>(READ_RECORDS, [ids]);
    return (await toRecords(this.database, this.decoder, rows)).map(({ record }) => record);
  }
}
