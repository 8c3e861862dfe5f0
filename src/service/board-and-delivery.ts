/** The board and delivery start together, because the board shows which alerts reach no subscriber. */

import { boardRpcs } from "../api/handlers/board.js";
import { subscriptionRpcs } from "../api/handlers/subscriptions.js";
import type { Rpc } from "../api/rpc.js";
import { Board } from "../board/board.js";
import { LiveBoard } from "../board/live-board.js";
import { Rankings } from "../board/rankings.js";
import type { LeaseTimings } from "../delivery/lease-coordinator.js";
import { Subscribers } from "../delivery/subscribers.js";
import type { Context } from "../engine/context.js";
import type { Engine } from "../engine/engine.js";
import { PostgresBoard } from "../postgres/board/board.js";
import type { Database } from "../postgres/database.js";
import type { RowDecoder } from "../postgres/decoding/row-decoder.js";
import { PostgresSubscribers } from "../postgres/delivery/subscribers.js";
import { RedisBoardIndexes } from "../redis/board-indexes.js";
import type { RedisCache } from "../redis/cache.js";

export interface BoardAndDeliveryParts {
  readonly engine: Engine;
  readonly context: Context;
  readonly database: Database;
  readonly leases: Database;
  readonly decoder: RowDecoder;
  readonly redis: RedisCache | undefined;
  readonly heartbeatMs: number;
  readonly leaseTimings?: LeaseTimings | undefined;
}

export interface DeliveryFigures {
  /** Counts the open alerts that no subscriber on any replica receives. */
  uncoveredAlerts(): number;
  /** Counts the alert streams that are open on this replica. */
  subscriberCount(): number;
  /** Counts the log entries by which the slowest stream here, or the slowest named subscription, is behind. */
  subscriberLag(): number;
}

export interface BoardAndDelivery extends DeliveryFigures {
  readonly rpcs: Rpc[];
  readonly subscribers: Subscribers;
  stop(): Promise<void>;
}

export async function startBoardAndDelivery({
  engine,
  context,
  database,
  leases,
  decoder,
  redis,
  heartbeatMs,
  leaseTimings,
}: BoardAndDeliveryParts): Promise<BoardAndDelivery> {
  const rows = new PostgresBoard(database, decoder);
  const rankings = new Rankings(rows, redis && new RedisBoardIndexes(redis.redis, redis.prefix), context.log);
  const stores = { callers: new PostgresSubscribers(database), leases: new PostgresSubscribers(leases) };
  const subscribers = new Subscribers(
    engine,
    context,
    stores,
    heartbeatMs,
    () => live.recheckSoon(),
    leaseTimings,
  );
  const { reachesNobody } = subscribers.coverage;
  const board = new Board(engine, rankings, reachesNobody);
  const live: LiveBoard = new LiveBoard(engine, board, rows, heartbeatMs, context.log);
  await subscribers.start();
  live.start();

  return {
    rpcs: [...subscriptionRpcs(subscribers, context.availability), ...boardRpcs(engine, board, live)],
    subscribers,
    uncoveredAlerts: () => engine.eventLog.openAlerts().filter(reachesNobody).length,
    subscriberCount: () => subscribers.count,
    subscriberLag: () => subscribers.lag,
    async stop() {
      await Promise.all([subscribers.stop(), live.stop(), rankings.repair.stop()]);
    },
  };
}
