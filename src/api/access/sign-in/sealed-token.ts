/** A refresh token is stored encrypted with a key from the browser's cookie, so a database or a backup cannot give it up. */

import { hkdfSync } from "node:crypto";
import { EncryptJWT, jwtDecrypt } from "jose";

const KEY_BYTES = 32;

export interface RefreshToken {
  readonly token: string;
  /** This is the provider's `sub`, which need not be the person's id. */
  readonly subject: string;
}

export function seal(refresh: RefreshToken, cookie: string): Promise<string> {
  return new EncryptJWT({ ...refresh })
    .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
    .encrypt(keyFrom(cookie));
}

export async function unseal(sealed: string, cookie: string): Promise<RefreshToken> {
  return (await jwtDecrypt<RefreshToken>(sealed, keyFrom(cookie))).payload;
}

function keyFrom(cookie: string): Uint8Array {
  return new Uint8Array(hkdfSync("sha256", cookie, "", "wardwatch refresh token", KEY_BYTES));
}
