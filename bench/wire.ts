/**
 * A bare gRPC client for messages that are already bytes. The load generator shares the machine with
 * what it measures, and a full client would take as much processor time as the server.
 */
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from "node:http2";

const PREFIX_BYTES = 5;
const WINDOW_BYTES = 16 << 20;

export interface Target {
  readonly port: number;
  readonly token?: string | undefined;
  /** Turns TLS on. */
  readonly ca?: Buffer | undefined;
}

export function frame(message: Uint8Array): Buffer {
  const framed = Buffer.alloc(PREFIX_BYTES + message.length);
  framed.writeUInt32BE(message.length, 1);
  framed.set(message, PREFIX_BYTES);
  return framed;
}

export class Connection {
  readonly #session: ClientHttp2Session;
  readonly #headers: Record<string, string>;

  constructor({ port, token, ca }: Target) {
    this.#session = connect(`${ca ? "https://localhost" : "http://127.0.0.1"}:${port}`, {
      ca,
      maxSessionMemory: 1000,
    });
    // Each open call fails with the same error.
    this.#session.on("error", () => {});
    this.#session.on("connect", () => this.#session.setLocalWindowSize(WINDOW_BYTES));
    this.#headers = {
      ":method": "POST",
      "content-type": "application/grpc",
      te: "trailers",
      ...(token && { authorization: `Bearer ${token}` }),
    };
  }

  call(method: string, framed: Buffer): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      let reply: Buffer | undefined;
      const stream = this.open(
        method,
        (message) => {
          reply = message;
        },
        (failure) => (reply && !failure ? resolve(reply) : reject(failure)),
      );
      stream.end(framed);
    });
  }

  open(
    method: string,
    onMessage: (message: Buffer) => void,
    onEnd: (failure: Error | undefined) => void,
  ): ClientHttp2Stream {
    const stream = this.#session.request({ ...this.#headers, ":path": `/wardwatch.v1.${method}` });
    let pending: Buffer[] = [];
    let missingBytes = 0;
    stream.on("data", (chunk: Buffer) => {
      pending.push(chunk);
      missingBytes -= chunk.length;
      // Joining at every chunk would make so much garbage that the generator's pauses were timed as the service's.
      if (missingBytes > 0) return;
      let bytes = pending.length > 1 ? Buffer.concat(pending) : chunk;
      while (bytes.length >= PREFIX_BYTES && bytes.length >= PREFIX_BYTES + bytes.readUInt32BE(1)) {
        const end = PREFIX_BYTES + bytes.readUInt32BE(1);
        onMessage(bytes.subarray(PREFIX_BYTES, end));
        bytes = bytes.subarray(end);
      }
      pending = bytes.length > 0 ? [bytes] : [];
      missingBytes = PREFIX_BYTES + (bytes.length < PREFIX_BYTES ? 0 : bytes.readUInt32BE(1)) - bytes.length;
    });
    const onStatus = (headers: Record<string, unknown>): void => {
      const status = headers["grpc-status"];
      if (status !== undefined)
        onEnd(
          status === "0"
            ? undefined
            : new Error(
                `${method}: status ${status}: ${decodeURIComponent(String(headers["grpc-message"]))}`,
              ),
        );
    };
    return stream.on("response", onStatus).on("trailers", onStatus).on("error", onEnd);
  }

  close(): void {
    this.#session.destroy();
  }
}
