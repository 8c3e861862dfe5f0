/** A review is a clinician's record that they have seen the patient and have a plan. */

import { describeDuration, MINUTE_MS } from "../../../clinical/time.js";
import { fingerprintOf } from "../../../policy/fingerprint.js";
import type { CommandOf } from "../../commands.js";
import type { Draft } from "../../draft.js";
import type { Attribution } from "../../encounter-record.js";
import { Refusal } from "../../refusal.js";
import { noteDoctorHasAnswered } from "../comfort-care.js";
import { endReviewOf } from "../paging/next-page.js";
import { withAnswered } from "../paging/worsening.js";
import { type Alert, type AlertRef, isAboutCondition } from "./alert.js";
import { movedSinceSeen, withWhatWasSeen } from "./as-seen.js";
import { markLastEvent } from "./episode.js";
import { downgradeOrRecover } from "./lifecycle.js";
import { answer } from "./responses.js";

/** After this long, the same note from the same clinician is a new review. */
const RETRY_WITHIN_MS = 10 * MINUTE_MS;

function requireSeen(draft: Draft, alerts: readonly Alert[], seen: readonly AlertRef[]): void {
  for (const { id, rule, version, worsenedVersion, risenVersion = 0, movedVersion = 0, heldBack } of alerts) {
    const seenVersion = seen.find((each) => each.id === id)?.version ?? 0;
    if (seenVersion > version)
      throw new Refusal("invalid", `seen: the ${rule} alert is at version ${version}, not ${seenVersion}`);
    if (seenVersion > 0 && seenVersion < movedVersion) throw movedSinceSeen(draft);
    if (heldBack || seenVersion >= Math.max(worsenedVersion, risenVersion)) continue;
    const change = seenVersion === 0 ? "is new" : "is worse";
    throw new Refusal(
      "precondition",
      `the patient has worsened since they were seen: the ${rule} alert ${change}`,
      { reason: "worsened" },
    );
  }
}

/** A retry changes nothing, because it must not cover an alert that was raised after the first try. */
function isRetriedReview(
  { record: { review }, now }: Draft,
  { actor, reason, until }: CommandOf<"review">,
  request: string,
): boolean {
  return (
    review?.set.actor === actor &&
    review.set.reason === reason &&
    review.request === request &&
    (until !== undefined || now < review.set.at + RETRY_WITHIN_MS)
  );
}

export function endOfReview({ now, settings }: Draft, { until }: CommandOf<"review">): number {
  return until ?? now + settings.reviewMs.usual;
}

export function review(draft: Draft, command: CommandOf<"review">): void {
  const { record, now, settings } = draft;
  const { longest } = settings.reviewMs;
  const { seen } = command;
  const until = endOfReview(draft, command);
  if (record.dischargedAt !== undefined)
    throw new Refusal("precondition", "the patient has been discharged", { reason: "discharged" });
  if ((command.seenWardId ?? record.wardId) !== record.wardId) throw movedSinceSeen(draft);
  if (!(until > now && until <= now + longest))
    throw new Refusal("invalid", `until: must be in the next ${describeDuration(longest)}`, {
      reason: "outside-period",
      maxMs: longest,
    });
  const request = fingerprintOf([command.until, seen?.map(({ version }) => version)]);
  if (isRetriedReview(draft, command, request)) return;

  const alerts = draft.openAlerts().filter(({ rule, silent }) => isAboutCondition(rule) && !silent);
  const covered = alerts.filter(({ rule }) => rule !== "concern");
  // No reading can recheck a critical concern, so a review is what it waits for once it is acknowledged.
  const concerns = alerts.filter(({ rule, recheck }) => rule === "concern" && recheck);
  if (seen) requireSeen(draft, [...covered, ...concerns], seen);
  const by = draft.signedBy(command);
  record.review = { until, set: by, request };
  noteDoctorHasAnswered(draft, by);
  for (const alert of covered) {
    const shown = seen?.find(({ id }) => id === alert.id);
    cover(draft, alert, withWhatWasSeen(by, alert, shown), until);
  }
  for (const concern of concerns) {
    downgradeOrRecover(draft, concern, undefined, "warning");
    markLastEvent(draft, { response: "review" });
  }
}

/**
 * A critical condition is reviewed as it is now, and not at a peak that has passed. A warning keeps what was
 * acknowledged, so that a review never makes it noisier.
 */
function cover(draft: Draft, alert: Alert, by: Attribution, until: number): void {
  const { eased, condition = alert.severity, current = alert.worst } = alert;
  const extent =
    condition === "warning" ? withAnswered(eased ?? current, condition, alert, draft.now) : current;
  const review = { ...extent, severity: condition, until };
  const suppressedUntil = alert.severity === "warning" ? until : undefined;
  answer(draft, { ...alert, review, suppressedUntil, metSinceAcknowledged: undefined }, by, "review");
}

export function endReview(draft: Draft): void {
  draft.record.review = undefined;
  for (const alert of draft.openAlerts()) if (alert.review) endReviewOf(draft, alert);
}

/** This ends only the record's review, because each alert that the review covered has a timer of its own. */
export function forgetLapsedReview({ record, changes, now }: Draft): void {
  if (record.review === undefined || record.review.until > now) return;
  record.review = undefined;
  changes.boardChanged = true;
}
