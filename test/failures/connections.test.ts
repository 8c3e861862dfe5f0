import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { PostgresServer } from "../../drill/stage/postgres.js";
import { RedisGroup } from "../../drill/stage/redis.js";
import { Stage } from "../../drill/stage/stage.js";
import { findPostgres, findRedis } from "../../src/local/programs.js";
import { RedisCache } from "../../src/redis/cache.js";
import { checkRedis } from "../../src/redis/requirements.js";
import { parseRedisUrl } from "../../src/redis/url.js";
import { createCertificates } from "../support/certificates.js";
import { eventually } from "../support/listener.js";
import { normalSet } from "../support/readings.js";
import { startReplica } from "../support/service.js";

const certificates = createCertificates();
const strangers = createCertificates();
afterAll(() => {
  certificates.remove();
  strangers.remove();
});

function newStage() {
  const stage = new Stage();
  onTestFinished(() => stage.close());
  return stage;
}

function openCache(url: string) {
  const warnings: string[] = [];
  const cache = new RedisCache(
    url,
    "test:",
    "database",
    pino({ level: "warn" }, { write: (line) => warnings.push(line) }),
  );
  onTestFinished(() => cache.close());
  const works = async (value: string) => {
    await cache.writePolicy("probe", value);
    return (await cache.readPolicy("probe")) === value;
  };
  return { works, warnings };
}

describe("REDIS_URL", () => {
  test("names sentinels, their primary and both passwords", () => {
    expect(
      parseRedisUrl("redis+sentinel://app:p%40ss:w@s1,[::1]:5000/ward/2?sentinel_password=a+b%26"),
    ).toMatchObject({
      sentinels: [
        { host: "s1", port: 26379 },
        { host: "::1", port: 5000 },
      ],
      name: "ward",
      db: 2,
      username: "app",
      password: "p@ss:w",
      sentinelPassword: "a+b&",
    });
  });

  test.each([
    ["cache:6379", "expected redis://"],
    ["redis://:hunter/2@cache", "percent-encode"],
    ["redis://:hunter%@cache", "%25"],
    ["redis://:hunter@a,b", "several hosts"],
    ["redis+sentinel://:hunter@a,b", "primary's name"],
    ["redis://:hunter@cache/one", "must be a number"],
    ["redis://:hunter@cache?ca=ca.pem", "need rediss"],
    ["rediss://:hunter@cache?ca=/no/such.pem", "cannot read the ca file"],
    ["redis://cache?password=hunter", "the only parameters"],
  ])("%s is refused with its cause, and not its password", (url, cause) => {
    expect(() => parseRedisUrl(url)).toThrow(cause);
    expect(() => parseRedisUrl(url)).toThrow(/^REDIS_URL: (?!.*hunter)/);
  });

  test.skipIf(!findRedis())(
    "TLS and passwords work, directly and through Sentinel, past a frozen primary",
    async () => {
      const { ca, server } = certificates;
      const group = await RedisGroup.start(newStage(), {
        ca: ca.certFile,
        cert: server.certFile,
        key: server.keyFile,
      });
      const { primary } = group;
      const [direct, throughSentinel] = [openCache(primary.url), openCache(group.url)];
      await eventually(() => direct.works("direct")).toBe(true);
      await eventually(() => throughSentinel.works("before")).toBe(true);

      const wrongPassword = openCache(primary.url.replace(primary.password, "wrong"));
      await eventually(() => wrongPassword.warnings.join()).toMatch(/WRONGPASS/);
      const wrongAuthority = openCache(primary.url.replace(ca.certFile, strangers.ca.certFile));
      await eventually(() => wrongAuthority.warnings.join()).toMatch(/certificate/);

      const [refusal] = await checkRedis(group.url.replace("sentinel_password=", "$&wrong"), "test:");
      expect(refusal).toMatchObject({ status: "fail", change: expect.stringContaining("sentinel_password") });

      primary.actor.freeze();
      await group.awaitFailover();
      await eventually(() => throughSentinel.works("after")).toBe(true);
      expect(await group.primary.call("GET", "test:policy:probe")).toBe("after");
    },
  );
});

describe("DATABASE_URL", () => {
  test.skipIf(!findPostgres())(
    "TLS and passwords work, and a server that is not vouched for is refused",
    async () => {
      const postgres = await PostgresServer.create(newStage());
      await postgres.start({
        ssl: "on",
        ssl_cert_file: postgres.giveFile("crt", certificates.server.cert),
        ssl_key_file: postgres.giveFile("key", certificates.server.key),
      });
      writeFileSync(join(postgres.dataDir, "pg_hba.conf"), "hostssl all all 127.0.0.1/32 scram-sha-256\n");
      await postgres.query("SELECT pg_reload_conf()");
      await eventually(() => postgres.query("SELECT 1").catch(String)).toMatch(/no encryption/);
      const start = (databaseUrl: string) => startReplica({ databaseUrl, redisUrl: "", redisPrefix: "" });
      const secure = `${postgres.url()}?sslmode=verify-full&sslrootcert=${certificates.ca.certFile}`;

      const replica = await start(secure);
      const reply = await replica.client.scoring
        .ingest({ observations: normalSet("e1", Date.now()) })
        .finally(replica.stop);
      expect(reply.accepted).toBe(7);
      await expect(start(secure.replace(certificates.ca.certFile, strangers.ca.certFile))).rejects.toThrow(
        /certificate/,
      );
      await expect(start(secure.replace(/:[\w-]+@/, ":wrong@"))).rejects.toThrow(
        /password authentication failed/,
      );
    },
  );
});
