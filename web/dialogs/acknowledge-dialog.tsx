import { Code } from "@connectrpc/connect";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { type Alert, Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { HOUR_MS, SECOND_MS } from "../../src/clinical/time.js";
import { hasCode, scoring } from "../live/api.js";
import { AlertLine, byUrgency, canAcknowledge } from "../show/alert-line.js";
import { count } from "../show/words.js";
import { currentAlerts } from "./current-alerts.js";
import { explain } from "./failure-words.js";
import { FormDialog } from "./form-dialog.js";
import { TextField } from "./text-field.js";

const QUIET_HOURS = [1, 2, 4];

export function AcknowledgeDialog(props: { entry: BoardEntry }): JSX.Element {
  const { encounterId } = props.entry;
  const waiting = (alerts: readonly Alert[]): Alert[] =>
    alerts.filter(canAcknowledge).sort(byUrgency(props.entry));
  const seen = useSignal(waiting(props.entry.alerts));

  async function submit(fields: FormData): Promise<string | undefined> {
    const chosen = seen.value.filter((alert) => fields.getAll("alert").includes(alert.id));
    const [first, ...companions] = chosen.map(({ id, version }) => ({ alertId: id, version }));
    if (!first) return "Choose at least one alert.";
    const hours = Number(fields.get("quiet"));
    const suppressFor = hours > 0 ? { seconds: BigInt((hours * HOUR_MS) / SECOND_MS) } : undefined;
    try {
      await scoring.acknowledgeAlert({ ...first, companions, suppressFor, note: String(fields.get("note")) });
      return undefined;
    } catch (error) {
      if (!hasCode(error, Code.FailedPrecondition)) throw error;
      seen.value = waiting(await currentAlerts(encounterId));
      const hasWorsened = chosen.every(({ id }) => seen.value.some((alert) => alert.id === id));
      return hasWorsened
        ? "Not acknowledged: it has worsened since you opened this. Read it as it is now, then acknowledge again."
        : `Not acknowledged: ${explain(error)}`;
    }
  }

  return (
    <FormDialog title="Acknowledge" entry={props.entry} action="Acknowledge" submit={submit}>
      <fieldset class="alert-choices">
        <legend class="unseen">Alerts to acknowledge</legend>
        {seen.value.map((alert) => (
          <label key={alert.id} class="choice">
            <input type="checkbox" name="alert" value={alert.id} defaultChecked />
            <AlertLine alert={alert} />
          </label>
        ))}
      </fieldset>
      <TextField name="note" label="Note (optional)" autofocus />
      {seen.value.some((alert) => alert.severity === Severity.WARNING) && (
        <label class="field">
          Keep warnings quiet, unless they worsen, for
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
    </FormDialog>
  );
}
