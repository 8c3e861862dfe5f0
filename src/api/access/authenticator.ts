import { callerWith } from "./caller.js";
import { type Authenticate, type Credential, unauthenticated } from "./credential.js";
import type { JwtVerifier } from "./jwt.js";
import type { KeyRing } from "./key-ring.js";
import { requireDirectLoopback } from "./loopback.js";

export const LOCAL = "local";
const BEARER = /^bearer +(\S+)$/i;
const JWT_SHAPE = /^[\w-]+\.[\w-]+\.[\w-]*$/;

export function hasCredentials(keys: KeyRing, jwts: JwtVerifier | undefined): boolean {
  return jwts !== undefined || keys.everHeldAKey;
}

export function authenticator(keys: KeyRing, jwts: JwtVerifier | undefined): Authenticate {
  const local: Credential = {
    id: LOCAL,
    caller: callerWith(LOCAL, ["admin"]),
    withdrawn: () =>
      keys.everHeldAKey ? "a key has been created, so every caller now needs one" : undefined,
  };
  return (peer) => {
    const header = peer.header("authorization");
    const token = header === undefined ? undefined : BEARER.exec(header)?.[1];
    if (!hasCredentials(keys, jwts)) {
      requireDirectLoopback(peer);
      return local;
    }
    if (token === undefined)
      throw unauthenticated('send "authorization: Bearer TOKEN" (the command reads WARDWATCH_TOKEN)');
    const known = keys.find(token) ?? jwts?.find(token);
    if (known) return known;
    return jwts && JWT_SHAPE.test(token) ? jwts.verify(token) : keys.findFresh(token);
  };
}
