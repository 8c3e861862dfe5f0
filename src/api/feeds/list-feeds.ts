import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  FeedSchema,
  FeedService,
  type ItemCountsSchema,
  PassedOverReason,
} from "../../../gen/ts/wardwatch/v1/feed_service_pb.js";
import type { Engine } from "../../engine/engine.js";
import { noCounts } from "../../engine/feeds/feed-counter.js";
import type { FeedCounts, FeedStore } from "../../engine/feeds/store.js";
import { isMapped, suggestPolicy } from "../../formats/terminology/suggest-policy.js";
import type { ItemCounts } from "../../hospital/batch.js";
import { isIgnored } from "../../policy/feeds.js";
import { fromPageToken, pageSizeOf, toMessagePage } from "../handlers/pagination.js";
import { toDuration, toTimestamp } from "../messages/time.js";
import { implement, type Rpc } from "../rpc.js";

const REASONS = {
  "not-scored": PassedOverReason.NOT_SCORED,
  "no-result": PassedOverReason.NO_RESULT,
  "not-genuine": PassedOverReason.NOT_GENUINE,
  "not-read": PassedOverReason.NOT_READ,
};

type Kinds = Awaited<ReturnType<FeedStore["readPassedOver"]>>;

export function listFeedsRpcs(engine: Engine, store: FeedStore): Rpc[] {
  /** A source that the policy names is listed even if it has never spoken. */
  async function readPage(only: string, after: string, limit: number): Promise<FeedCounts[]> {
    const heard = only ? await store.read([only]) : await store.list(after, limit);
    const unheard = [...engine.policy.feeds.keys()]
      .filter((source) => (only ? source === only : inByteOrder(source, after) > 0))
      .filter((source) => !heard.some((feed) => feed.source === source));
    return [...heard, ...unheard.map(noCounts)]
      .sort((a, b) => inByteOrder(a.source, b.source))
      .slice(0, limit);
  }

  return implement(FeedService, {
    listFeeds: {
      role: "read",
      allWards: true,
      async handle({ source, pageSize, pageToken }) {
        const size = pageSizeOf(pageSize);
        const [after] = fromPageToken(pageToken, [""]);
        await engine.feeds.flush();
        const found = await readPage(source, after, size + 1);
        const kinds = await store.readPassedOver(found.map((feed) => feed.source));
        const { items, nextPageToken } = await toMessagePage(
          found,
          size,
          (feed) => [feed.source],
          FeedSchema,
          (feed) =>
            toFeed(
              engine,
              feed,
              kinds.filter((kind) => kind.source === feed.source),
            ),
        );
        return { feeds: items, nextPageToken };
      },
    },
  });
}

/** This is the order in which PostgreSQL gives the names. */
function inByteOrder(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

function toFeed(engine: Engine, counts: FeedCounts, kinds: Kinds): MessageInitShape<typeof FeedSchema> {
  const { source } = counts;
  const { vocabulary, feeds } = engine.policy;
  const settings = feeds.get(source);
  const unmapped = kinds
    .filter(({ reason, code }) => reason === "unmapped" && !isIgnored(settings, code))
    .map((kind) => ({ ...kind, mapped: isMapped(kind.code, vocabulary) }))
    .filter(({ mapped, keptMessages }) => !mapped || keptMessages > 0);
  return {
    source,
    lastHeardAt: toTimestamp(counts.lastHeardAt),
    lastAcceptedAt: toTimestamp(counts.lastAcceptedAt),
    expectWithin: settings?.expectWithinMs ? toDuration(settings.expectWithinMs) : undefined,
    silent: engine.feeds.alerts.isSilent(source),
    messages: BigInt(counts.messages),
    refusedMessages: BigInt(counts.refusedMessages),
    items: toItemCounts(counts),
    unmappedCodes: unmapped.map(({ code, label, unit, count, keptMessages, mapped, lastAt }) => ({
      ...{ code, label, unit, keptMessages, mapped },
      count: BigInt(count),
      lastAt: toTimestamp(lastAt),
    })),
    passedOver: kinds.flatMap(({ reason, name, code, label, unit, count, lastAt }) =>
      reason === "unmapped"
        ? []
        : {
            reason: REASONS[reason],
            name,
            code,
            label,
            unit,
            count: BigInt(count),
            lastAt: toTimestamp(lastAt),
          },
    ),
    suggestedPolicy: suggestPolicy(
      unmapped.filter(({ mapped }) => !mapped),
      vocabulary,
    ),
  };
}

export function toItemCounts(items: ItemCounts): MessageInitShape<typeof ItemCountsSchema> {
  return {
    stored: BigInt(items.stored),
    duplicates: BigInt(items.duplicates),
    held: BigInt(items.held),
    refused: BigInt(items.refused),
    passedOver: BigInt(items.passedOver),
  };
}
