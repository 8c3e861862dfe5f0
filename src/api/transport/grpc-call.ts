import { Code, ConnectError } from "@connectrpc/connect";
import type { Metadata } from "@grpc/grpc-js";
import type { Credential } from "../access/credential.js";
import type { Reservation } from "./capacity.js";
import type { Endpoint } from "./endpoints.js";
import type { Gate } from "./gate.js";
import { countIncoming, cutOff } from "./grpc-incoming.js";
import { OK, peerOf, type RawCall, toGrpcStatus } from "./grpc-wire.js";
import { SMALL_MESSAGE_BYTES } from "./limits.js";

/** This is one call on the gRPC port. grpc-js calls the `on` methods, and reads a message only when it is asked to. */
export abstract class GrpcCall {
  readonly #startMs = performance.now();
  #incomingBytes = 0;
  #isReading = false;
  #clientTimer: NodeJS.Timeout | undefined;
  protected ended = false;
  protected reservation!: Reservation;

  constructor(
    protected readonly gate: Gate,
    protected readonly endpoint: Endpoint,
    protected readonly rawCall: RawCall,
  ) {}

  protected abstract begin(credential: Credential): void;
  abstract onReceiveMessage(bytes: Buffer): void;
  abstract onReceiveHalfClose(): void;

  onReceiveMetadata(metadata: Metadata): void {
    try {
      const admitted = this.gate.admit(peerOf(this.rawCall, metadata), this.endpoint);
      if (admitted instanceof Promise)
        admitted
          .then((credential) => this.ended || this.begin(credential))
          .catch((error) => this.fail(error));
      else this.begin(admitted);
    } catch (error) {
      this.fail(error);
    }
  }

  /**
   * grpc-js calls this at the end of every call. If the call has not ended by then, the client left or
   * grpc-js ended it.
   */
  onCancel(): void {
    if (this.#isReading && this.#incomingBytes > SMALL_MESSAGE_BYTES) cutOff(this.rawCall);
    this.stopWaitingForClient();
    this.reservation?.release();
    if (this.ended) return;
    this.ended = true;
    const late = Number(this.rawCall.getDeadline()) <= Date.now();
    this.gate.ended(this.endpoint.name, late ? Code.DeadlineExceeded : Code.Canceled, this.#startMs);
  }

  /** Counts every byte that arrives from now on against the reservation. */
  protected reserve(reservation: Reservation): void {
    this.reservation = reservation;
    countIncoming(
      this.rawCall,
      (bytes) => this.countRequestBytes(bytes),
      (error) => this.fail(error),
    );
  }

  protected countRequestBytes(change: number): void {
    this.#incomingBytes += change;
    this.reservation.holdRequest(this.#incomingBytes);
    if (this.#isReading && this.#incomingBytes > SMALL_MESSAGE_BYTES) this.waitForClient();
  }

  protected read(): void {
    this.#isReading = true;
    if (this.#incomingBytes > SMALL_MESSAGE_BYTES) this.waitForClient();
    this.rawCall.startRead();
  }

  /** A large message holds a share of the replica's capacity, so its client has only so long to send or read it. */
  protected waitForClient(): void {
    const { transferMs } = this.gate;
    this.#clientTimer ??= setTimeout(() => {
      const message = `the message took more than ${transferMs / 1000} s to arrive`;
      this.finish(new ConnectError(message, Code.ResourceExhausted));
      cutOff(this.rawCall);
    }, transferMs);
  }

  protected stopWaitingForClient(): void {
    this.#isReading = false;
    if (this.#clientTimer) clearTimeout(this.#clientTimer);
    this.#clientTimer = undefined;
  }

  protected fail(error: unknown, signal?: AbortSignal): void {
    this.finish(this.gate.status(error, this.endpoint.name, signal));
  }

  protected finish(error?: ConnectError): void {
    if (this.ended) return;
    this.ended = true;
    this.rawCall.sendStatus(error ? toGrpcStatus(error) : OK);
    this.gate.ended(this.endpoint.name, error?.code, this.#startMs);
  }
}

/** gRPC's specification gives UNIMPLEMENTED for the wrong number of requests. */
export function notOneRequest(): ConnectError {
  return new ConnectError("this method takes exactly one request", Code.Unimplemented);
}
