import { HOUR_MS, MINUTE_MS } from "../../../clinical/time.js";
import { parseDuration } from "../../../policy/duration.js";
import { isHttpsOrLoopback } from "../loopback.js";
import type { RoleMap } from "../role-map.js";
import { readRoleMap } from "../role-map-file.js";

const DEFAULT_SCOPES = "openid profile offline_access";
const DEFAULT_IDLE_MS = 30 * MINUTE_MS;
/** A long shift and its handover fit in this. */
const DEFAULT_LONGEST_MS = 13 * HOUR_MS;
const DEFAULT_RENEW_MS = 5 * MINUTE_MS;
const MAX_DURATION_MS = 30 * 24 * HOUR_MS;

export interface SignInSettings {
  /** This is where staff open the board. It ends in a slash. */
  readonly publicUrl: URL;
  readonly issuer: URL;
  readonly clientId: string;
  readonly clientSecret: string | undefined;
  readonly scopes: string;
  /** Some providers give a refresh token only if they are told to ask for consent. */
  readonly asksConsent: boolean;
  readonly roleMap: RoleMap;
  readonly idleMs: number;
  readonly longestMs: number;
  readonly renewMs: number;
}

export interface IdentitySettings {
  readonly roleMap?: RoleMap | undefined;
  readonly signIn?: SignInSettings | undefined;
}

type Environment = Readonly<Record<string, string | undefined>>;

/** A variable that is set but empty, as compose files leave them, is not set. */
export async function readIdentitySettings(environment: Environment): Promise<IdentitySettings> {
  const read = (name: string): string | undefined => environment[name]?.trim() || undefined;
  const path = read("WARDWATCH_ROLE_MAP");
  const roleMap = path === undefined ? undefined : await readRoleMap(path);
  if (!Object.keys(environment).some((name) => name.startsWith("WARDWATCH_OIDC_") && read(name)))
    return { roleMap };

  function required(name: string): string {
    return read(name) ?? missing(name);
  }
  function url(name: string): URL {
    const parsed = URL.parse(required(name));
    if (!parsed || !isHttpsOrLoopback(parsed))
      throw new Error(`${name} must be an https URL, or an http one on this machine`);
    if (parsed.username || parsed.password || /[?#]/.test(parsed.href))
      throw new Error(`${name} must have no user, query or fragment`);
    return parsed;
  }
  function duration(name: string, defaultMs: number): number {
    const text = read(name);
    const durationMs = text === undefined ? defaultMs : parseDuration(text);
    if (durationMs > 0 && durationMs <= MAX_DURATION_MS) return durationMs;
    throw new Error(`${name}: give a duration of up to 30 days, such as 30m or 12h`);
  }
  function isOn(name: string): boolean {
    const text = read(name) ?? "false";
    if (!/^(true|false|1|0|yes|no)$/i.test(text)) throw new Error(`${name}: give true or false`);
    return /^(true|1|yes)$/i.test(text);
  }

  const scopes = (read("WARDWATCH_OIDC_SCOPES") ?? DEFAULT_SCOPES).split(/[\s,]+/);
  const signIn = {
    publicUrl: new URL(url("WARDWATCH_PUBLIC_URL").href.replace(/\/*$/, "/")),
    issuer: url("WARDWATCH_OIDC_ISSUER"),
    clientId: required("WARDWATCH_OIDC_CLIENT_ID"),
    clientSecret: read("WARDWATCH_OIDC_CLIENT_SECRET"),
    scopes: [...new Set(["openid", ...scopes])].join(" "),
    asksConsent: isOn("WARDWATCH_OIDC_ASK_CONSENT"),
    roleMap: roleMap ?? missing("WARDWATCH_ROLE_MAP"),
    idleMs: duration("WARDWATCH_SIGN_IN_IDLE", DEFAULT_IDLE_MS),
    longestMs: duration("WARDWATCH_SIGN_IN_LONGEST", DEFAULT_LONGEST_MS),
    renewMs: duration("WARDWATCH_SIGN_IN_RENEW", DEFAULT_RENEW_MS),
  };
  return { roleMap, signIn };
}

function missing(name: string): never {
  throw new Error(`hospital sign-in also needs ${name}`);
}
