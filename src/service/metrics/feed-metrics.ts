/** Only the feeds that the policy expects have a series, so no label comes from a request. */
import { Registry } from "prom-client";
import { SECOND_MS } from "../../clinical/time.js";
import type { Engine } from "../../engine/engine.js";
import type { ExpectedFeed } from "../../engine/feeds/silent-feed-alerts.js";
import { ScrapedMetrics } from "./scraped-metrics.js";

export function feedMetrics({ feeds }: Engine): Registry {
  const registry = new Registry();
  const scraped = new ScrapedMetrics(registry);
  const gauge = (name: string, help: string, read: (feed: ExpectedFeed) => number): void =>
    scraped.gaugeBy(name, help, "feed", () =>
      feeds.alerts.expected().map((feed) => [feed.source, read(feed)]),
    );
  gauge("feed_silent", "1 while an expected feed is silent.", ({ isSilent }) => Number(isSilent));
  gauge(
    "feed_last_accepted_timestamp_seconds",
    "When a message of an expected feed was last accepted, or 0 if none has been.",
    ({ lastAcceptedAt = 0 }) => lastAcceptedAt / SECOND_MS,
  );
  return registry;
}
