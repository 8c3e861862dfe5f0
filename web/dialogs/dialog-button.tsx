import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import { openDialog } from "./open-dialog.js";

/** A form puts its own function here, to ask before another dialog takes the place of what was typed. */
export const LeaveFor = createContext(openDialog);

/** Opens a dialog, from a page or from another dialog. */
export function DialogButton(props: {
  opens: JSX.Element;
  class?: string;
  "aria-label"?: string;
  children: ComponentChildren;
}): JSX.Element {
  const { opens, ...attributes } = props;
  const leaveFor = useContext(LeaveFor);
  return <button type="button" {...attributes} onClick={() => leaveFor(opens)} />;
}
