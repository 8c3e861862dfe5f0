import { AuthorizationResponseError } from "openid-client";
import { SECOND_MS } from "../../../clinical/time.js";
import type { KeyStore } from "../../../engine/access-store.js";
import { PeriodicTask } from "../../../engine/periodic-task.js";
import { isTaken } from "../actor-names.js";
import type { Claims } from "../claims.js";
import { type Credential, type Peer, unauthenticated } from "../credential.js";
import { Cookies } from "./cookies.js";
import { type Attempt, IdentityProvider, providerFault, type Tokens } from "./provider.js";
import type { RenewerParts } from "./renewer.js";
import { Sessions } from "./sessions.js";
import type { SignInSettings } from "./settings.js";
import type { SignInProblem } from "./status.js";

const DISCOVER_EVERY_MS = 30 * SECOND_MS;

export interface SignInParts extends Omit<RenewerParts, "provider"> {
  readonly keys: KeyStore;
}

export type Outcome<Value> = Value | { readonly problem: SignInProblem };

/** This class signs people in through the hospital's OpenID Connect provider. */
export class HospitalSignIn {
  readonly settings: SignInSettings;
  readonly cookies: Cookies;
  readonly provider: IdentityProvider;
  readonly sessions: Sessions;
  readonly #discovering: PeriodicTask;
  #isReachable: boolean | undefined;

  constructor(private readonly parts: SignInParts) {
    this.settings = parts.settings;
    this.cookies = new Cookies(parts.settings.publicUrl);
    this.provider = new IdentityProvider(parts.settings);
    this.sessions = new Sessions({ ...parts, provider: this.provider });
    this.#discovering = new PeriodicTask("asking the identity provider", parts.log, () => this.#discover());
  }

  get providerWorks(): boolean {
    return this.#isReachable !== false && !this.sessions.renewer.isFailing;
  }

  /** It does not wait for the provider, so that alerts go out while that is down. */
  async start(): Promise<void> {
    await this.sessions.start();
    this.#discovering.start(DISCOVER_EVERY_MS);
    this.#discovering.runSoon();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#discovering.stop(), this.sessions.stop()]);
  }

  /** Returns undefined unless the board's own page sent a session's cookie. */
  authenticate(peer: Peer): Promise<Credential> | undefined {
    const cookie = this.cookies.session(peer);
    if (cookie === undefined) return undefined;
    return this.sessions.find(cookie).then((session) => {
      if (session === undefined) throw unauthenticated("the sign-in has ended");
      return session.credential;
    });
  }

  /** It tries the provider first, so that a ward's screen is not sent to a page that is down. */
  async begin(): Promise<Outcome<{ attempt: Attempt; url: URL }>> {
    await this.#discovering.run();
    return this.#isReachable ? this.provider.begin(this.parts.clock()) : { problem: "provider" };
  }

  /** Takes the query with which the provider sent the browser back. */
  async finish(query: URLSearchParams, attempt: Attempt): Promise<Outcome<{ cookie: string }>> {
    const { clock, log } = this.parts;
    let tokens: Tokens;
    let claims: Claims;
    try {
      tokens = await this.provider.finish(query, attempt, clock());
      claims = await this.provider.claimsOf(tokens, tokens.claims()?.sub ?? "");
    } catch (error) {
      log.warn({ cause: providerFault(error) }, "a sign-in failed");
      const isRefused = error instanceof AuthorizationResponseError && error.error === "access_denied";
      return { problem: isRefused ? "refused" : "provider" };
    }
    return this.#admit(claims, tokens);
  }

  async #admit(claims: Claims, tokens: Tokens): Promise<Outcome<{ cookie: string }>> {
    const { settings, keys, clock, log } = this.parts;
    const { roleMap } = settings;
    const id = roleMap.idIn(claims);
    if (id === undefined) {
      log.warn(
        { wanted: roleMap.claims.id, claims: Object.keys(claims) },
        "a person has no claim for their id",
      );
      return { problem: "no-id" };
    }
    const person = roleMap.personIn(claims, id);
    if (roleMap.grantsOf(person).length === 0) {
      log.warn(
        { person: id, groups: roleMap.groupsIn(claims), claims: Object.keys(claims) },
        "a person has no role",
      );
      return { problem: "no-role" };
    }
    if (isTaken(id, await keys.list())) {
      log.warn(
        { person: id },
        "a person's id is reserved, or is the name of an API key that must be revoked first",
      );
      return { problem: "id-taken" };
    }
    const { sub: subject = "", iat = 0, exp = 0 } = tokens.claims() ?? {};
    const refresh = tokens.refresh_token ? { token: tokens.refresh_token, subject } : undefined;
    if (!refresh)
      log.warn(
        "the identity provider gave no refresh token, so this sign-in ends with its ID token; allow the client refresh tokens, or set WARDWATCH_OIDC_ASK_CONSENT=true",
      );
    return { cookie: await this.sessions.create(person, refresh, clock() + (exp - iat) * SECOND_MS) };
  }

  async #discover(): Promise<void> {
    try {
      await this.provider.discover();
      this.#isReachable = true;
    } catch (error) {
      if (this.#isReachable !== false)
        this.parts.log.warn(
          { cause: providerFault(error) },
          "cannot reach WARDWATCH_OIDC_ISSUER, so nobody can sign in",
        );
      this.#isReachable = false;
    }
  }
}
