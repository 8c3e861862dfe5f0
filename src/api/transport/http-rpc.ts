import type { IncomingMessage, ServerResponse } from "node:http";
import type { Message } from "@bufbuild/protobuf";
import {
  Code,
  ConnectError,
  createConnectRouter,
  createContextKey,
  createContextValues,
  type HandlerContext,
} from "@connectrpc/connect";
import type { UniversalHandler } from "@connectrpc/connect/protocol";
import {
  compressionGzip,
  universalRequestFromNodeRequest,
  universalResponseToNodeResponse,
} from "@connectrpc/connect-node";
import type { Credential } from "../access/credential.js";
import type { Reservation } from "./capacity.js";
import { decodeJson, decodeProtobuf } from "./decode.js";
import { asUnknownFields, encodeJson, encodeProtobuf } from "./encode.js";
import type { Endpoint } from "./endpoints.js";
import type { Gate, OpenStream } from "./gate.js";
import { codeOfReply, holdReply, httpPeer } from "./http-exchange.js";
import { COMPRESS_FROM_BYTES, HttpFraming } from "./http-framing.js";

const CALL = createContextKey<HttpRpcCall | undefined>(undefined);

export type ServeHttp = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Serves one method as Connect and gRPC-Web. */
export function httpRpc(gate: Gate, endpoint: Endpoint): ServeHttp {
  const router = createConnectRouter({
    grpc: false,
    acceptCompression: [compressionGzip],
    compressMinBytes: COMPRESS_FROM_BYTES,
  });
  const implementation = (_: Message, context: HandlerContext): unknown => {
    const call = context.values.get(CALL);
    return endpoint.method.methodKind === "unary" ? call?.unary() : call?.stream(context.signal);
  };
  router.rpc(endpoint.method, implementation as never);
  const handler = router.handlers[0] as UniversalHandler;
  return (request, response) => new HttpRpcCall(gate, endpoint, request, response).serve(handler);
}

class HttpRpcCall {
  #credential!: Credential;
  #stream: OpenStream | undefined;
  #code: Code | undefined;
  #reservation: Reservation | undefined;
  #isJson = false;
  #decoded: Message | undefined;
  #reply: Uint8Array | undefined;

  constructor(
    private readonly gate: Gate,
    private readonly endpoint: Endpoint,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {}

  async serve(handler: UniversalHandler): Promise<void> {
    const { request, response } = this;
    const startMs = performance.now();
    response.once("close", () => {
      this.#stream?.release();
      this.#reservation?.release();
      this.gate.ended(this.endpoint.name, this.#code ?? codeOfReply(response), startMs);
    });
    const values = createContextValues().set(CALL, this);
    const universal = universalRequestFromNodeRequest(request, response, undefined, values);
    const framing = new HttpFraming(universal.header);
    this.#isJson = framing.isJson;
    let reply = await handler({ ...universal, body: this.#body(framing) }).finally(() =>
      this.#reservation?.endTurn(),
    );
    if (this.#reply && reply.status === 200) reply = await framing.withMessage(reply, this.#reply);
    // It fails only when the client has gone.
    await universalResponseToNodeResponse(reply, response).catch(() => response.destroy());
  }

  /** It answers Connect with an empty message, and keeps the real one for `serve`. */
  async unary(): Promise<object> {
    try {
      const { name, method, encode } = this.endpoint;
      const reply = (await this.endpoint.handle(
        this.#takeRequest(),
        this.gate.call(name, this.#credential),
      )) as object;
      const bytes = await (this.#isJson
        ? encodeJson(method.output, reply)
        : (encode?.(reply) ?? encodeProtobuf(method.output, reply)));
      if (this.#reservation) holdReply(this.response, bytes.length, this.#reservation, this.gate.transferMs);
      this.#reply = bytes;
      return {};
    } catch (error) {
      throw this.#status(error);
    }
  }

  /** Only server streams come here, because Connect itself refuses a bidirectional one over HTTP/1.1. */
  async *stream(deadline: AbortSignal): AsyncGenerator<object> {
    try {
      const request = this.#takeRequest();
      // From here on, the call counts as a stream.
      this.#reservation?.endTurn();
      this.#reservation?.release();
      if (this.response.closed) throw clientGone();
      deadline.throwIfAborted();
      const stream = this.gate.open(this.endpoint.name, this.#credential);
      this.#stream = stream;
      deadline.addEventListener("abort", () => stream.end(ConnectError.from(deadline.reason, Code.Canceled)));
      const { method, encode } = this.endpoint;
      const replies = untilEnded(this.endpoint.handle(request, stream.call) as AsyncIterable<object>, stream);
      if (this.#isJson || !encode) return yield* replies;
      for await (const reply of replies) yield asUnknownFields(method.output, encode(reply) as Uint8Array);
    } catch (error) {
      throw this.#status(error);
    }
  }

  /**
   * Connect reads a request before any interceptor runs. The caller is checked here, so that a refused
   * request is never read.
   */
  async *#body(framing: HttpFraming): AsyncGenerator<Uint8Array> {
    try {
      this.#credential = await this.gate.admit(httpPeer(this.request), this.endpoint);
      if (this.response.closed) throw clientGone();
      this.#reservation = this.gate.reserveCall(this.#credential);
      const bytes = await framing.readMessage(this.request, this.#reservation);
      await this.#reservation.takeTurn(bytes.length);
      this.#decoded = await (framing.isJson ? decodeJson : decodeProtobuf)(this.endpoint, bytes);
    } catch (error) {
      throw this.#status(error === this.request.errored ? clientGone() : error);
    }
    yield framing.emptyRequest();
  }

  /** The call lives until its reply has been read, and must not keep the request that long. */
  #takeRequest(): Message {
    const request = this.#decoded as Message;
    this.#decoded = undefined;
    return request;
  }

  #status(error: unknown): ConnectError {
    const status = this.gate.status(error, this.endpoint.name, this.#stream?.call.signal);
    this.#code = status.code;
    return status;
  }
}

function clientGone(): ConnectError {
  return new ConnectError("the client has gone", Code.Canceled);
}

/** Throws as soon as the stream is ended from outside, whatever its handler is waiting for. */
async function* untilEnded(responses: AsyncIterable<object>, stream: OpenStream): AsyncGenerator<object> {
  const { signal } = stream.call;
  const iterator = responses[Symbol.asyncIterator]();
  let interrupt: ((reason: unknown) => void) | undefined;
  signal.addEventListener("abort", () => {
    interrupt?.(signal.reason);
    iterator.return?.().catch(() => {});
  });
  for (;;) {
    signal.throwIfAborted();
    // Promise.race is avoided, because it would keep every result for as long as the signal lives.
    const next = await new Promise<IteratorResult<object>>((resolve, reject) => {
      interrupt = reject;
      iterator.next().then(resolve, reject);
    });
    if (next.done) return;
    stream.blockedSinceMs = performance.now();
    yield next.value;
    stream.blockedSinceMs = undefined;
  }
}
