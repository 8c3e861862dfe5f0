import { signal } from "@preact/signals";
import type { JSX } from "preact";

/** The key tells one opening from the next, so that no dialog inherits another's text or request id. */
export const dialog = signal<{ readonly element: JSX.Element; readonly key: number } | undefined>(undefined);
let openings = 0;
/** One dialog can lead to another, and the focus goes back to what opened the first. */
let opener: Element | null = null;

/** Shows a dialog in place of any that is open. Its props stay as they were at this moment. */
export function openDialog(element: JSX.Element): void {
  opener ??= document.activeElement;
  dialog.value = { element, key: ++openings };
}

export function closeDialog(): void {
  dialog.value = undefined;
}

/** Call this once the dialog has left the page, since nothing behind an open one can take the focus. */
export function restoreFocus(): void {
  if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  opener = null;
}
