import { spawnSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:https";
import { text as readText } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import { fileURLToPath } from "node:url";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { Escalation, Role } from "../../src/client/index.js";
import type { ServiceOptions } from "../../src/service/start.js";
import { ADMIN_KEY } from "../access/fixtures.js";
import { PUBLIC_URL } from "../access/visitor.js";
import { startWebhooks } from "../destinations/fixtures.js";
import { startFragileHospital } from "../failures/fixtures.js";
import { applyPolicy } from "../feeds/fixtures.js";
import { adt, mllp } from "../integrations/fixtures.js";
import { createCertificates } from "../support/certificates.js";
import { startIdentityProvider } from "../support/identity-provider.js";
import { eventually, listenTo } from "../support/listener.js";
import { MINUTE, normalSet, readings } from "../support/readings.js";
import { type Hospital, type Replica, startHospital } from "../support/service.js";

const pathOf = (relative: string) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
const RULES = pathOf("deploy/prometheus-rules.yml");
const RULE_TESTS = pathOf("deploy/prometheus-rules.test.yml");
const rules: { alert: string; expr: string }[] = parse(readFileSync(RULES, "utf8")).groups[0].rules;
const hasPromtool = spawnSync("promtool", ["--version"]).status === 0;

async function open(options: Partial<ServiceOptions> = {}) {
  const hospital = await startHospital(options);
  onTestFinished(() => hospital.stop());
  return hospital;
}

async function textOf({ url }: Replica) {
  return (await fetch(`${url}/metrics`)).text();
}

/** A replica with TLS, MLLP and hospital sign-in, each of which has metrics of its own. */
async function addFullReplica(hospital: Hospital) {
  const { ca, server, remove } = createCertificates();
  const provider = await startIdentityProvider([PUBLIC_URL]);
  onTestFinished(remove);
  onTestFinished(provider.stop);
  const webhooks = await startWebhooks();
  onTestFinished(webhooks.close);
  const replica = await hospital.addReplica({
    destinations: webhooks.destinations({ pager: {} }),
    adminKey: ADMIN_KEY,
    tls: server,
    mllp: { port: 0, allowedSenders: ["127.0.0.1"] },
    signIn: provider.settingsFor(PUBLIC_URL),
  });
  async function text() {
    const headers = { authorization: `Bearer ${ADMIN_KEY}` };
    const [reply] = await once(
      get(`https://127.0.0.1:${replica.httpPort}/metrics`, { ca: ca.cert, headers }),
      "response",
    );
    return readText(reply);
  }
  const connect = (port: number) => connectTls({ host: "127.0.0.1", port, ca: ca.cert });
  return { replica, text, connect, certificate: new X509Certificate(server.cert) };
}

/** By series, without the product's prefix. */
async function scrape(replica: Replica) {
  const lines = (await textOf(replica)).matchAll(/^wardwatch_(.+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, series, value]) => [series, Number(value)]));
}

test("counts what one replica takes in, and names no patient", async () => {
  const { first, client, clock, addReplica } = await open();
  const other = await addReplica();
  await client.encounters.admitEncounter({ encounterId: "secret-1", wardId: "secret-ward" });
  const observations = normalSet("secret-1", clock());
  await client.ingest({ observations });
  await client.ingest({ observations: [observations[0]!, ...readings("secret-1", clock(), { secret: 1 })] });
  await expect(client.scoring.getScores({ encounterId: "secret-2" })).rejects.toThrow();
  await fetch(`${first.url}/secret-3`);
  await other.client.scoring.getScores({ encounterId: "secret-1" });

  await scrape(first);
  const metrics = await scrape(first);
  expect(metrics).toMatchObject({
    'ingested_items_total{outcome="accepted"}': 7,
    'ingested_items_total{outcome="duplicate"}': 1,
    'rejected_items_total{reason="unknown-code"}': 1,
    'rejected_items_total{reason="wrong-unit"}': 0,
    'calls_total{method="ScoringService/Ingest",code="ok"}': 2,
    'calls_total{method="ScoringService/GetScores",code="not_found"}': 1,
    degraded: 0,
  });
  expect(metrics.commit_seconds_count).toBeGreaterThanOrEqual(2);
  const others = await scrape(other);
  expect(others['ingested_items_total{outcome="accepted"}']).toBe(0);
  expect(
    others['state_reads_total{source="redis"}']! + others['state_reads_total{source="postgres"}']!,
  ).toBeGreaterThan(0);
  expect(await textOf(first)).not.toContain("secret");
  expect(await textOf(other)).toMatch(/^process_cpu_seconds_total \d/m);
});

test("counts a race between replicas as a conflict", async () => {
  const { first, clock, addReplica } = await open();
  const other = await addReplica();
  for (const [index, { client }] of [first, other, first].entries())
    await client.ingest({ observations: readings("E1", clock() + index * MINUTE, { HEART_RATE: 70 }) });
  expect((await scrape(first)).commit_conflicts_total).toBeGreaterThan(0);
});

test("follows an alert from being raised to being acknowledged", async () => {
  const { first, client, clock, advance } = await open();
  await client.encounters.admitEncounter({ encounterId: "E1", wardId: "north" });
  await client.scoring.raiseConcern({ encounterId: "E1", reason: "Grey" });
  await advance(2 * MINUTE);
  expect(await scrape(first)).toMatchObject({
    'alerts_raised_total{family="concern",severity="warning"}': 1,
    'notifications_total{family="concern",severity="warning"}': 1,
    'pages_total{level="nurse",reason="new"}': 1,
    'pages_total{level="doctor",reason="worse"}': 0,
    'open_alerts{severity="warning"}': 1,
    'open_alerts{severity="critical"}': 0,
    'unacknowledged_alerts{severity="warning"}': 1,
    'longest_wait_seconds{severity="warning"}': 120,
    uncovered_alerts: 1,
    subscribers: 0,
  });

  const listener = await listenTo(client);
  const alertId = listener.snapshot()[0]!.id;
  await client.acknowledge({ alertId, version: 1 });
  await client.acknowledge({ alertId, version: 2, suppressFor: { seconds: 0n } });
  await eventually(() => listener.events().length).toBe(2);
  await eventually(() => scrape(first)).toMatchObject({
    'acknowledge_seconds_count{severity="warning"}': 1,
    'acknowledge_seconds_sum{severity="warning"}': 120,
    'suppressions_total{family="concern"}': 1,
    'open_alerts{severity="warning"}': 1,
    'unacknowledged_alerts{severity="warning"}': 0,
    'longest_wait_seconds{severity="warning"}': 0,
    delivery_seconds_count: 2,
    uncovered_alerts: 0,
    subscribers: 1,
    subscriber_lag_events: 0,
  });

  await client.ingest({ observations: readings("E1", clock(), { SPO2: 70 }) });
  expect((await scrape(first))['alerts_raised_total{family="threshold",severity="critical"}']).toBe(1);
});

test("still answers without PostgreSQL or Redis, and says so", async () => {
  const { a, redis, clock, losePostgres } = await startFragileHospital();
  await eventually(() => scrape(a)).toMatchObject({ degraded: 0, redis_reachable: 1, provisional_alerts: 0 });
  redis.cut();
  await losePostgres();
  const observations = readings("E1", clock(), { SPO2: 70 });
  await expect(a.client.scoring.ingest({ observations })).rejects.toThrow("unavailable");
  await eventually(() => scrape(a)).toMatchObject({ degraded: 1, redis_reachable: 0, provisional_alerts: 1 });
});

test("needs the read role for every ward", async () => {
  const { first, client } = await open({ adminKey: "k".repeat(32) });
  const statusFor = async (name: string, role: Role, wardIds: string[] = []) => {
    const { secret } = await client.access.createKey({ name, roles: [role], wardIds });
    return (await fetch(`${first.url}/metrics`, { headers: { authorization: `Bearer ${secret}` } })).status;
  };
  expect((await fetch(`${first.url}/metrics`)).status).toBe(401);
  expect(await statusFor("sender", Role.INGEST)).toBe(403);
  expect(await statusFor("one-ward", Role.READ, ["north"])).toBe(403);
  expect(await statusFor("prometheus", Role.READ)).toBe(200);
});

test("tells of the build, the certificate's expiry and MLLP", async () => {
  const hospital = await open();
  const { replica, text, connect, certificate } = await addFullReplica(hospital);
  const sender = await mllp(replica, connect);
  await sender.send(adt("A01", hospital.clock(), { visit: "v1", place: "north^^1" }));
  await sender.send("not a message");
  const withoutTls = await mllp(replica);
  await withoutTls.send("not a handshake");
  await eventually(async () => (await text()).split("\n")).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^wardwatch_build_info\{version="[\d.]+",release="[\d.]+"\} 1$/),
      `wardwatch_certificate_expiry_timestamp_seconds ${Date.parse(certificate.validTo) / 1000}`,
      "wardwatch_mllp_connections 1",
      'wardwatch_mllp_messages_total{outcome="accepted"} 1',
      'wardwatch_mllp_messages_total{outcome="do-not-resend"} 1',
      'wardwatch_mllp_dropped_connections_total{reason="tls"} 1',
      "wardwatch_identity_provider_up 1",
    ]),
  );
});

describe("the alerting rules", () => {
  test("select only series that are exported, and the docs list every metric", async () => {
    const hospital = await open();
    const { first } = hospital;
    await applyPolicy(hospital, "feeds: { LAB@ELM: { expect_within: 10m } }");
    const [startsAt, endsAt] = [0, MINUTE].map((afterMs) => timestampFromMs(hospital.clock() + afterMs));
    const shift = { personId: "a", level: Escalation.NURSE, wardIds: ["7b"], startsAt, endsAt };
    await first.client.rota.setShifts({ shifts: [shift] });
    await hospital.advance(0);
    await textOf(first);
    const text = (await textOf(first)) + (await (await addFullReplica(hospital)).text());
    const selectors = rules.flatMap(({ expr }) => [...expr.matchAll(/(wardwatch_\w+)(?:\{(\w+="\w+")\})?/g)]);
    expect(selectors.length).toBeGreaterThan(10);
    for (const [, name, label] of selectors)
      expect(text).toMatch(new RegExp(`^${name}${label ? `\\{.*${label}` : "[ {]"}`, "m"));
    const docs = readFileSync(pathOf("docs/metrics.md"), "utf8");
    for (const [, name] of text.matchAll(/^# TYPE wardwatch_(\w+)/gm)) expect(docs).toContain(`\`${name}\``);
  });

  test("each have an entry in the runbook", () => {
    const entries = readFileSync(pathOf("docs/runbook.md"), "utf8").match(/(?<=^### )Wardwatch\w+$/gm);
    expect(entries?.sort()).toEqual(rules.map(({ alert }) => alert).sort());
  });

  test("each have a case that fires", () => {
    const cases: { alert_rule_test: { alertname: string; exp_alerts: unknown[] }[] }[] = parse(
      readFileSync(RULE_TESTS, "utf8"),
    ).tests;
    const firing = cases.flatMap((each) => each.alert_rule_test).filter((each) => each.exp_alerts.length > 0);
    expect(firing.map(({ alertname }) => alertname)).toEqual(rules.map(({ alert }) => alert));
  });

  test.skipIf(!hasPromtool).each([
    ["check", RULES],
    ["test", RULE_TESTS],
  ])("pass promtool %s rules", (verb, file) => {
    const { status, stdout, stderr } = spawnSync("promtool", [verb, "rules", file], { encoding: "utf8" });
    expect(status, stdout + stderr).toBe(0);
  });
});
