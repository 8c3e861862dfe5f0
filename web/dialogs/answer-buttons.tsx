/** The Acknowledge dialog and the patient's page offer the same answers. */

import type { JSX } from "preact";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { now } from "../live/clock.js";
import { toMs } from "../show/words.js";
import { AcceptDialog, canAccept, canDecline, DeclineDialog } from "./accept-dialogs.js";
import { DialogButton } from "./dialog-button.js";
import { EndQuietDialog } from "./reason-dialogs.js";
import { ReviewDialog } from "./review-dialog.js";

export const isQuiet = (alert: Alert): boolean => toMs(alert.suppressedUntil) > now.value;

export function OtherAnswers({ entry }: { entry: BoardEntry }): JSX.Element {
  return (
    <>
      {entry.alerts.some(canAccept) && (
        <DialogButton opens={<AcceptDialog entry={entry} />}>Accept</DialogButton>
      )}
      {entry.alerts.some(canDecline) && (
        <DialogButton opens={<DeclineDialog entry={entry} />}>Decline</DialogButton>
      )}
      {!entry.encounter?.dischargedAt && (
        <DialogButton opens={<ReviewDialog entry={entry} />}>Record a review</DialogButton>
      )}
    </>
  );
}

export function EndQuietButton({ entry, alert }: { entry: BoardEntry; alert: Alert }): JSX.Element {
  return (
    <DialogButton
      aria-label={`End quiet time: ${alert.message}`}
      opens={<EndQuietDialog entry={entry} alert={alert} />}
    >
      End quiet time
    </DialogButton>
  );
}
