/** A filter names a part of an encounter's observations that an index can find. */

import type { Code } from "../../clinical/codes/codes.js";

/** These were observed from `from` until just before `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly code?: Code;
  readonly omitMedians?: true | undefined;
}

/** These were observed at one of the times. */
export interface Times {
  readonly times: ReadonlySet<number>;
  readonly omitMedians?: true;
}

export type ObservationFilter =
  | Span
  | Times
  | { readonly ordinal: number }
  /** These amend another observation, or were moved or copied from one. */
  | { readonly replacements: true; readonly omitMedians?: true };

interface Filtered {
  readonly ordinal: number;
  readonly at: number;
  readonly code: Code;
  readonly origin: string;
  readonly replaces: string | undefined;
}

export function matches(
  filter: ObservationFilter,
  { ordinal, at, code, origin, replaces }: Filtered,
): boolean {
  if ("ordinal" in filter) return ordinal === filter.ordinal;
  if (filter.omitMedians && origin === "median") return false;
  if ("replacements" in filter) return replaces !== undefined;
  if ("times" in filter) return filter.times.has(at);
  return at >= filter.from && at < filter.to && (filter.code ?? code) === code;
}

/** Returns whether `outer` is sure to match all that `inner` does. */
export function covers(outer: ObservationFilter, inner: ObservationFilter): boolean {
  if ("ordinal" in outer) return "ordinal" in inner && inner.ordinal === outer.ordinal;
  if ("ordinal" in inner || (outer.omitMedians && !inner.omitMedians)) return false;
  if ("replacements" in outer) return "replacements" in inner;
  if ("times" in outer) return "times" in inner && [...inner.times].every((at) => outer.times.has(at));
  return (
    "from" in inner &&
    outer.from <= inner.from &&
    outer.to >= inner.to &&
    (outer.code ?? inner.code) === inner.code
  );
}

/** Returns the time before which a filter matches nothing. */
export function startOf(filter: ObservationFilter): number {
  if ("times" in filter) return [...filter.times].reduce((first, at) => Math.min(first, at), Infinity);
  return "from" in filter ? filter.from : -Infinity;
}

export function atTimesOf(items: readonly { readonly at: number }[]): Times {
  return { times: new Set(items.map(({ at }) => at)) };
}
