import { isIPv4 } from "node:net";
import { Refusal } from "../../encounter/refusal.js";
import type { Peer } from "./credential.js";

const PROXY_HEADERS = [
  "forwarded",
  "via",
  "x-forwarded-for",
  "x-forwarded-host",
  "x-forwarded-proto",
  "x-real-ip",
];

/** Takes a socket's address, or a host as it is written in a setting or a URL. */
export function isLoopback(host: string): boolean {
  const address = host.startsWith("::ffff:") ? host.slice("::ffff:".length) : host;
  if (address.startsWith("127.")) return isIPv4(address);
  return address === "localhost" || address === "::1" || address === "[::1]";
}

/** Keys and tokens that cross a network must do so under TLS. */
export function isHttpsOrLoopback({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && isLoopback(hostname));
}

/** A proxy on this machine makes the whole network look like loopback. */
export function requireDirectLoopback(peer: Peer): void {
  if (isLoopback(peer.address ?? "") && PROXY_HEADERS.every((name) => peer.header(name) === undefined))
    return;
  throw new Refusal(
    "forbidden",
    "with no credentials set up, only direct calls from this machine are served; set WARDWATCH_ADMIN_KEY",
  );
}
