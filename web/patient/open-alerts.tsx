import type { JSX } from "preact";
import type { Alert } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { describeDeclines, describeNoResponder, namesOf } from "../../src/client/display/people.js";
import { AcknowledgeDialog } from "../dialogs/acknowledge-dialog.js";
import { EndQuietButton, isQuiet, OtherAnswers } from "../dialogs/answer-buttons.js";
import { DialogButton } from "../dialogs/dialog-button.js";
import { CloseDialog } from "../dialogs/reason-dialogs.js";
import { now } from "../live/clock.js";
import { mayAct } from "../live/session.js";
import { AlertLine, byUrgency, canAcknowledge } from "../show/alert-line.js";
import { capitalise, moment, toMs } from "../show/words.js";

export function OpenAlerts({ entry }: { entry: BoardEntry }): JSX.Element {
  const { alerts } = entry;
  return (
    <section class="card">
      <div class="card-top">
        <h3>Open alerts</h3>
        {mayAct(entry) && alerts.some(canAcknowledge) && (
          <DialogButton class="primary" opens={<AcknowledgeDialog entry={entry} />}>
            Acknowledge
          </DialogButton>
        )}
      </div>
      {alerts.length === 0 && <p class="hint">None.</p>}
      <ul class="open-alerts">
        {alerts.toSorted(byUrgency(entry)).map((alert) => (
          <li key={`${alert.id} ${alert.rule}`}>
            <div>
              <AlertLine alert={alert} />
              {alert.acknowledged?.reason && <q>{alert.acknowledged.reason}</q>}
              {alert.acknowledged?.seenMessage && (
                <p class="hint">Acknowledged when it read: {alert.acknowledged.seenMessage}</p>
              )}
              <People alert={alert} />
              {isQuiet(alert) && (
                <p class="hint">
                  Quiet until {moment(toMs(alert.suppressedUntil), now.value)}, unless it worsens.
                </p>
              )}
            </div>
            {mayAct(entry) && !alert.provisional && (
              <div class="alert-buttons">
                {isQuiet(alert) && <EndQuietButton entry={entry} alert={alert} />}
                <DialogButton
                  aria-label={`Close alert: ${alert.message}`}
                  opens={<CloseDialog entry={entry} alert={alert} />}
                >
                  Close
                </DialogButton>
              </div>
            )}
          </li>
        ))}
      </ul>
      {mayAct(entry) && alerts.length > 0 && (
        <div class="actions alert-answers">
          <OtherAnswers entry={entry} />
        </div>
      )}
    </section>
  );
}

function People({ alert }: { alert: Alert }): JSX.Element | null {
  const { recipients, escalationHeldUntil } = alert;
  const sentences = [
    describeNoResponder(alert),
    recipients.length > 0 && `for ${namesOf(recipients)}`,
    toMs(escalationHeldUntil) > now.value &&
      `no escalation before ${moment(toMs(escalationHeldUntil), now.value)}`,
    ...describeDeclines(alert),
  ].flatMap((words) => words || []);
  return sentences.length > 0 ? <p class="hint">{sentences.map(capitalise).join(" · ")}</p> : null;
}
