import type { IncomingMessage } from "node:http";
import { Refusal } from "../../encounter/refusal.js";
import { isLoopback } from "../access/loopback.js";
import { hostAndPort } from "./port.js";
import type { Tls } from "./tls.js";

/**
 * This class keeps other sites' pages out. It checks Origin, and also Host, because DNS rebinding can
 * point another site's name at this address.
 */
export class HostCheck {
  readonly #allowed: ReadonlySet<string>;

  constructor(
    private readonly boundHost: string,
    allowedHosts: readonly string[],
    private readonly tls: Tls | undefined,
    private readonly publicUrl: URL | undefined,
  ) {
    this.#allowed = new Set(allowedHosts.filter((entry) => entry.trim() !== "").map(allowedName));
  }

  requireOwnHost({ headers, socket }: IncomingMessage): void {
    const name = hostName(headers.host);
    if (name === undefined) throw new Refusal("invalid", "the Host header is missing or malformed");
    if (isLoopback(name) || this.#allowed.has(name) || this.tls?.certificate.checkHost(name)) return;
    if (name === this.publicUrl?.hostname) return;
    const addresses = [this.boundHost, socket.localAddress?.replace("::ffff:", "") ?? ""];
    if (addresses.some((address) => hostName(hostAndPort(address, 0)) === name)) return;
    throw new Refusal("forbidden", `the host ${name} is not in WARDWATCH_ALLOWED_HOSTS`);
  }

  /** A page from another port of this machine counts as another site. */
  requireOwnOrigin({ headers }: IncomingMessage): void {
    if (headers.origin === undefined || headers.origin === this.publicUrl?.origin) return;
    const origin = URL.parse(headers.origin);
    if (origin && origin.host === URL.parse(`${origin.protocol}//${headers.host}`)?.host) return;
    if (origin && this.#allowed.has(origin.hostname) && !isLoopback(origin.hostname)) return;
    throw new Refusal("forbidden", "a page from another origin may not call this service");
  }
}

function hostName(host: string | undefined): string | undefined {
  return URL.parse(`http://${host ?? ""}`)?.hostname;
}

function allowedName(entry: string): string {
  const name = entry.includes("://") ? URL.parse(entry)?.hostname : hostName(entry.trim());
  if (name && !name.includes("*")) return name;
  throw new Error(`WARDWATCH_ALLOWED_HOSTS: ${JSON.stringify(entry)} is not a host name`);
}
