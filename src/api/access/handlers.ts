import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import {
  type AccessEntrySchema,
  AccessService,
  type CreateKeyRequest,
  type KeySchema,
  type ListAccessLogRequest,
  AccessKind as WireKind,
  Role as WireRole,
} from "../../../gen/ts/wardwatch/v1/access_service_pb.js";
import { Refusal } from "../../encounter/refusal.js";
import type {
  AccessEntry,
  AccessKind,
  AccessQuery,
  Actor,
  NewKey,
  StoredKey,
} from "../../engine/access-store.js";
import type { Clock } from "../../engine/context.js";
import { SIGN_IN_CREDENTIAL } from "../../engine/sign-in-store.js";
import { toTimestamp } from "../messages/time.js";
import { type Call, implement, type Rpc } from "../rpc.js";
import { ADMIN_KEY_NAME, isReserved, JWT_PREFIX, LOCAL } from "./actor-names.js";
import { type Caller, coversAll, ROLES, type Role } from "./caller.js";
import type { KeyRing } from "./key-ring.js";
import type { ReadAudit } from "./read-audit.js";

const DEFAULT_PAGE_SIZE = 100;
const MAX_PAGE_SIZE = 1000;
const NAME = /^(?!\s)\P{Cc}{1,200}(?<!\s)$/u;
const NAME_RULE = "must be 1 to 200 printable characters, with no space at either end";
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

const WIRE_ROLES: Record<Role, WireRole> = {
  ingest: WireRole.INGEST,
  read: WireRole.READ,
  clinician: WireRole.CLINICIAN,
  pager: WireRole.PAGER,
  metrics: WireRole.METRICS,
  admin: WireRole.ADMIN,
};

const WIRE_KINDS: Record<AccessKind, WireKind> = {
  "read-encounter": WireKind.READ_ENCOUNTER,
  "read-ward": WireKind.READ_WARD,
  "read-all-wards": WireKind.READ_ALL_WARDS,
  "read-message": WireKind.READ_MESSAGE,
  "resubmitted-message": WireKind.RESUBMITTED_MESSAGE,
  "key-created": WireKind.KEY_CREATED,
  "key-revoked": WireKind.KEY_REVOKED,
  "reads-lost": WireKind.READS_LOST,
  "handed-over": WireKind.HANDED_OVER,
  "taken-over": WireKind.TAKEN_OVER,
  "signed-in": WireKind.SIGNED_IN,
  "signed-out": WireKind.SIGNED_OUT,
};

export function accessRpcs(keys: KeyRing, audit: ReadAudit, clock: Clock): Rpc[] {
  const keysWithin = async (caller: Caller): Promise<StoredKey[]> =>
    (await keys.list()).filter((key) => coversAll(caller, key.wards));
  return implement(AccessService, {
    createKey: {
      role: "admin",
      async handle(request, call) {
        const wanted = wantedKey(request, call.caller, clock());
        if (await isPersonsId(wanted.name, audit))
          throw new ConnectError("name: that is someone's id at the identity provider", Code.AlreadyExists);
        const created = await keys.create(wanted, actorOf(call));
        if (!created) throw new ConnectError("name: a key has that name already", Code.AlreadyExists);
        return { key: toKey(created.key), secret: created.secret };
      },
    },
    listKeys: {
      role: "admin",
      async handle({ includeRevoked, pageSize, pageToken }, { caller }) {
        const all = await keysWithin(caller);
        const start = all.findIndex(({ id }) => id === pageToken) + 1;
        if (pageToken && start === 0) throw badPageToken();
        const rest = all.slice(start).filter((key) => includeRevoked || key.revokedAtMs === undefined);
        const { items, nextPageToken } = page(rest, pageSize);
        return { keys: items.map(toKey), nextPageToken };
      },
    },
    revokeKey: {
      role: "admin",
      async handle(request, call) {
        if (request.key === ADMIN_KEY_NAME)
          throw new Refusal("precondition", "key: change or unset WARDWATCH_ADMIN_KEY to withdraw that one");
        const all = await keysWithin(call.caller);
        const key = all.find(({ id }) => id === request.key) ?? all.find(({ name }) => name === request.key);
        if (!key) throw new Refusal("not-found", "key: no key has that id or name");
        return { key: toKey(await keys.revoke(key, actorOf(call))) };
      },
    },
    getCaller: {
      role: "any",
      handle: async (_request, { caller, credential }) => ({
        name: caller.name,
        personName: caller.personName,
        grants: (caller.grants ?? [...caller.roles].map((role) => ({ role, wards: caller.wards }))).map(
          ({ role, wards = [] }) => ({ role: WIRE_ROLES[role], wardIds: [...wards] }),
        ),
        roles: toRoles([...caller.roles]),
        wardIds: [...(caller.wards ?? [])],
        expiresAt: toTimestamp(credential.expiresAtMs),
        local: credential.id === LOCAL,
      }),
    },
    listAccessLog: {
      role: "admin",
      allWards: true,
      async handle(request) {
        const { items, nextPageToken } = page(await audit.list(accessQuery(request)), request.pageSize);
        return { entries: items.map(toEntry), nextPageToken };
      },
    },
  });
}

/** Tells whether the last actor of this name in the access log came from the identity provider. */
async function isPersonsId(name: string, audit: ReadAudit): Promise<boolean> {
  const [last] = await audit.list({ actor: name, limit: 1 });
  return [SIGN_IN_CREDENTIAL, JWT_PREFIX].some((prefix) => last?.credential.startsWith(prefix));
}

function actorOf({ caller, credential }: Call): Actor {
  return { name: caller.name, personName: caller.personName, credential: credential.id };
}

function wantedKey(request: CreateKeyRequest, caller: Caller, now: number): Omit<NewKey, "hash"> {
  const { name, wardIds } = request;
  if (!NAME.test(name)) throw new Refusal("invalid", `name ${NAME_RULE}`);
  if (isReserved(name)) throw new Refusal("invalid", `name: "${name}" is reserved`);
  const roles = ROLES.filter((role) => request.roles.includes(WIRE_ROLES[role]));
  if (roles.length === 0 || roles.length !== new Set(request.roles).size)
    throw new Refusal("invalid", `roles: give one or more of ${ROLES.join(", ")}`);
  if (!wardIds.every((wardId) => NAME.test(wardId)))
    throw new Refusal("invalid", `ward_ids: each ${NAME_RULE}`);
  const wards = wardIds.length > 0 ? [...new Set(wardIds)] : undefined;
  if (!coversAll(caller, wards))
    throw new Refusal("forbidden", "ward_ids: name one or more of your own wards, and no other");
  const expiresAtMs = fromTimestamp(request.expiresAt, "expires_at");
  if (expiresAtMs !== undefined && expiresAtMs <= now)
    throw new Refusal("invalid", "expires_at is in the past");
  return { name, roles, wards, expiresAtMs };
}

function accessQuery(request: ListAccessLogRequest): AccessQuery {
  if (request.pageToken && !UUID.test(request.pageToken)) throw badPageToken();
  if (request.encounterId && request.wardId)
    throw new Refusal("invalid", "give encounter_id or ward_id, not both");
  return {
    actor: request.actor || undefined,
    encounterId: request.encounterId || undefined,
    wardId: request.wardId || undefined,
    sinceMs: fromTimestamp(request.since, "since"),
    untilMs: fromTimestamp(request.until, "until"),
    afterId: request.pageToken || undefined,
    limit: pageLength(request.pageSize) + 1,
  };
}

function pageLength(pageSize: number): number {
  return Math.min(pageSize || DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
}

function page<Item extends { id: string }>(
  rest: Item[],
  pageSize: number,
): { items: Item[]; nextPageToken: string } {
  const items = rest.slice(0, pageLength(pageSize));
  return { items, nextPageToken: rest.length > items.length ? (items.at(-1)?.id ?? "") : "" };
}

function badPageToken(): Refusal {
  return new Refusal("invalid", "page_token is not one that this list gave");
}

function fromTimestamp(timestamp: Timestamp | undefined, field: string): number | undefined {
  if (!timestamp) return undefined;
  const timeMs = timestampMs(timestamp);
  const year = new Date(timeMs).getUTCFullYear();
  if (year >= 1 && year <= 9999) return timeMs;
  throw new Refusal("invalid", `${field} is not within the years 1 to 9999`);
}

function toRoles(roles: readonly string[]): WireRole[] {
  return ROLES.filter((role) => roles.includes(role)).map((role) => WIRE_ROLES[role]);
}

function toKey(key: StoredKey): MessageInitShape<typeof KeySchema> {
  return {
    id: key.id,
    name: key.name,
    roles: toRoles(key.roles),
    wardIds: [...(key.wards ?? [])],
    createdBy: key.createdBy,
    createdByName: key.createdByName,
    createdAt: toTimestamp(key.createdAtMs),
    expiresAt: toTimestamp(key.expiresAtMs),
    revokedAt: toTimestamp(key.revokedAtMs),
  };
}

function toEntry(entry: AccessEntry): MessageInitShape<typeof AccessEntrySchema> {
  const { actor, actorName, credential, subject, method, count } = entry;
  const times = { firstAt: toTimestamp(entry.firstAtMs), lastAt: toTimestamp(entry.lastAtMs) };
  return { kind: WIRE_KINDS[entry.kind], actor, actorName, credential, subject, method, count, ...times };
}
