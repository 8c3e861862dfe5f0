import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { HOUR_MS } from "../../src/clinical/time.js";
import { hasCode, scoring } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { AlertLine, byUrgency } from "../show/alert-line.js";
import { count } from "../show/words.js";
import { currentAlerts } from "./current-alerts.js";
import { explain } from "./failure-words.js";
import { FormDialog } from "./form-dialog.js";
import { TextField } from "./text-field.js";

const REVIEW_HOURS = [1, 2, 4, 6, 8, 12];

export function ReviewDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounterId } = entry;
  const seen = useSignal(entry.alerts.filter(({ provisional }) => !provisional));
  // The end is counted from here, so that a second try is the same request.
  const openedAt = useSignal(serviceNow()).value;

  async function submit(fields: FormData): Promise<string | undefined> {
    const hours = Number(fields.get("hours"));
    try {
      await scoring.reviewPatient({
        encounterId,
        note: String(fields.get("note")),
        until: hours > 0 ? timestampFromMs(openedAt + hours * HOUR_MS) : undefined,
        seen: { alerts: seen.value.map(({ id, version }) => ({ alertId: id, version })) },
      });
      return undefined;
    } catch (error) {
      if (!hasCode(error, Code.FailedPrecondition)) throw error;
      seen.value = await currentAlerts(encounterId);
      return `Not recorded: ${explain(error)}. Read the alerts as they are now, then decide again.`;
    }
  }

  return (
    <FormDialog title="Review" entry={entry} action="Record review" submit={submit}>
      {seen.value.length === 0 && <p class="hint">There are no open alerts.</p>}
      {seen.value.toSorted(byUrgency(entry)).map((alert) => (
        <AlertLine key={alert.id} alert={alert} />
      ))}
      <TextField name="note" label="Plan" required autofocus />
      <label class="field">
        The review lasts for
        <select name="hours">
          <option value="">the ward's usual time</option>
          {REVIEW_HOURS.map((hours) => (
            <option key={hours} value={hours}>
              {count(hours, "hour")}
            </option>
          ))}
        </select>
      </label>
      <p class="hint">
        This records that you have seen the patient. Until it ends, these alerts page only if they get worse.
        New alerts, concerns, overdue sets and lost signals page as ever.
      </p>
    </FormDialog>
  );
}
