/** A webhook is signed as https://www.standardwebhooks.com says. */
import { createHmac } from "node:crypto";
import { create, type JsonObject, toJson } from "@bufbuild/protobuf";
import { z } from "zod";
import { AlertEventSchema } from "../../../gen/ts/wardwatch/v1/alert_pb.js";
import { toAlertEvent } from "../../api/messages/alert.js";
import { SECOND_MS } from "../../clinical/time.js";
import type { AlertKind, AlertMessage, AlertSender } from "../kind.js";
import { HTTP_SETTINGS, HttpEndpoint, requireHttps } from "../sending/http.js";
import { secretFrom } from "../sending/secret.js";

/** The standard's shortest key is 24 bytes, which is 32 characters of base64. */
const SECRET = /^(?:whsec_)?([A-Za-z0-9+/]{32,}={0,2})$/;
const NOT_A_SECRET =
  'its variable must hold whsec_ and at least 24 bytes in base64; make one with: echo "whsec_$(openssl rand -base64 32)"';

/** While a secret is being changed, the variable holds both, with a space between. */
function toKeys(secrets: string, context: z.RefinementCtx): Buffer[] {
  return secrets.split(/ +/).map((secret) => {
    const [, base64 = ""] = SECRET.exec(secret) ?? [];
    if (!base64) context.addIssue(NOT_A_SECRET);
    return Buffer.from(base64, "base64");
  });
}

function bodyOf({ event, provisional, patient, test }: AlertMessage): string {
  const json = toJson(
    AlertEventSchema,
    create(AlertEventSchema, toAlertEvent(event, provisional)),
  ) as JsonObject;
  return JSON.stringify({
    event: json,
    recipients: json.recipients ?? [],
    patientName: patient?.name,
    test: test || undefined,
  });
}

function openWebhook(url: URL, keys: readonly Buffer[]): AlertSender {
  const endpoint = new HttpEndpoint(url);
  return {
    send(message, signal) {
      const body = bodyOf(message);
      // The receiver compares this with its own clock, so it is the time of the attempt and not clinical time.
      const timestamp = String(Math.floor(Date.now() / SECOND_MS));
      const signed = `${message.id}.${timestamp}.${body}`;
      const signatures = keys.map((key) => `v1,${createHmac("sha256", key).update(signed).digest("base64")}`);
      const headers = {
        "webhook-id": message.id,
        "webhook-timestamp": timestamp,
        "webhook-signature": signatures.join(" "),
      };
      return endpoint.post(body, headers, signal);
    },
    check: (signal) => endpoint.check(signal),
    close: () => endpoint.close(),
  };
}

export const webhook: AlertKind = {
  name: "webhook",
  takes: "alerts",
  settings: (environment) =>
    z
      .strictObject({ ...HTTP_SETTINGS, secret_env: secretFrom(environment).transform(toKeys) })
      .superRefine(requireHttps)
      .transform(
        ({ url, secret_env }) =>
          () =>
            openWebhook(url, secret_env),
      ),
};
