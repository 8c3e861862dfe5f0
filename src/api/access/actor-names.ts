/** Keys, people and the service itself all appear in the audit trail as an actor, so no two may share a name. */

import { SERVICE_ACTOR } from "../../encounter/encounter-record.js";
import type { StoredKey } from "../../engine/access-store.js";

export const LOCAL = "local";
export const ADMIN_KEY_NAME = "admin-key";
export const JWT_PREFIX = "jwt:";

const RESERVED_NAMES = [SERVICE_ACTOR, LOCAL, ADMIN_KEY_NAME];
const RESERVED_PREFIXES = [JWT_PREFIX, "mllp:"];

export function isReserved(name: string): boolean {
  const plain = name.normalize("NFKC").trim().toLowerCase();
  return RESERVED_NAMES.includes(plain) || RESERVED_PREFIXES.some((prefix) => plain.startsWith(prefix));
}

/** A revoked key's name is free, so that a person who had a key can carry on under the same id. */
export function isTaken(id: string, keys: readonly StoredKey[]): boolean {
  return isReserved(id) || keys.some(({ name, revokedAtMs }) => name === id && revokedAtMs === undefined);
}
