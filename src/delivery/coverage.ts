import type { Alert } from "../encounter/judgement/alerts/alert.js";
import { wantsAlert } from "./event-filter.js";
import { filterFor, isInPageScope, type SubscriptionScope, scopeKey } from "./subscription-scope.js";

type Covers = (alert: Alert) => boolean;

/** This is what one stream or destination covers. It is undefined while that is failing. */
export type SetCover = (scope: SubscriptionScope | undefined) => void;

function coverOf(scope: SubscriptionScope): Covers {
  const filter = filterFor(scope);
  const missed = new Set(scope.missedAlertIds);
  return (alert) => wantsAlert(filter, alert) && isInPageScope(scope, alert) && !missed.has(alert.id);
}

/**
 * This class knows which alerts reach a subscriber or a destination, whether on this replica or, by its
 * last announcement, on another.
 */
export class Coverage {
  readonly #here = new Map<
    string,
    { readonly scope: SubscriptionScope; readonly covers: Covers; streams: number }
  >();
  #elsewhere = new Map<string, Covers>();

  constructor(private readonly onChange: () => void) {}

  /** An alert that is silent or held back pages nobody, so it needs no subscriber. */
  readonly reachesNobody = (alert: Alert): boolean => {
    if (alert.silent || alert.heldBack) return false;
    for (const { covers } of this.#here.values()) if (covers(alert)) return false;
    for (const covers of this.#elsewhere.values()) if (covers(alert)) return false;
    return true;
  };

  scopesHere(): SubscriptionScope[] {
    return [...this.#here.values()].map(({ scope }) => scope);
  }

  /** Returns the function that sets what a receiver covers. It covers nothing once the signal is aborted. */
  add(signal: AbortSignal): SetCover {
    let current: string | undefined;
    const setCover: SetCover = (scope) => {
      const key = scope && !signal.aborted ? scopeKey(scope) : undefined;
      if (key === current) return;
      if (scope && key !== undefined) this.#count(key, scope);
      if (current !== undefined) this.#discount(current);
      current = key;
    };
    signal.addEventListener("abort", () => setCover(undefined));
    return setCover;
  }

  setElsewhere(scopes: readonly SubscriptionScope[]): void {
    const before = this.#elsewhere;
    const keyed = new Map(scopes.map((scope) => [scopeKey(scope), scope]));
    if (keyed.size === before.size && [...keyed.keys()].every((key) => before.has(key))) return;
    this.#elsewhere = new Map([...keyed].map(([key, scope]) => [key, coverOf(scope)]));
    this.onChange();
  }

  #count(key: string, scope: SubscriptionScope): void {
    const alike = this.#here.get(key) ?? { scope, covers: coverOf(scope), streams: 0 };
    this.#here.set(key, alike);
    if (alike.streams++ === 0) this.onChange();
  }

  #discount(key: string): void {
    const alike = this.#here.get(key);
    if (alike === undefined || --alike.streams > 0) return;
    this.#here.delete(key);
    this.onChange();
  }
}
