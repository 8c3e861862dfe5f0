import { z } from "zod";
import { SECOND_MS } from "../../../clinical/time.js";
import type { Peer } from "../credential.js";
import { ATTEMPT_MS, type Attempt } from "./provider.js";

const SESSION = "wardwatch-session";
const ATTEMPT = "wardwatch-attempt";
const RANDOM = z.string().regex(/^[\w-]{43}$/);
const ATTEMPT_FIELDS = z.tuple([RANDOM, RANDOM, RANDOM, z.coerce.number()]);

/** This class reads the two cookies, and writes their Set-Cookie headers. */
export class Cookies {
  readonly #origin: string;
  readonly #prefix: string;
  readonly #attributes: string;

  constructor(publicUrl: URL) {
    const isSecure = publicUrl.protocol === "https:";
    this.#origin = publicUrl.origin;
    // A browser lets no other host set a cookie that has this prefix, not even a sibling subdomain.
    this.#prefix = isSecure ? "__Host-" : "";
    // A Strict cookie would not come back with the provider's redirect.
    this.#attributes = `Path=/; HttpOnly; SameSite=Lax${isSecure ? "; Secure" : ""}`;
  }

  /** SameSite alone would let in a sibling subdomain, or another port of this host. No page can forge these headers. */
  isFromBoard(peer: Peer): boolean {
    const [origin, site] = [peer.header("origin"), peer.header("sec-fetch-site")];
    if (origin === undefined) return site === "same-origin";
    return origin === this.#origin && (site === undefined || site === "same-origin");
  }

  /** Returns the session's cookie, but only if the board's own page made the request. */
  session(peer: Peer): string | undefined {
    return this.isFromBoard(peer) ? this.sessionFromAnySite(peer) : undefined;
  }

  sessionFromAnySite(peer: Peer): string | undefined {
    return RANDOM.safeParse(this.#read(peer, SESSION)).data;
  }

  attempt(peer: Peer): Attempt | undefined {
    const fields = ATTEMPT_FIELDS.safeParse(this.#read(peer, ATTEMPT)?.split(".")).data;
    if (fields === undefined) return undefined;
    const [state, nonce, verifier, startedAtMs] = fields;
    return { state, nonce, verifier, startedAtMs };
  }

  /** The cookie has no expiry, so that it goes when the browser closes. */
  setSession(cookie: string): string {
    return this.#write(SESSION, cookie);
  }

  setAttempt({ state, nonce, verifier, startedAtMs }: Attempt): string {
    return this.#write(ATTEMPT, [state, nonce, verifier, Math.round(startedAtMs)].join("."), ATTEMPT_MS);
  }

  clearSession(): string {
    return this.#write(SESSION, "", 0);
  }

  clearAttempt(): string {
    return this.#write(ATTEMPT, "", 0);
  }

  #read(peer: Peer, name: string): string | undefined {
    const start = `${this.#prefix}${name}=`;
    const pairs = peer.header("cookie")?.split(/; */);
    return pairs?.find((pair) => pair.startsWith(start))?.slice(start.length);
  }

  #write(name: string, value: string, lastsMs?: number): string {
    const maxAge = lastsMs === undefined ? "" : `; Max-Age=${lastsMs / SECOND_MS}`;
    return `${this.#prefix}${name}=${value}; ${this.#attributes}${maxAge}`;
  }
}
