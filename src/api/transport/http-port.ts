import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Route } from "../rpc.js";
import type { Endpoint } from "./endpoints.js";
import type { Gate } from "./gate.js";
import { HostCheck } from "./host-check.js";
import { sendError } from "./http-exchange.js";
import { routesAt, serveRoute } from "./http-route.js";
import { httpRpc, type ServeHttp } from "./http-rpc.js";
import { bind, type Port } from "./port.js";
import type { Tls } from "./tls.js";

const SERVER_OPTIONS = {
  /** This limits only the receiving of a request, because a reply may stream for ever. */
  requestTimeout: 60_000,
  /** This is longer than a load balancer's usual 60 s, so that it never reuses a connection just as we close it. */
  keepAliveTimeout: 75_000,
  keepAlive: true,
  keepAliveInitialDelay: 20_000,
};

interface HttpSettings {
  readonly host: string;
  readonly port: number;
  readonly tls: Tls | undefined;
  readonly allowedHosts: readonly string[];
  readonly publicUrl: URL | undefined;
  readonly routes: readonly Route[];
}

export async function listenHttp(
  settings: HttpSettings,
  gate: Gate,
  endpoints: readonly Endpoint[],
): Promise<Port> {
  const { host, port, tls } = settings;
  const serve = dispatcher(settings, gate, endpoints);
  const secure = tls && createTlsServer({ ...SERVER_OPTIONS, ...tls.pems, requestCert: !!tls.pems.ca });
  tls?.onRenewal((pems) => secure?.setSecureContext(pems));
  const server: Server = secure ?? createServer(SERVER_OPTIONS);
  server.on("request", (request, response) => {
    response.setHeader("cache-control", "no-store").setHeader("x-content-type-options", "nosniff");
    response.once("close", () => {
      // What is left of a refused body is discarded, or its sender might never see the refusal.
      request.resume();
      if (!server.listening) server.closeIdleConnections();
    });
    serve(request, response).catch((error) => sendError(response, gate.status(error, "HTTP")));
  });
  return bind(server, host, port, "WARDWATCH_HTTP_PORT");
}

function dispatcher(settings: HttpSettings, gate: Gate, endpoints: readonly Endpoint[]): ServeHttp {
  const hosts = new HostCheck(settings.host, settings.allowedHosts, settings.tls, settings.publicUrl);
  const rpcs = new Map(endpoints.map((endpoint) => [endpoint.path, httpRpc(gate, endpoint)]));
  return async (request: IncomingMessage, response: ServerResponse) => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    const rpc = rpcs.get(path);
    const routes = rpc ? [] : routesAt(settings.routes, path);
    const route = routes.find(
      ({ method }) => method === (request.method === "HEAD" ? "GET" : request.method),
    );
    if (!route?.anyHost) hosts.requireOwnHost(request);
    hosts.requireOwnOrigin(request);
    if (rpc) return rpc(request, response);
    if (route) return serveRoute(gate, route, request, response);
    const methods = routes.filter((other) => other.path === path).map(({ method }) => method);
    if (methods.length === 0) throw new ConnectError("nothing is served at this path", Code.NotFound);
    response.setHeader("allow", methods.join(", "));
    sendError(response, new ConnectError(`this path takes ${methods.join(" or ")}`, Code.Unimplemented), 405);
  };
}
