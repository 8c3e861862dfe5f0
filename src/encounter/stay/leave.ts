/** A patient on leave keeps their bed, and is paused as for a trip off the ward. */

import { DAY_MS } from "../../clinical/time.js";
import type { CommandOf } from "../commands.js";
import type { Draft } from "../draft.js";
import { pauseUntil, resume } from "./care-plans.js";

/** The message that ends a leave may be lost, so the pause ends by itself. The usual one covers a weekend. */
const USUAL_LEAVE_MS = 3 * DAY_MS;
const LONGEST_LEAVE_MS = 14 * DAY_MS;

export function startLeave(draft: Draft, { at, expectedBackAt, actor }: CommandOf<"leave">): void {
  const { record, now } = draft;
  record.leave = { at, isAway: true };
  const until = Math.min(expectedBackAt ?? at + USUAL_LEAVE_MS, at + LONGEST_LEAVE_MS);
  if (until > now) pauseUntil(draft, until, "on leave", actor);
}

export function endLeave(draft: Draft, { at }: { readonly at: number }): void {
  const { record } = draft;
  if (record.leave?.isAway) resume(draft);
  record.leave = { at, isAway: false };
}
