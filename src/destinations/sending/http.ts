/** Every kind that speaks HTTP sends through this file, so that all agree on what a status means. */
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import net from "node:net";
import tls from "node:tls";
import { z } from "zod";
import { isLoopback } from "../../api/access/loopback.js";
import { SECOND_MS } from "../../clinical/time.js";
import { DELIVERED, type Outcome } from "../kind.js";

/** Only a reply's status is used. This much of its body is read, so that the connection can be used again. */
const MAX_REPLY_BYTES = 64 * 1024;
const MAX_REPLY_MS = 2 * SECOND_MS;
/** Many servers close a connection that has been idle for five seconds, and a page sent just then would be lost. */
const IDLE_CONNECTION_MS = 4 * SECOND_MS;

/**
 * These statuses find fault with one message. Any other, such as 401, 404 or a redirect, would meet every
 * message alike until somebody mends the set-up, so the message is kept and the destination is failing.
 */
const REFUSALS: ReadonlySet<number> = new Set([400, 413, 422]);
/** A proxy answers with these when the server behind it may have taken the message. */
const GATEWAY_FAULTS: ReadonlySet<number> = new Set([502, 504]);
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH)$|CERT|SIGNATURE/;

const NOT_A_URL = "must be a URL that begins with https:// or http://";

/** Spread these into a kind's schema, and refine it with `requireHttps`. */
export const HTTP_SETTINGS = {
  url: z
    .url({ protocol: /^https?$/, error: NOT_A_URL })
    .transform((text) => new URL(text))
    .refine(
      (url) => !url.username && !url.password,
      "must hold no password; secrets come from the environment",
    ),
  allow_http: z.boolean("must be true or false").default(false),
};

function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

export function requireHttps(
  { url, allow_http }: { url: URL; allow_http: boolean },
  context: z.RefinementCtx,
): void {
  if (url.protocol !== "http:" || allow_http || isLoopback(hostOf(url))) return;
  const message = "would send patient data unencrypted; use https://, or set allow_http: true";
  context.addIssue({ code: "custom", path: ["url"], message });
}

/** An error's message may hold an address, so only its code is told. */
export function connectionFailure(error: unknown, signal: AbortSignal): Outcome {
  if (signal.aborted) return { result: "retry", cause: "no answer in time" };
  const { code = "unknown error" } = error as NodeJS.ErrnoException;
  return {
    result: "retry",
    cause: `the connection failed: ${code}`,
    notReceived: NEVER_CONNECTED.test(code),
  };
}

/** The header is a number of seconds or a date. */
function retryAfterMs(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const waitMs = /^\d+$/.test(header) ? Number(header) * SECOND_MS : Date.parse(header) - Date.now();
  return waitMs > 0 ? waitMs : undefined;
}

function outcomeOf({ statusCode: status = 0, headers }: IncomingMessage): Outcome {
  if (status >= 200 && status < 300) return DELIVERED;
  const cause = `HTTP ${status}${status >= 300 && status < 400 ? ", and redirects are not followed" : ""}`;
  if (REFUSALS.has(status)) return { result: "refused", cause };
  const afterMs = retryAfterMs(headers["retry-after"]);
  return { result: "retry", cause, afterMs, notReceived: !GATEWAY_FAULTS.has(status) };
}

function discardBody(reply: IncomingMessage): void {
  let bytes = 0;
  const timer = setTimeout(() => reply.destroy(), MAX_REPLY_MS);
  reply.on("close", () => clearTimeout(timer));
  reply.on("error", () => {});
  reply.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) reply.destroy();
  });
}

export class HttpEndpoint {
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(private readonly url: URL) {
    this.#transport = url.protocol === "https:" ? https : http;
    this.#agent = new this.#transport.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
  }

  post(json: string, headers: Readonly<Record<string, string>>, signal: AbortSignal): Promise<Outcome> {
    return new Promise((resolve) => {
      const options = {
        method: "POST",
        headers: { "content-type": "application/json", "user-agent": "wardwatch", ...headers },
        agent: this.#agent,
        signal,
      };
      const request = this.#transport.request(this.url, options, (reply) => {
        discardBody(reply);
        resolve(outcomeOf(reply));
      });
      request.on("error", (error) => resolve(connectionFailure(error, signal)));
      request.end(json);
    });
  }

  /** Gives the reply's body, or the outcome that kept it from being read. */
  async get(
    query: URLSearchParams,
    headers: Readonly<Record<string, string>>,
    maxBytes: number,
    signal: AbortSignal,
  ): Promise<string | Outcome> {
    const url = new URL(this.url);
    for (const [name, value] of query) url.searchParams.append(name, value);
    const request = this.#transport.get(url, { headers, agent: this.#agent, signal }).on("error", () => {});
    try {
      const [reply] = (await once(request, "response")) as [IncomingMessage];
      const outcome = outcomeOf(reply);
      if (outcome !== DELIVERED) {
        discardBody(reply);
        return outcome;
      }
      let body = "";
      for await (const chunk of reply.setEncoding("utf8")) {
        body += chunk;
        if (body.length > maxBytes) return { result: "retry", cause: "the reply is too long" };
      }
      return body;
    } catch (error) {
      return connectionFailure(error, signal);
    }
  }

  /** Connects, verifies any certificate, and hangs up without making a request. */
  async check(signal: AbortSignal): Promise<Outcome> {
    const isSecure = this.#transport === https;
    const host = hostOf(this.url);
    const port = Number(this.url.port || (isSecure ? 443 : 80));
    const socket = isSecure
      ? tls.connect({ host, port, servername: net.isIP(host) ? undefined : host })
      : net.connect({ host, port });
    try {
      await once(socket, isSecure ? "secureConnect" : "connect", { signal });
      return DELIVERED;
    } catch (error) {
      return connectionFailure(error, signal);
    } finally {
      socket.destroy();
    }
  }

  close(): void {
    this.#agent.destroy();
  }
}
