/** This file starts what lets an engineer see a feed, and put right what it could not store. */

import type { Logger } from "pino";
import { dryRunRpcs } from "../api/feeds/dry-run.js";
import { KeptResults } from "../api/feeds/kept-results.js";
import { listFeedsRpcs } from "../api/feeds/list-feeds.js";
import type { ReaderSettings } from "../api/feeds/reader-settings.js";
import { refusedMessageRpcs } from "../api/feeds/refused-messages.js";
import type { Rpc } from "../api/rpc.js";
import type { Engine } from "../engine/engine.js";
import { PostgresAccessLog } from "../postgres/access-log.js";
import type { Database } from "../postgres/database.js";
import { PostgresFeedCounts } from "../postgres/feeds/feed-counts.js";
import { PostgresKeptMessages } from "../postgres/feeds/kept-messages.js";

export interface FeedTools {
  readonly rpcs: Rpc[];
  stop(): Promise<void>;
}

export function startFeedTools(
  engine: Engine,
  database: Database,
  settings: ReaderSettings,
  log: Logger,
): FeedTools {
  const messages = new PostgresKeptMessages(database);
  const accessLog = new PostgresAccessLog(database);
  const keptResults = new KeptResults(engine, messages, settings, log);
  keptResults.start();
  return {
    rpcs: [
      ...listFeedsRpcs(engine, new PostgresFeedCounts(database)),
      ...dryRunRpcs(engine),
      ...refusedMessageRpcs({ engine, messages, accessLog, settings }),
    ],
    stop: () => keptResults.stop(),
  };
}
