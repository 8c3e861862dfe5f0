import { Code, ConnectError } from "@connectrpc/connect";
import type { Clock } from "../../engine/context.js";
import type { Caller } from "./caller.js";

export interface Credential {
  /** Limits are counted against this, and the access log records it beside the name. */
  readonly id: string;
  readonly caller: Caller;
  readonly expiresAtMs?: number | undefined;
  /** Returns the reason once the credential has been withdrawn. Open streams call it repeatedly. */
  readonly withdrawn?: () => string | undefined;
}

/** This is what either port knows of a request before it reads the body. */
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

/** Returns the refusal for a credential that has expired or been withdrawn. */
export function refusalIfLapsed(credential: Credential, clock: Clock): ConnectError | undefined {
  const expired = credential.expiresAtMs !== undefined && credential.expiresAtMs <= clock();
  const reason = expired ? "the credential has expired" : credential.withdrawn?.();
  return reason === undefined ? undefined : unauthenticated(reason);
}
