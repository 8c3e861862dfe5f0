/** Every transport reports here what became of each message, so that nothing a source sends goes unseen. */

import type { Problem } from "../../clinical/input.js";
import { type PassedOver, passOver, printable, unmapped } from "../../clinical/passed-over.js";
import { type Batch, type BatchOutcome, type ItemCounts, noItems } from "../../hospital/batch.js";
import type { MovementOutcome } from "../../hospital/reconcile.js";
import { applyIgnored } from "../../policy/feeds.js";
import type { Rota } from "../../rota/rota.js";
import type { Context } from "../context.js";
import type { EventLog } from "../log/event-log.js";
import type { Policies } from "../policies.js";
import { FeedCounter } from "./feed-counter.js";
import { MessageKeeper } from "./message-keeper.js";
import { SilentFeedAlerts } from "./silent-feed-alerts.js";
import type { FeedMessage, FeedStores, KeptMessage, UnmappedPlaces } from "./store.js";

/** A receipt says what became of one message. */
export interface Receipt {
  readonly items: ItemCounts;
  /** These are the causes of what was refused. */
  readonly faults: readonly Problem[];
  readonly passedOver: readonly PassedOver[];
}

export const UNKNOWN_VISIT = passOver("not-read", "movements of unknown visits");

export function refusedWhole(fault: Problem): Receipt {
  return { items: { ...noItems(), refused: 1 }, faults: [fault], passedOver: [] };
}

export class Feeds {
  readonly alerts: SilentFeedAlerts;
  readonly #counter: FeedCounter;
  readonly #keeper: MessageKeeper;

  constructor(
    private readonly stores: FeedStores,
    private readonly policies: Policies,
    rota: () => Rota,
    eventLog: EventLog,
    private readonly context: Context,
  ) {
    this.#counter = new FeedCounter(stores.counts, context);
    this.#keeper = new MessageKeeper(stores.messages, context);
    const readCounts = (sources: readonly string[]) => this.flush().then(() => stores.counts.read(sources));
    this.alerts = new SilentFeedAlerts(
      { store: stores.alerts, readCounts, policies, rota, eventLog },
      context,
    );
  }

  start(): void {
    this.#counter.start();
    this.alerts.start();
  }

  async stop(): Promise<void> {
    await this.alerts.stop();
    await Promise.all([this.#counter.stop(), this.#keeper.stop()]);
  }

  /** Resolves once the stored counts include all that this replica has counted. */
  flush(): Promise<void> {
    return this.#counter.run();
  }

  async trim(): Promise<void> {
    await this.#keeper.trim();
    await this.stores.counts.trim([...this.policies.current.feeds.keys()]);
  }

  /**
   * Counts a message, and keeps it if anything in it was refused or is not mapped. It resolves once that is
   * durable, with the items that wait to be mapped.
   */
  async record(message: FeedMessage, receipt: Receipt): Promise<PassedOver[]> {
    const waiting = await this.#keep(message, receipt, causeOf(receipt));
    this.#counter.countMessage(message.source, receipt.items);
    return waiting;
  }

  /** Records what became of a kept message that an admin submitted again, perhaps with other content. */
  async recordResubmitted(kept: KeptMessage, message: FeedMessage, receipt: Receipt): Promise<void> {
    const isMended = !message.content.equals(kept.content);
    const waiting = await this.#keep(message, receipt, isMended ? undefined : causeOf(receipt));
    // A mended copy takes the place of the first, whose unmapped results may be of the wrong patient.
    if (receipt.faults.length === 0 && (isMended || placesOf(waiting) === undefined))
      await this.stores.messages.delete(kept.id);
    this.#counter.countItems(message.source, receipt.items);
  }

  /** Keeps a message whose movement was held, and was refused when its turn came. */
  async recordRefusedLater(message: FeedMessage, fault: Problem): Promise<void> {
    await this.#keep(message, refusedWhole(fault), fault.message);
    this.#counter.countItems(message.source, { ...noItems(), held: -1, refused: 1 });
  }

  /** Counts kept results that were passed over when they arrived, and have now been filed. */
  countMapped(source: string, items: ItemCounts): void {
    this.#counter.countItems(source, items);
  }

  /** Counts a movement that came by the API. */
  countMovement(source: string, outcome: MovementOutcome): void {
    const fate = outcome === "unknown-visit" ? "passedOver" : "stored";
    this.#counter.countMessage(source, { ...noItems(), [fate]: 1 });
    if (fate === "passedOver") this.#countKinds(source, [UNKNOWN_VISIT]);
  }

  /** Counts a batch that came by the API. Its sender has been told of each rejection, so nothing is kept. */
  countBatch({ observations, series = [] }: Batch, outcome: BatchOutcome, actor: string): void {
    const inputs = series.length > 0 ? [...observations, ...series] : observations;
    const bySource = new Map<string, ItemCounts>();
    let source: string | undefined;
    let items = noItems();
    inputs.forEach((input, position) => {
      if ((input.source || actor) !== source) {
        source = input.source || actor;
        items = bySource.get(source) ?? noItems();
        bySource.set(source, items);
      }
      items[outcome.fateOf(position)]++;
    });
    for (const [name, counts] of bySource) this.#counter.countMessage(name, counts);
    for (const { reason, index, inSeries } of outcome.rejections) {
      const input = (inSeries ? series : observations)[index];
      if (reason === "unknown-code" && input)
        this.#countKinds(input.source || actor, [unmapped({ code: input.code, unit: input.unit })]);
    }
  }

  async #keep(
    message: FeedMessage,
    { passedOver }: Receipt,
    cause: string | undefined,
  ): Promise<PassedOver[]> {
    const feed = this.policies.current.feeds.get(message.source);
    const waiting = passedOver.filter((item) => applyIgnored(feed, item).reason === "unmapped");
    const places = placesOf(waiting);
    if (cause !== undefined || places) {
      const [source, controlId] = [printable(message.source), printable(message.controlId)];
      await this.#keeper.keep({ ...message, source, controlId, cause, unmapped: places });
    }
    this.#countKinds(message.source, passedOver);
    return waiting;
  }

  #countKinds(source: string, passedOver: readonly PassedOver[]): void {
    const feed = this.policies.current.feeds.get(source);
    const items = passedOver.map((item) => applyIgnored(feed, item));
    this.#counter.countKinds(source, items);
    this.context.telemetry.passedOver(items);
  }
}

function causeOf({ faults: [first] }: Receipt): string | undefined {
  return first && printable(`${first.field}: ${first.message}`);
}

function placesOf(items: readonly PassedOver[]): UnmappedPlaces | undefined {
  const entries = items.flatMap(({ place, code }) => (place && code ? [[place, printable(code)]] : []));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
