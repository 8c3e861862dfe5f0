import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { HOUR_MS } from "../../src/clinical/time.js";
import { scoring } from "../live/api.js";
import { MyShiftDialog } from "../shifts/my-shift-dialog.js";
import { canAcknowledge } from "../show/alert-line.js";
import { count } from "../show/words.js";
import { EndQuietButton, isQuiet, OtherAnswers } from "./answer-buttons.js";
import { AlertChoices, Changes, chosenAlerts, NONE_CHOSEN, SeenAlert, useAsSeen } from "./as-seen.js";
import { DialogButton } from "./dialog-button.js";
import { type Attempt, FormDialog, type Outcome } from "./form-dialog.js";
import { TextField } from "./text-field.js";

const QUIET_HOURS = [1, 2, 4];

export function AcknowledgeDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const asSeen = useAsSeen(entry);
  const { seen, alerts } = asSeen;
  const waiting = alerts.filter(canAcknowledge);

  async function submit(fields: FormData, { requestId }: Attempt): Promise<Outcome> {
    const chosen = chosenAlerts(asSeen, fields);
    if (!chosen) return NONE_CHOSEN;
    const hours = Number(fields.get("quiet"));
    const suppressFor = hours > 0 ? durationFromMs(hours * HOUR_MS) : undefined;
    const note = String(fields.get("note"));
    return asSeen.answer(scoring.acknowledgeAlert({ ...chosen, suppressFor, note, requestId }));
  }

  return (
    <FormDialog
      title="Acknowledge"
      entry={seen}
      notice={<Changes asSeen={asSeen} />}
      action="Acknowledge"
      submit={submit}
      labels={{ note: "Note", suppress_for: "Keep warnings quiet" }}
    >
      <AlertChoices asSeen={asSeen} alerts={waiting} legend="Alerts to acknowledge" />
      <TextField name="note" label="Note (optional)" autofocus />
      {waiting.some((alert) => alert.severity === Severity.WARNING) && (
        <label class="field">
          Keep warnings quiet, unless worse, for
          <select name="quiet">
            <option value="">the ward's usual time</option>
            {QUIET_HOURS.map((hours) => (
              <option key={hours} value={hours}>
                {count(hours, "hour")}
              </option>
            ))}
          </select>
        </label>
      )}
      {alerts.filter(isQuiet).map((alert) => (
        <div key={alert.id} class="quiet-alert">
          <SeenAlert alert={alert} asSeen={asSeen} /> <EndQuietButton entry={seen} alert={alert} />
        </div>
      ))}
      <div class="other-answers">
        <span class="hint">Or</span>
        <OtherAnswers entry={seen} />
        <DialogButton opens={<MyShiftDialog wardId={seen.encounter?.wardId ?? ""} />}>My shift</DialogButton>
      </div>
    </FormDialog>
  );
}
