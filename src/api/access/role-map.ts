import type { Person } from "../../engine/sign-in-store.js";
import type { Grant, Role } from "./caller.js";
import { ALL_WARDS, type Claims, claim, namesIn } from "./claims.js";

/** Each is a claim's name, or a path such as `realm_access.roles`. */
export interface ClaimNames {
  readonly id: string;
  readonly name: string;
  readonly groups: readonly string[];
  readonly wards?: string | undefined;
}

/**
 * A group with a role and wards gives that role on those wards. A group with only one of them is paired with
 * the person's other groups.
 */
export interface GroupRule {
  readonly role?: Role | undefined;
  readonly wards?: readonly string[] | undefined;
}

/** The operator's role map says what each of the identity provider's groups may do here. */
export class RoleMap {
  constructor(
    readonly claims: ClaimNames,
    readonly groups: ReadonlyMap<string, GroupRule>,
  ) {}

  /** These are the wards that its groups name. */
  get wardIds(): string[] {
    return [...this.groups.values()].flatMap(({ wards = [] }) => wards);
  }

  /** Tells whether there is no need to ask the provider for more. */
  isAnsweredBy(claims: Claims): boolean {
    const { id, name, groups, wards = id } = this.claims;
    return [id, name, wards, ...groups].every((wanted) => claim(claims, wanted) !== undefined);
  }

  idIn(claims: Claims): string | undefined {
    const id = claim(claims, this.claims.id);
    // A staff number may come as a number.
    const [first, second] = namesIn(Number.isSafeInteger(id) ? String(id) : id);
    return second === undefined ? first : undefined;
  }

  /** Providers leave an empty list out, so a missing claim names no group. */
  groupsIn(claims: Claims): string[] {
    return this.claims.groups.flatMap((name) => namesIn(claim(claims, name)));
  }

  /** The person keeps only the groups that the map has, since some people are in hundreds. */
  personIn(claims: Claims, id: string): Person {
    const [name = id] = [this.claims.name, "preferred_username"].flatMap((each) =>
      namesIn(claim(claims, each)),
    );
    return {
      id,
      name,
      groups: [...new Set(this.groupsIn(claims))].filter((group) => this.groups.has(group)).sort(),
      wards: this.claims.wards === undefined ? [] : namesIn(claim(claims, this.claims.wards)).sort(),
    };
  }

  /** A role that comes without wards holds on the wards that come without a role, and never on another role's. */
  grantsOf({ groups, wards: claimed }: Person): Grant[] {
    const rules = groups.flatMap((group) => this.groups.get(group) ?? []);
    const ownWards = [...claimed, ...rules.flatMap(({ role, wards = [] }) => (role ? [] : wards))];
    return rules.flatMap(({ role, wards = ownWards }) =>
      role && wards.length > 0 ? { role, wards: wards.includes(ALL_WARDS) ? undefined : wards } : [],
    );
  }
}
