import { Code, ConnectError } from "@connectrpc/connect";
import type { Heartbeat } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { backOff, isTransient } from "./faults.js";

/** This allows for two missed 10 s heartbeats, with some slack. */
const SILENCE_LIMIT_MS = 22_000;

export interface StreamOptions {
  /** Ends the loop quietly, as `close()` does. */
  signal?: AbortSignal;
  /** How long a stream may be silent before it counts as dead. Default: 22 s, two missed heartbeats. */
  silenceLimitMs?: number;
}

/**
 * A change in the connection. While it is `lost` nothing arrives, and the client keeps trying. While it is
 * `degraded` the service cannot reach its database, and sends only provisional alerts.
 */
export type ConnectionUpdate =
  | { type: "connection"; state: "connected" | "degraded" }
  | { type: "connection"; state: "lost"; error: ConnectError };

interface Beating {
  message: { case: "heartbeat"; value: Heartbeat } | { case: string | undefined; value?: unknown };
}

/** This is the part of a stream that one connection carries. */
export interface Attempt<Response, Update> {
  responses: AsyncIterable<Response>;
  /** Turns a response into what the user sees. It resumes when the user has handled that. */
  read(response: Response): AsyncIterable<Update> | Iterable<Update>;
}

/** Keeps a server stream going, until it is stopped or fails in a way that trying again cannot fix. */
export async function* follow<Response extends Beating, Update>(
  open: (signal: AbortSignal) => Attempt<Response, Update>,
  closed: AbortSignal,
  { signal, silenceLimitMs = SILENCE_LIMIT_MS }: StreamOptions,
): AsyncGenerator<Update | ConnectionUpdate, void> {
  const stop = AbortSignal.any(signal ? [closed, signal] : [closed]);
  let state: ConnectionUpdate["state"] | undefined;
  let failures = 0;
  while (!stop.aborted) {
    const call = new AbortController();
    const cancel = (): void => call.abort();
    stop.addEventListener("abort", cancel);
    let error = new ConnectError("the service ended the stream", Code.Unavailable);
    let heard = false;
    try {
      const attempt = open(call.signal);
      for await (const response of watched(attempt.responses, call, silenceLimitMs)) {
        if (stop.aborted) return;
        const now = stateAfter(response, state);
        if (now !== state) yield { type: "connection", state: now };
        state = now;
        heard = true;
        yield* attempt.read(response);
        failures = 0;
      }
    } catch (reason) {
      error = ConnectError.from(reason);
    } finally {
      stop.removeEventListener("abort", cancel);
      cancel();
    }
    if (stop.aborted) return;
    if (!isWorthRetrying(error, heard)) throw error;
    if (state !== "lost") yield { type: "connection", state: "lost", error };
    state = "lost";
    await backOff(failures++, stop).catch(() => undefined);
  }
}

function isWorthRetrying(error: ConnectError, heard: boolean): boolean {
  // A token that expired in mid-stream may have a successor. If not, the next call is refused outright.
  if (error.code === Code.Unauthenticated) return heard;
  // A bug in one replica must not leave a ward without alerts for good.
  const serviceBug = error.code === Code.Internal && error.metadata.has("grpc-status");
  return serviceBug || isTransient(error);
}

function stateAfter({ message }: Beating, before: string | undefined): "connected" | "degraded" {
  const degraded =
    message.case === "heartbeat" ? (message.value as Heartbeat).degraded : before === "degraded";
  return degraded ? "degraded" : "connected";
}

/** Aborts the call if it falls silent. Time that the user spends on a message does not count. */
async function* watched<Response>(
  responses: AsyncIterable<Response>,
  call: AbortController,
  limitMs: number,
): AsyncGenerator<Response, void> {
  const giveUp = (): void =>
    call.abort(new ConnectError(`no heartbeat for ${limitMs / 1000} s`, Code.Unavailable));
  let timer = setTimeout(giveUp, limitMs);
  try {
    for await (const response of responses) {
      clearTimeout(timer);
      yield response;
      timer = setTimeout(giveUp, limitMs);
    }
  } finally {
    clearTimeout(timer);
  }
}
