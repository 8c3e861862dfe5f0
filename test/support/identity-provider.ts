import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { parseRoleMap } from "../../src/api/access/role-map-file.js";
import type { SignInSettings } from "../../src/api/access/sign-in/settings.js";
import { HOUR, MINUTE } from "./readings.js";

export const CLIENT = { id: "wardwatch", secret: "a-secret-of-the-tests" };
const LOGIN_FORM = `<!doctype html><title>Provider</title>
  <form method="post"><label>User <input name="user"></label><button>Continue</button></form>`;

export const ROLE_MAP = `
claims: { id: staff_id, groups: realm_access.roles }
groups:
  Ward A Nurses: { role: clinician, wards: [A] }
  Ward B Readers: { role: read, wards: [B] }
  Informatics: { role: admin, wards: all }
`;

export async function listenOnLoopback(server: Pick<Server, "listen" | "address">) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

async function newKey() {
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  return { ...(await exportJWK(privateKey)), kid: randomUUID() };
}

/** What a provider has issued outlasts its change of key, which makes a new Provider. */
function storeIn(records: Map<string, Record<string, unknown>>) {
  return (model: string) => ({
    upsert: async (id: string, payload) => void records.set(`${model} ${id}`, payload),
    find: async (id: string) => records.get(`${model} ${id}`),
    findByUid: async (uid: string) =>
      [...records.values()].find((each) => each.kind === model && each.uid === uid),
    consume: async (id: string) => void Object.assign(records.get(`${model} ${id}`)!, { consumed: 1 }),
    destroy: async (id: string) => void records.delete(`${model} ${id}`),
    async revokeByGrantId(grantId: string) {
      for (const [key, each] of records) if (each.grantId === grantId) records.delete(key);
    },
  });
}

/**
 * The oidc-provider package on loopback, with a login page that asks only for a user. It rotates refresh tokens, and
 * withdraws the grant if one is used twice. Its `sub` is opaque, and the other claims are in UserInfo alone.
 */
export async function startIdentityProvider(publicUrls: string[]) {
  const people = new Map<string, Record<string, unknown>>();
  const records = new Map<string, Record<string, unknown>>();
  const state = { failing: /^$/, givesRefreshTokens: true, refreshes: 0 };
  let provider: Provider;
  const server = createServer((request, response) => {
    if (state.failing.test(request.url!)) response.writeHead(503).end();
    else if (request.url!.startsWith("/interaction/")) void logIn(request, response);
    else provider.callback()(request, response);
  });
  // The board is at 127.0.0.1, so a browser takes this for another site.
  const issuer = `http://localhost:${await listenOnLoopback(server)}`;

  async function logIn(request: IncomingMessage, response: ServerResponse) {
    if (request.method === "GET")
      return response.writeHead(200, { "content-type": "text/html" }).end(LOGIN_FORM);
    const accountId = `opaque-${new URLSearchParams(await text(request)).get("user")}`;
    const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope("openid profile offline_access");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  async function changeKey() {
    provider = new Provider(issuer, {
      adapter: storeIn(records),
      clients: [
        {
          client_id: CLIENT.id,
          client_secret: CLIENT.secret,
          redirect_uris: publicUrls.map((url) => `${url}/sign-in/callback`),
          grant_types: ["authorization_code", "refresh_token"],
        },
      ],
      jwks: { keys: [await newKey()] },
      cookies: { keys: [CLIENT.secret] },
      claims: { openid: ["sub"], profile: ["name", "staff_id", "realm_access"] },
      features: {
        devInteractions: { enabled: false },
        revocation: { enabled: true, allowedPolicy: () => true },
      },
      pkce: { required: () => true },
      issueRefreshToken: () => state.givesRefreshTokens,
      rotateRefreshToken: true,
      ttl: {
        AccessToken: 3600,
        Grant: 86_400,
        IdToken: 600,
        Interaction: 600,
        RefreshToken: 86_400,
        Session: 86_400,
      },
      findAccount(_, sub: string) {
        const claims = people.get(sub.replace("opaque-", ""));
        return claims && { accountId: sub, claims: () => ({ sub, ...claims }) };
      },
    });
    provider.on("grant.success", ({ oidc }) => {
      if (oidc.params.grant_type === "refresh_token") state.refreshes++;
    });
  }
  await changeKey();

  return {
    issuer,
    state,
    changeKey,
    /** As real providers do, it leaves out a list that is empty. */
    setPerson(id: string, name: string, ...roles: string[]) {
      people.set(id, { staff_id: id, name, ...(roles.length > 0 && { realm_access: { roles } }) });
    },
    removePerson: (id: string) => people.delete(id),
    refreshTokensOf: (id: string) =>
      [...records.values()]
        .filter(({ kind, accountId }) => kind === "RefreshToken" && accountId === `opaque-${id}`)
        .map(({ jti }) => jti as string),
    settingsFor: (publicUrl: string): SignInSettings => ({
      publicUrl: new URL(`${publicUrl}/`),
      issuer: new URL(issuer),
      clientId: CLIENT.id,
      clientSecret: CLIENT.secret,
      scopes: "openid profile offline_access",
      asksConsent: false,
      roleMap: parseRoleMap(ROLE_MAP),
      idleMs: 30 * MINUTE,
      longestMs: 13 * HOUR,
      renewMs: 5 * MINUTE,
    }),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export type IdentityProvider = Awaited<ReturnType<typeof startIdentityProvider>>;
