import { Fragment, type JSX } from "preact";
import { useEffect } from "preact/hooks";
import { patientId } from "../live/route.js";
import { closeDialog, dialog } from "./open-dialog.js";

export function Dialogs(): JSX.Element | null {
  // A form for one patient must not stay open over another's page, or across a sign-in.
  useEffect(() => closeDialog, [patientId.value]);
  return dialog.value ? <Fragment key={dialog.value.key}>{dialog.value.element}</Fragment> : null;
}
