import { isIPv6 } from "node:net";

/** A port that is being served. */
export interface Port {
  readonly number: number;
  /** Takes no more connections, and resolves when those that it has are done. */
  drain(): Promise<void>;
  destroy(): void;
}

export function hostAndPort(host: string, port: number): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}

export function cannotListen(setting: string, host: string, port: number, cause: unknown): Error {
  const reason = String(cause).includes("EADDRINUSE") ? "it is in use" : (cause as Error).message;
  const message = `cannot listen on ${hostAndPort(host, port)}: ${reason}; check WARDWATCH_HOST and ${setting}`;
  return new Error(message, { cause });
}
