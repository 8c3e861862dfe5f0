import { subscriptionRpcs } from "../api/handlers/subscriptions.js";
import type { Rpc } from "../api/rpc.js";
import type { Engine } from "../engine/engine.js";
import type { Database } from "../postgres/database.js";
import type { RedisCache } from "../redis/cache.js";

export interface WardParts {
  readonly engine: Engine;
  readonly database: Database;
  readonly redis: RedisCache | undefined;
  readonly heartbeatMs: number;
}

export async function startWards({
  engine,
  heartbeatMs,
}: WardParts): Promise<{ rpcs: Rpc[]; stop(): Promise<void> }> {
  return { rpcs: subscriptionRpcs(engine, heartbeatMs), stop: async () => {} };
}
