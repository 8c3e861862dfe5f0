import { randomUUID } from "node:crypto";
import { IdentityProvider, providerFault } from "../../api/access/sign-in/provider.js";
import { type IdentitySettings, readIdentitySettings } from "../../api/access/sign-in/settings.js";
import { type Checks, type Finding, fail, ok, runChecks, warn } from "../../engine/findings.js";
import { counted } from "../terminal.js";

const REACH_IT =
  "Check WARDWATCH_OIDC_ISSUER, and that this machine can reach it. Name a private authority in NODE_EXTRA_CA_CERTS.";

const CHECKS: Checks<IdentityProvider> = {
  async "sign-in provider"(provider) {
    const metadata = (await provider.discover()).serverMetadata();
    if (metadata.code_challenge_methods_supported?.includes("S256") === false)
      return fail("it does not offer PKCE with S256", "Turn on PKCE at the provider.");
    if (metadata.grant_types_supported?.includes("refresh_token") === false)
      return warn(
        "it gives no refresh tokens, so a sign-in ends with its ID token",
        "Allow the refresh_token grant.",
      );
    return ok(`${metadata.issuer} answers; it must allow the redirect to ${provider.redirectUrl}`);
  },

  async "sign-in keys"(provider) {
    const keys = await provider.signingKeys();
    await keys.reload();
    const count = keys.jwks()?.keys.length ?? 0;
    return count > 0
      ? ok(counted(count, "key"))
      : fail("the provider publishes no keys", "Give it a key pair to sign with.");
  },

  // A provider checks the client before the token, so a made-up token is refused as a bad grant only if the client is right.
  "sign-in client": (provider) =>
    provider.refresh(randomUUID()).then(
      () => ok("the provider raises no fault with the client's id and secret"),
      (error) =>
        fail(
          providerFault(error),
          "Check WARDWATCH_OIDC_CLIENT_ID and WARDWATCH_OIDC_CLIENT_SECRET, and let the client use refresh tokens.",
        ),
    ),
};

/** Returns no findings if hospital sign-in is not set up in this environment. */
export async function examineSignIn(environment: NodeJS.ProcessEnv): Promise<Finding[]> {
  let settings: IdentitySettings;
  try {
    settings = await readIdentitySettings(environment);
  } catch (error) {
    return [
      {
        check: "sign-in settings",
        ...fail((error as Error).message, "Put it right, or no replica will start."),
      },
    ];
  }
  if (settings.signIn === undefined) return [];
  const provider = new IdentityProvider(settings.signIn);
  const findings = await runChecks(CHECKS, provider, (error) => fail(providerFault(error), REACH_IT));
  // The later checks only repeat the fault of a provider that cannot be reached.
  return findings[0]?.change === REACH_IT ? findings.slice(0, 1) : findings;
}
