import { LOCAL } from "./actor-names.js";
import { callerWith } from "./caller.js";
import { type Authenticate, type Credential, unauthenticated } from "./credential.js";
import type { JwtVerifier } from "./jwt.js";
import type { KeyRing } from "./key-ring.js";
import { requireDirectLoopback } from "./loopback.js";
import type { HospitalSignIn } from "./sign-in/sign-in.js";

const BEARER = /^bearer +(\S+)$/i;
const JWT_SHAPE = /^[\w-]+\.[\w-]+\.[\w-]*$/;

export interface CredentialSources {
  readonly keys: KeyRing;
  readonly jwts: JwtVerifier | undefined;
  readonly signIn: HospitalSignIn | undefined;
}

export function hasCredentials({ keys, jwts, signIn }: CredentialSources): boolean {
  return jwts !== undefined || signIn !== undefined || keys.everHeldAKey;
}

export function authenticator(sources: CredentialSources): Authenticate {
  const { keys, jwts, signIn } = sources;
  const local: Credential = {
    id: LOCAL,
    caller: callerWith(LOCAL, ["admin"]),
    withdrawn: () =>
      keys.everHeldAKey ? "a key has been created, so every caller now needs one" : undefined,
  };
  return (peer) => {
    const header = peer.header("authorization");
    const token = header === undefined ? undefined : BEARER.exec(header)?.[1];
    if (!hasCredentials(sources)) {
      requireDirectLoopback(peer);
      return local;
    }
    // A wall screen's key comes before the cookie of whoever has signed in on that browser.
    const person = header === undefined ? signIn?.authenticate(peer) : undefined;
    if (person) return person;
    if (token === undefined)
      throw unauthenticated('send "authorization: Bearer TOKEN" (the command reads WARDWATCH_TOKEN)');
    const known = keys.find(token) ?? jwts?.find(token);
    if (known) return known;
    return jwts && JWT_SHAPE.test(token) ? jwts.verify(token) : keys.findFresh(token);
  };
}
