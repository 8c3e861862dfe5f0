import { policyOf } from "../engine/policies.js";
import type { PolicyStore } from "../engine/store.js";
import { DEFAULT_POLICY, type Policy } from "../policy/policy.js";

/** Finds the policy that was in force at each of many moments, and reads each revision once. It serves one request. */
export class PastPolicies {
  readonly #periods: { readonly from: number; readonly until: number; readonly policy: Policy }[] = [];

  constructor(private readonly store: Pick<PolicyStore, "read" | "readAsOf">) {}

  readonly at = async (at: number): Promise<Policy> => {
    const known = this.#periods.find(({ from, until }) => from <= at && at < until);
    if (known) return known.policy;
    const stored = await this.store.readAsOf(at);
    if (stored === undefined) return DEFAULT_POLICY;
    const next = await this.store.read(stored.revision + 1);
    const policy = await policyOf(stored);
    this.#periods.push({
      from: Math.min(at, stored.created.at),
      until: next?.created.at ?? Infinity,
      policy,
    });
    return policy;
  };
}
