export interface StoredKey {
  readonly id: string;
  readonly name: string;
  /** This is the SHA-256 of the secret, in hex. */
  readonly hash: string;
  readonly roles: readonly string[];
  /** If this is undefined, there is no restriction. */
  readonly wards: readonly string[] | undefined;
  readonly createdBy: string;
  readonly createdByName?: string | undefined;
  readonly createdAtMs: number;
  readonly expiresAtMs: number | undefined;
  readonly revokedAtMs: number | undefined;
}

export type NewKey = Pick<StoredKey, "name" | "hash" | "roles" | "wards" | "expiresAtMs">;

export interface Actor {
  readonly name: string;
  readonly personName?: string | undefined;
  readonly credential: string;
}

/** A change to a key and its entry in the access log are committed together. */
export interface KeyStore {
  /** The result changes whenever that of `list` would, so that a replica can poll cheaply. */
  version(): Promise<string>;
  /** Returns every key, including revoked ones, newest first. */
  list(): Promise<StoredKey[]>;
  /** Returns undefined if a key that has not been revoked already has that name. */
  create(key: NewKey, actor: Actor): Promise<StoredKey | undefined>;
  /** Returns undefined if the key was already revoked. */
  revoke(id: string, actor: Actor): Promise<StoredKey | undefined>;
}

export type AccessKind =
  | "read-encounter"
  | "read-ward"
  | "read-all-wards"
  | "read-message"
  | "resubmitted-message"
  | "key-created"
  | "key-revoked"
  | "reads-lost"
  | "handed-over"
  | "taken-over"
  | "signed-in"
  | "signed-out";

export interface AccessEntry {
  readonly id: string;
  readonly kind: AccessKind;
  readonly actor: string;
  readonly actorName?: string | undefined;
  readonly credential: string;
  readonly subject: string;
  readonly method: string;
  readonly firstAtMs: number;
  lastAtMs: number;
  count: number;
}

export interface AccessQuery {
  readonly actor?: string | undefined;
  readonly encounterId?: string | undefined;
  readonly wardId?: string | undefined;
  readonly sinceMs?: number | undefined;
  readonly untilMs?: number | undefined;
  /** This is the id of the previous page's last entry. */
  readonly afterId?: string | undefined;
  readonly limit: number;
}

export interface AccessLogStore {
  /** Adds entries, or raises the count of those already there, so that a retry is safe. Only an outage is thrown as a Refusal. */
  write(entries: readonly AccessEntry[]): Promise<void>;
  /** The newest comes first. */
  list(query: AccessQuery): Promise<AccessEntry[]>;
}
