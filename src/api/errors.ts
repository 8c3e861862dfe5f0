import { create, toBinary } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { AnySchema, anyPack } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Logger } from "pino";
import { RefusalDetailSchema } from "../../gen/ts/wardwatch/v1/refusal_pb.js";
import { Refusal, type RefusalKind } from "../encounter/refusal.js";
import { toRefusalDetail } from "./messages/refusal.js";

const CODES: Record<RefusalKind, Code> = {
  invalid: Code.InvalidArgument,
  "not-found": Code.NotFound,
  precondition: Code.FailedPrecondition,
  forbidden: Code.PermissionDenied,
  aborted: Code.Aborted,
  exhausted: Code.ResourceExhausted,
  unavailable: Code.Unavailable,
  "out-of-range": Code.OutOfRange,
};

/** Gives the status that the caller is sent. A bug is logged, and its message is kept from the caller. */
export function toStatus(error: unknown, method: string, log: Logger): ConnectError {
  if (error instanceof ConnectError) return error;
  if (error instanceof Refusal) {
    const value = toRefusalDetail(error);
    const details = value && [{ desc: RefusalDetailSchema, value }];
    // Encoding as UTF-8 replaces half a surrogate pair, which cannot be put in a trailer.
    return new ConnectError(Buffer.from(error.message).toString(), CODES[error.kind], undefined, details);
  }
  // Only the stack is logged, because an error's other properties may hold the values that it was working on.
  log.error({ method, stack: error instanceof Error ? error.stack : typeof error }, "a call failed");
  return new ConnectError("internal error; the service's log has the cause", Code.Internal);
}

/**
 * Encodes a google.rpc.Status with as many details as fit. It is written by hand, because Connect does not
 * export that message.
 */
export function encodeStatusDetails(error: ConnectError, message: string, maxBytes: number): Uint8Array {
  const writer = new BinaryWriter().tag(1, WireType.Varint).int32(error.code);
  writer.tag(2, WireType.LengthDelimited).string(message);
  let size = Buffer.byteLength(message);
  for (const detail of error.details) {
    const packed =
      "desc" in detail
        ? anyPack(detail.desc, create(detail.desc, detail.value))
        : create(AnySchema, { typeUrl: `type.googleapis.com/${detail.type}`, value: detail.value });
    const bytes = toBinary(AnySchema, packed);
    size += bytes.length;
    if (size > maxBytes) break;
    writer.tag(3, WireType.LengthDelimited).bytes(bytes);
  }
  return writer.finish();
}
