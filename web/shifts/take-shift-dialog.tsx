import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Role } from "../../gen/ts/wardwatch/v1/access_service_pb.js";
import { Problem } from "../../src/clinical/input.js";
import { readBeds } from "../../src/formats/rota/beds.js";
import { EVERY_WARD } from "../../src/rota/shift.js";
import { FormDialog, type Outcome } from "../dialogs/form-dialog.js";
import { LevelOptions } from "../dialogs/level-options.js";
import { rota } from "../live/api.js";
import { now, serviceNow } from "../live/clock.js";
import { caller, hasRoleOn } from "../live/session.js";
import { UNASSIGNED } from "../live/ward.js";
import { wards } from "../live/wards.js";
import { span } from "../show/words.js";
import { changingRota } from "./rota-changes.js";
import { describeShift } from "./shift-words.js";

const LABELS = {
  ward_ids: "Ward",
  ends_at: "Until",
  beds: "Beds",
  contact: "Bleep or phone",
  name: "Your name",
};

/** The next moment at which the clock shows this time, such as "07:30". */
function nextTimeOfDay(time: string, afterMs: number): number {
  const [hours = 0, minutes = 0] = time.split(":").map(Number);
  const at = new Date(afterMs);
  at.setHours(hours, minutes, 0, 0);
  return at.getTime() > afterMs ? at.getTime() : at.setDate(at.getDate() + 1);
}

export function TakeShiftDialog({ wardId }: { wardId: string }): JSX.Element {
  const [openedAt] = useState(serviceNow);
  const endsAt = useSignal<number | undefined>(undefined);
  const wardIds = [...new Set([wardId, ...wards.value.map((ward) => ward.wardId)])].filter(
    (id) => id !== "" && id !== UNASSIGNED && hasRoleOn(Role.CLINICIAN, id),
  );

  function edited(fields: FormData): void {
    endsAt.value = fields.get("until") ? nextTimeOfDay(String(fields.get("until")), openedAt) : undefined;
  }

  async function submit(fields: FormData): Promise<Outcome> {
    const text = (name: string): string => String(fields.get(name) ?? "").trim();
    const beds = readBeds(text("beds"));
    if (beds instanceof Problem) return "Write the beds like this: 1-6, 9.";
    if (beds.length > 0 && text("ward") === EVERY_WARD) return "Choose one ward, or leave the beds empty.";
    const { shifts } = await changingRota(
      rota.takeShift({
        wardIds: [text("ward")],
        level: Number(text("level")),
        beds,
        endsAt: timestampFromMs(nextTimeOfDay(text("until"), openedAt)),
        contact: text("contact"),
        name: text("name"),
      }),
    );
    return {
      result: `You are on duty. ${shifts.map((shift) => describeShift(shift, now.value)).join(". ")}.`,
    };
  }

  return (
    <FormDialog title="Take a shift" action="Take shift" labels={LABELS} submit={submit} edited={edited}>
      <div class="shift-fields">
        <label class="field">
          On duty as
          <select name="level" required autofocus>
            <option value="">Choose…</option>
            <LevelOptions />
          </select>
        </label>
        <label class="field">
          Ward
          <select name="ward" required>
            {wardIds[0] !== wardId && <option value="">Choose…</option>}
            {wardIds.map((id) => (
              <option key={id}>{id}</option>
            ))}
            {hasRoleOn(Role.CLINICIAN) && <option value={EVERY_WARD}>Every ward</option>}
          </select>
        </label>
        <label class="field">
          <span>
            Until <small>{endsAt.value !== undefined && `in ${span(endsAt.value - now.value)}`}</small>
          </span>
          <input name="until" type="time" required />
        </label>
        <label class="field">
          <span>
            Beds <small>such as 1-6, 9, or empty for all</small>
          </span>
          <input name="beds" />
        </label>
        <label class="field">
          <span>
            Bleep or phone <small>if not on the rota</small>
          </span>
          <input name="contact" />
        </label>
        {!caller.value?.personName && (
          <label class="field">
            <span>
              Your name <small>if not on the rota</small>
            </span>
            <input name="name" />
          </label>
        )}
      </div>
      <p class="hint">Alerts will page you from now, beside whoever else is on duty.</p>
    </FormDialog>
  );
}
