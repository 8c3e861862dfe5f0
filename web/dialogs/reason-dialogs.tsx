import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { type Alert, Escalation, Severity } from "../../gen/ts/wardwatch/v1/alert_pb.js";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { RefusalReason } from "../../gen/ts/wardwatch/v1/refusal_pb.js";
import { actorOf } from "../../src/client/display/actor.js";
import { scoring } from "../live/api.js";
import { AlertLine } from "../show/alert-line.js";
import { Changes, SeenAlert, useAsSeen } from "./as-seen.js";
import { explain, isRefusedFor } from "./failure-words.js";
import { type Attempt, FormDialog, type Outcome } from "./form-dialog.js";
import { LevelOptions } from "./level-options.js";
import { TextField } from "./text-field.js";

export function CloseDialog({ entry, alert: opened }: { entry: BoardEntry; alert: Alert }): JSX.Element {
  const asSeen = useAsSeen(entry);
  const alert = asSeen.alerts.find(({ id }) => id === opened.id) ?? opened;

  function submit(fields: FormData, { requestId }: Attempt): Promise<Outcome> {
    const reason = String(fields.get("reason"));
    return asSeen.answer(
      scoring.closeAlert({ alertId: alert.id, version: alert.version, reason, requestId }),
    );
  }

  return (
    <FormDialog
      title="Close alert"
      entry={asSeen.seen}
      notice={<Changes asSeen={asSeen} />}
      action="Close alert"
      submit={submit}
    >
      <SeenAlert alert={alert} asSeen={asSeen} />
      <TextField name="reason" label="Reason for closing" required autofocus />
      <p class="hint">
        {alert.rule === "concern"
          ? "This closes every concern above."
          : "The next abnormal reading can raise a new alert."}
      </p>
    </FormDialog>
  );
}

export function ConcernDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const open = entry.alerts.find(({ rule }) => rule === "concern");
  // Each "Page again" is a new request, and the tries after it are retries of that one.
  const rounds = useRef({ asked: 0, agreed: 0 }).current;

  async function submit(fields: FormData, { requestId, confirmed, isRetry }: Attempt): Promise<Outcome> {
    if (confirmed) rounds.agreed = rounds.asked;
    try {
      const { alert } = await scoring.raiseConcern({
        encounterId: entry.encounterId,
        reason: String(fields.get("reason")),
        level: Number(fields.get("level")),
        severity: fields.has("critical") ? Severity.CRITICAL : Severity.WARNING,
        requestId: `${requestId}-${rounds.agreed}`,
      });
      const answer = alert?.closed ?? alert?.acknowledged;
      if (!isRetry || !answer) return undefined;
      // Otherwise they would take it that someone is being paged now.
      const what = alert?.closed ? "closed" : "acknowledged";
      return {
        result: `Your first try raised this concern, and ${actorOf(answer)} has ${what} it. Nobody was paged again.`,
      };
    } catch (error) {
      if (!isRefusedFor(error, RefusalReason.CONCERN_ANSWERED)) throw error;
      rounds.asked = rounds.agreed + 1;
      return { confirm: `${explain(error)} Page again with these words?`, action: "Page again" };
    }
  }

  return (
    <FormDialog title="Raise a concern" entry={entry} action="Raise concern" submit={submit}>
      {open && <AlertLine alert={open} />}
      <TextField name="reason" label="What worries you?" required autofocus />
      <label class="field">
        Whom to page
        <select name="level">
          <option value={Escalation.UNSPECIFIED}>Nurse, or doctor if critical</option>
          <LevelOptions />
        </select>
      </label>
      <label class="choice">
        <input type="checkbox" name="critical" /> It is critical
      </label>
      <p class="hint">
        {open
          ? "Yours joins the concern above, and pages again."
          : "This raises an alert whatever the scores say."}{" "}
        It stays open until someone closes it.
      </p>
    </FormDialog>
  );
}

export function EndReviewDialog({ entry }: { entry: BoardEntry }): JSX.Element {
  const { encounterId, encounter } = entry;
  async function submit(fields: FormData, { requestId }: Attempt): Promise<undefined> {
    await scoring.endReview({ encounterId, reason: String(fields.get("reason")), requestId });
  }
  return (
    <FormDialog title="End review" entry={entry} action="End review" submit={submit}>
      <p>
        Plan by {actorOf(encounter?.review?.set)}: <q>{encounter?.review?.set?.reason}</q>
      </p>
      <TextField name="reason" label="Reason for ending it" required autofocus />
      <p class="hint">Alerts that still hold page again, as if the review had run out.</p>
    </FormDialog>
  );
}

export function EndQuietDialog({ entry, alert }: { entry: BoardEntry; alert: Alert }): JSX.Element {
  async function submit(fields: FormData, { requestId }: Attempt): Promise<undefined> {
    await scoring.liftSuppression({ alertId: alert.id, reason: String(fields.get("reason")), requestId });
  }
  return (
    <FormDialog title="End quiet time" entry={entry} action="End quiet time" submit={submit}>
      <AlertLine alert={alert} />
      <TextField name="reason" label="Reason (optional)" autofocus />
      <p class="hint">This warning can then page again, if a reading shows that it still holds.</p>
    </FormDialog>
  );
}
