import type { Registry } from "prom-client";
import { destinationRpcs } from "../api/handlers/destinations.js";
import type { Rpc } from "../api/rpc.js";
import type { Subscribers } from "../delivery/subscribers.js";
import { Destinations } from "../destinations/destinations.js";
import { TIMINGS } from "../destinations/timings.js";
import type { Context } from "../engine/context.js";
import type { Engine } from "../engine/engine.js";
import { History } from "../history/history.js";
import { PostgresDestinations } from "../postgres/delivery/destinations.js";
import type { Postgres } from "../postgres/stores.js";
import { DestinationMetrics } from "./metrics/destination-metrics.js";
import type { ServiceOptions } from "./options.js";

export interface RunningDestinations {
  readonly rpcs: Rpc[];
  readonly metrics: Registry;
  stop(): Promise<void>;
}

export function startDestinations(
  engine: Engine,
  context: Context,
  subscribers: Subscribers,
  { database, decoder, historyStores }: Postgres,
  { destinations: settings = [], deliveryTimings }: ServiceOptions,
): RunningDestinations {
  const telemetry = new DestinationMetrics(
    settings,
    () => destinations.statuses(),
    () => subscribers.announcements.stalledCount,
  );
  const store = new PostgresDestinations(database, decoder);
  const timings = { ...TIMINGS, ...deliveryTimings };
  const destinations: Destinations = new Destinations(settings, {
    engine,
    context,
    subscribers,
    store,
    history: new History(historyStores),
    telemetry,
    timings,
  });
  destinations.start();
  return {
    rpcs: destinationRpcs(destinations),
    metrics: telemetry.registry,
    stop: () => destinations.stop(),
  };
}
