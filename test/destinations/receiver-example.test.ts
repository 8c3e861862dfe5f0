import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Role } from "../../src/client/index.js";
import { ADMIN_KEY } from "../access/fixtures.js";
import { wardwatch } from "../cli/run.js";
import { eventually } from "../support/listener.js";
import { WEBHOOK_SECRET } from "../support/webhook-receiver.js";
import { startPagingHospital, startWebhooks, type Webhooks } from "./fixtures.js";

const EXAMPLE = fileURLToPath(new URL("../../examples/receiver/main.mjs", import.meta.url));

let webhooks: Webhooks;
let hospital: Awaited<ReturnType<typeof startPagingHospital>>;
let port: number;

const command = (...args: string[]) =>
  wardwatch(...args, "--address", hospital.first.address, "--token", ADMIN_KEY);
const putOnDuty = (id: string, name: string, level: string, ward: string) =>
  command(
    "rota",
    "add",
    id,
    "--name",
    name,
    "--level",
    level,
    "--ward",
    ward,
    "--from",
    "1h ago",
    "--until",
    "in 8h",
  );

beforeAll(async () => {
  webhooks = await startWebhooks();
  const free = createServer().listen(0, "127.0.0.1");
  await once(free, "listening");
  port = (free.address() as { port: number }).port;
  const destinations = {
    example: { url: `http://127.0.0.1:${port}/hook`, wards: ["7b"] },
    pager: { wards: ["north", "south"], fallback: "switchboard" },
    switchboard: { fallback_only: true },
    outreach: { wards: ["east"], min_level: "rapid-response" },
  };
  const deliveryTimings = { tickMs: 20, failingAfterMs: 120_000 };
  hospital = await startPagingHospital(webhooks, destinations, { adminKey: ADMIN_KEY, deliveryTimings });
  free.close();
});

afterAll(() => hospital.stop().then(webhooks.close));

test("the doctor on duty is paged through the example receiver, answers there, and the timeline shows it", async () => {
  const { secret } = await hospital.client.access.createKey({ name: "phones", roles: [Role.PAGER] });
  const env = {
    PAGER_SECRET: WEBHOOK_SECRET,
    PAGER_KEY: secret,
    PORT: String(port),
    WARDWATCH_URL: hospital.first.url,
  };
  const receiver = spawn(process.execPath, [EXAMPLE], { env, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void receiver.kill());
  let printed = "";
  receiver.stdout.on("data", (text) => {
    printed += text;
  });
  await eventually(() => printed).toContain("Listening");
  expect((await fetch(`http://127.0.0.1:${port}/hook`, { method: "POST", body: "{}" })).status).toBe(401);

  await putOnDuty("aokafor", "Dr Ada Okafor", "doctor", "7b");
  await hospital.report("e", "7b");
  await eventually(() => printed).toMatch(/PAGE .*Potassium 7.*\n {2}for Dr Ada Okafor .*\n/);
  await eventually(() => hospital.deliveries("e")).toHaveLength(1);
  const [link] = /http\S+/.exec(printed) ?? [];
  for (const answer of ["accept", "acknowledge"])
    expect((await fetch(`${link}/${answer}`, { method: "POST" })).status).toBe(200);
  await eventually(() => printed).toMatch(/accepted \(Dr Ada Okafor\).*\nacknowledged \(Dr Ada Okafor\)/);
  const { stdout } = await command("timeline", "e");
  for (const line of [
    "to Dr Ada Okafor",
    "example took version 1",
    "acknowledge by Dr Ada Okafor through phones",
  ])
    expect(stdout).toContain(line);
});

test("a page that nobody is on duty for goes to the fallback too, and one that has a recipient does not", async () => {
  await putOnDuty("d1", "Dr Dev Example", "doctor", "south");
  await putOnDuty("n1", "Nia Example", "nurse", "north");
  await hospital.report("staffed", "south");
  await eventually(() => webhooks.took("pager")).toEqual(["staffed raised!"]);
  await hospital.report("alone", "north");
  await eventually(() => hospital.deliveries("alone")).toHaveLength(2);
  expect(webhooks.tried("switchboard")).toMatchObject([
    { event: { alert: { encounterId: "alone" } }, recipients: [{ personId: "n1", name: "Nia Example" }] },
  ]);
});

test("a nurse who comes on duty is paged without waking the rapid response team's destination", async () => {
  await putOnDuty("r1", "Rex Example", "rapid-response", "east");
  await hospital.report("handed", "east");
  await putOnDuty("n2", "Ned Example", "nurse", "east");
  const { client } = hospital;
  await eventually(async () =>
    (await client.scoring.listAlerts({ wardIds: ["east"] })).alerts[0]?.recipients.map(
      ({ personId }) => personId,
    ),
  ).toEqual(["r1", "n2"]);
  await putOnDuty("r2", "Ria Example", "rapid-response", "east");
  await eventually(() =>
    webhooks.tried("outreach").map(({ recipients }) => recipients.map(({ personId }) => personId)),
  ).toEqual([["r1"], ["r2"]]);
});
