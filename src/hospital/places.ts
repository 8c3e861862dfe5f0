/**
 * Turns the places and authorities that a message names into the service's own. Of two sites that have a
 * ward of one name, the first to move a patient there keeps the name, and the other's ward is SITE/WARD.
 */

import { MAX_NAME_LENGTH } from "../clinical/codes/check-input.js";
import type { AddressInput, Identifier } from "../clinical/input.js";
import type { PlaceNames } from "../policy/places.js";

export interface LocatedAddress extends AddressInput {
  /** No movement has named the site, so it may be another spelling of the site that has this ward. */
  readonly likelyWardId?: string | undefined;
}

function inCapitals(names: Record<string, string | number> = {}): Map<string, string> {
  return new Map(Object.entries(names).map(([from, to]) => [from.toUpperCase(), String(to)]));
}

function wardOfSite(site: string, wardId: string): string {
  return `${site}/${wardId}`.slice(0, MAX_NAME_LENGTH);
}

export class Places {
  static readonly UNMAPPED = new Places({}, new Map());

  readonly #sites: ReadonlyMap<string, string>;
  readonly #authorities: ReadonlyMap<string, string>;
  readonly #wards = new Map<string, string>();
  readonly #beds: ReadonlyMap<string, { ward: string | number; bed: string | number }>;
  readonly #knownSites: ReadonlySet<string>;

  /** `siteOfWard` has each ward that a movement has named with its site. */
  constructor(
    readonly names: PlaceNames,
    readonly siteOfWard: ReadonlyMap<string, string>,
  ) {
    const { places = {}, authorities } = names;
    this.#sites = inCapitals(places.sites);
    this.#authorities = inCapitals(authorities);
    this.#beds = new Map(Object.entries(places.beds ?? {}));
    for (const [from, to] of Object.entries(places.wards ?? {}))
      for (const key of [from, from.replace(/^[^/]+\//, (site) => site.toUpperCase())])
        this.#wards.set(key, String(to));
    this.#knownSites = new Set([...siteOfWard.values()].map((site) => this.#siteOf(site)));
  }

  /** Returns the address itself if there is nothing to change. */
  locate<Address extends AddressInput>(address: Address): Address & LocatedAddress {
    const { site, patientIds, visitIds } = address;
    if (!site && this.#wards.size + this.#beds.size + this.#authorities.size === 0) return address;
    const place = this.#wardOf(address);
    const { wardId = "" } = place;
    const mapped = this.#beds.get(address.bed ? `${wardId}/${address.bed}` : wardId);
    return {
      ...address,
      ...place,
      ...(mapped && { wardId: String(mapped.ward), bed: String(mapped.bed), likelyWardId: undefined }),
      patientIds: this.identifiers(patientIds),
      visitIds: this.identifiers(visitIds),
    };
  }

  identifiers(sent: readonly Identifier[] | undefined): readonly Identifier[] | undefined {
    if (this.#authorities.size === 0) return sent;
    return sent?.map((each) => {
      const authority = this.#authorities.get(each.authority?.toUpperCase() ?? "");
      return authority ? { ...each, authority } : each;
    });
  }

  /** Returns the ward and site of an address, if no movement has yet named the two together. */
  unclaimed(address: AddressInput): { wardId: string; site: string } | undefined {
    if (!address.site) return undefined;
    const { wardId, site } = this.#wardOf(address);
    return wardId && site && !this.siteOfWard.has(wardId) ? { wardId, site } : undefined;
  }

  #siteOf(sent: string): string {
    return (this.#sites.get(sent.toUpperCase()) ?? sent).toUpperCase();
  }

  #wardOf(address: AddressInput): Pick<LocatedAddress, "wardId" | "site" | "likelyWardId"> {
    const { wardId: sent } = address;
    const site = address.site ? this.#siteOf(address.site) : undefined;
    if (!sent) return { wardId: sent, site };
    const named = site && this.#wards.get(wardOfSite(site, sent));
    if (named) return { wardId: named, site };
    const wardId = this.#wards.get(sent) ?? sent;
    const owner = this.siteOfWard.get(wardId);
    if (!site || owner === undefined || this.#siteOf(owner) === site) return { wardId, site };
    return {
      wardId: wardOfSite(site, wardId),
      site,
      likelyWardId: this.#knownSites.has(site) ? undefined : wardId,
    };
  }
}
