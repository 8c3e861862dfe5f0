/** Enter passes over the controls that most sets do not need. Tab still reaches them. */
const STOPS =
  ":is(input:not([type=radio]), input:checked, select, textarea, [type=submit]):not([data-aside])";

/** The letters of ACVPU are its answers' values, so S stands for asleep. */
const keyOf = ({ value }: HTMLInputElement): string =>
  value === "asleep" ? "s" : value.charAt(0).toLowerCase();

/** Enter goes to the next field and never saves half a set. So does the slash of 120/80. A letter picks a choice. */
export function onSetKey(event: KeyboardEvent): void {
  const { target, key } = event;
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  if (event.ctrlKey || event.altKey || event.metaKey || event.isComposing) return;
  if (key === "Enter" || (key === "/" && target.name === "SYSTOLIC_BP")) {
    event.preventDefault();
    const stops = [...(target.form?.querySelectorAll<HTMLElement>(STOPS) ?? [])];
    const next = stops.find(
      (stop) => target.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    if (event.repeat) return;
    next?.focus();
    if (next instanceof HTMLInputElement) next.select();
  } else if (target.type === "radio") {
    const choices = target.closest(".segments")?.querySelectorAll("input") ?? [];
    const chosen = [...choices].find((choice) => keyOf(choice) === key.toLowerCase());
    chosen?.focus();
    chosen?.click();
  }
}

export function focusField(within: HTMLElement | null, name: string | undefined): void {
  within?.querySelector<HTMLElement>(`[name="${CSS.escape(name ?? "")}"]`)?.focus();
}
