import type { AccessLogStore, KeyStore } from "../../engine/access-store.js";
import { type Listener, type ListenOptions, listen } from "../transport/listen.js";
import { authenticator, hasCredentials } from "./authenticator.js";
import { accessRpcs } from "./handlers.js";
import { type JwtSettings, JwtVerifier } from "./jwt.js";
import { KeyRing } from "./key-ring.js";
import { logFirst } from "./log-first.js";
import { isLoopback } from "./loopback.js";
import { ReadAudit } from "./read-audit.js";
import type { RoleMap } from "./role-map.js";
import type { HospitalSignIn } from "./sign-in/sign-in.js";

export interface ApiOptions extends Omit<ListenOptions, "authenticate" | "onRead" | "publicUrl"> {
  readonly keys: KeyStore;
  readonly accessLog: AccessLogStore;
  /** While this is true, reads are answered before they are logged. Default: never. */
  readonly isDegraded?: () => boolean;
  readonly adminKey?: string | undefined;
  readonly jwt?: JwtSettings | undefined;
  readonly roleMap?: RoleMap | undefined;
  readonly signIn?: HospitalSignIn | undefined;
  /** A proxy in front provides TLS. Default: false. */
  readonly behindTlsProxy?: boolean | undefined;
}

/** Serves the RPCs and routes, and AccessService, on both ports. Close it before the database. */
export async function serveApi(options: ApiOptions): Promise<Listener> {
  const { clock, log, roleMap, signIn, isDegraded = () => false } = options;
  const keys = new KeyRing(options.keys, options.adminKey || undefined, log);
  const jwts = JwtVerifier.from(options.jwt, { roleMap, keys, clock, log });
  const sources = { keys, jwts, signIn };
  const audit = new ReadAudit(options.accessLog, clock, log, isDegraded);
  await keys.start();
  try {
    checkExposure(options, hasCredentials(sources));
    const listener = await listen({
      ...options,
      rpcs: [...options.rpcs, ...accessRpcs(keys, audit, clock)].map((rpc) =>
        logFirst(rpc, () => audit.isRefused),
      ),
      publicUrl: signIn?.settings.publicUrl,
      authenticate: authenticator(sources),
      onRead: (...read) => audit.note(...read),
    });
    jwts?.start();
    audit.start();
    return {
      ...listener,
      async close() {
        await listener.close();
        await Promise.all([jwts?.stop(), keys.stop(), audit.stop()]);
      },
    };
  } catch (error) {
    await keys.stop();
    throw error;
  }
}

function checkExposure({ host, tls, behindTlsProxy, signIn }: ApiOptions, credentials: boolean): void {
  if ((tls || behindTlsProxy) && signIn?.settings.publicUrl.protocol === "http:")
    throw new Error("WARDWATCH_PUBLIC_URL must be an https URL, because the service is reached by TLS");
  if (isLoopback(host) && !behindTlsProxy) return;
  const where = isLoopback(host) ? "behind a proxy" : `on ${host}`;
  if (!credentials)
    throw new Error(
      `refusing to serve ${where} without credentials: set WARDWATCH_ADMIN_KEY or WARDWATCH_JWKS_URL, or set up hospital sign-in`,
    );
  if (!tls && !behindTlsProxy)
    throw new Error(
      `refusing to serve ${where} without TLS: set WARDWATCH_TLS_CERT and WARDWATCH_TLS_KEY, or WARDWATCH_BEHIND_TLS_PROXY if a proxy provides it`,
    );
}
