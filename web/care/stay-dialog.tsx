import { create } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren, ComponentProps, JSX } from "preact";
import { type BoardEntry, type Encounter, EncounterSchema } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { RefusalDetailSchema } from "../../gen/ts/wardwatch/v1/refusal_pb.js";
import { type Attempt, FormDialog, type Outcome } from "../dialogs/form-dialog.js";
import { TextField } from "../dialogs/text-field.js";
import { encounters } from "../live/api.js";
import { describeChanges } from "./stay-words.js";

/** The patient as the person at the dialog has seen them. */
export interface SeenStay {
  readonly entry: Signal<BoardEntry>;
  readonly encounter: Encounter;
}

export function useSeenStay(opened: BoardEntry): SeenStay {
  const entry = useSignal(opened);
  return { entry, encounter: entry.value.encounter ?? create(EncounterSchema) };
}

/** Every request that changes a stay has these fields. */
export interface StayRequest {
  readonly encounterId: string;
  readonly seen: Encounter;
  readonly requestId: string;
  readonly reason: string;
}

export const textOf = (fields: FormData, name: string): string => String(fields.get(name) ?? "").trim();

export const isOutdated = (error: unknown): boolean =>
  ConnectError.from(error).findDetails(RefusalDetailSchema)[0]?.field === "seen";

interface Props extends Pick<ComponentProps<typeof FormDialog>, "title" | "action" | "labels"> {
  readonly children?: ComponentChildren;
  readonly stay: SeenStay;
  /** One sentence on what this will do to scoring and paging. */
  readonly effect: ComponentChildren;
  /** Whether a reason must be given. It is left out where the service records none. */
  readonly reason?: "required" | "optional";
  send(request: StayRequest, fields: FormData, attempt: Attempt): Promise<Outcome>;
}

/** The service refuses a change that would undo someone else's. The dialog then shows the patient as they now are. */
export function StayDialog({ stay, effect, reason, send, children, ...form }: Props): JSX.Element {
  const { encounterId } = stay.entry.value;
  const seen = stay.encounter;

  async function submit(fields: FormData, attempt: Attempt): Promise<Outcome> {
    try {
      const request = { encounterId, seen, requestId: attempt.requestId, reason: textOf(fields, "reason") };
      return await send(request, fields, attempt);
    } catch (error) {
      if (!isOutdated(error)) throw error;
      const { entry } = await encounters.getEncounter({ encounterId });
      if (!entry?.encounter) throw error;
      stay.entry.value = entry;
      const changes = describeChanges(seen, entry.encounter).join("; ");
      return `Not saved: the record has changed since you opened this.${changes && ` It now says: ${changes}.`} Check it, then decide again.`;
    }
  }

  return (
    <FormDialog {...form} class="care-dialog" entry={stay.entry.value} submit={submit}>
      {children}
      <Effect>{effect}</Effect>
      {reason && (
        <TextField
          name="reason"
          label={reason === "required" ? "Reason" : "Reason (optional)"}
          required={reason === "required"}
        />
      )}
    </FormDialog>
  );
}

export function Effect({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="effect" aria-live="polite">
      {children}
    </p>
  );
}
