/** Keeps every page and stream message under the 4 MiB that a gRPC client accepts by default. */
import { create, type DescMessage, type MessageInitShape, toBinary } from "@bufbuild/protobuf";

/** The rest of the 4 MiB is left for the message's other fields, and for the framing of each item. */
export const MAX_LIST_BYTES = 3.5 * 1024 * 1024;

export function toBytes<Schema extends DescMessage>(
  schema: Schema,
  message: MessageInitShape<Schema>,
): Uint8Array {
  return toBinary(schema, create(schema, message));
}

/** Counts the leading items that fit in one message. The first always counts, so that a reader can page past it. */
export function countFitting<Item>(items: readonly Item[], bytesOf: (item: Item) => number): number {
  let bytes = 0;
  for (const [index, item] of items.entries()) {
    bytes += bytesOf(item);
    if (bytes > MAX_LIST_BYTES && index > 0) return index;
  }
  return items.length;
}

/** Splits a list over as many messages as it needs. An empty list gives one empty part. */
export function* inParts<Item>(
  items: readonly Item[],
  maxCount: number,
  bytesOf: (item: Item) => number,
): Generator<{ part: Item[]; isFirst: boolean; more: boolean }> {
  let start = 0;
  do {
    const end = start + countFitting(items.slice(start, start + maxCount), bytesOf);
    yield { part: items.slice(start, end), isFirst: start === 0, more: end < items.length };
    start = end;
  } while (start < items.length);
}
