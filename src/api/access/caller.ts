import { Refusal } from "../../encounter/refusal.js";

export const ROLES = ["ingest", "read", "clinician", "admin", "pager", "metrics"] as const;
export type Role = (typeof ROLES)[number];

const INCLUDES: Record<Role, readonly Role[]> = {
  ingest: ["ingest"],
  read: ["read"],
  clinician: ["clinician", "read", "ingest"],
  admin: ROLES,
  pager: ["pager"],
  metrics: ["metrics"],
};

/** A grant is one role on some wards. */
export interface Grant {
  readonly role: Role;
  /** Undefined means every ward. */
  readonly wards: readonly string[] | undefined;
}

/** A caller holds each of its roles on each of its wards. */
export interface Caller {
  /** This is the actor in the audit trail: a key's name, a person's id, a JWT's subject, or "local". */
  readonly name: string;
  /** This is set if the credential is a person's, and says what they are called. */
  readonly personName?: string | undefined;
  /** Included roles are listed too, so a clinician also has "read" and "ingest". */
  readonly roles: ReadonlySet<Role>;
  /** Undefined means every ward. */
  readonly wards: readonly string[] | undefined;
  /** A person's roles may differ by ward, so `actingFor` works out `roles` and `wards` from these for each call. */
  readonly grants?: readonly Grant[] | undefined;
}

export interface Requirement {
  /** A role, any one of a list of roles, or "any" signed-in caller. */
  readonly role: Role | readonly Role[] | "any";
  /** Also refuses a caller who is limited to wards. */
  readonly allWards?: boolean;
}

/** Names that are not roles grant nothing. */
export function callerWith(name: string, granted: readonly string[], wards?: readonly string[]): Caller {
  const roles = ROLES.filter((role) => granted.includes(role)).flatMap((role) => INCLUDES[role]);
  return { name, roles: new Set(roles), wards };
}

export function callerOfPerson(
  { id, name }: { id: string; name: string },
  granted: readonly Grant[],
): Caller {
  const grants = ROLES.flatMap((role) => {
    const giving = granted.filter((grant) => INCLUDES[grant.role].includes(role));
    return giving.length > 0 ? { role, wards: wardsOf(giving) } : [];
  });
  return onWards({ name: id, personName: name, grants }, wardsOf(grants));
}

/**
 * Returns the caller on just the wards where they have the role that a call needs. So a clinician on one ward
 * who reads another is a reader of both, or a clinician of one, and never a clinician of both.
 */
export function actingFor(caller: Caller, { role, allWards }: Requirement): Caller {
  const held = [role].flat().flatMap((needed) => caller.grants?.find((grant) => grant.role === needed) ?? []);
  const grant = (allWards && held.find(({ wards }) => wards === undefined)) || held[0];
  return grant ? onWards(caller, grant.wards) : caller;
}

function onWards(person: Omit<Caller, "roles" | "wards">, wards: Caller["wards"]): Caller {
  const held = person.grants?.filter((grant) => coversAll(grant, wards));
  return { ...person, roles: new Set(held?.map(({ role }) => role)), wards };
}

function wardsOf(grants: readonly Grant[]): string[] | undefined {
  if (grants.some(({ wards }) => wards === undefined)) return undefined;
  return [...new Set(grants.flatMap(({ wards = [] }) => wards))];
}

/** Undefined stands for every ward, on either side. */
export function coversAll({ wards: own }: Pick<Caller, "wards">, wards: Caller["wards"]): boolean {
  return own === undefined || (wards?.every((wardId) => own.includes(wardId)) ?? false);
}

export function authorize(caller: Caller, { role, allWards }: Requirement): void {
  if (role !== "any") requireRole(caller, role);
  if (allWards) requireAllWards(caller);
}

export function requireRole(caller: Caller, role: Role | readonly Role[]): void {
  if (typeof role === "string" ? caller.roles.has(role) : role.some((one) => caller.roles.has(one))) return;
  const needed = [role].flat().join(" or ");
  throw new Refusal("forbidden", needed ? `this needs the role ${needed}` : "no role may call this");
}

/** A person may have a role on this ward that they lack on others of the call's wards. */
export function hasRoleOn(caller: Caller, role: Role, wardId: string): boolean {
  const grant = caller.grants?.find((each) => each.role === role);
  return grant ? coversAll(grant, [wardId]) : caller.roles.has(role) && maySeeWard(caller, wardId);
}

function requireAllWards(caller: Caller): void {
  if (caller.wards) throw new Refusal("forbidden", "this needs a credential that is not limited to wards");
}

export function maySeeWard(caller: Caller, wardId: string): boolean {
  return caller.wards === undefined || caller.wards.includes(wardId);
}

/** The message does not name the ward, which would tell where a patient is. */
export function requireWard(caller: Caller, wardId: string): void {
  if (!maySeeWard(caller, wardId)) throw new Refusal("forbidden", "your credential does not cover that ward");
}

/** Returns the wards that a request's `ward_ids` stand for. Undefined means every ward, and an empty list means none. */
export function narrowWards(caller: Caller, wardIds: readonly string[]): readonly string[] | undefined {
  if (wardIds.length === 0) return caller.wards;
  const foreign = wardIds.find((wardId) => !maySeeWard(caller, wardId));
  if (foreign === undefined) return wardIds;
  throw new Refusal("forbidden", `ward_ids: your credential does not cover ${JSON.stringify(foreign)}`);
}
