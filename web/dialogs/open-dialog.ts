import { signal } from "@preact/signals";
import type { JSX } from "preact";

/** The key tells one opening from the next, so that no dialog inherits another's text or request id. */
export const dialog = signal<{ readonly element: JSX.Element; readonly key: number } | undefined>(undefined);
let openings = 0;

/** Shows a dialog in place of any that is open. Its props stay as they were at this moment. */
export function openDialog(element: JSX.Element): void {
  dialog.value = { element, key: ++openings };
}

export function closeDialog(): void {
  dialog.value = undefined;
}
