import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { Observation, SampleSeries } from "../../gen/ts/wardwatch/v1/observation_pb.js";

export const MAX_REQUEST_ITEMS = 10_000;
export const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
/** This is more than the tags, lengths, times and numbers of any one item take. */
const ITEM_OVERHEAD_BYTES = 96;

/** An observation or a series, with its position in the caller's array. */
export interface Item {
  index: number;
  message: Observation | SampleSeries;
  atMs: number;
  /** This is an upper bound on its size on the wire. Encoding it to find out would double the cost of sending. */
  bytes: number;
}

export function isSeries(message: Observation | SampleSeries): message is SampleSeries {
  return message.$typeName === "wardwatch.v1.SampleSeries";
}

export function toItem(message: Observation | SampleSeries, index: number): Item {
  const { encounterId, code, unit, source, patientId, wardId, bed } = message;
  const common =
    ITEM_OVERHEAD_BYTES + Buffer.byteLength(encounterId + code + unit + source + patientId + wardId + bed);
  const at = isSeries(message) ? message.start : message.observedAt;
  const own = isSeries(message)
    ? 8 * message.values.length + 5 * message.unusable.length
    : Buffer.byteLength(message.id + (message.result.case === "text" ? message.result.value : ""));
  // Only a correction has no time, and it follows what it corrects.
  return { index, message, atMs: at ? timestampMs(at) : Number.MAX_SAFE_INTEGER, bytes: common + own };
}

/**
 * Packs items into requests, oldest first, since the service would take an older one that came afterwards
 * as late. One encounter's instant is never split, since half a set would be scored.
 */
export function toBatches(items: Item[]): { batches: Item[][]; oversized: Item[] } {
  if (fits(items)) return { batches: items.length > 0 ? [items] : [], oversized: [] };
  const oversized = items.filter((item) => !fits([item]));
  const inOrder = items.filter((item) => fits([item])).sort((a, b) => a.atMs - b.atMs);
  // A whole instant stays together if it can, since a bed and an encounter id may name the same patient.
  const sets = groupBy(inOrder, (item) => item.atMs).flatMap((instant) =>
    fits(instant) ? [instant] : groupBy(instant, addressee),
  );
  const batches: Item[][] = [];
  let batch: Item[] = [];
  let bytes = 0;
  for (const set of sets) {
    if (!fits(set)) {
      for (const item of set) oversized.push(item);
      continue;
    }
    if (batch.length + set.length > MAX_REQUEST_ITEMS || bytes + sizeOf(set) > MAX_REQUEST_BYTES) {
      batches.push(batch);
      batch = [];
      bytes = 0;
    }
    batch.push(...set);
    bytes += sizeOf(set);
  }
  return { batches: batch.length > 0 ? [...batches, batch] : batches, oversized };
}

function addressee({ message, index }: Item): string | number {
  if (isSeries(message)) return index;
  return (
    message.encounterId || JSON.stringify(message.bed ? [message.wardId, message.bed] : [message.patientId])
  );
}

function sizeOf(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.bytes, 0);
}

function fits(items: Item[]): boolean {
  return items.length <= MAX_REQUEST_ITEMS && sizeOf(items) <= MAX_REQUEST_BYTES;
}

function groupBy(items: Item[], keyOf: (item: Item) => string | number): Item[][] {
  const groups = new Map<string | number, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
