import type { JSX } from "preact";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import type { Attribution } from "../../gen/ts/wardwatch/v1/observation_pb.js";
import { scoring } from "../live/api.js";
import { now } from "../live/clock.js";
import { caller } from "../live/session.js";
import { canAcknowledge, hasMissedRecheck } from "../show/alert-line.js";
import { AlertChoices, Changes, chosenAlerts, NONE_CHOSEN, useAsSeen } from "./as-seen.js";
import { type Attempt, FormDialog, type Outcome } from "./form-dialog.js";
import { TextField } from "./text-field.js";

const isMine = (by: Attribution | undefined): boolean => by !== undefined && by.actor === caller.value?.name;
/** An acknowledged alert calls for someone again once its recheck is missed. */
const isCalling = (alert: Alert): boolean => canAcknowledge(alert) || hasMissedRecheck(alert, now.value);

export const canAccept = (alert: Alert): boolean => isCalling(alert) && !isMine(alert.accepted);
export const canDecline = (alert: Alert): boolean =>
  isMine(alert.accepted) || (isCalling(alert) && !alert.declined.some(isMine));

export function AcceptDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const asSeen = useAsSeen(entry);

  async function submit(fields: FormData, { requestId }: Attempt): Promise<Outcome> {
    const chosen = chosenAlerts(asSeen, fields);
    return chosen ? asSeen.answer(scoring.acceptAlert({ ...chosen, requestId })) : NONE_CHOSEN;
  }

  return (
    <FormDialog
      title="Accept"
      entry={asSeen.seen}
      notice={<Changes asSeen={asSeen} />}
      action="Accept"
      submit={submit}
    >
      <AlertChoices asSeen={asSeen} alerts={asSeen.alerts.filter(canAccept)} legend="Alerts to accept" />
      <p class="hint">
        This tells the others that you are dealing with it. It still has to be acknowledged, or it will page
        again.
      </p>
    </FormDialog>
  );
}

export function DeclineDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const asSeen = useAsSeen(entry);

  async function submit(fields: FormData, { requestId }: Attempt): Promise<Outcome> {
    const chosen = chosenAlerts(asSeen, fields);
    const reason = String(fields.get("reason"));
    return chosen ? asSeen.answer(scoring.declineAlert({ ...chosen, reason, requestId })) : NONE_CHOSEN;
  }

  return (
    <FormDialog
      title="Decline"
      entry={asSeen.seen}
      notice={<Changes asSeen={asSeen} />}
      action="Decline"
      submit={submit}
    >
      <AlertChoices asSeen={asSeen} alerts={asSeen.alerts.filter(canDecline)} legend="Alerts to decline" />
      <TextField name="reason" label="Reason for declining" required autofocus />
      <p class="hint">
        This says that you cannot deal with it. Once everyone on duty at its level has declined, it goes to
        the next.
      </p>
    </FormDialog>
  );
}
