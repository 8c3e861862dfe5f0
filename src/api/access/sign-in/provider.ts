/** This file holds all that is said to the identity provider. */

import { compactVerify, createRemoteJWKSet } from "jose";
import * as oidc from "openid-client";
import { MINUTE_MS, SECOND_MS } from "../../../clinical/time.js";
import type { Claims } from "../claims.js";
import type { SignInSettings } from "./settings.js";

const TIMEOUT_MS = 5 * SECOND_MS;
/** A person has this long to get through the provider's pages. */
export const ATTEMPT_MS = 15 * MINUTE_MS;
export const CALLBACK_PATH = "sign-in/callback";
/** These errors say that the person's grant is gone. Any other is a fault of the provider or of our settings. */
const GRANT_IS_GONE = ["invalid_grant", "interaction_required", "login_required", "consent_required"];

/** The browser keeps this while the person is at the provider, so that any replica can finish the sign-in. */
export interface Attempt {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
  readonly startedAtMs: number;
}

export type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

export class IdentityProvider {
  readonly redirectUrl: URL;
  #configuration: oidc.Configuration | undefined;

  constructor(private readonly settings: SignInSettings) {
    this.redirectUrl = new URL(CALLBACK_PATH, settings.publicUrl);
  }

  /** Reads the provider's description of itself afresh. */
  async discover(): Promise<oidc.Configuration> {
    const { issuer, clientId, clientSecret } = this.settings;
    this.#configuration = await oidc.discovery(issuer, clientId, clientSecret, undefined, {
      timeout: TIMEOUT_MS / SECOND_MS,
      execute: issuer.protocol === "http:" ? [oidc.allowInsecureRequests] : [],
    });
    return this.#configuration;
  }

  /** This is the provider's own page for signing out, if it has one. The address carries no token. */
  get signOutUrl(): string | undefined {
    const configuration = this.#configuration;
    if (!configuration?.serverMetadata().end_session_endpoint) return undefined;
    return oidc.buildEndSessionUrl(configuration).href;
  }

  async begin(nowMs: number): Promise<{ attempt: Attempt; url: URL }> {
    const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
    const url = oidc.buildAuthorizationUrl(await this.#configured(), {
      redirect_uri: this.redirectUrl.href,
      scope: this.settings.scopes,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      // Ward computers are shared, so the provider's memory of the last person must not count.
      prompt: this.settings.asksConsent ? "login consent" : "login",
      max_age: "0",
    });
    return { attempt: { state, nonce, verifier, startedAtMs: nowMs }, url };
  }

  /** Takes the query with which the provider sent the browser back. */
  async finish(query: URLSearchParams, attempt: Attempt, nowMs: number): Promise<Tokens> {
    const sinceStartMs = Math.min(Math.max(0, nowMs - attempt.startedAtMs), ATTEMPT_MS);
    return oidc.authorizationCodeGrant(await this.#configured(), new URL(`?${query}`, this.redirectUrl), {
      expectedState: attempt.state,
      expectedNonce: attempt.nonce,
      pkceCodeVerifier: attempt.verifier,
      // The person must have proved who they are during this attempt, even if `prompt` was cut from the address.
      maxAge: Math.ceil(sinceStartMs / SECOND_MS),
    });
  }

  /** Returns undefined if the provider no longer vouches for the person. */
  async refresh(refreshToken: string): Promise<Tokens | undefined> {
    try {
      return await oidc.refreshTokenGrant(await this.#configured(), refreshToken);
    } catch (error) {
      if (error instanceof oidc.ResponseBodyError && GRANT_IS_GONE.includes(error.error)) return undefined;
      throw error;
    }
  }

  /** Providers put claims in the ID token, in UserInfo or in both. The ID token's come first. */
  async claimsOf(tokens: Tokens, subject: string): Promise<Claims> {
    const configuration = await this.#configured();
    const claims = tokens.claims();
    if (tokens.id_token) await compactVerify(tokens.id_token, await this.signingKeys());
    if (claims && claims.sub !== subject) throw new Error("the provider answered for another person");
    const hasUserInfo = configuration.serverMetadata().userinfo_endpoint !== undefined;
    if (claims && (this.settings.roleMap.isAnsweredBy(claims) || !hasUserInfo)) return claims;
    try {
      return { ...(await oidc.fetchUserInfo(configuration, tokens.access_token, subject)), ...claims };
    } catch (error) {
      // UserInfo may be closed to this client, or on a host that the hospital's firewall keeps us from.
      const isClosed = error instanceof oidc.WWWAuthenticateChallengeError;
      if (claims && (isClosed || this.settings.roleMap.groupsIn(claims).length > 0)) return claims;
      throw error;
    }
  }

  /** The keys are fetched for every ID token, so that a changed one works at once. */
  async signingKeys(): Promise<ReturnType<typeof createRemoteJWKSet>> {
    const { jwks_uri: url } = (await this.#configured()).serverMetadata();
    if (url === undefined) throw new Error("the provider publishes no jwks_uri");
    return createRemoteJWKSet(new URL(url), { timeoutDuration: TIMEOUT_MS });
  }

  async revoke(refreshToken: string): Promise<void> {
    const configuration = await this.#configured();
    if (configuration.serverMetadata().revocation_endpoint)
      await oidc.tokenRevocation(configuration, refreshToken, { token_type_hint: "refresh_token" });
  }

  async #configured(): Promise<oidc.Configuration> {
    return this.#configuration ?? this.discover();
  }
}

/** Says why a call to the provider failed. The errors themselves are never logged, because they may hold tokens. */
export function providerFault(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return `the provider answered ${error.error}${error.error_description ? `: ${error.error_description}` : ""}`;
  const { message, cause } = error as Error;
  if (cause instanceof Response) return `${message}: ${cause.status}`;
  return cause instanceof Error
    ? `${message}: ${cause.message || (cause as NodeJS.ErrnoException).code}`
    : message;
}
