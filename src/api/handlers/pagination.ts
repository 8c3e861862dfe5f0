import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import type { Steps } from "../../clinical/steps.js";
import { Refusal } from "../../encounter/refusal.js";
import { runInSlices } from "../../engine/slices.js";
import { MAX_LIST_BYTES, toBytes } from "../messages/size.js";

const DEFAULT_PAGE_SIZE = 100;
const MAX_PAGE_SIZE = 1000;
/** As milliseconds either side of 1970, this is within the times that PostgreSQL can hold. */
const MAX_KEY_NUMBER = 2 ** 47;

export function pageSizeOf(requested: number): number {
  if (requested > MAX_PAGE_SIZE)
    throw new Refusal("invalid", `page_size: is ${requested}; the limit is ${MAX_PAGE_SIZE}`);
  return requested || DEFAULT_PAGE_SIZE;
}

type Key = readonly (number | string)[];

/**
 * A page token holds the sort key of a page's last item. `first` is the key that comes before every
 * item, and shows the type of each part.
 */
export function fromPageToken<const Shape extends Key>(
  token: string,
  first: Shape,
): { [Index in keyof Shape]: Shape[Index] extends number ? number : string } {
  let key: unknown = first;
  try {
    if (token !== "") key = JSON.parse(Buffer.from(token, "base64url").toString());
  } catch {
    key = undefined;
  }
  const fits = (part: unknown, index: number): boolean =>
    typeof first[index] === "number"
      ? Number.isSafeInteger(part) && Math.abs(part as number) < MAX_KEY_NUMBER
      : typeof part === "string" && !part.includes("\0");
  if (token !== "" && !(Array.isArray(key) && key.length === first.length && key.every(fits))) {
    throw new Refusal("invalid", "page_token: this is not a token that this call gave out");
  }
  return key as never;
}

export function toPageToken(key: Key): string {
  return Buffer.from(JSON.stringify(key)).toString("base64url");
}

/** The caller fetches one item more than `size`, which shows whether there is another page. */
export function toPage<Item>(
  found: readonly Item[],
  size: number,
  keyOf: (item: Item) => Key,
): { items: Item[]; nextPageToken: string } {
  const items = found.slice(0, size);
  const last = found.length > size ? items.at(-1) : undefined;
  return { items, nextPageToken: last === undefined ? "" : toPageToken(keyOf(last)) };
}

/** Makes a page of messages whose size depends on the policy. It ends early if they would not fit in one reply. */
export async function toMessagePage<Item, Schema extends DescMessage>(
  found: readonly Item[],
  size: number,
  keyOf: (item: Item) => Key,
  schema: Schema,
  toMessage: (item: Item) => MessageInitShape<Schema>,
): Promise<{ items: MessageInitShape<Schema>[]; nextPageToken: string }> {
  const items = await runInSlices(messagesThatFit(found.slice(0, size), schema, toMessage));
  return { items, nextPageToken: toPage(found, items.length, keyOf).nextPageToken };
}

/** The first item is included whatever its size, so that a reader can page past it. */
function* messagesThatFit<Item, Schema extends DescMessage>(
  items: readonly Item[],
  schema: Schema,
  toMessage: (item: Item) => MessageInitShape<Schema>,
): Steps<MessageInitShape<Schema>[]> {
  const messages: MessageInitShape<Schema>[] = [];
  let bytes = 0;
  for (const item of items) {
    const message = toMessage(item);
    bytes += toBytes(schema, message).length;
    if (bytes > MAX_LIST_BYTES && messages.length > 0) break;
    messages.push(message);
    yield;
  }
  return messages;
}
