import { setTimeout as sleep } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5_000;

/** Connect gives one of these codes when a socket closes, depending on the byte at which it did. */
const CUT_CODES = [
  Code.Aborted,
  Code.Canceled,
  Code.Internal,
  Code.InvalidArgument,
  Code.Unavailable,
  Code.Unknown,
];
/** Node gives these codes for a handshake that one side refused. */
const TLS_REFUSAL = /^ERR_(TLS|SSL|OSSL)_|CERT|^UNABLE_TO_/;

/** Tells a failed connection from an answer of the service, and from a fault in the call. */
export function isConnectionFault(error: ConnectError): boolean {
  if (error.metadata.has("grpc-status") || error.rawMessage.startsWith("serialize binary")) return false;
  for (let cause = error.cause; cause instanceof Error; cause = cause.cause) {
    if ("code" in cause && TLS_REFUSAL.test(String(cause.code))) return false;
  }
  return CUT_CODES.includes(error.code);
}

/** The same call may succeed later. Requests are kept within the size limits, so exhausted means busy. */
export function isTransient(error: ConnectError): boolean {
  return [Code.Unavailable, Code.ResourceExhausted, Code.DeadlineExceeded].includes(error.code);
}

/** Waits longer after each failure, with jitter so that clients cut off together do not return together. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const ceilingMs = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** failures);
  await sleep((ceilingMs * (1 + Math.random())) / 2, undefined, { signal }).catch(() => {
    throw ConnectError.from(signal.reason, Code.Canceled);
  });
}
