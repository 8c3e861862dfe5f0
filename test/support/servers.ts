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
export async function createStores(): Promise<Stores> {
  const servers = inject("servers");
  const name = `test_${randomBytes(8).toString("hex")}`;
  await execute(servers.databaseUrl, `CREATE DATABASE ${name}`);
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
