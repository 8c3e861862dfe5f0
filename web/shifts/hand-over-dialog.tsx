import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { type Shift, ShiftOrigin } from "../../gen/ts/wardwatch/v1/rota_service_pb.js";
import { LEVEL_WORDS } from "../../src/client/display/alerts.js";
import { MINUTE_MS } from "../../src/clinical/time.js";
import { DialogButton } from "../dialogs/dialog-button.js";
import { FormDialog, type Outcome } from "../dialogs/form-dialog.js";
import { hasCode, rota } from "../live/api.js";
import { now, serviceNow } from "../live/clock.js";
import { changingRota } from "./rota-changes.js";
import { describeShift } from "./shift-words.js";
import { TakeShiftDialog } from "./take-shift-dialog.js";

const BREAK_MINUTES = [15, 30, 45, 60];
/** No person's id is blank. */
const SOMEONE_ELSE = " ";
const LABELS = { to_person_id: "Their user name", to_name: "Their name", to_contact: "Their bleep or phone" };

interface Props {
  readonly own: readonly Shift[];
  readonly colleagues: readonly Shift[];
  readonly wardId: string;
}

export function HandOverDialog({ own, colleagues, wardId }: Props): JSX.Element {
  const isStranger = useSignal(false);
  // A break is counted from the first try, so that a retry does not lengthen it.
  const firstTriedAt = useRef<number | undefined>(undefined);
  const people = new Map(colleagues.map((shift) => [shift.personId, shift]));

  async function submit(fields: FormData): Promise<Outcome> {
    const text = (name: string): string => String(fields.get(name) ?? "").trim();
    const shiftIds = fields.getAll("shift").map(String);
    if (shiftIds.length === 0) return "Choose at least one shift.";
    firstTriedAt.current ??= serviceNow();
    const breakMs = Number(text("minutes")) * MINUTE_MS;
    const request = {
      toPersonId: text("person") || text("id"),
      toName: people.get(text("person"))?.name ?? text("name"),
      toContact: text("contact"),
      endsAt: breakMs > 0 ? timestampFromMs(firstTriedAt.current + breakMs) : undefined,
    };
    const given: Shift[] = [];
    for (const shiftId of shiftIds)
      given.push(...(await changingRota(rota.handOverShift({ ...request, shiftId }))).shifts);
    const shifts = given.map((shift) => describeShift(shift, now.value)).join(". ");
    return { result: `${request.toName} is on duty in your place. ${shifts}.` };
  }

  function edited(fields: FormData): void {
    isStranger.value = fields.get("person") === SOMEONE_ELSE;
  }

  return (
    <FormDialog
      title="Hand over your shift"
      action="Hand over"
      labels={LABELS}
      submit={submit}
      edited={edited}
    >
      <fieldset class="alert-choices">
        <legend class="unseen">Shifts to hand over</legend>
        {own.map((shift) => (
          <div key={shift.id} class="own-shift">
            <label class="choice">
              <input type="checkbox" name="shift" value={shift.id} defaultChecked />
              {describeShift(shift, now.value)}
            </label>
            {shift.origin === ShiftOrigin.TAKEN && (
              <DialogButton opens={<GiveUpDialog shift={shift} />}>Give up</DialogButton>
            )}
          </div>
        ))}
      </fieldset>
      <div class="shift-fields">
        <label class="field">
          Hand over to
          <select name="person" required autofocus>
            <option value="">Choose…</option>
            {[...people.values()]
              .sort((a, b) => a.name.localeCompare(b.name))
              .map(({ personId, name, level }) => (
                <option key={personId} value={personId}>
                  {name} ({LEVEL_WORDS[level]})
                </option>
              ))}
            <option value={SOMEONE_ELSE}>Someone else</option>
          </select>
        </label>
        <label class="field">
          How long
          <select name="minutes">
            <option value="">The rest of the shift</option>
            {BREAK_MINUTES.map((minutes) => (
              <option key={minutes} value={minutes}>
                A break of {minutes} minutes
              </option>
            ))}
          </select>
        </label>
        {isStranger.value && (
          <>
            <label class="field">
              Their name
              <input name="name" required />
            </label>
            <label class="field">
              <span>
                Their user name <small>which they sign in with</small>
              </span>
              <input name="id" required autocapitalize="none" />
            </label>
          </>
        )}
        <label class="field">
          <span>
            Their bleep or phone <small>if not on the rota</small>
          </span>
          <input name="contact" />
        </label>
      </div>
      <p class="hint">Your open alerts pass to them at once, and page them.</p>
      <div class="other-answers">
        <span class="hint">Or</span>
        <DialogButton opens={<TakeShiftDialog wardId={wardId} />}>Take another shift</DialogButton>
      </div>
    </FormDialog>
  );
}

function GiveUpDialog({ shift }: { shift: Shift }): JSX.Element {
  async function submit(): Promise<undefined> {
    await changingRota(rota.removeShift({ shiftId: shift.id })).catch((error: unknown) => {
      // It is already gone, as after a try whose reply was lost.
      if (!hasCode(error, Code.NotFound)) throw error;
    });
  }
  return (
    <FormDialog title="Give up your shift" action="Give up shift" submit={submit}>
      <p>{describeShift(shift, now.value)}.</p>
      <p class="hint">Nobody takes your place. If someone should, hand it over instead.</p>
    </FormDialog>
  );
}
