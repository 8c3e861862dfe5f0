import { Fragment, type JSX } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { isWall, patientId } from "../live/route.js";
import { closeDialog, dialog, restoreFocus } from "./open-dialog.js";

export function Dialogs(): JSX.Element | null {
  // A form for one patient must not stay open over another's page, on a wall, or across a sign-in.
  useEffect(() => closeDialog, [patientId.value, isWall.value]);
  useLayoutEffect(() => {
    if (!dialog.value) restoreFocus();
  }, [dialog.value]);
  return dialog.value ? <Fragment key={dialog.value.key}>{dialog.value.element}</Fragment> : null;
}
