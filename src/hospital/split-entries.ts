/** One decision cannot pause, and one commit holds up the next. So a very large batch is decided in parts. */

import type { Series } from "../clinical/codes/check-input.js";
import { MINUTE_MS } from "../clinical/time.js";
import { firstSampleFrom, sampleTime } from "../encounter/record/samples/window.js";
import { type Entry, timeOf } from "./batch.js";

/** These limits are costs, where one charted observation costs 1. A batch of 1,000 items is never split. */
const SPLIT_FROM = 8000;
const MANY_ADDRESSES_PER_PART = 4000;
const MAX_COST_KEPT_TOGETHER = 2000;
/** Each of one patient's sets is judged in turn, so these parts are smaller. */
const ONE_ADDRESS_PER_PART = 400;
const COST_OF_AN_ADDRESS = 3;
const SAMPLES_PER_COST = 100;
/** Each minute of a series is stored as a row, and gives a median. */
const COST_OF_A_MINUTE = 2;

export interface BatchPart {
  readonly entries: readonly Entry[];
  /** The next part has later items for the same address. */
  readonly continues: boolean;
}

/** Each address's items stay together if they fit in one part, and otherwise go oldest first. */
export function splitEntries(entries: readonly Entry[]): BatchPart[] {
  if (costOfAll(entries) + entries.length * COST_OF_AN_ADDRESS <= SPLIT_FROM)
    return [{ entries, continues: false }];
  const shared: Entry[][] = [[]];
  const own: BatchPart[] = [];
  let sharedCost = 0;
  for (const group of byAddress(entries)) {
    const cost = costOfAll(group);
    if (cost > MAX_COST_KEPT_TOGETHER) own.push(...splitByTime(group));
    else {
      if (sharedCost + cost > MANY_ADDRESSES_PER_PART) {
        shared.push([]);
        sharedCost = 0;
      }
      shared.at(-1)?.push(...group);
      sharedCost += cost + COST_OF_AN_ADDRESS;
    }
  }
  return [
    ...shared.filter((part) => part.length > 0).map((part) => ({ entries: part, continues: false })),
    ...own,
  ];
}

function costOf(entry: Entry): number {
  if (!("series" in entry)) return 1;
  const { values, periodMs } = entry.series;
  return (
    values.length / SAMPLES_PER_COST + COST_OF_A_MINUTE * Math.ceil((values.length * periodMs) / MINUTE_MS)
  );
}

function costOfAll(entries: readonly Entry[]): number {
  let cost = 0;
  for (const entry of entries) cost += costOf(entry);
  return cost;
}

function byAddress(entries: readonly Entry[]): Iterable<Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    const { encounterId, patientId, wardId, bed } = entry.address;
    const key = encounterId || `\n${patientId}\n${patientId ? "" : `${wardId}\n${bed}`}`;
    const group = groups.get(key);
    if (group) group.push(entry);
    else groups.set(key, [entry]);
  }
  return groups.values();
}

function splitByTime(entries: readonly Entry[]): BatchPart[] {
  const signals = new Map<string, Series>();
  for (const entry of entries)
    if ("series" in entry) signals.set(`${entry.series.code}\n${entry.series.source}`, entry.series);
  let costPerMinute = COST_OF_A_MINUTE;
  for (const { periodMs } of signals.values())
    costPerMinute += COST_OF_A_MINUTE + MINUTE_MS / periodMs / SAMPLES_PER_COST;
  const pieceMs = Math.ceil(ONE_ADDRESS_PER_PART / costPerMinute) * MINUTE_MS;

  // A correction may give its result another time, so the versions of a result keep the order of the request.
  const firstTimeOfId = new Map<string, number>();
  const timed = entries
    .flatMap((entry) => piecesOf(entry, pieceMs))
    .map((entry) => {
      const id = "series" in entry ? "" : entry.observation.senderId;
      if (id !== "" && !firstTimeOfId.has(id)) firstTimeOfId.set(id, timeOf(entry));
      return { entry, at: firstTimeOfId.get(id) ?? timeOf(entry) };
    })
    .sort((a, b) => a.at - b.at);

  const parts: Entry[][] = [[]];
  let cost = 0;
  timed.forEach(({ entry, at }, index) => {
    // A set is judged whole, unless it is far larger than any real one.
    const limit = at === timed[index - 1]?.at ? MAX_COST_KEPT_TOGETHER : ONE_ADDRESS_PER_PART;
    if (cost >= limit) {
      parts.push([]);
      cost = 0;
    }
    parts.at(-1)?.push(entry);
    cost += costOf(entry);
  });
  return parts.map((part, index) => ({ entries: part, continues: index < parts.length - 1 }));
}

/** Every signal is cut at the same times, so that none of its medians arrives after another signal's later ones. */
function piecesOf(entry: Entry, pieceMs: number): Entry[] {
  if (!("series" in entry)) return [entry];
  const { series } = entry;
  const pieces: Entry[] = [];
  for (let first = 0; first < series.values.length; ) {
    const start = sampleTime(series, first);
    const end = Math.max(first + 1, firstSampleFrom(series, (Math.floor(start / pieceMs) + 1) * pieceMs));
    pieces.push({ ...entry, series: { ...series, start, values: series.values.slice(first, end) } });
    first = end;
  }
  return pieces;
}
