/** A person answers the alert that they were shown, which may have changed by the time their answer arrives. */

import type { Draft } from "../../draft.js";
import type { Attribution } from "../../encounter-record.js";
import { Refusal } from "../../refusal.js";
import type { Alert, AlertRef } from "./alert.js";

export function movedSinceSeen({ record: { wardId } }: Draft): Refusal {
  const message = "the patient has moved to another ward since they were seen";
  return new Refusal("precondition", message, { reason: "moved", name: wardId });
}

/**
 * Returns undefined if the alert has closed meanwhile. Refuses if it has worsened, or changed ward, since the
 * version that the caller saw.
 */
export function openAlertAsSeen(draft: Draft, id: string, version: number | undefined): Alert | undefined {
  const alert = draft.openAlerts().find((candidate) => candidate.id === id);
  if (alert === undefined || version === undefined) return alert;
  if (version > alert.version)
    throw new Refusal("invalid", `version: the alert is at version ${alert.version}, not ${version}`);
  if (version < (alert.movedVersion ?? 0)) throw movedSinceSeen(draft);
  if (version < alert.worsenedVersion) {
    throw new Refusal(
      "precondition",
      `the ${alert.rule} alert has worsened since version ${version}; it is now at version ${alert.version}`,
      { reason: "worsened" },
    );
  }
  return alert;
}

/** Adds to a signature what the person read, if the alert now says something else. */
export function withWhatWasSeen(
  by: Attribution,
  alert: Alert,
  seen: Pick<AlertRef, "message"> | undefined,
): Attribution {
  return seen?.message === undefined || seen.message === alert.message
    ? by
    : { ...by, seenMessage: seen.message };
}
