import type { PolicyHead, PolicyRevision, PolicyStore } from "../engine/store.js";
import { asMs, fromMs } from "./columns.js";
import type { Database } from "./database.js";

const FIELDS = `revision, defaults_release AS "defaultsRelease", json_strip_nulls(json_build_object('actor', created_by, 'actorName', created_by_name, 'at', ${asMs("created_at")}, 'reason', reason)) AS created`;

/** If two editors change the same revision, the primary key lets only one through. */
const ADD = `
  INSERT INTO policies (revision, digest, yaml, created_at, created_by, reason, oldest_release, defaults, defaults_release, created_by_name)
  SELECT $1::integer, $2, $3, ${fromMs("$4")}, $5, $6, $7, $8, $9, $10 WHERE $1 = 1 + (SELECT coalesce(max(revision), 0) FROM policies)
  ON CONFLICT DO NOTHING RETURNING revision`;

const READ_AS_OF = `SELECT yaml, defaults, ${FIELDS} FROM policies WHERE created_at <= ${fromMs("$1")} OR revision = 1 ORDER BY revision DESC LIMIT 1`;

export class PostgresPolicies implements PolicyStore {
  constructor(private readonly database: Database) {}

  async readHead(): Promise<PolicyHead | undefined> {
    const statement = {
      name: "read policy head",
      text: 'SELECT revision, digest, oldest_release AS "oldestRelease" FROM policies ORDER BY revision DESC LIMIT 1',
    };
    return (await this.database.query<PolicyHead>(statement))[0];
  }

  async read(revision: number): Promise<PolicyRevision | undefined> {
    return (
      await this.database.query<PolicyRevision>(
        `SELECT yaml, defaults, ${FIELDS} FROM policies WHERE revision = $1::bigint`,
        [revision],
      )
    )[0];
  }

  async readAsOf(at: number): Promise<PolicyRevision | undefined> {
    return (await this.database.query<PolicyRevision>(READ_AS_OF, [at]))[0];
  }

  list(beforeRevision: number, limit: number): Promise<PolicyRevision[]> {
    return this.database.query(
      `SELECT '' AS yaml, '' AS defaults, ${FIELDS} FROM policies WHERE revision < $1::bigint ORDER BY revision DESC LIMIT $2`,
      [beforeRevision, limit],
    );
  }

  async add(
    { revision, yaml, defaults, defaultsRelease, created }: PolicyRevision,
    { digest, oldestRelease }: Omit<PolicyHead, "revision">,
  ): Promise<boolean> {
    const values = [
      Math.min(revision, 2 ** 31 - 1),
      digest,
      yaml,
      created.at,
      created.actor,
      created.reason,
      oldestRelease,
      defaults,
      defaultsRelease,
      created.actorName,
    ];
    return (await this.database.query(ADD, values)).length > 0;
  }
}
