import { type PassedOver, PassedOverCounts, printable } from "../../clinical/passed-over.js";
import { isRefusal } from "../../encounter/refusal.js";
import { type ItemCounts, noItems } from "../../hospital/batch.js";
import type { Context } from "../context.js";
import { PeriodicTask } from "../periodic-task.js";
import type { FeedCounts, FeedStore } from "./store.js";

const WRITE_INTERVAL_MS = 1000;
/** Further sources are counted together until the next write, so that no sender can fill the memory with names. */
const MAX_UNWRITTEN_SOURCES = 10_000;
const OTHER_SOURCES = "others";

interface Unwritten extends FeedCounts {
  kinds: PassedOverCounts | undefined;
}

/** Counts what each source sends. The counts are added up in memory, so no reply waits for them. */
export class FeedCounter extends PeriodicTask {
  readonly #unwritten: Map<string, Unwritten>;

  constructor(
    store: FeedStore,
    private readonly context: Context,
  ) {
    const unwritten = new Map<string, Unwritten>();
    let batch: Unwritten[] = [];
    super("counting feeds", context.log, async () => {
      // A batch that met an outage goes first, while later counts go on adding up.
      for (const isRetry of batch.length > 0 ? [true, false] : [false]) {
        if (!isRetry) {
          batch = [...unwritten.values()];
          unwritten.clear();
        }
        if (batch.length === 0) return;
        const kinds = batch.flatMap(({ source, kinds = [], lastHeardAt: lastAt = context.clock() }) =>
          Array.from(kinds, (kind) => ({ ...kind, source, lastAt })),
        );
        await store.add(batch, kinds).catch((error: unknown) => {
          // Any other failure would only happen again, and hold up every later count.
          if (!isRefusal(error, "unavailable")) batch = [];
          throw error;
        });
        batch = [];
      }
    });
    this.#unwritten = unwritten;
  }

  override start(): void {
    super.start(WRITE_INTERVAL_MS);
  }

  override async stop(): Promise<void> {
    await this.run().catch(() => {});
    await super.stop();
  }

  /** Counts one message or request, and its items. */
  countMessage(source: string, items: ItemCounts): void {
    const feed = this.#unwrittenOf(source);
    feed.messages++;
    if (items.refused > 0) feed.refusedMessages++;
    feed.lastHeardAt = this.context.clock();
    if (items.refused === 0 || items.stored + items.duplicates + items.held > 0)
      feed.lastAcceptedAt = feed.lastHeardAt;
    addItems(feed, items);
  }

  /** Counts items that the service took from a kept message, which does not show that the source is alive. */
  countItems(source: string, items: ItemCounts): void {
    addItems(this.#unwrittenOf(source), items);
  }

  countKinds(source: string, passedOver: readonly PassedOver[]): void {
    if (passedOver.length === 0) return;
    const feed = this.#unwrittenOf(source);
    feed.kinds ??= new PassedOverCounts();
    for (const item of passedOver) feed.kinds.add(item);
  }

  #unwrittenOf(name: string): Unwritten {
    const known = this.#unwritten.get(name);
    if (known) return known;
    const source = this.#unwritten.size < MAX_UNWRITTEN_SOURCES ? printable(name) : OTHER_SOURCES;
    const feed = this.#unwritten.get(source) ?? { ...noCounts(source), kinds: undefined };
    this.#unwritten.set(source, feed);
    return feed;
  }
}

export function noCounts(source: string): FeedCounts {
  return {
    source,
    lastHeardAt: undefined,
    lastAcceptedAt: undefined,
    messages: 0,
    refusedMessages: 0,
    ...noItems(),
  };
}

function addItems(sum: ItemCounts, items: ItemCounts): void {
  sum.stored += items.stored;
  sum.duplicates += items.duplicates;
  sum.held += items.held;
  sum.refused += items.refused;
  sum.passedOver += items.passedOver;
}
