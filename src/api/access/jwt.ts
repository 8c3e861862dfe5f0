import { setTimeout as sleep } from "node:timers/promises";
import { createRemoteJWKSet, errors, type JWTPayload, jwtVerify } from "jose";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { Refusal } from "../../encounter/refusal.js";
import type { Clock } from "../../engine/context.js";
import { PeriodicTask } from "../../engine/periodic-task.js";
import { JWT_PREFIX } from "./actor-names.js";
import { type Caller, callerOfPerson, callerWith } from "./caller.js";
import { ALL_WARDS, claim, namesIn, PRINTABLE_NAME } from "./claims.js";
import { type Credential, unauthenticated } from "./credential.js";
import type { KeyRing } from "./key-ring.js";
import { isHttpsOrLoopback } from "./loopback.js";
import type { RoleMap } from "./role-map.js";

const MAX_REMEMBERED_TOKENS = 10_000;
const REMEMBER_MS = 60_000;
const RELOAD_KEYS_EVERY_MS = 300_000;
/** However many tokens with unknown keys arrive, the provider is asked at most this often. */
const MIN_RELOAD_GAP_MS = 500;
/** This applies to `nbf`, since the provider's clock may run ahead. Expiry is exact. */
const CLOCK_TOLERANCE_SECONDS = 30;

export interface JwtSettings {
  readonly jwksUrl?: string | undefined;
  readonly issuer?: string | undefined;
  readonly audience?: string | undefined;
  /** A claim's name, or a path such as `realm_access.roles`. Default: "roles". */
  readonly rolesClaim?: string | undefined;
  /** A claim's name or path. Default: "wards". */
  readonly wardsClaim?: string | undefined;
  /** Whether a token that has no wards claim covers every ward. Default: false. */
  readonly allWards?: boolean | undefined;
}

interface JwtParts {
  readonly roleMap: RoleMap | undefined;
  readonly keys: KeyRing;
  readonly clock: Clock;
  readonly log: Logger;
}

export class JwtVerifier {
  readonly #keys: ReturnType<typeof createRemoteJWKSet>;
  readonly #verified = new LRUCache<string, Credential>({ max: MAX_REMEMBERED_TOKENS, ttl: REMEMBER_MS });
  readonly #reloading: PeriodicTask;
  #reloadedAtMs = Number.NEGATIVE_INFINITY;
  #timer: NodeJS.Timeout | undefined;

  /** Returns undefined if JWTs are not set up. */
  static from(settings: JwtSettings | undefined, parts: JwtParts): JwtVerifier | undefined {
    if (!settings || !(settings.jwksUrl || settings.issuer || settings.audience)) return undefined;
    if (!(settings.jwksUrl && settings.issuer && settings.audience))
      throw new Error("set WARDWATCH_JWKS_URL, WARDWATCH_JWT_ISSUER and WARDWATCH_JWT_AUDIENCE together");
    const url = URL.parse(settings.jwksUrl);
    if (!url || !isHttpsOrLoopback(url))
      throw new Error("WARDWATCH_JWKS_URL must be an https URL, or an http one on this machine");
    if (settings.allWards && settings.wardsClaim)
      throw new Error(
        "WARDWATCH_JWT_ALL_WARDS says that tokens are not limited by ward, and WARDWATCH_JWT_WARDS_CLAIM says that they are; unset one",
      );
    return new JwtVerifier(url, settings, parts);
  }

  private constructor(
    url: URL,
    private readonly settings: JwtSettings,
    private readonly parts: JwtParts,
  ) {
    // The keys are reloaded on a timer and never expire, so that the wards do not go down with the provider.
    this.#keys = createRemoteJWKSet(url, { cacheMaxAge: Infinity, cooldownDuration: Infinity });
    this.#reloading = new PeriodicTask("loading WARDWATCH_JWKS_URL", parts.log, async () => {
      await sleep(Math.max(0, this.#reloadedAtMs + MIN_RELOAD_GAP_MS - performance.now()));
      this.#reloadedAtMs = performance.now();
      await this.#keys.reload();
    });
  }

  start(): void {
    const reload = (): Promise<void> =>
      this.#keys
        .reload()
        .catch((error) => this.parts.log.warn({ cause: String(error) }, "cannot load WARDWATCH_JWKS_URL"));
    this.#timer = setInterval(reload, RELOAD_KEYS_EVERY_MS).unref();
    void reload();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#reloading.stop();
  }

  find(token: string): Credential | undefined {
    return this.#verified.get(token);
  }

  async verify(token: string): Promise<Credential> {
    const payload = await this.#payloadOf(token)
      .catch(async (error) => {
        if (
          !(
            error instanceof errors.JWKSNoMatchingKey ||
            error instanceof errors.JWSSignatureVerificationFailed
          )
        )
          throw error;
        // The provider may have changed its key. Left to itself, jose would refuse the new one for up to 30 s.
        await this.#reloading.run();
        return this.#payloadOf(token);
      })
      .catch((error) => {
        throw refusalFor(error);
      });
    const { sub, exp = 0 } = payload;
    if (typeof sub !== "string" || !PRINTABLE_NAME.test(sub))
      throw unauthenticated('the JWT is refused: "sub" must be 1 to 255 printable characters');
    const found = this.#mappedCaller(payload, sub) ?? this.#plainCaller(payload, sub);
    // The token is not refused for its name, because a feed's readings may depend on it.
    const caller = this.parts.keys.isTaken(found.name) ? { ...found, name: JWT_PREFIX + found.name } : found;
    const credential = { id: JWT_PREFIX + sub, caller, expiresAtMs: exp * 1000 };
    this.#verified.set(token, credential);
    return credential;
  }

  async #payloadOf(token: string): Promise<JWTPayload> {
    const { payload } = await jwtVerify(token, this.#keys, {
      issuer: this.settings.issuer,
      audience: this.settings.audience,
      requiredClaims: ["exp", "sub"],
      currentDate: new Date(this.parts.clock()),
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
    return payload;
  }

  /** Returns undefined if the role map gives the token nothing. */
  #mappedCaller(payload: JWTPayload, sub: string): Caller | undefined {
    const { roleMap } = this.parts;
    if (roleMap === undefined) return undefined;
    // A system's token may lack the claim that holds a person's id.
    const person = roleMap.personIn(payload, roleMap.idIn(payload) ?? sub);
    const grants = roleMap.grantsOf(person);
    return grants.length > 0 ? callerOfPerson(person, grants) : undefined;
  }

  #plainCaller(payload: JWTPayload, sub: string): Caller {
    const roles = namesIn(claim(payload, this.settings.rolesClaim || "roles"));
    const [personName] = namesIn(claim(payload, this.parts.roleMap?.claims.name ?? "name"));
    return { ...callerWith(sub, roles, this.#wards(payload)), personName };
  }

  /**
   * Providers leave an empty list out, so a missing claim names no ward. Such a token is refused here, and
   * never becomes a caller with an empty list, because an empty `ward_ids` means every ward in the API.
   */
  #wards(payload: JWTPayload): string[] | undefined {
    const name = this.settings.wardsClaim || "wards";
    const value = claim(payload, name);
    if (value === undefined && this.settings.allWards) return undefined;
    const wards = namesIn(value);
    if (wards.length === 0)
      throw new Refusal(
        "forbidden",
        `the JWT's claim "${name}" names no ward: list its wards there, or "${ALL_WARDS}" for all; if tokens are not limited by ward, leave the claim out and set WARDWATCH_JWT_ALL_WARDS`,
      );
    return wards.includes(ALL_WARDS) ? undefined : wards;
  }
}

function refusalFor(error: unknown): Error {
  const providerFailed =
    !(error instanceof errors.JOSEError) ||
    error.code === errors.JOSEError.code ||
    error instanceof errors.JWKSTimeout ||
    error instanceof errors.JWKSInvalid;
  return providerFailed
    ? new Refusal("unavailable", "the identity provider's keys cannot be loaded; try again", { cause: error })
    : unauthenticated(`the JWT is refused: ${error.message}`);
}
