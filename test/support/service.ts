import { pino } from "pino";
import { connect } from "../../src/client/index.js";
import { type ServiceOptions, startService } from "../../src/service/start.js";
import { createMigratedStores, type Stores } from "./servers.js";

export type Replica = Awaited<ReturnType<typeof startReplica>>;
export type Hospital = Awaited<ReturnType<typeof startHospital>>;

/** A real replica in this process, on free ports, with a client connected. `errors` holds what it logged as errors. */
export async function startReplica(stores: Omit<Stores, "drop">, options: Partial<ServiceOptions> = {}) {
  const errors: Record<string, unknown>[] = [];
  const log = pino({ level: "error" }, { write: (line) => errors.push(JSON.parse(line)) });
  const { databaseUrl, redisUrl, redisPrefix } = stores;
  const service = await startService({
    databaseUrl,
    redisUrl,
    redisPrefix,
    log,
    host: "127.0.0.1",
    grpcPort: 0,
    httpPort: 0,
    ...options,
  });
  const address = `127.0.0.1:${service.grpcPort}`;
  const client = connect({ address, token: options.adminKey });
  return {
    ...service,
    address,
    url: `http://127.0.0.1:${service.httpPort}`,
    client,
    errors,
    async stop() {
      client.close();
      await service.stop();
    },
  };
}

/**
 * A database with no data, a clock that moves only when told to, and as many replicas as a test adds.
 * Pass `clock: Date.now` for real time.
 */
export async function startHospital(options: Partial<ServiceOptions> = {}) {
  const stores = await createMigratedStores();
  const replicas = new Set<Replica>();
  let now = Math.floor(Date.now() / 60_000) * 60_000;
  const clock = options.clock ?? (() => now);

  async function addReplica(own: Partial<ServiceOptions> = {}) {
    const started = await startReplica(stores, { clock, ...options, ...own });
    const replica = {
      ...started,
      async stop() {
        replicas.delete(replica);
        await started.stop();
      },
    };
    replicas.add(replica);
    return replica;
  }

  const first = await addReplica();
  return {
    stores,
    first,
    client: first.client,
    clock,
    addReplica,
    /** Moves the clock, and returns once every replica has run the timers that came due. */
    async advance(durationMs: number) {
      now += durationMs;
      await Promise.all([...replicas].map(({ engine }) => engine.runDueTimers()));
    },
    async stop() {
      await Promise.all([...replicas].map((replica) => replica.stop()));
      await stores.drop();
    },
  };
}
