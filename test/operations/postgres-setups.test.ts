import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { PostgresServer } from "../../drill/stage/postgres.js";
import { TcpProxy } from "../../drill/stage/proxy.js";
import { LOOPBACK, Stage } from "../../drill/stage/stage.js";
import { examinePostgres } from "../../src/cli/doctor/postgres.js";
import { postgresAccount } from "../../src/local/postgres-account.js";
import { findPostgres } from "../../src/local/programs.js";
import { PostgresHosts } from "../../src/postgres/connect.js";
import { checkPostgres } from "../../src/postgres/requirements.js";
import { scratchFolder, wardwatch } from "../cli/run.js";
import { expectUnavailable, sql } from "../failures/fixtures.js";
import { eventually } from "../support/listener.js";
import { normalSet } from "../support/readings.js";
import { loadDump } from "../upgrade/format-1.js";
import { expectRefusal, expectToWork, serveOn } from "./fixtures.js";

const PGBOUNCER = [...(process.env.PATH?.split(":") ?? []), "/usr/sbin"]
  .map((folder) => join(folder, "pgbouncer"))
  .find(existsSync);

const WITHOUT_REPLICA_IDENTITY = `
  SELECT relname FROM pg_class c WHERE relkind IN ('r', 'p') AND relnamespace = 'public'::regnamespace
    AND relreplident <> 'f' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)`;

describe.skipIf(!findPostgres())("PostgreSQL, as hospitals run it", () => {
  let stage: Stage;
  let postgres: PostgresServer;
  let databases = 0;

  beforeAll(async () => {
    stage = new Stage();
    postgres = await PostgresServer.create(stage);
    await postgres.start({ wal_level: "logical", fsync: "off" });
  });
  afterAll(() => stage.close());

  /** A database, and an ordinary role of the same name. `admin` runs SQL there as a superuser. */
  async function newDatabase(options = "OWNER NAME") {
    const name = `ward${++databases}`;
    await postgres.query(`CREATE ROLE ${name} LOGIN PASSWORD 'secret'`);
    await postgres.query(`CREATE DATABASE ${name} TEMPLATE template0 ${options.replace("NAME", name)}`);
    const admin = (text: string) => sql(postgres.url().replace(/postgres$/, name), text);
    const urlAt = (...ports: number[]) =>
      `postgresql://${name}:secret@${ports.map((port) => `${LOOPBACK}:${port}`).join(",")}/${name}`;
    return { name, admin, urlAt, url: urlAt(postgres.port) };
  }

  const expectRefused = async (url: string, advice: RegExp) =>
    expectRefusal(await examinePostgres(url), () => serveOn(url), advice);

  async function command(url: string, ...args: string[]) {
    vi.stubEnv("DATABASE_URL", url);
    const { status, stderr } = await wardwatch(...args).finally(() => vi.unstubAllEnvs());
    expect(status, stderr).toBe(0);
  }

  test.each(["LATIN1", "WIN1252"])("a database in %s is refused, and left empty", async (encoding) => {
    const { url, admin } = await newDatabase(`OWNER NAME ENCODING '${encoding}'`);
    await expectRefused(url, /ENCODING 'UTF8'/);
    expect(await admin("SELECT FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
  });

  test("no format, time zone, isolation level or time limit of the role changes an answer", async () => {
    const { name, url, admin } = await newDatabase("OWNER NAME ENCODING 'SQL_ASCII'");
    const settings = [
      "datestyle = 'SQL, DMY'",
      "timezone = 'Pacific/Chatham'",
      "intervalstyle = iso_8601",
      "extra_float_digits = -10",
      "bytea_output = escape",
      "client_encoding = LATIN1",
      "standard_conforming_strings = off",
      "array_nulls = off",
      "default_transaction_isolation = serializable",
      "idle_session_timeout = '2s'",
    ];
    await admin(settings.map((setting) => `ALTER ROLE ${name} SET ${setting}`).join(";"));
    await expectToWork(await serveOn(url));
    await command(url, "backtest");
  });

  test("a publication of all tables works, on what 0.1.0 made and on new partitions", async () => {
    const { url, admin } = await newDatabase();
    await loadDump(url);
    await admin("CREATE PUBLICATION everything FOR ALL TABLES");
    expect(await admin(WITHOUT_REPLICA_IDENTITY)).not.toEqual([]);
    await expectToWork(await serveOn(url));
    await admin("SELECT make_samples_partition('2100-01-01')");
    expect(await admin(WITHOUT_REPLICA_IDENTITY)).toEqual([]);
  });

  test("a role needs only a schema of its own, and leaves another program's tables alone", async () => {
    const { name, url, admin } = await newDatabase("");
    await admin(`
      REVOKE CREATE ON SCHEMA public FROM PUBLIC; REVOKE TEMPORARY ON DATABASE ${name} FROM PUBLIC;
      CREATE TABLE public.migrations AS SELECT 'theirs' AS name`);
    await expectRefused(url, new RegExp(`GRANT CREATE ON SCHEMA public TO ${name}`));
    await admin("REVOKE USAGE ON SCHEMA public FROM PUBLIC");
    await expectRefused(url, /search_path/);

    await admin(`CREATE SCHEMA AUTHORIZATION ${name}`);
    const replica = await serveOn(url);
    await expectToWork(replica);
    expect((await examinePostgres(url)).find(({ check }) => check === "migrations")?.status).toBe("ok");
    await replica.stop();
    const file = join(scratchFolder(), "backup");
    await command(url, "backup", file);
    await command(url, "restore", file, "--replace");
    expect(await admin(`SELECT FROM ${name}.encounters`)).toHaveLength(41);
    expect(await admin("TABLE public.migrations")).toEqual([{ name: "theirs" }]);
  });

  test("tables stay where they are when the role gains a schema, and a role that does not own them is refused", async () => {
    const { name, url, admin } = await newDatabase();
    await (await serveOn(url)).stop();
    await admin(`CREATE SCHEMA AUTHORIZATION ${name}`);
    await expectToWork(await serveOn(url));
    expect(await admin(`SELECT FROM pg_tables WHERE schemaname = '${name}'`)).toEqual([]);
    const other = await newDatabase();
    await expectRefused(url.replace(name, other.name), new RegExp(`GRANT ${name} TO ${other.name}`));
  });

  test.skipIf(!PGBOUNCER)("PgBouncer works in session mode, and is refused in any other", async () => {
    const { name, urlAt } = await newDatabase();
    async function behindPgBouncer(...settings: string[]) {
      const port = await stage.freePort();
      const file = postgres.giveFile(
        `pgbouncer-${port}`,
        [
          ...["[databases]", `${name} = host=${LOOPBACK} port=${postgres.port}`, "[pgbouncer]"],
          ...[`listen_addr = ${LOOPBACK}`, `listen_port = ${port}`, "unix_socket_dir ="],
          ...[
            "auth_type = scram-sha-256",
            `auth_file = ${postgres.giveFile("users", `"${name}" "secret"\n`)}`,
          ],
          ...settings,
        ].join("\n"),
      );
      const actor = stage.start("pgbouncer", [PGBOUNCER!, file], { ...postgresAccount() });
      onTestFinished(async () => void (await actor.stop()));
      // This also leaves several server connections for the pooler to choose among.
      const several = () => Promise.all([1, 2, 3].map(() => sql(urlAt(port), "SELECT pg_sleep(0.05)")));
      await eventually(several).toHaveLength(3);
      return urlAt(port);
    }
    for (const settings of [
      ["pool_mode = transaction"],
      ["pool_mode = transaction", "server_round_robin = 1"],
    ])
      await expectRefused(await behindPgBouncer(...settings), /pool_mode = session/);
    await expectToWork(await serveOn(await behindPgBouncer("pool_mode = session", "default_pool_size = 6")));

    const full = new PostgresHosts(await behindPgBouncer("pool_mode = session", "default_pool_size = 3"));
    const sessions = await Promise.all([1, 2, 3].map(() => full.connect()));
    const impatient = { connect: () => full.connect({ timeoutMs: 300 }) };
    await eventually(() => checkPostgres(impatient)).toMatchObject([
      { status: "fail", change: expect.stringContaining("default_pool_size") },
    ]);
    await Promise.all(sessions.map(({ client }) => client.end()));
  });

  test("of several hosts the primary is found, and found again after a failover", async () => {
    const { urlAt } = await newDatabase();
    const standby = await postgres.copy();
    await standby.start({ wal_level: "logical", fsync: "off" });
    onTestFinished(() => standby.destroy());
    const primary = await TcpProxy.to({ host: LOOPBACK, port: postgres.port });
    onTestFinished(() => primary.close());
    const closed = await stage.freePort();
    await expectRefused(urlAt(standby.port), /at the primary/);
    await expect(serveOn(urlAt(closed, standby.port))).rejects.toThrow(
      /no host takes writes.*ECONNREFUSED.*read-only/,
    );

    const url = `${urlAt(closed, standby.port, primary.port)}?target_session_attrs=read-write`;
    const replica = await serveOn(url);
    await replica.client.scoring.ingest({ observations: normalSet("before", Date.now()) });
    await command(url, "backup", join(scratchFolder(), "backup"));
    const { lsn } = (await postgres.query<{ lsn: string }>("SELECT pg_current_wal_lsn() AS lsn"))[0]!;
    await eventually(() => standby.query(`SELECT WHERE pg_last_wal_replay_lsn() >= '${lsn}'`)).toHaveLength(
      1,
    );
    primary.cut();
    await eventually(() => replica.engine.availability.degraded).toBe(true);
    await standby.query("SELECT pg_promote()");
    await eventually(() => replica.engine.availability.degraded).toBe(false);
    const { duplicates } = await replica.client.scoring.ingest({
      observations: normalSet("after", Date.now()),
    });
    expect(duplicates).toBe(0);
    expect(await sql(urlAt(standby.port), "SELECT id FROM encounters ORDER BY id")).toEqual([
      { id: "after" },
      { id: "before" },
    ]);
  });

  test("with no room for another connection, a replica keeps those that it has and serves on them", async () => {
    const { name, url, admin } = await newDatabase();
    const replica = await serveOn(`${url}?application_name=${name}`);
    await expectToWork(replica, "plenty");
    const processes = async () =>
      (await admin(`SELECT pid FROM pg_stat_activity WHERE application_name = '${name}'`)).map(
        ({ pid }) => pid,
      );
    await admin(`ALTER ROLE ${name} CONNECTION LIMIT 20`);
    expect((await examinePostgres(url)).find(({ check }) => check === "connections")).toMatchObject({
      status: "warn",
      change: expect.stringContaining("CONNECTION LIMIT"),
    });
    // This gives the same error as max_connections, and no connection that is lost can be had again.
    await admin(`ALTER ROLE ${name} CONNECTION LIMIT 0`);
    await expectRefused(url, /max_connections.*up to 17/);
    const before = await processes();
    expect(before.length).toBeLessThanOrEqual(17);

    await admin(`
      CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END $$;
      CREATE TRIGGER hang_up BEFORE INSERT ON encounters FOR EACH ROW WHEN (NEW.id = 'fatal') EXECUTE FUNCTION hang_up()`);
    await expectUnavailable(replica, { observations: normalSet("fatal", Date.now()) });
    await eventually(() => replica.engine.availability.degraded).toBe(false);
    await expectToWork(replica, "fewer");
    const [, ...allButOne] = await processes();
    expect(allButOne).toHaveLength(before.length - 2);

    await admin(`SELECT pg_terminate_backend(pid, 10000) FROM unnest(ARRAY[${allButOne}]) pid`);
    await eventually(() =>
      replica.client.scoring.ingest({ observations: normalSet("e1", Date.now()) }),
    ).toBeDefined();
    await expectToWork(replica, "last");
    expect(replica.lines.filter((line) => line.includes("cannot open another connection"))).toHaveLength(1);
  });
});
