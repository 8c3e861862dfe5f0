import { Code, ConnectError } from "@connectrpc/connect";
import type { Caller } from "./caller.js";

export interface Credential {
  /** What limits are counted against, and what the access log records beside the name. */
  readonly id: string;
  readonly caller: Caller;
  readonly expiresAtMs?: number | undefined;
  /** Why it no longer holds, once it has been withdrawn. Open streams ask again and again. */
  readonly withdrawn?: () => string | undefined;
}

/** What either port knows of a request before it reads the body. */
export interface Peer {
  readonly address: string | undefined;
  /** Takes a name in lower case. */
  header(name: string): string | undefined;
}

/** Gives a promise only when it has to ask PostgreSQL or check a signature. */
export type Authenticate = (peer: Peer) => Credential | Promise<Credential>;

export function unauthenticated(message: string): ConnectError {
  return new ConnectError(message, Code.Unauthenticated);
}

/** The refusal for a credential that has expired or been withdrawn. */
export function lapse(credential: Credential): ConnectError | undefined {
  const expired = credential.expiresAtMs !== undefined && credential.expiresAtMs <= Date.now();
  const reason = expired ? "the credential has expired" : credential.withdrawn?.();
  return reason === undefined ? undefined : unauthenticated(reason);
}
