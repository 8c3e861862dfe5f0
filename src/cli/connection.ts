/** Connects to a service, and explains in one line why a call failed. */
import { Code, ConnectError, type ConnectOptions, connect, type WardwatchClient } from "../client/index.js";
import { CommandError, EXIT } from "./errors.js";
import type { ConnectionFlags } from "./flags.js";
import { readTextFile } from "./text-file.js";

const PAGE_SIZE = 1000;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\]):\d+$/i;
/** Captures the reason in an OpenSSL error, which is the only part that means anything to a user. */
const OPENSSL_ERROR = /^.*:SSL routines:[^:]*:([^:]+):.*/s;
/** A service that listens on every interface is on loopback too. */
const LOOPBACK_OF: Readonly<Record<string, string>> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

function addressesOf({ address, host, grpcPort }: ConnectionFlags, env: NodeJS.ProcessEnv): string[] {
  const whole = address ?? (host || grpcPort ? undefined : env.WARDWATCH_ADDRESS);
  if (whole) return whole.split(",").map((each) => each.trim());
  const named = host || env.WARDWATCH_HOST || "127.0.0.1";
  const name = LOOPBACK_OF[named] ?? named;
  return [
    `${/^[\da-f]*:.*:/i.test(name) ? `[${name}]` : name}:${grpcPort || env.WARDWATCH_GRPC_PORT || 50051}`,
  ];
}

/** Tokens and patients' data leave the machine in plain text only if that is asked for. */
export async function connectOptionsOf(
  flags: ConnectionFlags,
  env: NodeJS.ProcessEnv,
): Promise<ConnectOptions & { address: string[] }> {
  const address = addressesOf(flags, env);
  if (Boolean(flags.clientCert) !== Boolean(flags.clientKey))
    throw new CommandError("--client-cert and --client-key go together", EXIT.usage);
  const [ca, cert, key] = await Promise.all(
    [flags.tlsCa, flags.clientCert, flags.clientKey].map((path) => (path ? readTextFile(path) : undefined)),
  );
  const usesTls = flags.tls ?? (Boolean(ca ?? cert) || !address.every((each) => LOOPBACK.test(each)));
  return { address, token: flags.token, tls: usesTls && { ca, cert, key } };
}

export async function withClient<Result>(
  flags: ConnectionFlags,
  use: (client: WardwatchClient) => Promise<Result>,
): Promise<Result> {
  const options = await connectOptionsOf(flags, process.env);
  const client = open(options);
  try {
    return await use(client);
  } catch (error) {
    throw error instanceof ConnectError ? explain(error, options) : error;
  } finally {
    client.close();
  }
}

function open(options: ConnectOptions): WardwatchClient {
  try {
    return connect(options);
  } catch (error) {
    throw new CommandError((error as Error).message, EXIT.usage);
  }
}

function explain(error: ConnectError, { address, token, tls }: ConnectOptions): CommandError {
  const { code, rawMessage } = error;
  if (code === Code.Unauthenticated) {
    const message = token
      ? `${rawMessage} (check --token or WARDWATCH_TOKEN)`
      : "this service needs a credential; set WARDWATCH_TOKEN, or give --token";
    return new CommandError(message, EXIT.refusedCredential);
  }
  if (code === Code.PermissionDenied) return new CommandError(rawMessage, EXIT.refusedCredential);
  if (code === Code.DeadlineExceeded)
    return new CommandError(`the service at ${address} did not answer in time`, EXIT.unreachable);
  if (error.metadata.has("grpc-status"))
    return new CommandError(rawMessage, code === Code.Unavailable ? EXIT.unreachable : EXIT.failed);
  if (rawMessage.startsWith("serialize binary")) return new CommandError(rawMessage, EXIT.usage);
  if (rawMessage.includes("ECONNREFUSED")) {
    return new CommandError(
      `no service is running at ${address}; start one with "wardwatch serve", or give --address`,
      EXIT.unreachable,
    );
  }
  const cause = rawMessage.replace(/^cannot reach \S+ /, "").replace(OPENSSL_ERROR, "$1");
  const advice = tls
    ? "check the address and --tls-ca, or give --no-tls"
    : "is that its gRPC port, and does it need --tls?";
  return new CommandError(`cannot reach a service at ${address}: ${cause} (${advice})`, EXIT.unreachable);
}

/** Yields the items of a list call, page after page, up to `limit`. */
export async function* paged<Page extends { nextPageToken: string }, Item>(
  list: (paging: { pageSize: number; pageToken: string }) => Promise<Page>,
  itemsOf: (page: Page) => readonly Item[],
  limit = Infinity,
): AsyncGenerator<Item, void> {
  let pageToken = "";
  let left = limit;
  do {
    const page = await list({ pageSize: Math.min(PAGE_SIZE, left), pageToken });
    const items = itemsOf(page);
    yield* items;
    left -= items.length;
    pageToken = page.nextPageToken;
  } while (pageToken !== "" && left > 0);
}

/** Reads every item first, for a table whose columns depend on its rows. */
export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
