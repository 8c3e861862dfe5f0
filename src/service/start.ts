/** This file starts one replica: it connects the engine to PostgreSQL, to Redis and to the ports. */

import { serveApi } from "../api/access/serve-api.js";
import { signInRoutes } from "../api/access/sign-in/routes.js";
import { allRpcs } from "../api/handlers/all.js";
import { reportRpcs } from "../api/handlers/reports.js";
import { searchRpcs } from "../api/handlers/search.js";
import { wardRpcs } from "../api/handlers/wards.js";
import { healthRoutes } from "../api/health-routes.js";
import { Tls } from "../api/transport/tls.js";
import { webRoutes } from "../api/web-routes.js";
import { PatientSearch } from "../board/patient-search.js";
import { Wards } from "../board/wards.js";
import { MINUTE_MS } from "../clinical/time.js";
import { HEARTBEAT_MS } from "../delivery/alert-stream.js";
import { Availability } from "../engine/availability.js";
import type { Context } from "../engine/context.js";
import { DatabaseClock } from "../engine/database-clock.js";
import { Engine } from "../engine/engine.js";
import { NO_REPLICA_CHANNEL } from "../engine/forwarding/replica-channel.js";
import { NO_PROVISIONAL_ALERT_CHANNEL } from "../engine/outage/provisional-alert-message.js";
import { NO_SHARED_CACHE } from "../engine/shared-cache.js";
import { History } from "../history/history.js";
import { PostgresSearch } from "../postgres/board/search.js";
import { PostgresWards } from "../postgres/board/wards.js";
import { PostgresClock } from "../postgres/clock.js";
import { PostgresHosts } from "../postgres/connect.js";
import { readDatabaseId } from "../postgres/database-id.js";
import { PostgresKeys } from "../postgres/keys.js";
import { ReportBackfill } from "../postgres/report/backfill.js";
import { openPostgres } from "../postgres/stores.js";
import { DEFAULT_REDIS_PREFIX, RedisCache } from "../redis/cache.js";
import { Reports } from "../report/reports.js";
import { startBoardAndDelivery } from "./board-and-delivery.js";
import { startDestinations } from "./destinations.js";
import { startFeedTools } from "./feeds.js";
import { readerSettingsOf, startIntegrations } from "./integrations.js";
import { Metrics } from "./metrics/metrics.js";
import type { ServiceOptions } from "./options.js";
import { requireUsableServers } from "./requirements.js";
import { startSignIn } from "./sign-in.js";

export type { ServiceOptions };

export interface Service {
  readonly grpcPort: number;
  readonly httpPort: number;
  readonly mllpPort: number | undefined;
  readonly secure: boolean;
  readonly engine: Engine;
  readonly history: History;
  readonly databaseClock: DatabaseClock;
  /** Reads the TLS files now. A replica also does that by itself, once a second. */
  reloadTls(): Promise<void>;
  /** Fails readiness, ends subscriptions with UNAVAILABLE, lets commits finish, and then closes every connection. */
  stop(): Promise<void>;
}

export async function startService(options: ServiceOptions): Promise<Service> {
  const { databaseUrl, redisUrl, log, retentionMs, heartbeatMs = HEARTBEAT_MS } = options;
  const hosts = new PostgresHosts(databaseUrl);
  const redisPrefix = options.redisPrefix ?? DEFAULT_REDIS_PREFIX;
  await requireUsableServers(hosts, redisUrl, redisPrefix, log);

  const toStop: (() => void | Promise<void>)[] = [];
  let stopping: Promise<void> | undefined;
  function stop(): Promise<void> {
    stopping ??= (async () => {
      for (const step of toStop.reverse()) await step();
    })();
    return stopping;
  }

  try {
    const tls = await Tls.open(options.tls, log);
    toStop.push(() => tls?.close());
    let availability: Availability | undefined;
    const postgres = await openPostgres(hosts, log, () => availability?.degraded === true);
    toStop.push(postgres.close);
    const databaseClock = new DatabaseClock(new PostgresClock(postgres.leases), log);
    toStop.push(() => databaseClock.stop());
    await databaseClock.start();
    const realClock = (): number => databaseClock.now();
    const { clock = realClock } = options;
    availability = new Availability(clock, log);
    const databaseId = await readDatabaseId(postgres.leases);
    const redis = redisUrl ? new RedisCache(redisUrl, redisPrefix, databaseId, log) : undefined;
    toStop.push(() => redis?.close());

    const metrics = new Metrics(() => engine);
    const retentionClock = (): number => clock() - databaseClock.unseenMs;
    const context: Context = { clock, realClock, retentionClock, log, telemetry: metrics, availability };
    const engine: Engine = new Engine({
      stores: postgres.stores,
      cache: redis ?? NO_SHARED_CACHE,
      channel: redis?.provisionalAlerts ?? NO_PROVISIONAL_ALERT_CHANNEL,
      replicas: redis?.replicas ?? NO_REPLICA_CHANNEL,
      context,
      retentionMs,
    });
    toStop.push(() => engine.stop());
    databaseClock.onJump(() => engine.noteClockJump());
    await engine.start();

    const history = new History(postgres.historyStores);
    const { database, leases, decoder } = postgres;
    const boardAndDelivery = await startBoardAndDelivery({
      engine,
      context,
      database,
      leases,
      decoder,
      redis,
      heartbeatMs,
      leaseTimings: options.deliveryTimings,
    });
    toStop.push(boardAndDelivery.stop);
    const destinations = startDestinations(engine, context, boardAndDelivery.subscribers, postgres, options);
    toStop.push(destinations.stop);
    const keys = new PostgresKeys(database);
    const integrations = await startIntegrations(engine, keys, tls, options);
    toStop.push(integrations.stop);
    const feedTools = startFeedTools(engine, database, readerSettingsOf(options), log);
    toStop.push(feedTools.stop);
    const backfill = new ReportBackfill(database, log);
    toStop.push(() => backfill.stop());
    // It is tried again after an outage, and after a backup of an earlier release has been restored.
    backfill.start(MINUTE_MS);
    backfill.runSoon();
    const signIn = await startSignIn(options.signIn, database, context);
    toStop.push(() => signIn?.stop());

    const api = await serveApi({
      ...options,
      signIn,
      tls,
      clock: realClock,
      rpcs: [
        ...allRpcs(engine, history),
        ...wardRpcs(new Wards(engine, new PostgresWards(database), keys, options.roleMap?.wardIds ?? [])),
        ...searchRpcs(engine, new PatientSearch(engine, new PostgresSearch(database, decoder), history)),
        ...reportRpcs(new Reports(postgres.reports), clock),
        ...boardAndDelivery.rpcs,
        ...destinations.rpcs,
        ...feedTools.rpcs,
      ],
      routes: [
        ...healthRoutes(
          availability,
          () => stopping !== undefined,
          () => ({
            clock: databaseClock.disagreement,
            lockedEncounters: engine.locks.ids.length || undefined,
          }),
        ),
        metrics.route(
          boardAndDelivery,
          redis,
          databaseClock,
          { tls, mllp: integrations.mllp, signIn },
          destinations.metrics,
        ),
        ...integrations.routes,
        ...signInRoutes(signIn),
        ...webRoutes(),
      ],
      onCall: metrics.onCall,
      keys,
      accessLog: postgres.accessLog,
      isDegraded: () => availability.degraded,
    });
    toStop.push(api.close);
    const refuseIfTooOld = (): void => api.refuse(context.availability.tooOld?.message);
    refuseIfTooOld();
    availability.onChange(refuseIfTooOld);
    return {
      grpcPort: api.grpcPort,
      httpPort: api.httpPort,
      mllpPort: integrations.mllpPort,
      secure: api.secure,
      engine,
      history,
      databaseClock,
      reloadTls: async () => tls?.reload(),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
