import {
  type Renewal,
  SIGN_IN_CREDENTIAL,
  type SignInStore,
  type StoredSignIn,
} from "../engine/sign-in-store.js";
import { asMs, fromMs } from "./columns.js";
import type { Database } from "./database.js";

const LIST = `
  SELECT id, hash, json_build_object('id', person_id, 'name', person_name, 'groups', groups, 'wards', wards) AS person,
    ${asMs("used_at")} AS "usedAtMs", ${asMs("renew_at")} AS "renewAtMs", ${asMs("ends_at")} AS "endsAtMs"
  FROM sign_ins`;

function logEntries(kind: string, subject: string, rows: string): string {
  return `
    INSERT INTO access_log (kind, actor, actor_name, credential, subject, method)
    SELECT '${kind}', person_id, person_name, '${SIGN_IN_CREDENTIAL}' || id, ${subject}, '' FROM ${rows}`;
}

const CREATE = `
  WITH created AS (
    INSERT INTO sign_ins (id, hash, person_id, person_name, groups, wards, sealed_token, used_at, renew_at, ends_at)
    VALUES ($1, $2, $3, $4, $5, $6, $7, ${fromMs("$8")}, ${fromMs("$9")}, ${fromMs("$10")})
    RETURNING *
  ), surplus AS (
    DELETE FROM sign_ins
    WHERE id IN (SELECT id FROM sign_ins WHERE person_id = $3 ORDER BY used_at DESC OFFSET $11::integer - 1)
    RETURNING *
  ), logged AS (${logEntries("signed-out", "'too-many'", "surplus")})
  ${logEntries("signed-in", "''", "created")}`;

const RECORD_USE = `
  UPDATE sign_ins SET used_at = greatest(used_at, ${fromMs("uses.at")})
  FROM unnest($1::uuid[], $2::bigint[]) uses (id, at) WHERE sign_ins.id = uses.id`;

const CLAIM_RENEWAL = `
  UPDATE sign_ins SET renew_at = ${fromMs("$3")} WHERE id = $1 AND renew_at <= ${fromMs("$2")} RETURNING sealed_token`;

const RENEW = `
  UPDATE sign_ins SET person_name = $2, groups = $3, wards = $4, sealed_token = $5, renew_at = ${fromMs("$6")}
  WHERE id = $1`;

const END = `
  WITH ended AS (DELETE FROM sign_ins WHERE id = $1 RETURNING *), logged AS (${logEntries("signed-out", "$2", "ended")})
  SELECT sealed_token FROM ended`;

export class PostgresSignIns implements SignInStore {
  constructor(private readonly database: Database) {}

  list(): Promise<StoredSignIn[]> {
    return this.database.query({ name: "list sign-ins", text: LIST });
  }

  async create(signIn: StoredSignIn, sealedToken: string | undefined, maxOfPerson: number): Promise<void> {
    const { id, hash, person, usedAtMs, renewAtMs, endsAtMs } = signIn;
    const about = [person.id, person.name, person.groups, person.wards];
    await this.database.query(CREATE, [
      id,
      hash,
      ...about,
      sealedToken,
      usedAtMs,
      renewAtMs,
      endsAtMs,
      maxOfPerson,
    ]);
  }

  async recordUse(uses: ReadonlyMap<string, number>): Promise<void> {
    await this.database.query({ name: "record use of sign-ins", text: RECORD_USE }, [
      [...uses.keys()],
      [...uses.values()],
    ]);
  }

  claimRenewal(id: string, nowMs: number, untilMs: number): Promise<string | undefined> {
    return this.#sealedTokenFrom(CLAIM_RENEWAL, [id, nowMs, untilMs]);
  }

  async renew(id: string, { person, sealedToken, renewAtMs }: Renewal): Promise<void> {
    await this.database.query(RENEW, [id, person.name, person.groups, person.wards, sealedToken, renewAtMs]);
  }

  end(id: string, cause: string): Promise<string | undefined> {
    return this.#sealedTokenFrom(END, [id, cause]);
  }

  async #sealedTokenFrom(statement: string, values: unknown[]): Promise<string | undefined> {
    const [row] = await this.database.query<{ sealed_token: string | null }>(statement, values);
    return row?.sealed_token ?? undefined;
  }
}
