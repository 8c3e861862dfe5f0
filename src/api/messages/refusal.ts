import type { MessageInitShape } from "@bufbuild/protobuf";
import * as pb from "../../../gen/ts/wardwatch/v1/refusal_pb.js";
import type { Refusal, RefusalReason } from "../../encounter/refusal.js";
import { toDuration } from "./time.js";

const REASONS: Record<RefusalReason, pb.RefusalReason> = {
  required: pb.RefusalReason.REQUIRED,
  "too-long": pb.RefusalReason.TOO_LONG,
  "outside-period": pb.RefusalReason.OUTSIDE_PERIOD,
  "in-future": pb.RefusalReason.IN_FUTURE,
  "out-of-range": pb.RefusalReason.OUT_OF_RANGE,
  worsened: pb.RefusalReason.WORSENED,
  moved: pb.RefusalReason.MOVED,
  discharged: pb.RefusalReason.DISCHARGED,
  "ward-not-covered": pb.RefusalReason.WARD_NOT_COVERED,
  "already-accepted": pb.RefusalReason.ALREADY_ACCEPTED,
  "not-suppressed": pb.RefusalReason.NOT_SUPPRESSED,
  "concern-answered": pb.RefusalReason.CONCERN_ANSWERED,
  "already-corrected": pb.RefusalReason.ALREADY_CORRECTED,
  "unidentified-patient": pb.RefusalReason.UNIDENTIFIED_PATIENT,
  "another-patient": pb.RefusalReason.ANOTHER_PATIENT,
  "shift-over": pb.RefusalReason.SHIFT_OVER,
};

/** The message of a refusal that is about one field begins with that field's name and a colon. */
const LEADING_FIELD = /^[a-z_.]+(?=: )/;

/** Returns undefined if the refusal has no more to say than the error's code does. */
export function toRefusalDetail({
  message,
  details,
}: Refusal): MessageInitShape<typeof pb.RefusalDetailSchema> | undefined {
  const { reason, field = LEADING_FIELD.exec(message)?.[0], name, maxCharacters, maxMs } = details;
  if (reason === undefined && field === undefined) return undefined;
  const maxDuration = maxMs === undefined ? undefined : toDuration(maxMs);
  return { reason: reason && REASONS[reason], field, name, maxCharacters, maxDuration };
}
