/** Each receiver listens on loopback, and shares no code with the senders. */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import net, { type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import tls from "node:tls";
import { Hl7Message } from "@medplum/core";
import { vi } from "vitest";
import { parse, stringify } from "yaml";

export const ROUTING_KEY = "0123456789abcdef0123456789abcdef";
export const hasAlertmanager = spawnSync("prometheus-alertmanager", ["--version"]).status === 0;
const PYTHON = "/usr/bin/python3";
export const hasPythonHl7 = spawnSync(PYTHON, ["-c", "import hl7"]).status === 0;

async function listen(server: net.Server) {
  const sockets = new Set<net.Socket>();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const stop = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port, url: `http://127.0.0.1:${port}`, sockets, stop };
}

/** It behaves as the documentation of Events API v2 says. Only a trigger that opens an incident pages. */
export async function startPagerDuty() {
  const incidents: { key: string; status: string; payload: any }[] = [];
  const calls: any[] = [];
  const faults = { statusFor: (_event: any): number | undefined => undefined };

  function take({ routing_key, event_action, dedup_key: key, payload }: any) {
    if (routing_key !== ROUTING_KEY || !key || key.length > 255) return 400;
    const open = incidents.find((incident) => incident.key === key && incident.status !== "resolved");
    if (event_action === "trigger") {
      const isSound =
        payload?.summary?.length <= 1024 &&
        payload.source &&
        ["critical", "error", "warning", "info"].includes(payload.severity);
      if (!isSound) return 400;
      if (!open) incidents.push({ key, status: "triggered", payload });
    } else if (!["acknowledge", "resolve"].includes(event_action)) return 400;
    else if (open) open.status = `${event_action}d`;
    return 202;
  }

  const server = await listen(
    http.createServer(async (request, reply) => {
      const event = await json(request);
      calls.push(event);
      // No test lasts a minute, so every call counts towards the limit.
      reply.writeHead(faults.statusFor(event) ?? (calls.length > 120 ? 429 : take(event))).end("{}");
    }),
  );
  const statuses = () => incidents.map(({ status }) => status);
  return { ...server, url: `${server.url}/v2/enqueue`, incidents, statuses, calls, faults };
}

/** It stands for a proxy in front of Alertmanager, which lets in only the given header, and has no alerts. */
export async function startGuardedAlertmanager(authorization: string) {
  const admitted: (string | undefined)[] = [];
  const server = await listen(
    http.createServer((request, reply) => {
      if (request.headers.authorization !== authorization) return void reply.writeHead(401).end();
      admitted.push(request.method);
      reply.end("[]");
    }),
  );
  return { ...server, admitted };
}

/** Debian's Alertmanager, with the route that the docs give, and a webhook that collects its notifications. */
export async function startAlertmanager() {
  const notifications: any[] = [];
  const pagers = await listen(
    http.createServer(async (request, reply) => {
      notifications.push(await json(request));
      reply.end();
    }),
  );
  const docs = readFileSync(new URL("../../../docs/destination-kinds.md", import.meta.url), "utf8");
  const folder = mkdtempSync(join(tmpdir(), "wardwatch-alertmanager-"));
  const config = {
    global: { resolve_timeout: "1s" },
    route: { receiver: "nobody", routes: parse(/```yaml\n(- matchers.*?)```/s.exec(docs)![1]) },
    receivers: [{ name: "nobody" }, { name: "ward-pagers", webhook_configs: [{ url: pagers.url }] }],
  };
  writeFileSync(join(folder, "config.yml"), stringify(config));
  const child = spawn("prometheus-alertmanager", [
    `--config.file=${join(folder, "config.yml")}`,
    `--storage.path=${folder}`,
    "--web.listen-address=127.0.0.1:0",
    "--cluster.listen-address=",
  ]);
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  const address = () => /Listening on" address=(127\.0\.0\.1:[1-9]\d*)/.exec(log)?.[1];
  await vi.waitUntil(address, { timeout: 60_000, interval: 10 });
  const url = `http://${address()}`;
  return {
    url,
    async firing(alertId: string) {
      const alerts = (await (await fetch(`${url}/api/v2/alerts`)).json()) as any[];
      return alerts.filter(({ labels }) => labels.alert_id === alertId);
    },
    notified: (alertId: string) =>
      notifications.filter(({ groupLabels }) => groupLabels.alert_id === alertId),
    async stop() {
      child.kill();
      await once(child, "exit");
      pagers.stop();
      rmSync(folder, { recursive: true });
    },
  };
}

export const acknowledgement = (code: string, id: string) =>
  `\x0bMSH|^~\\&|||||20240101000000||ACK|A1|P|2.6\rMSA|${code}|${id}\r\x1c\r`;

/** It accepts every message, unless a test gives it another way to answer. */
export async function startMllpReceiver(secure?: tls.TlsOptions) {
  const received: Buffer[] = [];
  const behaviour = {
    answer: (socket: net.Socket, id: string): unknown => socket.write(acknowledgement("AA", id)),
  };
  function serve(socket: net.Socket) {
    let pending = "";
    socket.on("error", () => {});
    socket.setEncoding("latin1").on("data", (chunk) => {
      const frames = (pending + chunk).split("\x1c\r");
      pending = frames.pop()!;
      for (const frame of frames) {
        received.push(Buffer.from(frame.slice(1), "latin1"));
        behaviour.answer(socket, frame.split("|")[9]);
      }
    });
  }
  const server = await listen(secure ? tls.createServer(secure, serve) : net.createServer(serve));
  const messages = () => received.map((bytes) => Hl7Message.parse(bytes.toString()));
  return { ...server, received, messages, behaviour };
}

/** Medplum's parser gives a field of each segment of that name. */
export const fields = (message: Hl7Message, name: string, position: number) =>
  message.getAllSegments(name).map((segment) => segment.getField(position)?.toString() ?? "");

/** python-hl7 gives the unescaped text at each place, such as PID.F5.R1.C1. */
export function readWithPython(message: Buffer, places: string[]): string[] {
  const script = `import hl7, json, sys
message = hl7.parse(sys.stdin.buffer.read(), encoding="utf-8")
print(json.dumps([message[place] for place in sys.argv[1:]]))`;
  return JSON.parse(execFileSync(PYTHON, ["-c", script, ...places], { input: message, encoding: "utf8" }));
}
