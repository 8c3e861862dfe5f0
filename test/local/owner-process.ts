// Stands where the service does, for tests that need another user or a process to kill.
// Usage: owner-process.ts DATA_DIR [USER]
import pg from "pg";
import { pino } from "pino";
import { startPrivateServers } from "../../src/local/private-servers.js";

const [dataDir, user] = process.argv.slice(2);
if (user) {
  process.setgroups!([]);
  process.setgid!(65534);
  process.setuid!(user);
}
const { stop, databaseUrl, redisUrl } = await startPrivateServers({
  dataDir: dataDir!,
  log: pino({ level: "silent" }),
});
const client = new pg.Client({ connectionString: databaseUrl });
await client.connect();
process.once("SIGINT", async () => {
  await client.query("INSERT INTO notes VALUES ('drained')");
  await client.end();
  await stop();
});
console.log(JSON.stringify({ databaseUrl, redisUrl }));
