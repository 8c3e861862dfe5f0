import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { HOUR_MS } from "../../src/clinical/time.js";
import { scoring } from "../live/api.js";
import { serviceNow } from "../live/clock.js";
import { count } from "../show/words.js";
import { Changes, SeenAlert, useAsSeen } from "./as-seen.js";
import { type Attempt, FormDialog, type Outcome } from "./form-dialog.js";
import { TextField } from "./text-field.js";

const REVIEW_HOURS = [1, 2, 4, 6, 8, 12];

export function ReviewDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const asSeen = useAsSeen(entry);
  const { seen, alerts } = asSeen;
  // The end is counted from here, so that a second try is the same request.
  const [openedAt] = useState(serviceNow);

  function submit(fields: FormData, { requestId }: Attempt): Promise<Outcome> {
    const hours = Number(fields.get("hours"));
    return asSeen.answer(
      scoring.reviewPatient({
        encounterId: entry.encounterId,
        note: String(fields.get("note")),
        until: hours > 0 ? timestampFromMs(openedAt + hours * HOUR_MS) : undefined,
        seen: {
          wardId: seen.encounter?.wardId,
          alerts: alerts.map(({ id, version }) => ({ alertId: id, version })),
        },
        requestId,
      }),
    );
  }

  return (
    <FormDialog
      title="Review"
      entry={seen}
      notice={<Changes asSeen={asSeen} />}
      action="Record review"
      submit={submit}
      labels={{ until: "The end of the review" }}
    >
      {alerts.length === 0 && <p class="hint">There are no open alerts.</p>}
      {alerts.map((alert) => (
        <SeenAlert key={alert.id} alert={alert} asSeen={asSeen} />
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
