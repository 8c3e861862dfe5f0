/** Handles FHIR's side of an HTTP exchange: media types, statuses, and errors as OperationOutcomes. */

import type { IncomingMessage, ServerResponse } from "node:http";
import type { ConnectError } from "@connectrpc/connect";
import { codeToHttpStatus } from "@connectrpc/connect/protocol-connect";
import type { Receipt } from "../../engine/feeds/feeds.js";
import { errorIssue, operationOutcome } from "../../formats/fhir/operation-outcome.js";
import type { RouteCall } from "../rpc.js";

const JSON_TYPE = /^application\/(?:fhir\+json|json\+fhir|json)\s*(?:;|$)/i;
export const XML_IS_NOT_READ = "XML is not read; send application/fhir+json";
const RETRY_AFTER_SECONDS = 1;
const ISSUE_TYPES: Readonly<Record<number, string>> = {
  400: "invalid",
  401: "login",
  403: "forbidden",
  404: "not-found",
  405: "not-supported",
  406: "not-supported",
  413: "too-long",
  415: "not-supported",
  429: "throttled",
  503: "transient",
};

export interface Reply {
  readonly status: number;
  readonly resource: object;
}

export interface FhirOutcome extends Reply {
  readonly receipt: Receipt;
}

/** This is for a refusal that has an HTTP status and no gRPC one. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function failure(status: number, message: string): Reply {
  return { status, resource: operationOutcome([errorIssue(ISSUE_TYPES[status] ?? "exception", message)]) };
}

export function sendReply(response: ServerResponse, { status, resource }: Reply): void {
  if (status === 401) response.setHeader("www-authenticate", "Bearer");
  if (status === 429 || status === 503) response.setHeader("retry-after", RETRY_AFTER_SECONDS);
  response.writeHead(status, { "content-type": "application/fhir+json; charset=utf-8" });
  response.end(JSON.stringify(resource));
}

export function sendFailure(
  response: ServerResponse,
  error: ConnectError,
  status = codeToHttpStatus(error.code),
): void {
  sendReply(response, failure(status, error.rawMessage));
}

export function queryOf({ url = "" }: IncomingMessage): URLSearchParams {
  return new URLSearchParams(url.includes("?") ? url.slice(url.indexOf("?")) : "");
}

export function requireAcceptsJson(request: IncomingMessage): void {
  const wanted = queryOf(request).get("_format") || request.headers.accept || "json";
  if (!/json|(?:\*|application)\/\*/i.test(wanted))
    throw new HttpRefusal(406, "only application/fhir+json is served, and not XML");
}

export async function readJsonBody(request: IncomingMessage, call: RouteCall): Promise<Buffer> {
  const type = request.headers["content-type"] ?? "";
  if (!JSON_TYPE.test(type))
    throw new HttpRefusal(
      415,
      `Content-Type: ${/xml/i.test(type) ? XML_IS_NOT_READ : "send application/fhir+json"}`,
    );
  return call.readBody();
}
