import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { pino } from "pino";
import { GenericContainer, getContainerRuntimeClient, Wait } from "testcontainers";
import type { TestProject } from "vitest/node";
import { startPrivateServers } from "../../src/local/private-servers.js";
import { PostgresHosts } from "../../src/postgres/connect.js";
import { migrate } from "../../src/postgres/migrate.js";

declare module "vitest" {
  interface ProvidedContext {
    servers: { databaseUrl: string; redisUrl: string; migratedTemplate: string };
  }
}

/** Nothing crashes this server, so it need not wait for the disk. Tests of durability start their own. */
const POSTGRES_SETTINGS = {
  fsync: "off",
  full_page_writes: "off",
  max_connections: "400",
  // Dropping a database looks through every buffer.
  shared_buffers: "256MB",
};
const MIGRATED_TEMPLATE = "migrated";

const log = pino({ level: "warn" });

interface Servers {
  databaseUrl: string;
  redisUrl: string;
  stop(): Promise<void>;
}

/** Starts one PostgreSQL and one Redis for the run. Tests take a share of them with `createStores`. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const { databaseUrl, redisUrl, stop } = (await dockerAnswers())
    ? await inContainers()
    : await onThisMachine();
  try {
    await createMigratedTemplate(databaseUrl);
  } catch (error) {
    await stop();
    throw error;
  }
  project.provide("servers", { databaseUrl, redisUrl, migratedTemplate: MIGRATED_TEMPLATE });
  return stop;
}

async function createMigratedTemplate(databaseUrl: string): Promise<void> {
  const client = new pg.Client({ connectionString: databaseUrl });
  await client.connect();
  await client.query(`CREATE DATABASE ${MIGRATED_TEMPLATE}`).finally(() => client.end());
  const url = new URL(databaseUrl);
  url.pathname = `/${MIGRATED_TEMPLATE}`;
  await migrate(new PostgresHosts(url.href), log);
}

function dockerAnswers(): Promise<boolean> {
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}

async function inContainers(): Promise<Servers> {
  const password = crypto.randomUUID();
  const [postgres, redis] = await Promise.all([
    new GenericContainer("postgres:17")
      .withEnvironment({ POSTGRES_USER: "wardwatch", POSTGRES_PASSWORD: password })
      .withCommand([
        "postgres",
        ...Object.entries(POSTGRES_SETTINGS).flatMap((setting) => ["-c", setting.join("=")]),
      ])
      .withExposedPorts(5432)
      // The image starts the server twice, first to initialise it.
      .withWaitStrategy(Wait.forLogMessage(/ready to accept connections/, 2))
      .start(),
    new GenericContainer("redis:7")
      .withCommand(["redis-server", "--save", "", "--requirepass", password])
      .withExposedPorts(6379)
      .withWaitStrategy(Wait.forLogMessage(/Ready to accept connections/))
      .start(),
  ]);
  return {
    databaseUrl: `postgresql://wardwatch:${password}@${postgres.getHost()}:${postgres.getMappedPort(5432)}/wardwatch`,
    redisUrl: `redis://:${password}@${redis.getHost()}:${redis.getMappedPort(6379)}`,
    async stop() {
      await Promise.all([postgres.stop(), redis.stop()]);
    },
  };
}

async function onThisMachine(): Promise<Servers> {
  const dataDir = await mkdtemp(join(tmpdir(), "wardwatch-test-"));
  const servers = await startPrivateServers({ dataDir, log, postgresSettings: POSTGRES_SETTINGS });
  async function stop() {
    await servers.stop();
    await rm(dataDir, { recursive: true });
  }
  if (!servers.redisUrl) {
    await stop();
    throw new Error('The tests need redis-server. "npm test" installs it.');
  }
  return { databaseUrl: servers.databaseUrl, redisUrl: servers.redisUrl, stop };
}
