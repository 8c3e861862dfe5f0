/** The board signs in by these routes. Each redirect goes to the provider or to the public URL, and no request can name another. */

import type { ServerResponse } from "node:http";
import { MINUTE_MS } from "../../../clinical/time.js";
import { isRefusal, Refusal } from "../../../encounter/refusal.js";
import type { Route } from "../../rpc.js";
import { httpPeer } from "../../transport/http-exchange.js";
import type { Peer } from "../credential.js";
import { CALLBACK_PATH } from "./provider.js";
import type { HospitalSignIn } from "./sign-in.js";
import type { SignInProblem, SignInStatus } from "./status.js";

const START_PATH = "sign-in/start";
const WARN_MS = 2 * MINUTE_MS;

type Reply = ({ readonly location: URL } | { readonly status: SignInStatus }) & {
  readonly cookies?: string[];
};
type Handler = (signIn: HospitalSignIn, peer: Peer, query: URLSearchParams) => Promise<Reply>;

export function signInRoutes(signIn: HospitalSignIn | undefined): Route[] {
  const route = (method: Route["method"], path: string, handler: Handler): Route => ({
    method,
    path: `/${path}`,
    role: "public",
    async handle(request, response) {
      if (!signIn && method === "GET") throw new Refusal("not-found", "hospital sign-in is not set up");
      const query = new URLSearchParams(request.url?.slice(`/${path}`.length));
      send(response, signIn ? await handler(signIn, httpPeer(request), query) : { status: {} });
    },
  });
  return [
    route("GET", START_PATH, start),
    route("GET", CALLBACK_PATH, callback),
    route("POST", "sign-in/status", (signIn, peer) => status(signIn, peer, false)),
    route("POST", "sign-in/use", (signIn, peer) => status(signIn, peer, true)),
    route("POST", "sign-in/end", end),
  ];
}

async function start(signIn: HospitalSignIn): Promise<Reply> {
  const begun = await signIn.begin();
  if ("problem" in begun) return { location: boardWith(signIn, begun.problem) };
  return { location: begun.url, cookies: [signIn.cookies.setAttempt(begun.attempt)] };
}

async function callback(signIn: HospitalSignIn, peer: Peer, query: URLSearchParams): Promise<Reply> {
  const { cookies, sessions, settings } = signIn;
  const attempt = cookies.attempt(peer);
  // A forged link changes nothing, so it can neither sign anyone out nor spoil an attempt that is under way.
  if (attempt === undefined || attempt.state !== query.get("state"))
    return { location: boardWith(signIn, "stale") };
  const failed = (problem: SignInProblem): Reply => ({
    location: boardWith(signIn, problem),
    cookies: [cookies.clearAttempt(), cookies.clearSession()],
  });
  try {
    // Someone else may now be at the keyboard, so the last sign-in ends even if this one fails.
    const previous = cookies.sessionFromAnySite(peer);
    if (previous) await sessions.signOut(previous);
    const finished = await signIn.finish(query, attempt);
    if ("problem" in finished) return failed(finished.problem);
    return {
      location: settings.publicUrl,
      cookies: [cookies.clearAttempt(), cookies.setSession(finished.cookie)],
    };
  } catch (error) {
    if (isRefusal(error, "unavailable")) return failed("unavailable");
    throw error;
  }
}

async function status(signIn: HospitalSignIn, peer: Peer, isUse: boolean): Promise<Reply> {
  const cookie = signIn.cookies.session(peer);
  const session = cookie === undefined ? undefined : await signIn.sessions.find(cookie);
  if (session === undefined || session.whyOver) return { status: signedOut(signIn) };
  if (isUse) session.use();
  const { stored, idleInMs, expiresInMs } = session;
  const { idleMs } = signIn.settings;
  const warnMs = Math.min(WARN_MS, idleMs / 2);
  return {
    status: { ...signedOut(signIn), session: { id: stored.id, idleMs, idleInMs, expiresInMs, warnMs } },
  };
}

async function end(signIn: HospitalSignIn, peer: Peer): Promise<Reply> {
  const cookie = signIn.cookies.session(peer);
  if (cookie === undefined) return { status: signedOut(signIn) };
  await signIn.sessions.signOut(cookie);
  return { status: signedOut(signIn), cookies: [signIn.cookies.clearSession()] };
}

function signedOut({ settings, provider }: HospitalSignIn): SignInStatus {
  return { startUrl: new URL(START_PATH, settings.publicUrl).href, providerSignOutUrl: provider.signOutUrl };
}

function boardWith({ settings }: HospitalSignIn, problem: SignInProblem): URL {
  return new URL(`?problem=${problem}`, settings.publicUrl);
}

function send(response: ServerResponse, reply: Reply): void {
  if (reply.cookies) response.setHeader("set-cookie", reply.cookies);
  if ("location" in reply)
    response.writeHead(303, { location: reply.location.href, "referrer-policy": "no-referrer" }).end();
  else response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply.status));
}
