import type { Actor, KeyStore, NewKey, StoredKey } from "../engine/access-store.js";
import type { Database } from "./database.js";

// Keys are only ever added and revoked. The times tell a restored database from the one it replaced.
const VERSION = `
  SELECT concat_ws(' ', count(*), count(revoked_at), max(created_at), max(revoked_at)) AS version
  FROM api_keys`;

const LIST = "SELECT * FROM api_keys ORDER BY created_at DESC, id";

const CREATE = `
  WITH created AS (
    INSERT INTO api_keys (created_by, created_by_name, name, hash, roles, wards, expires_at) VALUES ($1, $2, $4, $5, $6, $7, $8)
    ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING
    RETURNING *
  ), logged AS (
    INSERT INTO access_log (kind, actor, actor_name, credential, subject, method)
    SELECT 'key-created', $1, $2, $3, name, 'AccessService/CreateKey' FROM created
  )
  SELECT * FROM created`;

const REVOKE = `
  WITH revoked AS (
    UPDATE api_keys SET revoked_at = now() WHERE id = $4 AND revoked_at IS NULL RETURNING *
  ), logged AS (
    INSERT INTO access_log (kind, actor, actor_name, credential, subject, method)
    SELECT 'key-revoked', $1, $2, $3, name, 'AccessService/RevokeKey' FROM revoked
  )
  SELECT * FROM revoked`;

interface KeyRow {
  id: string;
  name: string;
  hash: string;
  roles: string[];
  wards: string[] | null;
  created_by: string;
  created_by_name: string | null;
  created_at: Date;
  expires_at: Date | null;
  revoked_at: Date | null;
}

export class PostgresKeys implements KeyStore {
  constructor(private readonly database: Database) {}

  async version(): Promise<string> {
    const [row] = await this.database.query<{ version: string }>(VERSION);
    return row?.version ?? "";
  }

  async list(): Promise<StoredKey[]> {
    return (await this.database.query<KeyRow>(LIST)).map(toKey);
  }

  async create(key: NewKey, actor: Actor): Promise<StoredKey | undefined> {
    const expiresAt = key.expiresAtMs === undefined ? null : new Date(key.expiresAtMs);
    const values = [
      actor.name,
      actor.personName,
      actor.credential,
      key.name,
      key.hash,
      key.roles,
      key.wards,
      expiresAt,
    ];
    const [row] = await this.database.query<KeyRow>(CREATE, values);
    return row && toKey(row);
  }

  async revoke(id: string, actor: Actor): Promise<StoredKey | undefined> {
    const [row] = await this.database.query<KeyRow>(REVOKE, [
      actor.name,
      actor.personName,
      actor.credential,
      id,
    ]);
    return row && toKey(row);
  }
}

function toKey(row: KeyRow): StoredKey {
  return {
    id: row.id,
    name: row.name,
    hash: row.hash,
    roles: row.roles,
    wards: row.wards ?? undefined,
    createdBy: row.created_by,
    createdByName: row.created_by_name ?? undefined,
    createdAtMs: row.created_at.getTime(),
    expiresAtMs: row.expires_at?.getTime(),
    revokedAtMs: row.revoked_at?.getTime(),
  };
}
