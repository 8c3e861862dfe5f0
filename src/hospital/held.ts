/** Says when a held item can be filed. */

import { numbersOf } from "../clinical/identifiers.js";
import type { HeldItem } from "../encounter/changes.js";
import { SERVICE_ACTOR } from "../encounter/encounter-record.js";
import type { Directory } from "./directory.js";
import { findStay } from "./find-stay.js";
import { visitNumbersOf } from "./visit.js";

/** These are the times of an item's first and last values. */
export function timesOf({ observation, series }: HeldItem): { from: number; to: number } {
  const from = (series ? series.start : observation.observedAt) ?? 0;
  // A monitor's value lasts a moment, so that it is bounded with the samples and pushes out no charted result.
  if (observation?.provenance?.signal) return { from, to: from + 1 };
  return { from, to: from + Math.round(((series?.values.length ?? 1) - 1) * (series?.periodMs ?? 0)) };
}

export function numbersOfHeld({ observation, series }: HeldItem): string[] {
  return [...numbersOf(observation ?? series), ...visitNumbersOf(observation ?? series)];
}

/** Says whether the item's visit or patient leads to a stay that is entitled to it. */
export function hasStay(item: HeldItem, directory: Directory): boolean {
  const address = directory.places.locate(item.observation ?? item.series);
  return findStay(address, timesOf(item).from, { actor: SERVICE_ACTOR }, directory).to !== undefined;
}
