import { createServer, type Socket } from "node:net";
import { createServer as createTlsServer, TLSSocket } from "node:tls";
import type { Logger } from "pino";
import { logBug } from "../../engine/context.js";
import { Capacity, Reservation } from "../transport/capacity.js";
import { DEFAULT_GRACE_MS, DEFAULT_STALL_MS } from "../transport/limits.js";
import { bind } from "../transport/port.js";
import type { Tls } from "../transport/tls.js";
import { MllpConnection } from "./connection.js";
import type { DropReason, MllpCounts } from "./counts.js";
import type { Receive } from "./receive.js";
import { senderCheck } from "./senders.js";

const DEFAULT_MAX_CONNECTIONS = 256;
const LOG_DROPS_EVERY_MS = 10_000;
/** A connection may be quiet for hours, so only TCP can tell that its sender has gone. */
const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true, keepAlive: true, keepAliveInitialDelay: 20_000 };

export interface MllpSettings {
  /** 0 takes any free port. */
  readonly port: number;
  /** Each is an address or a CIDR range. */
  readonly allowedSenders?: readonly string[] | undefined;
  /** Default: 256. */
  readonly maxConnections?: number | undefined;
}

export interface MllpOptions extends MllpSettings {
  readonly host: string;
  readonly tls: Tls | undefined;
  readonly receive: Receive;
  readonly counts: MllpCounts;
  readonly log: Logger;
  readonly stallMs?: number | undefined;
  readonly graceMs?: number | undefined;
}

export interface MllpListener {
  readonly port: number;
  /** Answers the messages that are being processed, and then closes every connection. */
  close(): Promise<void>;
}

export async function listenMllp(options: MllpOptions): Promise<MllpListener> {
  const { tls, receive, counts, log, stallMs = DEFAULT_STALL_MS, graceMs = DEFAULT_GRACE_MS } = options;
  const isAllowed = senderCheck(options.allowedSenders ?? []);
  const noteDrop = dropLog(log, counts);
  const capacity = new Capacity();
  const open = new Map<MllpConnection, Promise<unknown>>();

  function drop(socket: Socket, reason: DropReason, cause: string): void {
    noteDrop(socket.remoteAddress, reason, cause);
    socket.destroy();
  }
  function serve(socket: Socket): void {
    if (!server.listening) return void socket.destroy();
    const actor = actorOf(socket);
    const connection = new MllpConnection(socket.on("error", ignore), {
      receive: (frame) => receive(frame, actor),
      stallMs,
      reservation: new Reservation(capacity, actor),
      onDropped: (cause) => noteDrop(socket.remoteAddress, "faulty", cause),
    });
    const served = connection.serve().catch((error) => logBug(log, error, "an MLLP connection failed"));
    counts.connections++;
    open.set(
      connection,
      served.finally(() => {
        open.delete(connection);
        counts.connections--;
      }),
    );
  }

  const handshakes =
    tls &&
    createTlsServer({ ...tls.pems, requestCert: !!tls.pems.ca, handshakeTimeout: stallMs }, serve).on(
      "tlsClientError",
      (_, socket) => drop(socket, "tls", "its TLS handshake failed"),
    );
  tls?.onRenewal((pems) => handshakes?.setSecureContext(pems));
  const server = createServer(SOCKET_OPTIONS, (socket) => {
    socket.on("error", ignore);
    if (!isAllowed(socket.remoteAddress ?? ""))
      drop(socket, "not-allowed", "it is not in WARDWATCH_MLLP_ALLOWED_SENDERS");
    else if (handshakes) handshakes.emit("connection", socket);
    else serve(socket);
  });
  server.maxConnections = options.maxConnections ?? DEFAULT_MAX_CONNECTIONS;
  server.on("drop", (peer) =>
    noteDrop(peer?.remoteAddress, "too-many", `${server.maxConnections} are open already`),
  );
  const port = await bind(server, options.host, options.port, "WARDWATCH_MLLP_PORT");

  return {
    port: port.number,
    async close() {
      server.close();
      for (const connection of open.keys()) connection.stop();
      const graceOver = setTimeout(port.destroy, graceMs);
      await Promise.all(open.values());
      clearTimeout(graceOver);
      port.destroy();
    },
  };
}

/** A socket's error also fails the read from it, and is handled there. */
function ignore(): void {}

/** Names a sender for the audit trail. MSH-3 is not used, because a sender can put anything there. */
function actorOf(socket: Socket): string {
  const name = socket instanceof TLSSocket ? socket.getPeerCertificate().subject?.CN : undefined;
  return `mllp:${name ?? socket.remoteAddress?.replace("::ffff:", "")}`;
}

/** A sender that keeps reconnecting must not flood the log. */
function dropLog(
  log: Logger,
  counts: MllpCounts,
): (address: string | undefined, reason: DropReason, cause: string) => void {
  let connections = 0;
  let loggedAtMs = Number.NEGATIVE_INFINITY;
  return (address, reason, cause) => {
    counts.drops[reason]++;
    connections++;
    if (performance.now() - loggedAtMs < LOG_DROPS_EVERY_MS) return;
    log.warn({ connections, address, cause }, "dropped an MLLP connection");
    loggedAtMs = performance.now();
    connections = 0;
  };
}
