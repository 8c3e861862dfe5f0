import type { WardStore } from "../../board/store.js";
import type { Database } from "../database.js";

/** This steps through an index from each ward to the next, so its cost follows the wards and not the years of stays. */
function distinctWards(table: string, condition: string): string {
  return `
    WITH RECURSIVE found (ward_id) AS (
      (SELECT ward_id FROM ${table} WHERE ${condition} ORDER BY ward_id LIMIT 1)
      UNION ALL
      SELECT (SELECT t.ward_id FROM ${table} t WHERE ${condition} AND t.ward_id > found.ward_id ORDER BY t.ward_id LIMIT 1)
      FROM found WHERE ward_id IS NOT NULL)
    SELECT ward_id FROM found WHERE ward_id IS NOT NULL`;
}

const READ_OCCUPIED = distinctWards("encounters", "on_board");

const READ_OCCUPIED_AMONG = `
  SELECT ward_id FROM unnest($1::text[]) wanted (ward_id)
  WHERE (SELECT true FROM encounters e WHERE e.on_board AND e.ward_id = wanted.ward_id LIMIT 1)`;

const READ_PAST = `
  (${distinctWards("encounters", "NOT on_board")}) UNION ALL (${distinctWards("actions", "ward_id IS NOT NULL")})`;

export class PostgresWards implements WardStore {
  constructor(private readonly database: Database) {}

  readOccupied(wardIds: readonly string[] | undefined): Promise<string[]> {
    return wardIds ? this.#read(READ_OCCUPIED_AMONG, [wardIds]) : this.#read(READ_OCCUPIED);
  }

  readPast(): Promise<string[]> {
    return this.#read(READ_PAST);
  }

  async #read(text: string, values: unknown[] = []): Promise<string[]> {
    return (await this.database.query<{ ward_id: string }>(text, values)).map((row) => row.ward_id);
  }
}
