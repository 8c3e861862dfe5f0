import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { fromJson, type JsonValue } from "@bufbuild/protobuf";
import { Webhook } from "standardwebhooks";
import { type AlertEvent, AlertEventSchema } from "../../gen/ts/wardwatch/v1/alert_pb.js";

export const WEBHOOK_SECRET = `whsec_${Buffer.from("a secret that is only for tests!").toString("base64")}`;

export interface WebhookCall {
  readonly path: string;
  readonly id: string;
  readonly event: AlertEvent;
  readonly recipients: unknown[];
  readonly patientName?: string;
  readonly test?: boolean;
}

/** A receiver on loopback. It answers 401 unless the `standardwebhooks` package accepts the signature. */
export async function startWebhookReceiver(onCall: (call: WebhookCall, response: ServerResponse) => void) {
  const webhook = new Webhook(WEBHOOK_SECRET);
  const server = createServer(async (request, response) => {
    const headers = request.headers as Record<string, string>;
    const body = await text(request)
      .then((json) => webhook.verify(json, headers) as Omit<WebhookCall, "event"> & { event: JsonValue })
      .catch(() => undefined);
    if (body === undefined) return void response.writeHead(401).end();
    const event = fromJson(AlertEventSchema, body.event);
    onCall({ ...body, event, path: request.url?.slice(1) ?? "", id: headers["webhook-id"] ?? "" }, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${port}`,
    reopen: () => once(server.listen(port, "127.0.0.1"), "listening"),
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
