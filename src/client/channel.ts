import { Code, ConnectError, type Interceptor, type Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { isConnectionFault } from "./faults.js";

const DEFAULT_ADDRESS = "127.0.0.1:50051";
/** A unary call that sets no deadline gets this one. */
const CALL_TIMEOUT_MS = 30_000;
const PING = { pingIntervalMs: 15_000, pingTimeoutMs: 10_000 };

export interface TlsOptions {
  /** PEM of the authority to trust. Default: Node's own list. */
  ca?: string | Buffer;
  /** PEM of the client's certificate and its key, for mutual TLS. */
  cert?: string | Buffer;
  key?: string | Buffer;
}

export interface ConnectOptions {
  /** `host:port` of the gRPC port, or several to fail over between. Default: 127.0.0.1:50051. */
  address?: string | readonly string[];
  /** Sent as `authorization: Bearer …`. A function is asked before each call, for tokens that expire. */
  token?: string | (() => string | Promise<string>);
  /** Default: plain text. */
  tls?: TlsOptions | boolean;
}

/** This transport reports any broken connection as UNAVAILABLE, and then moves to the next address. */
export interface Channel extends Transport {
  readonly closed: AbortSignal;
  close(): void;
}

interface Endpoint {
  address: string;
  session: Http2SessionManager;
  transport: Transport;
}

function ignore(): void {}

/** connect-node's `abort` takes its listener off a broken session that has yet to emit its error, which then crashes. */
class SessionManager extends Http2SessionManager {
  override async request(
    ...args: Parameters<Http2SessionManager["request"]>
  ): ReturnType<Http2SessionManager["request"]> {
    const stream = await super.request(...args);
    stream.session?.off("error", ignore).on("error", ignore);
    return stream;
  }
}

export function openChannel(options: ConnectOptions): Channel {
  const endpoints = [options.address ?? DEFAULT_ADDRESS].flat().map((each) => endpointAt(each, options));
  const [first] = endpoints;
  if (first === undefined) throw new TypeError("address: give at least one host:port");
  let current = first;
  const closing = new AbortController();

  function failed(endpoint: Endpoint, reason: unknown, signal: AbortSignal | undefined): never {
    closing.signal.throwIfAborted();
    let error = ConnectError.from(reason);
    if (signal?.aborted) {
      // Only a watchdog aborts with UNAVAILABLE. The connection may be half open, so it is not used again.
      if (error.code !== Code.Unavailable) throw error;
      endpoint.session.abort(error);
    }
    if (isConnectionFault(error)) {
      const message = `cannot reach ${endpoint.address}: ${error.rawMessage}`;
      error = new ConnectError(message, Code.Unavailable, undefined, undefined, error);
    }
    if (endpoint === current && [Code.Unavailable, Code.DeadlineExceeded].includes(error.code)) {
      current = endpoints[endpoints.indexOf(endpoint) + 1] ?? first ?? endpoint;
    }
    throw error;
  }

  return {
    closed: closing.signal,
    close(): void {
      closing.abort(new ConnectError("the client is closed", Code.Canceled));
      for (const { session } of endpoints) session.abort();
    },
    async unary(method, signal, timeoutMs, ...rest) {
      closing.signal.throwIfAborted();
      const endpoint = current;
      return endpoint.transport
        .unary(method, signal, timeoutMs ?? CALL_TIMEOUT_MS, ...rest)
        .catch((reason) => failed(endpoint, reason, signal));
    },
    async stream(method, signal, ...rest) {
      closing.signal.throwIfAborted();
      const endpoint = current;
      const fail = (reason: unknown): never => failed(endpoint, reason, signal);
      const response = await endpoint.transport.stream(method, signal, ...rest).catch(fail);
      const messages = response.message[Symbol.asyncIterator]();
      const next = (): ReturnType<typeof messages.next> => messages.next().catch(fail);
      return { ...response, message: { [Symbol.asyncIterator]: () => ({ next }) } };
    },
  };
}

function endpointAt(address: string, { tls, token }: ConnectOptions): Endpoint {
  const baseUrl = `${tls ? "https" : "http"}://${address}`;
  if (!/^[^/@?#]+:\d+$/.test(address) || !URL.canParse(baseUrl)) {
    throw new TypeError(`address: expected host:port, such as ${DEFAULT_ADDRESS}, but got "${address}"`);
  }
  const session = new SessionManager(baseUrl, PING, typeof tls === "object" ? tls : undefined);
  const interceptors = token ? [bearer(token)] : [];
  return {
    address,
    session,
    transport: createGrpcTransport({ baseUrl, sessionManager: session, interceptors }),
  };
}

function bearer(token: NonNullable<ConnectOptions["token"]>): Interceptor {
  return (next) => async (request) => {
    const value = (typeof token === "string" ? token : await token()).trim();
    // Headers would refuse it too, but with the secret in its message.
    if (!/^[!-~]+$/.test(value)) {
      throw new ConnectError("token: expected printable ASCII with no spaces", Code.Unauthenticated);
    }
    request.header.set("authorization", `Bearer ${value}`);
    return next(request);
  };
}
