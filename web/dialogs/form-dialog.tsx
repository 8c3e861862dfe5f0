import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { StatusBanner } from "../frame/status-banner.js";
import { explain } from "../live/api.js";
import { bedAndName } from "../show/words.js";
import { closeDialog } from "./open-dialog.js";

interface Props {
  readonly title: string;
  readonly entry: BoardEntry;
  readonly action: string;
  /** Gives a message if the dialog is to stay open. */
  submit(fields: FormData): Promise<string | undefined>;
  edited?(fields: FormData): void;
  readonly children: ComponentChildren;
}

export const MAX_NOTE_LENGTH = 500;

export function FormDialog({ title, entry, action, submit, edited, children }: Props): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const busy = useSignal(false);
  const problem = useSignal("");
  useLayoutEffect(() => element.current?.showModal(), []);
  // Closing it through the browser gives the focus back to the button that opened it.
  const close = (): void => element.current?.close();

  async function send(form: HTMLFormElement): Promise<void> {
    if (busy.value) return;
    busy.value = true;
    problem.value = "";
    problem.value = (await submit(new FormData(form)).catch(explain)) ?? "";
    busy.value = false;
    if (!problem.value) close();
  }

  return (
    <dialog ref={element} aria-labelledby="dialog-title" onClose={closeDialog}>
      <StatusBanner />
      <form
        autocomplete="off"
        onInput={(event) => edited?.(new FormData(event.currentTarget))}
        onSubmit={(event) => {
          event.preventDefault();
          void send(event.currentTarget);
        }}
      >
        <h2 id="dialog-title">
          {title} <span>{bedAndName(entry)}</span>
        </h2>
        {children}
        <p role="alert" class="problem">
          {problem.value}
        </p>
        <div class="actions">
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class="primary" aria-disabled={busy.value}>
            {busy.value ? "Sending…" : action}
          </button>
        </div>
      </form>
    </dialog>
  );
}
