import { Code, ConnectError } from "@connectrpc/connect";
import { hasCode } from "../live/api.js";

/** What the person sees each field of a request called, by the field's name in the proto. */
export type FieldLabels = Readonly<Record<string, string>>;

/** The service may or may not have acted. */
export function isUnconfirmed(error: unknown): boolean {
  return hasCode(error, Code.Unknown, Code.Unavailable, Code.DeadlineExceeded, Code.Canceled);
}

/** What to tell the person whose call failed. */
export function explain(error: unknown, _labels: FieldLabels = {}): string {
  if (isUnconfirmed(error)) return "The service did not confirm this. Try again: repeating it is safe.";
  return ConnectError.from(error).rawMessage;
}
