// Runs one example through a proxy that cuts its connection just as it acknowledges, and checks the outcome.
// Usage: check-example.ts GRPC_PORT COMMAND...
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify, stripVTControlCharacters } from "node:util";
import { connect } from "../../src/client/index.js";
import { startProxy } from "./proxy.js";

const RUN_LIMIT_MS = 120_000;
const NOTE = "On my way";

const [port, command, ...args] = process.argv.slice(2);
assert(port && command, "usage: check-example.ts GRPC_PORT COMMAND...");
const proxy = await startProxy(Number(port));
const client = connect({ address: `127.0.0.1:${port}`, token: process.env.WARDWATCH_TOKEN });
try {
  proxy.cutAt("client", NOTE);
  const env = { ...process.env, WARDWATCH_ADDRESS: proxy.address };
  const run = await promisify(execFile)(command, args, { env, timeout: RUN_LIMIT_MS });
  // Maven writes a colour reset even in batch mode.
  const stdout = stripVTControlCharacters(run.stdout);
  process.stdout.write(stdout);

  assert.equal(proxy.cuts(), 1, "the connection was never cut");
  assert.match(stdout, /^RAISED: .*^connection lost.*^ACKNOWLEDGED: /ms, "it did not carry on after the cut");
  assert.equal(stdout.match(/^snapshot: /gm)?.length, 1, "it started again instead of resuming");
  const encounterId = /^sent a set for (\S+): NEWS2 5$/m.exec(stdout)?.[1];
  assert(encounterId, "its set did not score 5");
  const { observations } = await client.encounters.listObservations({ encounterId });
  assert.equal(observations.length, 5);
  const { alerts } = await client.scoring.listAlerts({ encounterId });
  assert.deepEqual(
    alerts.map((alert) => [alert.rule, alert.acknowledged?.reason]),
    [["news2", NOTE]],
  );
} finally {
  client.close();
  await proxy.close();
}
