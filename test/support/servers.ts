import { randomBytes } from "node:crypto";
import { Redis } from "ioredis";
import pg from "pg";
import { inject } from "vitest";

export interface Stores {
  databaseUrl: string;
  redisUrl: string;
  redisPrefix: string;
  drop(): Promise<void>;
}

/** An empty database and a key prefix of its own. Other tests share the servers: never flush or stop them. */
export function createStores(): Promise<Stores> {
  return copyOf("template1");
}

/** The first migration gives the log a random stamp and a time, which no two databases may share. */
const RESTAMP_LOG = `
  SET session_replication_role = replica;
  UPDATE log_head SET stamp = 1 + floor(random() * 2 ^ 47);
  UPDATE events SET stamp = (SELECT stamp FROM log_head), at = now()`;

/** Like `createStores`, with the schema in place. Copying it is quicker than running the migrations. */
export async function createMigratedStores(): Promise<Stores> {
  const stores = await copyOf(inject("servers").migratedTemplate);
  await execute(stores.databaseUrl, RESTAMP_LOG);
  return stores;
}

async function copyOf(template: string): Promise<Stores> {
  const servers = inject("servers");
  const name = `test_${randomBytes(8).toString("hex")}`;
  await execute(servers.databaseUrl, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  const databaseUrl = new URL(servers.databaseUrl);
  databaseUrl.pathname = `/${name}`;
  const redisPrefix = `${name}:`;
  return {
    databaseUrl: databaseUrl.href,
    redisUrl: servers.redisUrl,
    redisPrefix,
    async drop() {
      await execute(servers.databaseUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
      await deleteKeys(servers.redisUrl, redisPrefix);
    },
  };
}

async function execute(connectionString: string, sql: string): Promise<void> {
  const client = new pg.Client({ connectionString });
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

async function deleteKeys(redisUrl: string, prefix: string): Promise<void> {
  const redis = new Redis(redisUrl);
  try {
    for await (const keys of redis.scanStream({ match: `${prefix}*`, count: 1000 })) {
      if (keys.length > 0) await redis.unlink(keys);
    }
  } finally {
    redis.disconnect();
  }
}
