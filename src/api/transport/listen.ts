import { Code, ConnectError } from "@connectrpc/connect";
import type { Route, Rpc } from "../rpc.js";
import { endpointsOf } from "./endpoints.js";
import { Gate, type GateOptions } from "./gate.js";
import { type GrpcPort, listenGrpc } from "./grpc-port.js";
import { listenHttp } from "./http-port.js";
import { DEFAULT_GRACE_MS } from "./limits.js";
import type { Port } from "./port.js";
import type { Tls } from "./tls.js";

export interface ListenOptions extends GateOptions {
  readonly host: string;
  /** Port 0 takes any free port. */
  readonly grpcPort: number;
  readonly httpPort: number;
  readonly rpcs: readonly Rpc[];
  readonly routes?: readonly Route[] | undefined;
  readonly tls?: Tls | undefined;
  /** The HTTP port answers to these names, besides loopback, its own address and its certificate's names. */
  readonly allowedHosts?: readonly string[] | undefined;
  /** Staff open the board at this address, which the HTTP port also answers to. */
  readonly publicUrl?: URL | undefined;
  /** `close` waits this long for calls under way. The default is 10 s. */
  readonly graceMs?: number | undefined;
}

export interface Listener {
  readonly grpcPort: number;
  readonly httpPort: number;
  readonly secure: boolean;
  /** Fails health, ends streams and answers UNAVAILABLE with this message, until it is called without one. */
  refuse(message: string | undefined): void;
  /** Fails health, ends streams with UNAVAILABLE, lets unary calls finish, and then cuts off the rest. */
  close(): Promise<void>;
}

/** Serves the same RPCs on the gRPC port and the HTTP port, and the routes on the latter. */
export async function listen(options: ListenOptions): Promise<Listener> {
  const { host, tls, publicUrl, routes = [], allowedHosts = [], graceMs = DEFAULT_GRACE_MS } = options;
  const endpoints = endpointsOf(options.rpcs);
  const gate = new Gate(options);
  let http: Port | undefined;
  let grpc: GrpcPort;
  try {
    http = await listenHttp(
      { host, port: options.httpPort, tls, allowedHosts, publicUrl, routes },
      gate,
      endpoints,
    );
    grpc = await listenGrpc({ host, port: options.grpcPort, tls }, gate, endpoints);
  } catch (error) {
    gate.close();
    http?.destroy();
    throw error;
  }
  const ports = [grpc, http];
  let closed: Promise<void> | undefined;
  return {
    grpcPort: grpc.number,
    httpPort: http.number,
    secure: tls !== undefined,
    refuse(message) {
      gate.refusal = message === undefined ? undefined : new ConnectError(message, Code.Unavailable);
      grpc.setServing(message === undefined && !closed);
    },
    close() {
      grpc.setServing(false);
      gate.close();
      closed ??= closePorts(ports, graceMs);
      return closed;
    },
  };
}

async function closePorts(ports: readonly Port[], graceMs: number): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const graceOver = new Promise((resolve) => {
    timer = setTimeout(resolve, graceMs);
  });
  await Promise.race([Promise.all(ports.map((port) => port.drain())), graceOver]);
  clearTimeout(timer);
  for (const port of ports) port.destroy();
}
