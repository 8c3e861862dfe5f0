/** An answer leaves only once the reads that it holds are in the access log, unless PostgreSQL is down. */

import { Refusal } from "../../encounter/refusal.js";
import type { Call, Rpc } from "../rpc.js";

/** Waits for the reads that the call has noted, and refuses it if PostgreSQL is up and would not log them. */
export async function requireLogged(call: Call): Promise<void> {
  if ((await Promise.all(call.logWrites.splice(0))).includes("refused"))
    throw new Refusal("unavailable", "the access log cannot be written, so nothing can be read; try again");
}

/**
 * Holds back an RPC's answers until their reads are logged. A stream carries alerts, and a change has already
 * been made, so neither is refused for the log's sake, and neither waits while `isRefused`.
 */
export function logFirst(rpc: Rpc, isRefused: () => boolean): Rpc {
  async function awaitLogged(call: Call): Promise<void> {
    const writes = call.logWrites.splice(0);
    if (!isRefused()) await Promise.all(writes);
  }

  if (rpc.method.methodKind !== "unary") {
    return {
      ...rpc,
      async *handle(input, call) {
        for await (const response of rpc.handle(input, call) as AsyncIterable<object>) {
          if (call.logWrites.length > 0) await awaitLogged(call);
          yield response;
        }
      },
    };
  }
  const makesChange = rpc.role === "ingest" || [rpc.role].flat().includes("clinician");
  const wait = makesChange ? awaitLogged : requireLogged;
  return {
    ...rpc,
    handle: (input, call) =>
      (rpc.handle(input, call) as Promise<object>).then((response) =>
        call.logWrites.length === 0 ? response : wait(call).then(() => response),
      ),
  };
}
