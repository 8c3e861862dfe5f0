import { type Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { signal } from "@preact/signals";
import { AccessService } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { EncounterService } from "../../gen/ts/wardwatch/v1/encounter_service_pb.js";
import { PolicyService } from "../../gen/ts/wardwatch/v1/policy_service_pb.js";
import { RotaService } from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { ScoringService } from "../../gen/ts/wardwatch/v1/scoring_service_pb.js";
import { SECOND_MS } from "../../src/clinical/time.js";

const CREDENTIAL_KEY = "wardwatch.credential";
const CALL_TIMEOUT_MS = 15 * SECOND_MS;

/** An API key or a JWT, or "" for none. */
export const credential = signal(
  sessionStorage.getItem(CREDENTIAL_KEY) ?? localStorage.getItem(CREDENTIAL_KEY) ?? "",
);

/** It lasts as long as the tab, unless it is to be kept on this screen. */
export function setCredential(secret: string, keep = false): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(CREDENTIAL_KEY);
  if (secret) (keep ? localStorage : sessionStorage).setItem(CREDENTIAL_KEY, secret);
  credential.value = secret;
}

/** Forgets one key, and leaves any other. */
export function forgetCredential(secret: string): void {
  for (const storage of [sessionStorage, localStorage])
    if (storage.getItem(CREDENTIAL_KEY) === secret) storage.removeItem(CREDENTIAL_KEY);
  if (credential.peek() === secret) credential.value = "";
}

const authorize: Interceptor = (next) => (request) => {
  const secret = credential.peek();
  if (secret && !request.header.has("authorization")) request.header.set("authorization", `Bearer ${secret}`);
  return next(request);
};

// Relative to the page, so that a proxy can serve both under a path.
const baseUrl = new URL(".", location.href).href;
const options = { baseUrl, useBinaryFormat: true, interceptors: [authorize] };
const calls = createConnectTransport({ ...options, defaultTimeoutMs: CALL_TIMEOUT_MS });
const streams = createConnectTransport(options);

export const access = createClient(AccessService, calls);
export const encounters = createClient(EncounterService, calls);
export const policy = createClient(PolicyService, calls);
export const rota = createClient(RotaService, calls);
export const scoring = createClient(ScoringService, calls);
export const { watchBoard } = createClient(EncounterService, streams);
export const { subscribeAlerts } = createClient(ScoringService, streams);

export function hasCode(error: unknown, ...codes: Code[]): boolean {
  return codes.includes(ConnectError.from(error).code);
}
