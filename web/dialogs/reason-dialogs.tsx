import { Code } from "@connectrpc/connect";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { type Alert, Escalation, Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { LEVEL_WORDS } from "../../src/client/display/alerts.js";
import { hasCode, scoring } from "../live/api.js";
import { AlertLine } from "../show/alert-line.js";
import { capitalise } from "../show/words.js";
import { currentAlerts } from "./current-alerts.js";
import { FormDialog } from "./form-dialog.js";
import { TextField } from "./text-field.js";

const LEVELS = [Escalation.NURSE, Escalation.NURSE_IN_CHARGE, Escalation.DOCTOR, Escalation.RAPID_RESPONSE];

function Reason({ label }: { label: string }): JSX.Element {
  return <TextField name="reason" label={label} required autofocus />;
}

export function CloseDialog({ entry, alert }: { entry: BoardEntry; alert: Alert }): JSX.Element {
  const seen = useSignal(alert);

  async function submit(fields: FormData): Promise<string | undefined> {
    const reason = String(fields.get("reason"));
    try {
      await scoring.closeAlert({ alertId: alert.id, version: seen.value.version, reason });
      return undefined;
    } catch (error) {
      if (!hasCode(error, Code.FailedPrecondition)) throw error;
      const alerts = await currentAlerts(entry.encounterId);
      const current = alerts.find(({ id }) => id === alert.id);
      if (!current) return "This alert has already closed.";
      seen.value = current;
      return "Not closed: it has worsened since you opened this. Read it as it is now, then decide again.";
    }
  }

  return (
    <FormDialog title="Close alert" entry={entry} action="Close alert" submit={submit}>
      <AlertLine alert={seen.value} />
      <Reason label="Reason for closing" />
      <p class="hint">The rule stays in force, and can raise a new alert.</p>
    </FormDialog>
  );
}

export function ConcernDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  async function submit(fields: FormData): Promise<undefined> {
    await scoring.raiseConcern({
      encounterId: entry.encounterId,
      reason: String(fields.get("reason")),
      level: Number(fields.get("level")),
      severity: fields.has("critical") ? Severity.CRITICAL : Severity.WARNING,
    });
  }
  return (
    <FormDialog title="Raise a concern" entry={entry} action="Raise concern" submit={submit}>
      <Reason label="What worries you?" />
      <label class="field">
        Whom to page
        <select name="level">
          <option value={Escalation.UNSPECIFIED}>Nurse, or doctor if critical</option>
          {LEVELS.map((level) => (
            <option key={level} value={level}>
              {capitalise(LEVEL_WORDS[level])}
            </option>
          ))}
        </select>
      </label>
      <label class="choice">
        <input type="checkbox" name="critical" /> It is critical
      </label>
      <p class="hint">This raises an alert whatever the scores say. It stays open until someone closes it.</p>
    </FormDialog>
  );
}

export function EndReviewDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  async function submit(fields: FormData): Promise<undefined> {
    await scoring.endReview({ encounterId: entry.encounterId, reason: String(fields.get("reason")) });
  }
  return (
    <FormDialog title="End review" entry={entry} action="End review" submit={submit}>
      <Reason label="Reason for ending it" />
      <p class="hint">Alerts that still hold page again, as if the review had run out.</p>
    </FormDialog>
  );
}
