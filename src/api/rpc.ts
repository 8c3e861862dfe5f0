import type { IncomingMessage, ServerResponse } from "node:http";
import type {
  DescMethod,
  DescService,
  JsonValue,
  Message,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import type { ConnectError } from "@connectrpc/connect";
import type { Steps } from "../clinical/steps.js";
import type { Caller, Requirement } from "./access/caller.js";
import type { Credential } from "./access/credential.js";

/** A read is of one encounter (a string), of wards (a list), or of every ward (undefined). */
export type ReadSubject = string | readonly string[] | undefined;

/** "refused" means that PostgreSQL is up and did not take the entries, as when their table is locked. */
export type WriteOutcome = "written" | "outage" | "refused";

export interface Call {
  readonly caller: Caller;
  readonly credential: Credential;
  /**
   * On streams and HTTP routes: aborted on cancel, stall, revocation and shutdown, and at the end.
   * Release things here, since a generator that is waiting cannot be made to run its `finally`.
   * On unary calls it is never aborted, so add no listener to it there.
   */
  readonly signal: AbortSignal;
  /**
   * Starts to write a read to the access log, so call it as early as the subject is known. With `mayCountLater`,
   * a repeat is answered once the log has its entry, and the entry's count follows within a second.
   */
  noteRead(subject: ReadSubject, mayCountLater?: boolean): void;
  /** These are the writes that the next answer must wait for. An RPC's answers do, and a route calls `requireLogged`. */
  readonly logWrites: Promise<WriteOutcome>[];
}

type Input<M extends DescMethod> = MessageShape<M["input"]>;
type Output<M extends DescMethod> = MessageInitShape<M["output"]>;

type Handle<M extends DescMethod> = {
  unary: (request: Input<M>, call: Call) => Promise<Output<M>>;
  server_streaming: (request: Input<M>, call: Call) => AsyncIterable<Output<M>>;
  bidi_streaming: (requests: AsyncIterable<Input<M>>, call: Call) => AsyncIterable<Output<M>>;
  client_streaming: never;
}[M["methodKind"]];

/** The gRPC port serialises a streamed object once, however many streams yield it: never change one. */
export interface MethodHandler<M extends DescMethod> extends Requirement {
  readonly handle: Handle<M>;
  /**
   * Stands in for `fromBinary`, and `handle` must take what it gives. A throw is INVALID_ARGUMENT. A large
   * request comes in parts, each with what the parts before it gave.
   */
  decode?(bytes: Buffer, before?: object): object;
  /** Stands in for `fromJson` on the HTTP port, in the same way. */
  readonly decodeJson?: (json: JsonValue) => Steps<object>;
  /** Stands in for `toBinary`. Only for a unary call may it give a promise. */
  readonly encode?: (response: Output<M>) => Uint8Array | Promise<Uint8Array>;
}

export type Handlers<S extends DescService> = {
  readonly [Name in keyof S["method"]]?: MethodHandler<S["method"][Name]>;
};

/** A method with its handler, as the transports see it. `method.methodKind` says which shape `handle` has. */
export interface Rpc extends Requirement {
  readonly method: DescMethod;
  readonly handle: (input: Message | AsyncIterable<Message>, call: Call) => unknown;
  readonly decode?: (bytes: Buffer, before?: Message) => Message;
  readonly decodeJson?: (json: JsonValue) => Steps<Message>;
  readonly encode?: (response: object) => Uint8Array | Promise<Uint8Array>;
}

/** Implements some of a service's methods. One that no file implements is denied to everyone. */
export function implement<S extends DescService>(service: S, handlers: Handlers<S>): Rpc[] {
  return service.methods.flatMap((method) => {
    const handler = (handlers as Record<string, Omit<Rpc, "method"> | undefined>)[method.localName];
    return handler ? [{ ...handler, method }] : [];
  });
}

export interface RouteCall extends Call {
  /** Resolves when the body has arrived and, if it is large, when it is this request's turn. */
  readBody(maxBytes?: number): Promise<Buffer>;
}

/** This is a plain HTTP route. A Refusal thrown before the reply starts becomes a JSON error with its status. */
export interface Route {
  /** GET also answers HEAD. */
  readonly method: "GET" | "POST" | "PUT" | "DELETE";
  /** The path is exact, or is a prefix if it ends in `*`. An exact path wins, and then the longest prefix. */
  readonly path: string;
  /** On a public route the caller has no role and no ward. */
  readonly role: Requirement["role"] | "public";
  readonly allWards?: boolean;
  /**
   * The route answers under any Host, because probes call a replica by its address. Set this only if it shows
   * no patient data.
   */
  readonly anyHost?: boolean;
  /** Answers a failure in the route's own format. Default: Connect's JSON. */
  readonly sendError?: (response: ServerResponse, error: ConnectError, status?: number) => void;
  handle(request: IncomingMessage, response: ServerResponse, call: RouteCall): void | Promise<void>;
}
