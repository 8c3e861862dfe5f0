/** Puts a failed call in the ward's words. The service's own message is for programmers, and is never shown. */

import { durationMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";
import {
  type RefusalDetail,
  RefusalDetailSchema,
  RefusalReason,
} from "../../gen/ts/wardwatch/v1/refusal_pb.js";
import { describeDuration } from "../../src/clinical/time.js";

/** What the person sees each field of a request called, by the field's name in the proto. */
export type FieldLabels = Readonly<Record<string, string>>;

const UNCONFIRMED = [Code.Unknown, Code.Unavailable, Code.DeadlineExceeded, Code.Canceled, Code.Internal];
const CHANGED = "The record has changed since you opened this. Close it, and look again.";

const CODE_WORDS: Partial<Record<Code, string>> = {
  [Code.Unauthenticated]: "You have been signed out. Sign in again.",
  [Code.PermissionDenied]: "You are not allowed to do this on this ward.",
  [Code.NotFound]: "This is no longer in the record. Close it, and look again.",
  [Code.FailedPrecondition]: CHANGED,
  [Code.AlreadyExists]: CHANGED,
  [Code.Aborted]: "Someone else was changing this at the same moment. Try again.",
  [Code.ResourceExhausted]: "The service is busy. Wait a moment, and try again.",
};

/** `what` names the field at fault, and begins a sentence. */
const REASON_WORDS: Record<RefusalReason, ((what: string, detail: RefusalDetail) => string) | undefined> = {
  [RefusalReason.UNSPECIFIED]: undefined,
  [RefusalReason.REQUIRED]: (what) => `${what} must be filled in.`,
  [RefusalReason.TOO_LONG]: (what, { maxCharacters }) =>
    `${what} is too long. Shorten it to ${maxCharacters.toLocaleString("en")} characters.`,
  [RefusalReason.OUTSIDE_PERIOD]: (what, { maxDuration }) =>
    `${what} must be within the next ${describeDuration(maxDuration ? durationMs(maxDuration) : 0)}.`,
  [RefusalReason.IN_FUTURE]: (what) => `${what} is in the future.`,
  [RefusalReason.OUT_OF_RANGE]: (what) => `${what} is beyond what is possible. Check it.`,
  [RefusalReason.WORSENED]: () =>
    "Not recorded: it has worsened, or there is more to read. Read it as it is now, then decide again.",
  [RefusalReason.MOVED]: (_, { name }) =>
    `Not recorded: the patient has moved to ward ${name}, whose staff must see this for themselves.`,
  [RefusalReason.DISCHARGED]: () => "Not recorded: the patient has been discharged.",
  [RefusalReason.WARD_NOT_COVERED]: () => "Not recorded: the patient is now on a ward that you do not cover.",
  [RefusalReason.ALREADY_ACCEPTED]: (_, { name }) => `${name} has already accepted this alert.`,
  [RefusalReason.NOT_SUPPRESSED]: () => "This alert is no longer being kept quiet.",
  [RefusalReason.CONCERN_ANSWERED]: () =>
    "Your concern was raised as you first wrote it, and has been answered.",
  [RefusalReason.ALREADY_CORRECTED]: () => "This reading has already been corrected or withdrawn.",
  [RefusalReason.UNIDENTIFIED_PATIENT]: () => "This patient has not been identified. Use their own record.",
  [RefusalReason.ANOTHER_PATIENT]: () => "That stay belongs to another patient. Check the numbers.",
  [RefusalReason.SHIFT_OVER]: () => "That shift is over, or has already been handed over.",
};

function detailOf(error: unknown): RefusalDetail | undefined {
  return ConnectError.from(error).findDetails(RefusalDetailSchema)[0];
}

export const isRefusedFor = (error: unknown, reason: RefusalReason): boolean =>
  detailOf(error)?.reason === reason;

/** The service may or may not have acted. */
export const isUnconfirmed = (error: unknown): boolean => UNCONFIRMED.includes(ConnectError.from(error).code);

/** What to tell the person whose call failed. */
export function explain(error: unknown, labels: FieldLabels = {}): string {
  if (isUnconfirmed(error)) return "The service did not confirm this. Try again: repeating it is safe.";
  const detail = detailOf(error);
  const label = detail && labels[detail.field];
  const what = label ? `“${label}”` : "Something that you entered";
  return (
    (detail && REASON_WORDS[detail.reason]?.(what, detail)) ??
    CODE_WORDS[ConnectError.from(error).code] ??
    `${what} was not accepted. Check it, and try again.`
  );
}
