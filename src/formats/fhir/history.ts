/** A history Bundle, which is also how a Subscription can deliver, may hold several versions of one resource. */
import { propertyOf } from "./schema.js";

const HISTORY_TYPES: readonly unknown[] = ["history", "subscription-notification"];
const RESOURCE_URL = /(?:^|\/)([A-Z][A-Za-z]+\/[^/?]+)(?:\/_history\/[^/]+)?$/;

export function isHistory(bundleType: unknown): boolean {
  return HISTORY_TYPES.includes(bundleType);
}

/** Tells which entry has the newest version of each resource. */
export class ResourceVersions {
  readonly #newest = new Map<string | undefined, unknown>();
  readonly #newestWithResource = new Map<string | undefined, unknown>();

  constructor(entries: readonly unknown[]) {
    // A server lists a history from the newest, but the events of a notification from the oldest.
    const firstType = propertyOf(propertyOf(entries[0], "resource"), "resourceType");
    const isNotification = firstType === "SubscriptionStatus" || firstType === "Parameters";
    for (const entry of isNotification ? entries.toReversed() : entries) {
      const key = keyOf(entry);
      const hasResource = propertyOf(entry, "resource") !== undefined;
      for (const newest of hasResource ? [this.#newest, this.#newestWithResource] : [this.#newest])
        if (key && (!newest.has(key) || changedAt(entry) > changedAt(newest.get(key))))
          newest.set(key, entry);
    }
  }

  isSuperseded(entry: unknown): boolean {
    return (this.#newest.get(keyOf(entry)) ?? entry) !== entry;
  }

  /** A deletion carries no resource, so only an earlier version can say what was deleted. */
  lastVersionOf(entry: unknown): unknown {
    return propertyOf(this.#newestWithResource.get(keyOf(entry)), "resource");
  }
}

function keyOf(entry: unknown): string | undefined {
  const resource = propertyOf(entry, "resource");
  const [type, id] = [propertyOf(resource, "resourceType"), propertyOf(resource, "id")];
  if (typeof type === "string" && typeof id === "string") return `${type}/${id}`;
  const url = propertyOf(propertyOf(entry, "request"), "url") ?? propertyOf(entry, "fullUrl");
  return typeof url === "string" && resource === undefined ? RESOURCE_URL.exec(url)?.[1] : undefined;
}

/** It is NaN if the entry does not say, and the order of the entries then decides. */
function changedAt(entry: unknown): number {
  const time =
    propertyOf(propertyOf(propertyOf(entry, "resource"), "meta"), "lastUpdated") ??
    propertyOf(propertyOf(entry, "response"), "lastModified");
  return typeof time === "string" ? Date.parse(time) : Number.NaN;
}
