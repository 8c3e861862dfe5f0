import { randomInt } from "node:crypto";
import { NO_ROTA_HEAD, type RotaHead, type RotaStore, type ShiftQuery } from "../engine/rota/store.js";
import type { OccupiedBeds, Period } from "../rota/gaps.js";
import { RotaHistory, type Versioned } from "../rota/history.js";
import { EVERY_WARD, type StaffedLevel } from "../rota/shift.js";
import { type RotaChange, type Signature, type StoredShift, wardsOf } from "../rota/stored-shift.js";
import { arraysOf, asMs, type Columns, fromMs, namesOf, selectRows } from "./columns.js";
import type { Database } from "./database.js";

const SHIFT_COLUMNS: Columns<StoredShift> = {
  id: ["text", (shift) => shift.id],
  ward_id: ["text", (shift) => shift.wardId],
  beds: ["text[]", (shift) => shift.beds],
  level: ["integer", (shift) => shift.level],
  person_id: ["text", (shift) => shift.personId],
  name: ["text", (shift) => shift.name],
  contact: ["text", (shift) => shift.contact],
  from_at: ["timestamptz", (shift) => shift.from],
  until_at: ["timestamptz", (shift) => shift.until],
  is_shared: ["boolean", (shift) => shift.isShared ?? false],
  origin: ["text", (shift) => shift.origin],
  source: ["text", (shift) => shift.source],
  relieves: ["text", (shift) => shift.relieves],
  is_for_rest: ["boolean", (shift) => shift.isForRest],
};

const LEVEL_COLUMNS: Columns<StaffedLevel> = {
  ward_id: ["text", (staffed) => staffed.wardId],
  level: ["integer", (staffed) => staffed.level],
  is_shared: ["boolean", (staffed) => staffed.isShared],
  from_at: ["timestamptz", (staffed) => staffed.from],
};

const FIRST_STAFFED = 10;
const FIRST_UNSTAFFED = FIRST_STAFFED + Object.keys(LEVEL_COLUMNS).length;
const FIRST_SHIFT = FIRST_UNSTAFFED + Object.keys(LEVEL_COLUMNS).length;

/** Every part joins `change`, which is empty if another change took the revision first. */
const ADD = `
  WITH change AS (
    INSERT INTO rota_changes (revision, stamp, at, actor, actor_name, reason)
    SELECT $1::integer + 1, $3, ${fromMs("$4")}, $5, $6, $7
    WHERE $1 = 0 OR EXISTS (SELECT FROM rota_changes WHERE revision = $1 AND stamp = $2)
    ON CONFLICT DO NOTHING RETURNING revision
  ), wards AS (
    INSERT INTO rota_wards SELECT unnest($8::text[]), revision FROM change
    ON CONFLICT (ward_id) DO UPDATE SET revision = excluded.revision
  ), removed AS (
    UPDATE shifts SET removed_in = revision FROM change WHERE id = ANY ($9) AND removed_in IS NULL
  ), added AS (
    INSERT INTO shifts (entered_in, ${namesOf(SHIFT_COLUMNS)})
    SELECT * FROM change, (${selectRows(SHIFT_COLUMNS, FIRST_SHIFT)}) r
  ), unstaffed AS (
    UPDATE staffed_levels s SET removed_in = revision FROM change, (${selectRows(LEVEL_COLUMNS, FIRST_UNSTAFFED)}) r
    WHERE (s.ward_id, s.level, s.is_shared) = (r.ward_id, r.level, r.is_shared) AND removed_in IS NULL
  ), staffed AS (
    INSERT INTO staffed_levels (entered_in, ${namesOf(LEVEL_COLUMNS)})
    SELECT * FROM change, (${selectRows(LEVEL_COLUMNS, FIRST_STAFFED)}) r
  )
  SELECT revision FROM change`;

const VERSION = `'enteredIn', entered_in, 'removedIn', removed_in, 'wardId', ward_id, 'level', level,
  'isShared', is_shared, 'from', ${asMs("from_at")}`;

const SELECT_SHIFTS = `
  SELECT json_strip_nulls(json_build_object(${VERSION}, 'until', ${asMs("until_at")}, 'id', id, 'beds', beds,
    'personId', person_id, 'name', name, 'contact', contact, 'origin', origin, 'source', source,
    'relieves', relieves, 'isForRest', is_for_rest,
    'entered', json_build_object('actor', actor, 'actorName', actor_name, 'at', ${asMs("at")}, 'reason', reason))) AS value
  FROM shifts JOIN rota_changes ON revision = entered_in`;

const SELECT_STAFFED = `SELECT json_strip_nulls(json_build_object(${VERSION})) AS value FROM staffed_levels`;

const IN_PERIOD = `until_at > ${fromMs("$1")} AND from_at < ${fromMs("$2")}`;

function inRevision(parameter: string): string {
  return `entered_in <= ${parameter} AND (removed_in IS NULL OR removed_in > ${parameter})`;
}

const READ_SHIFTS = `${SELECT_SHIFTS}
  WHERE (${IN_PERIOD} AND ($3::text[] IS NULL OR ward_id = ANY ($3)) OR id = ANY ($4)) AND ${inRevision("$5")}`;

const READ_WARDS_CHANGED = `
  SELECT ARRAY(SELECT ward_id FROM rota_wards WHERE revision > $1) AS value
  FROM rota_changes WHERE revision = $1 AND stamp = $2`;

const READ_OCCUPIED_BEDS = `
  SELECT ward_id AS "wardId", coalesce(array_agg(DISTINCT bed) FILTER (WHERE bed <> ''), '{}') AS beds
  FROM encounters WHERE on_board AND discharged_at IS NULL GROUP BY ward_id`;

const READ_CHANGES = `
  SELECT json_build_object('revision', revision, 'at', ${asMs("at")}) AS value FROM rota_changes
  WHERE revision = ANY ($1) ORDER BY revision`;

type Query = (text: string, values: unknown[]) => Promise<object[]>;

async function valuesOf<Value>(query: Query, text: string, ...values: unknown[]): Promise<Value[]> {
  return ((await query(text, values)) as { value: Value }[]).map(({ value }) => value);
}

/** Reads every version of the shifts that overlap a period. `query` may be on a connection that only reads. */
export async function readRotaHistory(
  query: Query,
  { from, until, wardIds }: Period & { wardIds?: readonly string[] },
): Promise<RotaHistory> {
  const wards = wardIds && [...wardIds, EVERY_WARD];
  const shifts = await valuesOf<Versioned<StoredShift>>(
    query,
    `${SELECT_SHIFTS} WHERE ${IN_PERIOD} AND ($3::text[] IS NULL OR ward_id = ANY ($3))`,
    from,
    until,
    wards,
  );
  const staffed = await valuesOf<Versioned<StaffedLevel>>(
    query,
    `${SELECT_STAFFED} WHERE $1::text[] IS NULL OR ward_id = ANY ($1)`,
    wards,
  );
  const revisions = [...shifts, ...staffed].flatMap(({ enteredIn, removedIn = enteredIn }) => [
    enteredIn,
    removedIn,
  ]);
  const changes = await valuesOf<RotaHistory["changes"][number]>(query, READ_CHANGES, [
    ...new Set(revisions),
  ]);
  return new RotaHistory(changes, shifts, staffed);
}

export class PostgresRota implements RotaStore {
  readonly #query: Query = (text, values) => this.database.query(text, values);

  constructor(private readonly database: Database) {}

  async readHead(): Promise<RotaHead> {
    const text = "SELECT revision, stamp FROM rota_changes ORDER BY revision DESC LIMIT 1";
    return (await this.database.query<RotaHead>({ name: "read rota head", text }))[0] ?? NO_ROTA_HEAD;
  }

  async readRevisionAt(at: number): Promise<number> {
    const text = `SELECT max(revision) AS value FROM rota_changes WHERE at <= ${fromMs("$1")}`;
    return (await valuesOf<number | null>(this.#query, text, at))[0] ?? 0;
  }

  async readWardsChangedSince({ revision, stamp }: RotaHead): Promise<string[] | undefined> {
    return (await valuesOf<string[]>(this.#query, READ_WARDS_CHANGED, revision, stamp))[0];
  }

  readShifts(revision: number, { from, until, wardIds, ids = [] }: ShiftQuery): Promise<StoredShift[]> {
    return valuesOf(this.#query, READ_SHIFTS, from, until, wardIds, ids, revision);
  }

  readStaffed(revision: number): Promise<StaffedLevel[]> {
    return valuesOf(this.#query, `${SELECT_STAFFED} WHERE ${inRevision("$1")}`, revision);
  }

  async countShiftsEndingAfter(at: number): Promise<number> {
    const text = `SELECT count(*) AS value FROM shifts WHERE until_at > ${fromMs("$1")} AND removed_in IS NULL`;
    return (await valuesOf<number>(this.#query, text, at))[0] ?? 0;
  }

  async readOccupiedBeds(): Promise<OccupiedBeds> {
    const rows = await this.database.query<{ wardId: string; beds: string[] }>(READ_OCCUPIED_BEDS);
    return new Map(rows.map(({ wardId, beds }) => [wardId, beds]));
  }

  async add(
    base: RotaHead,
    change: RotaChange,
    { at, actor, actorName, reason }: Signature,
  ): Promise<boolean> {
    const rows = await this.database.query(ADD, [
      ...[base.revision, base.stamp, randomInt(1, 2 ** 47), at, actor, actorName, reason],
      wardsOf(change),
      change.removed.map(({ id }) => id),
      ...arraysOf(LEVEL_COLUMNS, change.staffed),
      ...arraysOf(LEVEL_COLUMNS, change.unstaffed),
      ...arraysOf(SHIFT_COLUMNS, change.added),
    ]);
    return rows.length > 0;
  }
}
