import { setMaxListeners } from "node:events";
import { Code, ConnectError } from "@connectrpc/connect";
import { codeToString } from "@connectrpc/connect/protocol-connect";
import type { Logger } from "pino";
import type { Clock } from "../../engine/context.js";
import { actingFor, authorize, callerWith, type Requirement } from "../access/caller.js";
import { type Authenticate, type Credential, type Peer, refusalIfLapsed } from "../access/credential.js";
import { toStatus } from "../errors.js";
import type { Call, ReadSubject, WriteOutcome } from "../rpc.js";
import { Capacity, Reservation } from "./capacity.js";
import { DEFAULT_CALLS_PER_SECOND, DEFAULT_STALL_MS, DEFAULT_STREAMS } from "./limits.js";
import { Quotas } from "./quotas.js";

const SWEEP_EVERY_MS = 250;
const LOG_DENIALS_EVERY_MS = 10_000;
/** This is about what a call holds before any of its request has arrived. */
const BYTES_OF_A_CALL = 4096;
const NEVER_ABORTED = new AbortController().signal;
setMaxListeners(0, NEVER_ABORTED);

export interface GateOptions {
  readonly authenticate: Authenticate;
  readonly log: Logger;
  /** Credentials expire by this clock. */
  readonly clock: Clock;
  readonly onRead?: (
    reader: Credential,
    method: string,
    subject: ReadSubject,
    mayCountLater?: boolean,
  ) => Promise<WriteOutcome> | undefined;
  /** This is called when a call or stream has ended, as in `onCall("ScoringService/Ingest", "ok", 0.002)`. */
  readonly onCall?: ((method: string, code: string, seconds: number) => void) | undefined;
  /** A client may leave a stream unread for this long. The default is 30 s. */
  readonly stallMs?: number | undefined;
  /** The limit is for each credential. The default is 50,000. */
  readonly maxCallsPerSecond?: number | undefined;
  /** The limit is for each credential. The default is 10,000. */
  readonly maxStreams?: number | undefined;
  /** Large requests may hold this much memory, and so may large replies. The default is 256 MiB. */
  readonly maxLargeBytes?: number | undefined;
}

export interface OpenStream {
  /** Its signal's reason is the ConnectError that the stream was ended with. */
  readonly call: Call;
  /** The port sets this to `performance.now()` when output starts to wait, and clears it when the client reads. */
  blockedSinceMs: number | undefined;
  end(reason: ConnectError): void;
  /**
   * The port calls this when the connection is done with the stream. Until then the stream holds memory,
   * and counts against the limit.
   */
  release(): void;
}

export function anonymous(id: string): Credential {
  return { id, caller: callerWith("anonymous", [], []) };
}

/**
 * Every call on either port passes the gate. It authenticates and authorizes the caller, applies quotas,
 * and reports how the call ended.
 */
export class Gate {
  /** A client has this long to send a large request, or to read a large reply. */
  readonly transferMs: number;
  readonly #capacity: Capacity;
  readonly #quotas: Quotas;
  readonly #streams = new Set<OpenStream>();
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_EVERY_MS).unref();
  #denials = 0;
  #denialLoggedAtMs = Number.NEGATIVE_INFINITY;
  #closing = false;
  /** While it is set, every call is refused with it and every stream is ended with it. */
  refusal: ConnectError | undefined;

  constructor(private readonly options: GateOptions) {
    const { maxCallsPerSecond = DEFAULT_CALLS_PER_SECOND, maxStreams = DEFAULT_STREAMS } = options;
    this.#quotas = new Quotas(maxCallsPerSecond, maxStreams);
    this.#capacity = new Capacity(options.maxLargeBytes);
    this.transferMs = 2 * (options.stallMs ?? DEFAULT_STALL_MS);
  }

  /**
   * This runs before the request's body is read, so that a refused caller costs little. It throws or
   * rejects to refuse.
   */
  admit(peer: Peer, requirement: Requirement): Credential | Promise<Credential> {
    if (this.#closing) throw stopping();
    if (this.refusal) throw this.refusal;
    const found = this.options.authenticate(peer);
    return found instanceof Promise
      ? found.then((credential) => this.#permit(credential, requirement))
      : this.#permit(found, requirement);
  }

  /** The credential is checked again here, because the request may arrive long after the call was admitted. */
  call(method: string, credential: Credential, signal: AbortSignal = NEVER_ABORTED): Call {
    this.#requireInForce(credential);
    const logWrites: Call["logWrites"] = [];
    const noteRead: Call["noteRead"] = (subject, mayCountLater) => {
      const write = this.options.onRead?.(credential, method, subject, mayCountLater);
      if (write && write !== logWrites.at(-1)) logWrites.push(write);
    };
    return { caller: credential.caller, credential, signal, noteRead, logWrites };
  }

  /** This is for a call that `open` has not counted. It throws if the caller has too many under way. */
  reserveCall(credential: Credential): Reservation {
    return new Reservation(this.#capacity, credential.id, BYTES_OF_A_CALL);
  }

  reserve(credential: Credential): Reservation {
    return new Reservation(this.#capacity, credential.id);
  }

  open(method: string, credential: Credential): OpenStream {
    if (this.#closing) throw stopping();
    const controller = new AbortController();
    const stream: OpenStream = {
      call: this.call(method, credential, controller.signal),
      blockedSinceMs: undefined,
      end: (reason) => controller.abort(reason),
      release: () => {
        if (!this.#streams.delete(stream)) return;
        this.#quotas.returnStream(credential.id);
        controller.abort(new ConnectError("the call has ended", Code.Canceled));
      },
    };
    this.#quotas.takeStream(credential.id);
    this.#streams.add(stream);
    return stream;
  }

  /**
   * Returns the status for something that was thrown. A handler that stops because its signal was
   * aborted is not logged as a bug.
   */
  status(error: unknown, method: string, signal?: AbortSignal): ConnectError {
    if (signal?.aborted && error instanceof Error && error.name === "AbortError") return signal.reason;
    const status = toStatus(error, method, this.options.log);
    if (status.code === Code.Unauthenticated || status.code === Code.PermissionDenied)
      this.#logDenial(method, status.code);
    return status;
  }

  /** `code` is undefined if the call succeeded. */
  ended(method: string, code: Code | undefined, startMs: number): void {
    this.options.onCall?.(method, code ? codeToString(code) : "ok", (performance.now() - startMs) / 1000);
  }

  /** Refuses new calls and ends the streams. Unary calls under way are left to finish. */
  close(): void {
    this.#closing = true;
    clearInterval(this.#sweeper);
    for (const stream of this.#streams) stream.end(stopping());
  }

  #permit(credential: Credential, requirement: Requirement): Credential {
    this.#requireInForce(credential);
    this.#quotas.takeCall(credential.id);
    const acting = credential.caller.grants
      ? { ...credential, caller: actingFor(credential.caller, requirement) }
      : credential;
    authorize(acting.caller, requirement);
    return acting;
  }

  #requireInForce(credential: Credential): void {
    const lapsed = refusalIfLapsed(credential, this.options.clock);
    if (lapsed) throw lapsed;
  }

  #sweep(): void {
    const { stallMs = DEFAULT_STALL_MS, log, clock } = this.options;
    const stalledBeforeMs = performance.now() - stallMs;
    for (const stream of this.#streams) {
      if (stream.call.signal.aborted) continue;
      const lapsed = this.refusal ?? refusalIfLapsed(stream.call.credential, clock);
      if (lapsed) stream.end(lapsed);
      else if (stream.blockedSinceMs !== undefined && stream.blockedSinceMs < stalledBeforeMs) {
        log.warn({ credential: stream.call.credential.id }, "ended a stream whose client stopped reading");
        const message = `the stream went unread for ${stallMs / 1000} s; reconnect and resume`;
        stream.end(new ConnectError(message, Code.ResourceExhausted));
      }
    }
    this.#quotas.forgetIdle();
  }

  /** A flood of refused calls must not become a flood of log lines. */
  #logDenial(method: string, code: Code): void {
    this.#denials++;
    if (performance.now() - this.#denialLoggedAtMs < LOG_DENIALS_EVERY_MS) return;
    this.options.log.warn({ calls: this.#denials, method, code: codeToString(code) }, "denied access");
    this.#denialLoggedAtMs = performance.now();
    this.#denials = 0;
  }
}

function stopping(): ConnectError {
  return new ConnectError("this replica is stopping; try again", Code.Unavailable);
}
