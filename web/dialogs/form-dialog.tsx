import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { BoardEntry } from "../../gen/ts/wardwatch/v1/encounter_pb.js";
import { StatusBanner } from "../frame/status-banner.js";
import { describePatient } from "../show/patient-identity.js";
import { LeaveFor } from "./dialog-button.js";
import { explain, type FieldLabels, isUnconfirmed } from "./failure-words.js";
import { closeDialog, openDialog } from "./open-dialog.js";

export interface Attempt {
  /** It is the same for every try from one opening of the dialog. */
  readonly requestId: string;
  /** The person has said yes to a `Question`, and has changed nothing since it was asked. */
  readonly confirmed: boolean;
  /** An earlier try got no reply, so the service may already have acted. */
  readonly isRetry: boolean;
}

/** It is shown above the buttons, and `action` takes the main button's place until the form is changed. */
interface Question {
  readonly confirm: ComponentChildren;
  readonly action: string;
}

/** Nothing closes the dialog, and a string is a problem that keeps it open. A result takes the form's place. */
export type Outcome = undefined | string | Question | { readonly result: ComponentChildren };

interface Props {
  readonly title: string;
  /** The patient, if the dialog is about one. */
  readonly entry?: BoardEntry | undefined;
  /** The words on the main button. */
  readonly action: string;
  /** Let a failed call throw: the dialog puts it in the ward's words. */
  submit(fields: FormData, attempt: Attempt): Promise<Outcome>;
  edited?(fields: FormData): void;
  /** The labels by which a refusal names the request's fields, such as `{ birth_date: "Date of birth" }`. A `TextField` gives its own. */
  readonly labels?: FieldLabels;
  /** It stays in view above the buttons, and nothing in the form moves when it fills. */
  readonly notice?: ComponentChildren;
  /** A class for the dialog's own style sheet. */
  readonly class?: string;
  readonly children: ComponentChildren;
}

/** A board that is served without TLS has no `crypto.randomUUID`. */
const newRequestId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");
const contentOf = (form: HTMLFormElement | null): string => JSON.stringify(form && [...new FormData(form)]);

function labelsOf(form: HTMLFormElement | null): FieldLabels {
  const fields = form?.querySelectorAll<HTMLTextAreaElement>("[data-label]") ?? [];
  return Object.fromEntries(Array.from(fields, ({ name, dataset }) => [name, dataset.label ?? ""]));
}

export function FormDialog(props: Props): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const form = useRef<HTMLFormElement>(null);
  const [requestId] = useState(newRequestId);
  const progress = useRef({ opened: "", isEdited: false, confirmed: false, isRetry: false }).current;
  const busy = useSignal(false);
  const outcome = useSignal<Outcome>(undefined);
  // This is what leaving will do, while the person is being asked whether to.
  const leaving = useSignal<(() => void) | undefined>(undefined);
  const shown = typeof outcome.value === "object" ? outcome.value : undefined;
  const question = shown && "confirm" in shown ? shown : undefined;
  const done = shown && "result" in shown ? shown : undefined;

  useLayoutEffect(() => {
    element.current?.showModal();
    // Focusing a field far down must not scroll away the patient and what is being answered.
    element.current?.scrollTo(0, 0);
    progress.opened = contentOf(form.current);
  }, []);
  // A reply can come after this dialog has gone, and must not close the next.
  const close = (): void => void (element.current && closeDialog());

  async function send(fields: FormData): Promise<void> {
    if (busy.value) return;
    busy.value = true;
    leaving.value = undefined;
    // The answer outlasts a failure, so that a retry does not ask the question again.
    progress.confirmed ||= question !== undefined;
    const { confirmed, isRetry } = progress;
    outcome.value = undefined;
    outcome.value = await props.submit(fields, { requestId, confirmed, isRetry }).catch((error) => {
      progress.isRetry ||= isUnconfirmed(error);
      return explain(error, { ...labelsOf(form.current), ...props.labels });
    });
    busy.value = false;
    if (outcome.value === undefined) close();
  }

  function edited(target: HTMLFormElement): void {
    progress.isEdited = contentOf(target) !== progress.opened;
    progress.confirmed = false;
    leaving.value = undefined;
    if (question) outcome.value = undefined;
    props.edited?.(new FormData(target));
  }

  function leaveBy(go: () => void): void {
    if (done || !(progress.isEdited || progress.isRetry || busy.value)) go();
    else leaving.value = go;
  }

  /** A second Escape goes back to the form, so that no key pressed twice loses anything. */
  function leave(event: Event): void {
    event.preventDefault();
    if (leaving.value && !done) leaving.value = undefined;
    else leaveBy(close);
  }

  return (
    <dialog
      ref={element}
      class={props.class}
      aria-labelledby="dialog-title"
      onClose={close}
      onCancel={leave}
      onKeyDown={(event) => {
        // A browser lets only the first Escape be refused through the `cancel` event.
        if (event.key === "Escape") leave(event);
        // A key that is held down must not answer the question that its first press raised.
        else if (event.key === "Enter" && event.repeat) event.preventDefault();
      }}
    >
      <StatusBanner />
      <form
        ref={form}
        autocomplete="off"
        onInput={(event) => edited(event.currentTarget)}
        onSubmit={(event) => {
          event.preventDefault();
          if (!done) void send(new FormData(event.currentTarget));
        }}
      >
        <h2 id="dialog-title">
          {props.title}{" "}
          {props.entry && (
            <span class="dialog-patient">{describePatient(props.entry, { withPlace: true })}</span>
          )}
        </h2>
        <LeaveFor.Provider value={(next) => leaveBy(() => openDialog(next))}>
          {!done && props.children}
        </LeaveFor.Provider>
        <div role="status" class="result">
          {done?.result}
        </div>
        <div class="dialog-foot">
          {!done && props.notice}
          <div role="alert" class={question ? "problem question" : "problem"}>
            {question?.confirm ?? (typeof outcome.value === "string" ? outcome.value : undefined)}
          </div>
          {done ? (
            <div key="done" class="actions">
              <FocusedButton label="Done" press={close} />
            </div>
          ) : leaving.value ? (
            <Discard mayBeRecorded={progress.isRetry || busy.value} discard={leaving.value} keep={leave} />
          ) : (
            <div key="form" class="actions">
              <button type="button" onClick={leave}>
                Cancel
              </button>
              <button type="submit" class="primary" aria-disabled={busy.value} onClick={ignoreSecondTap}>
                {busy.value ? "Sending…" : (question?.action ?? props.action)}
              </button>
            </div>
          )}
        </div>
      </form>
    </dialog>
  );
}

/** The second half of a double tap lands on a button that the person has not yet read. */
function ignoreSecondTap(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

/** It takes the focus while it is shown, and then gives it back. */
function FocusedButton({ label, press }: { label: string; press(event: Event): void }): JSX.Element {
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const dialog = button.current?.closest("dialog");
    const before = document.activeElement;
    button.current?.focus();
    return () => {
      const isInForm = before instanceof HTMLElement && dialog?.contains(before);
      if (dialog?.open) (isInForm ? before : dialog.querySelector<HTMLElement>("input, textarea"))?.focus();
    };
  }, []);
  return (
    <button ref={button} type="button" class="primary" onClick={(event) => event.detail > 1 || press(event)}>
      {label}
    </button>
  );
}

function Discard(props: { mayBeRecorded: boolean; discard(): void; keep(event: Event): void }): JSX.Element {
  return (
    <div class="actions discard">
      <p role="alert">
        {props.mayBeRecorded
          ? "This may or may not have been recorded. Leave without knowing?"
          : "Discard what you have entered?"}
      </p>
      <button type="button" onClick={(event) => event.detail > 1 || props.discard()}>
        {props.mayBeRecorded ? "Leave" : "Discard"}
      </button>
      <FocusedButton label="Keep editing" press={props.keep} />
    </div>
  );
}
