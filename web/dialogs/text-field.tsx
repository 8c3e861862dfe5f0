import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useId } from "preact/hooks";
import { MAX_TEXT_CHARS } from "../../src/api/transport/limits.js";

interface Props {
  readonly name: string;
  readonly label: string;
  readonly required?: boolean;
  readonly autofocus?: boolean;
  readonly defaultValue?: string;
}

/** A note or a reason. It has no `maxLength`, because a browser cuts a longer paste without a word. */
export function TextField({ label, ...attributes }: Props): JSX.Element {
  const problem = useSignal("");
  const problemId = useId();

  function check(field: HTMLTextAreaElement): void {
    const limit = MAX_TEXT_CHARS.toLocaleString("en");
    problem.value =
      field.value.length > MAX_TEXT_CHARS
        ? `This is too long. It has ${field.value.length.toLocaleString("en")} characters, and can have ${limit}.`
        : "";
    field.setCustomValidity(problem.value);
  }

  return (
    <div>
      <label class="field">
        {label}
        <textarea
          {...attributes}
          data-label={label.replace(/ \(optional\)$/, "")}
          // On a touch screen the keyboard would cover the form, for a note that most people leave empty.
          autofocus={attributes.autofocus && (attributes.required || matchMedia("(pointer: fine)").matches)}
          rows={2}
          aria-invalid={problem.value !== ""}
          aria-describedby={problemId}
          onInput={(event) => check(event.currentTarget)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
            event.preventDefault();
            if (!event.repeat) event.currentTarget.form?.requestSubmit();
          }}
        />
      </label>
      <p id={problemId} class="field-problem" aria-live="polite">
        {problem.value}
      </p>
    </div>
  );
}
